"""A user's own scikit-learn regressor, fitted to the rows of a fold. It is scored, never saved."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.validation import has_fit_parameter

from catalode.errors import CatalodeError
from catalode.ml.dataset import Dataset
from catalode.ml.fitted import Predict
from catalode.ml.recipe import Learner
from catalode.ml.regressor import Regressor
from catalode.ml.training.fit import Fitting

_ENCODERS = ColumnTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder, Regressor


def fit_clone(data: Dataset, estimator: BaseEstimator, seed: int, train: np.ndarray) -> Predict:
    """Fit to the rows at the places `train`. The result predicts the rows at other places."""
    if is_classifier(estimator) or not hasattr(estimator, "predict"):
        raise CatalodeError(f"{type(estimator).__name__} is not a regressor.")
    train, fresh, settings = data.kept(train), clone(estimator), estimator.get_params()
    unseeded = [k for k, it in settings.items() if k.endswith("random_state") and it is None]
    fresh.set_params(**dict.fromkeys(unseeded, seed % 2**31))
    x = _inputs(data, [estimator, *settings.values()], train)
    groups = {"groups": data.groups[train]} if has_fit_parameter(fresh, "groups") else {}
    fresh.fit(_safe_indexing(x, train), data.y[train], **groups)
    return lambda rows: np.ravel(fresh.predict(_safe_indexing(x, rows)))


def _inputs(data: Dataset, parts: list[Any], train: np.ndarray) -> Any:
    """The features as they are for what encodes its own. Else the columns of a named model."""
    if any(isinstance(part, _ENCODERS) for part in parts):
        return data.features.to_pandas() if find_spec("pandas") else data.features
    recipe = data.choose("linear")
    columns = Fitting(data, recipe, train, 0).columns(Learner(name=recipe.name))
    x = data.encoded(recipe.all_descriptors)[1][:, columns].astype(float)
    imputes = any(type(part).__module__.startswith("sklearn.impute") for part in parts)
    if not (imputes or get_tags(parts[0]).input_tags.allow_nan):
        x = np.where(np.isnan(x), np.nanmedian(x[train], axis=0), x)
    return x
