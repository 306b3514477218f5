"""Measured runs from a user's file, read as the rows to predict are."""

from dataclasses import replace

import polars as pl

from catalode.errors import CatalodeError
from catalode.mapping.parsed_file import ReadOptions
from catalode.mapping.prediction_rows import read_new_rows
from catalode.ml.given.effects import MOST_RUNS
from catalode.ml.trained import Trained
from catalode.readers import Readable
from catalode.util.progress import note

_LISTED = 5


class Unmeasured(CatalodeError):
    """The runs do not report a model's target."""


def for_runs(options: ReadOptions) -> ReadOptions:
    """Those options of a file to predict that say how its author writes, and not where."""
    return ReadOptions(
        mapping=options.mapping,
        decimal=options.decimal,
        units=options.units,
        encoding=options.encoding,
    )


def read_runs(model: Trained, source: Readable, options: ReadOptions) -> pl.DataFrame:
    """The features and the target of each run that can be used. The user is told of the others."""
    task, target, predictor = model.task, model.task.target.name, model.predictor
    rows = read_new_rows(replace(task, reads=[*task.reads, target]), source, options)
    where = rows.table.where()
    if rows.values[target].is_null().all() and not rows.problems.count():
        raise Unmeasured(f"{where} gives no {target}, the result that given runs need.")
    idle = pl.Series(predictor.share(predictor.encoder.encode(rows.features)) == 0)
    needed = " or ".join(onset.feature for onset in predictor.onsets)
    measured = rows.values[target].cast(pl.Float64)
    faults = rows.values.select(
        "source_row",
        fault=pl.when(rows.hopeless | measured.is_null())
        .then(rows.problems.fill_null(f"It has no {target}."))
        .when(idle)
        .then(pl.lit(f"Its {needed} is zero, so it says nothing of the rig.")),
    )
    runs = rows.features.with_columns(measured).filter(faults["fault"].is_null())
    lines = [f"row {row}: {fault}" for row, fault in faults.drop_nulls("fault").rows()]
    if runs.is_empty():
        raise CatalodeError(" ".join([f"{where} gives no measured run.", *lines[:1]]))
    if runs.height > MOST_RUNS:
        raise CatalodeError(
            f"{where} has {runs.height:,} runs, and at most {MOST_RUNS} can be given. Ingest them "
            "and train on them, or transfer the model to them with `train --from`."
        )
    if lines:
        heading = f"Warning: {len(lines)} of the runs in {where} are left out."
        note("\n  ".join([heading, *lines[:_LISTED]]))
    return runs
