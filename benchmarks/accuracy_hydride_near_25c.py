"""Whether pressures measured near 25 °C with no dH belong in the training rows of `hydrides`.

The task's default model is fitted with and without those rows, on three draws of five folds that
hold out whole chemical systems. Both are scored on the compositions with a van 't Hoff value alone.
This is done for the HYDPARK export, and again once ML-HYDPARK has joined it.
"""

import tempfile
from pathlib import Path

import numpy as np

import catalode
from benchmarks.harness import Figure, Influence, data_folder
from catalode.ml.dataset import Dataset
from catalode.ml.evaluation.cross_validate import fitter, validate
from catalode.ml.evaluation.folds import draw_folds

INFLUENCE = Influence(
    "yes",
    "This comparison is what decided that the rows are trained on.",
)
FILES = {
    "the export": "Sandia_Hydride_Database_final.csv",
    "the export and ML-HYDPARK": "ML-HYDPARK_v0.0.5.csv",
}


def with_and_without(data: Dataset) -> np.ndarray:
    near = data.column("near_25c_only").to_numpy()
    fit = fitter(data, None, seed=0)
    errors = []
    for draw in (1, 2, 3):
        folds = draw_folds(data.groups, 5, draw)
        runs = validate(data, [(fit, folds), (lambda rows: fit(rows[~near[rows]]), folds)])
        errors.append([np.abs(run.predictions - data.y)[~near].mean() for run in runs])
    return np.mean(errors, axis=0)


def measure() -> list[Figure]:
    figures = []
    with tempfile.TemporaryDirectory() as scratch:
        store = catalode.open(Path(scratch) / "store.duckdb")
        for label, name in FILES.items():
            store.ingest("hydrides", data_folder() / "hydrides" / name)
            joined, alone = with_and_without(Dataset.of(store.snapshot("hydrides")))
            what = f"Grouped MAE of ln P with the near-25 °C rows, {label}"
            figures.append(Figure(what, float(joined), "", float(alone), "without them", "lower"))
    return figures
