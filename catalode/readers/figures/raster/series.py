"""A picture's series: for each colour its markers, or else its curves, without the legend."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from catalode.errors import CatalodeError
from catalode.readers.figures.boxes import Box
from catalode.readers.figures.digitised import Colour, Series
from catalode.readers.figures.legend import Entry, Findings, find_legend
from catalode.readers.figures.panels import Panel
from catalode.readers.figures.picture import Picture
from catalode.readers.figures.raster.colours import Layer, colour_layers
from catalode.readers.figures.raster.ink import plot_ink
from catalode.readers.figures.raster.lines import trace
from catalode.readers.figures.raster.markers import Placed, place_markers
from catalode.readers.figures.raster.shapes import LARGEST, learn_shapes, likeness, line_width
from catalode.readers.figures.raster.text import Piece, pieces_of, text_lines
from catalode.util import limits

_DOT = 12
"""What is smaller, and is not in the legend, is a dot of a line."""
_CLOUD = 50
_MOST_INK = 0.28
_MOST_CURVES = 40
_Ranked = tuple[int | None, Series]
"""A series after its place in the legend."""


class RasterPlot:
    def __init__(self, picture: Picture, panel: Panel, ignored: Sequence[Box]) -> None:
        self.ink = plot_ink(picture, panel)
        for box in ignored:
            self.ink.depth[self.ink.from_picture(box).slices] = 0
        # A coloured key may touch its black text.
        grey = self.ink.is_grey
        self.pieces = pieces_of(self.ink.mask & grey) + pieces_of(self.ink.mask & ~grey)

    @cached_property
    def words(self) -> list[Box]:
        depth = self.ink.depth
        colours = np.reshape(
            [depth[box.slices][mask].mean(0) for box, mask in self.pieces], (-1, 3)
        )
        return text_lines(self.pieces, colours / np.linalg.norm(colours, axis=1, keepdims=True))

    @property
    def words_in_picture(self) -> list[Box]:
        return [Box.of_places(self.ink.to_picture(np.reshape(it, (2, 2)))) for it in self.words]

    @cached_property
    def legend(self) -> list[Entry]:
        things = [box for box, _ in self.pieces if not any(it.encloses(box) for it in self.words)]
        plot = self.ink.plot
        words, things = (
            [it for it in boxes if plot.holds(it.centre)] for boxes in (self.words, things)
        )
        return find_legend(words, things, self._frames)

    def series(self, markers: bool, lines: bool, colours: Sequence[Colour]) -> Findings:
        """With both `markers` and `lines`, only colours that have no markers are traced."""
        if (self.ink.mask & ~self._no_data)[self.ink.plot.slices].mean() > _MOST_INK:
            raise CatalodeError(
                "The plot is too full for its points to be told apart. Leave out any shading or "
                "photograph with --ignore, or place the points by hand in the workbench."
            )
        found: list[_Ranked] = []
        layers, traced = colour_layers(self.ink, self._keys, colours), []
        for layer in layers:
            own = list(self._markers(layer)) if markers else []
            found += own
            traced += [layer] * (lines and not own)
        if markers and self._is_cloud(traced, [it for it in layers if it not in traced]):
            raise CatalodeError(
                "The plot has a cloud of dots that are too small or too close to be told apart. "
                "Take a larger image or the vector figure, choose another series with --colour, or "
                "place the points by hand in the workbench."
            )
        curves = [ranked for layer in traced for ranked in self._lines(layer)]
        remedy = "If they are a cloud of markers, place them by hand in the workbench."
        limits.check("The plot", "curves", len(curves), _MOST_CURVES, remedy)
        reach = (3 + self.ink.grain) / self.ink.zoom
        return Findings(found + _without_fringes(curves, reach), len(self.legend))

    def _is_cloud(self, traced: list[Layer], marked: list[Layer]) -> bool:
        """Whether many dots would be traced that do not follow each other, as a line's do."""

        def is_in(piece: Piece, layers: list[Layer]) -> bool:
            return any(it.mask[piece.box.slices][piece.mask].any() for it in layers)

        dots = [
            it.box.centre
            for it in self.pieces
            if it.box.size < LARGEST / 2 and it.mask.sum() > _DOT and it.mask.mean() > 0.5
            if self.ink.plot.encloses(it.box) and not self._no_data[it.box.slices].any()
            if is_in(it, traced) and not is_in(it, marked)
        ]
        if len(dots) < _CLOUD:
            return False
        places = np.array(dots)
        steps = places[KDTree(places).query(places, 3)[1][:, 1:]] - places[:, None]
        turns = np.diff(np.arctan2(steps[..., 1], steps[..., 0]))
        return bool((abs(np.sin(turns)) < 0.25).mean() < 0.35)

    @cached_property
    def _text(self) -> list[Box]:
        return self.words + [entry.text for entry in self.legend]

    @cached_property
    def _keys(self) -> list[Box]:
        return [entry.key.grown(2) for entry in self.legend]

    def _keys_of(self, layer: Layer) -> list[int]:
        """The places in the legend of the keys that have the layer's colour."""
        inked = (
            (layer.mask[key.slices].sum(), self.ink.mask[key.slices].sum()) for key in self._keys
        )
        return [at for at, (own, whole) in enumerate(inked) if own > 0.35 * whole]

    @cached_property
    def _frames(self) -> list[Box]:
        return [
            it.box for it in self.pieces if _is_frame(it) and it.box.area < self.ink.plot.area / 2
        ]

    @cached_property
    def _areas(self) -> list[Box]:
        """Bars and photographs."""
        solid = ndimage.grey_opening(self.ink.strength[::3, ::3], size=9) > 25
        blocks = (it for it in pieces_of(solid) if 3 * it.box.size > 1.3 * LARGEST)
        return [it.box.moved(0, 0, 3).grown(3) for it in blocks if it.mask.mean() > 0.85]

    @cached_property
    def _no_data(self) -> np.ndarray:
        """Text, keys, the frames around them, and filled areas."""
        mask = np.zeros(self.ink.mask.shape, bool)
        for box in self._text + self._keys + self._areas:
            mask[box.grown(2).slices] = True
        for frame in self._frames:
            if any(map(frame.encloses, self.words)):
                mask[frame.grown(2).slices] = True
        return mask

    def _others(self, layer: Layer) -> np.ndarray:
        """Where a marker or a line may be hidden: under other colours, and under the frame."""
        frame, width = np.zeros_like(layer.mask), 2 + self.ink.grain
        frame[self.ink.plot.grown(width).slices] = True
        frame[self.ink.plot.grown(-width).slices] = False
        inked = ndimage.maximum_filter(self.ink.mask, 3) & (self.ink.strength > 30)
        return ((inked | frame) & (layer.cover == 0)).astype(np.float32)

    def _markers(self, layer: Layer) -> Iterator[_Ranked]:
        shapes = learn_shapes(layer, self._keys, self._text + self._areas, self.ink.grain)
        if not shapes:
            return
        keys = self._keys_of(layer)
        # A key may be drawn at another size, so it is the model only where the data give none.
        seen = [it for it in shapes if it.in_data >= 3]
        usual = min((it.size for it in seen), default=0)
        shapes = (
            seen
            if len(seen) >= max(len(keys), 1)
            else [it for it in shapes if it.size > 0.7 * usual]
        )
        fits = np.reshape(
            [[likeness(it, layer.cover[self._keys[at].slices]) for at in keys] for it in shapes],
            (len(shapes), -1),
        )
        ranks = {
            shapes[row]: keys[column]
            for row, column in zip(*linear_sum_assignment(fits, maximize=True), strict=True)
        }
        # What the legend does not show must at least be as large as a marker.
        least = 0.75 * min(it.size for it in ranks) if ranks else _DOT * (len(self.legend) > 1)
        cover = np.where(self._no_data, 0, layer.cover)
        shapes = [it for it in shapes if it.size > least]
        kinds = (
            place_markers(cover, self._others(layer), shapes, line_width(layer.mask, shapes))
            if shapes
            else []
        )
        explained = sum(len(it.places) * it.shape.cover.sum() for it in kinds)
        if explained < 0.12 * cover[self.ink.plot.slices].sum():
            return  # the knots of a noisy curve
        for kind in (it for it in kinds if not _are_beads(it, self.ink.grain)):
            places, doubt = _data_points(kind, layer)
            keep = self.ink.plot.grown(3 + self.ink.grain).holds(places)
            others = np.vstack([np.empty((0, 2)), *(it.places for it in kinds if it is not kind)])
            apart = KDTree(others).query(kind.places)[0] > 1.2 * max(it.size for it in shapes)
            clear = kind.clear[keep & (apart | (kind.shape in ranks))]
            if len(clear) >= 2 if kind.shape in ranks else (clear > 0.55).sum() >= 3:
                crowded = (0.6 - kind.clear).clip(0) * 0.4 * kind.shape.size
                order = np.flatnonzero(keep)[np.argsort(places[keep, 0], kind="stable")]
                drawn_as = "open markers" if kind.shape.is_open else "markers"
                series = self._series(
                    places[order], np.hypot(crowded, doubt)[order], layer, drawn_as
                )
                yield ranks.get(kind.shape, keys[0] if len(keys) == 1 else None), series

    def _lines(self, layer: Layer) -> Iterator[_Ranked]:
        inside = np.zeros_like(layer.mask)
        inside[self.ink.plot.grown(3).slices] = True
        keys = self._keys_of(layer)
        hidden = (self._others(layer) > 0) | self._no_data | layer.mask
        for places, doubt in trace(layer.mask & inside & ~self._no_data, layer.cover, hidden):
            # Unless the legend names it, a level line is a guide, and a short one an arrow.
            level = np.ptp(np.percentile(places[:, 1], [5, 95])) < 2 + self.ink.grain
            short = len(places) < (0.3 if self.legend else 0.12) * self.ink.plot.width
            if keys or not (level or short):
                _, each = np.unique(places[:, 0] // self.ink.grain, return_index=True)
                yield (
                    min(keys, default=None),
                    self._series(places[each], doubt[each], layer, "line"),
                )

    def _series(self, places: np.ndarray, doubt: np.ndarray, layer: Layer, drawn_as: str) -> Series:
        spread = np.hypot(self.ink.grain / 2, doubt) / self.ink.zoom
        return Series(self.ink.to_picture(places), spread, layer.colour, drawn_as)


def _is_frame(piece: Piece) -> bool:
    mask = piece.mask
    sides = (mask[:6].any(0), mask[-6:].any(0), mask[:, :6].any(1), mask[:, -6:].any(1))
    return (
        min(mask.shape) > 25 and max(mask.shape) > 80 and sum(it.mean() > 0.8 for it in sides) >= 3
    )


def _are_beads(kind: Placed, grain: float) -> bool:
    """A small shape fits all along a line."""
    if len(kind.places) < 25 or kind.shape.size > max(1.3 * _DOT, 5 * grain):
        return False
    spacing = KDTree(kind.places).query(kind.places, 2)[0][:, 1]
    return bool(np.median(spacing) < 1.3 * kind.shape.size)


def _data_points(kind: Placed, layer: Layer) -> tuple[np.ndarray, float]:
    """Programs differ in which point of a triangle is the datum. A joining line tells. Without
    one it is the middle of the triangle's box, and the difference is uncertain."""
    shift = float(np.hypot(*kind.shape.middle))
    if not (shift and len(kind.places)):
        return kind.places, 0
    choices = (kind.places + kind.shape.middle, kind.places)

    def joined(places: np.ndarray) -> float:
        path = places[np.argsort(places[:, 0])]
        between = np.linspace(path[:-1], path[1:], 40).reshape(-1, 2)
        between = between[KDTree(kind.places).query(between)[0] > 1.1 * kind.shape.size]
        cover = ndimage.map_coordinates(layer.cover, between.T[::-1] - 0.5, order=1)
        return float(cover.sum() / (len(cover) + 20))

    middle, centroid = map(joined, choices)
    if max(middle, centroid) > 0.3 and abs(middle - centroid) > 0.05:
        return choices[centroid > middle], 0
    return choices[0], shift


def _without_fringes(curves: list[_Ranked], reach: float) -> list[_Ranked]:
    """A blurred curve has fringes of another tint, which trace the same curve again."""
    kept: list[_Ranked] = []
    for rank, curve in sorted(curves, key=lambda it: (it[0] is None, -len(it[1].places))):
        others = [it.path() for _, it in kept if rank is None or it.colour == curve.colour]
        tree = KDTree(np.vstack([np.empty((0, 2)), *others]))
        if (tree.query(curve.places)[0] < reach).mean() < 0.6:
            kept.append((rank, curve))
    return [it for it in curves if it in kept]
