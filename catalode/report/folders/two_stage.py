"""The tables and plots that `two-stage` writes."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from catalode.mapping.prediction_rows import NewRows
from catalode.ml.two_stage.attribution import explain_outcomes
from catalode.ml.two_stage.nested import BASELINE, Comparison
from catalode.report.folders.write import write_folder
from catalode.report.plots.colours import BLUE, GREY, ORANGE
from catalode.report.plots.explanation import beeswarm
from catalode.report.plots.style import label, panels


def write_comparison(comparison: Comparison, out: str | Path, new: NewRows | None = None) -> None:
    simulated = comparison.study.snapshot.simulated
    caveats = ["These results are of simulated data."] if simulated else []
    write_folder(out, "scores.csv", _contents(comparison, new), caveats)


def _contents(
    comparison: Comparison, new: NewRows | None
) -> Iterator[tuple[str, pl.DataFrame | Figure]]:
    yield "scores", comparison.scores
    yield "scores", _plot_scores(comparison)
    yield "predictions", comparison.predictions
    for strategy, explanation in explain_outcomes(comparison):
        target, figure = explanation.target.name, beeswarm(explanation, most=20)
        figure.suptitle(strategy)
        yield f"shap_{target}", figure
        yield f"shap_{target}", explanation.to_frame().with_columns(strategy=pl.lit(strategy))
        yield f"importance_{target}", explanation.importance().drop("feature")
    if new is not None:
        usable = pl.when(new.problems.is_null())
        predicted = comparison.predict(new.features).select(usable.then(pl.all()).name.keep())
        yield "new_recipes", new.values.with_columns(*predicted, problem=new.problems)


def _plot_scores(comparison: Comparison) -> Figure:
    targets = comparison.study.outcomes
    figure, axes = panels(rows=len(targets), size=(7.5, 2.9))
    for target, panel in zip(targets, axes, strict=True):
        scores = comparison.scores.filter(target=target)
        mean = scores.filter(strategy=BASELINE)["mse"].item()
        for needs, colour in (("recipe", BLUE), ("measurements", ORANGE)):
            part = scores.filter(pl.col("strategy") != BASELINE, needs=needs)
            if part.height:
                name = f"needs the {needs}"
                panel.barh(
                    part["strategy"], part["mse"], xerr=part["mse_error"], color=colour, label=name
                )
        panel.axvline(mean, color=GREY, linestyle="--", label="training mean")
        panel.invert_yaxis()
        panel.set_xlim(left=0)
        panel.set_xlabel(label(f"Held-out mean squared error of {target}, ± its standard error"))
    figure.legend(
        *axes[0].get_legend_handles_labels(), frameon=False, ncols=3, loc="outside upper center"
    )
    return figure
