"""A network that predicts whole curves, for a table with a swept variable such as temperature.

Each curve is the smooth minimum of a few straight lines, whose heights and slopes the network takes
from the other columns. On a logarithmic or logistic scale that is resistances in series: one limit
gives way to the next, so a curve rises, levels off and may fall, and never has two peaks.
"""

from collections.abc import Sequence

import numpy as np

from catalode.ml.fitted.curve import Curve, lowest_line
from catalode.ml.fitted.kernels_and_networks import Clipped
from catalode.ml.learners import Sample
from catalode.ml.learners.adamw import Descent
from catalode.ml.learners.find_curves import find_curves

_CURVES_AT_ONCE = 96
# Where the lines start: a steep rise, a plateau, a fall and a slow rise.
_HEIGHTS, _SLOPES = [3, 2.4, 5, 3], [4, 0, -2, 1.5]


def curve_network(
    sample: Sample,
    along: Sequence[str] = (),
    hidden_layer_sizes: Sequence[int] = (96, 96),
    steps: int = 1500,
    learning_rate: float = 0.01,
    weight_decay: float = 0.3,
    dropout: float = 0.1,
    huber: float = 0.1,
) -> Clipped:
    """Errors beyond `huber` standard deviations of the target all pull equally hard."""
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
