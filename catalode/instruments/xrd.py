"""A diffractometer's export: counts against 2θ."""

from __future__ import annotations

from typing import Any

import numpy as np

from catalode.errors import CatalodeError
from catalode.instruments.columns import Signals
from catalode.science.instruments.measurement import Measurement
from catalode.science.instruments.xrd import analyse_pattern


def analyse(file: Signals, **settings: Any) -> Measurement:
    column = file.need("angle", r"theta|θ|angle|^2th|^pos", 0)
    angle = file.numbers(column)
    if not 0 <= np.nanmin(angle) < np.nanmax(angle) < 180:
        raise CatalodeError(f"{file.table.where(None, column.header)} is not 2θ in degrees.")
    counts = file.numbers(file.need("intensity", r"^intens|^counts|^cps|^i\b|^iobs|^psd", 1))
    return analyse_pattern(angle, counts, **settings)
