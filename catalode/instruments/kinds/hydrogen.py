"""Hydrogen against time, in whatever it was measured, turned into µmol by the stated volumes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from catalode.errors import CatalodeError
from catalode.instruments.columns import TIME, Signals
from catalode.instruments.kinds.kind import Kind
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

_UNITS = ("µmol", "µmol/g", "µmol/L", "ppm", "atm", "mL", "µmol/h", "µmol/g/h", "mL/h")
"""What a reading may be in. Of several columns, the one that comes first here is used."""
_VOLUMES = {
    "headspace_ml": ("--headspace", "headspace(vol(ume)?)?|gas(phase)?vol(ume)?"),
    "flow_ml_min": ("--flow", "(gas|purge|sweep|reactor)(gas)?flow(rate)?|flow(rate)?"),
    "liquid_ml": ("--liquid", "(liquid|solution|suspension)(phase)?vol(ume)?"),
    "injection_ml": ("--injection", "(inj(ection|ected)?|loop|syringe)vol(ume)?"),
}
"""Each one's option, and its name among a file's settings."""
_GAS = {"headspace_ml", "flow_ml_min"}
_HYDROGEN = r"(?<![a-z])h_?2(?!o)|hydrogen"
_OTHER_GAS = r"(?<![\w/-])(O2|N2|CO2?|CH4|(?i:oxygen|nitrogen|methane))(?![^\W_]|[/-])"
ROOM_C, ROOM_ATM = 25.0, 1.0


def readings(file: Signals, settings: Settings) -> list[Column]:
    gases = {it for it in file.table.columns if re.search(_OTHER_GAS, file.label(it))}
    others = gases - set(file.headed(_HYDROGEN)) | set(file.headed(TIME))
    first_is_time = not file.headed(TIME) and "time" not in file.chosen
    columns = [it for it in file.number_columns[first_is_time:] if it not in others]
    if settings.calibration:
        found = [it for it in columns if it in file.headed("area")]
    else:
        plain = Signals(file.table)
        units = {it: _target(plain.unit("amount", it, _UNITS)) for it in columns}
        if named := [it for it in file.headed(_HYDROGEN) if units.get(it)]:
            units = {it: unit for it, unit in units.items() if it in named or unit == "µmol"}
        else:  # A pressure that does not name the gas is the reactor's.
            units = {it: unit for it, unit in units.items() if unit != "atm"}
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
    volumes = _volumes(file, unit, settings)
    stated = {name: it for name, it in volumes.items() if not settings.given(name)}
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
            f"{file.table.where()} gives hydrogen in {unit}, so {_VOLUMES[name][0]} does not "
            "apply. For one injection's µmol, give --injection with --headspace or --flow."
        )
    per = unit.removesuffix("/h").partition("/")[2]
    run = analyse_flow if unit.endswith("/h") else analyse_run
    result = run(time, amount, light_min=settings.light_min, per=per)
    result.stated = stated
    if per == "L":
        result.withhold("it needs the liquid's volume: give --liquid", "rate_umol_h")
    return result


def _volumes(file: Signals, unit: str, settings: Settings) -> dict[str, float]:
    """Those that are given, and those among the file's settings that a reading in `unit` needs."""
    volumes, stated = settings.given(*_VOLUMES), {}
    for name, (option, setting) in _VOLUMES.items():
        text = file.stated.setting(setting) or ""
        if re.search(r"\d\s*[^\W\d]", text):  # A number with no unit says nothing.
            with suppress(CatalodeError):
                stated[name] = read_quantity(text, name, "mL/min" if "min" in name else "mL")[0]
        if (
            name in stated.keys() & volumes
            and abs(stated[name] - volumes[name]) > 0.01 * stated[name]
        ):
            raise file.contradiction(text, option)
    needed = {"liquid_ml"} if unit == "µmol/L" else set()
    if unit in ("ppm", "µmol/mL") or (unit == "µmol" and "injection_ml" in volumes):
        needed = _GAS
    elif unit == "µmol" and settings.calibration and _GAS & (stated | volumes).keys():
        needed = _GAS | {"injection_ml"}
    needed = needed - _GAS if _GAS & volumes.keys() else needed
    volumes = {name: stated[name] for name in needed & stated.keys()} | volumes
    if not all(0 < volume < np.inf for volume in volumes.values()):
        raise CatalodeError("A volume or a flow must be above zero.")
    return volumes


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
    amount = conversion(unit, target)(file.numbers(column))
    if target == "atm":  # a partial pressure
        return amount * _density(file, replace(settings, gas_pressure_atm=1)), "µmol/mL"
    return amount, target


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
    celsius, atm = ROOM_C if celsius is None else celsius, ROOM_ATM if atm is None else atm
    if not (-250 < celsius < 2000 and 0 < atm < np.inf):
        raise CatalodeError("Give the gas's temperature in °C, and its absolute pressure in atm.")
    return gas_umol_per_ml(celsius, atm)


KIND = Kind(
    ("time", "amount"),
    ("light_min", "calibration", *_VOLUMES, "gas_temperature_c", "gas_pressure_atm"),
    analyse,
    readings,
)
