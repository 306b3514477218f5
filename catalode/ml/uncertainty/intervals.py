"""Conformal intervals, from the errors made on groups that the model had not seen.

An interval is the prediction plus and minus a width, on the link's scale. The width follows a
row's `doubts`: its distance from the training rows, the disagreement of the members, and the errors
that were made on its nearest training rows.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from catalode.ml.features.target_transform import Link

LEVEL = 0.9

# A width grows as a power of each doubt. However the errors fall, it does grow with distance.
_LEAST_POWERS, _MOST_POWER = np.array([0.25, 0.0, 0.0]), 1.0
_STIFFNESS, _ROUNDS = 3.0, 12


@dataclass(frozen=True)
class Intervals:
    usual: np.ndarray
    """The typical size of each doubt."""
    powers: np.ndarray
    width: float

    @classmethod
    def calibrate(cls, errors: np.ndarray, doubts: np.ndarray, groups: np.ndarray) -> Self:
        """From out-of-fold absolute errors on the link's scale, with a row of doubts for each."""
        means = doubts.mean(axis=0)
        flat = cls(np.where(means > 0, means, 1), np.zeros(doubts.shape[1]), 1)
        _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        weights = sizes[group] ** -0.5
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
        return cls(shaped.usual, shaped.powers, _quantile(errors / shaped.widths(doubts), group))

    def widths(self, doubts: np.ndarray) -> np.ndarray:
        return self.width * np.exp(self._logs(doubts) @ self.powers)

    def around(
        self, predictions: np.ndarray, doubts: np.ndarray, link: Link
    ) -> tuple[np.ndarray, np.ndarray]:
        centres, widths = link.forward(predictions), self.widths(doubts)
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


def _quantile(scores: np.ndarray, group: np.ndarray) -> float:
    """The conformal quantile. Rows of a group miss together, so they count as fewer."""
    misses = (scores > np.quantile(scores, LEVEL)) - (1 - LEVEL)
    variance = (np.bincount(group, misses) ** 2).sum() / len(scores) ** 2
    independent = min(len(scores), LEVEL * (1 - LEVEL) / max(variance, 1e-12))
    level = min(LEVEL * (1 + 1 / independent), 1)
    return float(np.quantile(scores, level, method="inverted_cdf"))
