"""Models ranked on the same folds, with the uncertainty of each difference."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import polars as pl

from catalode.ml.dataset import Dataset, Folds
from catalode.ml.evaluation.cross_validate import Contender, is_estimator, validate_each
from catalode.ml.recipe import MODELS, Recipe
from catalode.ml.training.train import check_learnable, has_skill
from catalode.snapshot.snapshot import Snapshot
from catalode.util.arguments import listed
from catalode.util.progress import note

Contenders: TypeAlias = "Contender | Sequence[Contender] | Mapping[str, Contender]"

_STANDALONE = [name for name in MODELS if name != "local"]


def compare(
    source: Snapshot | Dataset,
    models: Contenders = None,
    folds: Folds = "grouped",
    seed: int = 0,
) -> pl.DataFrame:
    """A row for each model and for the baseline, best first. By default, every model.

    A model may be any scikit-learn regressor, and a dict gives each a label of your own.
    `behind` is a model's MAE less the best one's, and `margin` half the width of that difference's
    95% interval. Both models met the same rows, and whole groups are the independent cases.
    """
    data = Dataset.of(source)
    named = _named(data, models)
    check_learnable(data, data.recipe)
    for name, model in named.items():
        if not is_estimator(model) and (hindsight := data.recipe.choose(model).hindsight):
            note(f"Warning: {name}: {hindsight}")
    results = dict(zip(named, validate_each(data, [*named.values()], folds, seed), strict=True))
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


def _named(data: Dataset, models: Contenders) -> dict[str, Contender]:
    """A dict holds a model under each label, unless it is one recipe."""
    if isinstance(models, Mapping) and not models.keys() <= Recipe.model_fields.keys():
        return dict(models)
    named: dict[str, Contender] = {}
    for model in ([] if models is None else listed(models)) or _STANDALONE:
        spelt_out = is_estimator(model) or isinstance(model, dict) or str(model).endswith(".toml")
        label = " ".join(str(model).split()) if spelt_out else data.recipe.choose(model).label
        named[f"{label} #{len(named) + 1}" if label in named else label] = model
    return named
