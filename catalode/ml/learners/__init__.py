"""A learner takes a `Sample` and its parameters, and gives a `Fitted`."""

import importlib
import math
import re
import threading
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import numpy as np

from catalode.errors import CatalodeError

_IMPORTING = threading.RLock()
_OPENMP_REMEDIES = {
    "libomp": "On macOS, run: brew install libomp",
    "libgomp": "On Debian or Ubuntu, run: apt install libgomp1",
}


@dataclass(frozen=True)
class Sample:
    """Training rows, standardised and with no gaps."""

    x: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    """Each row's group, numbered from zero."""
    monotone: np.ndarray
    """For each column: 1 if the target may only rise with it, -1 if only fall, else 0."""
    seed: int
    fractions: np.ndarray = field(default_factory=lambda: np.array([], np.intp))
    """The places of any columns that hold atomic fractions, and were left as they are."""
    names: list[str] = field(default_factory=list)
    """What each column is called, where that is known."""
    effort: float = 1
    """The share of its steps that an iterative learner takes. Few rows are learned in few."""
    measured: np.ndarray | None = None
    """The values that `y` stands for, before any link. None if it is a residual."""
    sources: np.ndarray | None = None
    """Equal for the columns that come from one feature."""

    def siblings(self) -> np.ndarray:
        """For each column, how many its feature has."""
        if self.sources is None:
            return np.ones(self.x.shape[1])
        return np.bincount(self.sources)[self.sources].astype(float)

    def steps(self, full: int) -> int:
        return math.ceil(full * self.effort)

    def at_most(self, rows: int) -> np.ndarray:
        """The places of all rows, or of a random choice for a learner that cannot take more."""
        return np.sort(np.random.default_rng(self.seed).permutation(len(self.y))[:rows])


def library(name: str) -> ModuleType:
    """Import on first use. Folds run in threads, and two at once can leave a package half made."""
    with _IMPORTING:
        try:
            return importlib.import_module(name)
        except (OSError, ValueError) as error:  # XGBoost's own error is a ValueError.
            if not (found := re.search("|".join(_OPENMP_REMEDIES), str(error))):
                raise
            raise CatalodeError(
                f"{name} cannot be loaded, because the OpenMP library is missing. "
                f"{_OPENMP_REMEDIES[found[0]]}"
            ) from error


def only(name: str, parameters: dict[str, Any], **supported: tuple) -> None:
    """Refuse a setting whose fitted form Catalode cannot store."""
    for key, values in supported.items():
        if parameters.get(key, values[0]) not in values:
            raise CatalodeError(f"{name} supports only {key} = {' or '.join(map(str, values))}.")
