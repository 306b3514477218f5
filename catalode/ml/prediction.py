"""Predictions with their intervals and domain verdicts, for features or for the rows of a file."""

import polars as pl

from catalode.mapping.parsed_file import ReadOptions
from catalode.mapping.prediction_rows import read_new_rows
from catalode.ml.features.encoder import COMPOSITIONS, ROWS_AT_ONCE
from catalode.ml.trained import Trained
from catalode.ml.uncertainty.intervals import doubts_of, errors_of
from catalode.readers import Readable
from catalode.util.progress import note

_LISTED = 3


def assess(model: Trained, features: pl.DataFrame) -> pl.DataFrame:
    """Each row's prediction, 90% interval, domain verdict and nearest training records."""
    predictor, parts = model.predictor, []
    errors = errors_of(model.data.y, model.out_of_fold["grouped"].to_numpy(), predictor.link)
    about = _about_training_rows(model)
    for start in range(0, max(features.height, 1), ROWS_AT_ONCE):
        rows = features.slice(start, ROWS_AT_ONCE)
        matrix = predictor.encoder.encode(rows)
        prediction, disagreement, factor = model.of_encoded(matrix)
        distance, places = model.domain.neighbours(matrix)
        doubts = doubts_of(distance, disagreement, errors[places])
        lower, upper = model.intervals.around(prediction, doubts, predictor.link, factor)
        far = pl.when(pl.Series(distance > model.reach)).then(pl.lit("far from every training row"))
        reason = pl.coalesce(model.domain.reasons(rows), far)
        nearest = (
            pl.concat_str(map(it.gather, places.T[:_LISTED]), separator=" | ") for it in about
        )
        parts.append(
            pl.DataFrame({"prediction": prediction, "lower": lower, "upper": upper})
            .with_columns(in_domain=reason.is_null(), domain_reason=reason, distance=distance)
            .with_columns(nearest)
        )
    return pl.concat(parts)


def predict_source(model: Trained, source: Readable, options: ReadOptions) -> pl.DataFrame:
    """One row out for each row in. A row that cannot be read gets nulls, and the reason."""
    rows = read_new_rows(model.task, source, options)
    problem = pl.coalesce(pl.lit(rows.problems), pl.lit(_forgotten(model, rows.absent), pl.String))
    results = assess(model, rows.features).select(pl.when(~rows.hopeless).then(pl.all()))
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


def _about_training_rows(model: Trained) -> pl.DataFrame:
    """What to tell of a training row that is among the nearest."""
    alloys = [it.name for it in model.task.features if it.type in COMPOSITIONS]
    label = pl.coalesce(*alloys[:1], pl.format("record {}", "record_id"))
    value = pl.col(model.task.target.name).round_sig_figs(4)
    return model.snapshot.rows.select(
        nearest_records=pl.col("record_id").cast(pl.String),
        nearest_measured=pl.format("{}: {}", label, value),
        nearest_papers=pl.col("reference").fill_null("(none)"),
    )


def _forgotten(model: Trained, absent: list[str]) -> str | None:
    """A column that nearly all training rows had is likelier misnamed than unknown."""
    inputs, optional = model.snapshot.inputs, model.task.definition.optional
    usual = [name for name in absent if inputs[name].count() >= 0.9 * inputs.height]
    if spared := ", ".join(name for name in usual if name in optional):
        note(f"No column gives {spared}, so the predictions are for what is usual in training.")
    if not (needed := ", ".join(name for name in usual if name not in optional)):
        return None
    note(f"Warning: No column gives {needed}, which most training rows had. Check the headers.")
    return f"no column gives {needed}"
