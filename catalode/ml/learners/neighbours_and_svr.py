"""Nearest neighbours and support vectors."""

from typing import Any

import numpy as np

from catalode.ml.fitted.kernels_and_networks import KernelSum, Linear, Local, Neighbours
from catalode.ml.learners import Sample, library, only

_SVR_ROWS = 8000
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
