"""Small operations on a sampled signal that several analyses share."""

import numpy as np


def in_order(x: np.ndarray, *signals: np.ndarray) -> list[np.ndarray]:
    """The points at which everything is finite, by rising x."""
    table = np.array([x, *signals], dtype=float)
    table = table[:, np.isfinite(table).all(axis=0)]
    return list(table[:, np.argsort(table[0], kind="stable")])


def sweeps(x: np.ndarray) -> np.ndarray:
    """For each reading, how often x has jumped back to go over its range again."""
    read = np.flatnonzero(np.isfinite(x))
    steps = np.diff(x[read])
    back = steps * np.sign(np.median(steps)) < -0.5 * np.ptp(x[read])
    count = np.searchsorted(read[1:][back], np.arange(len(x)), side="right")
    return count if np.bincount(count).min() >= 10 else 0 * count


def noise(y: np.ndarray) -> float:
    """The standard deviation of point-to-point scatter, which a smooth trend does not raise."""
    if len(y) < 5:
        return 0.0
    steps = np.abs(np.diff(y, 2))
    # Counts and rounded readings repeat so often that the median step can be zero.
    return float(1.4826 * np.median(steps) or steps.mean()) / np.sqrt(6)


def binned(bins: np.ndarray, *signals: np.ndarray) -> list[np.ndarray]:
    """Each signal's mean in every bin that holds a point, then the number of points there."""
    _, index, counts = np.unique(bins, return_inverse=True, return_counts=True)
    return [*(np.bincount(index, signal) / counts for signal in signals), counts]


def thinned(most: int, *signals: np.ndarray) -> list[np.ndarray]:
    """At most `most` points, each the mean of a run of neighbours."""
    size = len(signals[0])
    return binned(np.arange(size) // -(-size // most), *signals)[:-1]


def standard_errors(jacobian: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Of the parameters of a least-squares fit, taking the residuals as the noise."""
    scale = np.linalg.norm(jacobian, axis=0)
    scale[scale == 0] = 1
    variance = residuals @ residuals / max(len(residuals) - len(scale), 1)
    return np.sqrt(variance) * np.linalg.norm(np.linalg.pinv(jacobian / scale), axis=1) / scale
