"""What each format's reader gives: an article's tables as printed, and its citation."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from catalode.errors import CatalodeError
from catalode.readers.articles.labels import label_key
from catalode.readers.articles.pdf.document import Box
from catalode.readers.articles.scripts import UNREADABLE
from catalode.readers.raw_file import column_letter
from catalode.util.tabulate import tabulate

_LISTED = 20


@dataclass
class Cell:
    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    """How many it spans."""
    page: int | None = None
    box: Box | None = None
    doubt: str | None = None
    """Why the reading may be wrong, as the rest of a sentence that starts with the cell's text."""
    unusable: bool = False
    """Whether the doubt is so grave that its row must wait in quarantine."""

    def __post_init__(self) -> None:
        if UNREADABLE in self.text:
            self.doubt = "has a character that the file does not name"


@dataclass
class PrintedTable:
    label: str | None
    caption: str
    cells: list[Cell]
    """The filled ones. A table that is printed as a picture has none."""
    header_rows: int | None = None
    """None where the file does not say."""
    footnotes: list[str] = field(default_factory=list)
    page: int | None = None
    region: Box | None = None
    column_lines: list[float] = field(default_factory=list)
    sideways: bool = False
    """Whether its text runs up or down the page, so that its column lines are level."""

    @property
    def height(self) -> int:
        return max((cell.row + 1 for cell in self.cells), default=0)

    @property
    def width(self) -> int:
        return max((cell.column + 1 for cell in self.cells), default=0)

    @property
    def rows(self) -> list[list[str]]:
        """The texts, header included. A spanning cell stands once, in its first place."""
        width = self.width
        rows = [[""] * width for _ in range(self.height)]
        for cell in self.cells:
            rows[cell.row][cell.column] = cell.text
        return rows

    @property
    def unsure(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.doubt]

    @property
    def pages(self) -> list[int]:
        return sorted({cell.page for cell in self.cells if cell.page})

    def lies_in(self, page: int, region: Sequence[float]) -> bool:
        """Whether any of its cells reaches into a region of that page."""
        boxes = (cell.box for cell in self.cells if cell.page == page and cell.box)
        return any(
            box[0] < region[2] and region[0] < box[2] and box[1] < region[3] and region[1] < box[3]
            for box in boxes
        )

    @property
    def doubts(self) -> list[str]:
        """A sentence for each cause of doubt, which names its cells."""
        places: dict[str | None, list[str]] = defaultdict(list)
        for cell in self.unsure:
            places[cell.doubt].append(f"{column_letter(cell.column)}{cell.row + 1}")
        lines = []
        for doubt, names in places.items():
            more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
            lines.append(f"Unsure: {', '.join(names[:_LISTED])}{more}. The text {doubt}.")
        return lines

    def __str__(self) -> str:
        """As `catalode tables` prints it, with the row numbers and letters that provenance uses."""
        title = f"{self.label or 'Table'}{f', page {self.page}' if self.page else ''}"
        title = _printable(f"{title}: {self.caption}" if self.caption else title)
        if not self.cells:
            return f"{title}\nIt is a picture, with no text to read."
        numbered = [[number, *row] for number, row in enumerate(self.rows, 1)]
        under = [*self.footnotes, *self.doubts]
        if self.region:
            region, column_lines = (
                ",".join(f"{at:.0f}" for at in some) for some in (self.region, self.column_lines)
            )
            under.append(
                f"Read as: --page {self.page} --region {region} --column-lines {column_lines}"
            )
        grid = tabulate(["", *map(column_letter, range(self.width))], numbered)
        return "\n".join([title, grid, *map(_printable, under)])

    def to_dict(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "caption": self.caption,
            "page": self.page,
            "footnotes": self.footnotes,
            "rows": self.rows,
            "header_rows": self.header_rows,
            "unsure": [
                {"row": cell.row + 1, "column": cell.column + 1, "why": cell.doubt}
                for cell in self.unsure
            ],
            "region": self.region and [round(edge, 1) for edge in self.region],
            "column_lines": [round(line, 1) for line in self.column_lines],
        }


@dataclass
class Citation:
    doi: str | None = None
    title: str | None = None
    authors: list[str] = field(default_factory=list)
    year: int | None = None
    journal: str | None = None

    @property
    def byline(self) -> str:
        authors = "; ".join(self.authors[:3]) + " et al." * (len(self.authors) > 3)
        return ", ".join(str(it) for it in (authors, self.journal, self.year, self.doi) if it)

    def __str__(self) -> str:
        return "\n".join(_printable(line) for line in (self.title, self.byline) if line)


@dataclass
class Article:
    name: str
    tables: list[PrintedTable]
    citation: Citation = field(default_factory=Citation)
    notices: list[str] = field(default_factory=list)
    """What could not be read, such as a scanned page."""

    def __str__(self) -> str:
        return "\n\n".join(filter(None, map(str, [self.citation, *self.tables])))

    def table(self, wanted: str | int | None = None) -> PrintedTable:
        """By label ("Table 2", "2", "S1") or by place ("#2"). None takes an only table."""
        text = "" if wanted is None else str(wanted).strip()
        places = {f"#{place}": [table] for place, table in enumerate(self.tables, 1)}
        found = (
            places.get(text, [])
            if text.startswith("#")
            else self._labelled(text)
            if text
            else self.tables
        )
        if not any(table.label for table in self.tables):
            found = found or places.get(f"#{label_key(text)}", [])
        if len(found) == 1:
            return found[0]
        names = ", ".join(map(self.name_of, found or self.tables))
        if not self.tables:
            raise CatalodeError(" ".join([f"{self.name} holds no table.", *self.notices]))
        fault = f"has {len(found)} tables" if found else f'has no table "{text}"'
        raise CatalodeError(
            f"{self.name} {fault}. Choose with --table from: {names}. `catalode tables` shows them."
        )

    def name_of(self, table: PrintedTable) -> str:
        """Its label, or its place where it has no label of its own."""
        if table.label and len(self._labelled(table.label)) == 1:
            return table.label
        return next(f"#{place}" for place, other in enumerate(self.tables, 1) if other is table)

    def _labelled(self, label: str) -> list[PrintedTable]:
        key = label_key(label)
        return [table for table in self.tables if table.label and label_key(table.label) == key]


def _printable(text: str) -> str:
    """Control characters in a file must not reach the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)
