"""CPU seconds of `catalode train` with the default model: one whole process each, imports included.

The baseline is the first release, in the folder that CATALODE_FIRST_RELEASE names, on a store that
it made from the same file. It scored every table on ten folds of each kind, where these three now
get five, and that is most of the gain. The 50,000 rows are simulated: 14 numbers and two categories
from 500 papers, each with an offset. The errors are those that `train` reports for unseen groups.
"""

import json
import os
import resource
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Figure, data_folder, process
from catalode.schema.collection import Collection

NUMBERS = [f"x{n}" for n in range(14)]
FILES = {"scr": "scr/SCR.csv", "adsorption": "adsorption/h.csv"}


def simulate(folder: Path, rows: int = 50_000) -> tuple[Path, Path]:
    """A table of runs, and the definition of its collection."""
    random = np.random.default_rng(0)
    x = random.uniform(size=(len(NUMBERS), rows)).round(3)
    metal, support, paper = (random.integers(count, size=rows) for count in (4, 3, 500))
    law = 10 * np.sin(3 * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 4 * metal * x[3] + 2 * support
    columns = dict(zip(NUMBERS, x, strict=True)) | {
        "metal": np.array(["Pt", "Pd", "Ni", "Cu"])[metal],
        "support": np.array(["TiO2", "CeO2", "Al2O3"])[support],
        "rate": law + random.normal(size=500)[paper] + random.normal(size=rows),
        "reference": [f"simulated {n}" for n in paper],
    }
    pl.DataFrame(columns).write_csv(file := folder / "runs.csv")
    fields = {name: {"role": "recipe"} for name in NUMBERS} | {"rate": {"role": "outcome"}}
    fields |= {name: {"role": "recipe", "type": "category"} for name in ("metal", "support")}
    tasks = {"runs": {"target": "rate", "group": "reference"}}
    collection = Collection.from_dict({"name": "runs", "fields": fields, "tasks": tasks})
    (definition := folder / "runs.toml").write_text(collection.to_toml())
    return file, definition


def trained(package: str, name: str) -> tuple[float, float]:
    """The CPU seconds that the package in that folder takes, and the grouped MAE that it gives."""
    start = f"import sys; sys.path.insert(0, {package!r}); from catalode.cli import main; main()"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        command = "-c", start, "--db", folder / "store.duckdb"
        if name in FILES:
            file = data_folder() / FILES[name]
        else:
            file, definition = simulate(folder)
            process(*command, "collection", "add", definition)
        process(*command, "ingest", name, file)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        process(*command, "train", name, "--out", folder / "model")
        took = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        return took, json.loads((folder / "model" / "scores.json").read_text())["grouped"]["mae"]


def measure() -> list[Figure]:
    first, figures = os.environ.get("CATALODE_FIRST_RELEASE"), []
    for name in (*FILES, "runs"):
        label = name if name in FILES else "50,000 rows"
        took, error = trained(str(Path(__file__).parent.parent), name)
        old_time, old_error = trained(first, name) if first else (None, None)
        baseline = "first release" if first else ""
        figures += [
            Figure(f"Train on {label}", took, "CPU s", old_time, baseline, "half"),
            Figure("Its grouped MAE", error, "", old_error, baseline),
        ]
    return figures
