"""A table as a mapping sees it: rows skipped, cells filled down, looked up and assumed."""

from __future__ import annotations

import polars as pl

from catalode.errors import nearest
from catalode.mapping.cells.result import ColumnFault
from catalode.mapping.headers.meaning import Headers
from catalode.mapping.headers.recognise_layout import is_export
from catalode.mapping.sql_columns import evaluate, names_in, typed
from catalode.readers.notation.decimals import Decimals
from catalode.readers.notation.missing import as_text, scalar_text, tidy
from catalode.readers.table import Column, Table
from catalode.schema.mapping import Mapping, Scalar
from catalode.validation.batch import SKIPPED

_OF_PREDICTIONS = {"prediction", "lower", "upper"}


def unguarded(table: Table, cells: pl.Series) -> pl.Series:
    """Catalode's own CSV files put a quote before text that a spreadsheet would run."""
    own = is_export(table) or set(table.frame.columns) >= _OF_PREDICTIONS
    typed_format = table.content.startswith((b"PK", b"PAR1", b"[", b"{"))
    guarded = own and cells.dtype == pl.String and not typed_format
    return cells.str.replace(r"^'('*[-=+@])", "$1") if guarded else cells


class Sheet:
    """Series are as long as the table until `take` brings them to the batch's lines."""

    def __init__(self, table: Table, mapping: Mapping) -> None:
        self.table, self.mapping = table, mapping
        self.height = table.frame.height
        self.headers = Headers(table)
        self.decimals = Decimals(table.frame, table.decimal or mapping.decimal)
        self.filled = {
            self.headers.find(header)
            for source in mapping.fields.values()
            for header in source.columns
            if source.fill_down
        }
        self.skipped = SKIPPED.to_frame()
        self.index: pl.Series | None = None
        """For each line, its row of the table. None where the two are the same."""

    @property
    def rows(self) -> pl.Series:
        """For each line, the row number that a spreadsheet shows."""
        return self.take(self.table.rows).cast(pl.Int64)

    def skip(self, lines: pl.Series, cause: str) -> None:
        """Leave out the lines where `lines` is true."""
        if lines.any():
            skipped = (
                self.rows.filter(lines).to_frame("source_row").with_columns(cause=pl.lit(cause))
            )
            self.skipped = pl.concat([self.skipped, skipped]).sort("source_row")
            self.index = self.take(pl.int_range(self.height, eager=True)).filter(~lines)

    def take(self, cells: pl.Series) -> pl.Series:
        return cells if self.index is None else cells.gather(self.index)

    def column(self, header: str) -> Column:
        if column := self.headers.find(header):
            return column
        guess = nearest(header, self.table.frame.columns)
        remedy = f'Did you mean "{guess}"?' if guess else "Correct the mapping, or the header."
        raise ColumnFault(f'there is no column "{header}", which the mapping reads. {remedy}')

    def cells(self, column: Column, fill_down: bool = False) -> pl.Series:
        cells = unguarded(self.table, self.table.frame[column.header])
        return cells.fill_null(strategy="forward") if fill_down else cells

    def filled_from(self, column: Column) -> pl.DataFrame:
        """`line` and `source_row` of each value that fill-down took from an earlier row."""
        empty = self.table.frame[column.header].is_null()
        rows = self.table.rows.cast(pl.Int64).set(empty, None).fill_null(strategy="forward")
        origins = pl.DataFrame({"source_row": self.take(rows.set(~empty, None))})
        lines = origins.with_columns(line=pl.int_range(pl.len()))
        return lines.drop_nulls().with_columns(position=pl.lit(column.position, pl.Int64))

    def read_by(self, sql: str) -> dict[str, Column]:
        headers = self.mapping.known_headers + self.table.frame.columns
        return {name: self.column(name) for name in names_in(sql, headers)}

    def evaluate(self, sql: str, what: str, fill_down: bool = True) -> pl.Series:
        columns = {
            name: typed(self.cells(column, fill_down and column in self.filled), self.decimals)
            for name, column in self.read_by(sql).items()
        }
        return evaluate(sql, columns, self.height, what)

    def condition(self, sql: str, what: str, fill_down: bool = True) -> pl.Series:
        holds = self.evaluate(sql, what, fill_down)
        if holds.dtype != pl.Boolean and holds.count():
            raise ColumnFault(f"{what} must be true or false for each row.")
        return holds.cast(pl.Boolean).fill_null(False)


def look_up(
    cells: pl.Series, values: dict[str, Scalar], missing: list[Scalar], numeric: bool
) -> pl.Series:
    """Replace `values` and empty the `missing` marks, whatever their case and spacing."""
    if not values and not missing:
        return cells
    given: dict[str, str | None] = {
        text: scalar_text(value, numeric) for text, value in values.items()
    }
    given |= dict.fromkeys(map(str, missing))
    loose = {_loosely(text): value for text, value in given.items()}
    cells = to_cells(cells, numeric)
    distinct = cells.unique().drop_nulls()
    changes = {
        cell: given[text] if text in given else loose[_loosely(text)]
        for cell, text in zip(distinct, tidy(distinct), strict=True)
        if _loosely(text) in loose
    }
    return cells.replace(list(changes), pl.Series(list(changes.values()), dtype=pl.String))


def replace_where(cells: pl.Series, where: pl.Series, value: Scalar, numeric: bool) -> pl.Series:
    return to_cells(cells, numeric).set(where, scalar_text(value, numeric))


def to_cells(cells: pl.Series, numeric: bool) -> pl.Series:
    """Typed cells as text that reads back the same, whatever the file's decimal mark."""
    text = as_text(cells)
    if numeric and cells.dtype.is_float():
        return text.str.replace(r"^(-?\d+\.\d{3})$", "${1}0")
    return text


def _loosely(text: str) -> str | float:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = float("nan")
    return number if number == number else " ".join(text.casefold().split())
