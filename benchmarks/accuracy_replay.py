"""A campaign replayed on the RWGS table, from its 45 starting catalysts, in batches of five.

It counts the experiments up to the first of the five best catalysts, as a mean over 20 seeds. The
fifth and the sixth tie, so both count, for every method. With the start fixed, a seed changes only
a model's own randomness, so the replay is also run from 20 catalysts drawn at random. Random choice
is the exact mean. Time is CPU time for one replay, imports aside.

BayBE runs its default recommender on the same rows, with each loading and their total as
parameters. Its figures are left out unless CATALODE_BAYBE_PYTHON names the Python of an
environment that has it.
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import catalode
from benchmarks.harness import Figure, Influence, data_folder
from catalode.science.composition import amount_matrix
from catalode.snapshot.snapshot import Snapshot

INFLUENCE = Influence(
    "yes",
    "The RWGS table played a part in choosing the default model and the rule for a batch.",
)
HERE = Path(__file__).parent
SEEDS, BATCH, LIMIT = 20, 5, 200


def baybe(python: str, snapshot: Snapshot, table: Path) -> np.ndarray:
    """The mean experiments and CPU seconds."""
    amounts, names = amount_matrix(snapshot.rows["additives_wt_pct"])
    y = snapshot.rows[snapshot.task.target.name]
    pl.DataFrame(amounts, names, orient="row").with_columns(
        total=amounts.sum(axis=1).round(6),
        y=y,
        start=snapshot.inputs["iteration"] == 0,
        goal=y >= y.top_k(5).min(),
    ).write_csv(table)
    command = [python, HERE / "_baybe_replay.py", table, BATCH, LIMIT, SEEDS]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    printed = subprocess.check_output(list(map(str, command)), env=one_thread, text=True)
    return np.mean([json.loads(line) for line in printed.splitlines()], axis=0)


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        store = catalode.open(Path(scratch, "store.duckdb"))
        store.add_collection(HERE.parent / "examples/rwgs")
        store.ingest("rwgs", data_folder() / "other/20220318_rwgs_250_dataset.xlsx")
        snapshot, settings = (
            store.snapshot("rwgs"),
            {"seeds": SEEDS, "batch": BATCH, "limit": LIMIT},
        )
        drawn = store.campaign_replay(snapshot, start=20, **settings)
        started = time.process_time()
        ours = store.campaign_replay(snapshot, start="iteration = 0", **settings)
        seconds = (time.process_time() - started) / SEEDS
        what, half = "Experiments to one of the five best", "at most half"
        figures = [
            Figure(what, ours.experiments, "", ours.at_random, "random choice", half),
            Figure(
                f"{what}, from a drawn start",
                drawn.experiments,
                "",
                drawn.at_random,
                "random choice",
            ),
        ]
        if python := os.environ.get("CATALODE_BAYBE_PYTHON"):
            experiments, spent = baybe(python, snapshot, Path(scratch, "table.csv"))
            figures.append(Figure(what, ours.experiments, "", experiments, "BayBE", half))
            figures.append(Figure("One replay", seconds, "CPU s", spent, "BayBE", half))
    return figures
