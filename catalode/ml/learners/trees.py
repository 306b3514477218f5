"""scikit-learn's trees, forests and boosting."""

from functools import partial
from typing import Any

from catalode.ml.fitted.forest import Forest, MedianForest
from catalode.ml.fitted.from_libraries import join, sklearn_tree, to_forest
from catalode.ml.learners import Sample, library

# Past this many rows each tree gets a sample of them, which bounds a forest's size.
_ROWS_PER_TREE = 20_000
_tree, _ensemble = partial(library, "sklearn.tree"), partial(library, "sklearn.ensemble")


def decision_tree(sample: Sample, **parameters: Any) -> Forest:
    return to_forest(
        _fit(_tree().DecisionTreeRegressor, sample, {"min_samples_leaf": 2} | parameters)
    )


def random_forest(sample: Sample, **parameters: Any) -> Forest:
    return _forest(_ensemble().RandomForestRegressor, sample, {"max_features": 0.5} | parameters)


def extra_trees(sample: Sample, **parameters: Any) -> Forest:
    return _forest(_ensemble().ExtraTreesRegressor, sample, parameters)


def gradient_boosting(sample: Sample, **parameters: Any) -> Forest:
    settings = {"n_estimators": 300, "max_depth": 4, "max_features": 0.3, "subsample": 0.8}
    return to_forest(_fit(_ensemble().GradientBoostingRegressor, sample, settings | parameters))


def adaboost(
    sample: Sample, max_depth: int = 8, max_features: float = 0.5, **parameters: Any
) -> MedianForest:
    tree = _tree().DecisionTreeRegressor(max_depth=max_depth, max_features=max_features)
    fitted = _fit(_ensemble().AdaBoostRegressor, sample, parameters | {"estimator": tree})
    trees = join(map(sklearn_tree, fitted.estimators_))
    return MedianForest(trees, fitted.estimator_weights_[: len(fitted.estimators_)])


def _forest(kind: type, sample: Sample, parameters: dict[str, Any]) -> Forest:
    if len(sample.y) > _ROWS_PER_TREE and "bootstrap" not in parameters:
        parameters = {"bootstrap": True, "max_samples": _ROWS_PER_TREE} | parameters
    return to_forest(_fit(kind, sample, parameters))


def _fit(kind: type, sample: Sample, parameters: dict[str, Any]) -> Any:
    return kind(**{"random_state": sample.seed} | parameters).fit(sample.x, sample.y)
