"""A genetic search from several independent starts, and which elements its winners hold."""

import math
from functools import partial

import numpy as np
import polars as pl
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem as Cube
from pymoo.core.termination import NoTermination

from catalode.ml.parallel import run
from catalode.ml.search.candidate_key import KEY
from catalode.ml.search.checkpoint import Progress
from catalode.ml.search.problem import Problem
from catalode.ml.search.ranking import LOSSES, Ranking

EVALUATIONS = 12_000
_POPULATION = 40
# So many restarts go in step, because a model predicts many rows almost as fast as a few.
_IN_STEP = 12
# Above the arcsinh of any float: every trusted candidate is fitter than any that is not.
_PENALTY = 2000.0


def genetic(
    problem: Problem, ranking: Ranking, restarts: int, evaluations: int, seed: int
) -> tuple[Progress, pl.DataFrame]:
    """The best candidates, with each restart's own best first in line; and those winners."""
    generations = max(evaluations // (restarts * _POPULATION), 1)
    seeds = np.random.SeedSequence(abs(seed)).generate_state(restarts)
    teams = np.array_split(seeds, math.ceil(restarts / _IN_STEP))
    ends = run(partial(_evolve, problem, ranking, generations), teams, "Evolving")
    results = [result for team in ends for result in team]
    counts = sum(it.evaluated for it in results), sum(it.feasible for it in results)
    lists = [result.kept.with_row_index("_place") for result in results if result.kept.height]
    if not lists:
        return Progress(pl.DataFrame(), *counts), pl.DataFrame()
    found = pl.concat(lists, how="vertical_relaxed")
    if len(problem.judge.objectives) > 1:
        front = ranking.best(found.drop("_place"))
        return Progress(front, *counts), front
    winners = found.filter(_place=0)
    found = found.with_columns(wins=(pl.col("_place") == 0).sum().over(KEY))
    varied = found.sort(ranking.doubted, "_place", LOSSES, *ranking.ties).drop("_place")
    chosen = varied.unique(KEY, keep="first", maintain_order=True).head(ranking.size)
    return Progress(ranking.best(chosen), *counts), winners


def _evolve(
    problem: Problem, ranking: Ranking, generations: int, seeds: np.ndarray
) -> list[Progress]:
    objectives = len(problem.judge.objectives)
    cube = Cube(n_var=problem.space.width, n_obj=objectives, xl=0, xu=1)
    algorithms = [
        (GA if objectives == 1 else NSGA2)(pop_size=_POPULATION, eliminate_duplicates=False).setup(
            cube, seed=int(seed), termination=NoTermination()
        )
        for seed in seeds
    ]
    seen = []
    for _ in range(generations):
        broods = [algorithm.ask() for algorithm in algorithms]
        candidates = problem.space.decode(np.vstack([brood.get("X") for brood in broods]))
        scored = problem.score(candidates.with_row_index("_child"), with_domain=True)
        fitness = np.full((candidates.height, objectives), 2 * _PENALTY)
        if scored.height:
            doubted = scored.select(ranking.doubted).to_numpy()
            losses = np.arcsinh(scored.select(LOSSES).to_numpy())
            fitness[scored["_child"]] = losses + _PENALTY * doubted
            seen.append(scored)
        for algorithm, brood, own in zip(
            algorithms, broods, np.split(fitness, len(seeds)), strict=True
        ):
            algorithm.tell(infills=brood.set("F", own))
    if not seen:
        return [Progress(evaluated=generations * _POPULATION)] * len(seeds)
    everyone = pl.concat(seen, how="vertical_relaxed").with_columns(
        _restart=pl.col("_child") // _POPULATION
    )
    ranked = everyone.sort(ranking.doubted, LOSSES, *ranking.ties).drop("_child", "in_domain")
    ranked = ranked.unique(["_restart", *ranking.ties], keep="first", maintain_order=True)
    if objectives == 1:  # With room to spare for those that turn out to have been tried.
        ranked = ranked.filter(pl.int_range(pl.len()).over("_restart") < 2 * ranking.size + 20)
    assessed = problem.assess(ranked)
    return [
        Progress(
            ranking.best(assessed.filter(_restart=i) if assessed.height else assessed),
            generations * _POPULATION,
            everyone.filter(_restart=i).height,
        )
        for i in range(len(seeds))
    ]
