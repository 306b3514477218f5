"""A figure's calibration: from places in its picture to values.

A place is in pixels from the picture's top left corner, so the first pixel's centre is (0.5, 0.5).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from catalode.errors import CatalodeError, unknown

Scale = Literal["linear", "log", "reciprocal"]
SCALES: tuple[Scale, ...] = get_args(Scale)


class Tick(NamedTuple):
    value: float
    x: float
    y: float


@dataclass(frozen=True)
class Axis:
    first: Tick
    last: Tick
    scale: Scale = "linear"
    title: str = ""

    def __post_init__(self) -> None:
        if self.scale not in SCALES:
            raise unknown("scale", self.scale, SCALES)
        ends = f"{self.first.value:g} and {self.last.value:g}"
        if not np.isfinite([self.first, self.last]).all():
            raise CatalodeError(f"The ticks {ends} need finite values and places.")
        if self.first.value == self.last.value or self.first[1:] == self.last[1:]:
            raise CatalodeError(f"The ticks {ends} must differ in their values and their places.")
        if not spans(self.scale, self.first.value, self.last.value):
            raise CatalodeError(
                f"A {self.scale} axis cannot have both {ends} on it. Give the values as they are "
                "printed. An axis that is titled ln P or 1000/T is linear."
            )

    def value(self, share: ArrayLike) -> np.ndarray:
        """At a share of the way from the first tick to the last."""
        return between(self.scale, self.first.value, self.last.value, share)


@dataclass(frozen=True)
class Axes:
    """The two need not be level or at right angles, as they seldom are in a scan."""

    x: Axis
    y: Axis

    def __post_init__(self) -> None:
        if abs(np.linalg.det(self._directions / np.hypot(*self._directions))) < 0.01:
            raise CatalodeError("The ticks of both axes lie in one direction. Place them again.")

    def values(self, places: ArrayLike) -> np.ndarray:
        """A row of x and y for each row of `places`."""
        return self._at(self._shares(places))

    def errors(self, places: ArrayLike, spread: ArrayLike) -> np.ndarray:
        """The uncertainties of x and y, where each place is known to within `spread` pixels."""
        shares = self._shares(places)
        step = np.reshape(spread, (-1, 1)) / np.hypot(*self._directions)
        return np.abs(self._at(shares + step) - self._at(shares - step)) / 2

    @property
    def _directions(self) -> np.ndarray:
        return np.array([np.subtract(a.last[1:], a.first[1:]) for a in (self.x, self.y)]).T

    def _shares(self, places: ArrayLike) -> np.ndarray:
        inverse = np.linalg.inv(self._directions)
        origins = [inverse[0] @ self.x.first[1:], inverse[1] @ self.y.first[1:]]
        return np.reshape(places, (-1, 2)) @ inverse.T - origins

    def _at(self, shares: np.ndarray) -> np.ndarray:
        return np.column_stack([self.x.value(shares[:, 0]), self.y.value(shares[:, 1])])


def spans(scale: Scale, first: float, last: float) -> bool:
    """Whether an axis of this scale can hold both values."""
    return scale == "linear" or bool(np.sign(first) * np.sign(last) > 0)


def between(scale: Scale, first: float, last: float, share: ArrayLike) -> np.ndarray:
    share = np.asarray(share, dtype=float)
    with np.errstate(divide="ignore", over="ignore"):
        if scale == "log":
            return first * (last / first) ** share
        if scale == "reciprocal":
            return 1 / (1 / first + share * (1 / last - 1 / first))
    return first + share * (last - first)


def share_of(scale: Scale, first: float, last: float, value: ArrayLike) -> np.ndarray:
    """The inverse of `between`."""
    value = np.asarray(value, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        if scale == "log":
            return np.log(value / first) / np.log(last / first)
        if scale == "reciprocal":
            return (1 / value - 1 / first) / (1 / last - 1 / first)
    return (value - first) / (last - first)
