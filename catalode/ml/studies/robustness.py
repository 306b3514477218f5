"""Whether a score is owed to chance: of the target's order, or of the seed."""

from typing import Any

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.ml.dataset import Folds
from catalode.ml.evaluation.cross_validate import fitter, validate
from catalode.ml.recipe import ModelChoice
from catalode.ml.studies.study import Rows, Study, named, on, subject
from catalode.ml.training.train import has_skill
from catalode.util.progress import track

_LIMIT = 1.96


def scramble(
    source: Rows,
    model: ModelChoice = None,
    folds: Folds = "grouped",
    seed: int = 0,
    repeats: int = 20,
) -> Study:
    """y-scrambling: score the model on the true target, and then on `repeats` shuffles of it."""
    if repeats < 1:
        raise CatalodeError("y-scrambling needs at least one shuffle.")
    data, recipe = subject(source, model)
    fold_of, random = data.folds(folds), np.random.default_rng(seed)
    rows = []
    for shuffle in track(range(repeats + 1), "Scrambling", repeats + 1):
        each = data.with_target(random.permutation(data.y)) if shuffle else data
        (result,) = validate(each, [(fitter(each, recipe, seed), fold_of)])
        rows.append({"shuffle": shuffle} | result.scores | {"beats_baseline": has_skill(result)})
    table = pl.DataFrame(rows)
    true, shuffled = rows[0], table[1:]
    figures: dict[str, Any] = {
        "mae": true["mae"],
        "r2": true["r2"],
        "shuffled_mae": shuffled["mae"].mean(),
        "shuffled_r2": shuffled["r2"].mean(),
        "p_value": (table["mae"] <= true["mae"]).mean(),
        "false_claims": shuffled["beats_baseline"].sum(),
    }
    verdict = (
        "The MAE {on} is {mae:.3g} (R² {r2:.2f}), against {shuffled_mae:.3g} "
        "(R² {shuffled_r2:.2f}) with the target shuffled: p = {p_value:.2g}. "
        "{false_claims} of {repeats} shuffles beat the baseline."
    ).format(on=on(folds), repeats=repeats, **figures)
    return Study("scramble", data.target, verdict, table, figures)


def seed_agreement(
    source: Rows,
    model: ModelChoice = None,
    folds: Folds = "grouped",
    seed: int = 0,
    repeats: int = 2,
) -> Study:
    """Bland-Altman agreement of out-of-fold predictions, each later seed against the first."""
    if repeats < 2:
        raise CatalodeError("Agreement is between two seeds or more.")
    data, recipe = subject(source, model)
    fold_of, seeds = data.folds(folds), range(seed, seed + repeats)
    results = validate(data, [(fitter(data, recipe, it), fold_of) for it in seeds], "Refitting")
    table = pl.DataFrame([{"seed": s} | it.scores for s, it in zip(seeds, results, strict=True)])
    first = results[0].predictions
    pairs = pl.concat(
        named(data, _pair(first, other.predictions)).with_columns(seed=later)
        for later, other in zip(seeds[1:], results[1:], strict=True)
    ).filter(pl.col("mean").is_not_nan())
    differences, mae = pairs["difference"].to_numpy(), results[0].scores["mae"]
    bias, reach = float(differences.mean()), _LIMIT * float(differences.std(ddof=1))
    figures = {"bias": bias, "lower": bias - reach, "upper": bias + reach, "mae": mae}
    verdict = (
        "Another seed moves a prediction by {bias:+.2g} on average, with 95% limits of agreement "
        "from {lower:+.3g} to {upper:+.3g}. The MAE {on} is {mae:.3g}."
    ).format(on=on(folds), **figures)
    if not differences.any():
        verdict = f"{recipe.label} gives the same predictions whatever the seed."
    return Study("seeds", data.target, verdict, table, figures, {"pairs": pairs})


def _pair(first: np.ndarray, second: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame({"mean": (first + second) / 2, "difference": second - first})
