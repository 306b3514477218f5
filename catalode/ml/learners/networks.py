"""Neural networks: scikit-learn's, one with Huber's loss, and one that predicts whole curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from catalode.ml.fitted.curve import Curve, lowest_line
from catalode.ml.fitted.kernels_and_networks import Clipped, Network
from catalode.ml.learners import Sample, library, only
from catalode.ml.learners.adamw import Descent
from catalode.ml.learners.find_curves import find_curves
from catalode.util.arguments import Names

_MLP_ROWS_SEEN = 300_000
_BATCH, _LEAST_STEPS = 128, 1000
_CURVES_AT_ONCE = 96
# Where the lines start: a steep rise, a plateau, a fall and a slow rise.
_HEIGHTS, _SLOPES = [3, 2.4, 5, 3], [4, 0, -2, 1.5]


def mlp(sample: Sample, **parameters: Any) -> Network:
    settings = {
        "hidden_layer_sizes": (64, 64),
        "alpha": 0.05,
        "learning_rate_init": 0.003,
        "max_iter": int(np.clip(_MLP_ROWS_SEEN // len(sample.y), 10, 300)),
        "random_state": sample.seed,
    }
    only("mlp", parameters, loss=("squared_error",))
    network = library("sklearn.neural_network").MLPRegressor(**settings | parameters)
    network.fit(sample.x, sample.y)
    return Network(network.coefs_, network.intercepts_, network.activation)


def robust_network(
    sample: Sample,
    hidden_layer_sizes: Sequence[int] = (128, 128, 64),
    epochs: int = 150,
    learning_rate: float = 0.004,
    weight_decay: float = 0.3,
    huber: float = 0.05,
) -> Network:
    """Errors beyond `huber` standard deviations of the target all pull equally hard."""
    if min(epochs, huber) <= 0:
        raise ValueError("its parameters must be positive.")
    random = np.random.default_rng([sample.seed, *hidden_layer_sizes])
    x, y = sample.x.astype(np.float32), sample.y.astype(np.float32)
    batch = min(_BATCH, len(y))
    per_epoch = len(y) // batch
    steps = sample.steps(max(epochs * per_epoch, _LEAST_STEPS))
    sizes = [x.shape[1], *hidden_layer_sizes, 1]
    descent = Descent(sizes, steps, learning_rate, weight_decay, random)
    for step in range(steps):
        if step % per_epoch == 0:
            batches = random.permutation(len(y))[: per_epoch * batch].reshape(per_epoch, batch)
        rows = batches[step % per_epoch]
        error = descent.forward(x[rows]) - y[rows, None]
        descent.backward(np.clip(error / huber, -1, 1) / batch)
    return Network(*descent.fitted(), "relu")


def curve_network(
    sample: Sample,
    along: Names = (),
    hidden_layer_sizes: Sequence[int] = (96, 96),
    steps: int = 1500,
    learning_rate: float = 0.01,
    weight_decay: float = 0.3,
    dropout: float = 0.1,
    huber: float = 0.1,
) -> Clipped:
    """For a table with a swept variable, such as temperature. `huber` is as in `robust_network`.

    Each curve is the smooth minimum of a few straight lines, whose heights and slopes the network
    takes from the other columns. On a logarithmic or logistic scale that is resistances in series:
    one limit gives way to the next, so a curve rises, levels off and may fall, with one peak.
    """
    if huber <= 0:
        raise ValueError("huber must be positive.")
    steps = sample.steps(steps)
    swept, curves = find_curves(sample, along)
    order, counts = np.argsort(curves, kind="stable"), np.bincount(curves)
    starts = np.cumsum(counts) - counts
    others = np.delete(sample.x[order[starts]], swept, axis=1).astype(np.float32)
    at, y = sample.x[order, swept[0]].astype(np.float32), sample.y[order].astype(np.float32)

    random = np.random.default_rng([sample.seed, *hidden_layer_sizes])
    lines = np.array([*_HEIGHTS, *_SLOPES], np.float32)
    sizes = [others.shape[1], *hidden_layer_sizes, len(lines)]
    descent = Descent(sizes, steps, learning_rate, weight_decay, random, dropout)
    descent.layers[-1][0][:] *= 0.1
    for _ in range(steps):
        chosen = random.choice(len(counts), min(_CURVES_AT_ONCE, len(counts)), replace=False)
        lengths = counts[chosen]
        firsts = np.cumsum(lengths) - lengths
        points = np.repeat(starts[chosen] - firsts, lengths) + np.arange(lengths.sum())
        own = np.repeat((descent.forward(others[chosen]) + lines).T, lengths, axis=1)
        predicted, shares = lowest_line(own, at[points])
        shares *= np.clip((predicted - y[points]) / huber, -1, 1) / len(points)
        descent.backward(np.add.reduceat(np.vstack([shares, shares * at[points]]), firsts, 1).T)
    weights, biases = descent.fitted()
    biases[-1] += lines
    return Clipped(Curve(np.array(swept), weights, biases), float(y.min()), float(y.max()))
