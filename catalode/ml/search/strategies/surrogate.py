"""What the measured rows leave unknown about each candidate, and what a further one would settle.

Only the covariance of this Gaussian process is used. Means come from the task's own model.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from catalode.ml.features.scaler import Scaler, varying
from catalode.ml.learners.covariance import Covariance

_MOST_ROWS = 800
_LENGTHS = (0.25, 0.5, 1.0, 2.0)  # in median distances from a measured row to a candidate
_NOISES = np.array([0.01, 0.03, 0.1, 0.3, 1.0])  # in signal variances
_TINY = 1e-9


@dataclass
class Uncertainty:
    points: np.ndarray
    """The candidates, in length scales."""
    explained: np.ndarray
    """The candidates' covariance is the prior's, less this matrix times its transpose."""
    amplitude: float

    @classmethod
    def learn(cls, measured: np.ndarray, y: np.ndarray, candidates: np.ndarray) -> Self:
        """Length scale and noise by marginal likelihood, on the rows nearest the candidates.

        A campaign has too few rows for a length scale of each column, so they share one.
        """
        both = np.vstack([measured, candidates])
        both = both[:, varying(both)]
        known, points = np.split(Scaler.learn(both, tempered=True).apply(both), [len(y)])
        if len(y) > _MOST_ROWS:
            sample = points[:: max(len(points) // 200, 1)]
            near = np.argsort(cdist(known, sample).min(axis=1), kind="stable")[:_MOST_ROWS]
            known, y = known[near], y[near]
        typical = np.median(cdist(points, known)) or 1.0

        prior, fits = Covariance.isotropic(known.shape[1]), []
        for length in typical * np.array(_LENGTHS):
            values, vectors = np.linalg.eigh(prior.between(known / length, known / length))
            spectra = values + _NOISES[:, None]
            variances = ((vectors.T @ (y - y.mean())) ** 2 / spectra).mean(axis=1) + _TINY**4
            deviances = len(y) * np.log(variances) + np.log(spectra).sum(axis=1)
            at = deviances.argmin()
            fits.append((deviances[at], length, variances[at], vectors / np.sqrt(spectra[at])))
        _, length, variance, whitener = min(fits, key=lambda fit: fit[0])
        across = prior.between(points / length, known / length)
        return cls(points / length, across @ whitener, float(np.sqrt(variance)))

    @property
    def spread(self) -> np.ndarray:
        """Each candidate's standard deviation."""
        return self.amplitude * np.sqrt(np.maximum(1 - (self.explained**2).sum(axis=1), _TINY))

    def settle(self, candidate: int) -> None:
        """Count a candidate as measured. No covariance depends on what the result will be."""
        kernel = Covariance.isotropic(self.points.shape[1])
        prior = kernel.between(self.points[[candidate]], self.points)[0]
        covariance = prior - self.explained @ self.explained[candidate]
        gained = covariance / np.sqrt(max(covariance[candidate], _TINY))
        self.explained = np.column_stack([self.explained, gained])
