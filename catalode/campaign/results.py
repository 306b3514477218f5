"""A round's sheet as a form, for results that are typed in and not sent back in the workbook."""

from __future__ import annotations

from collections.abc import Collection as Among
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import polars as pl

from catalode.campaign.sheets import EXPERIMENT, FAILED, sheet_rows
from catalode.campaign.state import Campaign
from catalode.errors import CatalodeError
from catalode.ml.search.space.definition import Space
from catalode.schema.collection import Collection
from catalode.validation.derive import inputs_of, steps_for

Cells = Sequence[Mapping[str, Any]]


@dataclass(frozen=True, eq=False)
class ResultsForm:
    FAILED: ClassVar[str] = FAILED

    rows: pl.DataFrame
    """As the lab's sheet has them."""
    differing: dict[str, str]
    """The fields that tell the rows apart, each with its label."""
    to_measure: dict[str, str]
    """The fields to fill in, each with its label."""

    @classmethod
    def of(
        cls, campaign: Campaign, collection: Collection, number: int | None, only: Among[str] | None
    ) -> ResultsForm:
        frozen = campaign.round(number)
        space, rows = Space.from_toml(frozen.space), sheet_rows(collection, campaign.name, frozen)
        targets = [collection.tasks[task].target for task in campaign.tasks]
        behind = [n for step in steps_for(collection, targets) for n in inputs_of(step, collection)]
        given = collection.given
        wanted = [name for name in behind if name in given and given[name].role != "meta"]
        required = [name for name, field in given.items() if field.required]
        lacking = (*targets, *wanted, *required, *space.passive)
        to_measure = _labels(collection, (n for n in lacking if n in given and n not in rows))
        rows = rows if only is None else rows.filter(pl.col(EXPERIMENT).is_in(list(only)))
        return cls(rows, _labels(collection, [*space.varied, *space.swept]), to_measure)

    @property
    def brief(self) -> pl.DataFrame:
        return self.rows[[EXPERIMENT, *self.differing]].rename(
            self.differing | {EXPERIMENT: "experiment"}
        )

    def filled(self, cells: Cells) -> dict[str, pl.DataFrame]:
        """For `campaign_record`: those rows for which `cells`, one for each, hold anything.

        Each experiment, by its id, is a table of its own, so that it can be recorded again alone.
        """
        texts = [
            {name: str(row.get(name) or "").strip() or None for name in self.to_measure}
            | {FAILED: "yes" if row.get(FAILED) else None}
            for row in cells
        ]
        typed = pl.DataFrame(texts, dict.fromkeys([*self.to_measure, FAILED], pl.String))
        rows = self.rows.with_columns(typed)
        rows = rows.filter(pl.any_horizontal(pl.col(typed.columns).is_not_null()))
        if rows.is_empty():
            raise CatalodeError("Type a result, or mark an experiment as failed.")
        return {it[0, EXPERIMENT]: it for it in rows.partition_by(EXPERIMENT, maintain_order=True)}


def _labels(collection: Collection, names: Iterable[str]) -> dict[str, str]:
    units = {name: collection.columns[name].unit for name in names}
    return {name: f"{name} ({unit})" if unit else name for name, unit in units.items()}
