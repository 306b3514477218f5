"""Whether `campaign suggest` finds its own model's best, beside `screen --strategy genetic`.

Both search the same space with the same LightGBM model and their default budgets. A figure is the
best prediction of a new candidate within the domain, as a mean over three seeds, so higher is
better. The spaces have over 10^10 candidates each: up to five of 15 additives on the RWGS table,
the same under constraints, and AB2 alloys of 14 elements on ML-HYDPARK. Time is CPU time for one
search, training aside.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import catalode
from benchmarks.harness import Figure, Influence, data_folder
from catalode.ml.model import Model

INFLUENCE = Influence(
    "yes",
    "The search's moves were developed on spaces over these two tables.",
)
SEEDS = 3
ADDITIVES = "Mo Rb Ba Nb Ce Na Cs K Sr Ca W Re Zr La Li".split()  # noqa: SIM905
LOADINGS = {"amounts": ADDITIVES, "step": 0.1, "total": [0.5, 6], "max_elements": 5}
RECIPES = {"vary": {"additives_wt_pct": LOADINGS}, "objective": {"maximise": "prediction"}}
LIMITS = ["amount(additives_wt_pct, 'Mo') <= 0.3", "NOT contains(additives_wt_pct, 'Rb')"]
A_SITE, B_SITE = (
    ["Ti", "Zr", "Nb", "V", "Hf", "Y"],
    ["Fe", "Mn", "Cr", "Co", "Ni", "Cu", "Al", "Mo"],
)
SITES = {
    "A": {"elements": A_SITE, "step": 0.05, "max_elements": 3},
    "B": {"elements": B_SITE, "step": 0.05, "total": 2, "max_elements": 4},
}
ALLOYS = RECIPES | {"vary": {"formula": {"sites": SITES}}}


def search(model: Model, space: dict, strategy: str) -> tuple[float, float]:
    """The mean best prediction, and the CPU seconds of one search."""
    started, best = time.process_time(), []
    for seed in range(SEEDS):
        found = catalode.open().screen(model, space, strategy=strategy, seed=seed).candidates
        best.append(found.filter("in_domain", ~pl.col("measured"))["prediction"].max())
    return float(np.mean(best)), (time.process_time() - started) / SEEDS


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        store = catalode.open(Path(scratch, "store.duckdb"))
        store.add_collection(Path(__file__).parent.parent / "examples/rwgs")
        store.ingest("rwgs", data_folder() / "other/20220318_rwgs_250_dataset.xlsx")
        store.ingest("hydrides", data_folder() / "hydrides/ML-HYDPARK_v0.0.5.csv")
        rwgs, hydrides = (store.train(task, model="lightgbm") for task in ("rwgs", "hydrides"))
    figures, seconds, peer = [], [], "screen, genetic"
    for what, model, space in (
        ("CO rate", rwgs, RECIPES),
        ("CO rate under constraints", rwgs, RECIPES | {"constraints": LIMITS}),
        ("ln P of an AB2 alloy", hydrides, ALLOYS),
    ):
        ours, theirs = (search(model, space, strategy) for strategy in ("bayesian", "genetic"))
        unit = model.task.target.unit or ""
        figures.append(Figure(f"Best {what}", ours[0], unit, theirs[0], peer, "at least as high"))
        seconds.append((ours[1], theirs[1]))
    own, other = np.mean(seconds, axis=0).tolist()
    return [*figures, Figure("One search", own, "CPU s", other, peer)]
