"""Screening AB alloys for a plateau of 1-30 atm, against matminer with scikit-learn.

Both sides use the same model, gradient boosting on the 145 Magpie features of ML-HYDPARK, and are
timed in CPU seconds. Catalode screens the whole space of a million, with intervals and domain
verdicts for the best. matminer and scikit-learn get 2,000 of its formulas, and only predict. The
default blend is timed on a tenth of the space. Memory is the peak resident size of `catalode
screen`, with a ridge model so that ten million candidates take about a minute.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor

import catalode
from benchmarks.harness import Figure, data_folder, process
from benchmarks.speed_magpie import matminer_magpie
from catalode.ml.search.screening import screen
from catalode.ml.search.space.definition import Space

BOOSTING = {"n_estimators": 100, "max_depth": 4, "max_features": 0.2, "subsample": 0.8}
A_SITE = ["Ti", "Zr", "Nb", "V", "Hf", "Y"]
B_SITE = ["Fe", "Mn", "Cr", "Co", "Ni", "Cu", "Al", "Mo"]


def alloys(a_elements: int, a_step: float, b_step: float) -> Space:
    sites = {
        "A": {"elements": A_SITE[:a_elements], "step": a_step, "max_elements": 2},
        "B": {"elements": B_SITE, "step": b_step, "max_elements": 3},
    }
    return Space.load({"vary": {"formula": {"sites": sites}}, "objective": {"window": [0, 3.4]}})


SMALL, MILLION, TEN_MILLION = alloys(4, 0.125, 0.1), alloys(6, 0.125, 0.05), alloys(5, 0.01, 0.05)


def per_cpu_second(count: int, work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return count / (time.process_time() - start)


def peak_gb(folder: Path, space: Space) -> float:
    (folder / "space.toml").write_text(space.to_toml())
    command = ("-c", "from catalode.cli import main; main()", "screen", folder / "ridge")
    return process(*command, folder / "space.toml", "--out", folder / "candidates.csv")[1]


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        store = catalode.open(folder / "store.duckdb")
        store.ingest("hydrides", data_folder() / "hydrides/ML-HYDPARK_v0.0.5.csv")
        snapshot = store.snapshot("hydrides")
        store.train(snapshot, folder / "ridge", {"name": "ridge", "descriptors": ["fractions"]})
        one, ten = peak_gb(folder, MILLION), peak_gb(folder, TEN_MILLION)
        recipe = {"name": "gradient_boosting", "descriptors": ["magpie"], "parameters": BOOSTING}
        boosted, blend = store.train(snapshot, model=recipe), store.train(snapshot)

    rows = snapshot.rows
    peer = GradientBoostingRegressor(**BOOSTING, random_state=0)
    peer.fit(matminer_magpie(rows["composition"]), rows["ln_p_25c"])
    sample = MILLION.at(np.random.default_rng(0).integers(MILLION.size, size=2000))["formula"]
    theirs = per_cpu_second(len(sample), lambda: peer.predict(matminer_magpie(sample)))
    ours = per_cpu_second(MILLION.size, lambda: screen(boosted, MILLION))
    blended = per_cpu_second(SMALL.size, lambda: screen(blend, SMALL))
    rate, name = "alloys per CPU second", "matminer + scikit-learn"
    return [
        Figure(f"Screening {MILLION.size:,} alloys", ours, rate, theirs, name, "30 times as many"),
        Figure("Screening with the default blend", blended, rate),
        Figure(
            f"Peak memory for {TEN_MILLION.size:,} alloys",
            *(ten, "GB", one, f"for {MILLION.size:,}", "no more, and under 2 GB"),
        ),
    ]
