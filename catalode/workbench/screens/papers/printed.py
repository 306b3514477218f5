"""A table as it was read from an article, with its header and its unsure cells marked."""

from nicegui import html, ui

from catalode.readers.articles.article import Cell, PrintedTable
from catalode.readers.raw_file import column_letter
from catalode.workbench.kit import blocks

_MOST_CELLS = 1500


def look_of(cell: Cell, table: PrintedTable) -> str:
    """The class that marks a cell, here and on the page."""
    return "unsure" if cell.doubt else "heading-cell" * (cell.row < (table.header_rows or 0))


def show_printed(table: PrintedTable) -> None:
    if table.caption:
        caption = ui.label(f"{table.label or 'Table'}: {table.caption}").classes("clipped")
        caption.props["title"] = table.caption
    if not table.cells:
        blocks.notice("This table is a picture, with no text to read.")
        return
    height = min(table.height, max(_MOST_CELLS // table.width, 3))
    with ui.element("div").classes("rows printed"), ui.element("table"):
        _rows(table, height)
    if height < table.height:
        blocks.soft(f"These are the first {height:,} of {table.height:,} rows.")
    for doubt in table.doubts:
        blocks.notice(doubt)
    if table.footnotes:
        blocks.soft(" ".join(table.footnotes)).classes("clipped")


def _rows(table: PrintedTable, height: int) -> None:
    cells, width = {(cell.row, cell.column): cell for cell in table.cells}, table.width
    covered: set[tuple[int, int]] = set()
    with ui.element("tr"):
        for letter in ["", *map(column_letter, range(width))]:
            html.th(letter)
    for row in range(height):
        with ui.element("tr"):
            html.th(str(row + 1))
            for column in (it for it in range(width) if (row, it) not in covered):
                cell = cells.get((row, column)) or Cell("", row, column)
                rows = range(row, min(row + cell.rows, height))
                columns = range(column, min(column + cell.columns, width))
                span = {(down, across) for down in rows for across in columns} - {(row, column)}
                shown = html.td(cell.text).classes(look_of(cell, table))
                if not (span & covered or any(it in cells for it in span)):
                    shown.props.update(rowspan=len(rows), colspan=len(columns))
                    covered |= span
                shown.classes("text-no-wrap" * (len(cell.text) < 25 and cell.columns == 1))
                if cell.doubt:
                    shown.props["title"] = f"The text {cell.doubt}."
