"""A task's features as one matrix of numbers.

Each value depends on its own row alone, so the matrix is made once and shared by all folds.
Whatever is learned from rows (fill values, scales, which columns vary) is `scaling`'s, in the fold.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, Self

import numpy as np
import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.ml.features import composition as descriptors
from catalode.ml.features import ingredients, names
from catalode.ml.features.composition import Columns, Mixtures
from catalode.ml.recipe import MATMINER_SETS, SETS, Descriptor, ElementStatistics
from catalode.science.composition import amount_matrix
from catalode.snapshot.task import Variable

NUMBERS = ("number", "integer", "boolean", "date")
COMPOSITIONS = ("composition", "formula")
ROWS_AT_ONCE = 4096

_MOST_TERMS = 256
# Fewer compositions than this cannot tell which of so many descriptors matter.
_MANY_COMPOSITIONS = 30
_OF_NAMES: list[Descriptor] = ["sites", "miedema", "magpie"]
_LARGEST = float(np.finfo(np.float32).max) / 4


@dataclass(frozen=True)
class Block:
    """Adjacent columns that come from one feature in one way."""

    feature: str
    kind: str
    """`number`, `missing`, `category`, `amounts`, `statistics` or a descriptor set."""
    labels: list[str]
    statistics: dict[str, Any] | None = None
    slots: names.Slots | None = None
    """Where its composition is read from, if that is the names in categories."""

    @property
    def features(self) -> list[str]:
        """All that it is made from."""
        return [it for slot in self.slots or [[self.feature]] for it in slot]

    @property
    def pooled(self) -> bool:
        return len(self.features) > 1

    @property
    def columns(self) -> list[str]:
        if self.kind == "number":
            return [self.feature]
        joint = " = " if self.kind == "category" else ": "
        title = self.feature
        if self.slots:
            title += " and other elements" if self.pooled else " (elements)"
        return [f"{title}{joint}{label}" for label in self.labels]

    @property
    def descriptor(self) -> Any:
        """The entry of a recipe's `descriptors` that asks for this block, if one must."""
        if self.statistics:
            return ElementStatistics(**self.statistics)
        return self.kind if self.kind in SETS else None

    def is_among(self, wanted: Collection[Descriptor]) -> bool:
        return self.descriptor in (None, *wanted) and (not self.slots or "names" in wanted)


@dataclass(frozen=True)
class Encoder:
    blocks: list[Block]
    guessed: bool = True
    """Whether Miedema's missing parameters are guessed, as a stored encoder may leave unsaid."""

    @classmethod
    def learn(
        cls,
        features: pl.DataFrame,
        variables: Sequence[Variable],
        wanted: Iterable[Descriptor],
        guessed: bool = False,
    ) -> Self:
        """An encoder with a column for each term, element and ingredient in `features`."""
        rows, wanted = _Rows(features, guessed), list(wanted)
        compositions = [each.name for each in variables if each.type in COMPOSITIONS]
        for each in wanted:
            named = [] if isinstance(each, str) else [*(each.features or []), each.minus]
            if strange := [name for name in named if name and name not in compositions]:
                raise unknown("composition feature", strange[0], compositions)
        blocks = [block for variable in variables for block in _plan(rows, variable, wanted)]
        if "names" in wanted:
            blocks += _plan_names(rows, variables, wanted)
        return cls([block for i, block in enumerate(blocks) if block not in blocks[:i]], guessed)

    @cached_property
    def columns(self) -> list[str]:
        return [column for block in self.blocks for column in block.columns]

    @cached_property
    def sources(self) -> list[str]:
        """The task feature that each column comes from."""
        return [block.feature for block in self.blocks for _ in block.labels]

    @cached_property
    def origins(self) -> np.ndarray:
        """Equal for the columns of one feature, and for those of one composition in its names."""
        keys = [(it.feature, bool(it.slots)) for it in self.blocks]
        return np.repeat([*map(keys.index, keys)], [len(it.labels) for it in self.blocks])

    @cached_property
    def spans(self) -> list[tuple[Block, slice]]:
        """Each block, with the places of its columns."""
        ends = accumulate(len(block.labels) for block in self.blocks)
        return [
            (it, slice(end - len(it.labels), end))
            for it, end in zip(self.blocks, ends, strict=True)
        ]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {column: i for i, column in enumerate(self.columns)}

    def index(self, columns: Iterable[str]) -> np.ndarray:
        return np.array([self._places[column] for column in columns], dtype=np.intp)

    def keeping(self, columns: Collection[str]) -> Self:
        """The encoder of the blocks that hold any of `columns`, and of the names that they read."""
        used = [b for b in self.blocks if any(column in columns for column in b.columns)]
        read = {name for block in used for name in block.features}
        blocks = [
            b for b in self.blocks if b in used or (b.kind == "category" and b.feature in read)
        ]
        return replace(self, blocks=blocks)

    def merged(self, other: Self) -> Self:
        """An encoder that makes the columns of both."""
        blocks: dict[tuple, Block] = {}
        for block in (*self.blocks, *other.blocks):
            key = block.feature, block.kind, str(block.statistics), str(block.slots)
            labels = [*blocks.get(key, block).labels, *block.labels]
            blocks[key] = replace(block, labels=list(dict.fromkeys(labels)))
        return replace(self, blocks=list(blocks.values()))

    def encode(self, features: pl.DataFrame) -> np.ndarray:
        """A float32 row for each row of `features`, with NaN for what is missing."""
        needed = (name for block in self.blocks for name in block.features)
        if absent := [name for name in needed if name not in features.columns]:
            raise CatalodeError(f'The model needs the feature "{absent[0]}", which is not given.')
        matrix = np.empty((features.height, len(self.columns)), np.float32)
        for start in range(0, features.height, ROWS_AT_ONCE):
            rows, column = _Rows(features.slice(start, ROWS_AT_ONCE), self.guessed), 0
            for block in self.blocks:
                values = np.clip(rows.encode(block), -_LARGEST, _LARGEST)
                matrix[start : start + ROWS_AT_ONCE, column : column + len(block.labels)] = values
                column += len(block.labels)
        return matrix


def numbers(column: pl.Series) -> np.ndarray:
    """A number, boolean or date column as floats, with NaN for all that is not finite."""
    values = (column.to_physical() if column.dtype.is_temporal() else column).cast(pl.Float64)
    return np.where(values.is_finite().fill_null(False).to_numpy(), values.to_numpy(), np.nan)


class _Rows:
    """Rows of features, whose compositions are parsed once however many blocks read them."""

    def __init__(self, frame: pl.DataFrame, guessed: bool):
        self.frame, self.guessed = frame, guessed
        self._mixtures: dict[str, Mixtures] = {}

    def mixtures(self, source: str | names.Slots) -> Mixtures:
        if (key := repr(source)) not in self._mixtures:
            frame = self.frame
            read = frame[source] if isinstance(source, str) else names.fractions(frame, source)
            self._mixtures[key] = Mixtures(read, self.guessed)
        return self._mixtures[key]

    def describe(self, source: str | names.Slots, wanted: Descriptor) -> Columns:
        mixtures = self.mixtures(source)
        if wanted == "fractions":
            return dict(zip(mixtures.symbols, mixtures.fractions.T, strict=True))
        if wanted in MATMINER_SETS:
            from catalode.ml.features.matminer_sets import featurised

            return featurised(mixtures, str(wanted))
        if isinstance(wanted, str):
            return descriptors.SETS[wanted](mixtures)
        own = descriptors.element_statistics(mixtures, wanted)
        if not wanted.minus:
            return own
        other = descriptors.element_statistics(self.mixtures(wanted.minus), wanted)
        return {f"{label} minus {wanted.minus}'s": own[label] - other[label] for label in own}

    def encode(self, block: Block) -> np.ndarray:
        column = self.frame[block.feature]
        if block.kind == "number":
            return numbers(column)[:, None]
        if block.kind == "missing":
            return missing(column)[:, None].astype(float)
        if block.kind == "category":
            codes = column.cast(pl.String).cast(pl.Enum(block.labels), strict=False).to_physical()
            return (numbers(codes)[:, None] == np.arange(len(block.labels))).astype(np.float32)
        if block.kind == "amounts":
            total = amount_matrix(column)[0].sum(axis=1)
            return np.column_stack([total, amount_matrix(column, block.labels[1:])[0]])
        if block.kind == "ingredients":
            return ingredients.averages(*ingredients.amounts_of(column), self.guessed)
        if block.kind == "names":
            return names.wording(column, block.labels)
        columns = self.describe(block.slots or block.feature, block.descriptor)
        none = np.where(self.mixtures(block.slots or block.feature).known, 0, np.nan)
        if block.slots and block.kind == "fractions":  # A name without elements has none of each.
            return np.nan_to_num([columns.get(label, none) for label in block.labels]).T
        return np.stack([columns.get(label, none) for label in block.labels]).T


def _plan(rows: _Rows, variable: Variable, wanted: list[Descriptor]) -> Iterator[Block]:
    name, column = variable.name, rows.frame[variable.name]
    if variable.type in NUMBERS:
        yield Block(name, "number", [name])
    elif variable.type == "amounts":
        amounts, listed = amount_matrix(column)
        common = np.argsort(-(amounts != 0).sum(axis=0), kind="stable")[:_MOST_TERMS]
        yield Block(name, "amounts", ["(total)", *sorted(listed[i] for i in common)])
    elif variable.type in COMPOSITIONS:
        for each in wanted:
            if each in ("ingredients", "names"):
                continue
            if isinstance(each, str):
                yield Block(name, each, list(rows.describe(name, each)))
            elif name in (each.features or [name]) and name != each.minus:
                yield Block(name, "statistics", list(rows.describe(name, each)), each.model_dump())
    else:
        counts = column.cast(pl.String).drop_nulls().rename("term").value_counts()
        terms = counts.sort("count", "term", descending=[True, False])["term"].head(_MOST_TERMS)
        yield Block(name, "category", sorted(terms))
    named = variable.type not in (*NUMBERS, *COMPOSITIONS)
    if named and "ingredients" in wanted and ingredients.are_chemicals(column):
        yield Block(name, "ingredients", ingredients.LABELS)
    if missing(column).any():
        yield Block(name, "missing", ["(missing)"])


def _plan_names(
    rows: _Rows, variables: Sequence[Variable], wanted: list[Descriptor]
) -> Iterator[Block]:
    categories = [
        it.name for it in variables if it.type not in (*NUMBERS, *COMPOSITIONS, "amounts")
    ]
    for name in categories:
        if labels := names.shared_wording(rows.frame[name]):
            yield Block(name, "names", labels)
    for slots in names.compositions(rows.frame, categories):
        mixtures = rows.mixtures(slots)
        firsts = rows.frame.select(pl.struct(it[0] for it in slots).is_first_distinct())
        distinct = mixtures.fractions[firsts.to_series().to_numpy() & mixtures.known]
        counts = (distinct > 0).sum(axis=0)
        # An element of one name alone says no more than that name does.
        if shared := [it for it, n in zip(mixtures.symbols, counts, strict=True) if n > 1]:
            yield Block(slots[0][0], "fractions", shared, slots=slots)
        for kind in _OF_NAMES:
            if kind in wanted and len(distinct) >= _MANY_COMPOSITIONS:
                yield Block(slots[0][0], str(kind), list(rows.describe(slots, kind)), slots=slots)


def missing(column: pl.Series) -> np.ndarray:
    """Where a feature has no value to learn from: a null, or a number that is not finite."""
    return np.isnan(numbers(column)) if column.dtype.is_float() else column.is_null().to_numpy()
