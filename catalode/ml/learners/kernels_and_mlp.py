"""Nearest neighbours, support vectors and scikit-learn's neural network."""

from typing import Any

import numpy as np
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR

from catalode.ml.fitted.kernels_and_networks import KernelSum, Linear, Local, Neighbours, Network
from catalode.ml.learners import Sample, only

_SVR_ROWS = 8000
_LOCAL_ROWS = 10_000
_MLP_ROWS_SEEN = 300_000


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
    machine = SVR(**{"C": 3, "epsilon": 0.05} | parameters, gamma=width).fit(x, sample.y[rows])
    offset = float(machine.intercept_[0])
    if machine.kernel == "linear":
        return Linear(machine.coef_[0], offset)
    stretch, flat = np.full(x.shape[1], np.sqrt(width)), Linear(np.zeros(x.shape[1]), offset)
    return KernelSum(
        "rbf", stretch, machine.support_vectors_ * stretch, machine.dual_coef_[0], flat
    )


def mlp(sample: Sample, **parameters: Any) -> Network:
    settings = {
        "hidden_layer_sizes": (64, 64),
        "alpha": 0.05,
        "learning_rate_init": 0.003,
        "max_iter": int(np.clip(_MLP_ROWS_SEEN // len(sample.y), 10, 300)),
        "random_state": sample.seed,
    }
    only("mlp", parameters, loss=("squared_error",))
    network = MLPRegressor(**settings | parameters).fit(sample.x, sample.y)
    return Network(network.coefs_, network.intercepts_, network.activation)
