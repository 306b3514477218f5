"""Finding the curves in a table with a swept variable."""

import numpy as np

from catalode.ml.learners import Sample
from catalode.util.arguments import Names, listed


def find_curves(sample: Sample, along: Names = ()) -> tuple[list[int], np.ndarray]:
    """The places of the columns that change along a curve, and each row's curve.

    If `along` names none that varies, it is the column without which the fewest rows differ. Where
    nothing is swept, each row is a curve, along the column that the target follows best.
    """
    # Whole numbers wrap around exactly, so equal rows get equal sums in any order.
    codes = np.stack([np.unique(column, return_inverse=True)[1] for column in sample.x.T])
    hashes = np.random.default_rng(0).integers(1 << 62, size=(len(codes), 1)) * codes
    whole = hashes.sum(axis=0)
    swept = [
        sample.names.index(name) for name in dict.fromkeys(listed(along)) if name in sample.names
    ]
    if not swept:
        distinct = [len(np.unique(rest)) for rest in whole - hashes]
        following = abs((sample.y - sample.y.mean()) @ sample.x)
        swept = [int(np.lexsort([-following, distinct])[0])]
    return swept, np.unique(whole - hashes[swept].sum(axis=0), return_inverse=True)[1]
