"""What training gives, and what a model's folder holds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from catalode.ml.dataset import Dataset
from catalode.ml.features.encoder import ROWS_AT_ONCE
from catalode.ml.given.adjustment import Adjustment
from catalode.ml.predictor import Predictor
from catalode.ml.recipe import Recipe
from catalode.ml.uncertainty.domain import Domain
from catalode.ml.uncertainty.intervals import Intervals
from catalode.snapshot.snapshot import Snapshot
from catalode.snapshot.task import CompiledTask

_FEW_GROUPS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Trained:
    """A predictor, with the snapshot, scores and intervals that vouch for it."""

    snapshot: Snapshot
    recipe: Recipe
    seed: int
    predictor: Predictor
    scores: dict[str, Any]
    """`random` and `grouped`, each with `mae`, `rmse` and `r2`. docs/models.md lists the rest."""
    out_of_fold: pl.DataFrame
    """For each of `snapshot.rows`: `measured`, `random`, `grouped`, `lower`, `upper`, ..."""
    intervals: Intervals
    reach: float
    """The distance from the training rows past which a row is out of domain."""
    base: Self | None = None
    """The model that this one was transferred from."""
    runs: pl.DataFrame | None = None
    """The features and results of the user's own runs, if predictions are adjusted to any."""

    @property
    def task(self) -> CompiledTask:
        return self.snapshot.task

    @cached_property
    def data(self) -> Dataset:
        return Dataset.unchecked(self.snapshot, self.predictor.encoder.guessed)

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.data, self.recipe, self.predictor.encoder, self.data.kept())

    def estimate(self, features: pl.DataFrame) -> np.ndarray:
        """The prediction for each row of features, adjusted to any given runs."""
        if self.runs is None:
            return self.predictor.estimate(features)
        parts = map(self.predictor.encoder.encode, features.iter_slices(ROWS_AT_ONCE))
        return np.concatenate([[], *(self.of_encoded(matrix)[0] for matrix in parts)])

    def of_encoded(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray | float]:
        """Each row's prediction, the members' disagreement, and the factor on its interval."""
        if self.runs is None:
            return *self.predictor.of_encoded(matrix), 1.0
        total, disagreement = self.predictor.linked(matrix)
        prediction, factor = self.adjustment.apply(matrix, total)
        return prediction, disagreement, factor

    @cached_property
    def adjustment(self) -> Adjustment:
        assert self.runs is not None
        return Adjustment.of(self.predictor, self.data, self.domain, self.out_of_fold, self.runs)

    @property
    def caveats(self) -> list[str]:
        """What anyone who uses this model must be told. Show them with each of its results."""
        scores, found = self.scores, []
        if self.snapshot.simulated or (self.base and self.base.snapshot.simulated):
            found.append(
                "This model was trained on simulated data. Its results are not measurements."
            )
        if not scores["beats_baseline"]:
            mae, baseline = scores["grouped"]["mae"], scores["baseline"]["grouped"]["mae"]
            how = " by more than chance could" if mae < baseline else ""
            found.append(
                f"This model does not beat the baseline on grouped folds{how}: its MAE is "
                f"{mae:.3g}, and that of always predicting the median is {baseline:.3g}. Do not "
                f"rely on it for new groups ({self.snapshot.grouping})."
            )
        if "hindsight" in scores:
            found.append(scores["hindsight"])
        if (groups := self.snapshot.rows["group"].n_unique()) < _FEW_GROUPS:
            found.append(f"Its grouped score and its intervals rest on only {groups} groups.")
        return found
