"""A model's predictions and intervals, moved by a few measured runs, with no refit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from catalode.ml.dataset import Dataset
from catalode.ml.features.target_transform import Link
from catalode.ml.given.effects import Effects, Runs
from catalode.ml.given.rehearsal import Rehearsal
from catalode.ml.parallel import one_thread
from catalode.ml.predictor import Predictor
from catalode.ml.uncertainty.domain import Domain
from catalode.snapshot.task import Variable

# Features say which group a row is of, if they tell this share of the groups apart.
_TOLD_APART = 0.9


@dataclass(frozen=True)
class Adjustment:
    predictor: Predictor
    domain: Domain
    target: Variable
    effects: Effects
    given: Runs
    widening: float
    link: Link
    """The model's, with room for values as high as the given ones."""
    marks: np.ndarray
    """Which of `_marks` tell one kind of group from another."""

    @classmethod
    def of(
        cls,
        predictor: Predictor,
        data: Dataset,
        domain: Domain,
        out_of_fold: pl.DataFrame,
        runs: pl.DataFrame,
    ) -> Self:
        """`runs` has the task's features and its target. An onset leaves each some share."""
        link = predictor.link
        training, matrix = (predictor.encoder.encode(it) for it in (data.features, runs))
        rehearsal = Rehearsal.of(out_of_fold, data, domain.place(training), link)
        with one_thread():
            effects = Effects.learn(rehearsal.runs, rehearsal.groups)
            widening = rehearsal.widening(effects, runs.height)
        y = runs[data.target.name].to_numpy() / predictor.share(matrix)
        # A reading of zero has no logarithm.
        measured = link.forward(np.maximum(y, data.y.min() / 100) if link.kind == "log" else y)
        marks = _telling(training, rehearsal.groups)
        given = _runs(link, domain, marks, matrix, predictor.linked(matrix)[0], measured)
        return cls(
            predictor, domain, data.target, effects, given, widening, link.reaching(y), marks
        )

    def account(self) -> str:
        """How the runs compare with the model, and where its predictions for them have moved."""
        given, target = self.given, self.target
        moved = given.predicted + self.effects.update(given, given)[0]
        measured, before, after = (
            self.link.inverse(it).mean()
            for it in (given.predicted + given.errors, given.predicted, moved)
        )
        count, unit = len(moved), f" {target.unit}" if target.unit else ""
        return (
            f"Adjusted to {count} given run{'s' * (count > 1)}, with a mean {target.name} of "
            f"{measured:.3g}{unit}. The model expected {before:.3g}, and now expects {after:.3g}."
        )

    def apply(self, matrix: np.ndarray, total: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For encoded rows and the members' total: the prediction, and its interval's factor."""
        new = _runs(self.predictor.link, self.domain, self.marks, matrix, total)
        shift, factor = self.effects.update(self.given, new)
        prediction = self.link.inverse(new.predicted + shift) * self.predictor.share(matrix)
        return prediction, self.widening * factor


def _runs(
    link: Link,
    domain: Domain,
    marks: np.ndarray,
    matrix: np.ndarray,
    total: np.ndarray,
    measured: np.ndarray | None = None,
) -> Runs:
    predicted = link.forward(link.inverse(total))
    errors = np.zeros(len(matrix)) if measured is None else measured - predicted
    return Runs(predicted, domain.place(matrix), _kinds(matrix, marks), errors)


def _marks(matrix: np.ndarray) -> np.ndarray:
    """Each column's value, and whether it is there at all, as an element is in a system."""
    values = np.nan_to_num(matrix)
    return np.hstack([values, values != 0])


def _kinds(matrix: np.ndarray, marks: np.ndarray) -> np.ndarray:
    if not marks.any():
        return np.zeros(len(matrix))
    return pl.DataFrame(_marks(matrix)[:, marks], orient="row").hash_rows().to_numpy()


def _telling(matrix: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The marks that no group varies in, if they name the groups, as a catalyst's recipe does.

    What runs of one such group show is then partly that catalyst's own, and not the rig's.
    """
    _, first, sizes = np.unique(groups, return_index=True, return_counts=True)
    every, several = _marks(matrix), first[sizes > 1]
    steady = (every == every[first[groups]]).all(axis=0)
    told = len(np.unique(_kinds(matrix[several], steady))) if len(several) else 0
    return steady & (told > max(_TOLD_APART * len(several), 1))
