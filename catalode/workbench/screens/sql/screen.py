"""Running a query, and showing its rows."""

import threading
import time
from pathlib import Path

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.errors import CatalodeError
from catalode.util import limits
from catalode.util.table_export import write_table
from catalode.workbench.kit import blocks
from catalode.workbench.kit.files import export_button
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import Row, grid
from catalode.workbench.kit.wording import counted, option
from catalode.workbench.screens.home import how_to_begin
from catalode.workbench.screens.sql import saving
from catalode.workbench.screens.sql.editor import editor, view_list, views_of
from catalode.workbench.visit import Visit

_SHOWN_ROWS = 1000
_SHOWN_BYTES = 2_000_000
_CELL_CHARACTERS = 2000
_ADDRESS_CHARACTERS = 4000
"""Proxies refuse much longer addresses."""


@screen("/sql", "SQL")
async def sql(visit: Visit) -> None:
    blocks.title("SQL", "Queries are in DuckDB's SQL, and can only read.")
    views = await visit.ask(lambda store: views_of(store, visit.as_of))
    if views.is_empty():
        how_to_begin(visit)
    else:
        _SqlScreen(visit, views)


class _SqlScreen:
    def __init__(self, visit: Visit, views: pl.DataFrame) -> None:
        self.visit, self.stopping = visit, threading.Event()
        asked = visit.query.get("query", "")
        with blocks.columns("1fr 290px"):
            with blocks.stack():
                with blocks.panel():
                    first = f"SELECT * FROM {views['sql'][0]}"
                    self.box = editor(asked or first, views, self.run)
                    self._buttons()
                self.result = blocks.stack()
            view_list(views, self.box, self.show)
        ui.context.client.on_disconnect(self.stop)
        if asked:
            ui.timer(0, self.run, once=True)

    def _buttons(self) -> None:
        with blocks.actions():
            blocks.soft(
                f"Ctrl-Enter runs it, for up to {limits.QUERY_SECONDS} s. Ctrl-Space lists names."
            ).classes("q-mr-auto")
            self.stop_button = ui.button("Stop", icon="o_stop", on_click=self.stop).props("outline")
            self.stop_button.disable()
            self.run_button = ui.button("Run", icon="o_play_arrow", on_click=self.run)

    def stop(self) -> None:
        self.stopping.set()

    async def show(self, query: str) -> None:
        self.box.value = query
        await self.run()

    async def run(self) -> None:
        self.stop()
        self.stopping = mine = threading.Event()
        visit, query, start = self.visit, self.box.value.strip(), time.monotonic()
        visit.remember(query=query if len(query) < _ADDRESS_CHARACTERS else None)
        self._working(True)
        outcome: pl.DataFrame | CatalodeError
        try:
            outcome = await visit.ask(
                lambda store: store.sql(query, as_of=visit.as_of, limit=_SHOWN_ROWS + 1, stop=mine)
            )
        except CatalodeError as error:
            outcome = error
        if mine is not self.stopping or self.result.is_deleted:
            return
        self._working(False)
        with self.result.clear():
            if isinstance(outcome, pl.DataFrame):
                self._rows(query, outcome, time.monotonic() - start)
            elif mine.is_set():
                blocks.notice("The query was stopped.")
            else:
                blocks.problem(outcome).style("font: 13px/1.5 monospace")

    def _working(self, working: bool) -> None:
        self.run_button.props.set_bool("loading", working)
        self.stop_button.enabled = working

    def _rows(self, query: str, rows: pl.DataFrame, seconds: float) -> None:
        visit, shown = self.visit, _shortened(rows)

        def export(store: Store, path: Path) -> None:
            write_table(store.sql(query, as_of=visit.as_of), path, "query")

        def clicked(row: Row, column: str) -> None:
            if column in links and row[column] is not None:
                ui.navigate.to(visit.link(f"/record/{row[column]}"))

        links = {
            name: {"cellClass": ["sql-link", "ag-right-aligned-cell"]}
            for name, kind in rows.schema.items()
            if "record_id" in name and kind.is_integer()
        }
        count = counted(shown.height, "row")
        if shown.height < rows.height:
            count = f"The first {count}. An export has up to {limits.QUERY_ROWS:,}"
        with blocks.panel():
            with blocks.actions():
                blocks.soft(f"{count} · {seconds:.2f} s").classes("q-mr-auto").props("role=status")
                if visit.may_change:
                    saving.buttons(visit, query, rows)
                export_button(visit, "query", export)
            grid(shown, clicked if links else None, links)
        blocks.command("sql", query, *option("as-of", visit.as_of))


def _shortened(rows: pl.DataFrame) -> pl.DataFrame:
    """As much as a browser shows without delay. A megabyte in one cell is of no use there."""
    text = pl.col(pl.String)
    cut = text.str.head(_CELL_CHARACTERS) + "…"
    rows = rows.with_columns(
        pl.when(text.str.len_chars() > _CELL_CHARACTERS).then(cut).otherwise(text)
    )
    fitting = int(rows.height * _SHOWN_BYTES / max(rows.estimated_size(), 1))
    return rows.head(min(_SHOWN_ROWS, max(fitting, 1)))
