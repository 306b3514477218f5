"""How the prediction moves as one or two terms are swept and the rest stay as they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.ml import parallel
from catalode.ml.explain.explainer import Explainer
from catalode.ml.explain.sampled_shap import some
from catalode.ml.explain.terms import Term, find
from catalode.ml.features import ingredients
from catalode.ml.features.encoder import Encoder
from catalode.snapshot.task import Variable

# The points on each axis and the rows averaged over, for a curve and for a surface.
_SIZES = {1: (25, 100), 2: (15, 40)}
_MOST_CATEGORIES = 12


@dataclass(frozen=True, eq=False)
class Response:
    """Partial dependence. Each array has an axis for each term."""

    target: Variable
    terms: list[Term]
    grids: list[np.ndarray]
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """With `low`, the range of the middle 80% of the rows. It is no prediction interval."""
    seen: pl.DataFrame
    """The terms' values in the training rows."""

    def to_frame(self) -> pl.DataFrame:
        axes = np.meshgrid(*self.grids, indexing="ij")
        columns = {term.name: axis for term, axis in zip(self.terms, axes, strict=True)}
        columns |= {"prediction": self.mean, "rows_p10": self.low, "rows_p90": self.high}
        return pl.DataFrame({name: values.ravel() for name, values in columns.items()})


def response(
    explainer: Explainer,
    *names: str,
    at: pl.DataFrame | None = None,
    grids: Sequence[Sequence[Any]] | None = None,
) -> Response:
    """The curve of one term or the surface of two, averaged over rows of features.

    `at` is by default the training rows. Give one row to see the response around it. `grids` are
    the values to try for each term: by default, those that the training rows span.
    """
    terms = [find(explainer.terms, name) for name in names]
    if len(terms) not in _SIZES or terms[:1] == terms[1:]:
        raise CatalodeError("A response is to one feature, or to two different ones.")
    points, most = _SIZES[len(terms)]
    encoder, training = explainer.encoder, explainer.training
    seen = pl.DataFrame([it.shown(training, encoder, explainer.training_matrix) for it in terms])
    axes = [_grid(it, points) for it in seen] if grids is None else list(map(np.asarray, grids))
    if len(axes) != len(terms):
        raise CatalodeError("Give one list of values for each feature.")
    for term, axis in zip(terms, axes, strict=True):
        if term.categories is not None and (strange := set(axis).difference(term.categories)):
            raise unknown(f"{term.name} in training named", str(min(strange)), term.categories)
    rows = training if at is None else at
    rows = rows[some(rows.height, most)]
    matrix = encoder.encode(rows)

    def swept(value: Any) -> np.ndarray:
        """For one value of the first term, the predictions at each value of the second."""
        copies = [_with(encoder, rows, matrix, terms[0], value)]
        if len(terms) == 2:
            copies = [_with(encoder, *copies[0], terms[1], other) for other in axes[1]]
        return explainer.predictor.of_encoded(np.vstack([it for _, it in copies]))[0]

    predicted = np.reshape(parallel.run(swept, axes[0]), (*map(len, axes), len(matrix)))
    low, high = np.quantile(predicted, [0.1, 0.9], axis=-1)
    return Response(explainer.target, terms, axes, predicted.mean(axis=-1), low, high, seen)


def _grid(seen: pl.Series, points: int) -> np.ndarray:
    known = seen.drop_nulls().rename("value")
    if not known.dtype.is_numeric():
        counts = known.value_counts().sort("count", "value", descending=[True, False])
        return np.array(counts["value"].head(_MOST_CATEGORIES).to_list())
    values = known.cast(pl.Float64).round_sig_figs(7).to_numpy()
    distinct = np.unique(values)
    if len(distinct) <= 3:
        return distinct
    low, high = np.quantile(values, [0.01, 0.99])
    low, high = (low, high) if low < high else distinct[[0, -1]]
    return (np.geomspace if 0 < 100 * low < high else np.linspace)(low, high, points)


def _with(
    encoder: Encoder, rows: pl.DataFrame, matrix: np.ndarray, term: Term, value: Any
) -> tuple[pl.DataFrame, np.ndarray]:
    """Copies of rows and of their encoding, with `value` for `term` and what follows from it."""
    changed = matrix.copy()
    if term.name == term.feature:
        rows = rows.with_columns(pl.Series(term.feature, np.full(rows.height, value)))
        made = Encoder(
            [it for it in encoder.blocks if term.feature in it.features], encoder.guessed
        )
        changed[:, encoder.index(made.columns)] = made.encode(rows)
        return rows, changed
    own = encoder.index(term.columns)[0]
    changed[:, own] = value
    blocks = {block.kind: block for block in encoder.blocks if block.feature == term.feature}
    if (listed := blocks.get("amounts")) and term.name in listed.columns:
        places = encoder.index(listed.columns)
        if own != places[0]:
            changed[:, places[0]] += value - matrix[:, own]
        if described := blocks.get("ingredients"):
            averages = ingredients.averages(changed[:, places], listed.labels, encoder.guessed)
            changed[:, encoder.index(described.columns)] = averages
    return rows, changed
