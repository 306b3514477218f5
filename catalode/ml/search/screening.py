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
from catalode.ml.search.summary import brief
from catalode.util.forks import refuse_stale_fork
from catalode.util.table_export import check_output_table, write_table

if TYPE_CHECKING:
    from catalode.ml.model import Model

STRATEGIES = ("exhaustive", "hypercube", "genetic", "bayesian")
# So many candidates, the nearest to a window's middle, are ranked by their chance of lying in it.
_SHORTLIST = 2000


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
        rows, problem = self.candidates, self.problem
        space, target = problem.space, problem.models[0].task.target
        among = f" of {space.size:,}" if space.size and self.strategy != "exhaustive" else ""
        met = f", {self.feasible:,} within the constraints" if space.constraints else ""
        kind = "on the Pareto front" if len(self.objectives) > 1 else "best"
        batch = self.strategy == "bayesian"
        listed = f"A batch of {rows.height}" if batch else f"{rows.height:,} {kind}"
        listed += f", by {space.per}" if space.per else ""
        mean = "the mean over the sweep of " if space.sweep else ""
        unit = f" in {target.unit}" if target.unit else ""
        shown = rows.group_by(space.per, maintain_order=True).head(3) if space.per else rows[:10]
        inside, measured = rows["in_domain"].sum(), rows["measured"].sum()
        lines = [
            f"{self.strategy.capitalize()} search: {self.evaluated:,} candidates{among}{met}. "
            f"{listed}: {inside:,} in domain, {measured:,} measured.",
            f"The prediction is {mean}{target.name}{unit}, with a 90% interval.",
            *(f"Passive: {name} = {problem.conditions[name]}" for name in space.passive),
            "",
            brief(shown.select(rows.columns), keep=space.varied),
        ]
        if (table := self.frequencies) is not None:
            lines += ["", "How many winners hold each component:", brief(table, [])]
        return "\n".join(lines)


def screen(
    model: Model,
    space: SpaceLike,
    out: str | Path | None = None,
    others: Sequence[Model] = (),
    history: History | None = None,
    *,
    strategy: str = "exhaustive",
    top: int | None = None,
    evaluations: int | None = None,
    restarts: int = 12,
    seed: int = 0,
    trust_all: bool = False,
) -> Screen:
    """The `top` candidates (100, or a Bayesian batch of 5) of at most `evaluations` predicted.

    With `out`, an interrupted exhaustive screen resumes. With `trust_all`, candidates outside a
    model's domain are ranked like the rest.
    """
    refuse_stale_fork()
    if strategy not in STRATEGIES:
        raise unknown("strategy", strategy, STRATEGIES)
    if any(n is not None and n < 1 for n in (top, evaluations, restarts)):
        raise CatalodeError("top, evaluations and restarts must be 1 or more.")
    space = Space.load(space)
    if strategy == "exhaustive":
        check_size(space, evaluations)
    check_output_table(out, "candidates")
    problem = Problem.bind(space, [model, *others], history.passive if history else None)
    if history:
        problem = replace(problem, avoided=history.asked)
    checkpoints = None if out is None else Checkpoints(Path(out))
    ranking = Ranking(top or (5 if strategy == "bayesian" else 100), space.varied, trust_all)
    by_chance = bool(problem.judge.windows) and len(problem.judge.objectives) == 1
    wider = replace(ranking, size=max(ranking.size, _SHORTLIST)) if by_chance else ranking
    pending, done = (history.pending, history.count) if history else (pl.DataFrame(), 0)

    def search(part: Problem) -> tuple[Progress, pl.DataFrame]:
        """The best candidates, and the winners of any restarts."""
        if strategy == "exhaustive":
            return exhaustive(part, wider, checkpoints), pl.DataFrame()
        if strategy == "hypercube":
            from catalode.ml.search.strategies.hypercube import SAMPLES, hypercube

            return hypercube(part, wider, evaluations or SAMPLES, seed), pl.DataFrame()
        if strategy == "genetic":
            from catalode.ml.search.strategies.genetic import EVALUATIONS, genetic

            return genetic(part, ranking, restarts, evaluations or EVALUATIONS, seed)
        from catalode.ml.search.strategies.bayesian import POOL, bayesian

        return bayesian(part, ranking, evaluations or POOL, seed, pending, done), pl.DataFrame()

    parts, winners = zip(*(search(replace(problem, space=it)) for it in space.parts()), strict=True)
    evaluated, feasible = sum(it.evaluated for it in parts), sum(it.feasible for it in parts)
    lists = [_listed(it.kept, ranking, by_chance) for it in parts if it.kept.height]
    if not lists:
        cause = "is new: each has been tried" if feasible else "meets the constraints"
        raise CatalodeError(f"None of {evaluated:,} candidates {cause}. Widen the space.")
    candidates = typed(pl.concat(lists, how="vertical_relaxed"), problem.fields)
    if out is not None and checkpoints:
        write_table(candidates, out, "candidates")
        checkpoints.clear()
    tables = frequencies(space, pl.concat(winners, how="diagonal_relaxed"))
    return Screen(candidates, problem, strategy, evaluated, feasible, tables)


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
