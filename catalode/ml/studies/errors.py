"""Where along the target's range the error lies."""

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.ml.dataset import Folds
from catalode.ml.evaluation.cross_validate import fitter, validate
from catalode.ml.recipe import ModelChoice
from catalode.ml.studies.study import Rows, Study, named, on, subject

_USUAL_BINS, _MOST_BINS = 12, 1000
_ENOUGH_ROWS = 5


def error_by_bin(
    source: Rows,
    model: ModelChoice = None,
    folds: Folds = "grouped",
    seed: int = 0,
    width: float | None = None,
) -> Study:
    """The out-of-fold MAE and bias in bins of the measured value, `width` wide.

    The detail `predictions` holds each row's prediction on these folds and on random ones.
    """
    data, recipe = subject(source, model)
    width = _checked_width(data.y, width)
    name = folds if isinstance(folds, str) else "given"
    kinds = {"random": data.folds("random"), name: data.folds(folds)}
    runs = [(fitter(data, recipe, seed), each) for each in kinds.values()]
    results = dict(zip(kinds, validate(data, runs, "Scoring"), strict=True))
    table = binned(data.y, results[name].predictions, width)

    filled = table.filter(pl.col("rows") >= min(_ENOUGH_ROWS, table["rows"].to_numpy().max()))
    ends = filled.sort("mae")[[0, -1]].iter_rows(named=True)
    best, worst = ("{mae:.3g} from {low:g} to {high:g} ({rows} rows)".format(**it) for it in ends)
    scores = results[name].scores
    verdict = f"The MAE {on(folds)} is {scores['mae']:.3g}: lowest at {best}, highest at {worst}."
    rows = pl.DataFrame({"measured": data.y} | {k: it.predictions for k, it in results.items()})
    return Study("errors", data.target, verdict, table, scores, {"predictions": named(data, rows)})


def binned(measured: np.ndarray, predicted: np.ndarray, width: float | None = None) -> pl.DataFrame:
    """For each bin that holds a tested row: `low`, `high`, `rows`, `mae` and `bias`."""
    width = _checked_width(measured, width)
    # Rounding keeps 0.3 out of the bin that ends at 3 * 0.1.
    place = np.floor(np.round(measured / width, 9))
    rows = pl.DataFrame({"bin": place, "error": predicted - measured}).drop_nans()
    error = pl.col("error")
    bins = rows.group_by("bin").agg(rows=pl.len(), mae=error.abs().mean(), bias=error.mean())
    edges = {"low": pl.col("bin") * width + 0.0, "high": (pl.col("bin") + 1) * width}
    exact = (edge.round_sig_figs(12).alias(name) for name, edge in edges.items())
    return bins.sort("bin").select(*exact, "rows", "mae", "bias")


def _checked_width(y: np.ndarray, width: float | None) -> float:
    """`width`, or else a round one that gives about a dozen bins."""
    span = float(np.ptp(y)) or 1.0
    if width is None:
        widths = 10 ** np.floor(np.log10(span / _USUAL_BINS)) * np.array([1, 2, 5, 10])
        return float(widths[abs(np.log(widths * _USUAL_BINS / span)).argmin()])
    if not span / _MOST_BINS <= width < np.inf:
        raise CatalodeError(
            f"The values span {span:.4g}: give bins {span / _MOST_BINS:.2g} or wider."
        )
    return width
