"""The tick marks along one side of a plot, and which of them have labels."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy import ndimage

from catalode.readers.figures.boxes import Box, runs

Side = Literal["bottom", "left", "top", "right"]
SIDES: tuple[Side, ...] = get_args(Side)


class Mark(NamedTuple):
    at: float
    length: float


class Label(NamedTuple):
    at: float
    """The place of its tick along the axis."""
    box: Box


@dataclass(frozen=True)
class Ruler:
    marks: list[Mark] = field(default_factory=list)
    """Tick marks, or else grid lines."""
    labels: list[Label] = field(default_factory=list)
    """From left to right, or from bottom to top. There are none, or at least two."""
    ticked: bool = False
    """Whether the labels stand at marks. If not, their own middles are all there is to go by."""

    @property
    def is_scale(self) -> bool:
        """A panel that shares an axis with its neighbour has ticks and no labels."""
        return self.ticked or len(self.marks) >= 5 or self.is_even

    @property
    def is_even(self) -> bool:
        return _is_even([label.at for label in self.labels])


def is_level(side: Side) -> bool:
    return side in ("bottom", "top")


def _is_even(places: list[float]) -> bool:
    steps = np.diff(places)
    return len(steps) >= 2 and bool(np.ptp(steps) < 0.1 * abs(steps.mean()))


def read_ruler(ink: np.ndarray, box: Box, side: Side) -> Ruler:
    level = is_level(side)
    start, end = (box.left, box.right) if level else (box.top, box.bottom)
    margin = 0.12 * (end - start)
    first = max(round(start - margin), 0)
    band = (ink if level else ink.T)[:, first : round(end + margin)]
    start, end = start - first, end - first
    row = min(int(getattr(box, side)), len(band) - 1)
    away, depth = 1 if side in ("bottom", "right") else -1, round(0.22 * box.size)
    outside, inside = band[row::away][:depth], band[row::-away][:depth]

    along = slice(round(start), round(end))
    outward, inward = (_marks(strip, along) for strip in (outside, inside))
    marks = outward if len(outward) >= max(2, len(inward) / 4) else inward
    labels: list[tuple[float, Box]] = []
    ticked = False
    for texts in _texts(outside, start, end, level):
        placed, at_marks = _placed(texts, marks, start, end)
        crowded = at_marks and _is_even([at for at, _ in placed]) and len(placed) > 0.8 * len(texts)
        if len(placed) > len(labels) and (crowded or not labels):
            labels, ticked = placed, at_marks
    labels = _with_ends(labels, outside, start, end)

    def in_picture(text: Box) -> Box:
        near, far = sorted(row + away * edge + (away < 0) for edge in (text.top, text.bottom))
        low, high = text.left + first, text.right + first
        return Box(low, near, high, far) if level else Box(near, low, far, high)

    return Ruler(
        [Mark(mark.at + first, mark.length) for mark in marks],
        [Label(at + first, in_picture(text)) for at, text in labels[:: 1 if level else -1]],
        ticked,
    )


def _marks(strip: np.ndarray, along: slice) -> list[Mark]:
    """Thin strokes that leave the axis, which is the strip's first row, at a right angle."""
    typical = np.median(strip[:12, along], axis=1)
    edge = int(np.cumprod(typical > max(0.3 * typical.max(), 12)).sum())
    strip = strip[edge:, : along.stop + 4]
    if len(strip) < 3:
        return []
    # A ghost line that JPEG leaves beside the axis is in every column, and so is no mark.
    stems = strip[:2].mean(axis=0)
    stems = stems - np.median(stems[along])
    widest = max(5, (along.stop - along.start) / 90)
    strong = stems > np.maximum(15, 0.4 * ndimage.maximum_filter1d(stems, 5))
    marks = []
    for _, low, high in zip(*runs(strong), strict=True):
        if high - low > widest or high < along.start - 1:
            continue
        stroke = strip[:, low:high].max(axis=1)
        length = int(np.cumprod(stroke > 0.45 * stroke[:2].max()).sum())
        around = np.arange(max(low - 1, 0), min(high + 1, len(stems)))
        if length >= 2:
            at = np.average(around + 0.5, weights=stems[around].clip(0))
            marks.append((Mark(float(at), length), stems[low:high].sum()))
    usual = np.percentile([weight for _, weight in marks] or [0], 70)
    return [mark for mark, weight in marks if weight > 0.2 * usual]


def _texts(strip: np.ndarray, start: float, end: float, level: bool) -> Iterator[list[Box]]:
    """The row of words nearest to the axis, as if they stood well apart and as if crowded.

    The strip's rows count away from the axis, and its columns along it.
    """
    if len(strip) < 8:
        return
    dark = strip > max(40, 0.4 * strip[len(strip) // 12 :].max())
    pieces = map(Box.of_slices, ndimage.find_objects(ndimage.label(dark, np.ones((3, 3)))[0]))
    glyphs = sorted(
        (it for it in pieces if it.top > 1 and it.size < len(strip)), key=lambda it: it.top
    )

    def height(glyph: Box) -> float:
        return glyph.height if level else glyph.width

    tall = [it for it in glyphs if height(it) >= 5 and start <= it.centre[0] <= end]
    nearest = next((it for it, later in pairwise(tall) if later.top < it.centre[1]), None)
    if nearest is None:
        return
    first = [height(it) for it in tall if nearest.top <= it.top < nearest.bottom]
    size, gap = float(np.percentile(first, 70)), nearest.top
    if gap > 3.5 * size:
        return
    # The other axis's first label reaches past the corner.
    beyond = np.inf if level else 0.75 * size
    glyphs = [it for it in glyphs if start - beyond < it.centre[0] < end + beyond]
    row = [it for it in glyphs if gap - size < it.top < gap + (1.05 if level else 1.4) * size]
    for space in (0.55, 0.33) if level else (0.3, 0):
        words: list[Box] = []
        for glyph in sorted(row):
            if words and glyph.left - words[-1].right < space * size:
                words[-1] = Box.around([words[-1], glyph])
            else:
                words.append(glyph)
        yield [
            word if level else _whole(word, glyphs, size)
            for word in words
            if start - 0.4 * size < word.centre[0] < end + 0.4 * size
            and height(word) > 0.6 * size
            and word.top < gap + 0.8 * size
        ]


def _whole(word: Box, glyphs: list[Box], size: float) -> Box:
    """An upright axis's label, from its end that is nearest to the axis: perhaps an exponent."""
    for glyph in glyphs:
        in_line = glyph.left < word.right + 0.2 * size and word.left < glyph.centre[0]
        if in_line and word.top < glyph.top < word.bottom + 0.7 * size:
            longer = Box.around([word, glyph])
            word = longer if longer.width < 2.4 * size else word
    return word


def _placed(
    texts: list[Box], marks: list[Mark], start: float, end: float
) -> tuple[list[tuple[float, Box]], bool]:
    """Each label with its tick's place, and whether most are at marks."""
    if len(texts) < 2:
        return [], False
    middles = np.array([text.centre[0] for text in texts])
    places = np.full(len(texts), np.nan)
    for at, text in enumerate(texts):
        reach = 0.4 * min(text.width, 2 * text.height) + 1
        near = [mark for mark in marks if abs(mark.at - middles[at]) < reach]
        longest = max((mark.length for mark in near), default=0)
        major = [mark.at for mark in near if mark.length > 0.8 * longest]
        corner = [edge for edge in (start, end) if abs(edge - middles[at]) < reach]
        places[at] = min(major or corner, key=lambda it: abs(it - middles[at]), default=np.nan)
    at_marks = np.isin(places, [mark.at for mark in marks]).sum()
    ticked = bool(at_marks >= max(2, 0.5 * len(texts)))
    places = _evened(
        places if ticked else middles,
        middles,
        max(1.5, (0.003 if ticked else 0.01) * (end - start)),
    )
    labels = [(float(at), text) for at, text in zip(places, texts, strict=True) if at == at]
    spread = len(labels) >= 2 and labels[-1][0] - labels[0][0] > (0.25 if ticked else 0.5) * (
        end - start
    )
    # Without marks, only even spacing tells labels from the words of a title.
    return (
        (labels, ticked)
        if spread and (ticked or _is_even([at for at, _ in labels]))
        else ([], False)
    )


def _evened(places: np.ndarray, middles: np.ndarray, slack: float) -> np.ndarray:
    """Where most ticks are evenly spaced, all are: this restores a tick that a marker hides, and
    drops a word that is no label. A place that is not known is NaN."""
    known = places[~np.isnan(places)]
    steps = np.diff(known)
    if len(steps) < 2 or (step := np.sort(steps)[(len(steps) - 1) // 2]) < 3:
        return places
    slack = max(slack, 0.012 * step)
    even = abs(steps - step) < slack
    if even.sum() < max(2, 0.5 * len(steps)):
        return places
    sound = known[np.r_[even, False] | np.r_[False, even]]
    counts = np.round((sound - sound[0]) / steps[even].mean())
    step, origin = np.polyfit(counts, sound, 1)
    if abs(origin + step * counts - sound).max() > slack:
        return places
    lattice = origin + step * np.round((middles - origin) / step)
    fits = abs(lattice - middles) < 0.2 * step
    # Ticks at 1, 2, 5, 10 on a logarithmic axis are nearly even, and are left where they are.
    strays = fits & (abs(places - lattice) > slack)
    if strays.sum() > 0.2 * len(places):
        return places
    fits &= np.r_[True, np.diff(lattice) > 0]
    return np.where(fits, lattice, np.nan)


def _with_ends(
    labels: list[tuple[float, Box]], strip: np.ndarray, start: float, end: float
) -> list[tuple[float, Box]]:
    """A label in a corner may touch the other axis's. Its ink is there all the same."""
    steps = np.diff([at for at, _ in labels])
    if len(steps) < 2 or np.ptp(steps) > 0.01:
        return labels

    def beyond(at: float, text: Box, step: float) -> list[tuple[float, Box]]:
        inner = text._replace(**{"left" if step < 0 else "right": at - np.sign(step)})
        inked = strip[inner.moved(step, 0).slices].sum() > 0.3 * strip[inner.slices].sum() > 0
        return (
            [(at + step, text.moved(step, 0))] if start - 2 < at + step < end + 2 and inked else []
        )

    return beyond(*labels[0], -steps[0]) + labels + beyond(*labels[-1], steps[0])
