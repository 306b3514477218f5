"""Bayesian optimisation: a batch of experiments that are promising, informative and unalike."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from catalode.ml.search.candidate_key import KEY
from catalode.ml.search.checkpoint import Progress
from catalode.ml.search.problem import Problem
from catalode.ml.search.ranking import LOSSES, Ranking
from catalode.ml.search.strategies.acquisition import choose_batch
from catalode.ml.search.strategies.hypercube import latin
from catalode.ml.search.strategies.surrogate import Uncertainty

if TYPE_CHECKING:
    from catalode.ml.dataset import Dataset
    from catalode.ml.predictor import Predictor

POOL = 4000
_PARENTS = 30
_STRIDES = (0.3, 0.15, 0.05)


def bayesian(
    problem: Problem,
    ranking: Ranking,
    evaluations: int,
    seed: int,
    pending: pl.DataFrame,
    done: int,
) -> Progress:
    """`pending` experiments are under way, and `done` have been suggested in all."""
    pool, evaluated = _pool(problem, ranking, evaluations, seed)
    feasible = pool.height
    pool = pool.filter(~pl.col("measured")) if feasible else pool
    if pool.is_empty():
        return Progress(pool, evaluated, feasible)
    varied = [frame.select(problem.space.varied) for frame in (pool, pending) if frame.height]
    rows = problem.derived(problem.rows(pl.concat(varied, how="vertical_relaxed")))

    values, ends, doubts = [], [], []
    for model in problem.models:
        features = problem.features(model, rows)
        middles = features.gather_every(problem.points, problem.points // 2)
        doubts.append(uncertainty_of(model.predictor, model.data, model.data.kept(), middles))
        values.append(model.predictor.estimate(features))
        ends.append(around(model.predictor, values[-1], doubts[-1].spread.repeat(problem.points)))
    spreads = [
        rise if objective.maximise else fall if objective.minimise else (fall + rise) / 2
        for objective, (_, fall, rise) in zip(
            problem.judge.objectives.values(),
            problem.judge.spreads(rows, values, ends).values(),
            strict=True,
        )
    ]
    batch = choose_batch(
        pool.select(LOSSES).to_numpy(),
        np.column_stack(spreads)[: pool.height],
        doubts[0],
        pool.select(ranking.doubted).to_series().to_numpy(),
        ranking.size,
        done,
        seed,
    )
    chosen = pool[list(batch)].with_columns(purpose=pl.Series(list(batch.values())))
    return Progress(chosen.sort(ranking.doubted, LOSSES, *ranking.ties), evaluated, feasible)


def uncertainty_of(
    predictor: Predictor, data: Dataset, rows: np.ndarray, candidates: pl.DataFrame
) -> Uncertainty:
    """About `candidates`, on the scale on which `predictor` was fitted to these `rows`."""
    encode = predictor.encoder.encode
    y = predictor.link.forward(data.y[rows])
    return Uncertainty.learn(encode(data.features[rows]), y, encode(candidates))


def around(predictor: Predictor, values: np.ndarray, spread: np.ndarray) -> list[np.ndarray]:
    """The predictions one standard deviation down, and one up."""
    linked = predictor.link.forward(values)
    return [predictor.link.bound(linked + sign * spread) for sign in (-1, 1)]


def _pool(problem: Problem, ranking: Ranking, size: int, seed: int) -> tuple[pl.DataFrame, int]:
    """The whole space if it is small. Else a hypercube, and ever closer variations on its best."""
    space = problem.space
    if space.size and space.size <= size:
        pool = problem.assess(problem.score(space.at(np.arange(space.size))))
        return pool.unique(KEY, keep="first", maintain_order=True) if len(
            pool
        ) else pool, space.size

    random = np.random.default_rng(abs(seed))
    units, pool = np.empty((0, space.width)), pl.DataFrame()
    fresh = latin(space, max(size // 2, 1), seed)
    for stride in (*_STRIDES, None):
        found = problem.assess(
            problem.score(space.decode(fresh).with_row_index("_unit", len(units)))
        )
        units = np.vstack([units, fresh])
        if found.height:
            pool = pl.concat([pool, found], how="diagonal_relaxed")
            pool = pool.unique(KEY, keep="first", maintain_order=True)
        if pool.is_empty() or stride is None:
            break
        best = pool.sort(ranking.doubted, pl.min_horizontal(LOSSES.rank()), "_unit").head(_PARENTS)
        fresh = units[random.choice(best["_unit"].to_numpy(), size // (2 * len(_STRIDES)) + 1)]
        moved = random.random(fresh.shape) < max(0.3, 2 / space.width)
        fresh = np.clip(fresh + moved * random.normal(0, stride, fresh.shape), 0, 1)
    return pool.drop("_unit", strict=False), len(units)
