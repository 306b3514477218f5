"""Part a plot's ink by colour.

At an edge a pixel mixes ink with ground, which changes the length of its depth but not the
direction. So colours are told apart by direction first, and shades of one colour by length.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from catalode.readers.figures.boxes import Box
from catalode.readers.figures.digitised import Colour
from catalode.readers.figures.raster.ink import FAINTEST, Ink, solid_part

_SAME = np.cos(np.radians(4.5))
_APART = np.cos(np.radians(8.5))
_RELATED = np.cos(np.radians(15))
_FEWEST_PIXELS = 60
_LARGEST_FACE = 2500
_MOST_COLOURS = 16


@dataclass(eq=False)
class Layer:
    colour: Colour
    cover: np.ndarray
    """How much of each pixel the colour covers, from 0 to 1."""

    @cached_property
    def mask(self) -> np.ndarray:
        return solid_part(self.cover, 0.25)


def colour_layers(ink: Ink, keys: Sequence[Box], wanted: Sequence[Colour]) -> list[Layer]:
    """A layer for each colour, or for each of the `wanted` ones. `keys` are the legend's."""
    inked = ndimage.maximum_filter(ink.mask, 3) & (ink.strength > FAINTEST / 3)
    if not inked.any():
        return []
    width = 2 * round(2 * ink.grain + 1.5) + 1
    near, wide = (
        _unit(ink.blurred[inked]),
        _unit(ndimage.uniform_filter(ink.depth, (width, width, 1))[inked]),
    )
    strength = ink.strength[inked]
    peak = ndimage.maximum_filter(ink.strength, 5)[inked]
    flat = ndimage.minimum_filter(ink.strength, 2 * round(ink.grain) + 1)[inked] > 0.8 * peak
    places = np.argwhere(inked)[:, ::-1]
    ridge = (strength > 0.85 * peak) & ink.plot.holds(places)
    pure = ridge & ((near * wide).sum(axis=1) > _SAME)
    asked = _unit(ink.ground - np.reshape(wanted, (-1, 3)))
    modes = _as_keyed(_modes(near[pure]), [near[ridge & key.holds(places)] for key in keys])
    modes = [it for it in modes if not (asked @ it > _RELATED).any()]
    if not (modes or wanted):
        return []
    nearest = (near @ np.vstack([asked, *modes]).T).argmax(axis=1)
    depth, layers = ink.depth[inked], []
    for number in range(len(wanted) or len(modes)):
        own = nearest == number
        if not (own & ridge).any():
            continue
        levels = _shades(strength[own & flat]) or [np.percentile(strength[own & ridge], 80)]
        shade = abs(peak[:, None] - levels).argmin(axis=1)
        for at, level in enumerate(levels):
            cover = np.zeros(inked.shape, np.float32)
            cover[inked] = np.where(own & (shade == at), np.minimum(strength / level, 1), 0)
            full = own & (abs(strength - level) <= abs(strength[own] - level).min() + 0.1 * level)
            red, green, blue = (ink.ground - np.median(depth[full], axis=0)).clip(0, 255).round()
            layers.append(Layer((int(red), int(green), int(blue)), cover))
    for dark in (it for it in layers if max(it.colour) < 90):
        _give_edges(dark, [it for it in layers if it is not dark])
    return layers


def _give_edges(dark: Layer, faces: list[Layer]) -> None:
    """A coloured marker's dark edge is a part of the marker."""
    outline = dark.cover > 0.4
    holes, count = ndimage.label(~outline)
    areas = np.bincount(holes.ravel())
    small = (areas > 12) & (areas < _LARGEST_FACE) & (np.arange(count + 1) > 0)
    for face in faces if small.any() else ():
        filled = small & (np.bincount(holes.ravel(), face.cover.ravel() > 0.3) > 0.6 * areas)
        if filled.sum() < 3:
            continue
        inside = filled[holes]
        # The edge is as wide as the rings around the faces that are mostly dark.
        for step in range(8):
            ring = (
                ndimage.binary_dilation(inside, ndimage.generate_binary_structure(2, 1 + step % 2))
                & ~inside
            )
            if dark.cover[ring].mean() < 0.25:
                break
            inside |= ring
        face.cover[inside] = np.where(filled[holes], 1, np.maximum(face.cover, dark.cover))[inside]
        dark.cover[inside] = 0


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)


def _modes(directions: np.ndarray) -> list[np.ndarray]:
    """The directions around which pixels crowd, most crowded first."""
    step = 1 + len(directions) // 3000
    sample = directions[::step]
    close = sample @ sample.T > _SAME
    crowd = close.sum(axis=1, dtype=np.int16)
    peak = crowd == (close * crowd).max(axis=1, initial=0)
    modes: list[np.ndarray] = []
    for at in np.argsort(-crowd, kind="stable"):
        if int(crowd[at]) * step < max(_FEWEST_PIXELS, 0.004 * len(directions)):
            break
        if peak[at]:
            mode = _unit(sample[close[at]].mean(axis=0))
            if all(mode @ other < _APART for other in modes):
                modes.append(mode)
    return modes[:_MOST_COLOURS]


def _as_keyed(modes: list[np.ndarray], keys: list[np.ndarray]) -> list[np.ndarray]:
    """JPEG dulls a thin line in places. A tint that is in no key belongs to a like one that is."""
    if not modes:
        return []
    shares = (
        np.bincount((it @ np.transpose(modes)).argmax(axis=1)) / len(it) for it in keys if len(it)
    )
    keyed = {int(at) for share in shares for at in np.flatnonzero(share > 0.3)}

    def is_tint(mode: np.ndarray) -> bool:
        return np.ptp(mode) > 0.1 and any(mode @ modes[at] > _RELATED for at in keyed)

    return [mode for at, mode in enumerate(modes) if at in keyed or not is_tint(mode)]


def _shades(strengths: np.ndarray) -> list[float]:
    """The levels of one colour's flat areas, such as grey and black."""
    counts = ndimage.uniform_filter1d(np.bincount(strengths.astype(int), minlength=1) * 15.0, 15)
    levels: list[float] = []
    for level in np.argsort(-counts, kind="stable"):
        if counts[level] < max(2 * _FEWEST_PIXELS, 0.15 * counts.max()):
            break
        valleys = (counts[min(level, int(it)) : max(level, int(it))] for it in levels)
        if all(len(it) > 45 and it.min() < 0.3 * counts[level] for it in valleys):
            levels.append(float(np.median(strengths[abs(strengths - level) < 9])))
    return levels
