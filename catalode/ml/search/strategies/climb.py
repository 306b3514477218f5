"""Finding a space's best candidates closely: a survey, and then a climb from its best points.

The climbers are a population in the unit cube. Each round they propose variations, made of the
moves that suit each dimension, and each gives way to its best child. Their number falls from round
to round, so that the last rounds comb the surroundings of the very best.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from catalode.ml.search.checkpoint import Progress
from catalode.ml.search.problem import Problem
from catalode.ml.search.ranking import LOSSES, Ranking
from catalode.ml.search.space.definition import Space
from catalode.ml.search.strategies.hypercube import latin

_SURVEY = 0.2  # of the evaluations
_ROUNDS = 24
_FIRST_CLIMBERS, _LAST_CLIMBERS = 40, 3
_RUNNERS_UP = 4
_SPARE = 4  # times as many variations are drawn as are needed, since many repeat


def climb(problem: Problem, ranking: Ranking, evaluations: int, seed: int) -> Progress:
    """It keeps the survey and the best of each round, assessed, whether tried before or not."""
    problem = replace(problem, avoided=None)  # A measured candidate may be the way to a better one.
    space, random = problem.space, np.random.default_rng(abs(seed))
    tried = _Tried(problem)
    found, size = pl.DataFrame(), max(int(_SURVEY * evaluations), 1)
    for draw in range(round(1 / _SURVEY)):  # Tight constraints may leave nothing of one survey.
        if found.is_empty() and len(tried.units) < evaluations:
            found = problem.assess(tried.score(latin(space, size, seed, draw), size))
    if found.is_empty():
        return Progress(evaluated=len(tried.units))

    weights = _weights(found, random)
    climbers = _starts(found, weights, ranking)
    pool = [found]
    for number, count in enumerate(np.geomspace(_FIRST_CLIMBERS, _LAST_CLIMBERS, _ROUNDS)):
        quota = (evaluations - len(tried.units)) // (_ROUNDS - number)
        climbers = _fittest(climbers, max(round(count) // len(weights), 1))
        parents = random.integers(climbers.height, size=_SPARE * quota)
        units = _varied(space, tried.units[climbers["_unit"]], parents, random)
        children = tried.score(units, quota, climbers.select("_climber", "_aim")[parents])
        if children.is_empty():
            continue
        children = children.with_columns(_cost=_cost(children, weights))
        assessed = problem.assess(_promising(children, climbers))
        pool.append(assessed)
        climbers = pl.concat([_standing(assessed, ranking), climbers])
        climbers = climbers.sort("_doubt", "_cost", maintain_order=True)
        climbers = climbers.unique("_climber", keep="first", maintain_order=True)
    own = ("_unit", "_climber", "_aim", "_cost")
    parts = (part.drop(own, strict=False) for part in pool)
    return Progress(pl.concat(parts, how="diagonal_relaxed"), len(tried.units), tried.feasible)


class _Tried:
    """The points that have been predicted, so that no candidate is predicted twice."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.feasible = problem, 0
        self.units = np.empty((0, problem.space.width))
        self._hashes = pl.Series(dtype=pl.UInt64)

    def score(
        self, units: np.ndarray, most: int, about: pl.DataFrame | None = None
    ) -> pl.DataFrame:
        """Of the first `most` new candidates, those that meet the constraints."""
        if not len(units):
            return pl.DataFrame()
        candidates = self.problem.space.decode(units)
        hashes = candidates.hash_rows()
        new = (hashes.is_first_distinct() & ~hashes.is_in(self._hashes.implode())).arg_true()[:most]
        candidates = candidates.hstack([] if about is None else about)[new]
        candidates = candidates.with_row_index("_unit", len(self.units))
        self.units = np.vstack([self.units, units[new]])
        self._hashes = pl.concat([self._hashes, hashes[new]])
        scored = self.problem.score(candidates)
        self.feasible += scored.height
        return scored


def _varied(
    space: Space, climbers: np.ndarray, parents: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Most children are one move from their parent. Several moves get along a constraint's edge."""
    units = climbers[parents]
    mates, others = climbers[random.integers(len(climbers), size=(2, len(units)))]
    kind = random.random((len(units), 1))
    crossed = np.where(random.random(units.shape) < 0.3, mates, units)
    shifted = np.clip(units + random.random(kind.shape) * (mates - others), 0, 1)
    units = np.where(kind < 0.15, crossed, np.where(kind < 0.25, shifted, units))
    moves = random.geometric(0.5, len(units)) - (kind[:, 0] < 0.25)
    for move in range(min(moves.max(initial=0), 6)):
        units[moves > move] = space.nudge(units[moves > move], random)
    return units


def _weights(found: pl.DataFrame, random: np.random.Generator) -> np.ndarray:
    """The aims of the climb: each objective, and blends of several, on comparable scales."""
    losses = found.select(LOSSES).to_numpy()
    count = losses.shape[1]
    blends = random.dirichlet(np.ones(count), 2 * (count - 1))
    return np.vstack([np.eye(count), blends]) / np.maximum(losses.std(axis=0), 1e-12)


def _cost(candidates: pl.DataFrame, weights: np.ndarray) -> np.ndarray:
    return (candidates.select(LOSSES).to_numpy() * weights[candidates["_aim"]]).sum(axis=1)


def _starts(found: pl.DataFrame, weights: np.ndarray, ranking: Ranking) -> pl.DataFrame:
    aims = pl.DataFrame({"_aim": range(len(weights))})
    starts = found.join(aims, how="cross", maintain_order="left_right").with_row_index("_climber")
    return _standing(starts.with_columns(_cost=_cost(starts, weights)), ranking)


def _standing(assessed: pl.DataFrame, ranking: Ranking) -> pl.DataFrame:
    """A climber outside the domain first makes for the training rows."""
    doubt = pl.when(ranking.doubted).then(1 + pl.col("distance")).otherwise(0)
    return assessed.select("_climber", "_aim", "_unit", "_cost", _doubt=doubt)


def _fittest(climbers: pl.DataFrame, count: int) -> pl.DataFrame:
    ranked = climbers.sort("_doubt", "_cost", maintain_order=True)
    return ranked.filter(pl.int_range(pl.len()).over("_aim") < count)


def _promising(children: pl.DataFrame, climbers: pl.DataFrame) -> pl.DataFrame:
    """Judging the domain costs more than predicting, so it is spared those that are behind."""
    bar = climbers.select("_climber", _bar=pl.when(_doubt=0).then("_cost").otherwise(np.inf))
    place = pl.col("_cost").rank("ordinal").over("_climber")
    ahead = (pl.col("_cost") <= pl.col("_bar")) | (place <= _RUNNERS_UP)
    return children.join(bar, "_climber", maintain_order="left").filter(ahead).drop("_bar")
