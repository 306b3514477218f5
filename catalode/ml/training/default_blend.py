"""The members of a blend or a stack that names none.

The choice rests on the table's shape and never on its target, so it needs no search and no fold.
"""

from typing import Any

import numpy as np

from catalode.ml.dataset import Dataset
from catalode.ml.features.encoder import COMPOSITIONS
from catalode.ml.recipe import (
    INGREDIENT_DESCRIPTORS,
    LEARNERS,
    RICH_DESCRIPTORS,
    Descriptor,
    Learner,
    Recipe,
)

# With this many rows to a group, groups are series of runs, each with its own rig's offset.
_SERIES = 4
# With fewer rows than this, steps are a poor guess at a slope, and the smooth member gains weight.
_FEW_ROWS = 200


def _member(name: str, weight: float = 1, **parameters: Any) -> Learner:
    return Learner(name=name, weight=weight, parameters=parameters)


def _boosting(weight: float, leaves: int, rate: float, **parameters: Any) -> Learner:
    settings = {"n_estimators": 300, "num_leaves": leaves, "learning_rate": rate} | parameters
    return _member("mixed_boosting", weight, **settings)


def _seeing(descriptors: list[Descriptor], member: Learner) -> Learner:
    return member.model_copy(update={"descriptors": descriptors})


_STACK = [_member(name) for name in ("extra_trees", "lightgbm", "ridge", "knn")]
_PROCESS = _member("gaussian_process", 3)
_FOREST = _member("extra_trees", n_estimators=40, max_features=0.5)
_SHALLOW = _boosting(1.5, 6, 0.1, within=0.65, huber=1, extra_trees=True)
_DEEP = _seeing(
    RICH_DESCRIPTORS,
    _boosting(2, 20, 0.13, within=0.2, huber=0.3, colsample_bytree=0.3, extra_trees=True),
)
_FOR_COMPOSITIONS = [_PROCESS, _DEEP]
_FOR_SAMPLES = [
    _PROCESS,
    _seeing([*RICH_DESCRIPTORS, "ingredients"], _DEEP),
    *(_seeing(INGREDIENT_DESCRIPTORS, member) for member in (_SHALLOW, _FOREST)),
]
_FOR_SERIES = [
    _seeing(INGREDIENT_DESCRIPTORS, member)
    for member in (
        _SHALLOW,
        _boosting(1.5, 8, 0.12, within=0.75),
        _boosting(1, 24, 0.12, within=0.6, colsample_bytree=0.7, extra_trees=True),
        _member("mixed_ridge", alpha=60, group_variance=1.2, bumps=250),
        _FOREST,
        Learner(name="local", residual=True),
    )
]


def members_of(recipe: Recipe, data: Dataset) -> list[Learner]:
    if recipe.name in LEARNERS:
        return [Learner(name=recipe.name, parameters=recipe.parameters)]
    if recipe.members or recipe.name == "stacking":
        return recipe.members or _STACK
    members = _default_blend(data)
    if len(data) < _FEW_ROWS:
        weight = _FEW_ROWS / len(data) + _PROCESS.weight * (_PROCESS in members)
        members = [_member(_PROCESS.name, weight), *(it for it in members if it is not _PROCESS)]
    if recipe.descriptors is not None:
        return [it.model_copy(update={"descriptors": None}) for it in members]
    return members


def _default_blend(data: Dataset) -> list[Learner]:
    compositions = [variable.type in COMPOSITIONS for variable in data.variables]
    if all(compositions):
        return _FOR_COMPOSITIONS
    if len(data) < _SERIES * len(np.unique(data.groups)):
        return _FOR_SAMPLES
    return [*_FOR_COMPOSITIONS, *_FOR_SERIES] if any(compositions) else _FOR_SERIES
