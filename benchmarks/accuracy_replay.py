"""Campaigns replayed on five finished tables, beside random choice and BayBE.

Each replay starts from ten rows drawn at random, none of them among the best, and chooses batches
of five until it meets one of the best rows: the best five, or the best 1% of a larger table, with
their ties. It stops at 60 experiments, and then counts as 60. A figure is the mean over twelve
starts, which are the same for Catalode and BayBE. Random choice is the exact mean under the same
limit. The tables, the starts and the limit were fixed before any replay was run. Twelve starts are
few: a difference within twice its standard error, which is given beside BayBE, may be chance.

Both tools run with their defaults. BayBE takes no gaps, so they are filled with the column's
median, and it gets the RWGS additives as one loading each and their total. Time is CPU time for one
round, imports aside. BayBE's figures are left out unless CATALODE_BAYBE_PYTHON names the Python of
an environment that has it.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import polars as pl
from scipy.stats import hypergeom

import catalode
from benchmarks.accuracy_new_groups import tidy_snapshot
from benchmarks.harness import Figure, Influence, data_folder
from benchmarks.public_tables import public_snapshot
from catalode.ml.search.replay import Replay
from catalode.science.composition import amount_matrix
from catalode.snapshot.snapshot import Snapshot

INFLUENCE = Influence(
    "partly",
    "Replays of RWGS played a part in the default model and in the rule for a batch. The other "
    "tables helped to choose the default model by its cross-validated error, but no replay of "
    "them played any part.",
)
TABLES = ("higher_alcohols_active_learning", "olive_carbon_supercap", "molecular_her", "robot_her")
START, SEEDS, BATCH, LIMIT = 10, 12, 5, 60


def tables() -> Iterator[tuple[str, Snapshot, pl.DataFrame]]:
    """Each table's name and snapshot, and its inputs as BayBE takes them."""
    rwgs = public_snapshot("rwgs", "other/20220318_rwgs_250_dataset.xlsx")
    amounts, names = amount_matrix(rwgs.rows["additives_wt_pct"])
    loadings = pl.DataFrame(amounts, names, orient="row")
    yield "rwgs", rwgs, loadings.with_columns(total=amounts.sum(axis=1).round(6))
    for name in TABLES:
        snapshot = tidy_snapshot(data_folder().parent / "tables" / name / "tidy.csv")
        inputs = pl.col("^x.*$")
        yield name, snapshot, snapshot.rows.select(inputs.fill_null(inputs.median()))


def at_random(replay: Replay) -> float:
    """The mean of a capped count is the sum of the chances that k draws hold no goal."""
    return float(hypergeom.pmf(0, replay.pool, replay.goals, np.arange(LIMIT)).sum())


def baybe(python: str, snapshot: Snapshot, inputs: pl.DataFrame, ours: Replay) -> pl.DataFrame:
    """Its `experiments`, `reached`, `rounds` and `seconds` from each of our starts."""
    y, records = snapshot.rows[snapshot.task.target.name], snapshot.rows["record_id"]
    starts = {
        f"start_{seed}": records.is_in(known["record_id"].to_list())
        for (seed,), known in ours.starts.group_by("seed", maintain_order=True)
    }
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch, "table.csv")
        inputs.with_columns(y=y, goal=y >= y.top_k(ours.goals).min(), **starts).write_csv(table)
        command = [python, Path(__file__).with_name("_baybe_replay.py"), table, BATCH, LIMIT]
        one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
        return pl.read_ndjson(subprocess.check_output(list(map(str, command)), env=one_thread))


def measure() -> list[Figure]:
    counts, times = list[Figure](), list[Figure]()
    for name, snapshot, inputs in tables():
        best, started = max(5, round(len(inputs) / 100)), time.process_time()
        ours = catalode.open().campaign_replay(
            snapshot, start=START, best=best, batch=BATCH, seeds=SEEDS, limit=LIMIT
        )
        seconds = (time.process_time() - started) / ours.picks.n_unique(["seed", "round"])
        what = f"{name}: experiments to one of the best {ours.goals} of {len(inputs):,}"
        counts.append(Figure(what, ours.experiments, "", at_random(ours), "random choice"))
        if python := os.environ.get("CATALODE_BAYBE_PYTHON"):
            theirs = baybe(python, snapshot, inputs, ours)
            gaps = ours.runs["experiments"].to_numpy() - theirs["experiments"].to_numpy()
            what = (
                f"{name}: the same (standard error {gaps.std(ddof=1) / SEEDS**0.5:.1f}; stopped at "
                f"the limit: {(~ours.runs['reached']).sum()} and {(~theirs['reached']).sum()})"
            )
            counts.append(Figure(what, ours.experiments, "", theirs["experiments"].mean(), "BayBE"))
            spent = theirs["seconds"].sum() / theirs["rounds"].sum()
            times.append(Figure(f"{name}: one round", seconds, "CPU s", spent, "BayBE"))
    ratios: dict[str, list[float]] = {}
    for figure in counts:
        ratios.setdefault(figure.baseline_name, []).append(figure.value / figure.baseline)
    overall = [
        Figure(f"Experiments over those of {peer}, geometric mean", geometric_mean(each))
        for peer, each in ratios.items()
    ]
    return [*overall, *counts, *times]
