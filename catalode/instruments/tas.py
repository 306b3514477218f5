"""A transient absorption export: the change in optical density against time."""

from __future__ import annotations

import re

from catalode.errors import CatalodeError
from catalode.instruments.columns import Signals
from catalode.science.instruments.measurement import Measurement
from catalode.science.instruments.transient import analyse_decay


def analyse(file: Signals) -> Measurement:
    column = file.need("signal", r"o\.?d\b|abs|δa|\bda\b|delta|signal", 1)
    unit = (file.units.get("signal") or file.label(column)).lower()
    found = re.search(r"(?<![a-z])([mµμu]?) ?(?:δ|d|delta ?)?(?:o\.?d|abs|a)(?![a-z])\W*$", unit)
    if not found:
        raise CatalodeError(
            f"{file.table.where(None, column.header)} states no unit. "
            "Give --unit signal=OD or --unit signal=mOD."
        )
    scale = {"": 1e3, "m": 1}.get(found[1], 1e-3)
    return analyse_decay(file.time("s"), scale * file.numbers(column))
