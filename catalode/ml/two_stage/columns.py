"""A snapshot's columns sorted by role into recipe, conditions, properties and outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.ml.features.encoder import NUMBERS, Encoder, numbers
from catalode.ml.two_stage.strategies import Samples
from catalode.schema.collection import Collection
from catalode.snapshot.snapshot import Snapshot
from catalode.validation.derive import inputs_of, steps_for


@dataclass(frozen=True)
class StageColumns:
    snapshot: Snapshot
    rows: pl.DataFrame
    """The snapshot's rows, with the properties and further outcomes beside them."""
    recipe: Encoder
    conditions: Encoder
    properties: list[str]
    outcomes: list[str]

    @classmethod
    def of(
        cls, snapshot: Snapshot, records: pl.DataFrame | None = None, targets: Sequence[str] = ()
    ) -> Self:
        """Fields that the snapshot does not carry come from `records`, by `record_id`."""
        task, rows = snapshot.task, snapshot.rows
        rows = rows.hstack([column for column in snapshot.inputs if column.name not in rows])
        if records is not None:
            further = records.select("record_id", *(n for n in records.columns if n not in rows))
            rows = rows.join(further, "record_id", "left", maintain_order="left")

        def measured(names: list[str]) -> list[str]:
            held = (name for name in dict.fromkeys(names) if name in rows and rows[name].count())
            return [name for name in held if rows[name].dtype.is_numeric()]

        def encoder(role: str) -> Encoder:
            variables = [feature for feature in task.features if feature.role == role]
            return Encoder.learn(rows, variables, ["fractions"])

        collection = task.collection
        possible = measured([task.target.name, *collection.with_role("outcome")])
        outcomes = possible if "all" in targets else list(dict.fromkeys(targets)) or possible[:1]
        for name in outcomes:
            if name not in possible:
                raise unknown("measured outcome", name, possible)
        own = [f.name for f in task.features if f.role == "property" and f.type in NUMBERS]
        others = [
            name
            for name in collection.with_role("property")
            if not _rests_on(collection, name, possible)
        ]
        properties = measured([*own, *others])
        recipe = encoder("recipe")
        for role, columns in (("recipe", recipe.columns), ("property", properties)):
            if not columns:
                raise CatalodeError(
                    f'Task {task.name} has no values of a field whose role is "{role}", and '
                    "two-stage strategies need a recipe, measured properties and an outcome. "
                    "Set the roles in its collection. A saved snapshot holds only the properties "
                    "among its task's features and `keep`."
                )
        return cls(snapshot, rows, recipe, encoder("condition"), properties, outcomes)

    @cached_property
    def samples(self) -> Samples:
        return self.encode(self.rows)

    def encode(self, rows: pl.DataFrame) -> Samples:
        """New recipes may lack properties, outcomes and a group."""

        def columns(names: list[str]) -> np.ndarray:
            empty = np.full(rows.height, np.nan)
            return np.column_stack([numbers(rows[n]) if n in rows else empty for n in names])

        groups = rows["group"].rank("dense") if "group" in rows else np.arange(rows.height)
        return Samples(
            self.recipe.encode(rows).astype(float),
            self.conditions.encode(rows).astype(float),
            columns(self.properties),
            columns(self.outcomes),
            np.asarray(groups),
        )


def _rests_on(collection: Collection, name: str, outcomes: list[str]) -> bool:
    """A property that is computed from an outcome would give the answer away."""
    steps = steps_for(collection, [name])
    return any(n in outcomes for n in [name, *(i for s in steps for i in inputs_of(s, collection))])
