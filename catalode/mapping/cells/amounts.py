"""Named amounts, from one cell (`Mo=0.7, Rb=1`, `5 wt% Ni + 1 wt% K`) or from several columns."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal

import polars as pl

from catalode.mapping.cells.categories import read_distinct
from catalode.mapping.cells.numbers import PURE_NUMBER, Measure
from catalode.mapping.cells.result import CellValues
from catalode.readers.notation.decimals import Ambiguous
from catalode.readers.notation.missing import Unreadable, as_text, is_missing, shown
from catalode.readers.notation.number import read_number
from catalode.schema.field import Field
from catalode.schema.units.convert import SAME, Conversion, UnitError, conversion
from catalode.schema.units.parse import parse_unit, plain
from catalode.science.elements import SYMBOLS

UNREADABLE = "unreadable amounts"
NONE = "none"
"""Amounts with no component, which differ from amounts that are not known."""

_STABLE = set(SYMBOLS[: SYMBOLS.index("Po")]) - {"Co", "Hf", "Pm"}
_MISCASED = {case(symbol): symbol for symbol in _STABLE for case in (str.upper, str.lower)}
_AMOUNT = r"[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?"
_UNIT = r"[a-zA-Z.]* ?%|ppm"
_FORMS = [
    re.compile(r"(?P<name>[^=:]+?) ?[=:] ?(?P<amount>[^=:]+)"),
    re.compile(rf"(?P<amount>{_AMOUNT}(?: ?(?:{_UNIT})| (?=\D))) ?(?P<name>[^\d=][^=]*)"),
    re.compile(rf"(?P<name>[^=]+?)(?: | ?\()(?P<amount>{_AMOUNT} ?(?:{_UNIT})?)\)?"),
]
_SEPARATOR = re.compile(r" ?(?:;|,(?!\d)|(?<!\d[eE])\+) ?")


def read_amounts(cells: pl.Series, measure: Measure, mark: str | None) -> CellValues:
    field = measure.fields[measure.name]

    def amount(text: str) -> float:
        try:
            number = read_number(text.strip(), mark)
        except Ambiguous:
            raise _unreadable(f"{shown(text)} has two readings. Pass --decimal.") from None
        if number is None or number.value is None:
            raise _unreadable(f"{shown(text)} is not one amount.")
        if number.unit is None and measure.unit is None and field.unit:
            measure.ask_for_unit()
        unit = number.unit or measure.unit or PURE_NUMBER
        try:
            convert = (
                conversion(unit, field.unit or PURE_NUMBER) if field.unit or number.unit else SAME
            )
        except UnitError as error:
            raise Unreadable("wrong unit", error.explain(text, measure.name)) from None
        convert = convert if number.unit else Conversion(convert.factor * measure.scale)
        return number.value if convert == SAME else float(convert(number.value))

    def read(text: str) -> str | None:
        if text.casefold() in (NONE, "0"):
            return NONE
        if is_missing(text):
            return None
        pairs = []
        # The stored spelling comes first, since its names may hold a plus sign.
        stored = text.split(", ")
        for entry in stored if all(e.count("=") == 1 for e in stored) else _SEPARATOR.split(text):
            match = next(filter(None, (form.fullmatch(entry) for form in _FORMS)), None)
            if match is None:
                raise _unreadable(f'{shown(entry)} is not a name and an amount, as in "Mo=0.7".')
            pairs.append((component_name(match["name"]), amount(match["amount"])))
        return spell_amounts(pairs)

    cells = as_text(cells)
    return read_distinct(cells, cells.unique().drop_nulls(), read, measure.name, field)


def component_name(text: str) -> str:
    """A name from a cell. `MO` and `mo.` are Mo, but `CO` is a gas and `AC` a carbon."""
    name = plain(text).rstrip(".")
    return _MISCASED.get(name, name)


def spell(pairs: list[tuple[str, float]], field: Field, unit: str | None) -> str | None:
    """Components and their amounts in `unit`, as the field's type writes them."""
    if field.type == "amounts":
        return spell_amounts(pairs)
    totals = _totals(pairs)
    if field.type in ("text", "category"):
        return " + ".join(totals) or None
    parsed = parse_unit(unit) if unit else None
    if unit and parsed and parsed.basis in ("wt", "vol"):
        percent = conversion(unit, "%").factor
        shares = [f"{_digits(n * percent)} {parsed.basis}% {name}" for name, n in totals.items()]
        return (
            " + ".join(shares if len(shares) > 1 or _is_partial(totals, percent) else totals)
            or None
        )
    terms = (name if name.isalpha() and name.istitle() else f"({name})" for name in totals)
    return "".join(map("{}{}".format, terms, map(_digits, totals.values()))) or None


def spell_amounts(pairs: Iterable[tuple[str, float]]) -> str:
    totals = _totals(pairs)
    for name in totals:
        if "=" in name or "," in name:
            raise _unreadable(f'The name {shown(name)} cannot hold "=" or ",".')
    return ", ".join(f"{name}={_digits(totals[name])}" for name in sorted(totals)) or NONE


def _totals(pairs: Iterable[tuple[str, float]]) -> dict[str, float]:
    totals: dict[str, float] = {}
    for name, amount in pairs:
        if amount < 0:
            raise _unreadable(f"The amount of {shown(name)} is negative.")
        if amount:
            totals[name] = totals.get(name, 0) + amount
    return totals


def _is_partial(totals: dict[str, float], percent: float) -> bool:
    return not math.isclose(sum(totals.values()) * percent, 100)


def _digits(amount: float) -> str:
    """Plain decimals, since a formula has no exponents."""
    return format(Decimal(f"{amount:.13g}"), "f")


def _unreadable(message: str) -> Unreadable:
    return Unreadable(UNREADABLE, message)
