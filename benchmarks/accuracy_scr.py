"""NOx conversion on Fe and Cu zeolites: pooled out-of-fold MAE on all 4,289 points of SCR.csv.

The folds are fixed: ten random ones, and ten that each leave out whole catalysts. The baseline is
scikit-learn's extra trees on the file's own columns. The model was chosen on other draws of the
folds. A catalyst that is left out often has relatives from the same study among the training rows,
and the file names no papers, so a new laboratory should expect larger errors.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import catalode
from benchmarks.harness import Figure, Influence, data_folder, folds_file
from catalode.demo.scr import PUBLIC_FILES
from catalode.ml import cross_validate

INFLUENCE = Influence(
    "yes",
    "The task's model and features were chosen on other draws of the folds of these rows.",
)
UNIT = "% points"
SPLITS = {
    "random": ("random folds", "at most 4.3"),
    "grouped": ("unseen catalysts", "at most 9.3, aiming for 8.0"),
}


def measure() -> list[Figure]:
    file = data_folder() / PUBLIC_FILES[0]
    with tempfile.TemporaryDirectory() as folder:
        store = catalode.open(Path(folder) / "scr.duckdb")
        store.ingest("scr", file)
        snapshot = store.snapshot("scr", folds=folds_file("scr"))
    table = pl.read_csv(file, infer_schema_length=None)[snapshot.rows["source_row"] - 2]
    x, y = table.drop("Conversion").to_dummies("species").to_numpy(), table["Conversion"].to_numpy()

    figures, outside = [], 0
    for split, (name, goal) in SPLITS.items():
        result = cross_validate(snapshot, folds=split)
        trees, folds = ExtraTreesRegressor(random_state=0), PredefinedSplit(result.folds)
        baseline = float(np.abs(cross_val_predict(trees, x, y, cv=folds) - y).mean())
        figures.append(
            Figure(f"MAE, {name}", result.scores["mae"], UNIT, baseline, "extra trees", goal)
        )
        outside += int(((result.predictions < 0) | (result.predictions > 100)).sum())
    return [*figures, Figure("Predictions outside 0-100%", outside, goal="none")]
