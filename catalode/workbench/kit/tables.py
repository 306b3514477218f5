"""Rows on a screen: a plain table for a few, and a grid for many."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import polars as pl
from nicegui import html, ui

from catalode.util.tabulate import cell_text

Row = dict[str, Any]
_SAFE_INTEGER = 2**53


def table(rows: pl.DataFrame, links: Mapping[str, Callable[[Row], str]] | None = None) -> None:
    """A few dozen rows at most. `links` gives, for some columns, the address behind a cell."""
    align = {name: "number" * dtype.is_numeric() for name, dtype in rows.schema.items()}
    with ui.element("div").classes("rows"), ui.element("table"):
        with ui.element("tr"):
            for name in rows.columns:
                html.th(name).classes(align[name])
        for row in rows.iter_rows(named=True):
            with ui.element("tr"):
                for name, value in row.items():
                    if links and name in links and value is not None:
                        with ui.element("td").classes(align[name]):
                            ui.link(cell_text(value), links[name](row))
                    else:
                        html.td(cell_text(value)).classes(align[name])


def grid(
    rows: pl.DataFrame,
    on_click: Callable[[Row, str], object] | None = None,
    columns: Mapping[str, Mapping[str, Any]] | None = None,
    height: int = 420,
    **options: Any,
) -> ui.aggrid:
    """Rows that scroll and sort in the browser. `on_click` gets a cell's row and column.

    `columns` and `options` are AG Grid's own, and must hold no user's text under a key with a
    colon. A column is known there by its place ("0", "1"), since its name could be any text.
    """
    definitions = [
        {"field": str(place), "headerName": name, "headerTooltip": name}
        | (_NUMBERS if dtype.is_numeric() else {})
        | dict((columns or {}).get(name, {}))
        for place, (name, dtype) in enumerate(rows.schema.items())
    ]
    settings = _GRID | {"columnDefs": definitions, "rowData": grid_rows(rows)} | options
    element = ui.aggrid(settings, auto_size_columns=False)
    element.style(f"height: {min(height, 64 + 30 * max(rows.height, 1))}px")
    if on_click:
        element.on(
            "cellClicked",
            lambda it: on_click(
                rows.row(int(it.args["rowId"]), named=True), rows.columns[int(it.args["colId"])]
            ),
            ["rowId", "colId"],
        )
    return element


def grid_rows(rows: pl.DataFrame) -> list[Row]:
    return [{str(at): _sendable(it) for at, it in enumerate(row)} for row in rows.iter_rows()]


_GRID = {
    "rowHeight": 30,
    "headerHeight": 36,
    "enableCellTextSelection": True,
    "autoSizeStrategy": {"type": "fitCellContents", "defaultMaxWidth": 320},
    "defaultColDef": {"cellDataType": False},
}
_NUMBERS = {
    "type": "rightAligned",
    ":valueFormatter": "({value: v}) => typeof v != 'number' || Number.isInteger(v) "
    "? String(v ?? '') : String(+v.toPrecision(6))",
}


def _sendable(value: Any) -> Any:
    """A value that JSON and JavaScript keep as it is, or else its text."""
    if isinstance(value, float) and math.isfinite(value):
        return value
    if value is None or (type(value) is int and abs(value) < _SAFE_INTEGER):
        return value
    return str(value).lower() if isinstance(value, bool) else str(value)
