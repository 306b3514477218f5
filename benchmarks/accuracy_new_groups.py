"""What to expect on a group that the model has not seen: the error, given runs, the intervals.

The default model meets each `tidy.csv` of the folder `tables`, beside the public data, on its four
grouped folds. `peers.json` holds the errors of AutoGluon and ExtraTrees on the same folds, and
`accuracy_default` says how much choosing the model on these tables flatters it.

Each fold's intervals, and the variances by which its runs adjust a prediction, are learned from the
other folds. Runs are drawn at random from a group, and the error is that on the rest of it, over
the error with no run given. A table counts if three groups have rows to spare.

Eleven forms of the adjustment were tried on 14 of these tables, with an earlier default model. They
left 0.60 to 0.63 of the error, where a plain shift by the median left 0.73. Choosing the form with
each table left out, and scoring on that table, left 0.62, and at worst 1.04. No table here played a
part in the intervals that hold with no run given.

The hydrides are trained on the HYDPARK export, and tested on those compositions of ML-HYDPARK that
it lacks, nearly all from one paper. The baseline is calibrated on chemical systems alone. These
rows did play a part: five ways to leave papers out were tried on them, and covered 86 to 88%.
"""

import json
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import polars as pl

import catalode
from benchmarks.harness import Figure, Influence, data_folder
from benchmarks.public_tables import public_snapshot
from catalode.ml import Dataset, cross_validate, train
from catalode.ml.features.target_transform import Link
from catalode.ml.given.rehearsal import COUNTS, Rehearsal
from catalode.ml.prediction import assess
from catalode.ml.uncertainty.calibration import Calibration
from catalode.ml.uncertainty.domain import Domain
from catalode.schema.collection import Collection
from catalode.snapshot.snapshot import Snapshot

INFLUENCE = Influence(
    "yes",
    "These tables chose the default model, and 14 of them the form of the adjustment. The "
    "hydrides chose how papers are left out.",
)


def tidy_snapshot(path: Path) -> Snapshot:
    tidy = pl.read_csv(path, infer_schema_length=None)
    inputs = tidy.select("^x.*$")
    fields: dict[str, Any] = {"series": {"type": "text"}, "y": {"role": "outcome"}}
    for name, kind in inputs.schema.items():
        fields[name] = {"type": "number" if kind.is_numeric() else "category", "role": "recipe"}
    tasks = {"t": {"target": "y", "group": "series"}}
    with tempfile.TemporaryDirectory() as folder:
        folds = tidy.select(source_row=pl.int_range(pl.len()) + 2, random="fold", grouped="fold")
        folds.write_csv(listed := Path(folder) / "folds.csv")
        store = catalode.open(Path(folder) / "store.duckdb")
        store.add_collection(Collection.from_dict({"name": "t", "fields": fields, "tasks": tasks}))
        store.ingest("t", inputs.hstack(tidy.select("y", series=pl.col("group").cast(pl.String))))
        return store.snapshot("t", folds=listed)


def unseen_scores(snapshot: Snapshot) -> dict[str, Any]:
    """As `train` gives them, without its random folds and its last fit."""
    data = Dataset.of(snapshot)
    grouped, (encoder, matrix) = cross_validate(data), data.encoded()
    link = Link.choose(data.y, data.target, data.recipe)
    domain = Domain(data, data.recipe, encoder, data.kept())
    found = Calibration.of(grouped, None, domain, matrix, link)
    rows = pl.DataFrame(
        {"grouped": grouped.predictions, "lower": found.lower, "upper": found.upper}
    )
    given = Rehearsal.of(rows, data, domain.place(matrix), link).scores()
    return grouped.scores | found.scores | {"given": given}


def peers() -> dict[Path, dict[str, float]]:
    """Each table's folder, with the errors of other tools on it."""
    files = sorted((data_folder().parent / "tables").glob("*/peers.json"))
    return {it.parent: json.loads(it.read_text()) for it in files}


def beside_peers(tables: dict[str, dict[str, Any]]) -> list[Figure]:
    figures = []
    for peer, label in (("autogluon", "AutoGluon's"), ("extra_trees", "ExtraTrees'")):
        ratios = {it.name: tables[it.name]["mae"] / own[peer] for it, own in peers().items()}
        worst, aimed = max(ratios, key=ratios.__getitem__), peer == "autogluon"
        what = f"MAE over {label}, on {len(ratios)} tables"
        mean = geometric_mean(ratios.values())
        figures += [
            Figure(f"{what}: geometric mean", mean, goal="at most 0.92, aiming for 0.85" * aimed),
            Figure(f"{what}: median", median(ratios.values())),
            Figure(f"{what}: at worst ({worst})", ratios[worst], goal="at most 1.1" * aimed),
        ]
    return figures


def given_runs(tables: dict[str, dict[str, Any]]) -> list[Figure]:
    figures = []
    for count in COUNTS:
        given = {
            n: it["given"][str(count)] for n, it in tables.items() if str(count) in it["given"]
        }
        ratios = {name: it["mae"] / it["mae_without"] for name, it in given.items()}
        worst, aimed = max(ratios, key=ratios.__getitem__), count == 3
        what = f"{count} given, on {len(given)} tables"
        figures += [
            Figure(
                f"{what}: share of the error left, geometric mean",
                geometric_mean(ratios.values()),
                goal="at most 0.70" * aimed,
            ),
            Figure(f"{what}: at worst ({worst})", ratios[worst], goal="at most 1.03" * aimed),
            Figure(
                f"{what}: those whose intervals then cover 85 to 95%",
                sum(0.85 <= it["coverage"] <= 0.95 for it in given.values()),
            ),
        ]
    return figures


def other_compilation() -> Figure:
    known = public_snapshot("hydrides", "hydrides/Sandia_Hydride_Database_final.csv")
    later = public_snapshot("hydrides", "hydrides/ML-HYDPARK_v0.0.5.csv").rows
    later = later.join(known.rows, "composition", "anti")
    unnamed = replace(known, rows=known.rows.with_columns(reference=pl.lit(None, pl.String)))
    covered = []
    for snapshot in (known, unnamed):
        found = assess(train(snapshot), later.select("composition"))
        covered.append(
            100 * later["ln_p_25c"].is_between(found["lower"], found["upper"]).sum() / later.height
        )
    what = f"Of {later.height} hydrides from another compilation, inside their 90% interval"
    return Figure(what, covered[0], "%", covered[1], "no paper left out", "85 to 95")


def measure() -> list[Figure]:
    tables = {it.name: unseen_scores(tidy_snapshot(it / "tidy.csv")) for it in peers()}
    coverage = {name: 100 * it["coverage"] for name, it in tables.items()}
    lowest = min(coverage, key=coverage.__getitem__)
    return [
        *beside_peers(tables),
        *given_runs(tables),
        Figure(
            f"Of {len(tables)} tables, those whose 90% intervals cover 85 to 95% of the rows",
            sum(85 <= it <= 95 for it in coverage.values()),
            goal="at least 14",
        ),
        Figure(f"The lowest coverage ({lowest})", coverage[lowest], "%"),
        other_compilation(),
    ]
