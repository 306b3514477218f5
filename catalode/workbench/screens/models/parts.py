"""What the screens of models have in common."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.errors import CatalodeError
from catalode.ml.explain.explanation import Explanation
from catalode.snapshot.task import CompiledTask
from catalode.util.progress import listening
from catalode.util.table_export import write_table
from catalode.workbench.access.callers import without_folders
from catalode.workbench.kit import blocks, files, plots
from catalode.workbench.kit.wording import without_commands
from catalode.workbench.visit import Visit

T = TypeVar("T")
Refresh = Callable[[], Awaitable[object] | None]
SIMULATED = "These rows are simulated. Nothing that is learned from them is a measurement."
SHORT_REFERENCE = pl.col("reference").str.replace(r"^(.{40}).{3,}$", "$1…")


def model_address(name: str, view: str = "") -> str:
    return f"/models/model/{quote(name, safe='')}" + f"/{view}" * bool(view)


def record_address(record: int) -> str:
    return f"/record/{record}"


def open_record(record: int) -> None:
    ui.navigate.to(record_address(record))


def section_tabs(visit: Visit, current: str) -> None:
    blocks.tabs({"Tasks": visit.link("/models"), "Campaigns": "/models/campaigns"}, current)


def only_at_present(visit: Visit) -> None:
    """For a page that would show today's state under the banner of an earlier revision."""
    if visit.as_of is not None:
        raise CatalodeError("Models and campaigns are shown only as they are now.")


def meaning(task: CompiledTask) -> str:
    """What its target is, if the definition says."""
    field = task.collection.columns.get(task.target.name)
    return field.description if field else ""


def beside_store(folder: Path) -> str:
    """A kept folder, as a command names it when it is run where the store is."""
    return f"{folder.parent.name}/{folder.name}"


async def ask_with_notes(visit: Visit, work: Callable[[Store], T]) -> tuple[T, list[str]]:
    """The result, and what the command line would have printed beside it."""

    def noted(store: Store) -> tuple[T, list[str]]:
        with listening() as notes:
            return work(store), [without_folders(it, store.path) for it in notes]

    return await visit.ask(noted)


def show_notes(notes: Iterable[str], said: Iterable[str] = ()) -> None:
    """Those that the page has not `said` already."""
    for text in dict.fromkeys(it.removeprefix("Warning: ") for it in notes):
        if text not in said:
            blocks.notice(without_commands(text))


@contextmanager
def folded(title: str) -> Iterator[None]:
    """What is made inside shows once its title is clicked."""
    with ui.expansion(title).props("dense"), blocks.stack().classes("full-width"):
        yield


def picture(png: bytes, description: str, width: int) -> None:
    plots.picture(png, description).style(f"width: {width}px")


async def show_waterfall(
    visit: Visit, explain: Callable[[Store], Explanation], description: str, record: int | None
) -> None:
    """Of that training record, or else of the first row."""

    def draw(store: Store) -> tuple[bytes, str]:
        from catalode.report.plots.explanation import waterfall

        found = explain(store)
        place = 0 if record is None else found.rows["record_id"].to_list().index(record)
        return plots.as_png(waterfall(found, place)), found.method

    (png, method), _ = await ask_with_notes(visit, draw)
    picture(png, description, 720)
    blocks.soft(method)


def export(visit: Visit, stem: str, rows: pl.DataFrame) -> None:
    files.export_button(visit, stem, lambda _, path: write_table(rows, path))


def rounded(rows: pl.DataFrame, figures: int = 3) -> pl.DataFrame:
    return rows.with_columns(it.round_sig_figs(figures) for it in rows if it.dtype.is_float())


def filled(rows: pl.DataFrame) -> pl.DataFrame:
    """Without the columns that hold nothing."""
    return rows[[column.name for column in rows if column.count()]]
