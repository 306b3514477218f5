"""What the errors of one group's rows have in common, and so what a few of them say of the rest.

On the link's scale, the errors of an unseen group are a Student-t process: an offset, a stretch of
the model's own differences, parts that like rows share, and noise. All arrays may have leading
axes, along which many groups are worked at once.
"""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

MOST_RUNS = 500

_PARTS = 5
# Degrees of freedom, both of a group's scatter and of one run's noise.
_TAILS = 4
# The chance that a rig is unlike any group seen, and its offset's variance over that of all errors.
_STRANGE, _STRANGE_VARIANCE = 0.05, 9
# How much two kinds of catalyst share on one rig, where only whole kinds were ever left out.
_SHARED = 0.5
# The stretch stops growing this many standard deviations from the mean prediction.
_FARTHEST = 3
# Variances are learned from about this many sets of this many rows of one group.
_SETS, _SET_SIZE, _FEWEST_SETS = 300, 8, 3
# Without evidence the parts are of one size: each logarithm is held to their mean this firmly.
_STIFFNESS = 0.5
_REWEIGHTINGS = 3


@dataclass(frozen=True)
class Runs:
    predicted: np.ndarray
    """On the link's scale, as `errors` are."""
    points: np.ndarray
    """Each row's place among the model's features."""
    kinds: np.ndarray
    """Equal for rows that could be of one group, as far as their features tell."""
    errors: np.ndarray
    """Measured less predicted. Zero for rows that are still to be measured."""

    @classmethod
    def without_features(cls, predicted: np.ndarray, errors: np.ndarray) -> Self:
        return cls(predicted, np.zeros((len(errors), 0)), np.zeros(len(errors)), errors)

    def __getitem__(self, places: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[places] for field in fields(self)))


@dataclass(frozen=True)
class Effects:
    variances: np.ndarray
    """Of the offset, the stretch, and what rows share over a short, a middle and a long way."""
    noise: float
    centre: float
    spread: float
    """The mean and the standard deviation of the predictions."""
    length: float = 1
    """The usual distance between two rows of a group."""

    @classmethod
    def learn(cls, runs: Runs, groups: np.ndarray) -> Self:
        """By maximum likelihood, from out-of-fold rows. Groups of one row give only noise."""
        size = float(np.mean(runs.errors**2)) or 1e-24
        scale = float(runs.predicted.mean()), float(runs.predicted.std()) or 1.0
        places = _sets_of(groups)
        if len(places) < _FEWEST_SETS:
            return cls(np.zeros(_PARTS), size, *scale)
        sets, real = runs[places], places >= 0
        pairs = real[:, :, None] & real[:, None, :]
        apart = _distances(sets.points, sets.points)[pairs]
        length = float(np.median(apart[apart > 1e-3])) if (apart > 1e-3).any() else 1.0
        parts = cls(np.ones(_PARTS), 1, *scale, length)._parts(sets, sets)
        found = size * _likeliest(parts * pairs, sets.errors * real / size**0.5, real)
        return cls(found[:-1], float(found[-1]), *scale, length)

    @classmethod
    def of_line(cls, runs: Runs, stretch: float) -> Self:
        """Any offset, and a stretch of this variance: for runs that no training group speaks of."""
        spread, size = float(runs.predicted.std()) or 1.0, float(np.mean(runs.errors**2)) or 1e-24
        variances = np.pad([1e3 * size, stretch * spread**2], (0, _PARTS - 2))
        noise = float(runs.errors.var()) + 1e-9 * variances.sum()
        return cls(variances, noise, float(runs.predicted.mean()), spread)

    def update(self, given: Runs, new: Runs) -> tuple[np.ndarray, np.ndarray]:
        """What to add to each new row's prediction, and the factor by which its doubt changes."""
        among, across = (
            np.tensordot(self.variances, self._parts(it, given), 1) for it in (given, new)
        )
        before = self.variances.sum() + self.variances[1] * (self._level(new) ** 2 - 1) + self.noise
        strange = _STRANGE_VARIANCE * (self.variances.sum() + self.noise)
        (shift, doubt, usual), (other_shift, other_doubt, other) = (
            _posterior(among + extra, across + extra, before + extra, self.noise, given.errors)
            for extra in (0, strange)
        )
        odds = other - usual + np.log(_STRANGE / (1 - _STRANGE))
        chance = (1 + np.tanh(odds / 2)) / 2
        gap = other_shift - shift
        after = doubt + chance * (other_doubt - doubt + (1 - chance) * gap**2)
        return shift + chance * gap, np.sqrt(after / before)

    def _level(self, runs: Runs) -> np.ndarray:
        return np.clip((runs.predicted - self.centre) / self.spread, -_FARTHEST, _FARTHEST)

    def _parts(self, first: Runs, second: Runs) -> np.ndarray:
        """For each variance, the correlation that it brings to each pair of rows."""
        apart = _distances(first.points, second.points) / self.length
        parts = [
            np.ones_like(apart),
            self._level(first)[..., :, None] * self._level(second)[..., None, :],
            np.exp(-2 * apart),
            np.exp(-(apart**2) / 2),
            (1 + apart / 2) * np.exp(-apart / 2),
        ]
        alike = first.kinds[..., :, None] == second.kinds[..., None, :]
        return np.stack(parts) * np.where(alike, 1, _SHARED)


def rows_by_group(groups: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)


def draw_sets(groups: list[np.ndarray], counts: np.ndarray, size: int) -> np.ndarray:
    """For each group, so many random sets of its rows. A set that falls short is padded with -1."""
    random, sets = np.random.default_rng(0), np.full((counts.sum(), size), -1)
    for places, group in zip(sets, np.repeat(np.arange(len(groups)), counts), strict=True):
        rows = groups[group]
        places[: len(rows)] = random.choice(rows, min(size, len(rows)), replace=False)
    return sets


def _sets_of(groups: np.ndarray) -> np.ndarray:
    """Sets to learn from. A large group gives more of them, but less than in proportion."""
    several = [rows for rows in rows_by_group(groups) if len(rows) > 1]
    several = several[:: 1 + len(several) // (2 * _SETS)]
    sizes = np.array([len(rows) for rows in several])
    counts = np.ceil(np.minimum(_SETS * sizes**0.5 / np.sum(sizes**0.5), 2 * sizes / _SET_SIZE))
    return draw_sets(several, np.where(sizes > _SET_SIZE, counts, 1).astype(int), _SET_SIZE)


def _distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    squares = (first**2).sum(axis=-1)[..., :, None] + (second**2).sum(axis=-1)[..., None, :]
    return np.sqrt(np.maximum(squares - 2 * first @ second.swapaxes(-1, -2), 0))


def _evidence(
    covariance: np.ndarray, errors: np.ndarray, count: Any
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The inverse covariance, the errors' weights, their scatter and their log likelihood."""
    inverse = np.linalg.inv(covariance)
    weights = (inverse @ errors[..., None])[..., 0]
    squares = (weights * errors).sum(axis=-1)
    deviance = np.linalg.slogdet(covariance)[1] + (_TAILS + count) * np.log1p(squares / _TAILS)
    return inverse, weights, (_TAILS + squares) / (_TAILS + count), -deviance / 2


def _likeliest(parts: np.ndarray, errors: np.ndarray, real: np.ndarray) -> np.ndarray:
    """The variance of each part, and last of the noise, for errors with a mean square of one."""
    from scipy.optimize import minimize

    eye = np.eye(real.shape[1])
    noise, padding = eye * real[:, :, None], eye * ~real[:, :, None]
    flat = np.concatenate([parts, noise[None]]).reshape(_PARTS + 1, -1)

    def loss(logs: np.ndarray) -> tuple[float, np.ndarray]:
        covariance = (np.exp(logs) @ flat).reshape(noise.shape) + padding
        inverse, weights, scatter, likelihood = _evidence(covariance, errors, real.sum(axis=1))
        slopes = inverse - weights[:, :, None] * weights[:, None, :] / scatter[:, None, None]
        uneven = np.append(logs[:-1] - logs[:-1].mean(), 0)
        gradient = np.exp(logs) * (flat @ slopes.ravel()) / 2 + _STIFFNESS * uneven
        return (_STIFFNESS * uneven @ uneven / 2 - likelihood.sum()) / len(real), gradient / len(
            real
        )

    limits = [(-9, 3)] * _PARTS + [(-5, 3)]
    start, options = np.full(_PARTS + 1, np.log(0.1)), {"maxiter": 40, "ftol": 1e-5}
    return np.exp(minimize(loss, start, jac=True, bounds=limits, options=options).x)


def _posterior(
    among: np.ndarray, across: np.ndarray, before: np.ndarray, noise: float, errors: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The new rows' mean error and its variance, and the log likelihood of the given `errors`.

    A given run that the others contradict is taken to be noisier, and so counts for less.
    """
    count = errors.shape[-1]
    eye, noises = np.eye(count), np.full(errors.shape, noise)
    inverse, weights, scatter, likelihood = _evidence(among + noise * eye, errors, count)
    for _ in range(_REWEIGHTINGS):
        squares = noises + noises**2 * (weights**2 - np.einsum("...ii->...i", inverse))
        noises = (_TAILS * noise + squares) / (_TAILS + 1)
        inverse, weights, scatter, _ = _evidence(among + noises[..., None] * eye, errors, count)
    left = np.maximum(before - ((across @ inverse) * across).sum(axis=-1), noise)
    return (across @ weights[..., None])[..., 0], left * scatter[..., None], likelihood[..., None]
