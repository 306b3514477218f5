"""Units in headers and column names, and conversion between them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from catalode.errors import CatalodeError
from catalode.schema.units.parse import LONGEST, Unit, UnitFactor, parse_unit, plain
from catalode.schema.units.sizes import AVOGADRO, ZERO_POINTS, size_of
from catalode.util import limits

if TYPE_CHECKING:
    import numpy as np

DIGITS = 13

_SUFFIXES = str.maketrans({"µ": "u", "%": "pct", "Ω": "ohm", "Å": "angstrom", "°": "deg"})
# Authors disagree on whether "k × 10^5 (s-1)" multiplies the quantity or its unit.
_ENDS_IN_POWER = re.compile(r"(?:10[-^]\S*|[×x*/] ?10\d*|\d[eE][-+]?\d+)\)?$")
_CONDITION_WORD = r"(?:@|(?<![^\W_])(?i:at|after|under|over|for|in|within|per)[ _])"
_ENDS_IN_CONDITION = re.compile(rf"{_CONDITION_WORD} ?(?:\w+ ?= ?)?[-+]?[\d.]+(?: ?[^\W\d_]+)?$")
_CLAUSE = re.compile(rf"[ ,_]*(?:@|{_CONDITION_WORD}[-+]?\d|\b(?:vs|versus)\b)[^()\[\]]*")
_INNER_BRACKET = re.compile(r"(.+?) ([(\[][^()\[\]]+[)\]])[ ,]+([^()\[\]]+|\(.*\))")
_ALSO_WORDS = re.compile(r"(?i:atmosphere|second|degree|square|molar|molecule|sun|day)|[A-Z]{2}")
_SUFFIX_LETTERS = set("ckhsglwvCK%")
_USUAL_LABELS = {"", "cat", "cata", "catl", "catal", "catalyst", "sample", "stp", "h2"}
_COUNTED = ("count", "einstein", "electron_volt", "hartree", "rydberg")
_BASES = {"wt": "weight", "at": "atoms", "vol": "volume", "mol": "moles"}
_QUANTITIES = {
    "%": "a share",
    "K": "a temperature",
    "s": "a time",
    "1/s": "an inverse time",
    "°": "an angle",
    "g": "a mass",
    "m": "a length",
    "m2": "an area",
    "L": "a volume",
    "mol": "an amount",
    "M": "a concentration",
    "J": "an energy",
    "J/mol": "an energy per amount",
    "J/mol/K": "an entropy per amount",
    "W": "a power",
    "W/m2": "a power per area",
    "Pa": "a pressure",
    "m2/g": "an area per mass",
    "L/g": "a volume per mass",
    "L/s": "a volume per time",
    "mol/s": "an amount per time",
    "L/g/s": "a volume per mass and time",
    "mol/g/s": "an amount per mass and time",
}


class UnitError(CatalodeError):
    """Two units that cannot be converted. `given` and `needed` say what each one measures."""

    def __init__(self, source: str, target: str, given: str, needed: str) -> None:
        self.target, self.given, self.needed = target, given, needed
        super().__init__(self.explain(source, "the field"))

    def explain(self, text: str, field: str, number: str = "") -> str:
        example = f"{number} {self.target}".strip()
        return f'"{text}" is {self.given}, but {field} needs {self.needed}, such as "{example}".'


@dataclass(frozen=True)
class Conversion:
    factor: float = 1.0
    offset: float = 0.0

    def __call__(self, values: Any) -> np.ndarray:
        """Converted values, rounded so that 773.15 K is exactly 500 °C."""
        import numpy as np

        with np.errstate(all="ignore"):
            scaled = np.asarray(values, dtype=float) * self.factor
            size = np.maximum(np.abs(scaled), abs(self.offset))
            places = DIGITS - 1 - np.floor(np.log10(np.where(size > 0, size, 1.0)))
            up, down = 10.0 ** np.clip(places, 0, 300), 10.0 ** np.clip(-places, 0, 300)
            return np.round((scaled + self.offset) * up / down) / up * down + 0.0

    @property
    def of_differences(self) -> Conversion:
        """For uncertainties: ± 2 K is ± 2 °C."""
        return Conversion(abs(self.factor))


SAME = Conversion()


def same_unit(one: str, other: str) -> bool:
    """Whether two spellings name one unit."""
    first, second = parse_unit(one), parse_unit(other)
    if first is None or second is None:
        return plain(one) == plain(other)
    return _same_basis(first, second) and _powers(first) == _powers(second)


@lru_cache(maxsize=1024)
def conversion(source: str, target: str) -> Conversion:
    """From one unit to another, both as papers spell them. Raises `UnitError`."""
    if same_unit(source, target):
        return SAME
    given, needed = parse_unit(source), parse_unit(target)
    if given is None or needed is None or not _same_basis(given, needed):
        raise UnitError(source, target, _measures(given), _measures(needed))
    one, wanted = size_of(_powers(given)), size_of(_powers(needed))
    if any(term.name.endswith(_COUNTED) for term in given.terms + needed.terms):
        # Photons and electronvolts are counted singly or by the mole.
        readings = (size_of([*_powers(given), ("mole", -n)], AVOGADRO**n) for n in (0, 1, -1))
        one = next((each for each in readings if each.dimensions == wanted.dimensions), one)
    if one.dimensions != wanted.dimensions:
        raise UnitError(source, target, _measures(given), _measures(needed))
    offset = (_zero_point(given) - _zero_point(needed)) / wanted.factor
    return Conversion(float(one.factor / wanted.factor), float(offset))


@lru_cache(maxsize=1024)
def convertible(source: str, target: str) -> bool:
    try:
        conversion(source, target)
    except UnitError:
        return False
    return True


def convert(value: float, source: str, target: str) -> float:
    return float(conversion(source, target)(value))


@lru_cache(maxsize=1024)
def suffix(unit: str) -> str:
    """How a column's name ends for this unit: `kJ mol-1` gives `kj_mol`, and `h-1` `per_h`."""
    parsed = parse_unit(unit)
    if parsed is None:
        return "_".join(re.findall(r"[a-z0-9]+", plain(unit).translate(_SUFFIXES).lower()))
    terms = sorted(parsed.terms, key=lambda term: term.power < 0)
    words = [
        re.sub("°(?=.)", "", term.symbol).translate(_SUFFIXES).lower()
        + (str(abs(term.power)) if abs(term.power) > 1 else "")
        for term in terms
    ]
    if parsed.is_share:
        return (
            "_".join([parsed.basis, *words]) if parsed.basis else words[0].removeprefix("fraction")
        )
    return "_".join(["per", *words] if terms[0].power < 0 else words)


def from_suffix(ending: str) -> str | None:
    """The unit that ends a column's name. The first symbol is above the line, the rest below."""
    whole = parse_unit(ending)
    if whole is None or (len(ending) == 1 and ending not in _SUFFIX_LETTERS):
        return None
    if whole.is_share:
        return _written(whole)
    if re.search(r"[-/^]", ending):
        return ending
    divided = parse_unit(re.sub(r"(?<!^per)_(?!per_|cat)", "/", ending).replace("_", " "))
    return _written(divided or whole)


def split_header(header: str) -> tuple[str, str | None]:
    """Name and unit of `T (K)`, `T / K`, `T [K]` or `temperature_k`. The unit may be None."""
    return next(iter(header_splits(header)), (header.strip(), None))


@lru_cache(maxsize=4 * limits.COLUMNS)
def header_splits(header: str) -> tuple[tuple[str, str], ...]:
    """Each way to read a header as a name and a unit, the likeliest first.

    A condition stays with the name: `Overpotential (mV @10 mA cm-2)` is in mV, and
    `Current at 1.8 V` states no unit.
    """
    return tuple(_splits(plain(header)))


def _splits(text: str) -> Iterator[tuple[str, str]]:
    yield from _splits_at_end(text)
    if clause := _CLAUSE.search(text, 1):
        rest = re.sub(r" ?[(\[] ?[)\]]", "", text[: clause.start()] + text[clause.end() :])
        if rest[-1] in ")]" or not text[clause.end() :].strip(")]"):
            for name, unit in _splits_at_end(rest):
                yield f"{name} {clause[0].strip(' ,_')}", unit
    if inner := _INNER_BRACKET.fullmatch(text):
        for name, unit in _splits_at_end(f"{inner[1]} {inner[2]}"):
            yield f"{name} {inner[3]}", unit


def _splits_at_end(text: str) -> Iterator[tuple[str, str]]:
    marks = list(re.finditer(r"(?i) ?[(\[] ?| ?[/,] ?| in |[_ ]|(?<=[^\W_])(?=%$|°)", text))
    for mark in sorted(marks, key=lambda mark: mark[0].strip() not in ("(", "[")):
        name, rest = text[: mark.start()].strip(" ,/_"), text[mark.end() :]
        loose = not mark[0].strip(" _")
        goes_on = loose and rest != "%" and _ENDS_IN_CONDITION.search(name)
        if _ENDS_IN_POWER.search(name) or goes_on:
            continue
        # With no bracket or slash before it, "Inert Atmosphere" ends in a word.
        if loose and _ALSO_WORDS.fullmatch(rest):
            continue
        if name and rest and len(rest) <= LONGEST and (unit := _unit_after(mark[0], rest)):
            yield name, unit


def _unit_after(mark: str, rest: str) -> str | None:
    if mark == "_":
        return from_suffix(rest)
    if mark.strip() in ("(", "["):
        if rest[-1] not in ")]":
            return None
        rest = rest[:-1].strip().removeprefix("in ")
        return rest if rest not in ("", "1") and parse_unit(rest) else None
    # "Promoter K", "Support 1" and "F/W" hold no unit.
    if rest == "1" or (len(rest) == 1 and rest not in {" ": "%", "/": "%Khs"}.get(mark, rest)):
        return None
    whole = rest[0] not in "([/" and rest.count("(") == rest.count(")")
    return rest if whole and parse_unit(rest) else None


def _written(unit: Unit) -> str:
    if unit.is_share:
        symbol = unit.terms[0].symbol
        return f"{unit.basis or ''}{symbol if symbol == '%' else ' ' + symbol}".strip()

    def word(term: UnitFactor) -> str:
        power = str(abs(term.power)) if abs(term.power) > 1 else ""
        return f"{term.symbol}{power} {term.label}".strip()

    above = "·".join(word(term) for term in unit.terms if term.power > 0)
    return "/".join([above or "1", *(word(term) for term in unit.terms if term.power < 0)])


def _powers(unit: Unit) -> list[tuple[str, int]]:
    return sorted((term.name, term.power) for term in unit.terms if term.name != "count")


def _same_basis(one: Unit, other: Unit) -> bool:
    return len({one.basis, other.basis} - {None}) < 2 and _per(one) == _per(other)


def _per(unit: Unit) -> list[str]:
    """Labels below the line that change a number's meaning: per mol H, or per gram of Pt."""
    labels = (term.label for term in unit.terms if term.power < 0)
    return sorted(label.lower() for label in labels if label.lower() not in _USUAL_LABELS)


def _measures(unit: Unit | None) -> str:
    if unit is None:
        return "in a unit that is not known"
    if unit.basis:
        return f"a share by {_BASES[unit.basis]}"
    if _per(unit):
        return "per " + " and ".join(t.label for t in unit.terms if t.label.lower() in _per(unit))
    for example, name in _QUANTITIES.items():
        if (known := parse_unit(example)) and _dimensions(known) == _dimensions(unit):
            return name
    return f"a quantity in {_written(unit)}"


def _dimensions(unit: Unit) -> frozenset[tuple[str, int]]:
    return size_of(_powers(unit)).dimensions


def _zero_point(unit: Unit) -> Fraction:
    """In a product such as °C/min, a degree is a difference."""
    (name, power), *others = _powers(unit) or [("", 0)]
    return ZERO_POINTS.get(name, Fraction(0)) if power == 1 and not others else Fraction(0)
