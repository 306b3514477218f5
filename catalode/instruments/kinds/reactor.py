"""A reactor's volumes and the state of its gas, from the options and from the file."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from dataclasses import dataclass

from catalode.errors import CatalodeError
from catalode.instruments.columns import Signals
from catalode.instruments.settings import Settings
from catalode.schema.units.convert import UnitError, convert
from catalode.science.instruments.hydrogen import gas_umol_per_ml

_GAS = "(gas|headspace|reactor)"
SETTINGS = {
    "headspace_ml": ("--headspace", "mL", "headspace(vol(ume)?)?|gas(phase)?vol(ume)?"),
    "flow_ml_min": ("--flow", "mL/min", "((gas|purge|sweep|reactor)(gas)?)?flow(rate)?"),
    "liquid_ml": ("--liquid", "mL", "(liquid|solution|suspension)(phase)?vol(ume)?"),
    "injection_ml": ("--injection", "mL", "(inj(ection|ected)?|loop|syringe)vol(ume)?"),
    "sampled_ml": ("--sampled", "mL", "sampl(ed|ing)vol(ume)?"),
    "gas_temperature_c": ("--gas-temperature", "°C", f"{_GAS}temp(erature)?"),
    "gas_pressure_atm": ("--gas-pressure", "atm", f"{_GAS}pressure"),
}
"""Each one's option, its unit, and its name among a file's settings."""
VOLUMES = tuple(name for name in SETTINGS if "_ml" in name)
_ROOM = {"gas_temperature_c": 25.0, "gas_pressure_atm": 1.0}
_STANDARD = {"gas_temperature_c": 0.0, "gas_pressure_atm": 1.0}
_STANDARD_UNIT = r"(?<![A-Za-z])(N(m[lL]|cm3|L)|(?i:sccm|stp))(?![A-Za-z])"


@dataclass
class Reactor:
    file: Signals
    settings: Settings

    def __post_init__(self) -> None:
        self.unused = self.settings.given(*VOLUMES)
        """The options that no step has asked for."""
        self.stated: dict[str, float] = {}
        """The file's settings that a step has used."""

    def has(self, name: str) -> bool:
        return bool(self.settings.given(name)) or self._in_file(name) is not None

    def volume(self, name: str) -> float:
        volume = self._take(name, self._in_file(name), self._text(name))
        if volume is None or not 0 < volume < math.inf:
            raise CatalodeError("A volume or a flow must be above zero.")
        return volume

    def closed(self) -> bool:
        """Whether the gas gathers in a headspace, and does not flow."""
        both = ("headspace_ml", "flow_ml_min")
        known = list(self.settings.given(*both)) or list(filter(self.has, both))
        if len(known) != 1:
            raise CatalodeError(
                f"{self.file.table.where()} gives hydrogen as a share of the gas. Give either "
                "--headspace in mL for a closed reactor, or --flow in mL/min for a stream."
            )
        return known == ["headspace_ml"]

    def headspace_umol_per_ml(self, atm: float | None = None) -> float:
        """Of all the gas, or of one whose partial pressure is `atm`."""
        celsius, pressure = ((it, self._in_file(it), self._text(it)) for it in _ROOM)
        return _density(self._state(*celsius), atm or self._state(*pressure))

    def metered_umol_per_ml(self, label: str | None = None) -> float:
        """Of a volume with this `label`, or of the flow. NmL and sccm are at 0 °C and 1 atm."""
        standard = re.search(_STANDARD_UNIT, label or self._text("flow_ml_min"))
        said = f"volumes at 0 °C and 1 atm ({standard[0]})" if standard else ""
        return _density(*(self._state(it, _STANDARD[it] if said else None, said) for it in _ROOM))

    def _state(self, name: str, stated: float | None, said: str) -> float:
        if (value := self._take(name, stated, said)) is not None:
            return value
        option, unit, _ = SETTINGS[name]
        self.file.assume(f"gas volumes are at {_ROOM[name]:g} {unit}", option)
        return _ROOM[name]

    def _take(self, name: str, stated: float | None, said: str) -> float | None:
        given: float | None = getattr(self.settings, name)
        self.unused.pop(name, None)
        if stated is None:
            return given
        if given is not None and not math.isclose(given, stated, rel_tol=0.01, abs_tol=1e-6):
            raise self.file.contradiction(said, SETTINGS[name][0])
        self.stated[name] = float(f"{stated:.6g}")
        return stated

    def _text(self, name: str) -> str:
        return self.file.stated.setting(SETTINGS[name][2]) or ""

    def _in_file(self, name: str) -> float | None:
        """A number with no unit says nothing."""
        if written := re.fullmatch(
            r"(-?\d*\.?\d+|\d+,\d\d?|0,\d+) *([^\d.,]\D*3?\D*)", self._text(name)
        ):
            with suppress(UnitError):
                return convert(float(written[1].replace(",", ".")), written[2], SETTINGS[name][1])
        return None


def _density(celsius: float, atm: float) -> float:
    if not (-250 < celsius < 2000 and 0 < atm < math.inf):
        raise CatalodeError("Give the gas's temperature in °C, and its absolute pressure in atm.")
    return gas_umol_per_ml(celsius, atm)
