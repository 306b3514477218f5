"""Conformal intervals, from the errors made on groups that the model had not seen.

An interval is the prediction plus and minus a width, on the link's scale. The width follows a
row's `doubts`: its distance from the training rows, the disagreement of the members, and the errors
that were made on its nearest training rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from catalode.ml.features.target_transform import Link

LEVEL = 0.9

# A width grows as a power of each doubt. However the errors fall, it does grow with distance.
_LEAST_POWERS, _MOST_POWER = np.array([0.25, 0.0, 0.0]), 1.0
_STIFFNESS, _ROUNDS = 3.0, 12


@dataclass(frozen=True)
class Misses:
    """Out-of-fold absolute errors on the link's scale, each with its doubts and its group."""

    errors: np.ndarray
    doubts: np.ndarray
    groups: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.errors[rows], self.doubts[rows], self.groups[rows])


@dataclass(frozen=True)
class Intervals:
    usual: np.ndarray
    """The typical size of each doubt."""
    powers: np.ndarray
    width: float

    @classmethod
    def calibrate(cls, trials: Sequence[Misses]) -> Self:
        """Intervals that hold in each of these ways of leaving rows out, shaped by the last."""
        errors, doubts, groups = trials[-1].errors, trials[-1].doubts, trials[-1].groups
        weights = np.bincount(groups)[groups] ** -0.5
        means = doubts.mean(axis=0)
        flat = cls(np.where(means > 0, means, 1), np.zeros(doubts.shape[1]), 1)
        logs = flat._logs(doubts)
        logs -= np.average(logs, axis=0, weights=weights)
        # Gamma regression of the errors on the doubts, with each power held a little to zero.
        normal = (logs.T * weights) @ logs + _STIFFNESS * np.eye(logs.shape[1])
        powers = flat.powers
        for _ in range(_ROUNDS):
            left = errors * np.exp(-logs @ powers) + 1e-300
            pull = (logs.T * weights) @ (left / np.average(left, weights=weights) - 1)
            powers = powers + 0.7 * np.linalg.solve(normal, pull - _STIFFNESS * powers)
            powers = np.clip(powers, -_MOST_POWER, _MOST_POWER)
        shaped = cls(flat.usual, np.clip(powers, _LEAST_POWERS, _MOST_POWER), 1)
        needed = (
            conformal_quantile(it.errors / shaped.widths(it.doubts), it.groups) for it in trials
        )
        return cls(shaped.usual, shaped.powers, max(needed))

    def widths(self, doubts: np.ndarray) -> np.ndarray:
        return self.width * np.exp(self._logs(doubts) @ self.powers)

    def around(
        self,
        predictions: np.ndarray,
        doubts: np.ndarray,
        link: Link,
        factor: np.ndarray | float = 1,
    ) -> tuple[np.ndarray, np.ndarray]:
        centres, widths = link.forward(predictions), factor * self.widths(doubts)
        lower, upper = link.bound(centres - widths), link.bound(centres + widths)
        return np.minimum(lower, predictions), np.maximum(upper, predictions)

    def _logs(self, doubts: np.ndarray) -> np.ndarray:
        distance, disagreement, nearby = (doubts / self.usual).T
        # The farther away the nearest rows are, the less their errors say.
        nearby = 1 + (nearby - 1) / (1 + distance / 4)
        return np.log(0.5 + np.column_stack([distance, disagreement, nearby]))


def doubts_of(distance: np.ndarray, disagreement: np.ndarray, nearby: np.ndarray) -> np.ndarray:
    """`nearby` holds, for each row, the out-of-fold errors of its nearest training rows."""
    return np.column_stack([distance, disagreement, nearby.mean(axis=1)])


def errors_of(y: np.ndarray, predictions: np.ndarray, link: Link) -> np.ndarray:
    return abs(link.forward(y) - link.forward(predictions))


def conformal_quantile(
    scores: np.ndarray, groups: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """What nine new scores in ten stay under. A group's rows miss together, so count as fewer."""
    weights = np.ones(len(scores)) if weights is None else weights

    def quantile(level: float) -> float:
        return float(np.quantile(scores, level, method="inverted_cdf", weights=weights))

    misses = weights * ((scores > quantile(LEVEL)) - (1 - LEVEL))
    variance = (np.bincount(groups, misses) ** 2).sum() / weights.sum() ** 2
    independent = min(len(scores), LEVEL * (1 - LEVEL) / max(variance, 1e-12))
    return quantile(min(LEVEL * (1 + 1 / independent), 1))
