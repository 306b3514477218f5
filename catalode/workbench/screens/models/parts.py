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
from catalode.util.progress import listening
from catalode.util.table_export import write_table
from catalode.workbench.kit import blocks, files
from catalode.workbench.visit import Visit

T = TypeVar("T")
Refresh = Callable[[], Awaitable[object] | None]
SIMULATED = "These rows are simulated. Nothing that is learned from them is a measurement."


def model_address(name: str, view: str = "") -> str:
    return f"/models/model/{quote(name, safe='')}" + f"/{view}" * bool(view)


def record_address(record: int) -> str:
    return f"/record/{record}"


def open_record(record: int) -> None:
    ui.navigate.to(record_address(record))


def section_tabs(visit: Visit, current: str) -> None:
    blocks.tabs({"Tasks": visit.link("/models"), "Campaigns": "/models/campaigns"}, current)


def beside_store(folder: Path) -> str:
    """A kept folder, as a command names it when it is run where the store is."""
    return f"{folder.parent.name}/{folder.name}"


async def ask_with_notes(visit: Visit, work: Callable[[Store], T]) -> tuple[T, list[str]]:
    """The result, and what the command line would have printed beside it."""

    def noted(store: Store) -> tuple[T, list[str]]:
        with listening() as notes:
            return work(store), notes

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
    for older in place.default_slot.children:
        older.set_visibility(False)
    with place, blocks.stack():
        with ui.row().classes("items-center") as waiting:
            ui.spinner(size="sm")
            blocks.soft(text)
        try:
            await ui.context.client.connected(timeout=60)
            yield
        except CatalodeError as error:
            blocks.problem(error)
        finally:
            waiting.set_visibility(False)


@contextmanager
def folded(title: str) -> Iterator[None]:
    """What is made inside shows once its title is clicked."""
    with ui.expansion(title).props("dense"), blocks.stack().classes("full-width"):
        yield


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


class GivenRuns:
    """A place to drop a few measured runs, to which predictions are then adjusted."""

    def __init__(
        self, visit: Visit, target: str, changed: Callable[[], object] = lambda: None
    ) -> None:
        self.path: Path | None = None
        self._changed = changed
        text = f"Optional: drop a file of a few runs from your own rig, with their {target}"
        with ui.element("div").classes("small-drop") as self._empty:
            files.drop_zone(visit, text, self._take)
        with ui.element("div").classes("model-line") as self._filled:
            self._name = ui.label()
            ui.button("Leave them out", on_click=lambda: self._take([])).props("flat dense")
        self._filled.set_visibility(False)

    @property
    def words(self) -> list[str]:
        return ["--given", self.path.name] if self.path else []

    async def _take(self, paths: list[Path]) -> None:
        self.path = paths[0] if paths else None
        self._name.text = f"Adjusting to the runs in {paths[0].name}." if paths else ""
        self._empty.set_visibility(not paths)
        self._filled.set_visibility(bool(paths))
        self._changed()
