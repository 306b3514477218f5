"""A plot's ink at one working size, without its frame, ticks and grid."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image
from scipy import ndimage

from catalode.readers.figures.boxes import Box, runs
from catalode.readers.figures.panels import Panel
from catalode.readers.figures.picture import Picture
from catalode.readers.figures.rulers import Ruler

SIZE = 1100
"""The plot's longer side in working pixels, in which this package's lengths are given."""
FAINTEST = 45
"""Out of 255. JPEG's ripples stay below it."""
_MARGIN = 30
"""Markers on the frame reach outside it."""


@dataclass(eq=False)
class Ink:
    depth: np.ndarray
    """For each pixel, how far red, green and blue lie below those of the ground."""
    ground: np.ndarray
    plot: Box
    corner: tuple[float, float]
    zoom: float
    grain: float
    """The width of the figure's own pixels."""

    @cached_property
    def strength(self) -> np.ndarray:
        return _strength(self.depth)

    @cached_property
    def mask(self) -> np.ndarray:
        return solid_part(self.strength, FAINTEST)

    @cached_property
    def blurred(self) -> np.ndarray:
        """JPEG smears hue more than lightness. Smearing both alike restores the colour."""
        width = 2 * round(self.grain + 0.45) + 1
        return ndimage.uniform_filter(self.depth, (width, width, 1))

    @property
    def is_grey(self) -> np.ndarray:
        red, green, blue = np.moveaxis(self.blurred, -1, 0)
        return abs(red - green) + abs(green - blue) + abs(blue - red) < 0.45 * _strength(
            self.blurred
        )

    def from_picture(self, box: Box) -> Box:
        return box.moved(-self.corner[0], -self.corner[1], self.zoom)

    def to_picture(self, places: np.ndarray) -> np.ndarray:
        return places / self.zoom + self.corner


def solid_part(strength: np.ndarray, least: float) -> np.ndarray:
    """Strokes at their width at half height, however faint they are."""
    return strength > np.maximum(least, 0.5 * ndimage.maximum_filter(strength, 5))


def plot_ink(picture: Picture, panel: Panel) -> Ink:
    zoom = SIZE / panel.box.size
    area = panel.box.grown(_MARGIN / zoom).within(picture.box)
    size = round(area.width * zoom), round(area.height * zoom)
    area = area._replace(
        right=area.left + (size[0] - 1) / zoom, bottom=area.top + (size[1] - 1) / zoom
    )
    resized = picture.image.resize((size[0] - 1, size[1] - 1), Image.Resampling.BICUBIC, area)
    pixels = np.asarray(resized, dtype=np.float32)
    plot = panel.box.moved(-area.left, -area.top, zoom)
    ground = np.median(pixels[plot.slices][::5, ::5], axis=(0, 1))
    grain = max(1.0, picture.grain(panel.box) * zoom)
    ink = Ink(ground - pixels, ground, plot, (area.left, area.top), zoom, grain)
    if ground.mean() > 128:  # White on a tinted ground is a grid, a legend or a marker's face.
        ink.depth[ink.depth.max(axis=2) < 0] = 0
    for depth, box, sides, shift in (
        (ink.depth, plot, ("left", "right"), area.top),
        (ink.depth.transpose(1, 0, 2), plot.flipped, ("bottom", "top"), area.left),
    ):
        rulers = [panel.rulers[side] for side in sides if side in panel.rulers]  # type: ignore[index]
        labels = [(it.at - shift) * zoom for ruler in rulers for it in ruler.labels]
        for rows in _rules(depth, box, labels):
            _erase(depth, rows, slice(None))
        for ruler, edge in zip(rulers, (box.left, box.right), strict=False):
            _erase_ticks(depth, ruler, edge, shift, ink)
    return ink


def _strength(depth: np.ndarray) -> np.ndarray:
    """Mostly lightness, which JPEG keeps sharp, but enough of the hue for yellow to count."""
    red, green, blue = np.abs(np.moveaxis(depth, -1, 0))
    return 0.33 * red + 0.42 * green + 0.25 * blue


def _hue(depth: np.ndarray) -> np.ndarray:
    return depth - depth.mean(axis=-1, keepdims=True)


def _rules(depth: np.ndarray, plot: Box, labels: list[float]) -> Iterator[slice]:
    """The rows of the frame and of the grid, which may be dotted or pass behind a legend."""
    inside = depth[:, plot.slices[1]][:, ::3]
    strength = _strength(inside)
    inked = strength > 12
    grey = inked & (np.abs(_hue(inside)).sum(axis=2) < 25 + 0.2 * strength)
    parts = np.mean([part.any(axis=1) for part in np.array_split(grey, 24, axis=1)], axis=0)
    ruled = (grey.mean(axis=1) > 0.25) & (parts > 0.65)
    rows = np.arange(len(depth))
    near_frame = np.minimum(abs(rows - plot.top), abs(rows - plot.bottom)) < 8
    ruled |= near_frame & (inked.mean(axis=1) > 0.93)
    bands = [slice(a, b) for _, a, b in zip(*runs(ruled), strict=True) if b - a < 26]

    def holds(band: slice, places: list[float]) -> bool:
        return any(band.start - 1 <= place <= band.stop + 1 for place in places)

    frame = [plot.top, plot.bottom]
    inner = [it for it in labels if plot.top + 8 < it < plot.bottom - 8]
    at_labels = [it for it in bands if holds(it, inner)]
    gridded = len(at_labels) >= max(2, 0.6 * len(set(np.round(inner))))
    for band in bands:
        faint = np.percentile(strength[band], 85, axis=1).max() < 110
        if holds(band, frame) or faint or (gridded and band in at_labels):
            yield band


def _erase_ticks(depth: np.ndarray, ruler: Ruler, edge: float, shift: float, ink: Ink) -> None:
    short = [mark for mark in ruler.marks if mark.length * ink.zoom < 45]
    reach = max((mark.length for mark in short), default=0) * ink.zoom + 6 + ink.grain
    columns = slice(max(round(edge - reach), 0), round(edge + reach))
    for mark in short:
        at, half = (mark.at - shift) * ink.zoom, 3 + ink.grain
        rows = slice(max(round(at - half), 0), round(at + half))
        _erase(depth, rows, columns, np.full(3, 255))


def _erase(depth: np.ndarray, rows: slice, columns: slice, rule: np.ndarray | None = None) -> None:
    """Put what crosses a rule in its place. What differs from it in colour stays as it is."""
    band = depth[rows, columns]
    if not band.size:
        return
    if rule is None:
        rule = np.percentile(band[:, ::4], 80, axis=1, keepdims=True)
        if _strength(np.median(band[:, ::4], axis=1)).max() > 110:
            rule = np.median(band[:, ::4], axis=1, keepdims=True)
    above = depth[max(rows.start - 1, 0), columns]
    below = depth[min(rows.stop, len(depth) - 1), columns]
    crossing = np.where((_strength(above) < _strength(below))[:, None], above, below)
    same_hue = np.abs(_hue(band) - _hue(rule)).sum(axis=2) < 60
    ruled = same_hue & (_strength(band) < _strength(rule) + 45)
    band[...] = np.where(ruled[..., None], crossing, band)
