"""Models ranked on the same folds, with the uncertainty of each difference."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import polars as pl

from catalode.ml.dataset import Dataset, Folds
from catalode.ml.evaluation.cross_validate import fitter, validate
from catalode.ml.recipe import MODELS, ModelChoice
from catalode.ml.training.train import check_learnable, has_skill
from catalode.util.arguments import listed
from catalode.util.progress import note

if TYPE_CHECKING:
    from catalode.snapshot.snapshot import Snapshot

_STANDALONE = [name for name in MODELS if name != "local"]


def compare(
    source: Snapshot | Dataset,
    models: Sequence[ModelChoice] | Mapping[str, ModelChoice] | ModelChoice = None,
    folds: Folds = "grouped",
    seed: int = 0,
) -> pl.DataFrame:
    """A row for each model and for the baseline, best first. By default, every model.

    `behind` is a model's MAE less the best one's, and `margin` half the width of that difference's
    95% interval. Both models met the same rows, and whole groups are the independent cases.
    """
    data = Dataset.of(source)
    if not isinstance(models, Mapping):
        models = {_label(data, model): model for model in listed(models or _STANDALONE)}
    check_learnable(data, data.recipe)
    for name, model in models.items():
        if hindsight := data.recipe.choose(model).hindsight:
            note(f"Warning: {name}: {hindsight}")
    shared = data.folds(folds)
    runs = [(fitter(data, model, seed), shared) for model in models.values()]
    results = dict(zip(models, validate(data, runs, "Comparing"), strict=True))
    results["baseline (median)"] = next(iter(results.values())).of_baseline()
    best = min(results.values(), key=lambda result: result.scores["mae"])
    rows = []
    for name, result in results.items():
        gain = best.gain_over(result.predictions)
        difference = {"behind": gain.value, "margin": gain.margin()}
        verdicts = {
            "clearly_worse": gain.value > gain.margin(),
            "beats_baseline": has_skill(result),
        }
        rows.append({"model": name} | result.scores | difference | verdicts)
    return pl.DataFrame(rows).sort("mae", maintain_order=True)


def _label(data: Dataset, model: ModelChoice) -> str:
    recipe = data.recipe.choose(model)
    return str(model) if isinstance(model, dict) or str(model).endswith(".toml") else recipe.label
