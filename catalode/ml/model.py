"""A trained model, as a user holds it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from catalode.mapping.parsed_file import ReadOptions
from catalode.ml.given.reading import Unmeasured, for_runs, read_runs
from catalode.ml.prediction import predict_source
from catalode.ml.storage.card import summary
from catalode.ml.storage.folder import read_model, write_model
from catalode.ml.trained import Trained
from catalode.readers import Readable
from catalode.schema.mapping import Mapping
from catalode.util.forks import refuse_stale_fork
from catalode.util.progress import note
from catalode.util.safe_write import output_folder

if TYPE_CHECKING:
    from catalode.ml.regressor import Regressor


class Model(Trained):
    @classmethod
    def load(cls, folder: str | Path) -> Self:
        refuse_stale_fork()
        return read_model(cls, Path(folder))

    def save(self, folder: str | Path) -> None:
        refuse_stale_fork()
        with output_folder(folder, "model.json") as draft:
            write_model(self, draft)

    def given(self, runs: Readable | None, options: ReadOptions | None = None) -> Self:
        """This model, adjusted to a few measured runs from one rig. Nothing is refitted.

        The runs take the place of any that were given before. `None` changes nothing.
        """
        if runs is None:
            return self
        refuse_stale_fork()
        adjusted = replace(self, runs=read_runs(self, runs, options or ReadOptions()))
        note(adjusted.adjustment.account())
        return adjusted

    def predict(
        self,
        source: Readable,
        *,
        given: Readable | None = None,
        mapping: Mapping | str | Path | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
        decimal: str | None = None,
        units: dict[str, str] | None = None,
        encoding: str | None = None,
        table: str | int | None = None,
        article: dict[str, Any] | None = None,
    ) -> pl.DataFrame:
        """Each row of a file or a frame, with its prediction, 90% interval and domain verdict.

        The source is read as `ingest` reads it, with the same options. `given` holds a few
        measured runs from the same rig, to which predictions and intervals are adjusted.
        """
        refuse_stale_fork()
        options = ReadOptions(
            mapping=mapping,
            sheet=sheet,
            header_row=header_row,
            decimal=decimal,
            units=units or {},
            encoding=encoding,
            table=table,
            article=article,
        )
        return predict_source(self.given(given, for_runs(options)), source, options)

    def to_sklearn(self) -> Regressor:
        """A fitted scikit-learn regressor, whose `X` has the columns of `data.features`."""
        from catalode.ml.regressor import Regressor

        return Regressor.of(self)

    def __str__(self) -> str:
        return summary(self)

    def __repr__(self) -> str:
        return f"<Model {self.recipe.label} of {self.task.name}, snapshot {self.snapshot.id}>"


def open_model(model: Model | str | Path) -> Model:
    """The model, or the one in that folder, with its caveats told to the user."""
    opened = model if isinstance(model, Model) else Model.load(model)
    for caveat in opened.caveats:
        note(f"Warning: {caveat}")
    return opened


def adjusted(models: Sequence[Model], runs: Readable | None) -> list[Model]:
    """Each model, adjusted to the runs if they report its target. They must report one."""
    found, refusals = [], []
    for model in models:
        try:
            found.append(model.given(runs))
        except Unmeasured as refusal:
            found.append(model)
            refusals.append(refusal)
    if refusals and len(refusals) == len(models):
        raise refusals[0]
    for each in refusals:
        note(f"Warning: {each} That model is used as it is.")
    return found
