"""Find the lines of text in a plot, without reading them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from catalode.readers.figures.boxes import Box

_LETTER_HEIGHTS = (9, 85)
_MOST_PIECES = 5000


class Piece(NamedTuple):
    """Ink that hangs together."""

    box: Box
    mask: np.ndarray


def pieces_of(mask: np.ndarray) -> list[Piece]:
    numbers, _ = ndimage.label(mask, np.ones((3, 3)))
    found = enumerate(ndimage.find_objects(numbers), 1)
    return [Piece(Box.of_slices(slices), numbers[slices] == number) for number, slices in found]


def elongation(mask: np.ndarray) -> float:
    """Length over width, in whatever direction the shape lies."""
    places = np.argwhere(mask)
    places = places - places.mean(axis=0)
    narrow, long = np.linalg.eigvalsh(places.T @ places / len(places)) + 1 / 12
    return float(np.sqrt(long / narrow))


def distance_inside(mask: np.ndarray) -> np.ndarray:
    return ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]


def text_lines(pieces: list[Piece], colours: np.ndarray) -> list[Box]:
    """Level ones, and upright ones such as peaks' labels. `colours` has a unit vector a piece."""
    level = _rows(pieces, colours)
    rest = [at for at, it in enumerate(pieces) if not any(line.encloses(it.box) for line in level)]
    rest = [at for at in rest if np.ptp(colours[at]) < 0.15]  # Steep dashes cross in colours.
    turned = [Piece(pieces[at].box.flipped, pieces[at].mask.T) for at in rest]
    return level + [it.flipped for it in _rows(turned, colours[rest])]


def _rows(pieces: list[Piece], colours: np.ndarray) -> list[Box]:
    """Rows of unlike glyphs of one colour on one baseline."""
    order = [at for at, it in enumerate(pieces) if it.box.height < _LETTER_HEIGHTS[1]]
    order = sorted(order, key=lambda at: -pieces[at].mask.sum())[:_MOST_PIECES]
    pieces, colours = [pieces[at] for at in order], colours[order]
    left, top, right, bottom = np.reshape([it.box for it in pieces], (-1, 4)).T
    glyphs = np.array([_is_glyph(it) for it in pieces], dtype=bool)
    free, lines = np.ones(len(pieces), bool), []
    for seed in sorted(np.flatnonzero(glyphs), key=lambda it: top[it] - bottom[it]):
        if not free[seed]:
            continue
        line, size = pieces[seed].box, pieces[seed].box.height
        beside = free & (abs((top + bottom) / 2 - line.centre[1]) < 0.75 * size)
        beside &= (bottom - top < 1.7 * size) & (colours @ colours[seed] > 0.96)
        beside &= glyphs | (right - left < 1.2 * size)
        members = np.arange(len(pieces)) == seed
        # A legend's key stands close on the left, so only glyphs are taken from afar.
        reach = np.where(glyphs, 0.75, 0.2) * size
        while (
            joined := beside
            & ~members
            & (right > line.left - reach)
            & (left < line.right + 0.75 * size)
        ).any():
            members |= joined
            line = Box.around(pieces[at].box for at in np.flatnonzero(members))
        dense = sum(pieces[at].mask.sum() for at in np.flatnonzero(members)) > 0.13 * line.area
        if dense and _is_word([pieces[at] for at in np.flatnonzero(members & glyphs)]):
            free &= ~members
            lines.append(line)
    return lines


def _is_glyph(piece: Piece) -> bool:
    """Whether it is drawn with a pen of even width, and compactly."""
    box, mask = piece
    if box.height < _LETTER_HEIGHTS[0] or box.width > 14 * box.height or mask.mean() < 0.2:
        return False
    inside = distance_inside(mask)
    pen = np.median(inside[mask & (inside == ndimage.maximum_filter(inside, 3))])
    if inside.max() > max(min(0.14 * box.height + 1, 2.6 * pen), 3):
        return False
    return box.width < 1.5 * box.height or _strokes(mask) >= 1.4 * box.width / box.height


def _strokes(mask: np.ndarray) -> float:
    """How many strokes a level line through the letters crosses."""
    return np.percentile((np.diff(mask, axis=1, prepend=False) & mask).sum(axis=1), 70)


def _is_word(glyphs: list[Piece]) -> bool:
    """Open markers in a row are alike or plump, and dashes are straight."""
    boxes = np.array(sorted(it.box for it in glyphs))
    size = np.percentile(boxes[:, 3] - boxes[:, 1], 80)
    lean = [it for it in glyphs if _is_lean(it) and elongation(it.mask) < 9]
    if any(it.box.width > 1.8 * it.box.height for it in lean):
        return True  # letters that touch
    tight = boxes[1:, 0] - boxes[:-1, 2] < 0.45 * size
    level = abs(boxes[:, 3, None] - boxes[:, 3]) < 0.08 * size + 1
    measures = np.log([(it.box.width, it.box.height, it.mask.sum()) for it in glyphs])
    unlike = np.ptp(measures, axis=0).max() > 0.16 or len(lean) < len(glyphs)
    aligned = level.sum(axis=1).max() >= max(2, 0.5 * len(glyphs))
    bent = any(elongation(it.mask) < 2.8 for it in lean)
    return bool(tight.any() and aligned and unlike and bent)


def _is_lean(glyph: Piece) -> bool:
    return distance_inside(ndimage.binary_fill_holes(glyph.mask)).max() < 0.26 * glyph.box.height
