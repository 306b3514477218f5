"""Pressure-composition isotherms, in one file or in a file for each temperature."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.instruments.columns import Signals
from catalode.science.instruments.isotherms import analyse_isotherms
from catalode.science.instruments.measurement import Measurement


def analyse(*files: Signals, temperature_c: Sequence[float] = ()) -> Measurement:
    if temperature_c and len(temperature_c) != len(files):
        raise CatalodeError("Give --temperature once for each file, in the files' order.")
    parts, bases = [], set()
    for number, file in enumerate(files):
        pressure = file.quantity("pressure", file.need("pressure", r"press|^p(eq)?(\b|_)"), "atm")
        column = file.need("content", r"wt|mass ?%|h ?/ ?m\b|content|capacity|uptake|concentr")
        per_metal = bool(re.search(r"(?i)h ?/ ?m\b", file.units.get("content", file.label(column))))
        content = file.numbers(column) if per_metal else file.quantity("content", column, "wt%")
        bases.add(per_metal)
        logged = file.find("temperature", r"temp|^t(\b|_)")
        if temperature_c or (logged is None and len(files) == 1):
            temperature = np.full(len(content), temperature_c[number] if temperature_c else np.nan)
        else:
            logged = logged or file.need("temperature", "temp")
            temperature = file.quantity("temperature", logged, "°C")
        branch = file.find("branch", "branch|direction|mode|step|process")
        desorbing = np.full(len(content), np.nan)
        if branch and file.table.frame[branch.header].dtype == pl.String:
            words = file.table.frame[branch.header].str.to_lowercase().str.head(1)
            desorbing = words.replace_strict({"a": 0.0, "d": 1.0}, default=None).to_numpy()
        parts.append([temperature, pressure, content, desorbing])
    if len(bases) > 1:
        raise CatalodeError(
            "Some files give hydrogen in wt% and others as H/M. Use one of the two."
        )
    temperature, pressure, content, desorbing = np.concatenate(parts, axis=1)
    labelled = None if np.isnan(desorbing).any() else desorbing > 0
    return analyse_isotherms(temperature, pressure, content, labelled, per_metal=bases.pop())
