"""The rows that a model is asked to explain: its own, or those of a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.mapping.parsed_file import ReadOptions
from catalode.mapping.prediction_rows import read_new_rows
from catalode.ml.explain.sampled_shap import some
from catalode.ml.features.encoder import COMPOSITIONS
from catalode.ml.model import Model
from catalode.ml.prediction import assess
from catalode.readers import Readable
from catalode.util.progress import note

_FEW = 5


@dataclass(frozen=True, eq=False)
class Cases:
    features: pl.DataFrame
    labels: pl.DataFrame
    """The number that each row goes by, and then what else identifies it."""
    noun: str
    """What that number counts: a `record` or a `row`."""
    chosen: Sequence[int]
    """The numbers of the rows that were asked for by name."""

    @classmethod
    def of_training(cls, model: Model, most: int, records: Sequence[int] = ()) -> Self:
        """Up to `most` training rows, and the named `records`."""
        rows, kept = model.snapshot.rows, model.data.kept()
        _check_among(records, rows["record_id"], "training record")
        named = np.flatnonzero(rows["record_id"].is_in(list(records)))
        places = np.union1d(kept[some(len(kept), most)], named)
        if len(places) < len(kept):
            note(f"Explaining {len(places):,} of {len(kept):,} training rows. --sample sets that.")
        labels = rows.select("record_id", "source_row", *_alloys(model), "reference")
        labels = labels.with_columns(measured=model.data.y)
        return cls(model.data.features[places], labels[places], "record", records)

    @classmethod
    def of_source(
        cls, model: Model, source: Readable, options: ReadOptions, rows: Sequence[int] = ()
    ) -> Self:
        """Each row of a file or a frame that the model can predict, with its domain verdict."""
        read = read_new_rows(model.task, source, options)
        usable, numbers = read.problems.is_null(), read.values["source_row"]
        first = ""
        if not usable.all():
            first = f" Row {numbers.filter(~usable)[0]}: {read.problems.drop_nulls()[0]}"
        if not usable.any():
            raise CatalodeError(f"{read.table.where()} has no row that can be explained.{first}")
        if first:
            lost = f"{(~usable).sum():,} of {len(usable):,} rows"
            note(f"Warning: Left out, with no prediction: {lost}.{first}")
        features, numbers = read.features.filter(usable), numbers.filter(usable)
        _check_among(rows, numbers, "usable row")
        verdicts = assess(model, features).select("lower", "upper", "in_domain", "domain_reason")
        if outside := (~verdicts["in_domain"]).sum():
            note(
                f"Warning: Out of domain: {outside:,} of {len(numbers):,} rows. See domain_reason."
            )
        labels = numbers.to_frame().with_columns(features.select(_alloys(model)))
        return cls(features, labels.with_columns(verdicts), "row", rows)

    def waterfalls(self, prediction: np.ndarray) -> dict[int, tuple[str, str]]:
        """A file name and a title for each row to be drawn, by its place.

        Those are the chosen rows, or else all of a few, or else the highest and the lowest.
        """
        numbers = self.labels.to_series().to_list()
        if self.chosen or len(numbers) <= _FEW:
            places = map(numbers.index, self.chosen or numbers)
            names = {place: f"{self.noun}_{numbers[place]}" for place in places}
        else:
            names = {int(prediction.argmax()): "highest", int(prediction.argmin()): "lowest"}
        return {place: (name, self._title(place)) for place, name in names.items()}

    def _title(self, place: int) -> str:
        cells = self.labels.row(place, named=True)
        parts = [f"{self.noun.title()} {self.labels[place, 0]}"]
        parts += [str(cells[name]) for name in self.features.columns if cells.get(name)][:1]
        return ", ".join(parts + ["out of domain"] * (cells.get("in_domain") is False))


def _alloys(model: Model) -> list[str]:
    return [it.name for it in model.task.features if it.type in COMPOSITIONS]


def _check_among(wanted: Sequence[int], numbers: pl.Series, what: str) -> None:
    if absent := sorted(set(wanted).difference(numbers)):
        some_of = ", ".join(map(str, numbers.head(3)))
        raise CatalodeError(f"There is no {what} {absent[0]}. The first are {some_of}.")
