"""What some training rows say about each term. No other row is looked at."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.stats import rankdata
from sklearn.ensemble import ExtraTreesRegressor

from catalode.ml.explain.sampled_shap import some, standardised
from catalode.ml.explain.terms import Term
from catalode.ml.explain.tree_shap import TreeShap
from catalode.ml.features.target_transform import Link
from catalode.ml.fitted.from_libraries import to_forest
from catalode.ml.learners import Sample
from catalode.ml.learners.linear import lasso
from catalode.ml.parallel import UNCONVERGED, ignoring
from catalode.ml.studies.features.terms import Pool

_TREES = 30
_ROWS, _SHAP_ROWS = 3000, 256


class Evidence:
    """Each measure is an array with an entry for each of `terms`, and zero for a constant."""

    def __init__(self, pool: Pool, terms: Sequence[Term], rows: np.ndarray, seed: int):
        self.pool, self.terms, self.seed = pool, list(terms), seed % 2**31
        self.rows = rows[some(len(rows), _ROWS)]
        self.places, self.owners = pool.columns(terms, self.rows)
        self.x = pool.standardised(self.rows, self.places)
        self.link = Link.choose(pool.data.y[self.rows], pool.data.target, pool.recipe)
        self.y = self.link.forward(pool.data.y[self.rows])

    def of(self, terms: Sequence[Term], rows: np.ndarray | None = None) -> Evidence:
        return Evidence(self.pool, terms, self.rows if rows is None else rows, self.seed)

    def best_first(self, measure: np.ndarray) -> list[Term]:
        return [self.terms[i] for i in np.argsort(-abs(measure), kind="stable")]

    def errors(self, rows: np.ndarray) -> np.ndarray:
        """The forest's absolute error on each of some other rows."""
        predicted = np.full(len(rows), self.y.mean())
        if len(self.places):
            predicted = self._forest.predict(self.pool.standardised(rows, self.places, self.rows))
        return abs(self.link.inverse(predicted) - self.pool.data.y[rows])

    def importance(self) -> np.ndarray:
        """The share of the variance that an ExtraTrees forest explains by each term's splits."""
        return self._summed(self._forest.feature_importances_ if len(self.places) else self.x[0])

    def shap(self) -> np.ndarray:
        """The mean absolute SHAP value in that forest, on the link's scale."""
        if not len(self.places):
            return np.zeros(len(self.terms))
        game = TreeShap(to_forest(self._forest), self.owners, len(self.terms), threads=1)
        return abs(game.values(self.x[some(len(self.x), _SHAP_ROWS)])).mean(axis=0)

    def lasso(self) -> np.ndarray:
        """The size of each term's standardised slopes under an L1 penalty."""
        if not len(self.places):
            return np.zeros(len(self.terms))
        groups = np.unique(self.pool.data.groups[self.rows], return_inverse=True)[1]
        sample = Sample(self.x, standardised(self.y), groups, np.zeros(len(self.places)), self.seed)
        with ignoring(UNCONVERGED):
            return self._summed(abs(lasso(sample).slopes))

    def with_target(self, ranks: bool = False) -> np.ndarray:
        """Pearson's or Spearman's correlation with the target: that of the strongest column."""
        table = np.column_stack([self.x, self.pool.data.y[self.rows]])
        table = standardised(rankdata(table, axis=0) if ranks else table)
        each, strongest = table[:, -1] @ table[:, :-1] / len(table), np.zeros(len(self.terms))
        order = np.argsort(abs(each))
        strongest[self.owners[order]] = each[order]
        return strongest

    def with_each_other(self) -> np.ndarray:
        """Pearson's correlation between the terms' values. A category has none with any other."""
        owners, firsts = np.unique(self.owners, return_index=True)
        values = np.zeros((len(self.x), len(self.terms)))
        values[:, owners] = self.x[:, firsts]
        values[:, [term.categories is not None for term in self.terms]] = 0
        correlations = values.T @ values / len(values)
        np.fill_diagonal(correlations, 1)
        return correlations

    @cached_property
    def _forest(self) -> ExtraTreesRegressor:
        leaf, share = 1 + len(self.y) // 500, max(0.3, min(8 / len(self.places), 1.0))
        forest = ExtraTreesRegressor(_TREES, min_samples_leaf=leaf, max_features=share)
        return forest.set_params(random_state=self.seed).fit(self.x, self.y)

    def _summed(self, of_columns: np.ndarray) -> np.ndarray:
        return np.bincount(self.owners, of_columns, len(self.terms)).astype(float)
