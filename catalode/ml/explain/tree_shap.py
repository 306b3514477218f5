"""Exact SHAP values of tree ensembles."""

from functools import cache, partial
from typing import Any

import numba
import numpy as np

from catalode.errors import CatalodeError
from catalode.ml import parallel
from catalode.ml.explain import tree_kernel
from catalode.ml.explain.sampled_shap import with_own_effects
from catalode.ml.fitted.forest import Forest
from catalode.ml.fitted.from_libraries import to_forest

# Below this many visits of a row to a node, starting threads takes longer than the work.
_FEW_VISITS = 20_000_000
_NOBODY = (-1, 0.0)


def tree_shap(estimator: Any, X: Any, threads: int | None = None) -> np.ndarray:
    """Exact path-dependent SHAP values of a fitted tree regressor, rows by features.

    `estimator` is one of scikit-learn's trees, forests or gradient boosters, or a model of XGBoost
    or LightGBM. `X` is an array or a frame, with NaN for what is missing. Each row of the result
    adds up to the raw prediction less its mean over the training rows. `threads` is by default
    the number of cores.
    """
    if threads is not None and threads < 1:
        raise CatalodeError("threads is 1 or more. Leave it out to use all cores.")
    forest = to_forest(estimator)
    x = _matrix(estimator, X)
    return TreeShap(forest, np.arange(x.shape[1]), x.shape[1], threads=threads).values(x)


class TreeShap:
    """A forest whose columns are known or unknown together, as `count` players.

    `shares` is each node's part of the weight that reaches its parent: by default, as in training.
    """

    def __init__(
        self,
        forest: Forest,
        players: np.ndarray,
        count: int,
        shares: np.ndarray | None = None,
        threads: int | None = None,
    ):
        self.forest, self.count = forest, count
        self.threads = threads or numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
        shares = training_shares(forest) if shares is None else shares
        links, player = (forest.roots, forest.left, forest.right), players[forest.feature]
        depth, reach, known, earlier, widest = tree_kernel.survey(*links, player, shares)
        splits = forest.feature, forest.threshold, forest.missing_left
        sizes = (widest + 1) // 2
        self._trees = (
            (*links, *splits, forest.value, player, shares),
            (known, earlier, sizes, int(depth.max())),
            _rules(int(sizes.max())),
        )
        self.base = forest.base + float((reach * forest.value).sum())

    def values(self, x: np.ndarray, held: tuple[int, float] = _NOBODY) -> np.ndarray:
        threads = self.threads if len(x) * len(self.forest.left) > _FEW_VISITS else 1
        # Equal blocks, as many for each thread, of a length that vector registers divide.
        blocks = threads * max(-(-len(x) // (threads * tree_kernel.BLOCK)), 1)
        step = 16 * max(-(-len(x) // (16 * blocks)), 1)
        each = step * blocks // threads
        parts = [x[start : start + each] for start in range(0, max(len(x), 1), each)]
        work = partial(self._in_blocks, step=step, held=held)
        return np.vstack(parallel.run(work, parts) if len(parts) > 1 else [work(parts[0])])

    def interactions(self, x: np.ndarray) -> np.ndarray:
        halves = [self.values(x, (j, 1.0)) - self.values(x, (j, 0.0)) for j in range(self.count)]
        return with_own_effects(np.stack(halves, axis=1) / 2, self.values(x))

    def _in_blocks(self, x: np.ndarray, step: int, held: tuple[int, float]) -> np.ndarray:
        values = np.empty((len(x), self.count))
        for start in range(0, len(x), step):
            block = np.ascontiguousarray(self.forest.rounded(x[start : start + step]).T)
            credit = np.zeros((self.count, block.shape[1]))
            tree_kernel.explain_block(block, *self._trees, held, credit)
            values[start : start + step] = credit.T
        return values


def training_shares(forest: Forest) -> np.ndarray:
    above = forest.cover.copy()
    splits = np.flatnonzero(forest.left != np.arange(len(above)))
    above[forest.left[splits]] = above[forest.right[splits]] = forest.cover[splits]
    return np.divide(forest.cover, above, out=np.zeros(len(above)), where=above > 0)


@cache
def _rules(largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Row n holds the n points, and their weights, of the Gauss-Legendre rule on [0, 1]."""
    points, weights = np.zeros((2, largest + 1, max(largest, 1)))
    for size in range(1, largest + 1):
        roots, masses = np.polynomial.legendre.leggauss(size)
        points[size, :size], weights[size, :size] = (roots + 1) / 2, masses / 2
    return points, weights


def _matrix(estimator: Any, table: Any) -> np.ndarray:
    """The numbers of `table`, if it has the columns that `estimator` was fitted on."""
    try:
        if hasattr(table, "iloc"):
            table = table.astype(float)
        x = np.asarray(table.toarray() if hasattr(table, "toarray") else table)
        x = x if x.dtype.kind == "f" else x.astype(float)
    except (TypeError, ValueError) as error:
        raise CatalodeError(f"X must hold only numbers, with NaN for missing: {error}") from error
    width, names = _columns(estimator)
    if x.ndim != 2 or x.shape[1] != width:
        raise CatalodeError(f"X has the shape {x.shape}, but must be rows by {width} features.")
    given = [str(name).replace(" ", "_") for name in getattr(table, "columns", [])]
    if given and names and given != [name.replace(" ", "_") for name in names]:
        raise CatalodeError(f"The columns of X must be, in this order: {', '.join(names)}.")
    marker = getattr(estimator, "missing", None)
    return x if marker is None or np.isnan(marker) else np.where(x == marker, np.nan, x)


def _columns(estimator: Any) -> tuple[int, list[str]]:
    """How many columns `estimator` was fitted on, and their names if it was given any."""
    if hasattr(estimator, "num_features"):
        return estimator.num_features(), estimator.feature_names or []
    if hasattr(estimator, "num_feature"):
        width, names = estimator.num_feature(), estimator.feature_name()
    else:
        width, names = estimator.n_features_in_, list(getattr(estimator, "feature_names_in_", []))
    # LightGBM makes up names for the columns of an array.
    return width, [] if names[:1] == ["Column_0"] else names
