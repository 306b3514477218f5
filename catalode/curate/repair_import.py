"""Taking a repair workbook back. Only cells that differ from the source's own count."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from catalode.curate.repair_cells import RepairedSource, mend
from catalode.curate.repair_export import SHEET_PREFIX, kept_sheets, read_sheets
from catalode.db.edits import CELL, apply, check_keys, delete, propose, recheck_dependents, stored
from catalode.db.transaction import Transaction
from catalode.ingest.insert import land_again, quarantined
from catalode.ingest.merge_by_key import records_fed_by
from catalode.ingest.sources import StoredSource, find_source, keep, read_again
from catalode.readers.table import Table
from catalode.validation.batch import Batch


def repair(tx: Transaction, path: str | Path) -> list[str]:
    notices = [notice for sheet in read_sheets(path) for notice in _repair_source(tx, sheet)]
    tx.detail = f"repairs from {Path(path).name}"
    return notices


def repair_again(tx: Transaction, original: StoredSource) -> pl.DataFrame:
    """Retry the lines in quarantine that a kept workbook mends, as mended. Gives those lines."""
    waiting = quarantined(tx, original.source_id).select("line")
    untried = waiting
    for sheet_id, sheet in kept_sheets(tx, original.source_id).items():
        if untried.height and (mended := mend(original, sheet)):
            _release(tx, mended, untried, sheet_id)
            untried = untried.join(mended.lines, "line", "anti")
    return waiting.join(untried, "line", "anti")


def _repair_source(tx: Transaction, sheet: Table) -> list[str]:
    original = read_again(tx, find_source(tx, None, str(sheet.sheet).removeprefix(SHEET_PREFIX)))
    collection, table = original.reading.collection, original.reading.table
    taken = "SELECT source_id FROM sources WHERE sha256 = sha256(?) AND sheet = ?"
    if tx.value(taken, sheet.content, sheet.sheet):
        return [f"{sheet.where()} has been taken back before."]
    if not (mended := mend(original, sheet)):
        return [f"{sheet.where()}: no cell has been changed."]

    sheet_id = _keep_sheet(tx, sheet, mended.kept)
    refused = _correct(tx, mended, records_fed_by(tx, original), sheet_id)
    _release(tx, mended, quarantined(tx, original.source_id), sheet_id)
    check_keys(tx, collection)
    recheck_dependents(tx, collection.name)
    still = tx.frame(
        "SELECT line, source_row, message FROM _store.findings WHERE source_id = ? AND "
        "record_id IS NULL AND severity = 'error' AND waived IS NULL AND rev_to IS NULL",
        original.source_id,
    )
    return [
        *(f"Record {record} is unchanged: {message}" for record, message in refused.rows()),
        *(
            f"{table.where(row)} stays in quarantine: {message}"
            for _, row, message in still.join(mended.lines, "line", "semi").sort("line").rows()
        ),
    ]


def _correct(
    tx: Transaction, mended: RepairedSource, records: pl.DataFrame, sheet_id: int
) -> pl.DataFrame:
    """Change the records behind the mended cells. Gives the reasons why some stay as they are."""
    collection = mended.kept.reading.collection
    edits = mended.kept.edits(mended.cells.join(records, "line").select("line", *CELL).unique())
    proposal = propose(tx, collection, edits)
    unread = edits.findings.filter(pl.col("severity") != "note")
    refused = pl.concat(it.select("record_id", "message") for it in (proposal.errors, unread))
    apply(tx, proposal.without(refused))
    _credit(tx, mended, records.join(refused, "record_id", "anti"), sheet_id)
    emptied = stored(tx, collection, records.join(mended.emptied, "line", "semi"))
    delete(tx, collection, emptied.filter(source_id=mended.kept.source_id))
    return refused


def _release(tx: Transaction, mended: RepairedSource, waiting: pl.DataFrame, sheet_id: int) -> None:
    """Land the mended lines among those `waiting` in quarantine."""
    source = pl.lit(mended.kept.source_id, pl.Int64).alias("source_id")
    emptied = mended.emptied.join(waiting, "line", "semi").with_columns(source)
    tx.retire("set_aside", emptied)
    tx.retire("findings", emptied.select("source_id", "line", record_id=pl.lit(None, pl.Int64)))
    tx.add("set_aside", emptied, fate="skipped", cause="emptied by a repair")
    lines = waiting.join(mended.lines, "line", "semi").join(emptied, "line", "anti")
    _credit(tx, mended, land_again(tx, mended.kept, lines), sheet_id)


def _credit(tx: Transaction, mended: RepairedSource, records: pl.DataFrame, sheet_id: int) -> None:
    """Let the mended values of these records lead back to the workbook."""
    origins = mended.cells.join(records, "line").select(*CELL, "source_row", "position")
    tx.retire("origins", origins.select(CELL))
    tx.add("origins", origins, source_id=sheet_id)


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
