"""Site features of relaxed structures, and screening every binary alloy.

The features are those of the 307 labelled H structures of the two public archives, one call for
each. The baseline is the plain version on ASE's `neighbor_list` that the tests check them against.
Screening is the whole command, from starting Python to the written ranking, for the task's own
model on the metals of h.csv. How well that model is fitted does not change the time, so it is
trained on every twentieth row.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

import catalode
from benchmarks.harness import Figure, data_folder, seconds
from catalode.science.surfaces.features import site_features
from tests.support.plain_ase import plain_features, relaxed_structures


def measure() -> list[Figure]:
    structures = relaxed_structures(data_folder())
    ours = seconds(lambda: [site_features(atoms) for atoms in structures], 10)
    plain = seconds(lambda: [plain_features(atoms) for atoms in structures], 2)
    each = 1000 / len(structures)
    what = f"Site features, each of {len(structures)} structures"
    speed = Figure(what, ours * each, "ms", plain * each, "ASE's neighbor_list", "20 times as fast")
    return [speed, _screening()]


def _screening() -> Figure:
    with tempfile.TemporaryDirectory() as folder:
        store, model = catalode.open(Path(folder) / "h.duckdb"), Path(folder) / "model"
        rows = pl.read_csv(data_folder() / "adsorption" / "h.csv", infer_schema=False)
        store.ingest("adsorption", rows.drop("").gather_every(20))
        store.train("adsorption", model)
        out = Path(folder) / "surfaces.csv"
        command = [sys.executable, "-m", "catalode", "surfaces", "screen", model, "--out", out]
        taken = seconds(lambda: subprocess.run(command, check=True, capture_output=True), 2)
        ranked = pl.read_csv(out, infer_schema_length=None)
    what = f"Screening {ranked['sites'].sum():,} sites of {ranked.height:,} surfaces"
    return Figure(what, taken, "s", goal="under 60")
