"""Nearest neighbours and support vectors."""

from dataclasses import replace
from typing import Any

import numpy as np

from catalode.ml.fitted.kernels_and_networks import (
    KernelSum,
    Linear,
    Local,
    Neighbours,
    correlation,
    distance_blocks,
)
from catalode.ml.learners import Sample, library, only
from catalode.ml.learners.random_trees import relevance

_SVR_ROWS, _RELEVANCE_ROWS = 8000, 2500
_LOCAL_ROWS = 10_000


def knn(sample: Sample, n_neighbors: int = 5, weights: str = "distance") -> Neighbours:
    only("knn", {"weights": weights}, weights=("distance", "uniform"))
    if not isinstance(n_neighbors, int) or n_neighbors < 1:
        raise ValueError("n_neighbors must be a positive whole number.")
    return Neighbours(sample.x, sample.y, n_neighbors, weights == "distance")


def local(sample: Sample, radius: float = 0.1, n_neighbors: int = 8) -> Local:
    """For residuals: it corrects a blend near known runs, and leaves it alone elsewhere.

    `radius` is a share of the rows' root mean square distance from their centre.
    """
    if not (radius > 0 and n_neighbors >= 1):
        raise ValueError("radius and n_neighbors must be positive.")
    rows, size = sample.at_most(_LOCAL_ROWS), float(np.sqrt(sample.x.var(axis=0).sum()))
    return Local(sample.x[rows], sample.y[rows], int(n_neighbors), radius * size)


def svr(sample: Sample, gamma: float | str = "scale", **parameters: Any) -> KernelSum | Linear:
    only("svr", parameters, kernel=("rbf", "linear"))
    rows = sample.at_most(_SVR_ROWS)
    x = sample.x[rows]
    width = {"scale": 1 / (x.shape[1] * x.var() or 1), "auto": 1 / x.shape[1]}.get(
        str(gamma), gamma
    )
    machine = library("sklearn.svm").SVR(**{"C": 3, "epsilon": 0.05} | parameters, gamma=width)
    machine.fit(x, sample.y[rows])
    offset = float(machine.intercept_[0])
    if machine.kernel == "linear":
        return Linear(machine.coef_[0], offset)
    stretch, flat = np.full(x.shape[1], np.sqrt(width)), Linear(np.zeros(x.shape[1]), offset)
    return KernelSum(
        "rbf", stretch, machine.support_vectors_ * stretch, machine.dual_coef_[0], flat
    )


def relevance_svr(
    sample: Sample,
    kernel: str = "exponential",
    C: float = 4,
    gamma: float = 0.5,
    focus: float = 0.5,
) -> KernelSum:
    """Each column is stretched by its relevance to a forest, to the power `focus`.

    With so narrow a margin the loss is the absolute error, and the fit a median.
    """
    only("relevance_svr", {"kernel": kernel}, kernel=("exponential", "matern", "rbf"))
    if min(C, gamma) <= 0:
        raise ValueError("C and gamma must be positive.")
    rows = sample.at_most(_RELEVANCE_ROWS)
    x, y, groups = sample.x[rows], sample.y[rows], sample.groups[rows]
    drawn = replace(sample, x=x, y=y, groups=groups, measured=None, sources=None)
    found = relevance(drawn) if focus else np.ones(x.shape[1])
    sizes = np.maximum(x.std(axis=0), np.ptp(x, axis=0) / 4)
    stretch = (found if found.any() else found + 1) ** focus / np.where(sizes > 0, sizes, np.inf)
    stretch *= np.sqrt(gamma / ((x * stretch).var(axis=0).sum() or 1))
    points, alike = x * stretch, np.empty((len(y), len(y)))
    for some, squares in distance_blocks(points, points):
        alike[some] = correlation(kernel, squares)
    machine = library("sklearn.svm").SVR(kernel="precomputed", C=C, epsilon=0.05, tol=0.02)
    # Rounded, so that the solver takes the same steps whatever the order of a sum.
    machine.fit(alike.round(7, out=alike), y, np.bincount(groups)[groups] ** -0.25)
    flat = Linear(np.zeros(x.shape[1]), float(machine.intercept_[0]))
    return KernelSum(kernel, stretch, points[machine.support_], machine.dual_coef_[0], flat)
