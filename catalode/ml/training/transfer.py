"""Transfer: a model of many rows, corrected by a few rows of another material or rig."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.ml.dataset import Dataset
from catalode.ml.evaluation.cross_validate import Fitter
from catalode.ml.features.target_transform import limits
from catalode.ml.given.effects import MOST_RUNS, Effects, Runs
from catalode.ml.parallel import one_thread
from catalode.ml.predictor import Predictor
from catalode.ml.recipe import Learner, Recipe
from catalode.ml.trained import Trained
from catalode.ml.training.fit import Fitting, fit_rows
from catalode.snapshot.snapshot import rounded
from catalode.util.progress import note

_CORRECTIONS = [
    Learner(name="ridge", residual=True),
    Learner(name="extra_trees", parameters={"max_features": 0.5}, residual=True),
]
# The variance of the factor by which the base model's effects change, before any row is seen.
_STRETCH = 0.5
# With this many rows, half of what the corrections find is believed.
_HALF_BELIEF = 10


def transfer_fitter(base: Trained, data: Dataset, recipe: Recipe, seed: int) -> Fitter:
    _check_compatible(base, data)
    data = replace(data, guessed=base.data.guessed)
    return partial(_transfer, _without_shared_rows(base, data), data, recipe, seed)


def _transfer(
    base: Predictor, data: Dataset, recipe: Recipe, seed: int, rows: np.ndarray | None
) -> Predictor:
    """Shift and stretch the base model on its link's scale, then learn what is left."""
    rows = data.kept(rows)
    y = base.link.forward(data.y[rows])
    prior, _ = base.linked(base.encoder.encode(data.features[rows]))
    middle, slope = _line(prior, y)
    left = y - middle - slope * (prior - prior.mean())

    members = [replace(member, weight=member.weight * slope) for member in base.members]
    fitting = Fitting(data, recipe.changed(padre=False), rows, seed)
    if (size := left.std()) > 0:
        weight = size / base.scale / len(_CORRECTIONS) * len(rows) / (len(rows) + _HALF_BELIEF)
        with one_thread():
            members += [
                fitting.member(it, left / size, weight) for it in fitting.able(_CORRECTIONS)
            ]
    link = base.link.reaching(data.y[rows]).held_to(*limits(data.y[rows], data.target))
    intercept = float(middle + slope * (base.intercept - prior.mean()))
    encoder = base.encoder.merged(fitting.encoder)
    return Predictor(encoder, members, link, intercept, base.scale, fitting.onsets()).trimmed()


def _line(prior: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Where the mean prediction belongs, and the slope from there, as given runs would set them."""
    runs = Runs.without_features(prior, y - prior)
    effects = Effects.of_line(runs, _STRETCH)
    ends = effects.centre + np.array([0, effects.spread])
    given = runs[:: 1 + (len(y) - 1) // MOST_RUNS]
    with one_thread():
        low, high = ends + effects.update(given, Runs.without_features(ends, np.zeros(2)))[0]
    return low, max((high - low) / effects.spread, 0)


def _check_compatible(base: Trained, data: Dataset) -> None:
    given = {(it.name, it.type, it.unit) for it in data.variables}
    for it in base.task.features:
        if (it.name, it.type, it.unit) not in given:
            raise CatalodeError(
                f"The model to transfer from needs the feature {it.name} "
                f"({it.unit or it.type}), which this task lacks. Give the task the same features."
            )
    link = base.predictor.link
    if np.mean((data.y < link.low) | (data.y > link.high)) > 0.1:
        raise CatalodeError(
            f"The model to transfer from predicts values from {link.low:g} to {link.high:g}, and "
            f"{data.target.name} lies outside them. Transfer from a model of a like quantity."
        )


def _without_shared_rows(base: Trained, data: Dataset) -> Predictor:
    """The base predictor, refitted if it has seen rows that the transfer is scored on."""
    names = base.data.features.columns
    old, new = (
        rounded(it.features.select(names).with_columns(_y=pl.Series(it.y)))
        for it in (base.data, data)
    )
    others = old.with_row_index("_place").join(new, old.columns, "anti", nulls_equal=True)
    if others.height == old.height:
        return base.predictor
    if base.base or others.height < 2:
        raise CatalodeError(
            "The model to transfer from was trained on these very rows, so a transfer could not "
            "be scored. Train it on the other rows, or give a task of the new rows alone."
        )
    shared = old.height - others.height
    note(f"The model to transfer from has seen {shared} of these rows, so it is refitted without.")
    return fit_rows(base.data, base.recipe, others["_place"].sort().to_numpy(), base.seed)
