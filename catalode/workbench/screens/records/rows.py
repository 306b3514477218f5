"""The grid of one page. The store sorts and pages, and the browser only shows."""

from collections.abc import Callable
from typing import Any

import polars as pl
from nicegui import events, ui

from catalode.db.browse.page import Page
from catalode.workbench.kit.tables import Row, grid, grid_rows
from catalode.workbench.screens.records.address import Address, Go

# Beside its cells, a row has `marks` and `tips` by column, and the `record` that it leads to.
_EACH_COLUMN = {
    "cellDataType": False,
    "suppressMovable": True,
    ":comparator": "() => 0",
    ":tooltipValueGetter": "it => it.data.tips[it.colDef.field]",
}
_MARKS = ("warning", "error", "range", "simulated", "record")
_CLASSES = {f":{it}": f"it => it.data.marks[it.colDef.field]?.includes('{it}')" for it in _MARKS}


class Rows:
    """It keeps its grid while the columns stay the same, and so its place and its widths."""

    def __init__(self, go: Go, on_cell: Callable[[int, str], object]) -> None:
        self._go, self._on_cell = go, on_cell
        self._holder = ui.element("div").classes("records-grid")
        self._grid: ui.aggrid | None = None
        self._names: list[str] = []

    def show(self, page: Page, address: Address) -> None:
        rows = page.rows
        if "empty" in address.show:
            blanks = (pl.lit(None).alias(name) for name in page.empty_columns)
            rows = rows.with_columns(blanks)
        data = _marked(page, rows)
        if self._grid and rows.columns == self._names and page.total:
            with self._grid.props.suspend_updates():
                self._grid.options["rowData"] = data
            self._grid.run_grid_method("setGridOption", "rowData", data)
            return
        self._holder.clear()
        self._grid, self._names = None, rows.columns
        if page.total:
            with self._holder:
                self._grid = self._new_grid(page, rows, data, address.sort)
            self._grid.on("firstDataRendered", lambda: self.reveal(address.field), [])

    def reveal(self, name: str | None) -> None:
        if self._grid and name in self._names:
            self._grid.run_grid_method("ensureColumnVisible", str(self._names.index(name)))

    def to_top(self) -> None:
        if self._grid:
            self._grid.run_grid_method("ensureIndexVisible", 0)

    def _new_grid(
        self, page: Page, rows: pl.DataFrame, data: list[Row], sort: str | None
    ) -> ui.aggrid:
        names, columns = rows.columns, {}
        for name in names:
            field = page.relation.columns[name]
            columns[name] = {
                "headerName": f"{name}\n{field.unit or ' '}",
                "headerTooltip": field.description or name,
                "sort": {name: "asc", f"-{name}": "desc"}.get(sort or ""),
                "cellClassRules": _CLASSES,
            }
        if page.relation.has_records:
            columns["record_id"] |= {"headerName": "record\n ", "pinned": "left"}
        element = grid(
            rows.clear(),
            columns=columns,
            rowData=data,
            defaultColDef=_EACH_COLUMN,
            headerHeight=46,
            animateRows=False,
            suppressMultiSort=True,
            suppressScrollOnNewData=True,
            tooltipShowDelay=400,
            autoSizeStrategy={"type": "fitCellContents", "defaultMaxWidth": 240},
        )

        def clicked(event: events.GenericEventArguments) -> object:
            record = event.args["data"]["record"]
            return record is None or self._on_cell(int(record), names[int(event.args["colId"])])

        async def sort_by(event: events.GenericEventArguments) -> None:
            keys = ("-" * (it["sort"] == "desc") + names[int(it["colId"])] for it in event.args)
            await self._go(sort=next(keys, None))

        state = f"getElement({element.id}).api.getColumnState().filter(it => it.sort)"
        element.on("sortChanged", sort_by, js_handler=f"() => emit({state})")
        element.on("cellClicked", clicked, ["data", "colId"])
        return element.style(f"height: 100%; max-height: {66 + 30 * page.size}px")


def _marked(page: Page, rows: pl.DataFrame) -> list[Row]:
    place = {name: str(at) for at, name in enumerate(rows.columns)}
    ids = rows["record_id"] if page.relation.has_records and page.total else [None] * rows.height
    data: list[Any] = [
        row | {"record": record, "marks": {}, "tips": {}}
        for row, record in zip(grid_rows(rows), ids, strict=True)
    ]
    found = page.findings.rows_by_key("record_id")

    def mark(row: Row, name: str | None, kind: str, tip: str = "") -> None:
        if at := place.get(name or ""):
            row["marks"].setdefault(at, []).append(kind)
            row["tips"][at] = f"{row['tips'].get(at, '')} {tip}".strip()

    for at, row in enumerate(data):
        mark(row, "record_id", "record")
        if at in page.simulated:
            mark(row, "record_id", "simulated", "Simulated data.")
        for name, severity, message in found.get(row["record"], ()):
            for marked in {"record_id", name}:
                mark(row, marked, severity, message)
    by_record = {row["record"]: row for row in data}
    for (record, name), text in page.qualified.items():
        by_record[record][place[name]] = text
        mark(by_record[record], name, "range")
    return data
