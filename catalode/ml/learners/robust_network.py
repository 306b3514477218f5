"""A small neural network that a few wrong labels do not bend.

scikit-learn's has only the squared loss. This one minimises Huber's.
"""

from collections.abc import Sequence

import numpy as np

from catalode.ml.fitted.kernels_and_networks import Network
from catalode.ml.learners import Sample
from catalode.ml.learners.adamw import Descent

_BATCH = 128
_LEAST_STEPS = 1000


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
