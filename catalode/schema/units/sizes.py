"""The size of each unit in SI base units, by the exact definitions of 2019 and CODATA 2022."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from typing import NamedTuple

AVOGADRO = Fraction("6.02214076e23")
ZERO_POINTS = {"degC": Fraction("273.15"), "degF": Fraction("459.67") * 5 / 9}
"""In kelvin."""

_BASES = ("gram", "meter", "second", "ampere", "kelvin", "mole", "angular_degree")
_POWERS_OF_TEN = {"femto": -15, "pico": -12, "nano": -9, "micro": -6, "milli": -3, "centi": -2}
_POWERS_OF_TEN |= {"deci": -1, "hecto": 2, "kilo": 3, "mega": 6, "giga": 9}
# A factor, and then other units with their powers.
_DEFINITIONS = {
    "degC": "1 kelvin",
    "degF": "5/9 kelvin",
    "minute": "60 second",
    "hour": "3600 second",
    "day": "86400 second",
    "angstrom": "1e-10 meter",
    "liter": "1e-3 meter^3",
    "cubic_centimeter": "1e-6 meter^3",
    "sccm": "1 cubic_centimeter minute^-1",
    "molar": "1 mole liter^-1",
    "einstein": "1 mole",
    "joule": "1 kilogram meter^2 second^-2",
    "calorie": "4.184 joule",
    "electron_volt": "1.602176634e-19 joule",
    "hartree": "4.3597447222060e-18 joule",
    "rydberg": "1/2 hartree",
    "watt": "1 joule second^-1",
    "sun": "1000 watt meter^-2",
    "pascal": "1 joule meter^-3",
    "bar": "1e5 pascal",
    "atmosphere": "101325 pascal",
    "torr": "1/760 atmosphere",
    "millimeter_Hg": "133.322387415 pascal",
    "psi": "44482216152605/6451600000 pascal",
    "volt": "1 watt ampere^-1",
    "ohm": "1 volt ampere^-1",
    "siemens": "1 ohm^-1",
    "hertz": "1 second^-1",
    "turns_per_minute": "1 minute^-1",
    "dimensionless": "1",
    "percent": "1e-2",
    "ppm": "1e-6",
    "ppb": "1e-9",
}


class Size(NamedTuple):
    factor: Fraction
    dimensions: frozenset[tuple[str, int]]


def size_of(powers: Iterable[tuple[str, int]], factor: Fraction = Fraction(1)) -> Size:
    """Of a product of named units."""
    dimensions: Counter[str] = Counter()
    for name, power in powers:
        size = _named(name)
        factor *= size.factor**power
        dimensions.update({base: count * power for base, count in size.dimensions})
    return Size(factor, frozenset(pair for pair in dimensions.items() if pair[1]))


@cache
def _named(name: str) -> Size:
    if name in _BASES:
        return Size(Fraction(1), frozenset({(name, 1)}))
    if name not in _DEFINITIONS:
        (prefix,) = filter(name.startswith, _POWERS_OF_TEN)
        return size_of([(name.removeprefix(prefix), 1)], Fraction(10) ** _POWERS_OF_TEN[prefix])
    factor, *terms = _DEFINITIONS[name].split()
    parts = (term.partition("^") for term in terms)
    return size_of(((unit, int(power or 1)) for unit, _, power in parts), Fraction(factor))
