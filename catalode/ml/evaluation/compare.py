"""Models ranked on the same folds, with the uncertainty of each difference."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from catalode.ml.dataset import Dataset, Folds
from catalode.ml.evaluation.cross_validate import Contender, is_estimator, validate_each
from catalode.ml.graphs.settings import Settings
from catalode.ml.recipe import MODELS, Recipe
from catalode.ml.training.train import check_learnable, has_skill
from catalode.snapshot.snapshot import Snapshot
from catalode.util.arguments import listed
from catalode.util.progress import note

if TYPE_CHECKING:
    from catalode.ml.graphs.structures import Geometries

Contenders: TypeAlias = "Contender | Sequence[Contender] | Mapping[str, Contender]"

_STANDALONE = [name for name in MODELS if name != "local"]


def compare(
    source: Snapshot | Dataset,
    models: Contenders = None,
    folds: Folds = "grouped",
    seed: int = 0,
    geometries: Geometries | None = None,
) -> pl.DataFrame:
    """A row for each model and for the baseline, best first. By default, all but graph networks.

    A model may be any scikit-learn regressor, and a dict gives each a label of your own.
    `behind` is a model's MAE less the best one's, and `margin` half the width of that difference's
    95% interval. Both models met the same rows, and whole groups are the independent cases.

    With the graph network `cgcnn` or `ogcnn` among them, the models take turns, and `seconds` is
    the wall time of each one's folds. Stored structures come from `geometries`, as `Store.compare`
    gives it.
    """
    data = Dataset.of(source)
    named = _named(data, models)
    check_learnable(data, data.recipe)
    on_features = {name: it for name, it in named.items() if not Settings.asked_by(it)}
    for name, model in on_features.items():
        if not is_estimator(model) and (hindsight := data.choose(model).hindsight):
            note(f"Warning: {name}: {hindsight}")
    results, seconds = {}, {}
    if len(on_features) == len(named):
        results = dict(zip(named, validate_each(data, [*named.values()], folds, seed), strict=True))
    else:
        from catalode.ml.graphs.contest import validate_in_turn

        for name, result, took in validate_in_turn(data, named, folds, seed, geometries):
            results[name], seconds[name] = result, took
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
        timing = {"seconds": seconds.get(name)} if seconds else {}
        rows.append({"model": name} | result.scores | difference | verdicts | timing)
    return pl.DataFrame(rows).sort("mae", maintain_order=True)


def _named(data: Dataset, models: Contenders) -> dict[str, Contender]:
    """A dict holds a model under each label, unless it is one recipe."""
    if isinstance(models, Mapping) and not models.keys() <= Recipe.model_fields.keys():
        return dict(models)
    named: dict[str, Contender] = {}
    for model in ([] if models is None else listed(models)) or _STANDALONE:
        label = _label(data, model)
        named[f"{label} #{len(named) + 1}" if label in named else label] = model
    return named


def _label(data: Dataset, model: Contender) -> str:
    if is_estimator(model) or isinstance(model, dict) or str(model).endswith(".toml"):
        return " ".join(str(model).split())
    network = Settings.asked_by(model)
    return network.name if network else data.recipe.choose(model).label
