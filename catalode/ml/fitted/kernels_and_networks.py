"""Fitted models that are not trees: planes, kernel sums, neighbours, networks and pairs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from catalode.ml.fitted import Fitted

_CELLS_AT_ONCE = 1 << 15

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "identity": lambda z: z,
    "relu": lambda z: np.maximum(z, 0),
    "tanh": np.tanh,
    "logistic": lambda z: (1 + np.tanh(z / 2)) / 2,
}


@dataclass(frozen=True)
class Linear:
    slopes: np.ndarray
    intercept: float = 0.0

    def predict(self, x: np.ndarray) -> np.ndarray:
        return x @ self.slopes + self.intercept


@dataclass(frozen=True)
class Clipped:
    inner: Fitted
    low: float
    high: float

    def predict(self, x: np.ndarray) -> np.ndarray:
        return np.clip(self.inner.predict(x), self.low, self.high)


@dataclass(frozen=True)
class KernelSum:
    """A plane, plus a bump of height `weights` on each centre. Distances are of `x * stretch`.

    With `tilts`, the height of bump i is `weights[i] + x[tilted] @ tilts[i]`.
    """

    kernel: str
    """`exponential`, `matern` (of order 3/2), `matern52` (of order 5/2) or `rbf`."""
    stretch: np.ndarray
    centres: np.ndarray
    weights: np.ndarray
    plane: Linear
    tilted: np.ndarray | None = None
    tilts: np.ndarray | None = None

    def predict(self, x: np.ndarray) -> np.ndarray:
        total = self.plane.predict(x)
        near = np.flatnonzero(self.stretch)
        for rows, squares in distance_blocks((x * self.stretch)[:, near], self.centres[:, near]):
            bumps = correlation(self.kernel, squares)
            total[rows] += bumps @ self.weights
            if self.tilts is not None:
                total[rows] += (bumps @ self.tilts * x[rows, self.tilted]).sum(axis=1)
        return total


@dataclass(frozen=True)
class Neighbours:
    points: np.ndarray
    values: np.ndarray
    count: int
    by_distance: bool

    def predict(self, x: np.ndarray) -> np.ndarray:
        distances, places = nearest(x, self.points, self.count)
        weights = 1 / np.maximum(distances, 1e-12) if self.by_distance else np.ones(places.shape)
        return np.average(self.values[places], axis=1, weights=weights)


@dataclass(frozen=True)
class Local:
    """The value of the points at hand, fading to zero at about `radius` from the nearest."""

    points: np.ndarray
    values: np.ndarray
    count: int
    radius: float

    def predict(self, x: np.ndarray) -> np.ndarray:
        distances, places = nearest(x, self.points, self.count)
        weights = (1e-3 + (distances / self.radius) ** 2) ** -2
        return (weights * self.values[places]).sum(axis=1) / (1 + weights.sum(axis=1))


@dataclass(frozen=True)
class Network:
    weights: list[np.ndarray]
    biases: list[np.ndarray]
    activation: str

    def predict(self, x: np.ndarray) -> np.ndarray:
        for weights, bias in zip(self.weights[:-1], self.biases, strict=False):
            x = ACTIVATIONS[self.activation](x @ weights + bias)
        return (x @ self.weights[-1] + self.biases[-1])[:, 0]


@dataclass(frozen=True)
class Pairwise:
    """The mean, over anchors, of the anchor's value plus the predicted difference from it."""

    difference: Fitted
    anchors: np.ndarray
    values: np.ndarray

    def predict(self, x: np.ndarray) -> np.ndarray:
        total = np.zeros(len(x))
        for anchor in self.anchors:
            total += self.difference.predict(paired(x, np.broadcast_to(anchor, x.shape)))
        return total / len(self.anchors) + self.values.mean()


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.hstack([first, second, first - second])


def correlation(kernel: str, squares: np.ndarray) -> np.ndarray:
    """The kernel of squared distances, which it overwrites."""
    if kernel == "rbf":
        return np.exp(np.negative(squares, out=squares), out=squares)
    if kernel == "exponential":
        # Its tip is blunted, or rounding in a distance near zero would show in a prediction.
        squares += 1e-6
        return np.exp(np.negative(np.sqrt(squares, out=squares), out=squares), out=squares)
    distances = np.sqrt(squares, out=squares)
    decay = np.exp(-distances)
    distances += 1 + distances**2 / 3 if kernel == "matern52" else 1
    return np.multiply(distances, decay, out=distances)


def distance_blocks(x: np.ndarray, points: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Squared distances from rows of `x` to all `points`, in blocks that fit the cache."""
    step = max(_CELLS_AT_ONCE // max(len(points), 1), 32)
    ones = np.ones((max(len(x), len(points)), 1), x.dtype)
    left = np.hstack([x, (x * x).sum(axis=1, keepdims=True), ones[: len(x)]])
    right = np.hstack([-2 * points, ones[: len(points)], (points**2).sum(axis=1, keepdims=True)])
    for start in range(0, len(x), step):
        squares = left[start : start + step] @ right.T
        yield slice(start, start + step), np.maximum(squares, 0, out=squares)


def nearest(x: np.ndarray, points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The distances and places of each row's nearest points, nearest first."""
    shape = len(x), min(count, len(points))
    distances, places = np.empty(shape), np.empty(shape, np.intp)
    for rows, squares in distance_blocks(x, points):
        # Rounding lets equal points tie exactly, and the first of them win, in any batch.
        squares, each = squares.round(9, out=squares), np.arange(len(squares))
        for rank in range(shape[1]):
            places[rows, rank] = best = squares.argmin(axis=1)
            distances[rows, rank] = squares[each, best]
            squares[each, best] = np.inf
    return np.sqrt(distances), places
