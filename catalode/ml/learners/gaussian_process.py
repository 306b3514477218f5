"""A Gaussian process with a length scale for each column, at any number of rows.

The covariance is a Matérn 3/2 kernel, plus a plane, plus what the rows of one group share. Its
settings climb the marginal likelihood of batches of rows, under a prior that draws each column's
relevance towards that of the others. scikit-learn's keeps a gradient matrix for each column, which
is too slow for the default model.

Atomic fractions take no part in distances. Each element has a slope instead, which drifts with the
other columns: what a substitution does in one family of alloys, it does in families like it.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack

from catalode.ml.fitted.kernels_and_networks import KernelSum, Linear, correlation, distance_blocks
from catalode.ml.learners import Sample

_EXACT_ROWS, _CENTRES = 5000, 1500
_ROBUST_ROWS, _ROBUST_ROUNDS = 2000, 3
# The likelihood overrates the differences between length scales, so only this power is kept.
_TRUST = 0.6
_JITTER = 1e-4
_RATE = 0.2


@dataclass(frozen=True)
class _Settings:
    stretch: np.ndarray
    slope_variance: np.ndarray
    signal: float
    noise: float
    group_offset: float
    group_signal: float

    @classmethod
    def from_logs(cls, logs: np.ndarray) -> _Settings:
        stretch, slope_variance = np.exp(logs[:-4]).reshape(2, -1)
        return cls(stretch, slope_variance, *np.exp(logs[-4:]).tolist())

    def covariance(
        self, x: np.ndarray, groups: np.ndarray, amounts: np.ndarray | None = None
    ) -> np.ndarray:
        sloped, stretched = x * np.sqrt(self.slope_variance), x * self.stretch
        covariance = sloped @ sloped.T.copy()
        for rows, squares in distance_blocks(stretched, stretched):
            alike, block = correlation("matern", squares), covariance[rows]
            if self.group_signal:
                together = groups[rows, None] == groups
                block[together] += self.group_offset + self.group_signal * alike[together]
            alike *= self.signal if amounts is None else self.signal + amounts[rows] @ amounts.T
            block += alike
        covariance.flat[:: len(x) + 1] += self.noise + _JITTER
        return covariance


def gaussian_process(
    sample: Sample, steps: int = 20, batch: int = 600, group_effects: bool = False
) -> KernelSum:
    """`steps` updates of the settings, each on at most `batch` rows."""
    rows, width = sample.x.shape
    apart = 0 < len(sample.fractions) < width
    fractions = sample.fractions if apart else sample.fractions[:0]
    others = np.delete(np.arange(width), fractions)
    tuned = _tune(replace(sample, x=sample.x[:, others]), steps, batch, group_effects)
    stretch, slope_variance = np.zeros(width), np.ones(width)
    stretch[others] = tuned.stretch**_TRUST * tuned.stretch.mean() ** (1 - _TRUST)
    slope_variance[others] = tuned.slope_variance
    settings = replace(tuned, stretch=stretch, slope_variance=slope_variance)
    if rows > _EXACT_ROWS:
        return _sparse(sample, settings)

    amounts = sample.x[:, fractions]
    covariance = settings.covariance(sample.x, sample.groups, amounts if apart else None)
    extra = np.zeros(rows)
    for _ in range(_ROBUST_ROUNDS if rows <= _ROBUST_ROWS else 1):
        noisy = covariance.copy()
        noisy.flat[:: rows + 1] += extra
        factor = cho_factor(noisy.T, lower=True, overwrite_a=True, check_finite=False)
        weights = cho_solve(factor, sample.y, check_finite=False)
        # As with Student's t noise, a row that the fit misses by far is taken to be noisier.
        extra = (weights * (settings.noise + extra)) ** 2 - settings.noise / 2
    mean = _posterior_mean(settings, sample.x, weights)
    return replace(mean, tilted=fractions, tilts=weights[:, None] * amounts) if apart else mean


def _posterior_mean(settings: _Settings, centres: np.ndarray, weights: np.ndarray) -> KernelSum:
    plane = Linear(settings.slope_variance * (centres.T @ weights))
    stretch = settings.stretch
    return KernelSum("matern", stretch, centres * stretch, settings.signal * weights, plane)


def _sparse(sample: Sample, settings: _Settings) -> KernelSum:
    """Regression of all rows on the kernels of some, with what groups share counted as noise."""
    centres = sample.x[sample.at_most(_CENTRES)]
    noise = settings.noise + settings.group_offset + settings.group_signal + _JITTER
    alone = replace(settings, noise=0, group_offset=0, group_signal=0)
    normal = noise * alone.covariance(centres, np.arange(len(centres)))
    moments = np.zeros(len(centres))
    for start in range(0, len(sample.y), _CENTRES):
        x, y = sample.x[start : start + _CENTRES], sample.y[start : start + _CENTRES]
        basis = (x * settings.slope_variance) @ centres.T
        for rows, squares in distance_blocks(x * settings.stretch, centres * settings.stretch):
            basis[rows] += settings.signal * correlation("matern", squares)
        normal += basis.T @ basis
        moments += y @ basis
    return _posterior_mean(settings, centres, np.linalg.solve(normal, moments))


def _tune(sample: Sample, steps: int, batch: int, group_effects: bool) -> _Settings:
    """Adam on the logarithms of the settings."""
    rows, width = sample.x.shape
    shared = -2.5 if group_effects else -np.inf
    start = [0.25 - np.log(width) / 2, -1.5 - np.log(width)]
    logs = np.array([*np.repeat(start, width), 0, -2.5, shared, shared])
    random = np.random.default_rng(sample.seed)
    mean, square = np.zeros(len(logs)), np.zeros(len(logs))
    for step in range(1, steps + 1):
        # Small batches are enough to get near.
        some = random.permutation(rows)[: int(batch * min(1, 0.3 + step / steps))]
        settings = _Settings.from_logs(logs)
        gradient = _gradient(settings, sample.x[some], sample.y[some], sample.groups[some])
        by_column = logs[:-4].reshape(2, width)
        gradient[:-4] -= (by_column - by_column.mean(axis=1, keepdims=True)).ravel()
        mean += 0.2 * (gradient - mean)
        square += 0.05 * (gradient**2 - square)
        rate = _RATE * min(1, 2.5 * (1 - step / (steps + 1)))
        logs += rate * mean / (1 - 0.8**step) / (np.sqrt(square / (1 - 0.95**step)) + 1e-6)
    return _Settings.from_logs(logs)


def _gradient(settings: _Settings, x: np.ndarray, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Of the log marginal likelihood, by the logarithm of each setting."""
    factor = lapack.dpotrf(settings.covariance(x, groups).T, lower=True, overwrite_a=True)[0]
    half = lapack.dpotri(factor, lower=True, overwrite_c=True)[0].T
    weights = half @ y + y @ half - half.diagonal() * y
    by_noise = weights @ weights - np.trace(half)

    # Each derivative is half the sum, over all pairs, of `surprise` times that of the covariance.
    single, weights = x.astype(np.float32), weights.astype(np.float32)
    stretched = single * settings.stretch.astype(np.float32)
    by_stretch, by_slope, by_signal = np.zeros(x.shape[1]), np.zeros(x.shape[1]), np.zeros(3)
    for rows, squares in distance_blocks(stretched, stretched):
        surprise = np.outer(weights[rows], weights)
        surprise -= half[rows]
        surprise -= half[:, rows].T
        surprise.ravel()[rows.start :: len(x) + 1] += half.diagonal()[rows]
        distances = np.sqrt(squares, out=squares)
        pull = surprise * np.exp(-distances)
        alike, together = pull * (1 + distances), groups[rows, None] == groups
        by_signal += alike.sum(), surprise[together].sum(), alike[together].sum()
        pull[together] *= 1 + settings.group_signal / settings.signal
        own = stretched[rows]
        by_stretch += ((pull @ stretched) * own).sum(axis=0) - pull.sum(axis=1) @ own**2
        by_slope += ((surprise @ single) * single[rows]).sum(axis=0)
    variances = [
        *(settings.slope_variance * by_slope),
        settings.signal * by_signal[0],
        settings.noise * by_noise,
        settings.group_offset * by_signal[1],
        settings.group_signal * by_signal[2],
    ]
    return np.append(settings.signal * by_stretch, np.array(variances) / 2)
