"""The adsorption paper's comparison: CGCNN and OGCNN beside tree models, on the same split.

The paper reports R² of 0.913 for CGCNN, 0.921 for OGCNN and 0.922 for extra trees, on a random test
set of 10,855 relaxed structures that could not be had. Here the test set is a fifth of the 7,035
rows of h.csv: two of its fixed random folds, or two of its folds by element pair. That file has no
geometry, so the networks read idealised structures, and the other models the features of the task
`adsorption`. Neither takes any DFT.

The 154 relaxed H structures of Deimel et al. are scored on five random folds, with the paper's 23
features for the trees. Both kinds of model then see geometry that only the DFT run gives.

Every model has its default settings, and one seed. Time is CPU time to fit and predict, over all
test folds. Graphs are built, and features encoded, once beforehand.
"""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import catalode
from benchmarks.harness import Figure, Influence, data_folder
from benchmarks.public_tables import public_snapshot
from catalode.ml import Dataset, cross_validate
from catalode.ml.evaluation.cross_validate import validate
from catalode.ml.graphs.fit import fit_network
from catalode.ml.graphs.graph import Graphs
from catalode.ml.graphs.settings import Settings
from catalode.ml.graphs.structures import graphs_of

INFLUENCE = Influence(
    "partly",
    "The networks' size, pooling and training were chosen in seven trials on h.csv, without any "
    "row that is tested here. The default blend and the features of `adsorption` were chosen on "
    "other folds of all its rows. The relaxed structures played no part in any model.",
)
PEER = "extra_trees"
MODELS = ("cgcnn", "ogcnn", "blend", "lightgbm", "xgboost")


def scored(data: Dataset, graphs: Graphs, model: str, folds: np.ndarray) -> dict[str, float]:
    if not (settings := Settings.asked_by(model)):
        data.choose(model)
    started = time.process_time()
    if settings:
        fit = partial(fit_network, graphs, data.y, data.groups, settings, 0)
        (result,) = validate(data, [(fit, folds)])
    else:
        result = cross_validate(data, model, folds)
    return result.scores | {"seconds": time.process_time() - started}


def contest(case: str, data: Dataset, graphs: Graphs, folds: np.ndarray) -> Iterator[Figure]:
    peer, *others = (scored(data, graphs, model, folds) for model in (PEER, *MODELS))
    for key, what, unit in (("mae", "MAE", "eV"), ("r2", "R²", ""), ("seconds", "time", "CPU s")):
        for model, found in zip(MODELS, others, strict=True):
            yield Figure(f"{model}: {what}, {case}", found[key], unit, peer[key], "extra trees")


def measure() -> list[Figure]:
    snapshot = public_snapshot("adsorption", "adsorption/h.csv", fixed_folds=True)
    started, graphs = time.process_time(), graphs_of(snapshot)
    figures = [Figure("Build the graphs of h.csv", time.process_time() - started, "CPU s")]
    data = Dataset.of(snapshot)
    for case, kind in (("a random fifth", "random"), ("unseen element pairs", "grouped")):
        tested = snapshot.rows[f"fold_{kind}"].to_numpy() < 2
        figures += contest(case, data, graphs, np.where(tested, 0, -1))

    with tempfile.TemporaryDirectory() as folder:
        store = catalode.open(Path(folder) / "structures.duckdb")
        store.ingest("adsorption", data_folder() / "adsorption/simple_adsorbate_db.zip")
        data = Dataset.of(store.snapshot("adsorption_relaxed"))
        stored = dict(store.rows("SELECT structure_id, geometry FROM structures")[1])
    graphs = graphs_of(data.snapshot, lambda _: stored)
    return [*figures, *contest("relaxed structures", data, graphs, data.folds("random") % 5)]
