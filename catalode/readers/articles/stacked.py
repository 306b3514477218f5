"""Two tables under one caption: a header in the body gives the rows under it other quantities."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from catalode.readers.articles.article import Cell, PrintedTable
from catalode.readers.articles.labels import is_value
from catalode.readers.articles.orientation import has_samples_in_columns, has_unit
from catalode.readers.raw_file import RawFile


def doubt_stacked_rows(table: PrintedTable, source: RawFile) -> None:
    """Keep the rows under a second header from being stored under the first."""
    stacked = list(_under_second_headers(table))
    turned = source.article.transpose
    if not stacked or (has_samples_in_columns(table, source) if turned is None else turned):
        return  # With one sample in each column, a row of words is one more quantity.
    for cell, header in stacked:
        cell.doubt, cell.unusable = f"stands under a second header, in row {header + 1}", True


def _under_second_headers(table: PrintedTable) -> Iterator[tuple[Cell, int]]:
    """The first number of each such row, with the row of its header."""
    top = table.header_rows or 1
    headers: dict[int, set[str]] = defaultdict(set)
    rows: dict[int, list[Cell]] = defaultdict(list)
    for cell in table.cells:
        if cell.row >= top:
            rows[cell.row].append(cell)
        else:
            for column in range(cell.column, cell.column + cell.columns):
                headers[column] |= _words(cell.text)
    known = set().union(*headers.values())
    numeric: set[int] = set()
    under: int | None = None
    for row, cells in sorted(rows.items()):
        values = [cell for cell in cells if cell.column and is_value(cell.text)]
        labels = [cell for cell in cells if cell.column in numeric and not is_value(cell.text)]
        if values:
            numeric = {cell.column for cell in values}
        elif len(labels) > 1 and all(map(_is_label, labels)):
            if all(_words(cell.text) <= headers[cell.column] for cell in labels):
                under = None
            elif sum(has_unit(cell.text) or _words(cell.text) <= known for cell in labels) > 1:
                under = row
        if under is not None and values:
            yield values[0], under


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w%°]+", text.casefold()))


def _is_label(cell: Cell) -> bool:
    """Not a number with words, such as `12 (calc.)` or `ca. 12`."""
    return bool(_words(cell.text)) and not re.match(r"\W*(?:[a-z]+\.? )?\d", cell.text)
