"""Upright rectangles in a picture, in pixels from its top left corner."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Box:
        left, top, right, bottom = zip(*boxes, strict=True)
        return cls(min(left), min(top), max(right), max(bottom))

    @classmethod
    def of_places(cls, places: np.ndarray) -> Box:
        return cls(*places.min(axis=0).tolist(), *places.max(axis=0).tolist())

    @classmethod
    def of_slices(cls, slices: tuple[slice, ...]) -> Box:
        rows, columns = slices
        return cls(columns.start, rows.start, columns.stop, rows.stop)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def size(self) -> float:
        return max(self.width, self.height)

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def slices(self) -> tuple[slice, slice]:
        """The rows and the columns of an array."""
        left, top, right, bottom = (max(round(edge), 0) for edge in self)
        return slice(top, bottom), slice(left, right)

    @property
    def flipped(self) -> Box:
        """As it lies in the transposed picture."""
        return Box(self.top, self.left, self.bottom, self.right)

    def grown(self, margin: float) -> Box:
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def moved(self, x: float, y: float, zoom: float = 1) -> Box:
        """Shifted, and then enlarged."""
        return Box(*((edge + by) * zoom for edge, by in zip(self, (x, y, x, y), strict=True)))

    def within(self, other: Box) -> Box:
        """The part that lies in `other`. It has no area if there is none."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(left, top, max(left, right), max(top, bottom))

    def holds(self, places: ArrayLike) -> np.ndarray:
        x, y = np.asarray(places).T
        return (self.left <= x) & (x <= self.right) & (self.top <= y) & (y <= self.bottom)

    def encloses(self, other: Box) -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, the start and the end of each stretch of True along the rows."""
    rows, edges = np.nonzero(np.diff(np.atleast_2d(mask), prepend=False, append=False))
    return rows[::2], edges[::2], edges[1::2]
