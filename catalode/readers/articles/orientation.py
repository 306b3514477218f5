"""Tables that have one sample in each column."""

from __future__ import annotations

import re
from dataclasses import replace

from catalode.readers.articles.article import Cell, PrintedTable
from catalode.readers.raw_file import RawFile
from catalode.schema.units.convert import split_header
from catalode.schema.units.parse import parse_unit

_NAMES_THE_ROWS = re.compile(r"(?i)propert\w+|parameters?|quantit\w+|characteristics?")


def has_samples_in_columns(table: PrintedTable, source: RawFile) -> bool:
    """Whether the quantities are named down the first column, and not across the top."""
    top = table.header_rows or 1
    down = [cell.text for cell in table.cells if cell.column == 0 and cell.row >= top]
    across = [cell.text for cell in table.cells if cell.column > 0 and cell.row < top]
    if len(set(down)) < len(down):
        return False
    if source.count_known(down) >= max(2, source.count_known(across) + 1):
        return True
    units = max(sum(map(has_unit, down)), len(_units_column(table)))
    return units >= max(2, len(down) / 2) and not any(map(has_unit, across))


def transposed(table: PrintedTable) -> PrintedTable:
    """With rows for columns. What heads the quantities, such as "Property", now heads samples."""
    cells = [
        replace(c, row=c.column, column=c.row, rows=c.columns, columns=c.rows) for c in table.cells
    ]
    corner = next((cell for cell in cells if cell.row == cell.column == 0), None)
    header_rows = corner.rows if corner else 1
    if corner is None or _NAMES_THE_ROWS.fullmatch(corner.text):
        cells = [Cell("Sample", 0, 0), *(cell for cell in cells if cell is not corner)]
    return replace(table, cells=cells, header_rows=header_rows)


def has_unit(text: str) -> bool:
    return bool(re.search(r"[(\[/,]", text) and split_header(text)[1])


def _units_column(table: PrintedTable) -> list[Cell]:
    """The units in a second column that is headed so."""
    second = [cell for cell in table.cells if cell.column == 1]
    headed = second and re.fullmatch(r"(?i)units?", second[0].text)
    return [cell for cell in second if headed and parse_unit(cell.text)]
