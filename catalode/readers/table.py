"""What every reader gives: a file's cells as typed, and where each one stands."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace

import polars as pl

from catalode.schema.mapping import header_key
from catalode.schema.units.convert import header_splits

SLICE_ROWS = 500_000
CELL_SEPARATOR = "\x1f"
REMARKS = pl.Schema(
    {
        "source_row": pl.Int64(),  # null for every filled cell of the column
        "position": pl.Int64(),  # null for the whole row
        "severity": pl.String(),  # these three as in a batch's findings
        "cause": pl.String(),
        "message": pl.String(),
    }
)
PLACES = pl.Schema(
    {
        **dict.fromkeys(("source_row", "position", "page"), pl.Int64()),  # pages count from 1
        **dict.fromkeys(("x0", "top", "x1", "bottom"), pl.Float64()),  # points from the top left
    }
)


@dataclass(frozen=True)
class Column:
    header: str
    """Unique within the table, and the column's name in `Table.frame`."""
    position: int
    """In the sheet, from 0."""
    unit: str | None = None
    """From a units row under the header."""
    group: str | None = None
    """From the upper row of a two-row header, such as "Base metal (wt %)" over "Pt"."""


@dataclass(frozen=True)
class Citations:
    """A column that cites the file's own list of references by number."""

    header: str
    papers: dict[str, tuple[str, str | None]]
    """By cell, the reference as it is listed, and its DOI."""


@dataclass
class Table:
    name: str
    content: bytes
    """The file as it came, which the store keeps."""
    frame: pl.DataFrame
    """Data rows as text, trimmed, null where empty. Typed sources keep their number columns."""
    rows: pl.Series
    """For each row of `frame`, the row number that a spreadsheet shows."""
    columns: list[Column]
    sheet: str | None = None
    """The part of the file that was read: a workbook's sheet, or an article's table."""
    decimal: str | None = None
    """The decimal mark, where the user or the file's layout settles it."""
    skipped: dict[int, str] = field(default_factory=dict)
    """Rows under the header that hold text but no record, with the reason."""
    related: dict[str, Table] = field(default_factory=dict)
    """Rows that the same file holds for other collections, such as structures."""
    lines: Callable[[], Iterator[pl.Series]] | None = None
    """Where `frame` has lost a number's spelling: slices of the file's rows, each one `joined`."""
    remarks: pl.DataFrame = field(default_factory=REMARKS.to_frame)
    """What the reader says of single cells or rows. An error sends the row to quarantine."""
    places: pl.DataFrame | None = None
    """Each cell's page and box, as in `PLACES`, where the file has pages."""
    constants: dict[str, str] = field(default_factory=dict)
    """By field, what holds for every row, such as an article's `doi`. It is used where the
    collection has such a field and the mapping does not fill it."""
    notices: list[str] = field(default_factory=list)
    """What to tell the user about the file as a whole."""
    encoding: str | None = None
    """Of a text file that is not UTF-8."""
    context: str = ""
    """The caption and footnotes of an article's table, which may state conditions."""
    citations: Citations | None = None
    header_rows: range | None = None
    """Where the names and their units stand, in a format that leaves this open."""

    def head(self, count: int) -> Table:
        """The first rows, to look at. It cannot be stored."""
        return replace(self, frame=self.frame.head(count), rows=self.rows.head(count), lines=None)

    def where(self, row: int | None = None, column: str | None = None) -> str:
        """The start of an error message: `runs.xlsx, sheet "May", row 14, column "Light"`."""
        parts = [
            self.name,
            self.sheet and f'sheet "{self.sheet}"',
            row and f"row {row}",
            column and f'column "{column}"',
        ]
        return ", ".join(str(part) for part in parts if part)


def is_export(headers: Collection[str]) -> bool:
    """Whether Catalode wrote a table of these columns, so that every cell is as it is stored."""
    return "record_id" in headers and "source_row" in headers


def joined(cells: pl.DataFrame) -> pl.Series:
    """Each row of text cells as the one text that the store keeps."""

    def join(text: pl.Expr) -> pl.Series:
        return cells.select(pl.concat_str(text.fill_null(""), separator=CELL_SEPARATOR)).to_series()

    rows = join(pl.all())
    if (rows.str.count_matches(CELL_SEPARATOR, literal=True) >= cells.width).any():
        return join(pl.all().str.replace_all(CELL_SEPARATOR, "␟", literal=True))
    return rows


def written_unit(column: Column, names: set[str] | None = None) -> str | None:
    """From the units row, the header (after one of `names` if possible) or the header above."""
    splits = list(header_splits(column.header))
    named = [unit for name, unit in splits if header_key(name) in (names or ())]
    above = [unit for _, unit in header_splits(column.group or "")]
    return column.unit or next(iter([*named, *(unit for _, unit in splits), *above]), None)
