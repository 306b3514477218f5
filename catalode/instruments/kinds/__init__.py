"""The kinds of measurement. Each one's module picks its columns, and hands them to its analysis."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from catalode.errors import unknown

if TYPE_CHECKING:
    import numpy as np

    from catalode.instruments.columns import Signals
    from catalode.instruments.settings import Settings
    from catalode.readers.table import Column
    from catalode.science.instruments.measurement import Measurement

KINDS = ("uvvis", "xrd", "nox", "tas", "afm", "hydrogen", "pct")


@dataclass(frozen=True)
class Kind:
    roles: tuple[str, ...]
    settings: tuple[str, ...]
    analyse: Callable[[Sequence[Signals], Settings], Measurement]
    readings: Callable[[Signals, Settings], list[Column]] | None = None
    """For a kind with two roles, the second one's column for each sample."""
    sweep: Callable[[Signals], np.ndarray] | None = None
    """The x of a scan, which a second scan would go over again."""
    keeps_series: Callable[[Signals], bool] | None = None
    """Whether a file's series are parts of one measurement."""
    belong_together: Callable[[Sequence[Signals], Settings], bool] | None = None
    """Whether several files are one measurement."""


def kind_named(name: str) -> Kind:
    """Only that kind's analysis is imported."""
    match name:
        case "uvvis":
            from catalode.instruments.kinds.uvvis import KIND
        case "xrd":
            from catalode.instruments.kinds.xrd import KIND
        case "nox":
            from catalode.instruments.kinds.nox import KIND
        case "tas":
            from catalode.instruments.kinds.tas import KIND
        case "afm":
            from catalode.instruments.kinds.afm import KIND
        case "hydrogen":
            from catalode.instruments.kinds.hydrogen import KIND
        case "pct":
            from catalode.instruments.kinds.pct import KIND
        case _:
            raise unknown("kind of measurement", name, KINDS)
    return KIND
