"""SHAP values of any function, by filling a row's unknown features from background rows."""

from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from catalode.ml import parallel
from catalode.ml.fitted import Predict

EXACT_PLAYERS = 7
_CELLS_AT_ONCE = 1 << 19


def shapley(
    predict: Predict, x: np.ndarray, background: np.ndarray, players: np.ndarray | None = None
) -> np.ndarray:
    """Rows by players. Each row adds up to its prediction less the background's mean prediction.

    `players` numbers each column's player from zero. By default, each column is its own.
    """
    players = np.arange(x.shape[1]) if players is None else np.asarray(players)
    return SampledShap(predict, background, players, int(players.max()) + 1).values(x)


@dataclass(frozen=True)
class SampledShap:
    """With up to `EXACT_PLAYERS`, every coalition is tried.

    With more, each background row is turned into the row a player at a time, in one order and in
    its reverse. That is exact for effects of one or two players, and an estimate for the rest.
    The orders are fixed, so a row's values do not depend on the rows explained with it.
    """

    predict: Predict
    background: np.ndarray
    players: np.ndarray
    count: int
    seed: int = 0

    @property
    def base(self) -> float:
        return float(self._starts.mean())

    def values(self, x: np.ndarray) -> np.ndarray:
        if self.count <= EXACT_PLAYERS:
            return self._worths(x) @ _weights(self._coalitions)
        return self._in_parts(self._walks, x, self.count)

    def interactions(self, x: np.ndarray) -> np.ndarray:
        worths, halves = self._worths(x), np.zeros((len(x), self.count, self.count))
        for j, has in enumerate(self._coalitions.T):
            others = np.arange(self.count) != j
            weights = _weights(self._coalitions[has][:, others])
            halves[:, j, others] = (worths[:, has] - worths[:, ~has]) @ weights / 2
        return with_own_effects(halves, worths @ _weights(self._coalitions))

    def _along(self, x: np.ndarray, start: np.ndarray, order: np.ndarray) -> np.ndarray:
        """The prediction after each of `order` has changed from `start`'s value to the row's."""
        rank = np.argsort(order)[self.players]
        moves = (x != start) @ (rank[:, None] == np.arange(self.count))
        moves[:, 0] = True
        rows, steps = np.nonzero(moves)
        reached = self.predict(np.where(rank <= steps[:, None], x[rows], start))
        return reached[np.cumsum(moves) - 1].reshape(moves.shape)

    @cached_property
    def _starts(self) -> np.ndarray:
        return self.predict(self.background).astype(float)

    @cached_property
    def _coalitions(self) -> np.ndarray:
        return (np.arange(2**self.count)[:, None] >> np.arange(self.count) & 1).astype(bool)

    def _walks(self, x: np.ndarray) -> np.ndarray:
        values, random = np.zeros((len(x), self.count)), np.random.default_rng(self.seed)
        for start, first in zip(self.background, self._starts, strict=True):
            forward = random.permutation(self.count)
            for order in (forward, forward[::-1]):
                values[:, order] += np.diff(self._along(x, start, order), prepend=first)
        return values / (2 * len(self.background))

    def _worths(self, x: np.ndarray) -> np.ndarray:
        """For each row and coalition, the mean prediction where only the coalition is known."""
        return self._in_parts(self._enumerate, x, 2**self.count)

    def _enumerate(self, x: np.ndarray) -> np.ndarray:
        known = self._coalitions[:, self.players]
        mixed = (np.where(known, x[:, None], start) for start in self.background)
        total = sum(self.predict(rows.reshape(-1, x.shape[1])).astype(float) for rows in mixed)
        return np.reshape(total, (len(x), -1)) / len(self.background)

    def _in_parts(self, function: Predict, x: np.ndarray, width: int) -> np.ndarray:
        step = int(np.clip(_CELLS_AT_ONCE // (width * x.shape[1]), 1, 128))
        parts = [x[start : start + step] for start in range(0, len(x), step)]
        done = parallel.run(function, parts, "Explaining")
        return np.vstack([np.empty((0, width)), *done])


def some(total: int, most: int) -> np.ndarray:
    """The places of all of `total` rows, or of a fixed random choice of `most`, in order."""
    return np.sort(np.random.default_rng(0).permutation(total)[:most])


def with_own_effects(halves: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Interactions with, on the diagonal, what they leave of each player's SHAP value."""
    players = np.arange(values.shape[1])
    halves[:, players, players] = values - halves.sum(axis=2)
    return halves


def representatives(x: np.ndarray, predicted: np.ndarray, count: int) -> np.ndarray:
    """The places of `count` rows whose means, spreads and mean prediction are near those of all."""
    if len(x) <= count:
        return np.arange(len(x))
    x = standardised(x)
    weight = np.sqrt(x.shape[1])
    moments = np.column_stack([x, standardised(abs(x)) / 2, weight * standardised(predicted)])
    lengths, chosen = (moments**2).sum(axis=1), np.arange(count)
    # Swap each in turn for the row that brings the sum of the chosen nearest to zero.
    for place in np.tile(np.arange(count), 4):
        others = np.delete(chosen, place)
        cost = lengths + 2 * moments @ moments[others].sum(axis=0)
        cost[others] = np.inf
        chosen[place] = cost.argmin()
    return np.sort(chosen)


def standardised(values: np.ndarray) -> np.ndarray:
    spread = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1)


def _weights(coalitions: np.ndarray) -> np.ndarray:
    """The matrix that turns the worths of all coalitions into Shapley values."""
    count, sizes = coalitions.shape[1], coalitions.sum(axis=1, keepdims=True)
    weight = np.array([1 / (count * comb(count - 1, size)) for size in range(count)] + [0])
    return np.where(coalitions, weight[sizes - 1], -weight[sizes])
