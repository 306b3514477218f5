"""Where a run of accumulated gas was lit: its cycles, and the stretches of each that rise."""

import numpy as np

from catalode.science.instruments.traces import noise, thinned

Period = tuple[float, float]
_DARK = 0.1
"""A stretch is dark if its slope is under this share of the main rise's."""
_FINEST = 0.005
"""Bends smaller than this share of the run's range are no change of slope."""


def strays(amount: np.ndarray) -> np.ndarray:
    """Readings that fall to under half between two that go on rising: failed injections."""
    height = amount - amount.min()
    before, here, after = height[:-2], height[1:-1], height[2:]
    fallen = (here < before / 2) & (after >= before) & (before - here > _jump(amount))
    return np.r_[False, fallen, False]


def cycle_starts(amount: np.ndarray) -> np.ndarray:
    """The index of the first reading, and of each that follows an emptying of the reactor."""
    height = amount - amount.min()
    emptied = (height[1:] < height[:-1] / 2) & (-np.diff(height) > _jump(amount))
    return np.flatnonzero(np.r_[True, emptied])


def rising_periods(time: np.ndarray, amount: np.ndarray) -> list[Period]:
    """The run as straight stretches, with those that are flat or falling left out."""
    whole = [(float(time[0]), float(time[-1]))]
    if len(np.unique(time)) < 5 or not np.ptp(amount):
        return whole
    x, y = thinned(400, time, amount)
    corners = _corners(x, y, max(noise(y), _FINEST * np.ptp(y)))
    starts, ends = corners[:-1], corners[1:]
    stretches = (slice(start, end + 1) for start, end in zip(starts, ends, strict=True))
    slopes = np.array([_slope(x[each], y[each]) for each in stretches])
    rises = slopes * (x[ends] - x[starts])
    main = (rises * (x[ends] - x[starts])).argmax()
    lit = slopes > _DARK * abs(slopes[main])
    # A rise in the dark too is told by the same slope on both sides of a far steeper one.
    flanks, steep = slopes[[0, -1]], slopes > 3 * slopes[[0, -1]].max()
    if flanks.max() < 1.5 * flanks.min() and (ends - starts)[steep].sum() > max(3, len(x) / 10):
        lit &= steep
    x[[0, -1]] = whole[0]
    # A bubble on a sensor makes a brief fall, which ends no period, or a brief rise, which is none.
    brief = _DARK * (x[ends] - x[starts])[lit].sum()
    for first, last in runs(~lit):
        if first and last < len(lit) and x[ends[last - 1]] - x[starts[first]] < brief:
            lit[first:last] = True
    periods = [
        (float(x[starts[first]]), float(x[ends[last - 1]]))
        for first, last in runs(lit)
        if rises[first:last].sum() > _DARK * rises.max()
    ]
    return [period for period in periods if np.ptp(period) > brief] or whole


def runs(flags: np.ndarray) -> np.ndarray:
    """For each run of true flags, its first index and the one after its last."""
    return np.flatnonzero(np.diff(np.r_[False, flags, False])).reshape(-1, 2)


def _jump(amount: np.ndarray) -> float:
    """The least fall that is no scatter."""
    steps = np.diff(amount)
    # With few readings to a cycle, the falls themselves would swamp `noise`.
    scatter = np.median(np.abs(steps - np.median(steps))) if len(steps) else 0.0
    return float(max(6 * scatter, _DARK * np.ptp(amount)))


def _slope(x: np.ndarray, y: np.ndarray) -> float:
    centred = x - x.mean()
    return float(centred @ y / (centred @ centred + 1e-300))


def _corners(x: np.ndarray, y: np.ndarray, scatter: float) -> np.ndarray:
    """The ends of the lines that fit best, at a price for each line. Neighbours share an end."""
    x, y = x - x.mean(), y - y.mean()
    sums = np.pad(np.cumsum([x**0, x, y, x * x, x * y, y * y], axis=1), ((0, 0), (1, 0)))
    price = 6 * np.log(len(x)) * scatter**2
    cost, previous = np.r_[0, np.full(len(x) - 1, np.inf)], np.zeros(len(x), int)
    for end in range(2, len(x)):
        starts = end if end == len(x) - 1 else end - 1  # The dark at the end may have one reading.
        count, sx, sy, sxx, sxy, syy = sums[:, [end + 1]] - sums[:, :starts]
        spread = np.maximum(sxx - sx * sx / count, 1e-12 * np.ptp(x) ** 2)
        misfit = syy - sy * sy / count - (sxy - sx * sy / count) ** 2 / spread
        total = cost[:starts] + misfit + price
        cost[end], previous[end] = total.min(), total.argmin()
    corners = [len(x) - 1]
    while corners[-1]:
        corners.append(previous[corners[-1]])
    return np.array(corners[::-1])
