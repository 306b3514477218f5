"""What a user says about a measurement. None leaves it to the file, or to the analysis."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from catalode.errors import unknown

READING = ("columns", "units", "sample", "sheet", "decimal", "encoding")
"""The settings of every kind."""


@dataclass
class Settings:
    """`Store.measure` describes each."""

    columns: Mapping[str, str] | None = None
    units: Mapping[str, str] | None = None
    sample: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    signal: str | None = None
    direct: bool | None = None
    edge_ev: tuple[float, float] | None = None
    substrate_index: float | None = None
    film_index: float | None = None
    instrument_width_deg: float | None = None
    wavelength_nm: float | None = None
    anode: str | None = None
    light_min: tuple[float, float] | None = None
    settle_min: float | None = None
    size_um: Sequence[float] | None = None
    level: str | None = None
    temperature_c: Sequence[float] | None = None
    calibration: Mapping[float, str] | None = None
    headspace_ml: float | None = None
    injection_ml: float | None = None
    sampled_ml: float | None = None
    flow_ml_min: float | None = None
    liquid_ml: float | None = None
    gas_temperature_c: float | None = None
    gas_pressure_atm: float | None = None

    def __post_init__(self) -> None:
        self.columns, self.units = (
            {role.lower(): str(text) for role, text in (by_role or {}).items()}
            for by_role in (self.columns, self.units)
        )

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Settings:
        names = [field.name for field in fields(cls)]
        for name in given.keys() - names:
            raise unknown("setting", name, names)
        return cls(**given)

    def given(self, *names: str) -> dict[str, Any]:
        """Those that are set, of `names` or of all."""
        settings = {name: getattr(self, name) for name in names} or vars(self)
        return {name: it for name, it in settings.items() if it not in (None, {}, (), [])}
