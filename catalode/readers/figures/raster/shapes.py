"""Learn what the markers of one colour look like, from those that stand clear of the others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from catalode.readers.figures.boxes import Box
from catalode.readers.figures.raster.colours import Layer
from catalode.readers.figures.raster.text import distance_inside, elongation, pieces_of

LARGEST = 75
RIM = 3
"""The width of the ring around a marker that shows whether it stands clear."""
_SMALLEST = 7
_DEPTHS = (1.2, 1.9, 2.5, 3.3, 4.3, 5.6, 7.3, 9.5)
"""A line vanishes once half its width is peeled off, and leaves the markers on it apart."""
_MOST_SEEDS = 400
_ALIKE = (0.86, 0.74)
"""The share of their area that two markers of one shape have in common: as a rule, and at least."""


@dataclass(eq=False)
class Shape:
    """A marker in a square of odd size, with its centre of area in the middle."""

    cover: np.ndarray
    body: np.ndarray
    """As `cover`, with any hollow filled."""
    in_data: int = 1
    in_keys: int = 0
    """How many markers it was learned from, among the data and in the legend."""

    @property
    def count(self) -> float:
        return self.in_data + 2.5 * self.in_keys

    @cached_property
    def is_open(self) -> bool:
        inside = distance_inside(self.body > 0.5)
        return bool(self.cover[inside > 0.55 * inside.max()].mean() < 0.68)

    @cached_property
    def size(self) -> float:
        return float(np.sqrt(self.body.sum()))

    @cached_property
    def middle(self) -> np.ndarray:
        """For a triangle, the step from its centre of area to half its height. Else no step."""
        body = self.body > 0.5
        along = int(_overlap(self.body, self.body[::-1]) < _overlap(self.body, self.body[:, ::-1]))
        widths = body.sum(axis=along)
        ends = np.flatnonzero(widths)[[0, -1]] - len(body) // 2 + [-0.5, 0.5]
        base, widest = min(ends, key=abs), int(widths.argmax()) - len(body) // 2
        lopsided = _overlap(self.body, self.body[::-1, ::-1]) < 0.83
        return np.eye(2)[along] * -0.44 * base * (lopsided and widest / base > 0.3)


def learn_shapes(
    layer: Layer, keys: Sequence[Box], no_data: Sequence[Box], grain: float
) -> list[Shape]:
    """A shape counts if it is seen three times, or in one of a legend's `keys`."""
    mask = layer.mask.copy()
    for box in no_data:
        mask[box.slices] = False
    seeds = [*_plump(mask), *_crosses(mask)]
    seeds = sorted(seeds, key=lambda it: -it[1].sum())[:_MOST_SEEDS]
    if not seeds:
        return []
    half = int(0.7 * max(max(footprint.shape) for _, footprint in seeds)) + 3
    least, shapes = max(_SMALLEST, 2.6 * grain, _dot_size(mask)), []
    for corner, footprint in seeds:
        shape = _cut_out(layer.cover, corner, footprint, half)
        if any(key.holds(corner + np.divide(footprint.shape[::-1], 2)) for key in keys):
            shape.in_data, shape.in_keys = 0, 1
        if shape.size > least:
            shapes.append(shape)
    seen = shapes
    for least in _ALIKE:
        groups = _grouped([_typical(it) for it in _grouped(seen, least)], least)
        if shapes := [it for it in map(_typical, groups) if it.count >= 2.5 and _is_regular(it)]:
            break
    sure = [it for it in shapes if it.count >= 3] or shapes
    return _trimmed([it for it in shapes if not any(_is_by_product(it, other) for other in sure)])


def _trimmed(shapes: list[Shape]) -> list[Shape]:
    """In squares no larger than they need. A clump among the seeds makes those wide, and the time
    to place a marker grows as the fourth power of the width."""
    if not shapes:
        return []
    inked = np.argwhere(sum(it.body for it in shapes) > 0)
    spare = max(min(inked.min(), len(shapes[0].body) - 1 - inked.max()) - RIM - 1, 0)
    kept = (slice(spare, len(shapes[0].body) - spare),) * 2
    return [replace(it, cover=it.cover[kept], body=it.body[kept]) for it in shapes]


def line_width(mask: np.ndarray, shapes: list[Shape]) -> float:
    """Of the line that joins the markers, or 0 if there is none."""
    fattest = min(distance_inside(it.body > 0.5).max() for it in shapes)
    inside = ndimage.distance_transform_cdt(mask)
    ridge = inside[mask & (inside == ndimage.maximum_filter(inside, 3))]
    thin = ridge[ridge < 0.62 * fattest]
    return float(2 * np.median(thin) - 0.5) if len(thin) > 4 * LARGEST else 0


def _dot_size(mask: np.ndarray) -> float:
    """The dots of a dash-dot line are as wide as its dashes."""
    pieces = (it.mask for it in pieces_of(mask) if 12 < it.box.size < LARGEST)
    widths = [2 * distance_inside(it).max() for it in pieces if elongation(it) > 2.5]
    return min(1.4 * float(np.median(widths)), 15) if len(widths) > 3 else 0


def likeness(shape: Shape, key: np.ndarray) -> float:
    """How well a shape matches a legend's key, at the best place."""
    windows = sliding_window_view(np.pad(key, len(shape.cover) // 2), shape.cover.shape)
    around = ndimage.maximum_filter(shape.body, 7)
    shared = np.einsum("ijkl,kl", windows, shape.cover)
    own = np.einsum("ijkl,ijkl,kl->ij", windows, windows, around)
    return float((shared / (own + (shape.cover**2).sum())).max())


def _plump(mask: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The top left corner and the footprint of each round patch, be it hollow or on a line."""
    for box, piece in pieces_of(mask):
        if min(box.width, box.height) < _SMALLEST:
            continue
        inside = distance_inside(_filled(piece))
        taken = np.zeros(piece.shape, bool)
        for depth in (it for it in _DEPTHS if 1.5 * it < inside.max()):
            for place, core in pieces_of(inside > depth):
                radius = inside[place.slices][core].max() if place.size < LARGEST else 0
                if radius < 1.5 * depth + 0.5 or taken[place.slices][core].any():
                    continue
                # A line that has only just vanished leaves stubs on its markers.
                if depth < 0.3 * radius < _DEPTHS[-1] and box.size > 3.6 * radius + 4:
                    continue
                if core.sum() < 7 * (radius - depth + 0.5) ** 2 and elongation(core) < 1.8:
                    taken[place.slices] |= core
                    pad = int(depth) + 2
                    footprint = ndimage.distance_transform_edt(~np.pad(core, pad)) <= depth + 0.2
                    yield np.add(box[:2], place[:2]) - pad, footprint


def _crosses(mask: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for box, piece in pieces_of(mask):
        if (
            _SMALLEST < box.size < LARGEST
            and elongation(piece) < 1.25
            and distance_inside(_filled(piece)).max() < 0.2 * box.size
        ):
            yield np.subtract(box[:2], 2), np.pad(piece, 2)


def _filled(piece: np.ndarray) -> np.ndarray:
    """Without the holes that could be a marker's."""
    holes, _ = ndimage.label(np.pad(~piece, 1, constant_values=True))
    small = np.bincount(holes.ravel()) < (0.7 * LARGEST) ** 2
    small[holes[0, 0]] = False
    return piece | small[holes[1:-1, 1:-1]]


def _cut_out(cover: np.ndarray, corner: np.ndarray, footprint: np.ndarray, half: int) -> Shape:
    grid = np.mgrid[-half : half + 1, -half : half + 1] + np.reshape(
        ndimage.center_of_mass(footprint), (2, 1, 1)
    )
    body = ndimage.map_coordinates(footprint.astype(np.float32), grid, order=1)
    patch = ndimage.map_coordinates(cover, grid + corner[::-1].reshape(2, 1, 1), order=1)
    patch *= ndimage.maximum_filter(body, 3)
    return Shape(patch, np.maximum(patch, ndimage.minimum_filter(body, 3)))


def _overlap(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.minimum(one, other).sum() / np.maximum(one, other).sum())


def _grouped(shapes: list[Shape], least: float) -> list[list[Shape]]:
    """Each group forms around the shape that has most others like it."""
    if not shapes:
        return []
    bodies = np.array([it.body.ravel() for it in shapes])
    shared = bodies @ bodies.T
    own = np.diag(shared)
    hollow = np.array([it.is_open for it in shapes])
    alike = (shared / (own[:, None] + own - shared) > least) & (hollow[:, None] == hollow)
    weights, groups = np.array([it.count for it in shapes], dtype=float), []
    while weights.any():
        members = alike[((alike @ weights) * (weights > 0)).argmax()] & (weights > 0)
        groups.append([shapes[at] for at in np.flatnonzero(members)])
        weights[members] = 0
    return groups


def _typical(group: list[Shape]) -> Shape:
    copies = [it for it in group for _ in range(int(it.count))]
    cover, body = (np.median([getattr(it, part) for it in copies], 0) for part in ("cover", "body"))
    return Shape(cover, body, sum(it.in_data for it in group), sum(it.in_keys for it in group))


def _is_regular(shape: Shape) -> bool:
    body = shape.body
    return max(_overlap(body, body[::-1]), _overlap(body, body[:, ::-1])) > 0.78


def _is_by_product(shape: Shape, other: Shape) -> bool:
    """Whether it is only a dot of the line through `other`, a part of one that is half hidden, or
    two that overlap."""
    if shape.size < 0.55 * other.size:
        return True
    longer = elongation(shape.body > 0.5) > 1.15 * elongation(other.body > 0.5)
    return longer and shape.is_open == other.is_open and shape.count < other.count
