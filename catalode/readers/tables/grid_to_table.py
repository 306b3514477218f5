"""From a grid of cells to a table: find the header, and set aside rows that hold no record."""

from __future__ import annotations

import re

import polars as pl

from catalode.errors import CatalodeError
from catalode.readers.doubts import Answer, Doubt, Unsettled
from catalode.readers.notation.marks import split_footnotes
from catalode.readers.raw_file import RawFile
from catalode.readers.table import Table, is_export
from catalode.readers.tables.find_header import COMMENT, SAMPLE_ROWS, Header, Row, find_header
from catalode.readers.tables.footnotes import lift_marks

_FOOTER_ROWS = 40
_NOTE_OPENING_WORD = r"^(?i:notes?|sources?|legend|abbreviations?|comments?)\b"
_NOTE_OPENING = rf"{_NOTE_OPENING_WORD}|^[*†‡]|^\w+: "
_PROSE = rf"{_NOTE_OPENING}|\b[a-z]{{2,}},? [a-z]{{2,}},? \w| (from|the|of|are|is|by|were|=) "
_ODD_START = r"^[-#`=_*/:]"
_OTHER_HEADER = "starts another table, whose columns differ from the first one's"
_TOTAL = r"(?i)^(grand |sub)?(totals?|sum|average|mean|median|std?\.? ?dev\.?)\s*:?$"


class NoTable(Unsettled):
    """A file or a sheet has no header to read records under."""

    def __init__(self, source: RawFile, cause: str, *answers: Answer) -> None:
        super().__init__(Doubt(f"{source.where} {cause}.", answers))


def locate(
    grid: pl.DataFrame, source: RawFile, ends: dict[tuple[int, int], int] | None = None
) -> Header:
    """The header of `grid`: trimmed text, one row for each of the file's, null where empty."""
    rows: list[Row] = list(grid.head(SAMPLE_ROWS + (source.header_row or 0)).rows())
    if not any(map(any, rows)):
        raise NoTable(source, "is empty")
    if source.header_row and not (
        0 < source.header_row <= len(rows) and any(rows[source.header_row - 1])
    ):
        raise NoTable(source, f"has nothing in row {source.header_row}, so it is no header")
    if header := find_header(rows, source, ends or {}):
        return header
    raise NoTable(
        source,
        "seems to have no row of column names above its records. Add one, or give its "
        "number with --header-row (0 for none)",
        Answer("Row 1 holds the names", "header_row", 1),
        Answer("It has no such row", "header_row", 0),
    )


def tabulate(
    grid: pl.DataFrame,
    header: Header,
    source: RawFile,
    faults: dict[int, str] | None = None,
    plain: bool = False,
) -> Table:
    """The records under `header`. `faults` are rows that the reader could not split, by number.

    They stay in the table, unless they are notes. `plain` cells hold no printed footnote mark.
    """
    body = grid.slice(header.end)
    rows = pl.int_range(header.end + 1, grid.height + 1, eager=True).alias("source_row")
    columns = [
        column
        for column in header.columns
        if column.position in header.named or body.to_series(column.position).count()
    ]
    names = [grid.columns[column.position] for column in columns]
    head = grid.slice(header.first, header.end - header.first).select(names)
    body = body.select(names)
    filled = pl.repeat(body.width, body.height, dtype=pl.UInt16, eager=True)
    for cells in filter(pl.Series.has_nulls, body):
        filled -= cells.is_null().cast(pl.UInt16)
    exact = is_export([column.header for column in columns])
    skipped: dict[int, str] = {}
    footnotes: dict[str, str] = {}
    if source.first_rules:
        skipped = _not_records(body, rows, filled, head) | (faults or {})
    elif not exact:  # Catalode's own export holds nothing but records
        skipped = _not_records(body, rows, filled, head)
        footer, footnotes = _footer(body, rows, filled, skipped, faults or {})
        skipped |= footer
    skipped |= {index + 1: "stands above the header" for index in header.records_above}
    for row in (row for row, reason in skipped.items() if reason == _OTHER_HEADER):
        raise CatalodeError(
            f"{source.where}, row {row} {_OTHER_HEADER}. Put each table in a file of its own."
        )
    keep = (filled > 0) & ~rows.is_in(list(skipped))
    kept = int(keep.sum())
    if keep.head(kept).all():  # dropping only the last rows needs no copy
        body, rows = body.head(kept), rows.head(kept)
    else:
        body, rows = body.filter(keep), rows.filter(keep)
    body.columns = [column.header for column in columns]
    table = Table(source.name, source.content, body, rows, columns, source.sheet, source.decimal)
    table.skipped = dict(sorted(skipped.items()))
    table.header_rows = range(header.first + 1, header.end + 1)
    if exact or source.first_rules:
        return table
    return lift_marks(table, footnotes, source.known, in_cells=bool(footnotes) or not plain)


def _footer(
    body: pl.DataFrame,
    rows: pl.Series,
    filled: pl.Series,
    skipped: dict[int, str],
    faults: dict[int, str],
) -> tuple[dict[int, str], dict[str, str]]:
    """The rows of notes under the last record, and their footnotes by mark."""
    footer: dict[int, str] = {}
    footnotes: dict[str, str] = {}
    last = (filled > 0).arg_true().tail(_FOOTER_ROWS)[1:].reverse()
    for row, texts in zip(rows[last], body[last].cast(pl.String).iter_rows(), strict=True):
        cells = [cell for cell in texts if cell]
        alone = len(cells) == 1 and body.width > 1
        # A line of prose is split at its commas, or has its mark in a cell of its own.
        words = len(cells[len(cells[0]) < 4 and len(cells) == 2].split())
        unlike_records = len(cells) < body.width or not any(map(_is_number, cells))
        prose = words > (2 if unlike_records else 3)
        found = (alone or prose or row in faults) and split_footnotes(" ".join(cells))
        if found and (row in faults or not _fits_columns(texts, body.head((rows < row).sum()))):
            footer[row], footnotes = "is a footnote", footnotes | found
        elif row in faults and re.match(_NOTE_OPENING_WORD, cells[0]):
            footer[row] = "is a note"
        elif row not in skipped:
            break
    return footer, footnotes


def _fits_columns(cells: Row, above: pl.DataFrame) -> bool:
    """Whether the cells after the first look like those above them, as in `* + CO -> *CO,-1.2`."""
    votes = 0
    for cell, column in list(zip(cells, above.head(SAMPLE_ROWS), strict=True))[1:]:
        seen = set(map(_shape, column.cast(pl.String).drop_nulls()))
        if cell and _shape(cell) in seen:
            votes += 1
        elif cell and "0" in seen and re.search(r"[^\W\d]{3}| ", cell):
            votes -= 1
    return votes > 0


def _shape(cell: str) -> str:
    return re.sub(r"[-+−]?\d[\d.,]*(?:[eE][-+]?\d+)?", "0", cell)


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+\d.,eE]+", cell))


def _not_records(
    body: pl.DataFrame, rows: pl.Series, filled: pl.Series, head: pl.DataFrame
) -> dict[int, str]:
    """Rows that hold text but no record, with the reason."""
    if not filled.max():
        return {}
    last, fullest = rows.filter(filled > 0)[-1], filled.max()
    alone, near_end = (filled == 1) & (fullest != 1), rows > last - 4
    # The full tests are slow, so a look at one column picks the rows that they run on.
    lead = body.select(pl.col(pl.String)).get_columns()[:1]
    suspect = alone | near_end
    names = [cell for row in head.rows() for cell in row if cell and cell[0].isalpha()]
    for cells in lead:
        odd = cells.is_in([*names, *head[cells.name].drop_nulls()]) | cells.str.contains(_ODD_START)
        suspect |= odd.fill_null(True)
    suspect &= filled > 0
    first = pl.coalesce(pl.all())
    repeats = [
        pl.all_horizontal(pl.col(name).eq_missing(cell) for name, cell in row.items())
        for row in head.iter_rows(named=True)
    ]
    named = pl.sum_horizontal(pl.all().is_in(names).cast(pl.UInt16))
    is_comment = first.str.contains(f"^(?:{COMMENT.pattern})")
    reason = (
        pl.when(pl.any_horizontal(False, *repeats))
        .then(pl.lit("repeats the header"))
        .when(named > max(body.width // 2, 2))
        .then(pl.lit(_OTHER_HEADER))
        .when(~pl.concat_str(pl.all(), ignore_nulls=True).str.contains(r"[\p{L}\p{N}]"))
        .then(pl.lit("holds only punctuation"))
        .when(is_comment | (first.str.contains(_PROSE) & alone.filter(suspect)))
        .then(pl.lit("is a note"))
        .when(first.str.contains(_TOTAL) & near_end.filter(suspect))
        .then(pl.lit("is a total of other rows"))
    )
    reasons = body.filter(suspect).cast(pl.String).select(reason).to_series()
    found = reasons.is_not_null()
    return dict(zip(rows.filter(suspect).filter(found), reasons.filter(found), strict=True))
