"""Whether a row is like those that the model was trained on, and which of them it is nearest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from catalode.ml.dataset import Dataset
from catalode.ml.features.composition import Mixtures
from catalode.ml.features.encoder import COMPOSITIONS, NUMBERS, Encoder, missing, numbers
from catalode.ml.features.scaler import Scaler, varying
from catalode.ml.fitted.kernels_and_networks import nearest
from catalode.ml.recipe import MATMINER_SETS, Recipe
from catalode.science.composition import amount_matrix
from catalode.snapshot.task import Variable
from catalode.validation.derive import inputs_of, steps_for

_NEIGHBOURS = 8
# A value that a change of units has moved in its last digits is still within range.
_SLACK = 1e-9

Faults = Iterator[tuple[np.ndarray, str | pl.Series]]


class Domain:
    """The training rows as points, in a space where each feature counts about equally."""

    def __init__(self, data: Dataset, recipe: Recipe, encoder: Encoder, rows: np.ndarray):
        self.rows = rows
        self._features = data.features[rows]
        # A feature that never varied is in no member, yet another value of it is out of domain.
        used = {*(recipe.features or data.features.columns), *encoder.sources}
        self._variables = [variable for variable in data.variables if variable.name in used]
        self._task = data.snapshot and data.snapshot.task
        self._optional = self._task.definition.optional if self._task else []
        self._vital = recipe.proportional_to
        matrix = encoder.encode(self._features)
        # Extremes and modes, such as Magpie's, jump with a trace of an element: poor distances.
        smooth = {block.feature for block in encoder.blocks if block.kind in ("sites", "fractions")}
        skipped = [
            (b.kind in ("magpie", *MATMINER_SETS) and b.feature in smooth)
            for b in encoder.blocks
            for _ in b.labels
        ]
        self._columns = np.flatnonzero(varying(matrix) & ~np.array(skipped, bool))
        self._scaler = Scaler.learn(matrix[:, self._columns], tempered=True)
        sources = [encoder.sources[column] for column in self._columns]
        counts = Counter(sources)
        self._weights = np.array([counts[source] ** -0.25 for source in sources])
        self._points = self.place(matrix)

    @property
    def spacing(self) -> float:
        """A distance that is small for this data, even if its groups overlap completely."""
        return 0.25 * float(np.sqrt(self._points.var(axis=0).sum()))

    def place(self, matrix: np.ndarray) -> np.ndarray:
        return self._scaler.apply(matrix[:, self._columns]) * self._weights

    def neighbours(
        self, matrix: np.ndarray, among: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """For encoded rows: the distance to the nearest training row, and the nearest few.

        `among` is a mask over the dataset, of the rows that may be neighbours.
        """
        allowed = slice(None) if among is None or not among[self.rows].any() else among[self.rows]
        distances, places = nearest(self.place(matrix), self._points[allowed], _NEIGHBOURS)
        return distances[:, 0], self.rows[allowed][places]

    def reasons(self, features: pl.DataFrame) -> pl.Series:
        """For each row, what it holds that training never did. Null if nothing."""
        texts = [
            pl.when(pl.Series(where)).then(pl.lit(text))
            for variable in self._variables
            for where, text in self._faults(variable, features[variable.name])
            if where.any()
        ]
        if not texts:
            return pl.Series([None] * features.height, dtype=pl.String)
        joined = pl.select(pl.concat_str(texts, separator="; ", ignore_nulls=True))
        return joined.to_series().replace("", None)

    def _faults(self, variable: Variable, column: pl.Series) -> Faults:
        name, known = variable.name, self._features[variable.name]
        gaps = missing(known)
        if gaps.all():
            yield ~missing(column), f"no training row has a value for {name}"
            return
        if name in self._vital:
            yield from self._shortages(name, numbers(column), numbers(known))
        elif not gaps.any() and name not in self._optional:
            yield missing(column), f"{name} is missing, as in no training row"
        if variable.type in NUMBERS:
            yield from _outside(name, numbers(column), numbers(known))
        elif variable.type in COMPOSITIONS:
            mixtures = Mixtures(column)
            yield ~mixtures.known & column.is_not_null().to_numpy(), f"{name} cannot be read"
            seen = self._ingredients[name]
            yield from _unseen("element", name, mixtures.symbols, mixtures.fractions, seen)
        elif variable.type == "amounts":
            amounts, names = amount_matrix(column)
            yield from _unseen("ingredient", name, names, amounts, self._ingredients[name])
            given = dict(zip(names, amounts.T, strict=True))
            for ingredient, usual in self._ingredients[name].items():
                values = given.get(ingredient, np.zeros(len(column)))
                yield from _outside(f"{ingredient} in {name}", values, usual)
        else:
            terms = column.cast(pl.String)
            new = ~terms.is_in(known.cast(pl.String).unique().implode())
            yield new.fill_null(False).to_numpy(), f'unseen {name} "' + terms + '"'

    def _shortages(self, name: str, values: np.ndarray, known: np.ndarray) -> Faults:
        """Of a feature that the target is proportional to."""
        if name not in self._optional:
            yield np.isnan(values), f"{name} is unknown{self._origin(name)}"
        least = known[known > 0].min(initial=np.inf)
        yield values < least * (1 - _SLACK), f"{name} is too low to have been learned"

    def _origin(self, name: str) -> str:
        if not self._task:
            return ""
        collection = self._task.collection
        fields = [
            it for step in steps_for(collection, [name]) for it in inputs_of(step, collection)
        ]
        given = [it for it in self._task.inputs if it in fields]
        return f" (it comes from {', '.join(given)})" if given else ""

    @cached_property
    def _ingredients(self) -> dict[str, dict[str, np.ndarray]]:
        """For each composition or list of amounts, the least and most of all that occurs in it."""
        found = {}
        for variable in self._variables:
            known = self._features[variable.name].unique()
            if variable.type in COMPOSITIONS:
                mixtures = Mixtures(known)
                amounts, names = mixtures.fractions[mixtures.known], mixtures.symbols
            elif variable.type == "amounts":
                amounts, names = amount_matrix(known)
            else:
                continue
            columns = zip(names, amounts.T, strict=True)
            found[variable.name] = {n: np.array([v.min(), v.max()]) for n, v in columns if v.any()}
        return found


def _outside(name: str, values: np.ndarray, known: np.ndarray) -> Faults:
    low, high = np.fmin.reduce(known), np.fmax.reduce(known)
    outside = (values < low - _SLACK * abs(low)) | (values > high + _SLACK * abs(high))
    yield outside, f"{name} is outside the trained range, {low:.6g} to {high:.6g}"


def _unseen(kind: str, name: str, names: Sequence[str], amounts: np.ndarray, seen: dict) -> Faults:
    for ingredient, values in zip(names, amounts.T, strict=True):
        if ingredient not in seen:
            yield values > 0, f"unseen {kind} {ingredient} in {name}"
