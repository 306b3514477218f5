"""The six strategies on the methanol table of Suvarna et al., with surface area as the property.

The outer folds hold out whole papers. The learner and its settings are chosen on inner folds, also
by paper, from the default grids. The baseline predicts each training fold's mean.
"""

import tempfile
from pathlib import Path

import catalode
from benchmarks.harness import Figure, Influence, data_folder
from catalode.ml.two_stage.nested import BASELINE

INFLUENCE = Influence(
    "partly",
    "The six strategies are a paper's, and inner folds choose each learner. The table was at "
    "hand while the default grids were set.",
)


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        store = catalode.open(Path(folder) / "methanol.duckdb")
        store.add_collection(Path(__file__).parents[1] / "examples" / "methanol")
        store.ingest("methanol", data_folder() / "other" / "Curated data_1234 datapoints.xlsx")
        errors = dict(store.two_stage("methanol").scores.select("strategy", "mae").rows())
    mean = errors.pop(BASELINE)
    return [
        Figure(f"Methanol yield, {strategy}: grouped MAE", error, "mg/h/g", mean, "the mean")
        for strategy, error in errors.items()
    ]
