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


def text_lines(pieces: list[Piece], direction: np.ndarray) -> list[Box]:
    """Rows of pieces of one colour, among which is an unmistakable letter.

    `direction` is each piece's colour as a unit vector.
    """
    order = [at for at, it in enumerate(pieces) if it.box.height < _LETTER_HEIGHTS[1]]
    order = sorted(order, key=lambda at: -pieces[at].mask.sum())[:_MOST_PIECES]
    boxes = np.reshape([pieces[at].box for at in order], (-1, 4))
    left, top, right, bottom = boxes.T
    letters = [number for number, at in enumerate(order) if _is_letter(pieces[at])]
    free, lines = np.ones(len(order), bool), []
    for letter in sorted(letters, key=lambda it: top[it] - bottom[it]):
        if not free[letter]:
            continue
        line = Box(*boxes[letter])
        size = line.height
        beside = free & (abs((top + bottom) / 2 - line.centre[1]) < 0.75 * size)
        beside &= (bottom - top < 1.9 * size) & (direction[order] @ direction[order[letter]] > 0.96)
        members = np.arange(len(order)) == letter
        while True:
            # A legend's key stands close on the left, so only letters are taken from afar.
            reach = np.full(len(order), 0.3 * size)
            reach[letters] = 0.8 * size
            joined = beside & (right > line.left - reach) & (left < line.right + 0.8 * size)
            joined &= (right - left < 1.6 * size) | np.isin(np.arange(len(order)), letters)
            if not (joined & ~members).any():
                break
            members |= joined
            line = Box.around(Box(*it) for it in boxes[members].tolist())
        tall = members & (bottom - top > 0.5 * size)
        if tall.sum() >= 2 or line.width > 1.5 * size:
            free &= ~members
            lines.append(line)
    return lines


def _is_letter(piece: Piece) -> bool:
    """Markers are plump or symmetric, and dashes are straight. Many letters are neither."""
    box, mask = piece
    if box.height < _LETTER_HEIGHTS[0] or box.width > 12 * box.height or mask.mean() < 0.2:
        return False
    inside = distance_inside(mask)
    if inside.max() > max(0.24 * box.height, 2.3):
        return False
    upright_strokes = (np.diff(mask, axis=1, prepend=False) & mask).sum(axis=1)
    if box.width > 1.5 * box.height:  # letters that touch
        return bool(np.percentile(upright_strokes, 60) >= 1.6 * box.width / box.height)
    mirrored = max((mask & it).sum() for it in (mask[:, ::-1], mask[::-1, ::-1])) / mask.sum()
    plump = distance_inside(ndimage.binary_fill_holes(mask)).max() > 0.27 * box.height
    return mirrored < 0.72 and not plump and elongation(mask) < 3.2
