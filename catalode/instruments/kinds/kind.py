"""What each kind of measurement tells the reader of its files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from catalode.instruments.columns import Signals
from catalode.instruments.settings import Settings
from catalode.readers.table import Column
from catalode.science.instruments.measurement import Measurement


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
    most_files: int = 1
    """That one measurement can have."""
    signal_word: str = "(?!)"
    """The pattern of what tells the names of one sample's files apart."""
    complete_each_other: Callable[[Signals, Signals], bool] | None = None
    """Whether two such files state that they are one measurement, where nobody has said so."""
