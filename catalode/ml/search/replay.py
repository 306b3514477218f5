"""What a strategy would have saved: a campaign on a finished table, whose results it looks up."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.ml.dataset import Dataset
from catalode.ml.parallel import run
from catalode.ml.recipe import ModelChoice, Recipe
from catalode.ml.search.strategies.acquisition import choose_batch
from catalode.ml.search.strategies.bayesian import around, uncertainty_of
from catalode.ml.training.fit import fit_rows
from catalode.ml.training.train import FEWEST_ROWS
from catalode.ml.uncertainty.domain import Domain
from catalode.validation.sql_expressions import evaluate

if TYPE_CHECKING:
    from catalode.snapshot.snapshot import Snapshot

STRATEGIES = ("bayesian", "exhaustive", "random")


@dataclass(frozen=True, eq=False)
class Replay:
    strategy: str
    start: int
    """How many rows were known at the start."""
    pool: int
    """How many were left to choose from."""
    goals: int
    """How many of those count as the best."""
    picks: pl.DataFrame
    """Every experiment: `seed`, `round`, `record_id`, `measured` and `is_goal`."""
    batch: int
    starts: pl.DataFrame
    """The rows known at the start: `seed` and `record_id`. Another tool can be given the same."""

    @property
    def runs(self) -> pl.DataFrame:
        """For each seed: the experiments up to its first goal, and whether it got there."""
        first = pl.col("is_goal").arg_true().first() + 1
        return self.picks.group_by("seed", maintain_order=True).agg(
            experiments=first.fill_null(pl.len()), spent=pl.len(), reached=pl.col("is_goal").any()
        )

    @property
    def experiments(self) -> float:
        return float(self.runs["experiments"].to_numpy().mean())

    @property
    def at_random(self) -> float:
        """The mean place of the first goal in a shuffled pool."""
        return (self.pool + 1) / (self.goals + 1)

    def __str__(self) -> str:
        runs = self.runs
        counts, missed = runs["experiments"].to_numpy(), int((~runs["reached"]).sum())
        lines = [
            f"From {self.start} known rows, to one of the best {self.goals} of {self.pool} others:",
            f"  {self.strategy}: {'at least ' * bool(missed)}{self.experiments:.1f} experiments on "
            f"average over {len(runs)} seeds ({counts.min()} to {counts.max()}), or "
            f"{runs['spent'].to_numpy().mean():.1f} in whole batches of {self.batch}",
            f"  random choice: {self.at_random:.1f} on average",
        ]
        return "\n".join(lines + [f"{missed} seeds stopped at the limit."] * bool(missed))


@dataclass(frozen=True, eq=False)
class _Game:
    data: Dataset
    recipe: Recipe
    strategy: str
    start: np.ndarray | int
    best: int
    batch: int
    limit: int
    sign: int

    def begin(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Which rows are known, and which are the goals. A drawn start holds none of them."""
        loss, known = self.sign * self.data.y, np.zeros(len(self.data), bool)
        if not isinstance(self.start, int):
            known[self.start] = True
        goals = ~known & (loss <= np.sort(loss[~known])[self.best - 1])
        if isinstance(self.start, int):
            known[np.random.default_rng(seed).permutation(np.flatnonzero(~goals))[: self.start]] = (
                True
            )
        return known, goals

    def play(self, seed: int) -> pl.DataFrame:
        (known, goals), rounds = self.begin(seed), list[np.ndarray]()
        while not goals[known].any() and (done := sum(map(len, rounds))) < self.limit:
            rounds.append(self._choose(known, done, seed)[: self.limit - done])
            known[rounds[-1]] = True
        rows = np.concatenate(rounds)
        numbers = np.repeat(np.arange(1, len(rounds) + 1), list(map(len, rounds)))
        columns = {
            "round": numbers,
            "row": rows,
            "measured": self.data.y[rows],
            "is_goal": goals[rows],
        }
        return pl.DataFrame({"seed": seed} | columns)

    def _choose(self, known: np.ndarray, done: int, seed: int) -> np.ndarray:
        data, rows = self.data, np.flatnonzero(known)
        # Shuffled, so that neither the table's order nor a tie can give the answer away.
        pool = np.random.default_rng([seed, done]).permutation(np.flatnonzero(~known))
        if self.strategy == "random" or not np.ptp(data.y[rows]):
            return pool[: self.batch]
        predictor, features = fit_rows(data, self.recipe, rows, seed), data.features[pool]
        values = predictor.estimate(features)
        domain = Domain(data, self.recipe, predictor.encoder, rows)
        doubted, loss = domain.reasons(features).is_not_null().to_numpy(), self.sign * values
        if self.strategy == "exhaustive":
            return pool[np.lexsort([loss, doubted])[: self.batch]]
        uncertainty = uncertainty_of(predictor, data, rows, features)
        hope = abs(around(predictor, values, uncertainty.spread)[self.sign < 0] - values)
        batch = choose_batch(
            loss[:, None], hope[:, None], uncertainty, doubted, self.batch, done, seed
        )
        return pool[list(batch)]


def replay(
    snapshot: Snapshot,
    start: str | int = 10,
    strategy: str = "bayesian",
    model: ModelChoice = None,
    minimise: bool = False,
    best: int = 5,
    batch: int = 5,
    seeds: int = 20,
    limit: int = 200,
) -> Replay:
    """Choose rows in batches, refitting each time, until one of the `best` turns up.

    `start` is a SQL condition for the rows known at first, or how many to draw at random.
    """
    if strategy not in STRATEGIES:
        raise unknown("strategy to replay", strategy, STRATEGIES)
    if min(best, batch, seeds, limit) < 1:
        raise CatalodeError("best, batch, seeds and limit must be 1 or more.")
    data = Dataset.of(snapshot)
    first = int(start) if str(start).isdecimal() else _rows_where(snapshot, str(start))
    count = first if isinstance(first, int) else len(first)
    if not FEWEST_ROWS <= count < len(data) - best:
        raise CatalodeError(
            f"The start has {count} of the {len(data)} rows. It needs at least {FEWEST_ROWS}, "
            f"and must leave more than the {best} best."
        )
    game = _Game(
        data, data.choose(model), strategy, first, best, batch, limit, 1 if minimise else -1
    )
    picks = pl.concat(run(game.play, range(seeds), "Replaying"))
    picks = picks.with_columns(snapshot.rows["record_id"][picks["row"]]).drop("row")
    starts = pl.concat(
        snapshot.rows.filter(game.begin(seed)[0]).select(pl.lit(seed).alias("seed"), "record_id")
        for seed in range(seeds)
    )
    goals = int(game.begin(0)[1].sum())
    return Replay(strategy, count, len(data) - count, goals, picks, batch, starts)


def _rows_where(snapshot: Snapshot, condition: str) -> np.ndarray:
    rows = snapshot.rows.with_columns(snapshot.inputs)
    where = "The start (a task's `keep` gives it further columns)"
    holds = evaluate({"holds": f"CAST(({condition}\n) AS BOOLEAN)"}, "rows", rows, {}, where)
    return holds["holds"].arg_true().to_numpy()
