"""Taking a repair workbook back. Only cells that differ from the source's own count."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from catalode.curate.findings.repair_export import read_sheets
from catalode.db.edits import (
    CELL,
    Edits,
    apply,
    check_keys,
    delete,
    propose,
    recheck_dependents,
    stored,
)
from catalode.db.transaction import Transaction
from catalode.ingest.duplicates.fold import fold
from catalode.ingest.duplicates.taken import taken_from
from catalode.ingest.insert import quarantined
from catalode.ingest.merge_by_key import records_fed_by
from catalode.ingest.repair_cells import SHEET_PREFIX, RepairedSource, mend
from catalode.ingest.repaired_rows import credit, release
from catalode.ingest.sources import StoredSource, find_source, keep, read_again
from catalode.readers.table import Table
from catalode.schema.collection import Collection
from catalode.validation.batch import Batch

_SHOWN = 50


def repair(tx: Transaction, path: str | Path) -> list[str]:
    notices = [notice for sheet in read_sheets(path) for notice in repair_source(tx, sheet)]
    tx.detail = f"repairs from {Path(path).name}"
    return notices


def repair_source(tx: Transaction, sheet: Table) -> list[str]:
    original = read_again(tx, find_source(tx, None, str(sheet.sheet).removeprefix(SHEET_PREFIX)))
    collection, table = original.reading.collection, original.reading.table
    taken = "SELECT source_id FROM sources WHERE sha256 = sha256(?) AND sheet = ?"
    if tx.value(taken, sheet.content, sheet.sheet):
        return [f"{sheet.where()} has been taken back before."]
    if not (mended := mend(tx, original, sheet)):
        return [f"{sheet.where()}: no cell has been changed."]

    sheet_id = _keep_sheet(tx, sheet, mended.kept)
    records = records_fed_by(tx, original)
    refused = pl.concat(
        [_correct(tx, mended, records, sheet_id), _correct_taken(tx, mended, sheet_id)]
    )
    folded = fold(tx, collection, records.join(mended.lines, "line", "semi"))
    release(tx, mended, quarantined(tx, original.source_id), sheet_id)
    check_keys(tx, collection)
    recheck_dependents(tx, collection.name)
    still = tx.frame(
        "SELECT line, source_row, message FROM _store.findings WHERE source_id = ? AND "
        "record_id IS NULL AND severity = 'error' AND waived IS NULL AND rev_to IS NULL",
        original.source_id,
    )
    held = [
        *(f"Record {record} is unchanged: {message}" for record, message in refused.rows()),
        *(
            f"{table.where(row)} stays in quarantine: {message}"
            for _, row, message in still.join(mended.lines, "line", "semi").sort("line").rows()
        ),
    ]
    return [
        *[f"{folded:,} records have become duplicates of others."] * bool(folded),
        *held[:_SHOWN],
        *[f"... and {len(held) - _SHOWN:,} more."] * (len(held) > _SHOWN),
    ]


def _correct(
    tx: Transaction, mended: RepairedSource, records: pl.DataFrame, sheet_id: int
) -> pl.DataFrame:
    """Change the records behind the mended cells. Gives the reasons why some stay as they are."""
    collection = mended.kept.reading.collection
    edits = mended.kept.edits(mended.cells.join(records, "line").select("line", *CELL).unique())
    refused = _apply_sound(tx, collection, edits)
    credit(tx, mended, records.join(refused, "record_id", "anti"), sheet_id)
    emptied = stored(tx, collection, records.join(mended.emptied, "line", "semi"))
    delete(tx, collection, emptied.filter(source_id=mended.kept.source_id))
    return refused


def _correct_taken(tx: Transaction, mended: RepairedSource, sheet_id: int) -> pl.DataFrame:
    """The same for the records that have taken a mended cell in a merge."""
    cells = mended.cells.join(taken_from(tx, mended.kept), ["line", "field"])
    edits = mended.kept.edits(cells.select("line", *CELL).unique())
    edits.cells = cells.select(*CELL, "source_row", "position", source_id=pl.lit(sheet_id))
    return _apply_sound(tx, mended.kept.reading.collection, edits)


def _apply_sound(tx: Transaction, collection: Collection, edits: Edits) -> pl.DataFrame:
    """Apply the edits that can be read and break no rule. Gives the reasons against the others."""
    if edits.cells.is_empty():
        return pl.DataFrame(schema={"record_id": pl.Int64, "message": pl.String})
    proposal = propose(tx, collection, replace(edits, by_hand=True))
    unread = edits.findings.filter(pl.col("severity") != "note")
    refused = pl.concat(it.select("record_id", "message") for it in (proposal.errors, unread))
    apply(tx, proposal.without(refused))
    return refused


def _keep_sheet(tx: Transaction, sheet: Table, kept: StoredSource) -> int:
    reading = kept.reading
    header = {column.position: column.header for column in reading.table.columns}
    position = {column.header: column.position for column in sheet.columns}
    uses = [
        replace(use, position=position.get(header[use.position]))
        for use in reading.batch.uses
        if use.position is not None
    ]
    batch = Batch(sheet.rows.to_frame("source_row"), uses)
    return keep(tx, replace(reading, table=sheet, batch=batch), "repair").source_id
