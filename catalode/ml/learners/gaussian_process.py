"""Gaussian process regression: at any number of rows, and for curves along a swept variable."""

from dataclasses import replace

import numpy as np

from catalode.ml.fitted.curve import Sum
from catalode.ml.fitted.kernels_and_networks import KernelSum
from catalode.ml.learners import Sample
from catalode.ml.learners.covariance import Covariance, row_means, solved
from catalode.ml.learners.find_curves import find_curves
from catalode.util.arguments import Names

_EXACT_ROWS, _CENTRES, _CURVE_ROWS = 5000, 1500, 6000
_ROBUST_ROWS, _ROBUST_ROUNDS = 2000, 3
# The likelihood overrates the differences between length scales, so only this power is kept.
_TRUST, _CURVE_TRUST = 0.6, 0.7
# Other curves lie this far away for a curve's own part, which is to say out of its reach.
_APART = 1e3


def gaussian_process(
    sample: Sample, steps: int = 20, batch: int = 600, group_effects: bool = False
) -> KernelSum:
    """One kernel and a plane. Its settings take `steps` updates, each on at most `batch` rows.

    Atomic fractions take no part in distances. Each element has a slope instead, which drifts with
    the other columns: what a substitution does in one family of alloys, it does in like families.
    With `group_effects`, the rows of a group also share an offset and a smooth departure.
    """
    rows, width = sample.x.shape
    apart = 0 < len(sample.fractions) < width
    fractions = sample.fractions if apart else sample.fractions[:0]
    others = np.delete(np.arange(width), fractions)
    tuned = _fit_covariance(replace(sample, x=sample.x[:, others]), steps, batch, group_effects)
    scales = np.zeros((len(tuned.scales), width))
    scales[-1], scales[:, others] = 1, tuned.scales
    covariance = replace(tuned, scales=scales)
    if rows > _EXACT_ROWS:
        return _sparse(sample, covariance)

    matrix, amounts = covariance.among(sample.x, sample.groups), sample.x[:, fractions]
    if apart:
        drift = Covariance(np.vstack([scales[0], np.zeros(width)]), np.ones(2))
        matrix += drift.between(sample.x, sample.x) * (amounts @ amounts.T.copy())
    noise, extra = covariance.variances[-1], np.zeros(rows)
    for _ in range(_ROBUST_ROUNDS if rows <= _ROBUST_ROWS else 1):
        noisy = matrix.copy()
        noisy.flat[:: rows + 1] += extra
        weights = solved(noisy, sample.y)
        # As with Student's t noise, a row that the fit misses by far is taken to be noisier.
        extra = (weights * (noise + extra)) ** 2 - noise / 2
    mean = covariance.posterior_mean(sample.x, weights)
    return replace(mean, tilted=fractions, tilts=weights[:, None] * amounts) if apart else mean


def _fit_covariance(sample: Sample, steps: int, batch: int, group_effects: bool) -> Covariance:
    rows, width = sample.x.shape
    stretch, slope = np.exp(0.25) / np.sqrt(width), np.exp(-1.5) / width
    kernels = [stretch, stretch, 0] if group_effects else [stretch]
    start = Covariance(
        np.outer([*kernels, slope], np.ones(width)), np.exp([0] + [-2.5] * len(kernels))
    )
    # Small batches are enough to get near.
    random, shares = np.random.default_rng(sample.seed), 0.3 + np.arange(1, steps + 1) / steps
    batches = [random.permutation(rows)[: int(batch * min(1, share))] for share in shares]
    tuned = start.tuned(sample.x, sample.y, sample.groups, batches)
    tuned.scales[:-1] = tuned.scales[:-1] ** _TRUST * row_means(tuned.scales[:-1]) ** (1 - _TRUST)
    return tuned


def _sparse(sample: Sample, covariance: Covariance) -> KernelSum:
    """Regression of all rows on the kernels of some, with what groups share counted as noise."""
    centres = sample.x[sample.at_most(_CENTRES)]
    noise = covariance.variances[1:].sum() + covariance.jitter
    prior = covariance.between(centres, centres) + covariance.jitter * np.eye(len(centres))
    normal, moments = noise * prior, np.zeros(len(centres))
    for start in range(0, len(sample.y), _CENTRES):
        basis = covariance.between(sample.x[start : start + _CENTRES], centres)
        normal += basis.T @ basis
        moments += sample.y[start : start + _CENTRES] @ basis
    return covariance.posterior_mean(centres, np.linalg.solve(normal, moments))


def curve_process(sample: Sample, along: Names = (), steps: int = 30, batch: int = 600) -> Sum:
    """Three kernels: a broad trend, what near relatives share, and each curve's own departure.

    The last keeps ten points of one odd curve from counting as ten witnesses to how its neighbours
    behave.
    """
    swept, curves = find_curves(sample, along)
    rows, width = sample.x.shape
    others = np.delete(np.arange(width), swept)
    scales = np.outer([*np.exp([-0.7, 0.6, -0.7]), 0], np.full(width, width**-0.5))
    scales[:-1, swept[0]] = 1
    start = Covariance(scales, np.exp([0, -1.5, -3, -4]), shared=2, jitter=1e-3)
    random, recipes, batches = np.random.default_rng(sample.seed), sample.x[:, others], []
    for _ in range(steps):
        # A batch leans towards one neighbourhood, or it would hold too few near relatives.
        nearness = ((recipes - recipes[random.integers(rows)]) ** 2).sum(axis=1).argsort().argsort()
        batches.append(np.argsort(0.7 * nearness / rows + random.random(rows))[:batch])
    tuned = start.tuned(sample.x.astype(np.float32), sample.y, curves, batches, others)
    logs = np.log(tuned.scales[:2, others])
    tuned.scales[:2, others] = np.exp(_CURVE_TRUST * logs + (1 - _CURVE_TRUST) * row_means(logs))
    tuned.scales[2, others] = _APART

    kept = sample.at_most(_CURVE_ROWS)
    weights = solved(tuned.among(sample.x[kept], curves[kept]), sample.y[kept])
    return Sum([tuned.posterior_mean(sample.x[kept], weights, kernel) for kernel in range(3)])
