"""XGBoost and LightGBM, and boosting that allows for each group's own offset."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from catalode.errors import unknown
from catalode.ml.fitted.forest import Forest
from catalode.ml.fitted.from_libraries import to_forest
from catalode.ml.learners import Sample, library, only

# Both libraries ignore a misspelt name, and have settings that name files and machines.
_SHARED = (
    *("n_estimators", "learning_rate", "max_depth", "subsample", "colsample_bytree", "max_bin"),
    *("colsample_bynode", "min_child_weight", "reg_alpha", "reg_lambda", "objective"),
)
_XGBOOST = (
    *(*_SHARED, "gamma", "colsample_bylevel", "max_leaves", "grow_policy", "huber_slope"),
    "tree_method",
)
_LIGHTGBM = (
    *(*_SHARED, "num_leaves", "min_child_samples", "min_split_gain", "extra_trees", "alpha"),
    *("path_smooth", "fair_c"),
)


def xgboost(sample: Sample, **parameters: Any) -> Forest:
    _check("xgboost", parameters, _XGBOOST)
    losses = "reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror"
    only("xgboost", parameters, objective=losses)
    settings = {"n_estimators": 400, "learning_rate": 0.06, "max_depth": 5, "max_bin": 64}
    settings |= {"subsample": 0.8, "colsample_bytree": 0.6} | parameters
    directions = tuple(sample.monotone.tolist()) if sample.monotone.any() else None
    model = library("xgboost").XGBRegressor(
        **settings, monotone_constraints=directions, random_state=sample.seed, n_jobs=1
    )
    return to_forest(model.fit(sample.x, sample.y))


def lightgbm(sample: Sample, **parameters: Any) -> Forest:
    _check("lightgbm", parameters, _LIGHTGBM)
    only("lightgbm", parameters, objective=("regression", "l2", "l1", "huber", "fair"))
    return _boost(sample, {"num_leaves": 24, "colsample_bytree": 0.6} | parameters)


def mixed_boosting(
    sample: Sample, within: float = 0.7, huber: float = 0.5, **parameters: Any
) -> Forest:
    """LightGBM on residuals less the share `within` of their group's mean.

    What all the rows of a paper have in common is partly its rig. Trees that chase it learn to
    recognise papers, and these learn from the comparisons made inside each.
    """
    _check("mixed_boosting", parameters, [name for name in _LIGHTGBM if name != "objective"])
    shares = within / (np.bincount(sample.groups) + 1)
    curvature = np.ones(len(sample.y), np.float32)

    def objective(predicted: np.ndarray, _: Any) -> tuple[np.ndarray, np.ndarray]:
        residuals = predicted - sample.y
        residuals -= (shares * np.bincount(sample.groups, residuals))[sample.groups]
        return np.clip(residuals, -huber, huber), curvature

    return _boost(sample, {"num_leaves": 8, "learning_rate": 0.15} | parameters, objective)


def _boost(sample: Sample, parameters: dict[str, Any], objective: Any = None) -> Forest:
    lightgbm = library("lightgbm")
    settings = {"n_estimators": 400, "learning_rate": 0.06, "max_bin": 63}
    settings |= {"min_child_samples": 2 + len(sample.y) // 5000} | parameters
    rounds = sample.steps(int(settings.pop("n_estimators")))
    fixed = settings | {
        "monotone_constraints": sample.monotone.tolist() if sample.monotone.any() else None,
        "subsample_freq": 1,
        "min_data_in_bin": 1,
        "feature_pre_filter": False,
        "seed": sample.seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "verbosity": -1,
    }
    # Zero has a bin of its own, and a random threshold is never the highest. With each column
    # starting at zero and a spare bin on top, every real threshold can be drawn.
    lowest = sample.x.min(axis=0)
    x = sample.x - lowest
    bins = lightgbm.Dataset(np.vstack([x, 2 * x.max(axis=0)]), params=fixed)
    rows = lightgbm.Dataset(x, sample.y, reference=bins, params=fixed)
    custom = {"objective": objective} if objective else {}
    forest = to_forest(lightgbm.train(fixed | custom, rows, rounds, keep_training_booster=True))
    # The split next to zero lies at 1e-35, which a shift would swallow.
    nearest_above = np.where(x > 0, x, np.inf).min(axis=0) / 2
    threshold = np.maximum(forest.threshold, nearest_above[forest.feature])
    return replace(forest, threshold=threshold + lowest[forest.feature])


def _check(name: str, parameters: dict[str, Any], known: Collection[str]) -> None:
    for key in parameters:
        if key not in known:
            raise unknown(f"{name} parameter", key, known)
