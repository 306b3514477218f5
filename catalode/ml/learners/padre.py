"""Pairwise difference regression (PADRE), around any learner."""

from collections.abc import Callable

import numpy as np

from catalode.ml.fitted import Fitted
from catalode.ml.fitted.kernels_and_networks import Pairwise, paired
from catalode.ml.learners import Sample

_MOST_CELLS = 30_000_000
_ANCHORS = 64


def pairwise(learner: Callable[[Sample], Fitted], sample: Sample, most: int) -> Pairwise:
    """Fit differences between training rows: of all pairs, or of as many as memory allows."""
    rows, width = sample.x.shape
    count = min(rows**2, most, _MOST_CELLS // (3 * width))
    random = np.random.default_rng(sample.seed)
    first, second = np.divmod(random.choice(rows**2, count, replace=False), rows)
    pairs = Sample(
        x=paired(sample.x[first], sample.x[second]),
        y=sample.y[first] - sample.y[second],
        groups=np.unique(sample.groups[first], return_inverse=True)[1],
        monotone=np.concatenate([sample.monotone, -sample.monotone, sample.monotone]),
        seed=sample.seed,
    )
    anchors = sample.at_most(_ANCHORS)
    return Pairwise(learner(pairs), sample.x[anchors], sample.y[anchors])
