"""Predictions for the rows of a file, beside the file's own columns."""

import polars as pl

from catalode.mapping.parsed_file import ReadOptions
from catalode.mapping.prediction_rows import read_new_rows
from catalode.ml.model import Model
from catalode.readers import Readable
from catalode.util.progress import note


def predict(model: Model, source: Readable, options: ReadOptions) -> pl.DataFrame:
    """One row out for each row in. A row that cannot be read gets nulls, and the reason."""
    rows = read_new_rows(model.task, source, options)
    problem = pl.coalesce(pl.lit(rows.problems), pl.lit(_forgotten(model, rows.absent), pl.String))
    results = model.assess(rows.features).select(pl.when(~rows.hopeless).then(pl.all()))
    results = results.with_columns(
        pl.col("in_domain") & problem.is_null(), domain_reason=pl.coalesce(problem, "domain_reason")
    )
    if model.caveats:
        results = results.with_columns(caveats=pl.lit(" ".join(model.caveats)))
    taken = {*results.columns, *rows.cells.columns}
    names = {}
    for name in set(results.columns).intersection(rows.cells.columns):
        names[name] = name
        while names[name] in taken:
            names[name] = f"input_{names[name]}"
    return rows.cells.rename(names).hstack(results)


def _forgotten(model: Model, absent: list[str]) -> str | None:
    """A column that nearly all training rows had is likelier misnamed than unknown."""
    inputs = model.snapshot.inputs
    usual = ", ".join(name for name in absent if inputs[name].count() >= 0.9 * inputs.height)
    if not usual:
        return None
    note(f"Warning: No column gives {usual}, which most training rows had. Check the headers.")
    return f"no column gives {usual}"
