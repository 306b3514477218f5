"""The five learners of Lin et al., their grids, and the choice among them on inner folds."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import sklearn
from sklearn.model_selection import ParameterGrid

from catalode.errors import unknown
from catalode.ml.evaluation.folds import splits
from catalode.ml.features.scaler import Scaler, varying
from catalode.ml.fitted import Fitted, Predict
from catalode.ml.fitted.forest import MedianForest
from catalode.ml.learners import Sample
from catalode.ml.learners.catalogue import learn

Grids = dict[str, dict[str, list[Any]]]

GRIDS: Grids = {
    "linear": {},
    "svr": {"C": [1, 10, 100], "gamma": [0.03, 0.3]},
    "xgboost": {"learning_rate": [0.1], "max_depth": [2, 3], "n_estimators": [25, 50, 100]},
    "random_forest": {"min_samples_leaf": [1, 3], "n_estimators": [25, 50]},
    "adaboost": {"learning_rate": [0.1, 1.0], "n_estimators": [25, 50]},
}
# What a grid leaves unsaid is the library's default, as in the paper, and not that of `train`.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "svr": {"C": 1, "epsilon": 0.1},
    "random_forest": {"n_estimators": 100, "max_features": 1.0},
    "adaboost": {"n_estimators": 50, "max_depth": 3, "max_features": 1.0},
    "xgboost": {"n_estimators": 100, "learning_rate": 0.3, "max_depth": 6, "tree_method": "exact"}
    | {"subsample": 1, "colsample_bytree": 1},
}


@dataclass(frozen=True)
class Candidate:
    learner: str
    settings: dict[str, Any]

    def __str__(self) -> str:
        return " ".join([self.learner, *(f"{key}={value}" for key, value in self.settings.items())])


def candidates_of(grids: Grids) -> list[Candidate]:
    for learner in grids:
        if learner not in GRIDS:
            raise unknown("two-stage learner", learner, GRIDS)
    return [Candidate(name, each) for name, grid in grids.items() for each in ParameterGrid(grid)]


def fit_sizes(family: list[Candidate], x: np.ndarray, y: np.ndarray, seed: int) -> list[Predict]:
    """Candidates that differ only in size, from one fit to the rows that have a `y`."""
    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    varies, learner = varying(x), family[0].learner
    scaler = Scaler.learn(x := np.where(varies, x, 0))
    centre, scale = (y.mean(), y.std() or 1) if learner == "svr" else (0, 1)
    sample = Sample(scaler.apply(x), (y - centre) / scale, np.arange(len(y)), 0 * varies, seed)
    settings = [_DEFAULTS.get(learner, {}) | candidate.settings for candidate in family]
    sizes = [each.get("n_estimators", 0) for each in settings]
    with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
        whole = learn(learner, settings[np.argmax(sizes)], sample)

    def predict(fitted: Fitted, new: np.ndarray) -> np.ndarray:
        return centre + scale * fitted.predict(scaler.apply(np.where(varies, new, 0)))

    return [partial(predict, _first(whole, size, learner) if size else whole) for size in sizes]


def _first(trees: Any, size: int, learner: str) -> Any:
    """The ensemble that a fit of only `size` trees would have given."""
    if isinstance(trees, MedianForest):
        return MedianForest(_first(trees.trees, size, learner), trees.weights[:size])
    share = len(trees.roots) / size if learner == "random_forest" else 1
    return replace(trees, roots=trees.roots[:size], value=share * trees.value)


@dataclass(frozen=True)
class Choice:
    candidate: Candidate
    out_of_fold: np.ndarray
    """For every training row, measured or not, from a fit that saw nothing of its fold."""
    predicted: np.ndarray
    """For the new rows, from a fit on all training rows."""


def choose(
    candidates: list[Candidate],
    x: np.ndarray,
    y: np.ndarray,
    folds: np.ndarray,
    new: np.ndarray,
    seed: int,
) -> Choice:
    """The candidate of least mean squared error over `folds`. Rows whose y is NaN teach nothing.

    A candidate is given up once its folds so far add up to the best one's total. The folds that
    the best one found hardest come first, so that this shows soon.
    """
    pairs = list(splits(folds))
    least = np.full(len(pairs), np.inf)
    for family in _families(candidates):
        unseen, errors = np.empty((len(family), len(y))), np.zeros((len(family), len(pairs)))
        for fold in np.argsort(-least):
            train, test = pairs[fold]
            unseen[:, test] = [it(x[test]) for it in fit_sizes(family, x[train], y[train], seed)]
            if len(scored := test[np.isfinite(y[test])]):
                errors[:, fold] = ((unseen[:, scored] - y[scored]) ** 2).mean(axis=1)
            if errors.sum(axis=1).min() >= least.sum():
                break
        else:
            place = errors.sum(axis=1).argmin()
            least, best, out_of_fold = errors[place], family[place], unseen[place]
    return Choice(best, out_of_fold, fit_sizes([best], x, y, seed)[0](new))


def _families(candidates: list[Candidate]) -> Iterable[list[Candidate]]:
    families = defaultdict(list)
    for candidate in candidates:
        families[candidate.learner, str(candidate.settings | {"n_estimators": 0})].append(candidate)
    return families.values()
