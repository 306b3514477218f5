"""The compiled walk through a forest, for many rows."""

import numpy as np

from catalode.util.compiled import compiled

_BLOCK = 128


@compiled()
def sum_leaves(
    x: np.ndarray,
    roots: np.ndarray,
    depths: np.ndarray,
    children: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    value: np.ndarray,
    count: int,
) -> np.ndarray:
    """A block of rows descends each tree a level at a time, so no step waits for the last.

    The trees take turns to add to `count` sums: one gives their total, and one each their values.
    """
    total = np.zeros((count, len(x)))
    nodes = np.empty(_BLOCK, np.uint32)
    for start in range(0, len(x), _BLOCK):
        block = x[start : start + _BLOCK]
        for tree in range(len(roots)):
            sums = total[tree % count, start : start + _BLOCK]
            nodes[:] = roots[tree]
            for _ in range(depths[tree]):
                moved = np.uint32(0)
                for row in range(len(block)):
                    node = nodes[row]
                    goes_right = np.uint32(block[row, feature[node]] > threshold[node])
                    nodes[row] = children[node + node + goes_right]
                    moved |= nodes[row] ^ node
                if not moved:
                    break
            for row in range(len(block)):
                sums[row] += value[nodes[row]]
    return total
