"""Any ensemble of regression trees, in one layout."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# For so few rows, numpy is done before the compiled loop has been imported.
_FEW_ROWS = 1000


@dataclass(frozen=True)
class Forest:
    """`base` plus one leaf `value` of each tree. The arrays but `roots` have an entry per node.

    A row goes `left` where its `feature` is at most `threshold`. A leaf is its own child.
    """

    roots: np.ndarray
    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    missing_left: np.ndarray
    value: np.ndarray
    cover: np.ndarray
    """The weight of the training rows that reached the node."""
    base: float = 0.0
    single: bool = True
    """Whether the library rounds its input to float32 before it compares."""

    @cached_property
    def depths(self) -> np.ndarray:
        """The number of splits on each tree's longest path."""
        depths = np.zeros(len(self.roots), np.int32)
        nodes, trees = self.roots, np.arange(len(self.roots))
        for depth in range(len(self.left)):
            depths[trees] = depth
            splits = self.left[nodes] != nodes
            if not splits.any():
                break
            nodes = np.concatenate([self.left[nodes[splits]], self.right[nodes[splits]]])
            trees = np.tile(trees[splits], 2)
        return depths

    def rounded(self, x: np.ndarray) -> np.ndarray:
        """`x` as the trees compare it."""
        return np.ascontiguousarray(x.astype(np.float32) if self.single else x, dtype=float)

    def predict(self, x: np.ndarray) -> np.ndarray:
        """The prediction for rows with no missing value."""
        return self.base + (self._walk(x, 1)[0] if _compile(x) else self.leaves(x).sum(axis=0))

    def leaves(self, x: np.ndarray) -> np.ndarray:
        """The value that each tree gives each row."""
        if _compile(x):
            return self._walk(x, len(self.roots))
        cells, starts = self.rounded(x).ravel(), np.arange(len(x)) * x.shape[1]
        nodes = np.repeat(self.roots[:, None], len(x), axis=1)
        for _ in range(self.depths.max()):
            goes_right = cells[starts + self.feature[nodes]] > self.threshold[nodes]
            nodes = self._children[2 * nodes + goes_right]
        return self.value[nodes]

    def _walk(self, x: np.ndarray, sums: int) -> np.ndarray:
        from catalode.ml.fitted.forest_kernel import sum_leaves

        if self._widest >= x.shape[1]:
            raise IndexError("The trees name a column that does not exist.")
        nodes = self._children, self.feature.view(np.uint32), self.threshold, self.value
        return sum_leaves(self.rounded(x), self.roots, self.depths, *nodes, sums)

    @cached_property
    def _widest(self) -> int:
        if self._children.max() >= len(self.value):
            raise IndexError("The trees name a node that does not exist.")
        return int(self.feature.view(np.uint32).max())

    @cached_property
    def _children(self) -> np.ndarray:
        return np.column_stack([self.left, self.right]).ravel().astype(np.uint32)


def _compile(x: np.ndarray) -> bool:
    return len(x) > _FEW_ROWS


@dataclass(frozen=True)
class MedianForest:
    """The weighted median of the trees' values: the lower one, where two share the middle."""

    trees: Forest
    weights: np.ndarray

    def predict(self, x: np.ndarray) -> np.ndarray:
        values = self.trees.leaves(x)
        if (self.weights == 1).all():
            return np.sort(np.ascontiguousarray(values.T))[:, (len(values) - 1) // 2]
        order = np.argsort(values, axis=0)
        reached = np.cumsum(self.weights[order], axis=0)
        middle, rows = (reached >= reached[-1] / 2).argmax(axis=0), np.arange(len(x))
        return values[order[middle, rows], rows]
