"""Filling and scaling, column by column, as learned from the training rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_LONG_TAIL = 5
# A column that varies by less than this share of its size holds a constant and rounding noise.
_RESOLUTION = 5e-7


@dataclass(frozen=True)
class Scaler:
    fill: np.ndarray
    knee: np.ndarray
    """Where a long-tailed column turns from linear to logarithmic, and zero for the others."""
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def learn(
        cls, matrix: np.ndarray, tempered: bool = False, spared: np.ndarray | None = None
    ) -> Self:
        """Medians and standard deviations of columns that each hold a value.

        `tempered` compresses long tails, and stops a rare ingredient, whose standard deviation is
        tiny, from swamping every distance. The columns at the places `spared` are only filled.
        """
        width = matrix.shape[1]
        fill, knee = np.zeros(width), np.zeros(width)
        for i, column in enumerate(matrix.T):
            known = column[~np.isnan(column)]
            fill[i] = np.median(known)
            if tempered and known.min() >= 0 and known.max() > 0:
                usual = np.median(known[known > 0])
                knee[i] = usual / 4 if known.max() > _LONG_TAIL * usual else 0
        shaped = cls(fill, knee, np.zeros(width), np.ones(width)).apply(matrix)
        scale = np.maximum(shaped.std(axis=0), np.ptp(shaped, axis=0) / 4 if tempered else 0)
        centre, scale = shaped.mean(axis=0), np.where(scale > 0, scale, 1)
        if spared is not None:
            knee[spared], centre[spared], scale[spared] = 0, 0, 1
        return cls(fill, knee, centre, scale)

    def apply(self, matrix: np.ndarray) -> np.ndarray:
        values = matrix.astype(float, order="C")
        if np.isnan(matrix).any():
            np.copyto(values, self.fill, where=np.isnan(values))
        bent = np.flatnonzero(self.knee)
        values[:, bent] = np.arcsinh(values[:, bent] / (2 * self.knee[bent]))
        values -= self.centre
        values /= self.scale
        return values


def varying(matrix: np.ndarray) -> np.ndarray:
    """Whether each column holds more than one value."""
    low, high = np.fmin.reduce(matrix, axis=0), np.fmax.reduce(matrix, axis=0)
    return high - low > _RESOLUTION * np.maximum(abs(low), abs(high))
