"""Which mark is the decimal point. `1,234` is settled by the other numbers, or not at all."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

import polars as pl

SAMPLE = 2000

_NUMBER = r"^[^\w.,]*([\d.,]*\d)(?:\s|%|$|[eE×x][-+]?\d)"
_GROUPED = {mark: rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+" for mark in ".,"}
_EITHER = {mark: rf"[1-9]\d{{0,2}}[{mark}]\d{{3}}" for mark in ".,"}
_OTHER = {".": ",", ",": "."}


class Ambiguous(Exception):
    """A number that has two readings. The argument is its text."""


@dataclass(frozen=True)
class _Evidence:
    points: int
    commas: int
    doubtful_points: int

    @classmethod
    def of(cls, cells: pl.Series) -> _Evidence:
        numbers = cells.str.extract(_NUMBER).drop_nulls()

        def count(pattern: str) -> int:
            return int(numbers.str.contains(f"^(?:{pattern})$").sum())

        def for_mark(mark: str) -> int:
            grouped, either = _GROUPED[_OTHER[mark]], _EITHER[_OTHER[mark]]
            fractions = count(rf"(?:\d*|{grouped})[{mark}]\d+") - count(_EITHER[mark])
            return fractions + count(grouped) - count(either)

        return cls(for_mark("."), for_mark(","), count(_EITHER["."]))

    @property
    def mark(self) -> str | None:
        if self.points and not self.commas:
            return "."
        # One stray comma must not turn a column of 1.234 into thousands.
        if self.commas and not self.points and self.commas >= self.doubtful_points:
            return ","
        return None


class Decimals:
    """The decimal mark of each column of a file: as stated, or by the column, or by the file."""

    def __init__(self, frame: pl.DataFrame, stated: str | None = None) -> None:
        self.frame, self.stated = frame, stated

    @cached_property
    def _sample(self) -> pl.Series:
        texts = [cells for cells in self.frame.head(SAMPLE) if cells.dtype == pl.String]
        return pl.concat([pl.Series(dtype=pl.String), *texts])

    @cached_property
    def _file(self) -> _Evidence:
        return _Evidence.of(self._sample)

    @cached_property
    def reads_points(self) -> bool:
        """Whether a plain `1.234` can be taken at face value."""
        if self.stated:
            return self.stated == "."
        # The 1.234.567 of a file with decimal commas is evidence too.
        suspect = self._sample.str.contains(r",|\.\d+\.").any()
        return not suspect or self._file.commas <= self._file.points

    @property
    def shown(self) -> str | None:
        """The mark that the file's own numbers show, if they do."""
        return self._file.mark

    def mark(self, cells: pl.Series) -> str | None:
        return self.stated or _Evidence.of(cells).mark or self.shown


def plain_digits(digits: str, mark: str | None, points: bool = True) -> str | None:
    """`1.234,5` as `1234.5`; None if it is no number.

    `mark` settles digits that have two readings. Without it, `points` lets `1.234` pass.
    """
    digits = re.sub(r"[ '’]", "", digits)
    for separator in ".,":
        if re.fullmatch(_EITHER[separator], digits):
            if mark is None and not (separator == "." and points):
                raise Ambiguous(digits)
            return digits.replace(separator, "." if mark in (separator, None) else "")
    for point, thousands in _OTHER.items():
        if re.fullmatch(rf"(?:\d*|{_GROUPED[thousands]})(?:[{point}]\d*)?", digits):
            return digits.replace(thousands, "").replace(point, ".")
    return None
