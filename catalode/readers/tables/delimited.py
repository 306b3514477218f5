"""CSV, TSV and text tables. polars splits a well-formed file, and Python's csv any other."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, zip_longest

import polars as pl

from catalode.errors import CatalodeError
from catalode.readers.raw_file import RawFile, trimmed
from catalode.readers.table import REMARKS, Table, is_export
from catalode.readers.tables import large_csv
from catalode.readers.tables.find_header import COMMENT, SAMPLE_ROWS, Header
from catalode.readers.tables.grid_to_table import locate, tabulate
from catalode.util import limits

Rows = list[list[str]]

_DOCUMENTS = (b"%pdf", b"<?xml", b"<!", b"<html", b"<table")
_SEPARATORS = ("\t", ";", "|", ",")
_ALIGNED, _SPACED = "  ", " "
_CELLS = {
    _ALIGNED: re.compile(r'"([^"]*)"|(\S+(?: \S+)*)'),
    _SPACED: re.compile(r'"([^"]*)"|(\S+(?: [(\[][^)\]]*[)\]])?)'),
}
_LINE = re.compile(r".*\n|.+")
_PLAIN_NUMBER = re.compile(r"\s*-?[\d.,]+\s*")
TOO_FEW, TOO_MANY = "too few cells", "too many cells"
_REMEDY = "Put each value under its header, in the repair workbook or in the file."
_SAMPLE_BYTES = 1 << 20
_BATCH_ROWS = 20_000


def accepts(name: str, content: bytes) -> bool:
    start = content[:4096]
    utf16 = start.startswith((b"\xff\xfe", b"\xfe\xff"))
    return utf16 or (start.count(b"\0") < 3 and not start.lstrip().lower().startswith(_DOCUMENTS))


def read(source: RawFile) -> Table:
    content = source.utf8()
    source = replace(source, sheet=None)
    sample = content[:_SAMPLE_BYTES].decode(errors="ignore")
    separator = _separator(sample, source)
    start = rows_of(sample, separator, SAMPLE_ROWS + max(source.header_row or 0, 0))
    limits.check(source.name, "columns", max(map(len, start), default=0), limits.COLUMNS)
    top = _grid(start)
    if top.width * len(content) > limits.TABLE_CELLS:
        limits.check(source.name, "cells", top.width * content.count(b"\n"), limits.TABLE_CELLS)
    header = locate(top, source)
    named = max(map(len, start[header.first : header.end]), default=0)
    grid = None
    if separator not in _CELLS and not _is_irregular(content, sample, separator):
        plain = separator == "," and named in (0, top.width)
        numeric = large_csv.number_columns(top, header, sample, source) if plain else set()
        grid = _split_quickly(content, separator, top, header, numeric)
    if grid is None:
        grid = _split_slowly(content, separator, source)
    table = _tabulate_with_faults(grid, header, named or grid.width, separator, source)
    if separator == "," and not table.decimal and is_export(table.frame.columns):
        table.decimal = "."
    if pl.Float64 in grid.dtypes:
        positions = [column.position for column in table.columns]
        full = header.end == 1 and named == grid.width and not grid[1:, -1].has_nulls()
        table.lines = partial(large_csv.lines, content, grid.shape, positions, full)
    return table


def split(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    """The cells of each row. Raises `csv.Error`."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if '" ' in text:  # csv takes no space after a closing quote
        mark = re.escape(separator)
        text = re.sub(rf'(?m)((?:^|(?<={mark})) *"[^"]*(?:""[^"]*)*+") *(?={mark}|$)', r"\1", text)
    lines = (line[0] for line in _LINE.finditer(text))
    if pattern := _CELLS.get(separator):
        return ([quoted or bare for quoted, bare in pattern.findall(line)] for line in lines)
    if len(separator) > 1 and '"' not in text:
        return (line.rstrip("\n").split(separator) for line in lines)
    return csv.reader(lines, delimiter=separator[0], skipinitialspace=True, strict=strict)


def sniff(
    sample: str, marks: Iterable[str], weigh: Callable[[Rows], float], enough: float = 1
) -> str | None:
    """The first mark whose rows weigh `enough` of what the best one's do, if any have weight."""
    weights = {mark: weight for mark in marks if (weight := weigh(rows_of(sample, mark)))}
    return next((m for m in weights if weights[m] >= enough * max(weights.values())), None)


def rows_of(text: str, separator: str, count: int = SAMPLE_ROWS) -> Rows:
    """The first rows, whole where they cannot be split."""
    try:
        return list(islice(split(text, separator), count))
    except csv.Error:
        return [[line] for line in text.splitlines()[:count]]


def _split_slowly(content: bytes, separator: str, source: RawFile) -> pl.DataFrame:
    """In batches, since cells take far more memory in Python than in a frame."""
    grids, batch, width = [], [], 0
    try:
        for count, row in enumerate(split(content.decode(), separator, strict=True), start=1):
            batch.append(row)
            if len(row) > width or len(batch) == _BATCH_ROWS:
                width = max(width, len(row))
                limits.check(source.name, "columns", width, limits.COLUMNS)
                limits.check(source.name, "cells", width * count, limits.TABLE_CELLS)
                grids.append(_grid(batch))
                batch = []
    except csv.Error as error:
        row_number = sum(map(len, grids)) + len(batch) + 1
        raise CatalodeError(
            f"{source.name}, row {row_number}: a quotation mark opens a cell and does not close it "
            f'({error}). Close it, or write a mark inside a quoted cell twice ("").'
        ) from error
    return pl.concat([*grids, _grid(batch)], how="diagonal")


def _separator(sample: str, source: RawFile) -> str:
    """The one that splits most rows alike. A file of one column gets the tab."""
    first_line = sample.lstrip().partition("\n")[0]
    named_by_suffix = source.name.lower().endswith((".csv", ".tsv"))
    for choices in (_SEPARATORS,) if named_by_suffix else (_SEPARATORS, tuple(_CELLS)):
        best = sniff(sample, choices, partial(_fit, source=source))
        if best and not (best in _CELLS and "(" not in first_line and source.knows(first_line)):
            return best
    return next((mark for mark in _SEPARATORS if mark in first_line), "\t")


def _fit(rows: Rows, source: RawFile) -> float:
    """How many rows make a table under a row of names, plus their share. 0 if too few do.

    The count comes first, so that a mark inside every record loses to one that splits the header.
    """
    rows = [row for row in rows if any(map(str.strip, row))]
    rows = [row for row in rows if not COMMENT.match(row[0])] or rows
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    names = (at for at, row in enumerate(rows) if len(row) >= width and _are_names(row))
    start = next(names, 0 if source.header_row == 0 else None)
    if start is None:
        return 0
    below = rows[start + 1 :]
    if any(_PLAIN_NUMBER.fullmatch(cell) for row in below[:3] for cell in row):
        rows = rows[start:]  # Lines above a table of numbers are its title, however many.
    share = min(1, (count + sum(len(row) > 1 for row in rows)) / 2 / len(rows))
    unsplit = sum(len(row) == 1 for row in below)
    return max(count - unsplit, 0) + share if share > 0.5 else 0


def _are_names(row: list[str]) -> bool:
    return sum(any(map(str.isalpha, cell)) for cell in row) >= min(2, len(row) - 1)


def _grid(rows: Rows) -> pl.DataFrame:
    columns = list(zip_longest(*rows)) or [("",) * len(rows)]
    cells = (pl.Series(str(at), column, pl.String) for at, column in enumerate(columns))
    return pl.DataFrame(list(cells)).select(trimmed(pl.all()))


def _is_irregular(content: bytes, sample: str, separator: str) -> bool:
    """Whether polars would split it wrongly: at a bare CR, or at a quote after a space."""
    padded_quotes = b'"' in content and f'{separator} "'.encode() in content
    return padded_quotes or bool(re.search("\r(?!\n|$)", sample))


def _split_quickly(
    content: bytes, separator: str, top: pl.DataFrame, header: Header, numeric: set[str]
) -> pl.DataFrame | None:
    """The grid, or None if polars finds the file malformed."""
    schema = pl.Schema({name: pl.Float64 if name in numeric else pl.String for name in top.columns})
    above = header.end if numeric else 0
    try:
        cells = large_csv.tidied(
            large_csv.scan(content, separator, schema, above).collect(), content
        )
        return pl.concat([top.head(above).cast(schema, strict=False), cells])
    except pl.exceptions.PolarsError:
        return _split_quickly(content, separator, top, header, set()) if numeric else None


def _tabulate_with_faults(
    grid: pl.DataFrame, header: Header, named: int, separator: str, source: RawFile
) -> Table:
    """A row that does not fit the `named` columns gets an error, and keeps all of its cells."""
    faults = _misaligned(grid, header, named, separator)
    if faults and not source.first_rules:
        surplus = pl.concat_str(
            pl.all().exclude(grid.columns[: named - 1]), separator=" | ", ignore_nulls=True
        )
        last = surplus.replace("", None).alias(grid.columns[named - 1])
        grid = grid.select(*grid.columns[: named - 1], last)
        header = replace(header, columns=header.columns[:named])
    plain = source.content.isascii() and b"*" not in source.content and b"]" not in source.content
    table = tabulate(grid, header, source, faults, plain)
    if not source.first_rules:
        faults = {row: fault for row, fault in faults.items() if row not in table.skipped}
    if len(faults) > (~table.rows.is_in(list(faults))).sum():
        row, fault = next(iter(faults.items()))
        raise CatalodeError(
            f"{table.where(row)} {fault}, as most rows do. Quote cells that hold the separator, "
            "or save the table as xlsx or with tabs."
        )
    errors = [
        (
            row,
            None,
            "error",
            TOO_MANY if "more" in fault else TOO_FEW,
            f"The row {fault}. {_REMEDY}",
        )
        for row, fault in faults.items()
    ]
    table.remarks = pl.concat([pl.DataFrame(errors, REMARKS, orient="row"), table.remarks])
    return table


def _misaligned(grid: pl.DataFrame, header: Header, named: int, separator: str) -> dict[int, str]:
    """Rows whose cells cannot be put under the right headers."""
    checks = []
    if grid.width > named:
        beyond = pl.any_horizontal(pl.nth(range(named, grid.width)).is_not_null())
        checks.append((beyond, f"has more cells than the header's {named}"))
    if separator in _CELLS and named > 1:
        short = pl.nth(named - 1).is_null() & pl.nth(1).is_not_null()
        checks.append((short, f"has fewer cells than the header's {named}"))
    return {
        index + header.end + 1: fault
        for check, fault in checks
        for index in grid.slice(header.end).select(check).to_series().arg_true()
    }
