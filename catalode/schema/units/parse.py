"""Read a unit as papers spell it: `mW cm−2`, `µmol g-1 h-1`, `mL/(g·h)`, `wt.%`, `kJ/mol H2`.

Only the symbols listed here are units. A general parser would read `at` as a pressure, `C` as a
charge and `Pt` as a petatonne.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

LONGEST = 60

# Symbol -> its name in sizes.py, then other spellings. Where two differ only in case, the first is
# meant by text whose case is off ("Mpa").
_SYMBOLS = {
    "K": "kelvin",
    "°C": "degC oC C Celsius Celcius centigrade",
    "°F": "degF oF Fahrenheit",
    "s": "second sec seconds",
    "min": "minute mins minutes",
    "h": "hour hr hrs hours",
    "d": "day days",
    "g": "gram grams gr",
    "m": "meter metre",
    "Å": "angstrom Angstrom",
    "L": "liter l litre liters litres",
    "mol": "mole moles",
    "M": "molar",
    "J": "joule",
    "cal": "calorie",
    "eV": "electron_volt",
    "Ha": "hartree",
    "Ry": "rydberg",
    "W": "watt watts",
    "Pa": "pascal",
    "bar": "bar bars",
    "atm": "atmosphere atmospheres",
    "Torr": "torr",
    "mmHg": "millimeter_Hg",
    "psi": "psi psia",
    "V": "volt",
    "A": "ampere",
    "S": "siemens",
    "Ω": "ohm Ohm",
    "Hz": "hertz",
    "rpm": "turns_per_minute",
    "°": "angular_degree degree deg degrees",
    "sun": "sun suns",
    "einstein": "einstein einsteins Einstein",
    "photons": "count photon molecules molecule",
    "sq": "count square",
    "cc": "cubic_centimeter",
    "sccm": "sccm",
}
_PREFIXES = {"f": "femto", "p": "pico", "n": "nano", "µ": "micro", "m": "milli", "c": "centi"}
_PREFIXES |= {"d": "deci", "h": "hecto", "k": "kilo", "M": "mega", "G": "giga"}
_PREFIXED = {"s": "fpnµm", "g": "nµmk", "m": "pnµmcd", "L": "µm", "mol": "nµmk", "M": "nµm"}
_PREFIXED |= {"J": "kMm", "cal": "k", "eV": "mk", "W": "µmk", "Pa": "hkMGm", "bar": "m"}
_PREFIXED |= {"Torr": "m", "V": "µmk", "A": "pnµm", "S": "µm", "Ω": "kMm", "Hz": "k"}
_PREFIXED |= {"einstein": "µm"}
_AMBIGUOUS_WITHOUT_CASE = {"mj", "mω", "mohm", "a", "na", "uv"}
_SQUARED = ("meter", "angstrom", "liter")
_RESPELLED = [
    (r"(?i)(?:°|deg(?:rees?)?)[ ._]*([CF])(?:el[sc]ius)?\b", r"°\1"),
    (r"(?i)\bCel[sc]ius[ _]deg(?:rees?)?\b", "°C"),
    (r"^[µu]E\b", "µeinstein"),
    (r"(?i)\bmm[ ._-]Hg\b", "mmHg"),
    # A gas volume at normal or standard conditions: Nm3 is no cubic nanometre.
    (r"\b[NS](?=[cd]?m\^?3)|\bN(?=m?[Ll](?![a-z])|cc)", ""),
    (
        r"(?i)(atm(?:ospheres?)?|bars?|Pa|psi|Torr)(?:[ _,(]+(?:abs(?:olute)?\.?|a)\)?|(?<=bar)a)$",
        r"\1",
    ),
    (r"\*\*", "^"),
    (r"[{}]", ""),
]

_SHARES = {"%": "percent", "ppm": "ppm", "ppb": "ppb", "fraction": "dimensionless"}
_SHARE_WORDS = {"%": "%|pct|percent", "ppm": "ppm", "ppb": "ppb", "fraction": "fraction|frac|-|1|"}
_BASES = {
    "wt": "wt|weight|mass|w/w|w",
    "at": "at|atom|atomic",
    "vol": "vol|volume|v/v|v",
    "mol": "mol|mole|molar",
}
_MEASURES = {"wt": "gram", "vol": "liter", "mol": "mole"}
_WORD_LABEL = "catalyst|cata?l?|metal|photons?|STP|sample|MeOH|CO2|NH3|CH4|H2(?!O)"
_LABEL = re.compile(rf"[ ._-]?\(?((?i:{_WORD_LABEL})|(?:[A-Z][a-z]?\d?){{1,6}})\)?")
_POWER = re.compile(r"\^\(?(-?[1-4])\)?|( ?-[1-4]|[1-4])|")
_GAP = re.compile(r"(?:[ ._*·()/]|per)*", re.IGNORECASE)


@dataclass(frozen=True)
class UnitFactor:
    symbol: str
    name: str
    """As `sizes` knows it."""
    power: int = 1
    label: str = ""
    """What is being measured, as in `gcat` or `mol H2`."""


@dataclass(frozen=True)
class Unit:
    terms: tuple[UnitFactor, ...]
    basis: str | None = None
    """Of a share: wt, at, vol or mol."""

    @property
    def is_share(self) -> bool:
        return self.terms[0].symbol in _SHARES


def plain(text: str) -> str:
    """`text` with one spelling for each of minus, micro, degree, dot and raised digits."""
    text = re.sub(r"[º˚⁰ᵒ] ?(?=[CF])", "°", text)
    text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    return " ".join(text.split())


_LOOKALIKES = str.maketrans("−–—‐‑‒μΜ⋅∙•∕⁄", "------µµ···//", "\ufeff\u200b")


@lru_cache(maxsize=4096)
def parse_unit(text: str) -> Unit | None:
    """The unit that `text` spells, or None."""
    if len(text) > LONGEST:
        return None
    text = plain(text)
    for pattern, spelling in _RESPELLED:
        text = re.sub(pattern, spelling, text)
    if share := _share(text):
        return share
    if re.search(r"/ ?\([^)]*/|\bNM\^?3", text):
        return None
    text = re.sub(r"^1 ?/", "/", text)
    terms = _terms(text, 0, False, cased=True) or _terms(text, 0, False, cased=False)
    return Unit(terms, _ratio_basis(terms)) if terms else None


def _share(text: str) -> Unit | None:
    bare = re.sub(r"[ ._()]|\bby\b|(?<=\w)-(?=\S)", "", text.lower())
    for symbol, words in _SHARE_WORDS.items():
        terms = (UnitFactor(symbol, _SHARES[symbol]),)
        if bare and re.fullmatch(words, bare):
            return Unit(terms)
        for basis, marks in _BASES.items():
            written = re.fullmatch(f"(?:{marks})(?:{words})|(?:{words})(?:{marks})", bare)
            # Alone, "mol" and "w" are units of their own.
            if written and ("/" in bare or not re.fullmatch(f"-?1?(?:{marks})-?1?", bare)):
                return Unit(terms, basis)
    return None


def _ratio_basis(terms: tuple[UnitFactor, ...]) -> str | None:
    """mg/g is a share by weight, and mL/L one by volume."""
    for basis, measure in _MEASURES.items():
        if len(terms) == 2 and all(term.name.endswith(measure) for term in terms):
            return basis
    return None


@lru_cache(maxsize=1)
def _spellings() -> tuple[dict[str, UnitFactor], dict[str, UnitFactor]]:
    """Every spelling of a symbol: as written, and in lower case."""
    exact = {}
    for symbol, names in _SYMBOLS.items():
        name, *others = names.split()
        for spelling in (symbol, *others, *([] if name == "count" else [name])):
            exact[spelling] = UnitFactor(symbol, name)
            for prefix in _PREFIXED.get(symbol, ""):
                term = UnitFactor(prefix + symbol, _PREFIXES[prefix] + name)
                letters = ["µ", "u", "micro"] if prefix == "µ" else [prefix, _PREFIXES[prefix]]
                exact |= {letter + spelling: term for letter in letters}
    lower: dict[str, UnitFactor] = {}
    for spelling, term in exact.items():
        if spelling.lower() not in _AMBIGUOUS_WITHOUT_CASE:
            lower.setdefault(spelling.lower(), term)
    return exact, lower


@lru_cache(maxsize=8 * LONGEST)
def _terms(text: str, at: int, below: bool, cased: bool) -> tuple[UnitFactor, ...] | None:
    """`text[at:]`, read with the longest symbols that fit. What follows a slash is below the line.

    The cache keeps the search from trying one tail twice, which would take exponential time.
    """
    gap = _GAP.match(text, at)
    assert gap
    start = gap.end()
    if start == len(text):
        return None if gap[0].strip(" .)") else ()
    below = below or bool(re.search("(?i)/|per", gap[0]))
    joined = at > 0 and not gap[0] and not text[at - 1].isdigit()
    for end in range(min(len(text), start + 14), start, -1):
        written = text[start:end]
        symbol = _spellings()[0].get(written) if cased else _miscased(written, text)
        for term, after in _endings(symbol, text, end) if symbol else ():
            # Symbols run together only as in "kJmol-1" and "J/molK", or any word might be a unit.
            fits = not joined or below or term.power < 0
            fits &= written != "C" or not text[end : end + 1].isalpha()  # "S/Cm" is not per °C.
            fits &= term.power < 2 or below or term.name.endswith(_SQUARED)  # H2 is no time.
            if fits and (rest := _terms(text, after, below, cased)) is not None:
                return (replace(term, power=-abs(term.power)) if below else term, *rest)
    return None


def _miscased(written: str, text: str) -> UnitFactor | None:
    """A symbol of a unit whose letter case is off. What has a meaning as written keeps it.

    So `mM/Hr` is a concentration still, and `MeV` is no millielectronvolt. Only several symbols
    in capitals, as in `MW/CM2`, say nothing by their case.
    """
    exact, lower = _spellings()
    if not (text.isupper() and written != text):
        if written in exact:
            return exact[written]
        if written[0] in "MNP" and written[1:] in exact and written != "NM":
            return None
    return lower.get(written.lower())


def _endings(term: UnitFactor, text: str, at: int) -> Iterator[tuple[UnitFactor, int]]:
    """`term` with the power and label that may follow it, and where each reading ends."""
    labelled = term.name.endswith(("gram", "mole", "liter", "centimeter"))
    power, end = _power(text, at)
    bare = (replace(term, power=power), end)
    label = _LABEL.match(text, end) if labelled else None
    known = label and re.fullmatch(_WORD_LABEL, label[1], re.IGNORECASE)
    # In capitals, a label cannot be told from the rest of an abbreviation: GC is no gram of C.
    if label is None or (text.isupper() and not known and label.start(1) == end):
        yield bare
        return
    later, after = _power(text, label.end())
    named = (replace(term, power=power * later, label=label[1]), after)
    # "J/mol K" ends in a unit, and "kJ/mol H2" in a label.
    yield from (named, bare) if known else (bare, named)


def _power(text: str, at: int) -> tuple[int, int]:
    match = _POWER.match(text, at)
    assert match
    return int(match[1] or match[2] or 1), match.end()
