"""A NOx analyser's log: NO, and NO2 or their sum, against time."""

from __future__ import annotations

from typing import Any

import numpy as np

from catalode.instruments.columns import Signals
from catalode.science.instruments.measurement import Measurement
from catalode.science.instruments.nox import analyse_trace


def analyse(file: Signals, **settings: Any) -> Measurement:
    def gas(role: str, position: int) -> np.ndarray:
        column = file.need(role, rf"(?<![a-z]){role}(?![a-z0-9.])", position)
        # Conversions are ratios, so gases with no unit need only share one.
        return file.quantity(role, column, "ppm", "ppm")

    no = gas("no", 1)
    only_total = file.find("no2", "no2", 2) is None and file.find("nox", "nox")
    no2 = gas("nox", 2) - no if only_total else gas("no2", 2)
    return analyse_trace(file.time("min"), no, no2, **settings)
