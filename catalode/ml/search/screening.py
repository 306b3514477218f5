"""`screen`: rank a space's candidates with trained models. It needs no store."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.ml.search.checkpoint import Checkpoints, Progress
from catalode.ml.search.frequencies import frequencies
from catalode.ml.search.problem import Problem
from catalode.ml.search.ranking import LOSSES, Ranking, spread_along
from catalode.ml.search.space.binding import typed
from catalode.ml.search.space.definition import Space, SpaceLike
from catalode.ml.search.strategies.exhaustive import check_size, exhaustive
from catalode.util.table_export import check_output_table, write_table

if TYPE_CHECKING:
    from catalode.ml.model import Model

STRATEGIES = ("exhaustive", "hypercube", "genetic", "bayesian")
# So many candidates, the nearest to a window's middle, are ranked by their chance of lying in it.
_SHORTLIST = 2000


@dataclass(frozen=True)
class Settings:
    strategy: str = "exhaustive"
    top: int | None = None
    """How many candidates to list: by default 100, or a Bayesian batch of 5."""
    evaluations: int | None = None
    """The most candidates to predict. Each strategy has a default of its own."""
    restarts: int = 12
    seed: int = 0
    trust_all: bool = False
    """Whether candidates outside a model's domain are ranked like the rest."""

    def __post_init__(self) -> None:
        if self.strategy not in STRATEGIES:
            raise unknown("strategy", self.strategy, STRATEGIES)
        if any(n is not None and n < 1 for n in (self.top, self.evaluations, self.restarts)):
            raise CatalodeError("top, evaluations and restarts must be 1 or more.")


@dataclass(frozen=True, eq=False)
class History:
    """What a campaign knows beyond its models."""

    asked: pl.DataFrame
    """Every experiment that was suggested or made. Neither these nor measured ones come again."""
    pending: pl.DataFrame
    count: int
    passive: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Screen:
    candidates: pl.DataFrame
    """The best first. Those outside a model's domain come last."""
    problem: Problem
    strategy: str
    evaluated: int
    feasible: int
    """How many of those evaluated met the constraints."""
    frequencies: pl.DataFrame | None = None
    """After a genetic search of a mixture: which components its winners hold."""

    @property
    def objectives(self) -> list[str]:
        """The columns of `candidates` that were optimised."""
        return list(self.problem.judge.objectives)

    def __str__(self) -> str:
        from catalode.ml.search.summary import summary

        return summary(self)


def screen(
    model: Model,
    space: SpaceLike,
    out: str | Path | None = None,
    others: Sequence[Model] = (),
    history: History | None = None,
    **options: Any,
) -> Screen:
    """`options` are those of `Settings`. With `out`, an interrupted exhaustive screen resumes."""
    space, settings = Space.load(space), Settings(**options)
    if settings.strategy == "exhaustive":
        check_size(space, settings.evaluations)
    check_output_table(out, "candidates")
    problem = Problem.bind(space, [model, *others], history.passive if history else None)
    if history:
        problem = replace(problem, avoided=history.asked)
    checkpoints = None if out is None else Checkpoints(Path(out))
    parts = [
        _search(replace(problem, space=it), settings, history, checkpoints) for it in space.parts()
    ]

    evaluated, feasible = (
        sum(getattr(it, n) for it, _ in parts) for n in ("evaluated", "feasible")
    )
    lists = [progress.kept for progress, _ in parts if progress.kept.height]
    if not lists:
        cause = "is new: each has been tried" if feasible else "meets the constraints"
        raise CatalodeError(f"None of {evaluated:,} candidates {cause}. Widen the space.")
    candidates = typed(pl.concat(lists, how="vertical_relaxed"), problem.fields)
    winners = pl.concat((winners for _, winners in parts), how="diagonal_relaxed")
    if out is not None and checkpoints:
        write_table(candidates, out, "candidates")
        checkpoints.clear()
    tables = frequencies(space, winners)
    return Screen(candidates, problem, settings.strategy, evaluated, feasible, tables)


def _search(
    problem: Problem, settings: Settings, history: History | None, checkpoints: Checkpoints | None
) -> tuple[Progress, pl.DataFrame]:
    """The ranked list, and the winners of any restarts."""
    strategy, budget, seed = settings.strategy, settings.evaluations, settings.seed
    top = settings.top or (5 if strategy == "bayesian" else 100)
    ranking, winners = Ranking(top, problem.space.varied, settings.trust_all), pl.DataFrame()
    by_chance = bool(problem.judge.windows) and len(problem.judge.objectives) == 1
    wider = replace(ranking, size=max(top, _SHORTLIST)) if by_chance else ranking
    if strategy == "exhaustive":
        progress = exhaustive(problem, wider, checkpoints)
    elif strategy == "hypercube":
        from catalode.ml.search.strategies.hypercube import SAMPLES, hypercube

        progress = hypercube(problem, wider, budget or SAMPLES, seed)
    elif strategy == "genetic":
        from catalode.ml.search.strategies.genetic import EVALUATIONS, genetic

        progress, winners = genetic(
            problem, ranking, settings.restarts, budget or EVALUATIONS, seed
        )
    else:
        from catalode.ml.search.strategies.bayesian import POOL, bayesian

        pending, done = (history.pending, history.count) if history else (pl.DataFrame(), 0)
        progress = bayesian(problem, ranking, budget or POOL, seed, pending, done)
    if progress.kept.is_empty():
        return progress, winners
    return replace(progress, kept=_listed(progress.kept, ranking, by_chance)), winners


def _listed(kept: pl.DataFrame, ranking: Ranking, by_chance: bool) -> pl.DataFrame:
    if by_chance:
        outside, chance = pl.col("_loss_0") > 0, pl.col("chance").round(9)
        kept = kept.sort(ranking.doubted, outside, -chance, LOSSES, *ranking.ties)
    elif kept.height > ranking.size:
        trusted = spread_along(kept.filter(~ranking.doubted), ranking.size)
        rest = spread_along(kept.filter(ranking.doubted), ranking.size - trusted.height)
        kept = pl.concat([trusted, rest])
    return kept.head(ranking.size).select(
        pl.int_range(1, pl.len() + 1).alias("rank"), pl.exclude("^_.*$")
    )
