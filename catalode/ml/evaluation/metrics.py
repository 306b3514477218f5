"""Scores, and how far to trust a difference between two of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri, stdtrit


def score(y: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Pooled MAE, RMSE and R²."""
    errors = predicted - y
    mean_square, variance = float(np.mean(errors**2)), float(np.var(y))
    return {
        "mae": float(np.mean(abs(errors))),
        "rmse": mean_square**0.5,
        "r2": 1 - mean_square / variance if variance else float("nan"),
    }


@dataclass(frozen=True)
class Mean:
    """The mean of a value over rows, where only whole groups are independent of each other."""

    value: float
    error: float
    """The standard error, by leaving out one group at a time."""
    groups: int

    @classmethod
    def of(cls, values: np.ndarray, groups: np.ndarray) -> Self:
        _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            return cls(float(values.mean()), float("inf"), 1)
        without = (values.sum() - np.bincount(group, values)) / (len(values) - sizes)
        return cls(
            float(values.mean()), float(np.sqrt((len(sizes) - 1) * without.var())), len(sizes)
        )

    def margin(self, confidence: float = 0.95) -> float:
        """Half the width of the confidence interval."""
        return self.error * float(stdtrit(max(self.groups - 1, 1), (1 + confidence) / 2))


def noise_floor(y: np.ndarray, replicates: np.ndarray) -> tuple[float, int] | None:
    """The MAE of a model that knew every true value, and the number of rows that say so.

    Two measurements of one thing differ by √2 times the error of one, if errors are normal.
    """
    order = np.lexsort((y, replicates))
    y, replicates = y[order], replicates[order]
    sizes = np.bincount(replicates)[replicates]
    rank = np.arange(len(y)) - np.searchsorted(replicates, replicates)
    repeated = sizes > 1
    if not repeated.any():
        return None
    # In a sorted set, the differences of all pairs add up to this weighted sum of its values.
    differences = 2 * (2 * rank - sizes + 1)[repeated] * y[repeated] / (sizes[repeated] - 1)
    return float(abs(differences.mean()) / np.sqrt(2)), int(repeated.sum())


def merged_noise_floor(counts: np.ndarray, ranges: np.ndarray) -> tuple[float, int] | None:
    """As `noise_floor`, where only the number and the range of each row's replicates are known."""
    repeated = counts > 1
    if not repeated.any():
        return None
    counts = counts[repeated]
    deviations = ranges[repeated] / (2 * ndtri((counts - 0.375) / (counts + 0.25)))
    return float(deviations.mean() * np.sqrt(2 / np.pi)), int(counts.sum())
