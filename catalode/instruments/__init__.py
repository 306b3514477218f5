"""The kinds of measurement. Each has a module whose `analyse` picks its columns from exports."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from catalode.errors import CatalodeError, unknown
from catalode.instruments.columns import Signals
from catalode.science.instruments.measurement import Measurement


@dataclass(frozen=True)
class Kind:
    roles: tuple[str, ...]
    most_files: int = 1


KINDS = {
    "uvvis": Kind(("wavelength", "signal"), most_files=2),
    "xrd": Kind(("angle", "intensity")),
    "nox": Kind(("time", "no", "no2", "nox")),
    "tas": Kind(("time", "signal")),
    "afm": Kind(("x", "y", "height")),
    "hydrogen": Kind(("time", "amount")),
    "pct": Kind(("temperature", "pressure", "content", "branch"), most_files=100),
}


def measure(
    kind: str,
    paths: Sequence[str | Path],
    *,
    columns: dict[str, str] | None = None,
    units: dict[str, str] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    **settings: Any,
) -> Measurement:
    """Analyse the files. The result's settings are enough to do so again."""
    if kind not in KINDS:
        raise unknown("kind of measurement", kind, KINDS)
    if not 1 <= len(paths) <= KINDS[kind].most_files:
        raise CatalodeError(f"{kind} takes 1 to {KINDS[kind].most_files} files, not {len(paths)}.")
    columns, units = columns or {}, units or {}
    for role in columns | units:
        if role not in KINDS[kind].roles:
            raise unknown(f"{kind} column role", role, KINDS[kind].roles)
    files = [replace(Signals.read(p, sheet, decimal), chosen=columns, units=units) for p in paths]
    result = import_module(f"{__name__}.{kind}").analyse(*files, **settings)
    reading = {"columns": columns, "units": units, "sheet": sheet, "decimal": decimal}
    stated = {"kind": kind} | reading | settings | result.settings
    result.settings = {name: value for name, value in stated.items() if value not in (None, {}, ())}
    return result
