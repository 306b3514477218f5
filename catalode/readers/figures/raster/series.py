"""A picture's series: for each colour its markers, or else its curves, without the legend."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from catalode.readers.figures.boxes import Box
from catalode.readers.figures.digitised import Colour, Series
from catalode.readers.figures.legend import Entry, find_legend
from catalode.readers.figures.panels import Panel
from catalode.readers.figures.picture import Picture
from catalode.readers.figures.raster.colours import Layer, colour_layers
from catalode.readers.figures.raster.ink import plot_ink
from catalode.readers.figures.raster.lines import trace
from catalode.readers.figures.raster.markers import Placed, place_markers
from catalode.readers.figures.raster.shapes import learn_shapes, likeness
from catalode.readers.figures.raster.text import Piece, pieces_of, text_lines

_Ranked = tuple[float, Series]
"""A series after its place in the legend."""


class RasterPlot:
    def __init__(self, picture: Picture, panel: Panel, ignored: Sequence[Box]) -> None:
        self.ink = plot_ink(picture, panel)
        for box in ignored:
            self.ink.depth[self.ink.from_picture(box).slices] = 0
        self.pieces = pieces_of(self.ink.mask)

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
        return find_legend(self.words, things, self._frames)

    def series(self, markers: bool, lines: bool, colours: Sequence[Colour]) -> list[Series]:
        """With both `markers` and `lines`, only colours that have no markers are traced."""
        found: list[_Ranked] = []
        layers, traced = colour_layers(self.ink, self._keys, colours), []
        for layer in layers:
            own = list(self._markers(layer)) if markers else []
            found += own
            traced += [layer] * (lines and not own)
        found = _without_edges(found, 4 / self.ink.zoom)
        found += [ranked for layer in traced for ranked in self._lines(layer)]
        return [series for _, series in sorted(found, key=lambda it: it[0])]

    @cached_property
    def _keys(self) -> list[Box]:
        return [entry.key.grown(2) for entry in self.legend]

    def _keys_of(self, layer: Layer) -> list[int]:
        """The places in the legend of the keys that have the layer's colour."""
        inked = ((layer.mask[key.slices].sum(), self.ink.mask[key.slices].sum()) for key in self._keys)
        return [at for at, (own, whole) in enumerate(inked) if own > 0.35 * whole]

    @cached_property
    def _frames(self) -> list[Box]:
        return [
            it.box for it in self.pieces if _is_frame(it) and it.box.area < self.ink.plot.area / 2
        ]

    @cached_property
    def _no_data(self) -> np.ndarray:
        """Text, keys, and the frames around them."""
        mask = np.zeros(self.ink.mask.shape, bool)
        for box in self.words + self._keys:
            mask[box.grown(2).slices] = True
        for frame in self._frames:
            if any(map(frame.encloses, self.words)):
                mask[frame.grown(2).slices] = True
        return mask

    def _others(self, layer: Layer) -> np.ndarray:
        return (
            ndimage.maximum_filter(self.ink.mask, 3) & (layer.cover == 0) & (self.ink.strength > 30)
        ).astype(np.float32)

    def _markers(self, layer: Layer) -> Iterator[_Ranked]:
        shapes = learn_shapes(layer, self._keys, self.words, self.ink.grain)
        if not shapes:
            return
        cover = np.where(self._no_data, 0, layer.cover)
        kinds = place_markers(cover, self._others(layer), shapes)
        explained = sum(len(it.places) * it.shape.cover.sum() for it in kinds)
        if explained < 0.12 * cover[self.ink.plot.slices].sum():
            return  # the knots of a noisy curve
        keys = self._keys_of(layer)
        for kind in kinds:
            rank = max(keys, key=lambda at: likeness(kind.shape, layer.cover[self._keys[at].slices]), default=np.inf)
            places, doubt = _data_points(kind, layer)
            keep = self.ink.plot.grown(3 + self.ink.grain).holds(places)
            enough = keep.sum() >= 2 if len(keys) >= len(kinds) else (kind.clear[keep] > 0.55).sum() >= 3
            if enough:
                crowded = (0.6 - kind.clear).clip(0) * 0.4 * kind.shape.size
                order = np.flatnonzero(keep)[np.argsort(places[keep, 0], kind="stable")]
                drawn_as = "open markers" if kind.shape.is_open else "markers"
                yield rank, self._series(places[order], np.hypot(crowded, doubt)[order], layer, drawn_as)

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
                yield min(keys, default=np.inf), self._series(places[each], doubt[each], layer, "line")

    def _series(self, places: np.ndarray, doubt: np.ndarray, layer: Layer, drawn_as: str) -> Series:
        spread = np.hypot(self.ink.grain / 2, doubt) / self.ink.zoom
        return Series(self.ink.to_picture(places), spread, layer.colour, drawn_as)


def _is_frame(piece: Piece) -> bool:
    mask = piece.mask
    sides = (mask[:6].any(0), mask[-6:].any(0), mask[:, :6].any(1), mask[:, -6:].any(1))
    return (
        min(mask.shape) > 25 and max(mask.shape) > 80 and sum(it.mean() > 0.8 for it in sides) >= 3
    )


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


def _without_edges(found: list[_Ranked], reach: float) -> list[_Ranked]:
    """The dark edges of coloured markers are no open markers of their own."""
    faces = [it.places for _, it in found if it.drawn_as == "markers"]
    tree = KDTree(np.vstack([np.empty((0, 2)), *faces]))
    return [
        (rank, it)
        for rank, it in found
        if it.drawn_as == "markers" or (tree.query(it.places)[0] < reach).mean() < 0.6
    ]
