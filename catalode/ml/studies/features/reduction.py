"""Whether a few made-up coordinates serve as well as the features: PCA and t-SNE."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from catalode.errors import CatalodeError, unknown
from catalode.ml import parallel
from catalode.ml.dataset import Dataset, Folds
from catalode.ml.evaluation.cross_validate import fitter, validate
from catalode.ml.explain.sampled_shap import some
from catalode.ml.fitted import Predict
from catalode.ml.fitted.kernels_and_networks import Neighbours
from catalode.ml.recipe import ModelChoice
from catalode.ml.studies.features.terms import Pool
from catalode.ml.studies.study import Rows, Study, against, named, on, subject
from catalode.ml.training.fit import fit_rows
from catalode.snapshot.task import Variable
from catalode.util.arguments import Names, listed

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
    ways = [(method, count) for method in methods for count in sizes[method]]
    runs = [(partial(_fit, pool, *way, seed), fold_of) for way in ways]
    whole, *reduced = validate(data, [(fitter(data, recipe, seed), fold_of), *runs], "Reducing")
    rows = [
        {"method": method, "components": count} | against(result, whole)
        for (method, count), result in zip(ways, reduced, strict=True)
    ]
    table, mae = pl.DataFrame(rows), whole.scores["mae"]
    verdict = (
        "With the features as they are, the MAE {on} is {all:.3g}. The best reduction, {method} "
        "with {components} components, gives {mae:.3g}: {change:+.2g} ± {margin:.2g}, {effect}."
    ).format(on=on(folds), all=mae, **table.sort("mae").row(0, named=True))
    maps = {"measured": data.y}
    for method in methods:
        with parallel.without_openmp():
            x, y = _coordinates(pool, method, 2, seed, everyone).T
        maps |= {f"{method}1": x, f"{method}2": y}
    details = {"maps": named(data, pl.DataFrame(maps))}
    return Study("reduce", data.target, verdict, table, {"mae_all": mae}, details)


def _fit(pool: Pool, method: str, count: int, seed: int, train: np.ndarray) -> Predict:
    data, train = pool.data, pool.data.kept(train)
    features = pl.DataFrame(_coordinates(pool, method, count, seed, train), orient="row")
    variables = [Variable(name, "number") for name in features.columns]
    reduced = Dataset(features, variables, data.target, data.y, data.groups)
    # The recipe's settings that name features mean nothing for these columns.
    members = [
        it.model_dump(exclude={"features", "descriptors", "needs", "unless"})
        for it in pool.recipe.members
    ]
    recipe = pool.recipe.changed(
        features=None, descriptors=None, monotone={}, proportional_to=[], members=members
    )
    predictor = fit_rows(reduced, recipe, train, seed)
    return lambda rows: predictor.estimate(features[rows])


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
    axes = tsne.fit_transform(drawn).T
    return np.column_stack([Neighbours(drawn, it, _NEIGHBOURS, True).predict(x) for it in axes])
