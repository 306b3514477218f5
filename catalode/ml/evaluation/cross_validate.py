"""Cross-validation: each row predicted by a fit that has not seen it, nor its fold."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import polars as pl

from catalode.ml import parallel
from catalode.ml.dataset import Dataset, Folds
from catalode.ml.evaluation.folds import splits
from catalode.ml.evaluation.metrics import Mean, score
from catalode.ml.fitted import Predict
from catalode.ml.predictor import Predictor
from catalode.ml.recipe import ModelChoice, Recipe
from catalode.ml.training.fit import fit_rows
from catalode.snapshot.snapshot import Snapshot

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

Fitter = Callable[[np.ndarray | None], Predictor]
"""Makes a predictor from the places of its training rows, or from all rows."""
Run = tuple[Callable[[np.ndarray], Predictor | Predict], np.ndarray]
"""A fitter and its folds. In place of a predictor, it may give a function of the rows' places."""
Contender: TypeAlias = "ModelChoice | BaseEstimator"


@dataclass(frozen=True)
class Validation:
    """Out-of-fold results, with an entry for each row. A row that was never tested has NaN."""

    y: np.ndarray
    groups: np.ndarray
    folds: np.ndarray
    predictions: np.ndarray
    baseline: np.ndarray
    """The median of the fold's training rows."""
    disagreement: np.ndarray

    @property
    def scores(self) -> dict[str, float]:
        return score(self.y[self._tested], self.predictions[self._tested])

    @property
    def baseline_scores(self) -> dict[str, float]:
        return self.of_baseline().scores

    @property
    def mae(self) -> Mean:
        return self._mean(abs(self.predictions - self.y))

    def of_baseline(self) -> Validation:
        return replace(self, predictions=self.baseline)

    def gain_over(self, other: np.ndarray) -> Mean:
        """By how much the MAE is lower than that of `other` predictions of the same rows."""
        return self._mean(abs(other - self.y) - abs(self.predictions - self.y))

    def by_fold(self, labels: pl.Series | None = None) -> pl.DataFrame:
        """The rows, MAE and baseline MAE of each fold, under its number or its `labels`."""
        errors = {
            "mae": abs(self.predictions - self.y),
            "baseline_mae": abs(self.baseline - self.y),
        }
        frame = pl.DataFrame({"fold": self.folds if labels is None else labels} | errors)
        by_fold = frame.filter(self._tested).group_by("fold")
        return by_fold.agg(pl.len().alias("rows"), pl.all().mean()).sort("fold")

    @property
    def _tested(self) -> np.ndarray:
        return self.folds >= 0

    def _mean(self, values: np.ndarray) -> Mean:
        return Mean.of(values[self._tested], self.groups[self._tested])


def cross_validate(
    source: Snapshot | Dataset, model: Contender = None, folds: Folds = "grouped", seed: int = 0
) -> Validation:
    """Score the task's own model, another, or any scikit-learn regressor. Outliers count too."""
    return validate_each(Dataset.of(source), [model], folds, seed)[0]


def validate_each(
    data: Dataset, models: Sequence[Contender], folds: Folds, seed: int
) -> list[Validation]:
    """Several models on the same folds."""
    shared, runs = data.folds(folds), list[Run]()
    for model in models:
        if is_estimator(model):
            from catalode.ml.evaluation.foreign import fit_clone

            runs.append((partial(fit_clone, data, model, seed), shared))
        else:
            runs.append((fitter(data, model, seed), shared))
    return validate(data, runs, "Scoring", quiet=not any(map(is_estimator, models)))


def is_estimator(model: Contender) -> bool:
    return hasattr(model, "fit")


def fitter(data: Dataset, model: ModelChoice, seed: int) -> Fitter:
    return partial(fit_rows, data, data.choose(model), seed=seed)


def fit_chosen(
    data: Dataset, folds: np.ndarray, recipes: Mapping[int, Recipe], seed: int, rows: Any
) -> Predictor:
    """Fit the recipe that was chosen without the fold that `rows` leave out."""
    return fit_rows(data, recipes[np.delete(folds, rows)[0]], rows, seed)


def validate(
    data: Dataset, runs: Sequence[Run], description: str = "", quiet: bool = True
) -> list[Validation]:
    """Several cross-validations, each a fitter with its folds, as one batch of parallel work."""
    results = [
        Validation(data.y, data.groups, folds, *np.full((3, len(data)), np.nan))
        for _, folds in runs
    ]
    jobs = [(i, fit, *split) for i, (fit, folds) in enumerate(runs) for split in splits(folds)]
    opinions = parallel.run(
        partial(_test, data), [job[1:] for job in jobs], description, quiet=quiet
    )
    for (i, _, train, test), opinion in zip(jobs, opinions, strict=True):
        results[i].predictions[test], results[i].disagreement[test] = opinion
        results[i].baseline[test] = np.median(data.y[train])
    return results


def _test(data: Dataset, job: tuple[Any, np.ndarray, np.ndarray]) -> tuple[np.ndarray, Any]:
    fit, train, test = job
    if not isinstance(predictor := fit(train), Predictor):
        return predictor(test), 0
    return predictor.of_encoded(predictor.encoder.encode(data.features[test]))
