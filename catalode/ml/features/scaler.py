"""Filling and scaling, column by column, as learned from the training rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

_LONG_TAIL, _KNOTS = 5, 64
# A column that varies by less than this share of its size holds a constant and rounding noise.
_RESOLUTION = 5e-7


@dataclass(frozen=True)
class Scaler:
    fill: np.ndarray
    knee: np.ndarray
    """Where a long-tailed column turns from linear to logarithmic, and zero for the others."""
    centre: np.ndarray
    scale: np.ndarray
    ranked: list[np.ndarray] | None = None
    """For each column, some scaled values over their ranks. Empty if it is left as it is."""

    @classmethod
    def learn(
        cls, matrix: np.ndarray, tempered: bool = False, spared: np.ndarray | None = None
    ) -> Self:
        """Medians and standard deviations of columns that each hold a value.

        `tempered` compresses long tails, and stops a rare ingredient, whose standard deviation is
        tiny, from swamping every distance. The columns at the places `spared` are only filled.
        """
        width = matrix.shape[1]
        ordered, each = np.sort(np.ascontiguousarray(matrix.T)), np.arange(width)
        known = np.count_nonzero(~np.isnan(ordered), axis=1)

        def medians(first: np.ndarray | int) -> np.ndarray:
            middles = ordered[each, (first + known - 1) // 2], ordered[each, (first + known) // 2]
            return ((middles[0] + middles[1]) / 2).astype(float)

        fill, usual = medians(0), medians(np.minimum((ordered <= 0).sum(axis=1), known - 1))
        long = (ordered[:, 0] >= 0) & (ordered[each, known - 1] > _LONG_TAIL * usual) & tempered
        knee = np.where(long, usual / 4, 0)
        shaped = cls(fill, knee, np.zeros(width), np.ones(width)).apply(matrix)
        scale = np.maximum(shaped.std(axis=0), np.ptp(shaped, axis=0) / 4 if tempered else 0)
        centre, scale = shaped.mean(axis=0), np.where(scale > 0, scale, 1)
        if spared is not None:
            knee[spared], centre[spared], scale[spared] = 0, 0, 1
        return cls(fill, knee, centre, scale)

    def ranking(self, scaled: np.ndarray, spared: np.ndarray) -> Self:
        """The scaler that goes on to give each value's rank among these rows, on the same scale."""
        ranked = []
        for i, column in enumerate(scaled.T):
            values, counts = np.unique(column, return_counts=True)
            ranks = (np.cumsum(counts) - counts / 2) / len(column) - 0.5
            ranks /= np.maximum(np.sqrt(ranks**2 @ counts / len(column)), np.ptp(ranks) / 4) or 1
            knots = np.unique(np.linspace(0, len(values) - 1, _KNOTS).round().astype(int))
            unchanged = len(values) < 3 or i in spared
            ranked.append(np.array([values, ranks])[:, knots[:0] if unchanged else knots])
        return replace(self, ranked=ranked)

    def apply(self, matrix: np.ndarray) -> np.ndarray:
        values = matrix.astype(float, order="C")
        if np.isnan(matrix).any():
            np.copyto(values, self.fill, where=np.isnan(values))
        bent = np.flatnonzero(self.knee)
        values[:, bent] = np.arcsinh(values[:, bent] / (2 * self.knee[bent]))
        values -= self.centre
        values /= self.scale
        for i, knots in enumerate(self.ranked or []):
            if knots.size:
                values[:, i] = np.interp(values[:, i], *knots)
        return values


def varying(matrix: np.ndarray) -> np.ndarray:
    """Whether each column holds more than one value."""
    low, high = np.fmin.reduce(matrix, axis=0), np.fmax.reduce(matrix, axis=0)
    return high - low > _RESOLUTION * np.maximum(abs(low), abs(high))
