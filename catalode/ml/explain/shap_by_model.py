"""The best way to explain each fitted form."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from catalode.ml.explain.sampled_shap import SampledShap, representatives, some
from catalode.ml.explain.tree_shap import TreeShap, training_shares
from catalode.ml.fitted import Fitted
from catalode.ml.fitted.curve import Curve, Sum
from catalode.ml.fitted.forest import Forest
from catalode.ml.fitted.kernels_and_networks import KernelSum, Linear, Network, Pairwise, paired

_BACKGROUND = 16
# Up to this many players there are so few coalitions that the background can be twice as large.
_FEW_PLAYERS = 5
_CHECKED_ROWS = 1000
# Of the target's standard deviation, and far below what sampling leaves.
_ROUNDING = 1e-3


class ShapMethod(Protocol):
    """A model whose prediction is shared out among players, each a set of its columns."""

    @property
    def base(self) -> float:
        """The prediction where nothing is known."""

    def values(self, x: np.ndarray) -> np.ndarray:
        """Rows by players. Each row adds up to its prediction less `base`."""

    def interactions(self, x: np.ndarray) -> np.ndarray:
        """Rows by players by players, which add up along one axis to the SHAP values.

        Off the diagonal is half of what knowing one player changes in the value of the other.
        """


def game_of(fitted: Fitted, training: np.ndarray, players: np.ndarray, count: int) -> ShapMethod:
    """`players` holds the player of each column, and `training` the rows that `fitted` has seen."""
    if isinstance(fitted, Forest):
        return TreeShap(fitted, players, count)
    if isinstance(fitted, Sum):
        games = [game_of(part, training, players, count) for part in fitted.parts]
        return SumShap(games.__getitem__, np.ones(len(games)))
    if isinstance(fitted, Linear):
        return LinearShap(fitted, training.mean(axis=0), np.eye(count)[players])
    if isinstance(fitted, Pairwise) and isinstance(fitted.difference, Forest):
        anchored = partial(AnchoredShap, fitted, fitted.difference, players, count)
        return SumShap(anchored, np.full(len(fitted.anchors), 1 / len(fitted.anchors)))
    if isinstance(fitted, Pairwise) and isinstance(fitted.difference, Linear):
        own, _, difference = np.split(fitted.difference.slopes, 3)
        plane = Linear(own + difference, fitted.predict(0 * training[:1]).item())
        return game_of(plane, training, players, count)
    training = training[some(len(training), _CHECKED_ROWS)]
    predicted, size = fitted.predict(training), _BACKGROUND * (1 + (count <= _FEW_PLAYERS))
    background = training[representatives(training, predicted, size)]
    if isinstance(fitted, Pairwise):
        return _dealt_out(fitted, background, players, count)
    if isinstance(fitted, KernelSum | Network | Curve):
        quick = _single(fitted)
        if abs(quick.predict(_single(training)) - predicted).max() < _ROUNDING:
            return SingleTermShap(
                fitted, SampledShap(quick.predict, _single(background), players, count)
            )
    return SampledShap(fitted.predict, background, players, count)


def is_exact(fitted: Fitted) -> bool:
    """Whether `game_of` needs no background rows, as for trees and planes."""
    if isinstance(fitted, Sum):
        return all(map(is_exact, fitted.parts))
    inner = fitted.difference if isinstance(fitted, Pairwise) else fitted
    return isinstance(inner, Forest | Linear)


def stored_points(fitted: Fitted) -> int:
    """How many distances one prediction takes, which is what a sampled game's time goes by."""
    if isinstance(fitted, Sum):
        return sum(map(stored_points, fitted.parts))
    if isinstance(fitted, Pairwise):
        return len(fitted.anchors) * stored_points(fitted.difference)
    return len(getattr(fitted, "centres", getattr(fitted, "points", ())))


def _dealt_out(
    model: Pairwise, background: np.ndarray, players: np.ndarray, count: int
) -> ShapMethod:
    """PADRE with a few of the anchors for each background row, so that each is used once."""
    hands = np.array_split(np.arange(len(model.anchors)), min(len(background), len(model.anchors)))

    def game(i: int) -> ShapMethod:
        part = replace(model, anchors=model.anchors[hands[i]], values=model.values[hands[i]])
        return SampledShap(part.predict, background[i : i + 1], players, count, seed=i)

    return SumShap(game, np.array(list(map(len, hands))) / len(model.anchors))


def _single(part: Any) -> Any:
    """An array, or a fitted form and all that it holds, in single precision."""
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{it.name: _single(getattr(part, it.name)) for it in fields(part)})
    if isinstance(part, list):
        return list(map(_single, part))
    return part.astype(np.float32) if getattr(part, "dtype", None) == np.float64 else part


@dataclass(frozen=True)
class SingleTermShap:
    """A game played in single precision, where exponentials take a fraction of the time.

    Each row's rounding is shared among its values by their size, so that they still add up.
    """

    exact: Fitted
    quick: SampledShap

    @property
    def base(self) -> float:
        return self.quick.base

    def values(self, x: np.ndarray) -> np.ndarray:
        return self._mended(x, self.quick.values(_single(x)))

    def interactions(self, x: np.ndarray) -> np.ndarray:
        return self._mended(x, self.quick.interactions(_single(x)))

    def _mended(self, x: np.ndarray, values: np.ndarray) -> np.ndarray:
        axes, sizes = tuple(range(1, values.ndim)), abs(values) + 1e-300
        rounding = self.exact.predict(x) - self.base - values.sum(axis=axes)
        return values + sizes / sizes.sum(axes, keepdims=True) * np.expand_dims(rounding, axes)


@dataclass(frozen=True)
class LinearShap:
    plane: Linear
    centre: np.ndarray
    membership: np.ndarray

    @property
    def base(self) -> float:
        return float(self.plane.predict(self.centre))

    def values(self, x: np.ndarray) -> np.ndarray:
        return (x - self.centre) * self.plane.slopes @ self.membership

    def interactions(self, x: np.ndarray) -> np.ndarray:
        return self.values(x)[:, None] * np.eye(self.membership.shape[1])


@dataclass(frozen=True)
class SumShap:
    """The weighted sum of some games, each of which is made only while it is played."""

    game: Callable[[int], ShapMethod]
    weights: np.ndarray

    @property
    def base(self) -> float:
        return float(self._sum(lambda game: game.base))

    def values(self, x: np.ndarray) -> np.ndarray:
        return self._sum(lambda game: game.values(x))

    def interactions(self, x: np.ndarray) -> np.ndarray:
        return self._sum(lambda game: game.interactions(x))

    def _sum(self, play: Callable[[ShapMethod], Any]) -> np.ndarray:
        total = sum(weight * play(self.game(i)) for i, weight in enumerate(self.weights))
        return np.asarray(total)


class AnchoredShap:
    """PADRE's trees against one anchor, which is always known.

    A feature and its difference from the anchor are one player.
    """

    def __init__(self, model: Pairwise, forest: Forest, players: np.ndarray, count: int, i: int):
        self.anchor, shares = model.anchors[i], training_shares(forest)
        # A split on the anchor sends all the weight its way, so no player gains or loses by it.
        splits = np.flatnonzero(forest.feature // len(players) == 1)
        cells = forest.rounded(self.anchor)[forest.feature[splits] % len(players)]
        goes_left = cells <= forest.threshold[splits]
        shares[forest.left[splits]], shares[forest.right[splits]] = goes_left, ~goes_left
        self.trees = TreeShap(forest, np.tile(players, 3), count, shares)
        self.base = self.trees.base + float(model.values[i])

    def values(self, x: np.ndarray) -> np.ndarray:
        return self.trees.values(paired(x, np.broadcast_to(self.anchor, x.shape)))

    def interactions(self, x: np.ndarray) -> np.ndarray:
        return self.trees.interactions(paired(x, np.broadcast_to(self.anchor, x.shape)))
