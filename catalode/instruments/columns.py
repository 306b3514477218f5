"""From an instrument's export to arrays: each column found by its role, in the unit asked for."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.mapping.cells.numbers import parse_numbers
from catalode.mapping.cells.result import ColumnFault
from catalode.readers import archives, load, read_bytes
from catalode.readers.notation.decimals import Decimals
from catalode.readers.raw_file import RawFile
from catalode.readers.table import Column, Table, written_unit
from catalode.readers.tables import delimited
from catalode.readers.tables.grid_to_table import NoTable
from catalode.readers.tables.instrument_text import NO_READING, read_block
from catalode.schema.units.convert import UnitError, conversion
from catalode.schema.units.parse import plain
from catalode.util.progress import note

_CLOCK = r"(?i)(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([AP]M)?"


@dataclass
class Signals:
    table: Table
    preamble: str = ""
    """The instrument's settings, above the numbers."""
    chosen: dict[str, str] = field(default_factory=dict)
    """The user's choice of column for a role, by header or by number from 1."""
    units: dict[str, str] = field(default_factory=dict)
    """The user's statement of a role's unit."""

    @classmethod
    def read(
        cls, path: str | Path, sheet: str | None = None, decimal: str | None = None
    ) -> Signals:
        name, content = load(Path(path).expanduser())
        inner_name, inner = archives.gunzip(name, content)
        if delimited.accepts(inner_name, inner) and not inner_name.lower().endswith(".json"):
            table, preamble = read_block(RawFile(name, inner, decimal=decimal))
            table.content = content
            return cls(table, preamble)
        try:
            return cls(read_bytes(name, content, sheet=sheet, decimal=decimal))
        except NoTable:
            return cls(read_bytes(name, content, sheet=sheet, decimal=decimal, header_row=0))

    def find(self, role: str, pattern: str, position: int | None = None) -> Column | None:
        """The one column whose header matches. `position` counts where there is no telling."""
        columns = self.table.columns
        if role in self.chosen:
            by_name = {str(number): column for number, column in enumerate(columns, 1)}
            by_name |= {column.header: column for column in columns}
            if self.chosen[role] not in by_name:
                fault = unknown("column", self.chosen[role], self.table.frame.columns)
                raise CatalodeError(f"{self.table.where()}: {fault}")
            return by_name[self.chosen[role]]
        matches = [column for column in columns if re.search(pattern, self.label(column).lower())]
        if len(matches) > 1:
            raise self._choose(f"several columns could be the {role}", role, matches)
        if matches or position is None or position >= len(columns):
            return matches[0] if matches else None
        unnamed = all(re.fullmatch("column [A-Z]+", column.header) for column in columns)
        return columns[position] if unnamed or len(columns) == 2 else None

    def need(self, role: str, pattern: str, position: int | None = None) -> Column:
        if column := self.find(role, pattern, position):
            return column
        raise self._choose(f"no column is headed as the {role}", role, self.table.columns)

    def label(self, column: Column) -> str:
        return plain(f"{column.header} ({column.unit})" if column.unit else column.header)

    def unit(self, role: str, column: Column) -> str | None:
        # A header may be nothing but its unit, under a name that spans several columns.
        named = replace(column, header=re.sub(r"^(?=[(\[])", "x ", column.header))
        stated = self.units.get(role) or written_unit(named)
        return stated and stated.rstrip(".")

    def numbers(self, column: Column) -> np.ndarray:
        """NaN where the instrument gave no reading. Any other text is an error."""
        cells = self.table.frame[column.header]
        try:
            values, others, faults = parse_numbers(cells, self._decimals)
        except ColumnFault as fault:
            raise CatalodeError(f"{self.table.where(None, column.header)}: {fault}") from None
        if unreadable := [text for text in faults if not NO_READING.fullmatch(text)]:
            row = self.table.rows[cells.cast(pl.String).index_of(unreadable[0]) or 0]
            raise CatalodeError(
                f'{self.table.where(row, column.header)}: "{unreadable[0][:40]}" is not a number. '
                "Correct it, or delete the row."
            )
        if others.height:
            read = cells.replace_strict(others["text"], others["value"], default=None)
            values = values.fill_null(read)
        if values.count() < 3:
            where = self.table.where(None, column.header)
            raise CatalodeError(f"{where} holds fewer than three numbers.")
        if gaps := values.null_count():
            note(f"{self.table.where(None, column.header)}: {gaps:,} rows have no reading.")
        return values.to_numpy()

    def quantity(
        self, role: str, column: Column, unit: str, assumed: str | None = None
    ) -> np.ndarray:
        """The column in `unit`. Its own must be stated, unless only `assumed` makes sense."""
        stated = self.unit(role, column) or assumed
        where = self.table.where(None, column.header)
        if stated is None:
            raise CatalodeError(f"{where} states no unit. Give it, as in --unit {role}={unit}.")
        try:
            return conversion(stated, unit)(self.numbers(column))
        except UnitError as error:
            raise CatalodeError(
                f"{where}: {error.explain(stated, f'the {role}')} If the header is wrong, "
                f"give the unit, as in --unit {role}={unit}."
            ) from None

    def time(self, unit: str) -> np.ndarray:
        """Elapsed time, from a column of durations or of clock times."""
        column = self.need("time", r"time|elapsed|delay|^t\b|^t_", 0)
        cells = self.table.frame[column.header].cast(pl.String)
        if not cells.str.contains(_CLOCK).any():
            return self.quantity("time", column, unit)
        hour, minute, second, half = cells.str.extract_groups(_CLOCK).struct.unnest()
        hours = hour.cast(pl.Float64)
        hours = (hours % 12 + 12 * (half.str.to_uppercase() == "PM").cast(pl.Int8)).fill_null(hours)
        clock = 3600 * hours + 60 * minute.cast(pl.Float64) + second.cast(pl.Float64).fill_null(0)
        seconds = np.unwrap(clock.forward_fill().backward_fill().to_numpy(), period=86400)
        return conversion("s", unit)(seconds - seconds.min())

    def grid(self) -> np.ndarray:
        """Every cell as a number, rows by columns."""
        cells = self.table.frame.select(pl.all().cast(pl.String)).unpivot()["value"]
        plain_numbers = cells.cast(pl.Float64, strict=False)
        if plain_numbers.is_finite().all(ignore_nulls=False) and self.table.decimal != ",":
            return plain_numbers.to_numpy().reshape(self.table.frame.shape, order="F")
        values = np.column_stack([self.numbers(column) for column in self.table.columns])
        if len(gaps := np.argwhere(np.isnan(values))):
            row, column = map(int, gaps[0])
            where = self.table.where(self.table.rows[row], self.table.columns[column].header)
            raise CatalodeError(f"{where} has no reading. Export the whole map again.")
        return values

    @cached_property
    def _decimals(self) -> Decimals:
        return Decimals(self.table.frame, self.table.decimal)

    def _choose(self, cause: str, role: str, columns: list[Column]) -> CatalodeError:
        headers = ", ".join(f'"{column.header}"' for column in columns[:12])
        return CatalodeError(
            f"{self.table.where()}: {cause} ({headers}). Name one, or give its number, "
            f'as in --column "{role}={columns[-1].header}".'
        )
