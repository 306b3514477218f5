"""Hydrogen evolution rates: pooled out-of-fold MAE on the paper's 481 modelled rows.

The folds are fixed: ten random ones, and one for each of 13 papers. *Alone* is the modelling
workbook by itself, which has no lamp and no mass, so the members that need none stand in. *Joined*
is the same rows once the other two workbooks have given them a computed AcP. The baseline is
scikit-learn's extra trees on the paper's five features. A *rig* fold leaves out all the papers that
seem to share one. The last figures are for every record with a rate, on the snapshot's own folds.

These very folds played a part in choosing the model, so all figures but those by rig are
optimistic. About 60 single models and 45 blends of them were scored, most on all records, where
they ran from 275 to over 600 with a paper left out. Among like models, differences of 10 there and
of 3 on random folds are chance. On the 481 rows, about half of the error with a paper left out is
one paper, whose rates are ten times the others'.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import catalode
from benchmarks.harness import Figure, Influence, data_folder, folds_file
from catalode.demo.photo_her import PUBLIC_FILES
from catalode.ml import Dataset, cross_validate

INFLUENCE = Influence(
    "yes",
    "The task's model was chosen on these very folds.",
)
UNIT = "µmol/h"
GOALS = {"random": "at most 38", "grouped": "at most 90, aiming for 63"}
WHOLE_GOALS = {"random": "at most 150", "grouped": "at most 285"}
SPLITS = {"random": "random folds", "grouped": "a paper left out", "rig": "a rig left out"}


def measure() -> list[Figure]:
    literature, in_house, modelled = (data_folder() / name for name in PUBLIC_FILES)
    with tempfile.TemporaryDirectory() as folder:
        store = catalode.open(Path(folder) / "photo_her.duckdb")
        store.ingest("photo_her", modelled)
        alone = store.snapshot("photo_her", folds=folds_file("photo_her"))
        paper = Dataset.of(store.snapshot("photo_her_paper", folds=folds_file("photo_her")))
        store.ingest("photo_her", literature, in_house)
        whole = store.snapshot("photo_her")

    def with_light(flux: pl.DataFrame) -> Dataset:
        return Dataset.of(replace(alone, rows=alone.rows.update(flux, on="record_id")))

    reported = paper.snapshot.rows.select("record_id", acp_cm2_s="acp_reported_cm2_s")
    lights = {
        "alone, so without light": Dataset.of(alone),
        "joined, with the computed AcP": with_light(whole.rows.select("record_id", "acp_cm2_s")),
        "with the reported AcP": with_light(reported),
    }
    figures = []
    for split, name in SPLITS.items():
        trees, folds = ExtraTreesRegressor(random_state=0), PredefinedSplit(paper.folds(split))
        predictions = cross_val_predict(trees, paper.features.to_numpy(), paper.y, cv=folds)
        baseline = float(np.abs(predictions - paper.y).mean()), "the paper's features"
        for light, data in lights.items():
            result = cross_validate(data, folds=split)
            goal = GOALS.get(split, "") if light.startswith("alone") else ""
            figures.append(
                Figure(f"MAE, {name}, {light}", result.scores["mae"], UNIT, *baseline, goal)
            )
        figures.append(Figure(f"MAE, {name}, the median", result.baseline_scores["mae"], UNIT))
    for split, name in SPLITS.items():
        result = cross_validate(whole, folds=split)
        what = f"MAE on all {whole.rows.height} records, {name}"
        median = result.baseline_scores["mae"]
        goal = WHOLE_GOALS.get(split, "")
        figures.append(Figure(what, result.scores["mae"], UNIT, median, "the median", goal))
    return figures
