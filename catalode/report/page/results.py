"""The sections of a model, a screen and a campaign."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from catalode.errors import CatalodeError
from catalode.ml.explain.explainer import Explainer
from catalode.ml.explain.sampled_shap import some
from catalode.readers import read
from catalode.report import scores
from catalode.report.page.blocks import PageBlock, Section, picture, table
from catalode.report.plots.explanation import beeswarm
from catalode.report.plots.intervals import interval_coverage
from catalode.report.plots.parity import parity
from catalode.report.plots.search import best_candidates, screen_figure
from catalode.report.plots.style import label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from catalode.ml.model import Model
    from catalode.ml.search.screening import Screen

_EXPLAINED_ROWS = 150


def model_section(model: Model) -> Section:
    target, snapshot = model.task.target, model.snapshot
    kept = model.data.kept()
    explanation = Explainer.of(model).explain(
        model.data.features[kept[some(len(kept), _EXPLAINED_ROWS)]]
    )
    return Section(
        "model",
        f"{model.task.name}: {target.name}",
        f"{model.recipe.label.capitalize()} on snapshot {snapshot.id}, "
        f"grouped by {snapshot.grouping}.",
        scores.figures(model),
        [
            table("Scores", scores.by_folds(model), " ".join(scores.in_words(model))),
            picture("Predicted against measured", parity(model.out_of_fold, target), scores.PARITY),
            table("With a few runs of your own", scores.with_given_runs(model), scores.GIVEN),
            picture("Interval coverage", interval_coverage(model.out_of_fold, target)),
            picture(
                "What drives it",
                beeswarm(explanation),
                scores.about_shap(model, len(explanation), explanation.method),
            ),
        ],
        model.caveats,
    )


def screen_section(screen: Screen) -> Section:
    title = "Pareto front" if len(screen.objectives) > 1 else "The best"
    summary = f"{screen.strategy.capitalize()} search of {screen.evaluated:,} candidates."
    return _candidates(
        screen.problem.models[0], screen.candidates, summary, picture(title, screen_figure(screen))
    )


def listed_candidates(model: Model, path: Path) -> Section:
    """A file that `screen` wrote with this model."""
    cells = read(path, header_row=1).frame
    if not {"prediction", "in_domain"} <= set(cells.columns):
        raise CatalodeError(
            f"{path} has no columns prediction and in_domain: `screen` writes those."
        )
    candidates = pl.read_csv(cells.write_csv().encode(), infer_schema_length=None)
    target = model.task.target
    before = candidates.columns[: candidates.columns.index("prediction")]
    varied = [it for it in before if it != "rank" and candidates[it].n_unique() > 1][:4] or before[
        :1
    ]
    figure = best_candidates(candidates, varied, "prediction", label(target.name, target.unit))
    return _candidates(model, candidates, f"From {path.name}.", picture("The best", figure))


def campaign_section(
    name: str,
    objective: str,
    rounds: pl.DataFrame,
    experiments: pl.DataFrame,
    progress: Figure | None,
) -> Section:
    counts = {state: rounds[state].sum() for state in ("done", "failed", "pending")}
    return Section(
        "campaign",
        name,
        f"A result is the measured {objective}.",
        {"rounds": rounds.height, **counts},
        [
            picture("Progress", progress) if progress else None,
            table("Rounds", rounds),
            table("Experiments", experiments),
        ],
    )


def _candidates(model: Model, candidates: pl.DataFrame, summary: str, plot: PageBlock) -> Section:
    facts = {"candidates listed": candidates.height, "in domain": candidates["in_domain"].sum()}
    rows = candidates.drop("distance", "nearest_records", "nearest_papers", strict=False)
    return Section(
        "screen",
        f"{model.task.name}: candidates",
        summary,
        facts,
        [plot, table("Candidates", rows, scores.RANKING)],
        model.caveats,
    )
