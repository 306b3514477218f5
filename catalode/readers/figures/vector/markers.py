"""The markers that a vector plot draws: small shapes that repeat."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from catalode.readers.figures.boxes import Box
from catalode.readers.figures.digitised import Colour
from catalode.readers.figures.vector.drawing import Stroke

LARGEST_MARKER = 0.09
"""As a share of the plot."""
_DIRECTIONS = np.exp(2j * np.pi * np.arange(16) / 16).view(float).reshape(-1, 2)


class Marker(NamedTuple):
    box: Box
    colour: Colour
    is_open: bool
    outline: np.ndarray
    """How far it reaches from its middle in each of `_DIRECTIONS`."""
    centroid: np.ndarray

    @property
    def is_symmetric(self) -> bool:
        return bool(abs(self.outline - np.roll(self.outline, 8)).max() < 0.03 * self.box.size)


def marker_groups(strokes: list[Stroke], plot: Box) -> list[list[Marker]]:
    groups = _alike(_markers(strokes, plot))
    return [group for group in groups if not _are_dashes(group, groups)]


def anchors(
    markers: list[Marker], vertices: np.ndarray, off_key: float | None
) -> tuple[np.ndarray, float]:
    """Each marker's datum, and how far that may be off.

    Programs differ in which point of a triangle is the datum. The `vertices` of a joining line
    tell, and so does how far the legend's marker has its middle below its line (`off_key`).
    """
    middles = np.array([it.box.centre for it in markers])
    centroids = np.array([it.centroid for it in markers])
    step = centroids[0] - middles[0]
    shift = float(np.hypot(*step))
    if markers[0].is_symmetric:
        return middles, 0
    if shift < 0.11 * markers[0].box.size:
        return centroids, 0
    tree = KDTree(vertices)
    for places, rise in ((middles, 0), (centroids, step[1])):
        joined = np.median(tree.query(places)[0]) < 0.3 * shift
        if joined or (off_key is not None and abs(off_key + rise) < 0.3 * abs(step[1])):
            return places, 0
    return middles, shift


def _markers(strokes: list[Stroke], plot: Box) -> Iterator[Marker]:
    """A marker may be drawn in parts: a fill and then its edge, or the two bars of a cross."""
    small = [it for it in strokes if 0 < it.box.size < LARGEST_MARKER * plot.size]
    stacks: list[list[Stroke]] = []
    for stroke in _without_dashes(small):
        last = stacks[-1][0].box if stacks else None
        reach = 0.12 * stroke.box.size + 0.5
        if (
            last
            and max(abs(np.subtract(last.centre, stroke.box.centre))) < reach
            and _completes(stacks[-1], stroke)
        ):
            stacks[-1].append(stroke)
        else:
            stacks.append([stroke])
    for stack in stacks:
        box = Box.around(it.box for it in stack)
        shaped = len(stack) > 1 or stack[0].closed
        if not shaped or min(box.width, box.height) < 0.45 * box.size:
            continue
        fill = next((it.fill for it in stack if it.fill and min(it.fill) < 245), None)
        colour = fill or next((it.line for it in stack if it.line and min(it.line) < 245), None)
        if colour:
            places = np.vstack([it.places for it in stack])
            outline = ((places - box.centre) @ _DIRECTIONS.T).max(axis=0)
            centroid = np.unique(stack[0].places.round(2), axis=0).mean(axis=0)
            yield Marker(box, colour, fill is None and stack[0].closed, outline, centroid)


def _completes(stack: list[Stroke], stroke: Stroke) -> bool:
    """Whether it adds to a marker, and is not the next marker at nearly the same place."""
    if stroke.closed != stack[0].closed:
        return False
    if stroke.closed:
        resized = abs(stroke.box.size / stack[-1].box.size - 1) > 0.02
        return resized or all((it.fill, it.line) != (stroke.fill, stroke.line) for it in stack)
    similar = 0.7 < stroke.box.size / stack[0].box.size < 1.4
    return similar and len(stroke.places) == 2 and len(stack) < 4


def _without_dashes(strokes: list[Stroke]) -> Iterator[Stroke]:
    """A dashed line that was turned into outlines is one path with many unlike pieces."""
    paths: dict[int, list[Stroke]] = defaultdict(list)
    for stroke in strokes:
        paths[stroke.path].append(stroke)
    for pieces in paths.values():
        sizes = np.array([(it.box.width, it.box.height) for it in pieces])
        usual = np.median(sizes, axis=0)
        congruent = (abs(sizes - usual) < 0.03 * usual.max()).all(axis=1).mean() > 0.9
        if len(pieces) <= 2 or congruent or not pieces[0].fill:
            yield from pieces


def _alike(markers: Iterator[Marker]) -> list[list[Marker]]:
    """Markers of one colour and shape. A legend may draw its key at another size."""
    groups: list[list[Marker]] = []
    for marker in markers:
        for group in groups:
            first = group[0]
            if (first.colour, first.is_open) == (marker.colour, marker.is_open):
                shapes = [it.outline / it.box.size for it in (first, marker)]
                if abs(shapes[0] - shapes[1]).max() < 0.075:
                    group.append(marker)
                    break
        else:
            groups.append([marker])
    return groups


def _are_dashes(group: list[Marker], groups: list[list[Marker]]) -> bool:
    """Dashes that were turned into outlines are long, or smaller than the markers they join."""
    first = group[0]
    widths = first.outline[:8] + first.outline[8:]
    joined = (it[0].box.size for it in groups if it[0].colour == first.colour and len(it) >= 4)
    return widths.min() < 0.55 * widths.max() or first.box.size < 0.65 * max(joined, default=0)
