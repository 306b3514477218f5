"""A transient absorption export: the change in optical density against time."""

from __future__ import annotations

import re
from collections.abc import Sequence

from catalode.errors import CatalodeError
from catalode.instruments.columns import TIME, Signals, stem
from catalode.instruments.kinds.kind import Kind
from catalode.instruments.settings import Settings
from catalode.readers.table import Column
from catalode.schema.units.parse import plain
from catalode.science.instruments.measurement import Measurement
from catalode.science.instruments.transient import analyse_decay

_VOLTS = r"volts?\W*$|[(\[]m?v[)\]]$"


def readings(file: Signals, settings: Settings) -> list[Column]:
    headed = file.headed(r"o\.?d\b|abs|δa|\bda\b|delta|signal")
    columns = [it for it in headed if it in file.number_columns] or file.beside("signal", TIME)
    _refuse_volts(file, columns[0])
    return columns


def analyse(files: Sequence[Signals], settings: Settings) -> Measurement:
    (file,) = files
    column = file.need("signal", "")
    _refuse_volts(file, column)
    stated = _in_mod(stem(file.label(column))) or _in_mod(file.stated.signal or "")
    given = _in_mod(file.units.get("signal", ""))
    if stated and given and stated != given:
        raise file.contradiction(f'"{column.header}"', f"--unit signal={file.units['signal']}")
    if not (scale := given or stated):
        raise CatalodeError(
            f"{file.table.where(None, column.header)} states no unit. "
            "Give --unit signal=OD or --unit signal=mOD."
        )
    return analyse_decay(file.time("s"), scale * file.numbers(column))


def _in_mod(label: str) -> float | None:
    """The unit that ends a label, in mΔOD."""
    unit = r"(?<![a-z])([mµμu]?) ?(?:δ|d|delta ?)?(?:o\.?d|abs|a)(?![a-z])\W*$"
    found = re.search(unit, plain(label).lower())
    return {"": 1e3, "m": 1}.get(found[1], 1e-3) if found else None


def _refuse_volts(file: Signals, column: Column) -> None:
    if re.search(_VOLTS, stem(file.label(column)).lower()):
        raise CatalodeError(
            f"{file.table.where(None, column.header)} is the detector's voltage, and no change in "
            "optical density. Export ΔOD."
        )


KIND = Kind(("time", "signal"), (), analyse, readings)
