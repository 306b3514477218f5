"""Extremely randomised trees for the default blend, and the columns that they find relevant."""

import numpy as np

from catalode.ml.fitted.forest import Forest, MedianForest
from catalode.ml.fitted.from_libraries import Tree, join
from catalode.ml.learners import Sample, library, only

TREES = 63

# Past this many rows each tree gets a sample of them, which bounds a forest's size.
_ROWS_PER_TREE = 12_000
_LANES, _DRAWS = 8, 4096
# The many descriptors of one feature are each tried less often, by this power of their number.
_FAIRNESS = 0.3


def random_trees(
    sample: Sample,
    n_estimators: int = TREES,
    average: str = "median",
    max_features: float = 0.7,
    leaf_size: int = 2,
    within: float = 0.5,
    balance: float = 0.3,
) -> Forest | MedianForest:
    """The median over the trees is the guess with the least absolute error, as their mean is not.

    Splits follow the measured values, less the share `within` of their group's mean. A row weighs
    its group's size to the power of minus `balance`. A node of `leaf_size` rows is not split.
    """
    only("random_trees", {"average": average}, average=("median", "mean"))
    if min(n_estimators, max_features, leaf_size) <= 0:
        raise ValueError("n_estimators, max_features and leaf_size must be positive.")
    grow = library("catalode.ml.learners.random_trees_kernel").grow
    guide = sample.y if sample.measured is None else sample.measured
    guide, sizes = (guide - guide.mean()) / (guide.std() or 1), np.bincount(sample.groups)
    guide -= (within * np.bincount(sample.groups, guide) / (sizes + 1))[sample.groups]
    weights = sizes[sample.groups] ** -float(balance)
    spare = 0, -sample.x.shape[1] % _LANES
    x = np.ascontiguousarray(np.pad(sample.x, [(0, 0), spare]), np.float32)
    chances = np.pad(max_features * sample.siblings() ** -_FAIRNESS, spare).astype(np.float32)
    random, count = np.random.default_rng([sample.seed, n_estimators]), sample.steps(n_estimators)
    y, share = np.array(sample.y, float), 1 if average == "median" else 1 / count
    trees = []
    for _ in range(count):
        rows = np.sort(random.permutation(len(y))[:_ROWS_PER_TREE])
        draws = random.random(_DRAWS + 2 * x.shape[1], np.float32)
        left, *splits, value, cover = grow(x, guide, y, weights, rows, chances, draws, leaf_size)
        trees.append(Tree._make((left, left + 1, *splits, left < 0, share * value, cover)))
    return MedianForest(join(trees), np.ones(count)) if average == "median" else join(trees)


def relevance(sample: Sample) -> np.ndarray:
    """For each column, how much of the target's variance a small forest's splits on it remove."""
    forest = random_trees(sample, 14, "mean", max_features=0.5, leaf_size=4, within=0, balance=0.5)
    assert isinstance(forest, Forest)
    splits = np.flatnonzero(forest.left != np.arange(len(forest.left)))
    left, right, rows = forest.left[splits], forest.right[splits], forest.cover
    totals = forest.value * rows
    for _ in range(forest.depths.max()):
        totals[splits] = totals[left] + totals[right]
    steps = totals[left] / rows[left] - totals[right] / rows[right]
    gains = rows[left] * rows[right] / rows[splits] * steps**2
    return np.bincount(forest.feature[splits], gains, sample.x.shape[1])
