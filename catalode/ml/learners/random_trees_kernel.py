"""The compiled growth of an extremely randomised tree (Geurts, Ernst and Wehenkel, 2006).

A node tries one random threshold on every column at once, which vector registers do several times
faster than scikit-learn tries them in turn.
"""

import numpy as np

from catalode.util.compiled import compiled


@compiled(fastmath=True, error_model="numpy")
def grow(
    x: np.ndarray,
    guide: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    chances: np.ndarray,
    draws: np.ndarray,
    least: int,
) -> tuple[np.ndarray, ...]:
    """Each node's left child (the right one is next), column, threshold, value and rows.

    Splits reduce the weighted variance of `guide`, and a leaf holds the median of `y`. A column is
    tried with its own chance. `draws` are uniform random numbers. A node of `least` rows is a leaf.
    """
    width, most = x.shape[1], 2 * len(rows)
    left, feature = np.full(most, -1, np.int32), np.zeros(most, np.int32)
    threshold, value = np.zeros(most), np.zeros(most)
    start, size = np.zeros(most, np.int64), np.zeros(most, np.int64)
    low, high, cuts = np.empty(width, x.dtype), np.empty(width, x.dtype), np.empty(width, x.dtype)
    sums, masses = np.empty(width, x.dtype), np.empty(width, x.dtype)
    size[0], node, count = len(rows), -1, 1
    while node + 1 < count:
        node += 1
        own = rows[start[node] : start[node] + size[node]]
        total, mass, mixed = 0.0, 0.0, False
        for row in own:
            total += weights[row] * guide[row]
            mass += weights[row]
            mixed |= y[row] != y[own[0]]
        best = -1
        if mixed and len(own) > least:
            _span(x, own, low, high)
            at = (node * 7919 + own[0] * 104729) % (len(draws) - 2 * width)
            shares, lots = draws[at : at + width], draws[at + width : at + 2 * width]
            for j in range(width):
                cuts[j] = low[j] + shares[j] * (high[j] - low[j])
            sums[:], masses[:] = 0, 0
            for row in own:
                weight = np.float32(weights[row] / mass)
                pull = np.float32(weight * (guide[row] - total / mass))
                for j in range(width):
                    below = x[row, j] <= cuts[j]
                    sums[j] += pull if below else np.float32(0)
                    masses[j] += weight if below else np.float32(0)
            best = _best(sums, masses, cuts, high, lots, chances)
        if best < 0:
            value[node] = _median(y[own]) if mixed else y[own[0]]
            continue
        middle = 0
        for i in range(len(own)):
            row = own[i]
            own[i], own[middle] = own[middle], row
            middle += x[row, best] <= cuts[best]
        left[node], feature[node], threshold[node] = count, best, cuts[best]
        start[count], start[count + 1] = start[node], start[node] + middle
        size[count], size[count + 1] = middle, len(own) - middle
        count += 2
    return left[:count], feature[:count], threshold[:count], value[:count], size[:count]


@compiled(fastmath=True)
def _span(x: np.ndarray, rows: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
    low[:], high[:] = 1e38, -1e38
    for row in rows:
        for j in range(len(low)):
            cell, lowest, highest = x[row, j], low[j], high[j]
            low[j], high[j] = min(cell, lowest), max(cell, highest)


@compiled(fastmath=True, error_model="numpy")
def _best(
    sums: np.ndarray,
    masses: np.ndarray,
    cuts: np.ndarray,
    high: np.ndarray,
    lots: np.ndarray,
    chances: np.ndarray,
) -> int:
    """The column that gains most, of those drawn or else of all. -1 if none parts the rows."""
    one, tiny = np.float32(1), np.float32(1e-6)
    for j in range(len(sums)):
        gain = sums[j] * sums[j] / (masses[j] * (one - masses[j]) + tiny) + np.float32(1e-18)
        # Many columns part a few rows in the same way, and the lot breaks such ties.
        gain *= (one - np.float32(1e-3) * lots[j]) * (one if lots[j] < chances[j] else tiny)
        sums[j] = gain if cuts[j] < high[j] else np.float32(0)
    best, most = -1, np.float32(0)
    for j in range(len(sums)):
        if sums[j] > most:
            best, most = j, sums[j]
    return best


@compiled()
def _median(values: np.ndarray) -> float:
    """Of a leaf's few values. numba's own takes seconds to compile."""
    gap = len(values) // 2
    while gap:
        for i in range(gap, len(values)):
            while i >= gap and values[i - gap] > values[i]:
                values[i - gap], values[i] = values[i], values[i - gap]
                i -= gap
        gap //= 2
    return (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2
