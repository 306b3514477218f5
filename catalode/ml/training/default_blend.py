"""The members of a blend or a stack that names none.

The choice rests on the table's shape and never on its target. `benchmarks/accuracy_default.py`
repeats how the members and their weights were chosen, with one table left out at a time.
"""

from typing import Any

from catalode.ml.dataset import Dataset
from catalode.ml.features.encoder import COMPOSITIONS
from catalode.ml.learners.random_trees import TREES
from catalode.ml.recipe import (
    DEFAULT_DESCRIPTORS,
    LEARNERS,
    RICH_DESCRIPTORS,
    Descriptor,
    Learner,
    Recipe,
)

# With this many rows to a group, groups are series of runs.
_SERIES = 4
# With fewer rows than this, steps are a poor guess at a slope, and the smooth member gains weight.
_FEW_ROWS = 200
# Past this many, the Gaussian process takes longer than all the others and adds little.
_PROCESS_ROWS = 1000
# Past this many, support vectors see a small share of the rows, and boosting can afford detail.
_MANY_ROWS = 15_000
_READ: list[Descriptor] = [*DEFAULT_DESCRIPTORS, "ingredients", "names"]


def _member(name: str, weight: float = 1, **parameters: Any) -> Learner:
    return Learner(name=name, weight=weight, parameters=parameters)


def _with(member: Learner, **settings: Any) -> Learner:
    return member.model_copy(update=settings)


def _reading(member: Learner, **settings: Any) -> Learner:
    return _with(member, descriptors=_READ, names_only=True, **settings)


def _boosting(weight: float, rounds: int, leaves: int, rate: float, **parameters: Any) -> Learner:
    settings = {"n_estimators": rounds, "num_leaves": leaves, "learning_rate": rate}
    return _member("mixed_boosting", weight, **settings, huber=0.3, extra_trees=True, **parameters)


_STACK = [_member(name) for name in ("extra_trees", "lightgbm", "ridge", "knn")]
_PROCESS = _member("gaussian_process", 3)
_DEEP = _with(
    _boosting(2, 300, 20, 0.13, within=0.2, colsample_bytree=0.3), descriptors=RICH_DESCRIPTORS
)
_MEDIAN = _reading(_member("random_trees", 2.5))
# It alone tells every term of a category from every other, and makes no allowance for groups.
_PLAIN = _with(
    _member("random_trees", n_estimators=24, average="mean", leaf_size=1, within=0, balance=0),
    descriptors=_READ,
)
_FOCUSED = _reading(_member("relevance_svr", 2))
# It prefers no column and heeds no outlier, which is safest where the groups are few.
_EVEN = _reading(_member("relevance_svr", 1.5, C=2, focus=0), ranks=True)
_BOOSTING = _reading(_boosting(1.5, 200, 12, 0.2, within=0.5, colsample_bytree=0.5))
GENERAL = [_MEDIAN, _FOCUSED, _BOOSTING, _EVEN, _PLAIN]
_LARGE_BOOSTING = _reading(_boosting(6, 300, 32, 0.2, within=0.5, colsample_bytree=0.7))
# Trends from comparisons inside each series, and near known runs the detail that medians lose.
FOR_SERIES = [
    _reading(_member("mixed_boosting", 2, n_estimators=200, learning_rate=0.17, within=0.75)),
    _reading(_member("local"), residual=True),
]


def members_of(recipe: Recipe, data: Dataset) -> list[Learner]:
    if recipe.name in LEARNERS:
        own = recipe.model_dump(include={"name", "parameters", "ranks", "names_only"})
        return [Learner(**own)]
    if recipe.members or recipe.name == "stacking":
        return recipe.members or _STACK
    members = _default_blend(data)
    if recipe.descriptors is not None:
        return [_with(it, descriptors=None) for it in members]
    return members


def adapts(recipe: Recipe, data: Dataset) -> bool:
    """Whether inner folds move the weights. Unless the recipe says, they do the general blend's."""
    if recipe.name != "blend" or recipe.adapt is not None:
        return recipe.name == "blend" and bool(recipe.adapt)
    return not (
        recipe.members or recipe.padre or _only_compositions(data) or len(data) > _MANY_ROWS
    )


def hasty(member: Learner) -> Learner:
    """For inner folds: a forest with a third of its trees predicts nearly as the whole would."""
    if member.name != "random_trees":
        return member
    trees = member.parameters.get("n_estimators", TREES)
    return _with(member, parameters=member.parameters | {"n_estimators": trees // 3 + 1 | 1})


def _only_compositions(data: Dataset) -> bool:
    return all(variable.type in COMPOSITIONS for variable in data.variables)


def _default_blend(data: Dataset) -> list[Learner]:
    more = _FEW_ROWS / len(data) if len(data) < _FEW_ROWS else 0
    if _only_compositions(data):
        return [_with(_PROCESS, weight=_PROCESS.weight + more), _DEEP]
    if len(data) > _MANY_ROWS:
        return [_MEDIAN, _PLAIN, _FOCUSED, _LARGE_BOOSTING]
    members = GENERAL.copy()
    if len(data) <= _PROCESS_ROWS:
        members.insert(0, _reading(_member(_PROCESS.name, max(more, 1), steps=15, batch=300)))
    return members + FOR_SERIES * (len(data) >= max(_SERIES * len(set(data.groups)), _FEW_ROWS))
