"""Quantities as a person types them in an option, with or without a unit."""

from __future__ import annotations

import re

from catalode.errors import CatalodeError
from catalode.science.light.flux import NO_INTENSITY
from catalode.science.light.spectrum import HC_EV_NM


def read_quantity(given: str | float, what: str, *units: str) -> tuple[float, str]:
    """The number in the first of `units` that fits it. A bare number is in the first of all."""
    no_number = CatalodeError(f'The {what} must be one number, zero or more, not "{given}".')
    if not isinstance(given, str) or re.fullmatch(r"\d+(\.\d+)?", given):
        if float(given) < 0:
            raise no_number
        return float(given), units[0]
    from catalode.readers.notation.missing import Unreadable
    from catalode.readers.notation.number import read_number
    from catalode.schema.units.convert import convert, convertible

    try:
        number = read_number(given.strip())
    except Unreadable as error:
        raise CatalodeError(f"The {what}: {error}") from None
    if number is None or number.value is None or number.value < 0:
        raise no_number
    stated = number.unit or units[0]
    for unit in units:
        if convertible(stated, unit):
            return convert(number.value, stated, unit), unit
    raise CatalodeError(f'The {what} "{given}" needs a unit such as {units[0]}.')


def read_intensity(given: str | float, area_cm2: float | None) -> tuple[float | None, float | None]:
    """As mW/cm², or else as photons per cm² and second."""
    value, unit = read_quantity(given, "intensity", "mW/cm2", "photons/cm2/s", "photons/s", "W")
    if unit == "W":
        raise CatalodeError(f'"{given}" is a power. {NO_INTENSITY}')
    if unit == "photons/s":
        if not area_cm2:
            raise CatalodeError(f'"{given}" is for the whole reactor. Give the area too.')
        value /= area_cm2
    return (value, None) if unit == "mW/cm2" else (None, value)


def read_band_gap(given: str | float) -> float:
    """In eV, from an energy or an absorption edge."""
    value, unit = read_quantity(given, "band gap", "eV", "nm")
    return HC_EV_NM / value if unit == "nm" and value else value
