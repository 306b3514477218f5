"""Reports of one experiment side by side, for a curator to judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from catalode.db.reader import ReadSession
from catalode.db.repeats.pairs import find_repeats
from catalode.db.repeats.views import can_repeat, outcomes_of
from catalode.errors import CatalodeError
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote
from catalode.util.tabulate import tabulate

_WIDEST, _CHARACTERS = 6, 36


@dataclass(frozen=True, eq=False)
class Repeats:
    collection: Collection
    experiments: pl.DataFrame
    """`record_ids` and `same_results` of each experiment, those that disagree first."""
    pairs: pl.DataFrame
    """Each `record_id` that repeats a report with the same results, and that report's `first`."""
    cells: pl.DataFrame
    """The provenance of the experiments that are shown, each by its place in `experiments`."""

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name).to_dicts() for name in ("experiments", "pairs", "cells")}

    def __str__(self) -> str:
        name, same = self.collection.name, self.experiments["same_results"]
        if self.experiments.is_empty():
            return f"No experiment of {name} stands in more than one source."
        tables = [
            self._table(it, same[it[0, "experiment"]])
            for it in self.cells.partition_by("experiment")
        ]
        if same.has_nulls():
            return tables[0]
        first = " ".join(map(str, self.experiments[0, "record_ids"][:_WIDEST]))
        lines = [
            f"{len(same):,} experiments stand in several sources: {same.sum():,} with the same "
            f"results, and {(~same).sum():,} without. {len(tables)} are shown.",
            f"{self.pairs.height:,} records repeat a report to the digits that were typed.",
            f"To merge those: catalode merge {name} --combine --why REASON",
            f"To judge one:   catalode merge {name} {first} --keep RECORD --why REASON",
        ]
        return "\n\n".join([*tables, "\n".join(lines)])

    def _table(self, cells: pl.DataFrame, same: bool | None) -> str:
        records = cells["record_id"].unique().sort().to_list()
        records = records if len(records) <= _WIDEST else [*records[: _WIDEST - 1], records[-1]]
        said = {(it["field"], it["record_id"]): it for it in cells.to_dicts()}
        places = cells.group_by("record_id").agg(pl.col("place").drop_nulls().mode().min())
        rows = [["from", *(_short(dict(places.rows()).get(it)) for it in records)]]
        for name, field in self.collection.given.items():
            texts = [_shown(said.get((name, record)), field.numeric) for record in records]
            if any(texts):
                differ = name in outcomes_of(self.collection) and len(set(texts) - {""}) > 1
                rows.append([name + " *" * (differ and not same), *texts])
        more = cells["record_id"].n_unique() - len(records)
        header = ["", *(f"record {record}" for record in records)]
        return tabulate(header, rows) + f"\n... and {more:,} more records" * bool(more)


def review(
    reader: ReadSession, collection: Collection, records: Sequence[int], shown: int
) -> Repeats:
    """The experiments that several sources report, or just these `records`."""
    if records:
        experiments = pl.DataFrame({"record_ids": [sorted(set(records))], "same_results": [None]})
    elif can_repeat(collection):
        experiments = reader.frame(
            f"SELECT record_ids, same_results FROM {quote(f'{collection.name}_duplicates')} "
            "ORDER BY same_results, len(record_ids), record_ids"
        )
    else:
        raise CatalodeError(
            f"{collection.name} needs a recipe or a condition, and an outcome, for its reports to "
            "be matched. Give its fields those roles, or name the records to merge."
        )
    listed = experiments.head(shown).select(record_id="record_ids").with_row_index("experiment")
    cells = reader.frame(
        """SELECT experiment, record_id, field, value, as_typed, conversion,
                  file || ', row ' || source_row AS place
           FROM provenance JOIN _listed USING (record_id)
           WHERE collection = ? AND origin <> 'derived' ORDER BY ALL""",
        collection.name,
        _listed=listed.explode("record_id"),
    )
    for record in set(records) - set(cells["record_id"]):
        raise CatalodeError(f"{collection.name} has no record {record}.")
    pairs = find_repeats(reader, collection)
    if records:
        pairs = pairs.filter(pl.all_horizontal(pl.all().is_in(list(records))))
    return Repeats(collection, experiments, pairs, cells)


def _shown(cell: dict[str, Any] | None, numeric: bool) -> str:
    """A value in its field's unit, and as it was typed where that was in another."""
    if cell is None or cell["value"] is None:
        return _short(cell and cell["as_typed"])
    value, typed = cell["value"].removesuffix(".0"), cell["as_typed"]
    if typed and numeric and " -> " in (cell["conversion"] or ""):
        return _short(f"{float(value):.6g} (typed {typed})")
    return _short(value)


def _short(text: Any) -> str:
    text = str(text or "")
    return text if len(text) <= _CHARACTERS else f"{text[:18]}…{text[19 - _CHARACTERS :]}"
