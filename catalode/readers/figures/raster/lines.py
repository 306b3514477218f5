"""Trace the curves of one colour from left to right.

A curve crosses each column of pixels in one stretch of ink. Stretches that touch one to one form a
strand, and strands are joined over dashes' gaps and crossings by their direction.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from catalode.readers.figures.boxes import runs
from catalode.readers.figures.raster.ink import SIZE

_SHORTEST = 0.15 * SIZE
_WIDEST_GAP = 45
_MOST_STRANDS = 4000

Strand = np.ndarray
"""A row for each column: its number, and the top and the bottom of the ink."""


def trace(
    mask: np.ndarray, cover: np.ndarray, hidden: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each curve's places, and how far each may be off beyond the resolution.

    `hidden` is where something else may lie over a curve.
    """
    strands = sorted(_strands(mask, cover), key=lambda it: -len(it))[:_MOST_STRANDS]
    chains = _rejoined([np.vstack(chain) for chain in _chains(strands, hidden)])
    longest = max(map(len, chains), default=0)
    for chain in sorted(chains, key=lambda it: it[:, 1].mean()):
        if len(chain) > max(0.4 * _SHORTEST, 0.27 * longest) and np.ptp(chain[:, 0]) > _SHORTEST:
            yield _centre_line(chain)


def _strands(mask: np.ndarray, cover: np.ndarray) -> list[Strand]:
    columns, tops, bottoms = runs(mask.T)
    # An edge lies within its pixel, as far as the pixel is covered.
    padded = np.pad(cover, ((1, 1), (0, 0)))
    first, last = padded[tops + 1, columns], padded[bottoms, columns]
    upper = tops + 1 - np.minimum(first + padded[tops, columns], 1.5)
    lower = bottoms - 1 + np.minimum(last + padded[bottoms + 1, columns], 1.5)
    starts = np.searchsorted(columns, np.arange(mask.shape[1] + 1))
    strand_of = np.arange(len(columns))
    for a, b, c in zip(starts, starts[1:], starts[2:], strict=False):
        touch = (tops[a:b, None] <= bottoms[b:c]) & (tops[b:c] <= bottoms[a:b, None])
        before, after = np.nonzero(touch & (touch.sum(0) == 1) & (touch.sum(1) == 1)[:, None])
        strand_of[b + after] = strand_of[a + before]
    order = np.argsort(strand_of, kind="stable")
    rows = np.column_stack([columns, upper, lower])[order]
    parts = np.split(rows, np.flatnonzero(np.diff(strand_of[order])) + 1)
    return [it for it in parts if (it[:, 2] - it[:, 1]).sum() > 3]


def _end(strand: Strand) -> tuple[float, ...]:
    """The column, top, bottom and slope at a strand's first row."""
    part = strand[:25]
    middle = part[:, 1:].mean(axis=1)
    slope = np.polyfit(part[:, 0], middle, 1)[0] if len(part) > 5 else np.nan
    return (*strand[0], slope)


def _chains(strands: list[Strand], hidden: np.ndarray) -> Iterator[list[Strand]]:
    if not strands:
        return
    x0, top0, bottom0, slope0 = np.array([_end(it[::-1]) for it in strands]).T[:, :, None]
    x1, top1, bottom1, slope1 = np.array([_end(it) for it in strands]).T[:, None, :]
    across = x1 - x0
    apart = np.maximum(np.maximum(top1 - bottom0, top0 - bottom1), 0)
    ends, starts = np.nonzero((across > -6) & (np.hypot(across, apart) < 4 * _WIDEST_GAP))
    costs = []
    for end, start in zip(ends.tolist(), starts.tolist(), strict=True):
        one, other = strands[end], strands[start]
        if other[0, 0] <= one[0, 0] or other[-1, 0] <= one[-1, 0]:
            continue
        a, b = ((it[0] + 0.5, (it[1] + it[2]) / 2) for it in (one[-1], other[0]))
        gap = np.hypot(across[end, start], apart[end, start])
        if gap > _WIDEST_GAP / 3:
            way = np.linspace(a, b, 12).astype(int)
            gap *= 1 - 0.75 * hidden[way[:, 1].clip(0, len(hidden) - 1), way[:, 0]].mean()
        if gap < _WIDEST_GAP:
            angles = np.arctan([slope0[end, 0], slope1[0, start]])
            way_angle = np.arctan2(b[1] - a[1], max(b[0] - a[0], 1))
            turn = np.nan_to_num(abs(angles[0] - angles[1]), nan=0.5)
            swerve = np.nan_to_num(abs(angles - way_angle), nan=0.3).mean()
            costs.append((0.4 * gap + 25 * turn + min(gap, 25) * 2 * swerve, end, start))
    following: dict[int, int] = {}
    followed = set()
    for _, end, start in sorted(costs):
        if end not in following and start not in followed:
            following[end] = start
            followed.add(start)
    for first in sorted(set(range(len(strands))) - followed):
        chain, at = [strands[first]], first
        while at in following:
            at = following[at]
            chain.append(strands[at][strands[at][:, 0] > chain[-1][-1, 0]])
        yield chain


def _rejoined(chains: list[Strand]) -> list[Strand]:
    """Pieces that lie in different columns are one curve, which was hidden or broke at a peak."""
    curves: list[Strand] = []
    for chain in sorted(chains, key=lambda it: -len(it)):
        distances = [_distance(curve, chain) for curve in curves]
        if min(distances, default=np.inf) < _WIDEST_GAP + 5 * len(chain):
            at = int(np.argmin(distances))
            both = np.vstack([curves[at], chain])
            curves[at] = both[np.unique(both[:, 0], return_index=True)[1]]
        elif len(chain) > 12:
            curves.append(chain)
    return curves


def _distance(curve: Strand, piece: Strand) -> float:
    """From the nearer end of a piece. Infinite if the two run side by side."""
    after = np.searchsorted(curve[:, 0], piece[:, 0])
    before, behind = (curve[it.clip(0, len(curve) - 1), 0] for it in (after - 1, after))
    beside = (before <= piece[:, 0]) & (piece[:, 0] <= behind) & (behind - before < _WIDEST_GAP)
    if beside.sum() > min(_WIDEST_GAP, len(piece) / 2):
        return np.inf
    ends = piece[[0, -1], None]
    apart = np.maximum(ends[..., 1] - curve[:, 2], curve[:, 1] - ends[..., 2]).clip(0)
    return float(np.hypot(ends[..., 0] - curve[:, 0], apart).min())


def _centre_line(chain: Strand) -> tuple[np.ndarray, np.ndarray]:
    """The middle of each stretch, but half a pen's width inside the tip of a peak."""
    x, top, bottom = chain.T
    height, y = bottom - top, (top + bottom) / 2
    slope = np.gradient(ndimage.uniform_filter1d(y, 5), x)
    pen = float(np.median(height / np.hypot(1, slope)))
    window = 2 * round(pen) + 1
    thick = height > 1.5 * pen
    unbroken = ndimage.maximum_filter1d(np.gradient(x), window) < 1.5
    peaks = unbroken & thick & (top == ndimage.minimum_filter1d(top, window))
    dips = unbroken & thick & (bottom == ndimage.maximum_filter1d(bottom, window))
    y = np.where(peaks & ~dips, top + pen / 2, np.where(dips & ~peaks, bottom - pen / 2, y))
    # Ink that the pen's width and the slope do not explain is noise, or another curve.
    doubt = (height / np.hypot(1, slope) - pen).clip(0) / 2
    whole = height > 0.55 * pen
    return np.column_stack([x + 0.5, y])[whole], doubt[whole]
