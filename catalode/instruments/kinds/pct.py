"""Pressure-composition isotherms, in one file or in a file for each temperature."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.instruments.columns import Signals
from catalode.instruments.kinds.kind import Kind
from catalode.instruments.settings import Settings
from catalode.science.instruments.isotherms import analyse_isotherms
from catalode.science.instruments.measurement import Measurement

_PER_METAL = r"(?i)h ?/ ?m\b"
_TEMPERATURE = r"(?:^|[^\w.])(?<number>-?\d+(?:\.\d+)?) ?[°º˚]? ?(?<unit>[CK℃])(?:[^a-zA-Z]|$)"


def analyse(files: Sequence[Signals], settings: Settings) -> Measurement:
    temperature_c = settings.temperature_c
    if temperature_c and len(temperature_c) != len(files):
        raise CatalodeError("Give --temperature once for each file, in the files' order.")
    parts, bases = [], set()
    for number, file in enumerate(files):
        pressure = file.quantity("pressure", file.need("pressure", r"press|^p(eq)?(\b|_)"), "atm")
        column = file.need("content", r"wt|mass ?%|h ?/ ?m\b|content|capacity|uptake|concentr")
        headed = bool(re.search(_PER_METAL, file.label(column)))
        given = file.units.get("content")
        per_metal = bool(re.search(_PER_METAL, given)) if given else headed
        if per_metal != headed and (headed or "%" in file.label(column)):
            raise file.contradiction(f'"{column.header}"', f"--unit content={given}")
        content = file.numbers(column) if per_metal else file.quantity("content", column, "wt%")
        bases.add(per_metal)
        temperature = _temperature(file, temperature_c[number] if temperature_c else None)
        if len(files) > 1 and np.isnan(temperature).all():
            file.need("temperature", "temp")
        branch = file.find("branch", "branch|direction|mode|step|process")
        desorbing = np.full(len(content), np.nan)
        if named := branch or file.series():
            words = file.table.frame[named.header].cast(pl.String).str.to_lowercase()
            words = words.str.extract("^([ad])" if branch else r"\b([ad])(?:bs|ds|es)")
            desorbing = words.replace_strict({"a": 0.0, "d": 1.0}, default=None).to_numpy()
        parts.append([temperature, pressure, content, desorbing])
    if len(bases) > 1:
        raise CatalodeError(
            "Some files give hydrogen in wt% and others as H/M. Use one of the two."
        )
    temperature, pressure, content, desorbing = np.concatenate(parts, axis=1)
    labelled = None if np.isnan(desorbing).any() else desorbing > 0
    return analyse_isotherms(temperature, pressure, content, labelled, per_metal=bases.pop())


def _temperature(file: Signals, given: float | None) -> np.ndarray:
    """In °C for each row: from a column, from a name or a setting, or as given. Else NaN."""
    if logged := file.find("temperature", r"temp|^t(\b|_)"):
        if given is None or file.unit("temperature", logged, ["°C"]):
            stated = file.quantity("temperature", logged, "°C")
        else:
            stated = None
    else:
        stated = _named_temperature(file)
    if given is not None and stated is not None and abs(np.nanmedian(stated) - given) > 3:
        raise file.contradiction(f"{np.nanmedian(stated):g} °C", f"--temperature {given:g}")
    if given is None and stated is not None:
        return stated
    return np.full(file.table.frame.height, np.nan if given is None else given, float)


def _named_temperature(file: Signals) -> np.ndarray | None:
    """Where every series is named like `573 K des.`, or a setting gives it."""
    setting = file.stated.setting("(sample|isotherm|analysis)?temp(erature)?") or ""
    names = pl.repeat(setting, file.table.frame.height, eager=True)
    if series := file.series():
        names = file.table.frame[series.header].cast(pl.String) + " " + names
    number, unit = names.str.extract_groups(_TEMPERATURE).struct.unnest()
    celsius = number.cast(pl.Float64) - 273.15 * (unit == "K").cast(pl.Float64)
    return None if celsius.has_nulls() else celsius.to_numpy()


def _is_one_alloy(file: Signals) -> bool:
    """Whether the series' names differ only in temperature and branch."""
    series = file.series()
    names = file.table.frame[series.header].cast(pl.String) if series else pl.Series([""])
    rest = names.str.replace_all(rf"{_TEMPERATURE}|(?i:\b(?:abs|ads|des)\w*)", "")
    return rest.str.replace_all(r"[\W_]", "").n_unique() == 1


KIND = Kind(
    ("temperature", "pressure", "content", "branch"),
    ("temperature_c",),
    analyse,
    keeps_series=_is_one_alloy,
    most_files=100,
)
