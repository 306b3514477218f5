"""The strategies compared by nested folds: every choice is made inside the outer fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import call
from typing import Any

import numpy as np
import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.ml import parallel
from catalode.ml.dataset import Dataset
from catalode.ml.evaluation.folds import splits
from catalode.ml.evaluation.metrics import Mean, score
from catalode.ml.features.target_transform import limits
from catalode.ml.two_stage.columns import StageColumns
from catalode.ml.two_stage.grid_search import GRIDS, Candidate, Grids, candidates_of
from catalode.ml.two_stage.strategies import STRATEGIES, Samples, Stages, fit_stages
from catalode.snapshot.task import Variable
from catalode.util.tabulate import tabulate

FEWEST_GROUPS = 8
MOST_ROWS_FOR_LEAVE_ONE_OUT = 100
BASELINE = "training_mean"
FROM_RECIPE = [name for name, reads in STRATEGIES.items() if "measured" not in reads]


@dataclass(frozen=True)
class Comparison:
    study: StageColumns
    candidates: list[Candidate]
    seed: int
    scheme: str
    """How the outer folds were made."""
    predictions: pl.DataFrame
    """A held-out prediction for each record, target and strategy, with the model that made it."""

    @cached_property
    def scores(self) -> pl.DataFrame:
        """Pooled over the outer folds, best first. `mse_error` is the standard error of `mse`."""
        rows = []
        for (target, strategy), part in self.predictions.group_by(
            "target", "strategy", maintain_order=True
        ):
            measured, predicted = part["measured"].to_numpy(), part["prediction"].to_numpy()
            mse = Mean.of((predicted - measured) ** 2, part["group"].to_numpy())
            rows.append(
                {
                    "target": target,
                    "strategy": strategy,
                    "needs": "recipe" if strategy in (*FROM_RECIPE, BASELINE) else "measurements",
                    "rows": part.height,
                    "mse": mse.value,
                    "mse_error": mse.error,
                    **score(measured, predicted),
                }
            )
        return pl.DataFrame(rows).sort(
            pl.col("target").cast(pl.Enum(self.study.outcomes)), "mse", maintain_order=True
        )

    def __str__(self) -> str:
        study, scores = self.study, self.scores.with_columns(pl.col(pl.Float64).round_sig_figs(3))
        mark = " (SIMULATED data)" if study.snapshot.simulated else ""
        return (
            f"{study.snapshot.task.name}{mark}: {study.rows.height} rows, {self.scheme}.\n"
            f"Properties: {', '.join(study.properties)}.\n{tabulate(scores.columns, scores.rows())}"
        )

    def to_dict(self) -> dict[str, Any]:
        snapshot = self.study.snapshot
        return {
            "task": snapshot.task.name,
            "snapshot": snapshot.id,
            "simulated": snapshot.simulated,
            "folds": self.scheme,
            "seed": self.seed,
            "properties": self.study.properties,
            "candidates": [str(candidate) for candidate in self.candidates],
            "scores": self.scores.to_dicts(),
        }

    def best(self, target: str, among: Sequence[str]) -> str | None:
        scores = self.scores.filter(pl.col("target") == target, pl.col("strategy").is_in(among))
        return scores["strategy"][0] if scores.height else None

    def refit(self, strategies: list[str], new: Samples) -> tuple[np.ndarray, Stages]:
        """The places of all rows but any outliers, and both stages as fitted to those."""
        kept = Dataset.of(self.study.snapshot).kept()
        train = self.study.samples[kept]
        return kept, fit_stages(train, new, strategies, self.candidates, self.seed)

    def predict(self, features: pl.DataFrame) -> pl.DataFrame:
        """New recipes' properties and outcomes, each by its best strategy that needs no more."""
        best = [self.best(target, FROM_RECIPE) for target in self.study.outcomes]
        if None in best:
            raise CatalodeError(f"To predict new recipes, compare one of {', '.join(FROM_RECIPE)}.")
        # The first stage gives the properties, even where the best strategy does without them.
        strategies = sorted({"property_prior", *filter(None, best)})
        _, stages = self.refit(strategies, self.study.encode(features))
        fields = self.study.snapshot.task.collection.columns
        columns = dict(zip(self.study.properties, stages.predicted.T, strict=True))
        for column, target in enumerate(self.study.outcomes):
            columns[target] = stages.outcomes[str(best[column]), column].predicted
        for name, field in fields.items():
            if name in columns:
                seen = self.study.rows[name].drop_nulls().to_numpy()
                variable = Variable(name, "number", field.unit, range=field.range)
                columns[name] = np.clip(columns[name], *limits(seen, variable))
        known = {name: values for name, values in columns.items() if np.isfinite(values).any()}
        return pl.DataFrame({f"predicted_{name}": values for name, values in known.items()})


def compare_strategies(
    study: StageColumns,
    *,
    strategies: Sequence[str] = (),
    folds: str | None = None,
    grids: Grids = GRIDS,
    seed: int = 0,
) -> Comparison:
    """`folds` is "leave-one-out" or "grouped". Either way, a group's rows are held out together."""
    for name in strategies:
        if name not in STRATEGIES:
            raise unknown("strategy", name, STRATEGIES)
    samples, candidates = study.samples, candidates_of(grids)
    outer, scheme = _outer_folds(study, samples.groups, folds)
    data = Dataset.of(study.snapshot)
    pairs = [(data.kept(train), held) for train, held in splits(outer)]
    wanted = list(strategies or STRATEGIES)
    jobs = [
        partial(fit_stages, samples[train], samples[held], wanted, candidates, seed)
        for train, held in pairs
    ]
    frames = []
    for fold, stages in enumerate(parallel.run(call, jobs, "Outer folds", processes=True)):
        train, held = pairs[fold]
        found = {key: (c.predicted, str(c.candidate)) for key, c in stages.outcomes.items()}
        for column in sorted({column for _, column in found}):
            mean = np.nanmean(samples.outcomes[train, column])
            found[BASELINE, column] = np.full(len(held), mean), "mean"
        frames += [
            study.rows[held, ["record_id", "group"]].with_columns(
                fold=pl.lit(fold),
                target=pl.lit(study.outcomes[column]),
                strategy=pl.lit(strategy),
                measured=samples.outcomes[held, column],
                prediction=predicted,
                model=pl.lit(model),
            )
            for (strategy, column), (predicted, model) in found.items()
        ]
    scored = {frame["target"][0] for frame in frames}
    if sparse := [target for target in study.outcomes if target not in scored]:
        raise CatalodeError(f"Too few samples have a {sparse[0]} to learn it from.")
    return Comparison(study, candidates, seed, scheme, pl.concat(frames).drop_nans("measured"))


def _outer_folds(
    study: StageColumns, groups: np.ndarray, folds: str | None
) -> tuple[np.ndarray, str]:
    count, grouping = len(set(groups)), study.snapshot.grouping
    if count < FEWEST_GROUPS:
        raise CatalodeError(
            f"Nested folds need {FEWEST_GROUPS} or more groups ({grouping}), and task "
            f"{study.snapshot.task.name} has {count}. Add samples, or group them more finely."
        )
    if folds is None:
        folds = "leave-one-out" if len(groups) <= MOST_ROWS_FOR_LEAVE_ONE_OUT else "grouped"
    if folds == "leave-one-out":
        return groups, f"nested leave-one-out over {count} groups ({grouping})"
    if folds == "grouped":
        outer = study.rows["fold_grouped"].to_numpy()
        return outer, f"{len(set(outer))} nested grouped folds ({grouping})"
    raise unknown("kind of folds", folds, ["leave-one-out", "grouped"])
