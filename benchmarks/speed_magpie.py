"""The 145 Magpie features against matminer, from formula strings, in one process.

The formulas are distinct substituted AB, AB2 and AB5 alloys of three to six elements, half of them
written with brackets. Catalode gets 100,000 and matminer the first 1,000. Agreement is the largest
difference in any feature over every formula of ML-HYDPARK.
"""

import numpy as np
import polars as pl

from benchmarks.harness import Figure, data_folder, seconds
from catalode.ml.features.magpie import magpie
from tests.support.plain_matminer import alloys, matminer_magpie


def measure() -> list[Figure]:
    table = pl.read_csv(data_folder() / "hydrides/ML-HYDPARK_v0.0.5.csv", infer_schema=False)
    real = table["Composition_Formula"].unique().to_list()
    difference = np.abs(magpie(real).to_numpy() - matminer_magpie(real)).max()
    formulas = alloys(100_000)
    ours = len(formulas) / seconds(lambda: magpie(formulas))
    theirs = 1000 / seconds(lambda: matminer_magpie(formulas[:1000]))
    return [
        Figure("Magpie features", ours, "formulas/s", theirs, "matminer", "100 times as many"),
        Figure("Largest difference from matminer", float(difference), goal="at most 1e-9"),
    ]
