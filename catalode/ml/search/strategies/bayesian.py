"""Bayesian optimisation: a batch of experiments that are promising, informative and unalike."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from catalode.ml.search.candidate_key import KEY
from catalode.ml.search.checkpoint import Progress
from catalode.ml.search.problem import Problem
from catalode.ml.search.ranking import LOSSES, Ranking
from catalode.ml.search.strategies.acquisition import choose_batch
from catalode.ml.search.strategies.climb import climb
from catalode.ml.search.strategies.surrogate import Uncertainty

if TYPE_CHECKING:
    from catalode.ml.dataset import Dataset
    from catalode.ml.predictor import Predictor

POOL = 12_000


def bayesian(
    problem: Problem,
    ranking: Ranking,
    evaluations: int,
    seed: int,
    pending: pl.DataFrame,
    done: int,
) -> Progress:
    """`pending` experiments are under way, and `done` have been suggested in all."""
    size = problem.space.size
    if size and size <= evaluations:
        scored = problem.score(problem.space.at(np.arange(size)))
        found = Progress(problem.assess(scored), size, scored.height)
    else:
        found = climb(problem, ranking, evaluations, seed)
    pool = found.kept
    if pool.height:
        pool = problem.untried(pool).filter(~pl.col("measured"))
        pool = pool.unique(KEY, keep="first", maintain_order=True)
    if pool.is_empty():
        return replace(found, kept=pool)
    varied = [frame.select(problem.space.varied) for frame in (pool, pending) if frame.height]
    rows = problem.derived(problem.rows(pl.concat(varied, how="vertical_relaxed")))

    values, ends, doubts = [], [], []
    for model in problem.models:
        features = problem.features(model, rows)
        middles = features.gather_every(problem.points, problem.points // 2)
        doubts.append(uncertainty_of(model.predictor, model.data, model.data.kept(), middles))
        values.append(model.estimate(features))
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
    return replace(found, kept=chosen.sort(ranking.doubted, LOSSES, *ranking.ties))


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
