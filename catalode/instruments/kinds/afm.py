"""A height map, exported as a matrix or as x, y and z columns."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from catalode.errors import CatalodeError
from catalode.instruments.columns import Signals
from catalode.instruments.kinds.kind import Kind
from catalode.instruments.settings import Settings
from catalode.readers.table import Column
from catalode.schema.units.convert import convert
from catalode.science.instruments.afm import analyse_map
from catalode.science.instruments.measurement import Measurement


def analyse(files: Sequence[Signals], settings: Settings) -> Measurement:
    file, size_um = files[0], settings.size_um
    height, size = _points(file) if len(file.table.columns) == 3 else _matrix(file)
    if min(height.shape) < 4:
        raise CatalodeError(
            f"{file.table.where()} is no height map. Export a matrix, or x, y and z columns."
        )
    if size_um and size and not np.allclose(size, (size_um[0], size_um[-1]), rtol=0.02):
        raise file.contradiction(f"a size of {size[0]:g} by {size[1]:g} µm", "--size")
    size = (size_um[0], size_um[-1]) if size_um else size
    result = analyse_map(height, size, **settings.given("level"))
    result.settings["size_um"] = size and list(size)
    return result


def _matrix(file: Signals) -> tuple[np.ndarray, tuple[float, float] | None]:
    """Heights in nm and size in µm, with the settings that Gwyddion writes above a matrix."""
    stated = dict(
        re.findall(
            r"(?im)^\W*(width|height|value units)\s*[:=]\s*(.*?)[\s,;]*$", file.preamble.lower()
        )
    )
    unit = file.unit("height", Column("", 0), ["nm"], stated.get("value units"))
    if unit is None:
        raise CatalodeError(
            f"{file.table.where()} states no unit. Give it, as in --unit height=nm."
        )
    sides = [
        re.fullmatch(r"(\d+(?:[.,]\d+)?(?:e-?\d+)?)\s*(\w?m)", stated.get(side, ""))
        for side in ("width", "height")
    ]
    size = [convert(float(side[1].replace(",", ".")), side[2], "µm") for side in sides if side]
    return file.grid() * convert(1, unit, "nm"), (size[0], size[-1]) if size else None


def _points(file: Signals) -> tuple[np.ndarray, tuple[float, float] | None]:
    x, y = (
        file.quantity(role, file.need(role, rf"^{role}\b|^{role}_", position), "µm")
        for position, role in enumerate("xy")
    )
    z = file.quantity("height", file.need("height", r"^z\b|^z_|height", 2), "nm")
    xs, ys = np.unique(x), np.unique(y)
    if len(xs) * len(ys) != len(z) or min(len(xs), len(ys)) < 2 or np.isnan(z).any():
        raise CatalodeError(f"{file.table.where()}: x and y do not fill a rectangular grid.")
    width, length = (np.ptp(side) * len(side) / (len(side) - 1) for side in (xs, ys))
    return z[np.lexsort((x, y))].reshape(len(ys), len(xs)), (width, length)


KIND = Kind(("x", "y", "height"), ("size_um", "level"), analyse)
