"""What a search may try, and about what each try costs."""

from typing import Any

import optuna

from catalode.errors import CatalodeError
from catalode.ml.dataset import Dataset
from catalode.ml.features.encoder import COMPOSITIONS
from catalode.ml.learners.random_trees import TREES
from catalode.ml.recipe import LEARNERS, Learner, Recipe

# A tuple is a range, on a log scale. A list holds choices.
_FOREST: dict[str, Any] = {"max_features": (0.1, 1.0), "min_samples_leaf": (1, 8)}
_BOOSTING = {"n_estimators": (100, 800), "learning_rate": (0.02, 0.25)}
_LIGHTGBM = _BOOSTING | {
    "num_leaves": (4, 48),
    "min_child_samples": (1, 30),
    "colsample_bytree": (0.2, 1.0),
    "extra_trees": [True, False],
}
_SPACES: dict[str, dict[str, Any]] = {
    "ridge": {"alpha": (1e-2, 1e3)},
    "lasso": {"alpha": (1e-3, 0.3)},
    "mixed_ridge": {"alpha": (0.3, 300.0), "group_variance": (0.03, 10.0)},
    "knn": {"n_neighbors": (1, 25), "weights": ["distance", "uniform"]},
    "svr": {"C": (0.3, 50.0), "gamma": (1e-3, 0.5), "epsilon": (0.02, 0.3)},
    "relevance_svr": {"C": (0.5, 20.0), "gamma": (0.1, 4.0), "focus": (0.1, 1.0)},
    "random_trees": {
        "max_features": (0.1, 1.0),
        "leaf_size": (1, 8),
        "average": ["median", "mean"],
    },
    "mlp": {"alpha": (1e-3, 3.0), "activation": ["relu", "tanh"]},
    "gaussian_process": {"group_effects": [False, True], "steps": (10, 50)},
    "decision_tree": _FOREST,
    "random_forest": _FOREST,
    "extra_trees": _FOREST,
    "gradient_boosting": _BOOSTING | {"max_depth": (2, 7), "loss": ["squared_error", "huber"]},
    "adaboost": {"max_depth": (3, 12), "learning_rate": (0.1, 1.0)},
    "xgboost": _BOOSTING | {"max_depth": (2, 8), "colsample_bytree": (0.2, 1.0)},
    "lightgbm": _LIGHTGBM | {"objective": ["l2", "huber"]},
    "mixed_boosting": _LIGHTGBM | {"within": (0.2, 0.9), "huber": (0.1, 2.0)},
}
_FOR_BLENDS = (
    "mixed_boosting",
    "lightgbm",
    "extra_trees",
    "gaussian_process",
    "svr",
    "mixed_ridge",
    "knn",
)
_DESCRIPTORS = ("sites", "sites miedema", "fractions sites miedema", "fractions miedema magpie")


def suggest(trial: optuna.Trial, data: Dataset, recipe: Recipe) -> Learner:
    """A model, its parameters, its descriptors and at most one feature to do without.

    A recipe that names a single model has only that model searched.
    """
    single = recipe.name in LEARNERS
    name = recipe.name if single else trial.suggest_categorical("model", _FOR_BLENDS)
    if name not in _SPACES:
        raise CatalodeError(f"{name} has no parameters to search. Train it with no budget.")
    drawn = {key: _draw(trial, f"{name}.{key}", it) for key, it in _SPACES[name].items()}
    learner: dict[str, Any] = {"name": name, "parameters": recipe.parameters | drawn}
    if recipe.descriptors is None and any(it.type in COMPOSITIONS for it in data.variables):
        learner["descriptors"] = trial.suggest_categorical("descriptors", _DESCRIPTORS).split()
    features = recipe.features or data.features.columns
    if len(features) > 2 and trial.suggest_categorical("drop", [False, True]):
        dropped = trial.suggest_categorical("dropped", features)
        learner["features"] = [feature for feature in features if feature != dropped]
    return Learner.from_dict(learner)


def estimated_seconds(learner: Learner, rows: int, columns: int) -> float:
    """The time of one fit and its predictions on one core, to within a factor of about two."""
    given, cells = learner.parameters, rows * (columns + 5)
    if learner.name == "gaussian_process":
        batch = min(rows, given.get("batch", 600))
        work = given.get("steps", 20) * (2e-4 + 2e-8 * batch**2) + 4e-8 * min(rows, 5000) ** 2
    elif learner.name in ("xgboost", "lightgbm", "mixed_boosting"):
        leaves = given.get("num_leaves", 2 ** given.get("max_depth", 4))
        work = given.get("n_estimators", 400) * (1e-4 + 1e-7 * leaves * columns + 1e-9 * cells)
    elif learner.name in ("svr", "knn", "local"):
        work = (6e-10 if learner.name == "svr" else 6e-11) * min(rows, 8000) * cells
    elif learner.name == "relevance_svr":
        work = 3e-8 * min(rows, 2500) ** 2 + 2e-7 * cells
    elif learner.name == "random_trees":
        work = given.get("n_estimators", TREES) * (1e-4 + 5e-7 * rows + 1e-8 * cells)
    elif learner.name in ("linear", "ridge", "lasso", "mixed_ridge"):
        work = 1e-9 * cells * columns
    else:
        trees = 1 if learner.name == "decision_tree" else given.get("n_estimators", 100)
        work = trees * (5e-4 + 7e-8 * cells * given.get("max_features", 0.5))
    return 0.01 + 1e-7 * cells + work


def _draw(trial: optuna.Trial, name: str, space: Any) -> Any:
    if isinstance(space, list):
        return trial.suggest_categorical(name, space)
    draw: Any = trial.suggest_int if isinstance(space[0], int) else trial.suggest_float
    return draw(name, *space, log=True)
