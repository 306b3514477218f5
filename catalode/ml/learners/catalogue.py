"""Each learner under its name in a recipe. None imports its library before it is called."""

from collections.abc import Callable
from typing import Any

from catalode.errors import CatalodeError
from catalode.ml.fitted import Fitted
from catalode.ml.learners import Sample, boosting, gaussian_process, linear, networks, trees
from catalode.ml.learners import neighbours_and_svr as near
from catalode.ml.learners.random_trees import random_trees
from catalode.ml.parallel import UNCONVERGED, ignoring

_LEARNERS: list[Callable[..., Fitted]] = [
    *(linear.linear, linear.ridge, linear.lasso, linear.mixed_ridge),
    *(near.knn, near.local, near.svr, near.relevance_svr),
    *(networks.mlp, networks.robust_network, networks.curve_network),
    *(gaussian_process.gaussian_process, gaussian_process.curve_process),
    *(trees.decision_tree, trees.random_forest, trees.extra_trees),
    *(trees.gradient_boosting, trees.adaboost, random_trees),
    *(boosting.xgboost, boosting.lightgbm, boosting.mixed_boosting),
]
_BY_NAME = {learner.__name__: learner for learner in _LEARNERS}


def learn(name: str, parameters: dict[str, Any], sample: Sample) -> Fitted:
    try:
        with ignoring(UNCONVERGED):
            return _BY_NAME[name](sample, **parameters)
    except Exception as error:
        if not parameters or isinstance(error, CatalodeError):
            raise
        cause = (str(error).splitlines() or [type(error).__name__])[0]
        raise CatalodeError(f"{name} cannot be fitted with {parameters}: {cause}") from error
