"""What the screens of models have in common."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.errors import CatalodeError
from catalode.ml.explain.explanation import Explanation
from catalode.snapshot.task import CompiledTask, Variable
from catalode.util.progress import listening
from catalode.util.table_export import write_table
from catalode.workbench.access.callers import without_folders
from catalode.workbench.kit import blocks, files, plots
from catalode.workbench.visit import Visit

T = TypeVar("T")
Refresh = Callable[[], Awaitable[object] | None]
SIMULATED = "These rows are simulated. Nothing that is learned from them is a measurement."
SHORT_REFERENCE = pl.col("reference").str.replace(r"^(.{40}).{3,}$", "$1…")
_being_filled: set[ui.element] = set()


def model_address(name: str, view: str = "") -> str:
    return f"/models/model/{quote(name, safe='')}" + f"/{view}" * bool(view)


def record_address(record: int) -> str:
    return f"/record/{record}"


def open_record(record: int) -> None:
    ui.navigate.to(record_address(record))


def section_tabs(visit: Visit, current: str) -> None:
    blocks.tabs({"Tasks": visit.link("/models"), "Campaigns": "/models/campaigns"}, current)


def labelled(target: Variable) -> str:
    return f"{target.name} ({target.unit})" if target.unit else target.name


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
            blocks.notice(text)


@asynccontextmanager
async def filling(place: ui.element, text: str) -> AsyncIterator[None]:
    """What is made inside replaces what `place` held. A refusal stands there instead.

    Each filling has a box of its own, so that a slow one cannot write over a newer one.
    """
    for older in list(place.default_slot.children):
        older.set_visibility(False) if older in _being_filled else older.delete()
    with place, blocks.stack() as box:
        _being_filled.add(box)
        with ui.row().classes("items-center waiting") as waiting:
            ui.spinner(size="sm")
            blocks.soft(text)
        try:
            await ui.context.client.connected(timeout=60)
            yield
        except CatalodeError as error:
            blocks.problem(error)
        finally:
            _being_filled.discard(box)
            waiting.delete() if box.visible else box.delete()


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


def action(text: str, work: Callable[[], Awaitable[object]], icon: str | None = None) -> ui.button:
    """A button that turns until its work is done."""

    async def clicked() -> None:
        with blocks.busy(button):
            await work()

    button = ui.button(text, icon=icon, on_click=clicked)
    return button
