"""Learning curves: the error as the training rows grow."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.ml import parallel
from catalode.ml.dataset import Dataset, Folds
from catalode.ml.evaluation.cross_validate import Fitter, Validation, fitter
from catalode.ml.evaluation.folds import splits
from catalode.ml.recipe import ModelChoice
from catalode.ml.studies.study import Rows, Study, against, on, subject

_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
_FEWEST = 5
_TRAINING_ROWS_SCORED = 500


def learning_curve(
    source: Rows,
    model: ModelChoice = None,
    folds: Folds = "grouped",
    seed: int = 0,
    sizes: Sequence[int] = (),
) -> Study:
    """Score fits to `sizes` of each fold's training rows. Every size is tested on the same rows.

    A larger sample holds the smaller ones. Unless the folds are random it grows by whole groups,
    as a database grows by papers.
    """
    data, recipe = subject(source, model)
    fold_of = data.folds(folds)
    pairs = list(splits(fold_of))
    whole = max(len(train) for train, _ in pairs)
    if sizes and min(sizes) < _FEWEST:
        raise CatalodeError(f"A size is a number of training rows, and at least {_FEWEST}.")
    wanted = sizes or [max(round(share * whole), _FEWEST) for share in _SHARES]
    steps = sorted({min(size, whole) for size in wanted})

    random = np.random.default_rng(seed)
    turn = random.random(len(data))
    if not (isinstance(folds, str) and folds == "random"):
        turn += random.permutation(data.groups.max() + 1)[data.groups]
    jobs = [
        (np.sort(train[np.argsort(turn[train])[:size]]), test)
        for size in steps
        for train, test in pairs
    ]
    fits = parallel.run(partial(_fit, data, fitter(data, recipe, seed)), jobs, "Learning curve")

    rows, results = [], []
    for start in range(0, len(jobs), len(pairs)):
        batch = slice(start, start + len(pairs))
        result = Validation(data.y, data.groups, fold_of, *np.full((3, len(data)), np.nan))
        for (train, test), (predicted, _) in zip(jobs[batch], fits[batch], strict=True):
            result.predictions[test], result.baseline[test] = predicted, np.median(data.y[train])
        results.append(result)
        rows.append(
            {
                "rows": round(np.mean([len(train) for train, _ in jobs[batch]])),
                "mae": result.mae.value,
                "mae_error": result.mae.error,
                "baseline_mae": result.baseline_scores["mae"],
                "training_mae": float(np.mean([fitted for _, fitted in fits[batch]])),
            }
        )
    last = rows[-1]
    verdict = (
        f"With {last['rows']:,} rows, {recipe.label} has an MAE of {last['mae']:.3g} {on(folds)}."
    )
    study = Study("learning", data.target, verdict, pl.DataFrame(rows), {"model": recipe.label})
    if len(rows) == 1:
        return study
    step = against(results[-1], results[-2])
    trends = {"better": "more data should help", "worse": "the added rows did harm"}
    trend = trends.get(step["effect"], "no clear gain")
    return replace(
        study,
        verdict=f"{verdict} The step from {rows[-2]['rows']:,} rows changed it by "
        f"{step['change']:+.2g} ± {step['margin']:.2g}: {trend}.",
    )


def _fit(data: Dataset, fit: Fitter, job: tuple[np.ndarray, ...]) -> tuple[np.ndarray, float]:
    """The predictions for the test rows, and the MAE on the training rows."""
    train, test = job
    predictor, seen = fit(train), train[:: 1 + len(train) // _TRAINING_ROWS_SCORED]
    fitted = abs(predictor.estimate(data.features[seen]) - data.y[seen]).mean()
    return predictor.estimate(data.features[test]), float(fitted)
