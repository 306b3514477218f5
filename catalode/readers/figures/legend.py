"""Tell a legend's keys from data: they stand in a column, each to the left of a line of text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from catalode.readers.figures.boxes import Box
from catalode.readers.figures.digitised import Series


class Entry(NamedTuple):
    key: Box
    text: Box
    line: int | None
    """Its place among the lines of text. None where only the other entries give it away."""


class Findings(NamedTuple):
    series: list[tuple[int | None, Series]]
    """Each after its key's place in the legend, if it has one."""
    entries: int


def find_legend(lines: Sequence[Box], things: Sequence[Box], frames: Sequence[Box]) -> list[Entry]:
    """The entries, column by column. `things` are the boxes of all else that is drawn, and `frames`
    those of rectangles. A line's box is as high as its capitals."""
    boxes = np.array(things, dtype=float).reshape(-1, 4)
    found = [
        Entry(key, line, at)
        for at, line in enumerate(lines)
        if line.height < 2 * line.width and (key := _key(line, boxes))
    ]

    def is_entry(entry: Entry) -> bool:
        line = entry.text
        both = Box.around([entry.key, line])
        framed = any(it.encloses(both) and it.area < 25 * both.area for it in frames)
        is_line = entry.key.width > 1.8 * line.height
        return framed or is_line or any(_aligned(entry, it) for it in found if it != entry)

    entries = list(filter(is_entry, found))
    entries += _unnamed(entries, lines, boxes)

    def column(entry: Entry) -> float:
        return min(it.key.left for it in entries if it.key.right > entry.key.left)

    return sorted(entries, key=lambda entry: (column(entry), entry.key.top))


def _key(line: Box, boxes: np.ndarray) -> Box | None:
    """The marker, the stretch of line or the dashes that lead up to a line of text."""
    size, middle = line.height, line.centre[1]
    left, top, right, bottom = boxes.T
    beside = (abs((top + bottom) / 2 - middle) < 0.45 * size) & (bottom - top < 2.4 * size)
    beside &= (right < line.left + 0.2 * size) & (left > line.left - 8 * size)
    key, edge = None, line.left
    for box in sorted((Box(*it) for it in boxes[beside].tolist()), key=lambda it: -it.right):
        if edge - box.right > (0.9 if key else 3) * size:
            break
        key = Box.around([key, box]) if key else box
        edge = key.left
    return key


def _aligned(one: Entry, other: Entry) -> bool:
    a, b = one.text, other.text
    size, rise = max(a.height, b.height), abs(one.key.centre[1] - other.key.centre[1])
    stacked = abs(one.key.centre[0] - other.key.centre[0]) < 0.6 * size and rise < 4 * size
    in_a_row = (
        rise < 0.2 * size and 0 < max(other.key.left - a.right, one.key.left - b.right) < 5 * size
    )
    return (stacked and abs(a.left - b.left) < size) or in_a_row


def _unnamed(entries: list[Entry], lines: Sequence[Box], boxes: np.ndarray) -> list[Entry]:
    """Entries whose text was not recognised, at the pitch of the others above or below them."""
    things = [*map(Box._make, boxes.tolist()), *lines]
    extra: list[Entry] = []

    def is_drawn(zone: Box, size: float) -> bool:
        in_row = (it for it in things if abs(it.centre[1] - zone.centre[1]) < 0.45 * size)
        return any(
            it.height < 2.4 * size and it.grown(1).within(zone.grown(1)).area for it in in_row
        )

    for entry in entries:
        size = entry.text.height
        column = [it for it in entries if abs(it.key.left - entry.key.left) < size]
        steps = [it for it in np.diff(sorted(it.key.centre[1] for it in column)) if it > size]
        pitch = min(steps) / max(1, min(steps) // (1.9 * size)) if steps else 0
        for step in (pitch, -pitch) if steps else ():
            key, text = entry.key.moved(0, step), entry.text.moved(0, step)
            while is_drawn(key, size) and is_drawn(text._replace(right=text.left + size), size):
                if any(it.key.grown(0.3 * size).holds(key.centre) for it in entries + extra):
                    break
                wide = text._replace(right=max(it.text.right for it in column))
                extra.append(Entry(key, wide, None))
                key, text = key.moved(0, step), text.moved(0, step)
    return extra
