"""A model's scores in a chemist's words, for the report and the workbench alike."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

if TYPE_CHECKING:
    from catalode.ml.model import Model

PARITY = "Each row is predicted by a model that never saw it."
GIVEN = (
    "A few measured runs from one rig adjust the predictions to that rig. This is the error on "
    "the rest of an unseen group, once so many of its rows were given."
)
SHAP = "A SHAP value is how far one input moves a prediction from the model's average."
RANKING = "The best first. Those outside the model's domain come last."


def amount(value: float, unit: str | None) -> str:
    """Three figures, which is all that an error or a prediction can bear."""
    rounded = float(f"{value:.3g}")
    text = f"{rounded:,.0f}" if 1e3 <= abs(rounded) < 1e7 else f"{rounded:.3g}"
    return f"{text} {unit}" if unit else text


def figures(model: Model) -> dict[str, str | int]:
    scores, unit, rows = model.scores, model.task.target.unit, model.snapshot.rows
    return {
        "MAE on unseen groups": amount(scores["grouped"]["mae"], unit),
        "MAE of the baseline": amount(scores["baseline"]["grouped"]["mae"], unit),
        "MAE on random folds": amount(scores["random"]["mae"], unit),
        "within the 90% interval": f"{scores['intervals']['coverage']:.0%}",
        "rows": rows.height,
        "groups": rows["group"].n_unique(),
    }


def in_words(model: Model) -> list[str]:
    scores, unit = model.scores, model.task.target.unit
    grouped, random = (amount(scores[kind]["mae"], unit) for kind in ("grouped", "random"))
    baseline, intervals = scores["baseline"]["grouped"]["mae"], scores["intervals"]
    grouping = model.snapshot.grouping
    # Groups of equal rows say nothing of another paper or rig.
    new = "a new recipe from the same source" if grouping.startswith("equal ") else "new work"
    sentences = [
        f"Expect predictions for {new} to be off by {grouped} on average. That is the mean "
        f"absolute error (MAE) with whole groups ({grouping}) left out of training.",
        f"The baseline, which always says the median, is off by {amount(baseline, unit)}.",
        "With rows left out at random, so that others of their group are known, the model is off "
        f"by {random}.",
        f"The 90% intervals held {intervals['coverage']:.0%} of the measurements of unseen groups, "
        f"and were typically {amount(intervals['median_width'], unit)} wide.",
    ]
    if floor := scores["noise_floor"]:
        least = amount(floor["mae"], unit)
        sentences.append(f"For comparison, the scatter among replicates alone amounts to {least}.")
    return sentences


def by_folds(model: Model) -> pl.DataFrame:
    scores = model.scores
    return pl.DataFrame(
        {
            "folds": kind,
            "MAE": scores[kind]["mae"],
            "baseline MAE": scores["baseline"][kind]["mae"],
            "noise floor": (scores["noise_floor"] or {}).get("mae"),
            "RMSE": scores[kind]["rmse"],
            "R²": scores[kind]["r2"],
        }
        for kind in ("grouped", "random")
    )


def with_given_runs(model: Model) -> pl.DataFrame:
    """Empty where the groups are too small to try it on."""
    return pl.DataFrame(
        {
            "runs given": int(count),
            "MAE": it["mae"],
            "MAE without them": it["mae_without"],
            "within the 90% interval (%)": round(100 * it["coverage"]),
            "groups tried": it["groups"],
        }
        for count, it in (model.scores.get("given") or {}).items()
    )


def errors(model: Model) -> pl.DataFrame:
    """Each training row as it was predicted with its group left out, the worst first."""
    snapshot, columns = model.snapshot, model.task.collection.columns
    formulas = [it for it in model.task.inputs if columns[it].type == "formula"]
    rows = model.out_of_fold.select(
        "record_id",
        *(snapshot.inputs[name] for name in formulas if snapshot.inputs[name].count()),
        "measured",
        predicted="grouped",
        error=pl.col("grouped") - pl.col("measured"),
        lower="lower",
        upper="upper",
        reference=snapshot.rows["reference"],
    )
    return rows.sort(pl.col("error").abs().fill_nan(None), descending=True, nulls_last=True)


def about_shap(model: Model, rows: int, method: str) -> str:
    """What is sampled in the SHAP values of `rows` training rows, found by this `method`."""
    every = model.snapshot.data.height
    some = f"a sample of {rows:,} of the" if rows < every else "all"
    return f"{SHAP} These are of {some} {every:,} training rows. {method}"


def long_tailed(values: np.ndarray) -> bool:
    """Whether a parity plot of these needs logarithmic axes."""
    return bool(np.nanmin(values) > 0 and np.nanmax(values) > 10 * np.nanmedian(values))
