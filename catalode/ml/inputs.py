"""What a person must state for a prediction, and what training has seen of each such field."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from catalode.ml.features.composition import Mixtures
from catalode.schema.field import Field
from catalode.science.composition import amount_matrix
from catalode.snapshot.snapshot import Snapshot, rounded
from catalode.snapshot.task import CompiledTask, Variable, prepare

_EXAMPLES = 8
_MOST_KNOWN = 200
_worked_out: WeakKeyDictionary[Snapshot, Inputs] = WeakKeyDictionary()


@dataclass(frozen=True)
class Input:
    name: str
    field: Field
    optional: bool
    """Whether it may be left empty, as it was in some training rows."""
    typical: Any
    """Its value in one ordinary training row, so that all inputs' values go together."""
    known: list[str]
    """The commonest first: a category's terms, or the elements or ingredients of a mixture."""
    span: tuple[float, float] | None = None
    """The lowest and the highest number in training."""
    bulk: tuple[float, float] | None = None
    """The numbers between which nine in ten training rows lie. Of amounts, it is their sums."""
    whole: bool = False
    """Whether every such number is a whole one, as the 0 and 1 of a flag are."""
    components: int = 0
    """How many elements or ingredients a mixture usually has."""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.field.unit})" if self.field.unit else self.name

    @property
    def is_mixture(self) -> bool:
        return self.field.type in ("formula", "composition", "amounts")

    @property
    def text(self) -> str:
        """The typical value, as a person would type it."""
        if isinstance(self.typical, float):
            return f"{self.typical:.12g}"
        if isinstance(self.typical, bool):
            return str(self.typical).lower()
        return "" if self.typical is None else str(self.typical)

    @property
    def seen(self) -> str:
        """What training held, in a few words."""
        if self.span:
            low, high = (f"{float(f'{end:.4g}'):g}" for end in self.span)
            numbers = f"only {low}" if low == high else f"{low} to {high}"
            return f"{numbers} {self.field.unit or ''}".strip()
        return ", ".join(self.known[:4]) + ", …" * (len(self.known) > 4)


@dataclass(frozen=True)
class Inputs:
    """The fewest given fields from which a task's features follow."""

    target: Variable
    fields: list[Input]
    simulated: bool = False
    incidental: tuple[str, ...] = ()
    """The fields that the task itself calls optional."""

    @classmethod
    def of(cls, snapshot: Snapshot) -> Inputs:
        if known := _worked_out.get(snapshot):
            return known
        task = snapshot.task
        rows = snapshot.inputs.select(it for it in task.inputs if snapshot.inputs[it].count())
        rows = _essential(task, rows)
        typical = rows.row(_ordinary(rows, snapshot.rows[task.target.name]), named=True)
        fields = [
            _described(task, column, snapshot.inputs, typical[column.name]) for column in rows
        ]
        found = cls(task.target, fields, snapshot.simulated, tuple(task.definition.optional))
        return _worked_out.setdefault(snapshot, found)

    @classmethod
    def before_any_rows(cls, task: CompiledTask) -> Inputs:
        """From the definitions alone, for a first campaign."""
        columns = {name: task.collection.columns[name] for name in task.inputs}
        fields = [
            Input(name, it, True, None, list(it.vocabulary))
            for name, it in columns.items()
            if it.role != "meta"
        ]
        return cls(task.target, fields)

    def table(self) -> pl.DataFrame:
        rows = [
            {"input": it.name, "type": it.field.type, "unit": it.field.unit}
            | {"optional": it.optional, "typical": it.text, "in training": it.seen}
            for it in self.fields
        ]
        return pl.DataFrame(rows, infer_schema_length=None)


def _essential(task: CompiledTask, rows: pl.DataFrame) -> pl.DataFrame:
    """Leave out each field without which some rows that state it still get the same features.

    A field that can be computed, once given, would hide a change in those that it follows from.
    """
    numbered = rows.with_row_index("_row")
    stating = (numbered.drop_nulls(name)["_row"] for name in rows.columns)
    places = pl.concat(it.gather_every(-(-len(it) // _EXAMPLES)) for it in stating)
    sample, collection = rows[places.unique()], task.collection
    doubtful = [n for n in rows.columns if n in collection.fillable or n not in task.needs]
    doubtful.reverse()  # Of two that say the same, the one that is defined first stays.
    doubtful.sort(key=lambda n: (collection.columns[n].role != "meta", n not in task.reads))
    if not doubtful or rows.width == 1:
        return rows
    features = rounded(prepare(task, sample))
    for name in doubtful:
        if sample.width > 1 and rounded(prepare(task, sample.drop(name))).equals(features):
            sample = sample.drop(name)
    return rows.select(sample.columns)


def _ordinary(rows: pl.DataFrame, target: pl.Series) -> int:
    """The place of the row whose values are the commonest, and lie nearest to the medians."""

    def central(column: pl.Series) -> pl.Series:
        return (0.5 - (column.rank() / column.count() - 0.5).abs()).fill_null(0)

    shares = [pl.len().over(name).alias(name) / rows.height for name in rows.columns]
    score = rows.select(shares).sum_horizontal() + 0.1 * central(target)
    for column in rows:
        score += central(column) if column.dtype.is_numeric() else 0
    return score.arg_max() or 0


def _described(task: CompiledTask, column: pl.Series, inputs: pl.DataFrame, typical: Any) -> Input:
    name, values = column.name, column.drop_nulls()
    field = task.collection.columns[name]
    optional = column.has_nulls() or name in task.definition.optional
    plain = Input(name, field, optional, typical, [])
    if field.numeric:
        numbers = values.to_numpy()
        span = float(numbers.min()), float(numbers.max())
        if isinstance(typical, float) and span[0] <= (short := float(f"{typical:.4g}")) <= span[1]:
            typical = short
        bulk = _bulk(numbers) if len(set(_bulk(numbers))) > 1 else span
        return replace(plain, typical=typical, span=span, bulk=bulk, whole=not (numbers % 1).any())
    if field.type == "amounts":
        amounts, names = amount_matrix(values)
        return replace(_mixed(plain, amounts, names), bulk=_bulk(np.nansum(amounts, axis=1)))
    if plain.is_mixture:
        read = name if field.type == "composition" else task.collection.composition_of(name)
        mixtures = Mixtures(inputs.get_column(read, default=values).drop_nulls())
        return _mixed(plain, mixtures.fractions[mixtures.known], mixtures.symbols)
    counts = values.cast(pl.String).alias("term").value_counts()
    terms = counts.sort("count", "term", descending=[True, False])["term"]
    return replace(plain, known=terms.head(_MOST_KNOWN).to_list())


def _bulk(numbers: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(numbers, [0.05, 0.95], method="nearest")
    return float(low), float(high)


def _mixed(plain: Input, amounts: np.ndarray, names: Sequence[str]) -> Input:
    present = amounts > 0
    counts = present.sum(axis=0)
    known = [str(names[i]) for i in np.argsort(-counts, kind="stable") if counts[i]]
    usual = int(np.median(present.sum(axis=1))) if known else 0
    return replace(plain, known=known[:_MOST_KNOWN], components=usual)
