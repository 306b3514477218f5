"""Finding a space's best candidates closely: a survey, and then a climb from its best points.

Climbers are points of the unit cube. Each round they have children, by the moves that suit each
dimension. With one objective, each climber gives way to its best child, and their number falls so
that the last rounds comb the surroundings of the very best. With several, they are the front.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from catalode.ml.search.checkpoint import Progress
from catalode.ml.search.problem import Problem
from catalode.ml.search.ranking import Ranking, spread_along
from catalode.ml.search.strategies.hypercube import latin

_SURVEYS = 5  # that the evaluations would pay for
_ROUNDS = 24
_FIRST_CLIMBERS, _LAST_CLIMBERS = 40, 3
_RUNNERS_UP = 4
_SPARE = 4  # times as many children are drawn as are needed, since many repeat
_KINDS = 8  # equal shares of the children, of which each way of breeding takes some
_MOST_MOVES = 6


def climb(problem: Problem, ranking: Ranking, evaluations: int, seed: int) -> Progress:
    """It keeps the survey and the best of the climb, assessed, whether tried before or not."""
    problem = replace(problem, avoided=None)  # A measured candidate may be the way to a better one.
    search, survey = _Search(problem, evaluations, seed), pl.DataFrame()
    while survey.is_empty() and search.draws < _SURVEYS:  # Constraints may leave nothing of one.
        survey = problem.assess(search.survey())
    if survey.is_empty():
        return Progress(evaluated=len(search.units))
    ascend = _to_the_top if len(problem.judge.objectives) == 1 else _to_the_front
    kept = pl.concat([survey, *ascend(search, ranking, survey)], how="vertical_relaxed")
    return Progress(kept.drop("_unit", "_climber"), len(search.units), search.feasible)


class _Search:
    """Scores points of the cube within a budget, and no candidate twice.

    A scored candidate has its place in `units` as `_unit`, and its first ancestor's as `_climber`.
    """

    def __init__(self, problem: Problem, evaluations: int, seed: int) -> None:
        self.problem, self.evaluations, self.seed = problem, evaluations, seed
        self.random = np.random.default_rng(abs(seed))
        self.units = np.empty((0, problem.space.width))
        self.draws = self.feasible = 0
        self._hashes = pl.Series(dtype=pl.UInt64)

    def survey(self) -> pl.DataFrame:
        size, self.draws = max(self.evaluations // _SURVEYS, 1), self.draws + 1
        units = latin(self.problem.space, size, self.seed, self.draws)
        return self._score(units, np.arange(size), self.evaluations - len(self.units))

    def children(self, climbers: pl.DataFrame, rounds_left: int) -> pl.DataFrame:
        """Most are a move or two from their parent. The rest are bred with other climbers."""
        random, points = self.random, self.units[climbers["_unit"]]
        quota = (self.evaluations - len(self.units)) // rounds_left
        parents, mates, others = random.integers(len(points), size=(3, _SPARE * quota))
        units = points[parents]
        bred = [
            np.where(random.random(units.shape) < 0.3, points[mates], units),
            units + random.random((len(units), 1)) * (points[mates] - points[others]),
            *[_traded(units, random)] * (3 if self.problem.space.constraints else 0),
        ]
        kind = random.integers(_KINDS, size=(len(units), 1))
        units = np.select([kind == number for number in range(len(bred))], bred, units).clip(0, 1)
        moves = random.geometric(0.5, len(units)) * (kind[:, 0] >= len(bred))
        for move in range(min(moves.max(initial=0), _MOST_MOVES)):
            units[moves > move] = self.problem.space.nudge(units[moves > move], random)
        return self._score(units, climbers["_climber"].to_numpy()[parents], quota)

    def _score(self, units: np.ndarray, climbers: np.ndarray, most: int) -> pl.DataFrame:
        """Of the first `most` new candidates, those that meet the constraints."""
        if not most:
            return pl.DataFrame()
        candidates = self.problem.space.decode(units)
        hashes = candidates.hash_rows()
        new = (hashes.is_first_distinct() & ~hashes.is_in(self._hashes.implode())).arg_true()[:most]
        candidates = candidates.with_columns(_climber=climbers)[new]
        scored = self.problem.score(candidates.with_row_index("_unit", len(self.units)))
        self.units = np.vstack([self.units, units[new]])
        self._hashes = pl.concat([self._hashes, hashes[new]])
        self.feasible += scored.height
        return scored


def _traded(units: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Two coordinates moved by equal or like strides, as a constraint's edge demands."""
    count, width = units.shape
    strides = 0.002 ** random.random(count) * random.choice([-1, 1], count)
    ratios = np.exp(random.normal(size=count) * random.integers(2, size=count))
    traded, rows = units.copy(), np.arange(count)
    traded[rows, random.integers(width, size=count)] += strides
    traded[rows, random.integers(width, size=count)] += (
        strides * ratios * random.choice([-1, 1], count)
    )
    return traded


def _to_the_top(search: _Search, ranking: Ranking, survey: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """A climber outside the domain first makes for the training rows."""
    doubt = pl.when(ranking.doubted).then(1 + pl.col("distance")).otherwise(0)
    loss, climbers = pl.col("_loss_0"), survey
    for number, count in enumerate(np.geomspace(_FIRST_CLIMBERS, _LAST_CLIMBERS, _ROUNDS)):
        climbers = climbers.sort(doubt, loss, maintain_order=True)
        climbers = climbers.unique("_climber", keep="first", maintain_order=True).head(round(count))
        if (children := search.children(climbers, _ROUNDS - number)).is_empty():
            continue
        # Judging the domain costs more than predicting, so those that are far behind are spared it.
        bars = climbers.select("_climber", _bar=pl.when(doubt == 0).then(loss).otherwise(np.inf))
        ahead = (loss <= pl.col("_bar")) | (loss.rank("ordinal").over("_climber") <= _RUNNERS_UP)
        children = children.join(bars, "_climber", maintain_order="left").filter(ahead)
        assessed = search.problem.assess(children.drop("_bar"))
        climbers = pl.concat([assessed, climbers], how="vertical_relaxed")
        yield assessed


def _to_the_front(
    search: _Search, ranking: Ranking, survey: pl.DataFrame
) -> Iterator[pl.DataFrame]:
    front = ranking.best(survey)
    for number in range(_ROUNDS):
        trusted = front.filter(~ranking.doubted)
        climbers = spread_along(trusted if trusted.height else front, _FIRST_CLIMBERS)
        children = search.children(climbers, _ROUNDS - number)
        front = ranking.advance(front, children, search.problem.assess)
    yield front
