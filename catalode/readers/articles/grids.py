"""Place cells that span rows and columns, as the table models of HTML and CALS describe them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from catalode.readers.articles.article import Cell, PrintedTable
from catalode.readers.articles.labels import FOOTNOTE, opens_caption, split_caption
from catalode.readers.articles.markup import (
    Element,
    children,
    find_all,
    has_picture,
    is_hidden,
    tag,
    text_of,
)
from catalode.util import limits

PICTURE = "stands beside a picture, which is not read"
_MOST_CELLS = 2_000_000


@dataclass
class Grid:
    name: str
    cells: list[Cell] = field(default_factory=list)
    header_rows: int = 0
    notes: list[str] = field(default_factory=list)
    """The rows of a table's foot that hold one text."""
    height: int = 0
    _width: int = 0
    _column: int = 0
    _above: dict[int, Cell] = field(default_factory=dict)
    """By column, the last cell that was placed in it."""

    def new_row(self, is_header: bool = False) -> None:
        self.header_rows += is_header and self.header_rows == self.height
        self.height, self._column = self.height + 1, 0

    def add(
        self,
        text: str,
        columns: int = 1,
        rows: int = 1,
        at: int | None = None,
        picture: bool = False,
    ) -> None:
        """A cell in column `at`, or else in the next free one."""
        row, column = self.height - 1, self._column if at is None else at
        while at is None and (above := self._above.get(column)) and above.row + above.rows > row:
            column += 1
        self._column = column + columns
        self._width = max(self._width, self._column)
        limits.check(self.name, "columns in a table", self._width, limits.COLUMNS)
        limits.check(self.name, "cells in a table", self._width * self.height, _MOST_CELLS)
        cell = Cell(text, row, column, rows, columns, doubt=PICTURE if picture else None)
        self._above |= dict.fromkeys(range(column, self._column), cell)
        if text:
            self.cells.append(cell)

    def extend_above(self, columns: int) -> None:
        """Let the cell over the next place span this row too."""
        if above := self._above.get(self._column):
            above.rows = self.height - above.row
        self._column += columns

    def end_section(self) -> None:
        """No cell spans past the header or the body that it is in."""
        for cell in self._above.values():
            cell.rows = min(cell.rows, self.height - cell.row)

    def table(self, label: str | None, caption: str, notes: Iterable[str]) -> PrintedTable:
        """Some authors put the caption in the table's first row, and footnotes in its last."""
        cells, notes = self.cells, [*self.notes, *notes]
        filled = Counter(cell.row for cell in cells)
        while len(cells) > 1 and filled[cells[-1].row] == 1 and FOOTNOTE.match(cells[-1].text):
            notes.insert(0, cells.pop().text)
        if not label and cells and filled[cells[0].row] == 1 and opens_caption(cells[0].text):
            label, caption = split_caption(cells.pop(0).text)
        top = cells[0].row if cells else 0
        cells = [replace(cell, row=cell.row - top) for cell in cells]
        header_rows = max(self.header_rows - top, 0) if self.header_rows < self.height else 0
        return PrintedTable(label, caption, cells, header_rows or None, list(filter(None, notes)))

    def add_html(self, table: Element) -> None:
        head, body, foot = (children(table, name) for name in ("thead", "tbody", "tfoot"))
        for section in (*head, table, *body, *foot):
            for row in children(section, "tr"):
                cells = [cell for cell in children(row, "td", "th") if not is_hidden(cell)]
                if tag(section) == "tfoot" and len(cells) == 1:
                    self.notes.append(text_of(cells[0]))
                elif not is_hidden(row):
                    self.new_row(tag(section) == "thead" or {tag(cell) for cell in cells} == {"th"})
                    for cell in cells:
                        columns, rows = count(cell.get("colspan")), count(cell.get("rowspan"))
                        if cell.get("rowspan") == "0":  # down to the section's end
                            rows = _MOST_CELLS
                        self.add(text_of(cell), columns, rows, picture=has_picture(cell))
            self.end_section()

    def add_cals(self, group: Element) -> None:
        places = _named_columns(children(group, "colspec"))
        spans = {span.get("spanname"): span for span in children(group, "spanspec")}
        for section in (
            part for name in ("thead", "tbody", "tfoot") for part in children(group, name)
        ):
            for row in children(section, "row"):
                self.new_row(tag(section) == "thead")
                for entry in children(row, "entry"):
                    span = spans.get(entry.get("spanname"), entry)
                    first = places.get(span.get("namest") or entry.get("colname"))
                    last = places.get(span.get("nameend"))
                    columns = 1 if first is None or last is None else max(last - first + 1, 1)
                    rows = count(entry.get("morerows"), 0) + 1
                    self.add(text_of(entry), columns, rows, first, has_picture(entry))
            self.end_section()

    def add_tables(self, wrapper: Element) -> None:
        """Every table in `wrapper`, one under the other."""
        for table in find_all(wrapper, "table", "tgroup"):
            if not any(tag(outer) in ("td", "th", "entry") for outer in table.iterancestors()):
                (self.add_cals if tag(table) == "tgroup" else self.add_html)(table)


def count(text: str | None, least: int = 1) -> int:
    digits = (text or "").strip()
    return max(int(digits[:9]), least) if digits.isdecimal() else least


def _named_columns(specs: Iterable[Element]) -> dict[str | None, int]:
    places: dict[str | None, int] = {}
    number = 0
    for spec in specs:
        number = count(spec.get("colnum"), number + 1)
        places[spec.get("colname", "")] = number - 1
    return places
