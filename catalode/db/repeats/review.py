"""Reports of one experiment side by side, for a curator to judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from catalode.db.reader import ReadSession
from catalode.db.repeats.pairs import find_repeats, from_several_sources
from catalode.db.repeats.views import can_repeat, outcomes_of
from catalode.errors import CatalodeError
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote
from catalode.util.tabulate import tabulate

_WIDEST, _CHARACTERS = 6, 36
_TYPED = " (typed "


@dataclass(frozen=True)
class SideBySide:
    """One experiment's reports."""

    same_results: bool | None
    """None where the records were named."""
    places: dict[int, str]
    """By record, its file and row. Of many records, these are a few from each source."""
    more: int
    """How many records are left out."""
    values: dict[str, dict[int, str]]
    """By field and record, each value that is given, as text."""
    unread: set[tuple[str, int]]
    """Those of `values` that are only text from which no value could be read."""
    comparable: bool
    """Whether two of the records give the same outcome."""
    likely: list[int]
    """Those that seem to be one report. A source's replicates are not among them."""

    def differs(self, field: str) -> bool:
        """Whether the records give it different values, in whatever units they were typed."""
        read = (text for it, text in self.values[field].items() if (field, it) not in self.unread)
        return len({text.partition(_TYPED)[0] for text in read}) > 1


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

    def side_by_side(self) -> list[SideBySide]:
        """The experiments that are shown."""
        return [self._beside(cells) for cells in self.cells.partition_by("experiment")]

    def __str__(self) -> str:
        name, same = self.collection.name, self.experiments["same_results"]
        if self.experiments.is_empty():
            return f"No experiment of {name} stands in more than one source."
        tables = [self._table(it) for it in self.side_by_side()]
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

    def _beside(self, cells: pl.DataFrame) -> SideBySide:
        same = self.experiments[cells[0, "experiment"], "same_results"]
        usual = pl.col("source_id", "place").drop_nulls().mode().min()
        reports = cells.group_by("record_id").agg(usual).sort("record_id")
        ids = reports["record_id"].implode()
        pairs = self.pairs.filter(pl.col("record_id").is_in(ids), pl.col("first").is_in(ids))
        if same is None:
            likely = reports["record_id"].to_list()
        elif pairs.height:
            pairs = pairs.filter(first=pl.col("first").min())
            likely = [pairs[0, "first"], *pairs["record_id"]]
        else:
            likely = reports.unique("source_id", keep="first")["record_id"].to_list()
        turn = pl.int_range(pl.len()).over("source_id")
        shown = reports.sort(~pl.col("record_id").is_in(likely), turn, "record_id").head(_WIDEST)
        places = dict(
            shown.select("record_id", pl.col("place").fill_null("")).sort("record_id").rows()
        )
        cells = cells.join(shown, "record_id", "semi")
        said = {(it["field"], it["record_id"]): it for it in cells.to_dicts()}
        values = {
            name: {
                it: text for it in places if (text := _shown(said.get((name, it)), field.numeric))
            }
            for name, field in self.collection.given.items()
        }
        unread = cells.filter(pl.all_horizontal(pl.col("value", "qualifier").is_null()))
        return SideBySide(
            same,
            places,
            reports.height - shown.height,
            {name: texts for name, texts in values.items() if texts},
            set(unread.select("field", "record_id").rows()),
            any(len(values.get(name, ())) > 1 for name in outcomes_of(self.collection)),
            [record for record in places if record in likely],
        )

    def _table(self, reports: SideBySide) -> str:
        rows = [["from", *map(_short, reports.places.values())]]
        for name, texts in reports.values.items():
            disputed = name in outcomes_of(self.collection) and not reports.same_results
            mark = " *" * (disputed and reports.differs(name))
            rows.append([name + mark, *(_short(texts.get(it)) for it in reports.places)])
        header = ["", *(f"record {record}" for record in reports.places)]
        more = f"\n... and {reports.more:,} more records" * bool(reports.more)
        return tabulate(header, rows) + more


def review(
    reader: ReadSession, collection: Collection, records: Sequence[int], shown: int, skip: int = 0
) -> Repeats:
    """The experiments that several sources report, or just these `records`."""
    if records:
        experiments = pl.DataFrame({"record_ids": [sorted(set(records))], "same_results": [None]})
    elif can_repeat(collection):
        experiments = reader.frame(
            f"SELECT record_ids, same_results FROM {quote(f'{collection.name}_duplicates')} "
            f"WHERE {from_several_sources(reader, collection)} "
            "ORDER BY same_results, len(record_ids), record_ids"
        )
    else:
        raise CatalodeError(
            f"{collection.name} needs a recipe or a condition, and an outcome, for its reports to "
            "be matched. Give its fields those roles, or name the records to merge."
        )
    listed = experiments.select(record_id="record_ids").with_row_index("experiment")
    listed = listed.slice(skip, shown).explode("record_id")
    cells = reader.frame(
        """SELECT experiment, record_id, field, value, as_typed, conversion, source_id,
                  qualifier, uncertainty,
                  file || ', row ' || source_row AS place
           FROM provenance JOIN _listed USING (record_id)
           WHERE collection = ? AND record_id IN ?::BIGINT[] AND origin <> 'derived'
           ORDER BY ALL""",
        *(collection.name, listed["record_id"].to_list()),
        _listed=listed,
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
        return (cell and cell["as_typed"]) or ""
    value, typed = cell["value"].removesuffix(".0" * numeric), cell["as_typed"]
    if typed and numeric and " -> " in (cell["conversion"] or ""):
        return f"{float(value):.6g}{_TYPED}{typed})"
    return f"{value} ± {cell['uncertainty']:.6g}" if cell["uncertainty"] else str(value)


def _short(text: Any) -> str:
    text = str(text or "")
    return text if len(text) <= _CHARACTERS else f"{text[:18]}…{text[19 - _CHARACTERS :]}"
