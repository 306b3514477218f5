"""A NOx analyser's log: NO, and NO2 or their sum, against time."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from catalode.instruments.columns import Signals
from catalode.instruments.kinds.kind import Kind
from catalode.instruments.settings import Settings
from catalode.schema.units.parse import plain
from catalode.science.instruments.measurement import Measurement
from catalode.science.instruments.nox import analyse_trace
from catalode.science.instruments.traces import in_order


def analyse(files: Sequence[Signals], settings: Settings) -> Measurement:
    (file,) = files
    time = file.time("min")

    def gas(role: str, position: int) -> np.ndarray:
        series = _gas_series(file)
        headed = r"conc|pp[mb]" if series else rf"(?<![a-z]){role}(?![a-z0-9.])"
        column = file.need(role, headed, 1 if series else position)
        # Conversions are ratios, so gases with no unit need only share one.
        if file.unit(role, column, ["ppm"]) is None:
            file.assume("the gases are in ppm, which bears only on the inlet", "--unit")
        ppm = file.quantity(role, column, "ppm", "ppm")
        if not series:
            return ppm
        at, readings = in_order(time[series[role]], ppm[series[role]])
        return np.interp(time, at, readings)

    if series := _gas_series(file):
        only_total = "no2" not in series
    else:
        only_total = file.find("no2", "no2", 2) is None and file.find("nox", "nox") is not None
    no = gas("no", 1)
    no2 = gas("nox", 2) - no if only_total else gas("no2", 2)
    return analyse_trace(time, no, no2, **settings.given(*KIND.settings))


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
