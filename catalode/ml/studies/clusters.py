"""Leave-one-cluster-out: how a model does in a region of the features that it has never seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import pairwise_distances, silhouette_score

from catalode.errors import CatalodeError, unknown
from catalode.ml.evaluation.cross_validate import cross_validate
from catalode.ml.explain.sampled_shap import some
from catalode.ml.fitted.kernels_and_networks import nearest
from catalode.ml.parallel import without_openmp
from catalode.ml.recipe import ModelChoice
from catalode.ml.studies.features.terms import Pool
from catalode.ml.studies.study import Rows, Study, named, subject

METHODS = ("kmeans", "dbscan")
# Clusters are found among this many rows at most. Any other row joins the nearest of those.
_ROWS = 2000
_MOST_CLUSTERS = {"kmeans": 8, "dbscan": 20}
# The silhouette favours a few outliers against the rest, and DBSCAN calling most rows noise.
_SMALLEST = 5
_LARGEST_SHARE, _NOISE_SHARE = 0.8, 0.3


@dataclass(frozen=True)
class Clustering:
    method: str
    settings: str
    labels: np.ndarray
    """Each row's cluster, or -1 for DBSCAN's noise."""
    silhouette: float


def leave_clusters_out(
    source: Rows, model: ModelChoice = None, seed: int = 0, method: str | None = None
) -> Study:
    """Cluster the standardised features, and test on each cluster a model of the other rows.

    Of all the settings of `method`, by default of both, the best silhouette is taken. The target
    plays no part in that. DBSCAN's noise is only ever trained on.
    """
    if method not in (None, *METHODS):
        raise unknown("clustering method", str(method), METHODS)
    data, recipe = subject(source, model)
    x = Pool(data, recipe).standardised(np.arange(len(data)))
    sample = some(len(x), _ROWS)
    with without_openmp():
        tried = list(clusterings(x[sample], seed, [method] if method else list(METHODS)))
    if not tried:
        raise CatalodeError(
            f"{method or 'Neither method'} finds {'no ' * bool(method)}two clusters of {_SMALLEST} "
            "rows or more. Leave out the classes of a column instead: train --leave-out COLUMN."
        )
    best = max(tried, key=lambda it: it.silhouette)
    labels = best.labels[nearest(x, x[sample], 1)[1][:, 0]]
    result = cross_validate(data, recipe, labels, seed)

    figures = result.scores | {"baseline_mae": result.baseline_scores["mae"]}
    figures |= {"silhouette": best.silhouette, "clusters": int(labels.max()) + 1}
    verdict = (
        "{best.method} ({best.settings}) gives {clusters} clusters, with a silhouette of "
        "{silhouette:.2f}. With each left out, the MAE is {mae:.3g} (baseline {baseline_mae:.3g})."
    ).format(best=best, **figures)
    if noise := int((labels < 0).sum()):
        verdict += f" {noise:,} rows are in no cluster, and were not tested."
    centred = x - x.mean(axis=0)
    plane = centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :2]
    rows = {"cluster": labels, "measured": data.y, "prediction": result.predictions}
    rows |= {"pc1": plane[:, 0], "pc2": plane[:, -1]}
    choices = [(it.method, it.settings, it.labels.max() + 1, it.silhouette) for it in tried]
    columns = ["method", "settings", "clusters", "silhouette"]
    details = {
        "rows": named(data, pl.DataFrame(rows, nan_to_null=True)),
        "silhouettes": pl.DataFrame(choices, columns, orient="row"),
    }
    table = result.by_fold().rename({"fold": "cluster"})
    return Study(
        "clusters", data.target, verdict, table, figures | {"method": best.method}, details
    )


def clusterings(x: np.ndarray, seed: int, methods: list[str]) -> Iterator[Clustering]:
    """Each usable clustering of the rows of `x`."""
    distances = pairwise_distances(x)
    finders = {"kmeans": partial(_kmeans, x, seed), "dbscan": partial(_dbscan, distances)}
    for method in methods:
        for settings, labels in finders[method]():
            inside = labels >= 0
            sizes = np.bincount(labels[inside])
            if (
                2 <= len(sizes) <= _MOST_CLUSTERS[method]
                and sizes.min() >= _SMALLEST
                and sizes.max() <= _LARGEST_SHARE * len(x)
                and 1 - inside.mean() <= _NOISE_SHARE
            ):
                among = distances[np.ix_(inside, inside)]
                # Noise counts as zero, or dropping the hard rows would be rewarded.
                score = silhouette_score(among, labels[inside], metric="precomputed")
                yield Clustering(method, settings, labels, float(score * inside.mean()))


def _kmeans(x: np.ndarray, seed: int) -> Iterator[tuple[str, np.ndarray]]:
    for k in range(2, min(_MOST_CLUSTERS["kmeans"], len(np.unique(x, axis=0))) + 1):
        means = KMeans(k, init="k-means++", n_init=5, random_state=seed % 2**31)
        yield f"k = {k}", means.fit_predict(x)


def _dbscan(distances: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    for least in (it for it in (5, 10, 20) if it < len(distances)):
        reach = np.partition(distances, least - 1, axis=1)[:, least - 1]
        for radius in np.unique(np.quantile(reach, [0.6, 0.7, 0.8, 0.9, 0.95, 1])):
            if radius > 0:
                found = DBSCAN(radius, min_samples=least, metric="precomputed")
                yield f"eps = {radius:.3g}, min_samples = {least}", found.fit_predict(distances)
