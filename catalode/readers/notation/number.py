"""One number as people type it: `1.2 ± 0.1`, `<0.5`, `~3`, `3-5`, `1.2×10^5`, `573 K`, `RT`."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from catalode.readers.notation.decimals import plain_digits
from catalode.readers.notation.missing import (
    Unreadable,
    is_missing,
    refuse_spreadsheet_error,
    shown,
)
from catalode.schema.units.parse import parse_unit, plain

LONGEST = 120

_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_QUALIFIERS = {
    "<=": "<=|≤|⩽|≦|=<|up to|at most",
    ">=": ">=|≥|⩾|≧|at least",
    "<": "<<?|≪|below|less than|under",
    ">": ">>?|≫|above|more than|over",
    "~": r"[~∼≈≃]|ca?\.|ca|approx\.?|approximately|about|around",
}
_QUALIFIER = re.compile("(?i)" + "|".join(f"({marks}) ?" for marks in _QUALIFIERS.values()))
_POWER = r"10(?:(?:\^|\*\*)[({]?(?P<raised>[-+]?\d{1,3})[)}]?|(?P<lost>-\d{1,3}))"
_TIMES = rf" ?[x×X*·] ?{_POWER}"
_DIGITS = r"\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|[.,]?\d(?:[\d.,]*\d)?(?:\.(?![.\d]))?"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<digits>{_DIGITS})(?:[eE](?P<e>[-+]?\d{{1,3}})|{_TIMES})? ?(?P<unit>.*)"
)
_BRACKETED = re.compile(r"\(([^()]+?) ?± ?([^()]+)\)(.*)")
_CONCISE = re.compile(r"([-+]?\d+(?:[.,](\d+))?)\((\d{1,2})\)(.*)")
_ASIDE = re.compile(r"(.+?)( \([-−]?\d[\d.,]* ?%?\)| ?\[\d+(?:[-–,] ?\d+)*\])")
_RATIO = re.compile(r"([\d.,]+) ?: ?(?!0\d)([\d.,]+)")  # 3:01 is a time, as Excel saves 3:1
_RANGE_MARK = re.compile(r"(?i)(?<=\S) ?(?:-|~|\.\.\.?|to(?!rr)) ?")
_ROOM = re.compile(r"(?i)r\.?t\.?|room[ -]temp(?:erature|\.)?|ambient(?: temperature)?")
_MONTH = "(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}"
_DATE = re.compile(
    rf"(?i)(?:\d{{1,4}}[-/. ]{{0,2}}{_MONTH}(?:[-/., ]{{0,2}}\d{{2,4}})?|{_MONTH}[-/. ]{{1,2}}\d.*"
    r"|\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d|\d{4})|\d{4}-0\d|\d\d?:\d\d:\d\d)"
    r"(?:[T ]\d\d?:\d\d.*)?"
)


class Number(NamedTuple):
    """A range or a bound has no `value`."""

    value: float | None = None
    unit: str | None = None
    qualifier: str | None = None
    low: float | None = None
    high: float | None = None
    uncertainty: float | None = None
    aside: str | None = None
    """What stands in brackets after it: a second figure, or a reference."""


class _Part(NamedTuple):
    digits: str
    power: int | None
    unit: str | None
    written_out: bool = False
    """Whether the power was written as ×10^n, which two numbers can share."""

    def value(self, other: _Part | None = None) -> float:
        shared = other.power if other and other.written_out else None
        power = self.power if self.power is not None else shared
        return float(f"{self.digits}e{power or 0}")


def read_number(
    text: str, mark: str | None = ".", points: bool = True, ratios: bool = False
) -> Number | None:
    """A tidy cell's number, or None for a missing mark. Raises `Unreadable` or `Ambiguous`.

    With `ratios`, `3:2` is 1.5.
    """
    if is_missing(text):
        return None
    refuse_spreadsheet_error(text)
    if _DATE.fullmatch(text):
        raise Unreadable(
            "date in a number column",
            f"{shown(text)} is a date, perhaps a range or an exponent that a spreadsheet changed. "
            "Enter the number from the original source.",
        )
    number = _Reader(mark, points, ratios).read(text) if len(text) <= LONGEST else None
    if number is None and len(text) <= LONGEST and (match := _ASIDE.fullmatch(text)):
        first = _Reader(mark, points, ratios).read(match[1])
        number = first and first._replace(aside=match[2].strip())
    if number is None:
        raise Unreadable(
            "not a number",
            f"{shown(text)} is not a number. Write it as 1.2, 1.2 ± 0.1, <0.5, ~3 or 3-5, "
            "with or without a unit.",
        )
    if not all(math.isfinite(part) for part in number if isinstance(part, float)):
        raise Unreadable("not a number", f"{shown(text)} is too large to store.")
    return number


class _Reader(NamedTuple):
    mark: str | None
    points: bool
    ratios: bool

    def read(self, text: str) -> Number | None:
        if _ROOM.fullmatch(text):
            return Number(25.0, "°C", "~")
        # Raised digits first: Unicode's own folding would make 105 of 10⁵.
        text = re.sub("[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+(?![CF])", lambda m: "^" + m[0].translate(_RAISED), text)
        text = re.sub(r"\+ ?/? ?-", "±", plain(text))
        if self.ratios and (match := _RATIO.fullmatch(text)):
            above, below = self._part(match[1]), self._part(match[2])
            if not (above and below and below.value()):
                return None
            return Number(above.value() / below.value())
        if not (match := _QUALIFIER.match(text)):
            return self._range(text) or self._point(text)
        qualifier, rest = list(_QUALIFIERS)[(match.lastindex or 1) - 1], text[match.end() :]
        number = self._point(rest)
        if number is None:
            return self._range(rest) if qualifier == "~" else None
        if qualifier == "~":
            return number._replace(qualifier="~")
        side = {"high" if "<" in qualifier else "low": number.value}
        return Number(None, number.unit, qualifier, side.get("low"), side.get("high"))

    def _point(self, text: str) -> Number | None:
        # 5.0283 (12) is a fine measurement, while 55.0 (52) has a second figure.
        if match := _CONCISE.fullmatch(re.sub(r"([.,]\d{3,}) \(", r"\1(", text)):
            first = self._part(f"{match[1]}{match[4]}")
            if first is None:
                return None
            error = float(f"{match[3]}e{(first.power or 0) - len(match[2] or '')}")
            return Number(first.value(), first.unit, uncertainty=error)
        if match := _BRACKETED.fullmatch(text):
            text = f"{match[1]}{match[3]} ± {match[2]}{match[3]}"
        value, sign, spread = text.partition("±")
        first = self._part(value)
        if first is None or not sign:
            return first and Number(first.value(), first.unit)
        second = self._part(spread)
        if second is None or second.value() < 0:
            return None
        if second.unit == "%" and first.unit and not _is_share(first.unit):
            return Number(
                first.value(), first.unit, uncertainty=first.value() * second.value() / 100
            )
        if first.unit and second.unit and first.unit != second.unit:
            return None
        unit = first.unit or second.unit
        return Number(first.value(second), unit, uncertainty=second.value())

    def _range(self, text: str) -> Number | None:
        for mark in _RANGE_MARK.finditer(text):
            first, second = self._part(text[: mark.start()]), self._part(text[mark.end() :])
            if first and second and first.unit in (None, second.unit):
                low, high = sorted([first.value(second), second.value()])
                return Number(None, second.unit, "range", low, high)
        return None

    def _part(self, text: str) -> _Part | None:
        match = _NUMBER.fullmatch(re.sub(r"^([-+]?)(?=10(\^|\*\*))", r"\g<1>1×", text.strip()))
        if match is None or not is_unit(match["unit"]):
            return None
        power = match["e"] or match["raised"] or match["lost"]
        # What stands before an exponent has no thousands.
        mark = match["digits"][-4:-3] if power else self.mark
        digits = plain_digits(match["digits"], mark, self.points)
        if digits is None:
            return None
        unit = match["unit"] or None
        return _Part(
            match["sign"] + digits,
            int(power) if power else None,
            unit,
            bool(power and not match["e"]),
        )


def is_unit(text: str) -> bool:
    """Whether what follows a number is nothing, or a unit. `5-` and `5 1` are not numbers."""
    return not text or (
        not re.fullmatch(r"[-\d−–—]+|[*·.].*", text) and parse_unit(text) is not None
    )


def _is_share(unit: str) -> bool:
    parsed = parse_unit(unit)
    return parsed is not None and parsed.is_share
