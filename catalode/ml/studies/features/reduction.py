"""Whether a few made-up coordinates serve as well as the features: PCA and t-SNE."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from catalode.errors import CatalodeError, unknown
from catalode.ml import parallel
from catalode.ml.dataset import Dataset, Folds
from catalode.ml.evaluation.cross_validate import cross_validate
from catalode.ml.evaluation.folds import splits
from catalode.ml.explain.sampled_shap import some
from catalode.ml.fitted.kernels_and_networks import Neighbours
from catalode.ml.recipe import ModelChoice, Recipe
from catalode.ml.studies.features.terms import Pool
from catalode.ml.studies.study import Study, against, named, on, subject
from catalode.ml.training.fit import fit_rows
from catalode.snapshot.task import Variable
from catalode.util.arguments import Names, listed

if TYPE_CHECKING:
    from catalode.ml.studies.study import Rows

METHODS = ("pca", "tsne")
_TSNE_ROWS, _NEIGHBOURS = 1000, 5


def reduce(
    source: Rows,
    model: ModelChoice = None,
    folds: Folds = "grouped",
    seed: int = 0,
    methods: Names = METHODS,
    components: int | Sequence[int] = (2, 5, 10),
) -> Study:
    """Score the model on so many principal `components`, and on a t-SNE map in two dimensions.

    Each is made from a fold's training rows. t-SNE cannot place a new row, so a test row goes
    among its nearest training rows. The detail `maps` holds two coordinates of all rows.
    """
    methods, components = listed(methods), listed(components)
    if strange := set(methods).difference(METHODS):
        raise unknown("reduction", min(strange), METHODS)
    data, recipe = subject(source, model)
    pool, fold_of, everyone = Pool(data, recipe), data.folds(folds), np.arange(len(data))
    width = len(pool.columns(pool.terms, everyone)[0])
    if width < 2 or min(components, default=0) < 1 or not methods:
        raise CatalodeError("A reduction needs a method, two features, and one component or more.")
    sizes = {"pca": sorted({min(count, width) for count in components}), "tsne": [2]}
    whole, pairs, rows = cross_validate(data, recipe, fold_of, seed), list(splits(fold_of)), []
    for method, count in ((each, size) for each in methods for size in sizes[each]):
        work = partial(_test, pool, method, count, seed)
        predictions = np.full(len(data), np.nan)
        for (_, test), each in zip(pairs, parallel.run(work, pairs, method), strict=True):
            predictions[test] = each
        reduced = replace(whole, predictions=predictions)
        rows.append({"method": method, "components": count} | against(reduced, whole))

    table, mae = pl.DataFrame(rows), whole.scores["mae"]
    verdict = (
        "With the features as they are, the MAE {on} is {all:.3g}. The best reduction, {method} "
        "with {components} components, gives {mae:.3g}: {change:+.2g} ± {margin:.2g}, {effect}."
    ).format(on=on(folds), all=mae, **table.sort("mae").row(0, named=True))
    maps = {"measured": data.y}
    for method in methods:
        x, y = _coordinates(pool, method, 2, seed, everyone).T
        maps |= {f"{method}1": x, f"{method}2": y}
    details = {"maps": named(data, pl.DataFrame(maps))}
    return Study("reduce", data.target, verdict, table, {"mae_all": mae}, details)


def _test(
    pool: Pool, method: str, count: int, seed: int, pair: tuple[np.ndarray, ...]
) -> np.ndarray:
    (train, test), data = pair, pool.data
    train = data.kept(train)
    features = pl.DataFrame(_coordinates(pool, method, count, seed, train), orient="row")
    variables = [Variable(name, "number") for name in features.columns]
    reduced = Dataset(features, variables, data.target, data.y, data.groups)
    return fit_rows(reduced, _for_any_columns(pool.recipe), train, seed).estimate(features[test])


def _coordinates(pool: Pool, method: str, count: int, seed: int, train: np.ndarray) -> np.ndarray:
    """Every row's place on a map that is drawn from the rows `train` alone."""
    x = pool.standardised(np.arange(len(pool.data)), among=train)
    if min(len(train), x.shape[1]) < 2:
        raise CatalodeError("A fold has fewer than two features that vary: there is none to spare.")
    if method == "pca":
        return PCA(min(count, *x[train].shape), svd_solver="full").fit(x[train]).transform(x)
    drawn = x[train[some(len(train), _TSNE_ROWS)]]
    perplexity = min(30, (len(drawn) - 1) / 3)
    tsne = TSNE(count, perplexity=perplexity, max_iter=400, random_state=seed % 2**31)
    with parallel.one_thread():
        axes = tsne.fit_transform(drawn).T
    return np.column_stack([Neighbours(drawn, it, _NEIGHBOURS, True).predict(x) for it in axes])


def _for_any_columns(recipe: Recipe) -> Recipe:
    """The recipe without the settings that name features."""
    naming = {"features", "descriptors"}
    members = [it.model_dump(exclude=naming) for it in recipe.members]
    return recipe.changed(features=None, descriptors=None, monotone={}, members=members)
