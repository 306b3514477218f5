"""`train`: fit a model to a snapshot, score it honestly, and calibrate its intervals."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.ml.dataset import FOLDS, Dataset
from catalode.ml.evaluation.cross_validate import Fitter, Validation, fitter, validate
from catalode.ml.evaluation.folds import codes
from catalode.ml.evaluation.metrics import merged_noise_floor, noise_floor
from catalode.ml.features.encoder import numbers
from catalode.ml.features.scaler import varying
from catalode.ml.given.rehearsal import Rehearsal
from catalode.ml.model import Model
from catalode.ml.parallel import one_thread
from catalode.ml.predictor import Predictor
from catalode.ml.recipe import ModelChoice, Recipe
from catalode.ml.training.fit import fit_rows
from catalode.ml.training.transfer import transfer_fitter
from catalode.ml.uncertainty.calibration import Calibration, paper_folds, papers_of
from catalode.ml.uncertainty.domain import Domain
from catalode.snapshot.snapshot import Snapshot
from catalode.util.arguments import Names, listed

KINDS = ("random", "grouped")
_BY_PAPER = ("calibration", "papers")
_LISTED = "the folds of"
FEWEST_ROWS, _FEWEST_REPLICATES = 5, 10
# A model has skill if, with 95% confidence, it is better than the baseline by this share or more.
_LEAST_GAIN = 0.01


def fit(
    snapshot: Snapshot | Dataset,
    model: ModelChoice = None,
    rows: np.ndarray | None = None,
    seed: int = 0,
) -> Predictor:
    """A predictor fitted to the rows at the places `rows`, or to all, with no scoring.

    To fit many times, pass `Dataset.of(snapshot)`, which keeps its encoding.
    """
    data = Dataset.of(snapshot)
    return fit_rows(data, data.choose(model), rows, seed)


def train(
    snapshot: Snapshot,
    model: ModelChoice = None,
    budget: float | None = None,
    seed: int = 0,
    base: Model | None = None,
    repeats: int = 1,
    leave_out: Names = (),
) -> Model:
    """Train `model`, by default the task's own, and score it on random and on grouped folds.

    `budget` is the seconds to spend on a search, and `base` a model to transfer from. `repeats`
    scores on that many draws of the folds. Each of `leave_out` is a column whose classes are left
    out in turn, or `leave-one-out`.
    """
    data, leave_out = Dataset.of(snapshot), listed(leave_out)
    recipe = data.choose(model)
    check_learnable(data, recipe)
    folds: dict[Any, np.ndarray] = {kind: data.folds(kind) for kind in (*KINDS, *leave_out)}
    folds |= {(kind, n): data.folds(kind, draw=n) for kind in KINDS for n in range(1, repeats)}
    if len(data) >= recipe.five_fold_rows and not snapshot.grouping.startswith(_LISTED):
        folds |= {key: each % (FOLDS // 2) for key, each in folds.items() if key not in leave_out}
    if base and budget:
        raise CatalodeError("A transfer has too few rows to search on. Give --from or --budget.")

    own = fitter(data, recipe, seed)
    scores: dict[str, Any] = {"hindsight": recipe.hindsight} if recipe.hindsight else {}
    runs: dict[Any, tuple[Fitter, np.ndarray]] = {key: (own, each) for key, each in folds.items()}
    if budget:
        from catalode.ml.training.tune import nested_search

        recipe, fitters, scores["search"] = nested_search(data, recipe, folds, budget, seed)
        runs = {key: (fitters[key], each) for key, each in folds.items()}
        own = fitter(data, recipe, seed)
    if base:
        alone, own = own, transfer_fitter(base, data, recipe, seed)
        runs = {key: (own, each) for key, each in folds.items()}
        runs |= {("alone", kind): (alone, folds[kind]) for kind in KINDS}
    if (papers := papers_of(data)) is not None:
        runs[_BY_PAPER] = own, paper_folds(papers)
    results = dict(zip(runs, validate(data, list(runs.values()), "Scoring"), strict=True))
    predictor = own(None)

    domain = Domain(data, recipe, predictor.encoder, data.kept())
    matrix, grouped = predictor.encoder.encode(data.features), results["grouped"]
    by_paper = None if papers is None else replace(results[_BY_PAPER], groups=papers)
    calibration = Calibration.of(grouped, by_paper, domain, matrix, predictor.link)
    scores = _scores(snapshot, data, recipe, results) | scores
    scores |= {"intervals": calibration.scores, "folds": len(np.unique(grouped.folds))}
    if repeats > 1:
        scores["repeated"] = {kind: _repeated(results, kind, repeats) for kind in KINDS}
    if leave_out:
        scores["left_out"] = {kind: _left_out(data, kind, results[kind]) for kind in leave_out}
    if base:
        scores["alone"] = {kind: _alone(results[kind], results["alone", kind]) for kind in KINDS}
    out_of_fold = snapshot.rows.select("record_id", "source_row", "group").with_columns(
        measured=data.y,
        **{kind: results[kind].predictions for kind in KINDS},
        baseline=grouped.baseline,
        lower=pl.Series(calibration.lower, nan_to_null=True),
        upper=pl.Series(calibration.upper, nan_to_null=True),
    )
    rehearsal = Rehearsal.of(out_of_fold, data, domain.place(matrix), predictor.link)
    with one_thread():
        scores |= {"given": rehearsal.scores(), "rank_correlation": rehearsal.rank_correlation()}
    intervals, reach = calibration.intervals, calibration.reach
    return Model(snapshot, recipe, seed, predictor, scores, out_of_fold, intervals, reach, base)


def check_learnable(data: Dataset, recipe: Recipe) -> None:
    target = data.target.name
    if len(data) < FEWEST_ROWS:
        raise CatalodeError(
            f"Only {len(data)} rows have a value of {target}. A model needs {FEWEST_ROWS} or more."
        )
    if not np.ptp(data.y):
        raise CatalodeError(f"{target} is {data.y[0]:g} in every row: there is nothing to learn.")
    if not varying(data.encoded(recipe.all_descriptors)[1]).any():
        raise CatalodeError(
            f"No feature ({', '.join(data.features.columns)}) differs between the rows, so "
            f"{target} cannot be learned from them. Add rows, or features to the task."
        )


def has_skill(validation: Validation) -> bool:
    gain = validation.gain_over(validation.baseline)
    return gain.value - gain.margin(0.9) > _LEAST_GAIN * validation.baseline_scores["mae"]


def _scores(
    snapshot: Snapshot, data: Dataset, recipe: Recipe, results: dict[Any, Validation]
) -> dict[str, Any]:
    return {
        **{k: results[k].scores | {"mae_error": results[k].mae.error} for k in KINDS},
        "baseline": {kind: results[kind].baseline_scores for kind in KINDS},
        "beats_baseline": has_skill(results["grouped"]),
        "noise_floor": _noise_floor(snapshot, data, recipe),
    }


def _noise_floor(snapshot: Snapshot, data: Dataset, recipe: Recipe) -> dict[str, float] | None:
    """From true replicates. Copies of one report are one measurement, and so are none."""
    distinct = snapshot.reports.is_first_distinct().to_numpy()
    floor = noise_floor(data.y[distinct], codes(snapshot.experiments)[distinct])
    if recipe.merged and not floor:
        floor = merged_noise_floor(*(numbers(data.column(name)) for name in recipe.merged))
    mae, rows = floor or (0.0, 0)
    # A few equal rows in a large table are more often unrecorded differences than replicates.
    return {"mae": mae, "rows": rows} if rows >= max(_FEWEST_REPLICATES, 0.02 * len(data)) else None


def _repeated(results: dict[Any, Validation], kind: str, repeats: int) -> dict[str, Any]:
    each = [results[key].scores["mae"] for key in (kind, *((kind, n) for n in range(1, repeats)))]
    return {"mae": float(np.mean(each)), "mae_sd": float(np.std(each, ddof=1)), "maes": each}


def _left_out(data: Dataset, kind: str, validation: Validation) -> dict[str, Any]:
    scores: dict[str, Any] = validation.scores | {"baseline_mae": validation.baseline_scores["mae"]}
    if kind != "leave-one-out":
        scores["classes"] = validation.by_fold(data.column(kind).cast(pl.String)).to_dicts()
    return scores


def _alone(transferred: Validation, alone: Validation) -> dict[str, float]:
    gain = transferred.gain_over(alone.predictions)
    return alone.scores | {"gain": gain.value, "gain_margin": gain.margin()}
