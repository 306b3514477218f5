"""From an instrument's export to arrays: each column found by its role, in the unit asked for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.instruments.clock import CLOCK, elapsed_s
from catalode.instruments.stated import Stated
from catalode.mapping.cells.numbers import parse_numbers
from catalode.mapping.cells.result import ColumnFault
from catalode.readers.notation.decimals import Decimals
from catalode.readers.table import Column, Table, written_unit
from catalode.readers.tables.instrument_text import NO_READING
from catalode.schema.units.convert import SAME, UnitError, conversion, convertible
from catalode.schema.units.parse import plain
from catalode.science.instruments.measurement import assumption

TIME = r"(?<!retention )(?<!ret. )time(?![a-z])|timestamp|elapsed|delay|^t\b|^t_"
_DATE = r"^dat(e|um)\b"
_NO_SAMPLE = (
    r"error|\b(std|sd|e\.?s\.?d|sigma)\b|^(dark|ref|reference|raw|blank|b(ack)?g(round)?|pixel"
    r"|index|figure|doi)\b"
)
"""Headers of numbers that go with a sample's readings, and are not another's."""


@dataclass
class Signals:
    table: Table
    preamble: str = ""
    """The instrument's settings, above and below the numbers."""
    stated: Stated = field(default_factory=Stated)
    chosen: dict[str, str] = field(default_factory=dict)
    """The user's choice of column for a role, by header or by number from 1."""
    units: dict[str, str] = field(default_factory=dict)
    """The user's statement of a role's unit."""
    part: str | None = None
    """The sample's name, in a file that names its series or its columns."""
    notes: list[str] = field(default_factory=list)
    """What reading it has assumed or left out."""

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
        matches = self.headed(pattern)
        if len(matches) > 1:
            raise self._choose(f"several columns could be the {role}", role, matches)
        if matches or position is None:
            return matches[0] if matches else None
        columns = self.number_columns
        by_place = position < len(columns) and (self.unnamed or len(columns) == 2)
        return columns[position] if by_place else None

    def need(self, role: str, pattern: str, position: int | None = None) -> Column:
        if column := self.find(role, pattern, position):
            return column
        raise self._choose(f"no column is headed as the {role}", role, self.table.columns)

    def headed(self, pattern: str) -> list[Column]:
        return [it for it in self.table.columns if re.search(pattern, self.label(it).lower())]

    def label(self, column: Column) -> str:
        return plain(f"{column.header} ({column.unit})" if column.unit else column.header)

    @cached_property
    def number_columns(self) -> list[Column]:
        """Those that hold readings: no names, and no errors or references."""

        def holds_numbers(column: Column) -> bool:
            cells = self.table.frame[column.header].drop_nulls().head(50).cast(pl.String)
            return bool(cells.str.contains(r"^[-+−.,]*\d").any())

        series, others = self.series(), set(self.headed(_NO_SAMPLE))
        numbers = [it for it in self.table.columns if it != series and holds_numbers(it)]
        readings = [column for column in numbers if column not in others]
        return readings if len(readings) > 1 else numbers

    @property
    def unnamed(self) -> bool:
        return all(re.fullmatch("column [A-Z]+", it.header) for it in self.table.columns)

    def series(self) -> Column | None:
        """The column that says which curve each row belongs to."""
        for column in self.headed(r"^(series|sample[ _]?(name|id)?|catalyst)$"):
            cells = self.table.frame[column.header].cast(pl.String)
            if column.header.lower() == "series" or cells.str.contains(r"[^-+\d.,eE\s]").any():
                return column
        return None

    def repeats_of_first(self) -> list[Column]:
        """The first column and those headed like it, which start a sample each."""
        columns = self.number_columns
        return [it for it in columns if stem(it.header) == stem(columns[0].header)]

    def beside(self, role: str, x_pattern: str) -> list[Column]:
        """Where no header says what it holds: each column of numbers that is no x."""
        xs = self.headed(x_pattern) or self.repeats_of_first()
        others = [column for column in self.number_columns if column not in xs]
        if self.unnamed and len(others) > 1:
            self.assume(f"the second column is the {role}", f"--column {role}=N")
            return others[:1]
        return others or [self.need(role, "(?!)")]

    def rows_where(self, kept: pl.Series, part: str | None) -> Signals:
        table = self.table
        table = replace(table, frame=table.frame.filter(kept), rows=table.rows.filter(kept))
        # The whole file has the more to tell about its decimal mark.
        rows = replace(self, table=table, part=part, notes=list(self.notes))
        vars(rows)["_decimals"] = self._decimals
        return rows

    def assume(self, what: str, option: str) -> None:
        self.notes.append(assumption(what, option))

    def contradiction(self, stated: str, option: str) -> CatalodeError:
        return CatalodeError(
            f"{self.table.where()} states {stated}, and {option} says otherwise. Leave the option "
            "out, or correct the file."
        )

    def unit(
        self, role: str, column: Column, usable: Sequence[str], setting: str | None = None
    ) -> str | None:
        """From the header, a `setting` or the user. Only one that is not `usable` is overruled."""
        # A header may be nothing but its unit, under a name that spans several columns.
        named = replace(column, header=re.sub(r"^(?=[(\[])", "x ", stem(column.header)))
        stated = (written_unit(named) or setting or "").rstrip(".")
        given = self.units.get(role, "").rstrip(".")
        if stated and given and not (convertible(stated, given) and _same(stated, given)):
            if any(convertible(stated, unit) for unit in usable):
                raise self.contradiction(f"the {role} in {stated}", f"--unit {role}={given}")
            self.notes.append(f'The {role} is read in {given}, and not in "{stated}".')
        return given or stated or None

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
            self.notes.append(f'{gaps:,} rows have no reading in column "{column.header}".')
        return values.to_numpy()

    def quantity(
        self,
        role: str,
        column: Column,
        unit: str,
        assumed: str | None = None,
        setting: str | None = None,
    ) -> np.ndarray:
        """The column in `unit`. Its own must be stated, unless only `assumed` makes sense."""
        stated = self.unit(role, column, [unit], setting) or assumed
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
        column = self._elapsed() or self.need("time", TIME, 0)
        cells = self.table.frame[column.header].cast(pl.String)
        if not cells.str.contains(CLOCK).any():
            return self.quantity("time", column, unit, setting=self.stated.x_unit)
        written = self.units.get("time") or self.label(column).lower()
        in_minutes = bool(re.search(r"(?<![:\w])(mm?:s|min)", written))
        dates = next(
            (self.table.frame[it.header].cast(pl.String) for it in self.headed(_DATE)), None
        )
        bare = dates is None and cells.str.contains(r"^\d+:\d\d$").all()
        if bare and not (in_minutes or re.search(r"\bh", written)):
            self.assume("a time such as 1:30 is in hours and minutes", "--unit time=min")
        return conversion("s", unit)(elapsed_s(cells, dates, in_minutes))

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

    def _elapsed(self) -> Column | None:
        """Of a logger's several times, the first that has a unit and runs on, or else its clock."""
        columns = self.headed(TIME)
        if len(columns) < 2 or "time" in self.chosen:
            return None
        clocks = []
        for column in columns:
            cells = self.table.frame[column.header].cast(pl.String).drop_nulls()
            values = cells.str.replace(",", ".").cast(pl.Float64, strict=False)
            runs_on = values.is_sorted() and values.n_unique() > len(values) / 2
            if cells.str.contains(CLOCK).any():
                clocks.append(column)
            elif convertible(written_unit(column) or "", "s") and runs_on:
                return column
        return clocks[0] if len(clocks) == 1 else None

    @cached_property
    def _decimals(self) -> Decimals:
        return Decimals(self.table.frame, self.table.decimal)

    def _choose(self, cause: str, role: str, columns: list[Column]) -> CatalodeError:
        headers = ", ".join(f'"{column.header}"' for column in columns[:12])
        return CatalodeError(
            f"{self.table.where()}: {cause} ({headers}). Name one, or give its number, "
            f'as in --column "{role}={columns[-1].header}".'
        )


def stem(header: str) -> str:
    """Without the number that tells it from an earlier column of that header."""
    return re.sub(r" #\d+$", "", header)


def _same(one: str, other: str) -> bool:
    return conversion(one, other) == SAME
