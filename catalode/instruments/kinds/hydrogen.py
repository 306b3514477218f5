"""Hydrogen against time, in whatever it was measured, turned into µmol by the stated volumes."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from catalode.errors import CatalodeError
from catalode.instruments.columns import TIME, Signals
from catalode.instruments.kinds.kind import Kind
from catalode.instruments.kinds.reactor import SETTINGS, Reactor
from catalode.instruments.settings import Settings
from catalode.instruments.typed import read_quantity
from catalode.readers.table import Column
from catalode.schema.units.convert import conversion, convertible
from catalode.science.instruments.hydrogen import (
    analyse_flow,
    analyse_run,
    calibrated,
)
from catalode.science.instruments.measurement import Measurement

_UNITS = (
    *("µmol", "µmol/g", "µmol/L", "ppm", "atm", "mL", "mL/g"),
    *("µmol/h", "µmol/g/h", "mL/h", "mL/g/h"),
)
"""What a reading may be in. Of several columns, the one that comes first here is used."""
_BY_MASS = {"µg": "µmol", "µg/L": "µmol/L"}
_UG_PER_UMOL = 2.01588
_HYDROGEN = r"(?<![a-z])h_?2(?!o)|hydrogen"
_IN_A_NAME = r"H2[-/][A-Z][a-z]?[A-Z\d]|H2[- ]\w+ed\b(?<!evolved)(?<!produced)|[A-Z]\w*\d[-/]H2"
"""As in H2-TiO2, H2-treated and TiO2-H2, which are catalysts."""
_OTHER_GAS = r"(?<![\w/-])(O2|N2|CO2?|CH4|(?i:oxygen|nitrogen|methane))(?![^\W_]|[/-])"


def readings(file: Signals, settings: Settings) -> list[Column]:
    gases = {it for it in file.table.columns if re.search(_OTHER_GAS, file.label(it))}
    hydrogen = [it for it in file.headed(_HYDROGEN) if not re.search(_IN_A_NAME, file.label(it))]
    others = gases - set(hydrogen) | set(file.headed(TIME))
    first_is_time = not file.headed(TIME) and "time" not in file.chosen
    columns = [it for it in file.number_columns[first_is_time:] if it not in others]
    plain = Signals(file.table)
    written = {it: _target(plain.unit("amount", it, _UNITS)) for it in file.number_columns}
    if settings.calibration:
        found = [it for it in columns if it in file.headed("area")]
    else:
        units = {it: written[it] for it in columns}
        if named := [it for it in hydrogen if units.get(it)]:
            units = {it: unit for it, unit in units.items() if it in named or unit == "µmol"}
        else:  # A pressure that does not name the gas is the reactor's.
            units = {it: unit for it, unit in units.items() if unit != "atm"}
        first = min(filter(None, units.values()), key=_UNITS.index, default="")
        found = [column for column, unit in units.items() if unit == first]
    found = found or [it for it in columns if it in file.headed(f"{_HYDROGEN}|area|^amount$")]
    found = found or [it for it in file.beside("amount", TIME) if it not in others]
    found = [it for it in found if it in hydrogen] or found or [file.need("amount", _HYDROGEN)]
    unit = written.get(found[0])
    if alike := [
        f'"{it.header}"' for it in written if unit and written[it] == unit and it not in found
    ]:
        file.assume(f"there is no hydrogen under {', '.join(alike[:5])}", "--column amount=HEADER")
    return found


def analyse(files: Sequence[Signals], settings: Settings) -> Measurement:
    (file,) = files
    time, reactor = file.time("h"), Reactor(file, settings)
    amount, unit = _as_read(file, reactor)
    in_gas = reactor.has("headspace_ml") or reactor.has("flow_ml_min")
    gas_given = bool(settings.given("headspace_ml", "flow_ml_min"))
    injected = settings.injection_ml is not None or (settings.calibration and in_gas)
    if unit == "µmol" and injected and reactor.has("injection_ml"):
        amount, unit = amount / reactor.volume("injection_ml"), "µmol/mL"
    elif unit == "µmol/L" and gas_given and not reactor.has("liquid_ml"):
        amount, unit = amount / 1e3, "µmol/mL"
    sampled = 0.0
    if unit in ("ppm", "atm", "µmol/mL"):
        amount, unit = _in_the_gas(reactor, amount, unit)
        sampled = _sampled_share(reactor) if unit == "µmol" else 0.0
    elif unit == "µmol/L" and reactor.has("liquid_ml"):
        amount, unit = amount * reactor.volume("liquid_ml") / 1e3, "µmol"
        file.notes.append("Only dissolved hydrogen is counted, and none that has left the liquid.")
    elif unit == "µmol" and settings.sampled_ml is not None and reactor.has("headspace_ml"):
        sampled = _sampled_share(reactor)
    elif unit == "µmol" and settings.calibration and not reactor.unused:
        file.assume("the calibration gives the µmol in the whole reactor", "--injection")
    for name in reactor.unused:
        raise CatalodeError(
            f"{file.table.where()} gives hydrogen in {unit}, so {SETTINGS[name][0]} does not "
            "apply. For one injection's µmol, give --injection with --headspace or --flow. "
            "--sampled goes with --headspace."
        )
    per = unit.removesuffix("/h").partition("/")[2]
    if unit.endswith("/h"):
        result = analyse_flow(time, amount, light_min=settings.light_min, per=per)
    else:
        result = analyse_run(time, amount, light_min=settings.light_min, per=per, sampled=sampled)
    result.stated = reactor.stated
    if per == "L":
        result.withhold("it needs the liquid's volume: give --liquid", "rate_umol_h")
    return result


def _target(unit: str | None) -> str | None:
    """Angles are pure numbers too, and a share by weight is none of a gas."""
    if unit is None or re.search(r"°|deg|wt", unit):
        return None
    return next((target for target in _UNITS if convertible(unit, target)), None)


def _as_read(file: Signals, reactor: Reactor) -> tuple[np.ndarray, str]:
    """Volumes and masses of hydrogen are turned into µmol."""
    column, settings = file.need("amount", ""), reactor.settings
    where, unit = file.table.where(None, column.header), file.unit("amount", column, _UNITS)
    target = _target(unit)
    if settings.calibration:
        if target:
            raise file.contradiction(f"hydrogen in {unit}", "--calibration, which is for areas,")
        return _calibrated(file.numbers(column), reactor)
    if column in file.headed("area") and "amount" not in file.units:
        raise CatalodeError(
            f'{where} holds peak areas. Give a standard\'s, as in --calibration "5200=1000 ppm".'
        )
    if target == "ppm" and (settings.liquid_ml is not None or column in file.headed("dissolved")):
        unit = "mg/L" if unit == "ppm" else "µg/L" if unit == "ppb" else unit  # of water, by weight
    for mass, moles in _BY_MASS.items():
        if unit and convertible(unit, mass):
            return conversion(unit, mass)(file.numbers(column)) / _UG_PER_UMOL, moles
    if unit is None or target is None:
        cause = f"is in {unit}, which is no amount of hydrogen" if unit else "states no unit"
        raise CatalodeError(
            f"{where} {cause}. Give the unit, as in --unit amount=µmol, or for a detector's "
            'signal a standard\'s, as in --calibration "5200=1000 ppm".'
        )
    amount = conversion(unit, target)(file.numbers(column))
    if target.startswith("mL"):
        density = reactor.metered_umol_per_ml(f"{file.label(column)} {unit}")
        return amount * density, target.replace("mL", "µmol")
    return amount, target


def _calibrated(area: np.ndarray, reactor: Reactor) -> tuple[np.ndarray, str]:
    standards, units = [], set()
    for known_area, text in (reactor.settings.calibration or {}).items():
        if not re.search(r"[^-+\d.eE\s]", str(text)):
            raise CatalodeError(f'The standard "{text}" needs its unit, such as ppm, vol% or µmol.')
        amount, unit = read_quantity(text, "standard", "ppm", "µmol", "µmol/L", "mL")
        if unit == "mL":
            amount, unit = amount * reactor.metered_umol_per_ml(str(text)), "µmol"
        standards.append((float(known_area), amount))
        units.add(unit)
    if len(units) > 1:
        raise CatalodeError("Give every standard as a share, or every one as an amount.")
    return calibrated(area, standards), units.pop()


def _in_the_gas(reactor: Reactor, share: np.ndarray, unit: str) -> tuple[np.ndarray, str]:
    """A share of the gas as µmol in the headspace, or as µmol/h in the carrier's stream."""
    closed = reactor.closed()
    if unit == "atm":  # a partial pressure
        share = share * reactor.headspace_umol_per_ml(atm=1)
    elif unit == "ppm" and closed:
        share = 1e-6 * share * reactor.headspace_umol_per_ml()
    elif unit == "ppm":  # The stream that leaves is the carrier and the hydrogen.
        share = 1e-6 * share / (1 - (1e-6 * share).clip(max=0.99)) * reactor.metered_umol_per_ml()
    if closed:
        return share * reactor.volume("headspace_ml"), "µmol"
    return share * 60 * reactor.volume("flow_ml_min"), "µmol/h"


def _sampled_share(reactor: Reactor) -> float:
    """Of the headspace, at each reading."""
    if not reactor.has("sampled_ml"):
        reactor.file.assume("sampling takes no hydrogen out of the reactor", "--sampled")
        return 0.0
    share = reactor.volume("sampled_ml") / reactor.volume("headspace_ml")
    if share > 1:
        raise CatalodeError("--sampled is the gas that one reading takes: at most the headspace.")
    return share


KIND = Kind(("time", "amount"), ("light_min", "calibration", *SETTINGS), analyse, readings)
