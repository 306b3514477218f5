"""Ways to choose terms. Each gives those that it would keep, the best first."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from catalode.ml.evaluation.folds import draw_folds, splits
from catalode.ml.evaluation.metrics import Mean
from catalode.ml.explain.terms import Term
from catalode.ml.studies.features.scores import Evidence

_INNER_FOLDS = 3
_DROPPED_AT_ONCE = 0.25


@dataclass(frozen=True)
class Wish:
    keep: int | None = None
    """How many terms to keep at most. By default the method decides."""
    threshold: float = 0.85
    """The correlation above which pruning takes two terms to say the same."""


def by_importance(evidence: Evidence, wish: Wish) -> list[Term]:
    return _enough(evidence, wish, lambda it: it.best_first(it.importance()))


def by_correlation(evidence: Evidence, wish: Wish) -> list[Term]:
    return _enough(evidence, wish, lambda it: it.best_first(it.with_target(ranks=True)))


def by_elimination(evidence: Evidence, wish: Wish) -> list[Term]:
    return _enough(evidence, wish, _eliminated)


def by_pruning(evidence: Evidence, wish: Wish) -> list[Term]:
    """Going down the SHAP ranking, drop each term that is correlated with one already kept."""
    alike = abs(evidence.with_each_other()) > wish.threshold
    kept: list[int] = []
    for i in np.argsort(-evidence.shap(), kind="stable"):
        if not alike[i, kept].any():
            kept.append(i)
    return [evidence.terms[i] for i in kept][: wish.keep]


def by_lasso(evidence: Evidence, wish: Wish) -> list[Term]:
    slopes = evidence.lasso()
    return evidence.best_first(slopes)[: int(np.count_nonzero(slopes)) or 1][: wish.keep]


METHODS: dict[str, Callable[[Evidence, Wish], list[Term]]] = {
    "prune": by_pruning,
    "recursive": by_elimination,
    "importance": by_importance,
    "correlation": by_correlation,
    "l1": by_lasso,
}


def _eliminated(evidence: Evidence) -> list[Term]:
    """The terms by how long they last, when the least important are dropped between refits."""
    left = evidence.terms
    dropped: list[Term] = []
    while len(left) > 1:
        each = evidence.of(left)
        ranked = each.best_first(each.importance())
        count = len(left) - max(int(_DROPPED_AT_ONCE * len(left)), 1)
        left, dropped = ranked[:count], ranked[count:] + dropped
    return left + dropped


def _enough(evidence: Evidence, wish: Wish, rank: Callable[[Evidence], list[Term]]) -> list[Term]:
    """The top of a ranking: by default, the fewest that inner folds find as good as any number."""
    if wish.keep:
        return rank(evidence)[: wish.keep]
    rows, groups = evidence.rows, evidence.pool.data.groups[evidence.rows]
    sizes = np.unique(np.geomspace(1, len(evidence.terms), 8).round().astype(int))
    errors = np.zeros((len(sizes), len(rows)))
    for train, test in splits(draw_folds(groups, _INNER_FOLDS, evidence.seed)):
        inner = evidence.of(evidence.terms, rows[train])
        ranked = rank(inner)
        errors[:, test] = [inner.of(ranked[:size]).errors(rows[test]) for size in sizes]
    losses = [Mean.of(each - errors[errors.mean(axis=1).argmin()], groups) for each in errors]
    size = next(size for size, it in zip(sizes, losses, strict=True) if it.value <= it.error)
    return rank(evidence)[:size]
