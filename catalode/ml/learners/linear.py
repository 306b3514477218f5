"""Linear models. Ridge and lasso choose their penalty on the training rows unless given one."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from catalode.ml.evaluation.folds import draw_folds, splits
from catalode.ml.fitted.kernels_and_networks import Clipped, KernelSum, Linear, correlation
from catalode.ml.learners import Sample, library

# How far the kernel may bend the plane, against the slope of one column.
_BUMP_HEIGHT = 20
_NEGLIGIBLE = 1e-4
_sklearn = partial(library, "sklearn.linear_model")


def linear(sample: Sample, **parameters: Any) -> Linear:
    return _plane(_sklearn().LinearRegression, sample, {"tol": 1e-6} | parameters)


def ridge(sample: Sample, **parameters: Any) -> Linear:
    if "alpha" in parameters:
        return _plane(_sklearn().Ridge, sample, parameters)
    return _plane(_sklearn().RidgeCV, sample, {"alphas": np.logspace(-2, 4, 13)} | parameters)


def lasso(sample: Sample, **parameters: Any) -> Linear:
    settings = {"max_iter": 5000, "tol": 3e-3} | parameters
    if "alpha" in parameters:
        return _plane(_sklearn().Lasso, sample, settings)
    folds = list(splits(draw_folds(sample.groups, 3, sample.seed)))
    return _plane(
        _sklearn().LassoCV, sample, {"alphas": 12, "eps": 3e-3} | settings | {"cv": folds}
    )


def mixed_ridge(
    sample: Sample, alpha: float = 20, group_variance: float = 3, bumps: int = 0
) -> Clipped:
    """Ridge regression in which each group has an offset of its own, that a new group will lack.

    Slopes then come mostly from comparisons inside a paper, which its rig does not confound.
    `group_variance` is the offsets' variance over that of the noise. `bumps` adds a broad
    Gaussian kernel, by Nyström's approximation on so many rows. Predictions stay
    within the range of the training rows.
    """
    if bumps < 0:
        raise ValueError("bumps cannot be negative.")
    width = sample.x.shape[1]
    stretch = np.full(width, sample.x.var(axis=0).sum() ** -0.5)
    centres = sample.x[sample.at_most(bumps)] * stretch
    values, vectors = np.linalg.eigh(_kernel(centres, centres))
    basis = _BUMP_HEIGHT * vectors[:, values > _NEGLIGIBLE] / np.sqrt(values[values > _NEGLIGIBLE])
    bends = _kernel(sample.x * stretch, centres) @ basis
    table = np.column_stack([sample.x, bends, np.ones(len(sample.y)), sample.y])
    table = without_offsets(table, sample.groups, group_variance)
    x, y = table[:, :-1], table[:, -1]
    penalty = np.diag([*[alpha] * (x.shape[1] - 1), 0])
    solution = np.linalg.solve(x.T @ x + penalty, x.T @ y)
    plane, heights = Linear(solution[:width], float(solution[-1])), basis @ solution[width:-1]
    fitted = KernelSum("rbf", stretch, centres, heights, plane) if bumps else plane
    return Clipped(fitted, sample.y.min(), sample.y.max())


def without_offsets(table: np.ndarray, groups: np.ndarray, group_variance: float) -> np.ndarray:
    """Rows less so much of their group's mean that the errors of one group become independent."""
    sizes = np.bincount(groups)
    totals = np.zeros((len(sizes), table.shape[1]))
    np.add.at(totals, groups, table)
    share = (1 - 1 / np.sqrt(1 + sizes * group_variance)) / sizes
    return table - (totals * share[:, None])[groups]


def _kernel(x: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return correlation("rbf", cdist(x, centres, "sqeuclidean"))


def _plane(kind: Callable[..., Any], sample: Sample, parameters: dict[str, Any]) -> Linear:
    estimator = kind(**parameters).fit(sample.x, sample.y)
    return Linear(estimator.coef_, float(estimator.intercept_))
