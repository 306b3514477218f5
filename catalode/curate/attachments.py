"""Values that were worked out from files, filled into records. Any number take one merge."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from catalode.curate.statement import as_reading, check_settable
from catalode.db.edits import Edits, recheck_dependents
from catalode.db.transaction import Transaction
from catalode.ingest.merge_by_key import merge
from catalode.ingest.sources import StoredSource, keep
from catalode.schema.collection import Collection
from catalode.validation.batch import ColumnUse


@dataclass(frozen=True)
class Attachment:
    record_id: int
    values: dict[str, Any]
    file: tuple[str, bytes]
    settings: dict[str, Any]


@dataclass
class _SourceEachLine(StoredSource):
    """A reading whose every line is the one row of a source of its own."""

    source_ids: dict[int, int] = field(default_factory=dict)
    """By line."""

    def edits(self, cells: pl.DataFrame) -> Edits:
        edits = super().edits(cells)
        own = pl.col("source_row").replace_strict(self.source_ids)
        parts = (edits.cells, edits.findings)
        cells, findings = (part.with_columns(source_id=own, source_row=1) for part in parts)
        return replace(edits, cells=cells, findings=findings)


def attach(
    tx: Transaction, collection: Collection, attachments: Sequence[Attachment]
) -> pl.DataFrame:
    """Keep the file and the settings of each that fills something in.

    Gives the `record_id` and `message` of those that are refused, by their `line` from 1.
    """
    values = pl.DataFrame([it.values for it in attachments], infer_schema_length=None)
    for name in values.columns:
        check_settable(collection, name)
    reading = as_reading(collection, values, attachments[0].file[0], b"")
    records = pl.Series("record_id", [it.record_id for it in attachments])
    joining = reading.batch.values.select("line", "source_row", records)
    source_ids = dict(enumerate(tx.new_ids("source_id", len(attachments)), 1))
    unread = reading.batch.findings
    lines = _SourceEachLine(0, reading, "attachment", source_ids)
    readable = joining.join(unread, "line", "anti").select("line", "record_id")
    added, _, refusals = merge(tx, lines, readable, by_hand=True)
    for number in joining.join(added, "line", "semi")["source_row"].sort():
        it = attachments[number - 1]
        own = as_reading(collection, pl.DataFrame([it.values]), *it.file)
        settings = json.dumps(it.settings, default=str)
        own.batch.uses = [ColumnUse(name, None, settings) for name in it.values]
        keep(tx, own, "attachment", source_ids[number])
    tx.changed = not added.is_empty()
    if tx.changed:
        recheck_dependents(tx, collection.name)
    faults = pl.concat(part.select("line", "message") for part in (unread, refusals))
    return faults.join(joining, "line").select("record_id", "message", line="source_row")
