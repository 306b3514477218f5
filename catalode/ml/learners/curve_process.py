"""A Gaussian process for a table with a swept variable, such as temperature.

A curve is the sum of three smooth parts: a broad trend, what it shares with its near relatives, and
a departure of its own. Each is a Matérn 3/2 kernel with its own length scales. The last keeps ten
points of one odd curve from counting as ten witnesses to how its neighbours behave.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack

from catalode.ml.fitted.curve import Sum
from catalode.ml.fitted.kernels_and_networks import KernelSum, Linear, correlation, distance_blocks
from catalode.ml.learners import Sample
from catalode.ml.learners.find_curves import find_curves

_MOST_ROWS = 6000
# Logarithms to start from: the stretch of the trend and of the relatives, and the variances.
_STRETCHES, _VARIANCES = [-0.7, 0.6], [0, -1.5, -3, -4]
# Other curves lie this far away for a curve's own part, which is to say out of its reach.
_APART = 1e3
# The likelihood overrates the differences between length scales, so only this power is kept.
_TRUST = 0.7
_JITTER = 1e-3


def curve_process(
    sample: Sample, along: Sequence[str] = (), steps: int = 30, batch: int = 600
) -> Sum:
    """`steps` updates of the settings, each on at most `batch` rows."""
    swept, curves = find_curves(sample, along)
    others = np.delete(np.arange(sample.x.shape[1]), swept)
    logs, variances = _tune(sample, swept, curves, steps, batch)
    logs[:, others] *= _TRUST
    logs[:, others] += (1 / _TRUST - 1) * _mean(logs[:, others])
    stretches = np.exp(logs)
    stretches[-1, others] = _APART

    rows = sample.at_most(_MOST_ROWS)
    x, covariance = sample.x[rows], np.zeros((len(rows), len(rows)))
    for stretch, variance in zip(stretches, variances, strict=False):
        for block, squares in distance_blocks(x * stretch, x * stretch):
            # Capped, since an exponential that underflows is slow.
            covariance[block] += variance * correlation("matern", np.minimum(squares, 900))
    covariance.flat[:: len(rows) + 1] += variances[-1] + _JITTER
    factor = cho_factor(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    weights = cho_solve(factor, sample.y[rows], check_finite=False)
    flat = Linear(np.zeros(x.shape[1]))
    parts = zip(stretches, variances, strict=False)
    return Sum(
        [KernelSum("matern", by, x * by, variance * weights, flat) for by, variance in parts]
    )


def _tune(
    sample: Sample, swept: list[int], curves: np.ndarray, steps: int, batch: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each part's log stretches, and the variances, by Adam on the marginal likelihood."""
    rows, width = sample.x.shape
    others = np.delete(np.arange(width), swept)
    start = np.repeat([*_STRETCHES, _STRETCHES[0]], width).reshape(3, width) - np.log(width) / 2
    start[:, swept[0]] = 0
    logs, random = np.append(start, _VARIANCES), np.random.default_rng(sample.seed)
    mean, square = np.zeros((2, len(logs)))
    x, recipes = sample.x.astype(np.float32), sample.x[:, others]
    for step in range(1, steps + 1):
        # A batch leans towards one neighbourhood, or it would hold too few near relatives.
        nearness = ((recipes - recipes[random.integers(rows)]) ** 2).sum(axis=1).argsort().argsort()
        some = np.argsort(0.7 * nearness / rows + random.random(rows))[:batch]
        by_column = logs[: start.size].reshape(start.shape)
        stretches, variances = np.exp(by_column, dtype=np.float32), np.exp(logs[start.size :])
        by_stretch, by_variance = _gradient(
            x[some], sample.y[some], curves[some], stretches, variances
        )
        by_stretch[:, others] -= by_column[:, others] - _mean(by_column[:, others])
        gradient = np.append(by_stretch, by_variance)
        mean += 0.2 * (gradient - mean)
        square += 0.05 * (gradient**2 - square)
        rate = (
            0.2 * min(1, 2.5 * (1 - step / (steps + 1))) * (1 - 0.95**step) ** 0.5 / (1 - 0.8**step)
        )
        logs += rate * mean / (np.sqrt(square) + 1e-6)
    return logs[: start.size].reshape(start.shape), np.exp(logs[start.size :])


def _gradient(
    x: np.ndarray, y: np.ndarray, curves: np.ndarray, stretches: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of the log marginal likelihood, by the logarithm of each stretch and of each variance."""
    decays, kernels = np.empty((2, len(stretches), len(y), len(y)), np.float32)
    for part, stretch in enumerate(stretches):
        for block, squares in distance_blocks(x * stretch, x * stretch):
            distances = np.sqrt(squares, out=squares)
            decays[part, block] = np.exp(-distances) * float(variances[part])
            if part == len(stretches) - 1:
                decays[part, block] *= curves[block, None] == curves
            kernels[part, block] = decays[part, block] * (1 + distances)
    covariance = kernels.sum(axis=0, dtype=float)
    covariance.flat[:: len(y) + 1] += variances[-1] + _JITTER
    half = lapack.dpotri(lapack.dpotrf(covariance.T, lower=True)[0], lower=True)[0]
    inverse = (half + np.tril(half, -1).T).astype(np.float32)
    weights = inverse @ y.astype(np.float32)
    surprise = np.outer(weights, weights) - inverse
    pulls = surprise * decays
    by_stretch = [((pull @ x) * x).sum(axis=0) - pull.sum(axis=1) @ x**2 for pull in pulls]
    by_part = kernels.reshape(len(kernels), -1) @ surprise.ravel()
    return by_stretch * stretches**2, np.append(by_part, np.trace(surprise) * variances[-1]) / 2


def _mean(logs: np.ndarray) -> np.ndarray:
    return logs.sum(axis=1, keepdims=True) / max(logs.shape[1], 1)
