"""A NOx analyser's log: NO, and NO2 or their sum, against time."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from catalode.instruments.columns import Signals
from catalode.instruments.kinds.kind import Kind
from catalode.instruments.settings import Settings
from catalode.readers.table import Column
from catalode.schema.units.convert import convertible
from catalode.schema.units.parse import plain
from catalode.science.instruments.hydrogen import gas_umol_per_ml
from catalode.science.instruments.measurement import Measurement
from catalode.science.instruments.nox import analyse_trace
from catalode.science.instruments.traces import in_order

_BY_MASS = "µg/m3"
_MOLAR_MASSES = {"no": 30.006, "no2": 46.005}


def analyse(files: Sequence[Signals], settings: Settings) -> Measurement:
    (file,) = files
    time = file.time("min")

    series = _gas_series(file)

    def column(role: str, position: int | None) -> Column | None:
        if series:
            return file.need(role, r"conc|pp[mb]|g/m", 1) if role in series else None
        pattern = rf"(?<![a-z]){role}(?![a-z0-9.])"
        headed = file.headed(pattern)
        # "No" may head the rows' numbers.
        if len(gases := [it for it in headed if it.header != "No"]) == 1 < len(headed):
            file.chosen.setdefault(role, gases[0].header)
        return file.find(role, pattern, position)

    columns = {"no": column("no", 1) or file.need("no", "(?!)"), "no2": column("no2", 2)}
    columns["nox"] = None if columns["no2"] else column("nox", None)
    units = {role: file.unit(role, it, ["ppm", _BY_MASS]) for role, it in columns.items() if it}
    # Conversions are ratios, so gases with no unit need only share one.
    shared = next(filter(None, units.values()), None)
    if not all(units.values()):
        what = f"all in {shared}" if shared else "in ppm, which bears only on the inlet"
        file.assume(f"the gases are {what}", "--unit")
    ppm = {}
    for role, found in columns.items():
        if found:
            ppm[role] = _in_ppm(file, role, found, units[role] or shared or "ppm")
        if found and series:
            at, readings = in_order(time[series[role]], ppm[role][series[role]])
            ppm[role] = np.interp(time, at, readings)
    no2 = ppm["nox"] - ppm["no"] if "nox" in ppm else ppm.get("no2")
    return analyse_trace(time, ppm["no"], no2, **settings.given(*KIND.settings))


def _in_ppm(file: Signals, role: str, column: Column, unit: str) -> np.ndarray:
    if not convertible(unit, _BY_MASS):
        return file.quantity(role, column, "ppm", unit)
    file.assume("masses are in air at 25 °C and 1 atm, and that of NOx is as NO₂", "--unit")
    grams_per_mol = _MOLAR_MASSES["no" if role == "no" else "no2"]
    return file.quantity(role, column, _BY_MASS, unit) / grams_per_mol / gas_umol_per_ml(25, 1)


def _gas_series(file: Signals) -> dict[str, np.ndarray]:
    """The rows of each gas, where a series column names NO and another."""
    if (column := file.series()) is None:
        return {}
    names = file.table.frame[column.header].cast(pl.String).fill_null("")
    rows = {re.sub(r"\W|_", "", plain(it)).lower(): (names == it).to_numpy() for it in set(names)}
    return rows if "no" in rows and rows.keys() & {"no2", "nox"} else {}


KIND = Kind(
    ("time", "no", "no2", "nox"),
    ("light_min", "settle_min"),
    analyse,
    keeps_series=lambda file: bool(_gas_series(file)),
)
