"""Hydrogen adsorption with no relaxed geometry: pooled out-of-fold MAE on 7,035 rows of h.csv.

The folds are fixed: ten random ones, and ten by element pair. The baseline is scikit-learn's extra
trees on the paper's features as far as a label gives them: the 21 geometric means and CN, with the
site's type and stacking in place of L_bond.

A stored label says where H ended after relaxing, which screening cannot know. So each surface of a
left-out pair is also screened: its lowest ΔG over all enumerated sites is compared with its lowest
stored one.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import ExtraTreesRegressor

import catalode
from benchmarks.harness import Figure, Influence, data_folder, folds_file
from catalode.ml import Dataset, fit, parallel
from catalode.ml.search.surfaces import lowest_sites
from catalode.science.composition import fraction_matrix
from catalode.science.surfaces.candidates import Candidates
from catalode.science.surfaces.features import property_logarithms
from catalode.snapshot.task import prepare

INFLUENCE = Influence(
    "yes",
    "The default model and its site features were chosen on other folds of these rows.",
)
MEASURES = {
    "random": ("MAE, random folds", "at most 0.072, aiming for 0.046"),
    "grouped": ("MAE, unseen element pairs", "at most 0.085, aiming for 0.054"),
    "lowest": ("MAE of an unseen surface's lowest ΔG", "a fifth less than extra trees"),
}


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        store = catalode.open(Path(folder) / "adsorption.duckdb")
        store.ingest("adsorption", data_folder() / "adsorption" / "h.csv")
        snapshot = store.snapshot("adsorption", folds=folds_file("adsorption"))
    data = Dataset.of(snapshot)
    stored = snapshot.inputs.select("surface", measured=data.y, fold=data.folds("grouped"))
    lowest = stored.group_by("surface").min()
    candidates = Candidates()
    for surface in lowest["surface"]:
        candidates.add_formula(surface)
    sites = candidates.table().join(lowest, "surface", maintain_order="left")
    enumerated = prepare(snapshot.task, sites.drop("measured", "fold"))

    def catalode_model(train: np.ndarray):
        return fit(data, rows=train).estimate

    def extra_trees(train: np.ndarray):
        trees = ExtraTreesRegressor(random_state=0)
        trees.fit(_paper_features(data.features[train]), data.y[train])
        return lambda features: trees.predict(_paper_features(features))

    def errors(learn) -> dict[str, float]:
        def left_out(job: tuple[str, int]) -> dict[str, np.ndarray]:
            split, fold = job
            test = data.folds(split) == fold
            estimate = learn(np.flatnonzero(~test))
            found = {split: estimate(data.features.filter(test)) - data.y[test]}
            if split == "grouped":
                unseen = sites["fold"] == fold
                predicted = estimate(enumerated.filter(unseen))
                best = lowest_sites(sites.filter(unseen).with_columns(prediction=predicted))
                found["lowest"] = (best["prediction"] - best["measured"]).to_numpy()
            return found

        jobs = [(split, fold) for split in ("random", "grouped") for fold in range(10)]
        parts = parallel.run(left_out, jobs, "Folds", processes=True)
        pooled = {name: np.concatenate([p[name] for p in parts if name in p]) for name in MEASURES}
        return {name: float(abs(each).mean()) for name, each in pooled.items()}

    ours, baseline = errors(catalode_model), errors(extra_trees)
    return [
        Figure(what, ours[name], "eV", baseline[name], "extra trees", goal)
        for name, (what, goal) in MEASURES.items()
    ]


def _paper_features(features: pl.DataFrame) -> np.ndarray:
    site, around = (fraction_matrix(features[name]) for name in ("site_atoms", "neighbour_atoms"))
    size = features["site_size"].to_numpy()[:, None]
    neighbours = 7 + 2 * size
    both = (size * site + neighbours * around) / (size + neighbours)
    logs = np.nan_to_num(property_logarithms()[1 : site.shape[1] + 1], neginf=-1e3)
    kind = features.select("gcn", "site_size", pl.col("stacking") == "hcp").to_numpy()
    return np.hstack([*(np.exp(shell @ logs) for shell in (site, around, both)), kind])
