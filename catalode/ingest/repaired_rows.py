"""Landing rows as a repair workbook has mended them, when it comes back and at any later try."""

import polars as pl

from catalode.db.edits import CELL
from catalode.db.reader import ReadSession
from catalode.db.transaction import Transaction
from catalode.ingest.insert import land_again, quarantined
from catalode.ingest.repair_cells import SHEET_PREFIX, RepairedSource, mend, rows_named
from catalode.ingest.sources import StoredSource
from catalode.readers import read_bytes
from catalode.readers.table import Table


def kept_sheets(reader: ReadSession, source_id: int) -> dict[int, Table]:
    """The sheets that have come back for a source, by their own source ids, the latest first."""
    title = f"{SHEET_PREFIX}{source_id}"
    sql = "SELECT source_id, name, sha256 FROM sources WHERE kind = 'repair' AND sheet = ?"
    return {
        sheet_id: read_bytes(name, reader.file(sha256), sheet=title, header_row=1)
        for sheet_id, name, sha256 in reader.rows(f"{sql} ORDER BY source_id DESC", title)
    }


def repair_again(tx: Transaction, original: StoredSource, lines: pl.DataFrame) -> pl.DataFrame:
    """Retry, as mended, those of `lines` in quarantine that a kept workbook mends. Gives them."""
    waiting = quarantined(tx, original.source_id).join(lines, "line", "semi").select("line")
    untried = waiting
    for sheet_id, sheet in kept_sheets(tx, original.source_id).items() if waiting.height else ():
        if _may_mend(original, sheet, untried) and (mended := mend(tx, original, sheet)):
            release(tx, mended, untried, sheet_id)
            untried = untried.join(mended.lines, "line", "anti")
    return waiting.join(untried, "line", "anti")


def _may_mend(original: StoredSource, sheet: Table, lines: pl.DataFrame) -> bool:
    """Reading a source as mended takes long, and each cell that was mended in place has a sheet."""
    reading = original.reading
    if any(it.fill_down for it in reading.mapping.fields.values()):
        return bool(lines.height)
    feeding = (it.join(lines, "line") for it in (reading.batch.values, reading.batch.origins))
    return rows_named(sheet).is_in(pl.concat(it["source_row"] for it in feeding).implode()).any()


def release(tx: Transaction, mended: RepairedSource, waiting: pl.DataFrame, sheet_id: int) -> None:
    """Land the mended lines among those `waiting` in quarantine."""
    source = pl.lit(mended.kept.source_id, pl.Int64).alias("source_id")
    emptied = mended.emptied.join(waiting, "line", "semi").with_columns(source)
    tx.retire("set_aside", emptied)
    tx.retire("findings", emptied.select("source_id", "line", record_id=pl.lit(None, pl.Int64)))
    tx.add("set_aside", emptied, fate="skipped", cause="emptied by a repair")
    lines = waiting.join(mended.lines, "line", "semi").join(emptied, "line", "anti")
    credit(tx, mended, land_again(tx, mended.kept, lines), sheet_id)


def credit(tx: Transaction, mended: RepairedSource, records: pl.DataFrame, sheet_id: int) -> None:
    """Let the mended values of these records lead back to the workbook."""
    cells = mended.cells.join(records, "line")
    as_read = mended.original.as_read(cells.unique(CELL))
    origins = cells.select(*CELL, "source_row", "position").join(as_read, CELL)
    tx.retire("origins", origins.select(CELL))
    tx.add("origins", origins, source_id=sheet_id, by_hand=True)
