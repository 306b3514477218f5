"""Catalode's models as a scikit-learn regressor."""

import warnings
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from catalode.errors import CatalodeError
from catalode.ml.dataset import Dataset
from catalode.ml.evaluation.folds import codes
from catalode.ml.features.encoder import COMPOSITIONS, NUMBERS
from catalode.ml.recipe import ModelChoice
from catalode.ml.trained import Trained
from catalode.ml.training.fit import fit_rows
from catalode.science.composition import amount_matrix, fraction_matrix
from catalode.snapshot.task import Variable
from catalode.util.forks import refuse_stale_fork

# A text column is of numbers, amounts or formulas if this share of its distinct texts reads so.
_NEARLY_ALL = 0.9
_TEXTS = pl.String, pl.Categorical, pl.Enum


class Regressor(RegressorMixin, BaseEstimator):
    """Any model that `catalode train --model` takes, on an array or a pandas or polars frame.

    Numbers may have gaps. A text column holds formulas, amounts (`Mo=0.7, Rb=1`) or else
    categories, and a categorical one always categories: `feature_types_` says how each was read.
    """

    def __init__(self, model: ModelChoice = "blend", random_state: Any = 0):
        self.model = model
        self.random_state = random_state

    @classmethod
    def of(cls, model: Trained) -> Self:
        """A trained model, fitted already. Its `X` has the columns of `model.data.features`."""
        fitted = cls(model.recipe, model.seed)
        validate_data(fitted, model.data.features, skip_check_array=True)
        fitted.feature_types_ = {it.name: it.type for it in model.task.features}
        fitted.predictor_ = model.predictor
        return fitted

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each row's paper or rig, so that a model can allow for its offset."""
        columns = self._columns(X, y, reset=True)
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=float, input_name="y"), warn=True)
        check_consistent_length(columns[0], y, groups)
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(len(columns))])
        self.feature_types_ = dict(zip(names, map(_type_of, columns), strict=True))
        variables = [Variable(*each) for each in self.feature_types_.items()]
        labels = np.arange(len(y)) if groups is None else np.ravel(groups).astype(str)
        features, target = self._features(columns), Variable("y", "number")
        data = Dataset(features, variables, target, y, codes(pl.Series(labels)))
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        self.predictor_ = fit_rows(data, data.choose(self.model), None, int(seed))
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.predictor_.estimate(self._features(self._columns(X, reset=False)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _columns(self, X: Any, y: Any = "no_validation", *, reset: bool) -> list[pl.Series]:
        refuse_stale_fork()
        if not hasattr(X, "columns") or 0 in X.shape:
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, y, reset=reset, skip_check_array=True)
        if isinstance(X, pl.DataFrame):
            return X.fill_nan(None).get_columns()
        return [_series(it) for it in ([it for _, it in X.items()] if hasattr(X, "iloc") else X.T)]

    def _features(self, columns: list[pl.Series]) -> pl.DataFrame:
        features = pl.DataFrame(
            {
                name: _as_numbers(name, column) if kind in NUMBERS else column.cast(pl.String)
                for (name, kind), column in zip(self.feature_types_.items(), columns, strict=True)
            }
        )
        for name, kind in self.feature_types_.items():
            if kind in COMPOSITIONS:
                _warn_of_unreadable(features[name])
        return features


def _warn_of_unreadable(formulas: pl.Series) -> None:
    written = (formulas.str.strip_chars() != "").fill_null(False).to_numpy()
    if len(rows := np.flatnonzero(written & ~fraction_matrix(formulas).any(axis=1))):
        warnings.warn(
            f"{formulas.name} is taken as missing where it is no definite formula: in {len(rows)} "
            f'of {len(formulas)} rows, first in row {rows[0]}, "{formulas[int(rows[0])]}".',
            stacklevel=4,
        )


def _series(column: Any) -> pl.Series:
    """A column of an array or of a pandas frame."""
    categorical, cells = column.dtype.name == "category", np.asarray(column)
    if cells.dtype.kind in "mM":
        return pl.Series(cells.astype(f"{cells.dtype.kind}8[us]"))
    if hasattr(column, "isna") and (categorical or cells.dtype == object):
        cells = column.astype(object).where(column.notna(), None).to_numpy()
    textual = cells.dtype.kind in "OU" and any(isinstance(cell, str) for cell in cells)
    if not (categorical or textual):
        return pl.Series(cells.astype(float), nan_to_null=True)
    texts = [None if cell is None or cell != cell else str(cell) for cell in cells]
    return pl.Series(texts, dtype=pl.Categorical if categorical else pl.String)


def _as_numbers(name: str, column: pl.Series) -> pl.Series:
    if column.dtype not in _TEXTS:
        return column
    texts = column.cast(pl.String).str.strip_chars().replace("", None)
    values = texts.cast(pl.Float64, strict=False)
    if len(rows := (values.is_null() & texts.is_not_null()).arg_true()):
        raise CatalodeError(
            f'{name} is a column of numbers, but row {rows[0]} holds "{texts[rows[0]]}". '
            "Correct that cell or leave it empty, or train with the column as a categorical one."
        )
    return values


def _type_of(column: pl.Series) -> str:
    if column.dtype != pl.String:
        return "category" if column.dtype in _TEXTS else "number"
    texts = column.str.strip_chars().replace("", None).drop_nulls().unique()
    if texts.cast(pl.Float64, strict=False).count() >= _NEARLY_ALL * len(texts):
        return "number"
    if len(texts) <= 2 and texts.str.len_chars().le(1).all():  # Y and N are flags, not elements.
        return "category"
    if amount_matrix(texts)[1] and texts.str.contains("=|^none$").to_numpy().mean() >= _NEARLY_ALL:
        return "amounts"
    return "formula" if fraction_matrix(texts).any(axis=1).mean() >= _NEARLY_ALL else "category"
