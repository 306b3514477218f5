"""Hydrogen against time, in whatever it was measured, turned into µmol by the stated volumes."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from catalode.errors import CatalodeError
from catalode.instruments.columns import TIME, Signals
from catalode.instruments.kinds import Kind
from catalode.instruments.settings import Settings
from catalode.instruments.typed import read_quantity
from catalode.readers.table import Column
from catalode.schema.units.convert import conversion, convertible
from catalode.science.instruments.hydrogen import (
    analyse_flow,
    analyse_run,
    calibrated,
    gas_umol_per_ml,
)
from catalode.science.instruments.measurement import Measurement

_UNITS = ("µmol", "µmol/g", "µmol/L", "ppm", "mL", "µmol/h", "µmol/g/h", "mL/h")
"""What a reading may be in. Of several columns, the one that comes first here is used."""
_VOLUMES = {
    "headspace_ml": "--headspace",
    "flow_ml_min": "--flow",
    "liquid_ml": "--liquid",
    "injection_ml": "--injection",
}
_HYDROGEN = r"(?<![a-z])h_?2(?!o)|hydrogen"
_OTHER_GAS = r"(?<![a-z])(o2|n2|co2|ch4|co(?= *([(\[]|area|$))|oxygen|nitrogen|methane)\b"
ROOM_C, ROOM_ATM = 25.0, 1.0


def readings(file: Signals, settings: Settings) -> list[Column]:
    others = file.headed(_OTHER_GAS) + file.headed(TIME)
    columns = [it for it in file.number_columns[1:] if it not in others]
    if settings.calibration:
        found = [it for it in columns if it in file.headed("area")]
    else:
        plain = Signals(file.table)
        units = {it: _target(plain.unit("amount", it, _UNITS)) for it in columns}
        if named := [it for it in file.headed(_HYDROGEN) if units.get(it)]:
            units = {it: unit for it, unit in units.items() if it in named or unit == "µmol"}
        first = min(filter(None, units.values()), key=_UNITS.index, default="")
        found = [column for column, unit in units.items() if unit == first]
    found = found or [it for it in columns if it in file.headed(f"{_HYDROGEN}|area|^amount$")]
    found = found or [it for it in file.beside("amount", TIME) if it not in others]
    named = [column for column in found if column in file.headed(_HYDROGEN)]
    return named or found or [file.need("amount", _HYDROGEN)]


def analyse(files: Sequence[Signals], settings: Settings) -> Measurement:
    (file,) = files
    time = file.time("h")
    amount, unit = _as_read(file, settings)
    volumes = settings.given(*_VOLUMES)
    if min(volumes.values(), default=1) <= 0:
        raise CatalodeError("A volume or a flow must be above zero.")
    if unit == "µmol" and "injection_ml" in volumes:
        amount, unit = amount / volumes.pop("injection_ml"), "µmol/mL"
    if unit in ("ppm", "µmol/mL"):
        amount, unit = _in_the_gas(file, amount, unit, volumes, settings)
    elif unit.startswith("mL"):
        amount, unit = amount * _density(file, settings), unit.replace("mL", "µmol")
    elif unit == "µmol/L" and "liquid_ml" in volumes:
        amount, unit = amount * volumes.pop("liquid_ml") / 1e3, "µmol"
        file.notes.append("Only dissolved hydrogen is counted, and none that has left the liquid.")
    elif unit == "µmol" and settings.calibration and not volumes:
        file.assume("the calibration gives the µmol in the whole reactor", "--injection")
    for name in volumes:
        raise CatalodeError(
            f"{file.table.where()} gives hydrogen in {unit}, so {_VOLUMES[name]} does not apply. "
            "For the µmol in each injection, give --injection with --headspace or --flow."
        )
    per = unit.removesuffix("/h").partition("/")[2]
    run = analyse_flow if unit.endswith("/h") else analyse_run
    result = run(time, amount, light_min=settings.light_min, per=per)
    if per == "L":
        result.withhold("it needs the liquid's volume: give --liquid", "rate_umol_h")
    return result


def _target(unit: str | None) -> str | None:
    """Angles are pure numbers too, and a share by weight is none of a gas."""
    if unit is None or re.search(r"°|deg|wt", unit):
        return None
    return next((target for target in _UNITS if convertible(unit, target)), None)


def _as_read(file: Signals, settings: Settings) -> tuple[np.ndarray, str]:
    column = file.need("amount", "")
    where, unit = file.table.where(None, column.header), file.unit("amount", column, _UNITS)
    target = _target(unit)
    if settings.calibration:
        if target:
            raise file.contradiction(f"hydrogen in {unit}", "--calibration, which is for areas,")
        return _calibrated(file, file.numbers(column), settings)
    if column in file.headed("area") and "amount" not in file.units:
        raise CatalodeError(
            f'{where} holds peak areas. Give a standard\'s, as in --calibration "5200=1000 ppm".'
        )
    if unit is None or target is None:
        cause = f"is in {unit}, which is no amount of hydrogen" if unit else "states no unit"
        raise CatalodeError(
            f"{where} {cause}. Give the unit, as in --unit amount=µmol, or for a detector's "
            'signal a standard\'s, as in --calibration "5200=1000 ppm".'
        )
    return conversion(unit, target)(file.numbers(column)), target


def _calibrated(file: Signals, area: np.ndarray, settings: Settings) -> tuple[np.ndarray, str]:
    standards, units = [], set()
    for known_area, text in (settings.calibration or {}).items():
        if not re.search(r"[^-+\d.eE\s]", str(text)):
            raise CatalodeError(f'The standard "{text}" needs its unit, such as ppm, vol% or µmol.')
        amount, unit = read_quantity(text, "standard", "ppm", "µmol", "µmol/L", "mL")
        if unit == "mL":
            amount, unit = amount * _density(file, settings), "µmol"
        standards.append((float(known_area), amount))
        units.add(unit)
    if len(units) > 1:
        raise CatalodeError("Give every standard as a share, or every one as an amount.")
    return calibrated(area, standards), units.pop()


def _in_the_gas(
    file: Signals, share: np.ndarray, unit: str, volumes: dict[str, float], settings: Settings
) -> tuple[np.ndarray, str]:
    """A share of the gas as µmol in the headspace, or as µmol/h in the carrier's stream."""
    if ("headspace_ml" in volumes) == ("flow_ml_min" in volumes):
        raise CatalodeError(
            f"{file.table.where()} gives hydrogen as a share of the gas. Give either --headspace "
            "in mL for a closed reactor, or --flow in mL/min for a stream."
        )
    per_ml = share * 1e-6 * _density(file, settings) if unit == "ppm" else share
    if "headspace_ml" in volumes:
        return per_ml * volumes.pop("headspace_ml"), "µmol"
    # The stream that leaves is the carrier and the hydrogen.
    carrier = 1 - (share * 1e-6).clip(max=0.99) if unit == "ppm" else 1
    return per_ml * 60 * volumes.pop("flow_ml_min") / carrier, "µmol/h"


def _density(file: Signals, settings: Settings) -> float:
    celsius, atm = settings.gas_temperature_c, settings.gas_pressure_atm
    if celsius is None:
        file.assume(f"gas volumes are at {ROOM_C:g} °C", "--gas-temperature")
    if atm is None:
        file.assume(f"gas volumes are at {ROOM_ATM:g} atm", "--gas-pressure")
    return gas_umol_per_ml(ROOM_C if celsius is None else celsius, atm or ROOM_ATM)


KIND = Kind(
    ("time", "amount"),
    ("light_min", "calibration", *_VOLUMES, "gas_temperature_c", "gas_pressure_atm"),
    analyse,
    readings,
)
