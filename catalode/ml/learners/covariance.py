"""The one Gaussian process: its covariance, the fitting of its settings, and its posterior mean.

The covariance is a sum of Matérn 3/2 kernels, each with a length scale for each column, plus a
plane and noise. The settings climb the marginal likelihood of batches of rows, under a prior that
draws each column's relevance towards that of the others. scikit-learn's keeps a gradient matrix for
each column, which is too slow for the default model.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack

from catalode.ml.fitted.kernels_and_networks import KernelSum, Linear, correlation, distance_blocks
from catalode.ml.learners.adamw import Adam

_RATE = 0.2
# No squared distance counts as more, since an exponential that underflows is slow.
_FARTHEST = 900


@dataclass(frozen=True)
class Covariance:
    scales: np.ndarray
    """For each kernel, a row of inverse length scales. Then a row of the slopes' variances."""
    variances: np.ndarray
    """That of each kernel, and then that of the noise."""
    shared: int = 1
    """How many kernels join all rows. The later ones join only the rows of one set."""
    jitter: float = 1e-4
    form: str = "matern"
    """As `KernelSum.kernel`. Only this default can be `tuned`."""

    @classmethod
    def isotropic(cls, width: int) -> Self:
        """A Matérn 5/2 kernel of unit variance, whose length scales are all one."""
        scales = np.outer([5**0.5, 0], np.ones(width))
        return cls(scales, np.array([1.0, 0.0]), form="matern52")

    def between(self, x: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The covariance of rows that have no set in common."""
        total = ((x * self.scales[-1]) @ others.T).astype(float, copy=False)
        for kernel in range(self.shared):
            for rows, squares in self._distances(kernel, x, others):
                total[rows] += self.variances[kernel] * correlation(self.form, squares)
        return total

    def among(self, x: np.ndarray, sets: np.ndarray) -> np.ndarray:
        """The covariance of measurements, of which those with equal `sets` belong together."""
        total = self.between(x, x)
        for kernel in range(self.shared, len(self.scales) - 1):
            for rows, squares in self._distances(kernel, x, x):
                together = sets[rows, None] == sets
                alike = correlation(self.form, squares[together])
                total[rows][together] += self.variances[kernel] * alike
        total.flat[:: len(x) + 1] += self.variances[-1] + self.jitter
        return total

    def posterior_mean(
        self, centres: np.ndarray, weights: np.ndarray, kernel: int = 0
    ) -> KernelSum:
        """One kernel's part of it. The plane goes with the first."""
        plane = Linear(self.scales[-1] * (centres.T @ weights) * (kernel == 0))
        stretch, heights = self.scales[kernel], self.variances[kernel] * weights
        return KernelSum(self.form, stretch, centres * stretch, heights, plane)

    def tuned(
        self,
        x: np.ndarray,
        y: np.ndarray,
        sets: np.ndarray,
        batches: Sequence[np.ndarray],
        pooled: np.ndarray | slice = slice(None),
    ) -> Self:
        """A step on the settings' logarithms for each batch. The prior joins `pooled` columns."""
        best, cells = self, self.scales.size
        adam = Adam(np.zeros(cells + len(self.variances)), 0.2, 0.05)
        for step, rows in enumerate(batches, 1):
            by_scale, by_variance = best.gradient(x[rows], y[rows], sets[rows])
            logs = np.log(np.where(best.scales > 0, best.scales, 1))[:, pooled]
            by_scale[:, pooled] -= logs - row_means(logs)
            rate = _RATE * min(1, 2.5 * (1 - step / (len(batches) + 1)))
            unbiased = rate * (1 - 0.95**step) ** 0.5 / (1 - 0.8**step)
            factors = np.exp(adam.step(np.append(by_scale, by_variance), unbiased))
            scales = best.scales * factors[:cells].reshape(by_scale.shape)
            best = replace(best, scales=scales, variances=best.variances * factors[cells:])
        return best

    def gradient(self, x: np.ndarray, y: np.ndarray, sets: np.ndarray) -> tuple[np.ndarray, ...]:
        """Of the log marginal likelihood, by the logarithm of each scale and of each variance."""
        # In the precision of `x`. Single takes half the time, and serves with ample jitter.
        factorise, invert = lapack.get_lapack_funcs(("potrf", "potri"), (x,))
        among = self.among(x, sets).astype(x.dtype, copy=False)
        factor = factorise(among.T, lower=True, overwrite_a=True)[0]
        half = invert(factor, lower=True, overwrite_c=True)[0].T
        weights = (half @ y + y @ half - half.diagonal() * y).astype(np.float32)
        x, half = x.astype(np.float32), half.astype(np.float32, copy=False)
        # Each derivative is half the sum, over all pairs, of this times that of the covariance.
        surprise = np.outer(weights, weights)
        surprise -= half
        surprise -= half.T
        surprise.flat[:: len(x) + 1] += half.diagonal()

        by_scale, by_variance = np.zeros(self.scales.shape), np.zeros(len(self.variances))
        for kernel in range(len(self.scales) - 1):
            for rows, squares in self._distances(kernel, x, x):
                distances = np.sqrt(squares, out=squares)
                pull = surprise[rows] * np.exp(-distances)
                if kernel >= self.shared:
                    pull *= sets[rows, None] == sets
                by_variance[kernel] += (pull * (1 + distances)).sum()
                by_scale[kernel] += ((pull @ x) * x[rows]).sum(0) - pull.sum(1) @ x[rows] ** 2
        by_scale[:-1] *= self.variances[:-1, None] * self.scales[:-1] ** 2
        by_scale[-1] = self.scales[-1] * ((surprise @ x) * x).sum(axis=0) / 2
        by_variance[-1] = np.trace(surprise)
        return by_scale, self.variances * by_variance / 2

    def _distances(
        self, kernel: int, x: np.ndarray, others: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray]]:
        stretch = self.scales[kernel].astype(x.dtype)
        for rows, squares in distance_blocks(x * stretch, others * stretch):
            yield rows, np.minimum(squares, _FARTHEST, out=squares)


def solved(covariance: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each row's weight in the posterior mean. `covariance` is overwritten."""
    factor = cho_factor(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, y, check_finite=False)


def row_means(values: np.ndarray) -> np.ndarray:
    return values.sum(axis=1, keepdims=True) / max(values.shape[1], 1)
