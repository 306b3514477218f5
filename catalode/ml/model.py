"""A trained model: a predictor, with the snapshot, scores and intervals that vouch for it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from catalode.ml.dataset import Dataset
from catalode.ml.features.encoder import COMPOSITIONS, ROWS_AT_ONCE
from catalode.ml.predictor import Predictor
from catalode.ml.recipe import Recipe
from catalode.ml.uncertainty.domain import Domain
from catalode.ml.uncertainty.intervals import Intervals, doubts_of, errors_of
from catalode.util.progress import note

if TYPE_CHECKING:
    from catalode.snapshot.snapshot import Snapshot
    from catalode.snapshot.task import CompiledTask

_LISTED = 3


@dataclass(frozen=True, eq=False)
class Model:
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
    base: Model | None = None
    """The model that this one was transferred from."""

    @classmethod
    def load(cls, folder: str | Path) -> Model:
        from catalode.ml.storage.folder import read_model

        return read_model(Path(folder))

    def save(self, folder: str | Path) -> None:
        from catalode.ml.storage.folder import write_model
        from catalode.util.safe_write import output_folder

        with output_folder(folder, "model.json") as draft:
            write_model(self, draft)

    @property
    def task(self) -> CompiledTask:
        return self.snapshot.task

    @cached_property
    def data(self) -> Dataset:
        return Dataset.of(self.snapshot)

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.data, self.recipe, self.predictor.encoder, self.data.kept())

    @property
    def caveats(self) -> list[str]:
        """What anyone who uses this model must be told. Show them with each of its results."""
        from catalode.ml.storage.card import caveats

        return caveats(self)

    def __str__(self) -> str:
        from catalode.ml.storage.card import summary

        return summary(self)

    def __repr__(self) -> str:
        return f"<Model {self.recipe.label} of {self.task.name}, snapshot {self.snapshot.id}>"

    def estimate(self, features: pl.DataFrame) -> np.ndarray:
        """The prediction alone, for each row of features as `prepare` gives them."""
        return self.predictor.estimate(features)

    def assess(self, features: pl.DataFrame) -> pl.DataFrame:
        """Each row's prediction, 90% interval, domain verdict and nearest training records."""
        starts = range(0, max(features.height, 1), ROWS_AT_ONCE)
        return pl.concat(self._assess(features.slice(start, ROWS_AT_ONCE)) for start in starts)

    def predict(self, source: Any, **options: Any) -> pl.DataFrame:
        """Assess the rows of a file or a frame. It is read as `ingest` reads, with its options."""
        from catalode.mapping.parsed_file import ReadOptions
        from catalode.ml.prediction import predict

        return predict(self, source, ReadOptions(**options))

    def _assess(self, features: pl.DataFrame) -> pl.DataFrame:
        matrix = self.predictor.encoder.encode(features)
        prediction, disagreement = self.predictor.judge(matrix)
        distance, places = self.domain.neighbours(matrix)
        doubts = doubts_of(distance, disagreement, self._errors[places])
        lower, upper = self.intervals.around(prediction, doubts, self.predictor.link)
        far = pl.when(pl.Series(distance > self.reach)).then(pl.lit("far from every training row"))
        reason = pl.coalesce(self.domain.reasons(features), far)
        return pl.DataFrame(
            {"prediction": prediction, "lower": lower, "upper": upper}
        ).with_columns(
            in_domain=reason.is_null(),
            domain_reason=reason,
            distance=pl.Series(distance),
            **{name: _listed(texts, places) for name, texts in self._about_rows.items()},
        )

    @cached_property
    def _errors(self) -> np.ndarray:
        return errors_of(self.data.y, self.out_of_fold["grouped"].to_numpy(), self.predictor.link)

    @cached_property
    def _about_rows(self) -> dict[str, pl.Series]:
        """What to tell of a training row that is among the nearest."""
        alloys = [it.name for it in self.task.features if it.type in COMPOSITIONS]
        label = pl.coalesce(*alloys[:1], pl.format("record {}", "record_id"))
        value = pl.col(self.task.target.name).round_sig_figs(4)
        about = self.snapshot.rows.select(
            nearest_records=pl.col("record_id").cast(pl.String),
            nearest_measured=pl.format("{}: {}", label, value),
            nearest_papers=pl.col("reference").fill_null("(none)"),
        )
        return about.to_dict()


def _listed(texts: pl.Series, places: np.ndarray) -> pl.Expr:
    return pl.concat_str([texts.gather(column) for column in places.T[:_LISTED]], separator=" | ")


def open_model(model: Model | str | Path) -> Model:
    """The model, or the one in that folder, with its caveats told to the user."""
    opened = model if isinstance(model, Model) else Model.load(model)
    for caveat in opened.caveats:
        note(f"Warning: {caveat}")
    return opened
