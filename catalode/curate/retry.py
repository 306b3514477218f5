"""Putting the rows in quarantine through the checks again."""

import polars as pl

from catalode.db.edits import recheck_dependents
from catalode.db.transaction import Transaction
from catalode.ingest.insert import land_again, quarantined
from catalode.ingest.repaired_rows import repair_again
from catalode.ingest.sources import read_again


def retry(tx: Transaction, collection: str | None = None) -> list[str]:
    """Put the rows in quarantine through today's definition and waivers."""
    waiting, left = land_quarantined(tx, collection and tx.collection(collection).name)
    tx.changed = left < waiting
    tx.detail = f"{waiting - left} of {waiting} rows left quarantine"
    return [f"{tx.detail}."]


def land_quarantined(tx: Transaction, collection: str | None) -> tuple[int, int]:
    """Gives the number of rows in quarantine before and after."""
    waiting = quarantined(tx, collection=collection)
    land_lines(tx, waiting)
    return waiting.height, quarantined(tx, collection=collection).height


def land_lines(tx: Transaction, waiting: pl.DataFrame) -> None:
    """Try these lines of quarantine again, as their repairs have left them."""
    for (source_id,), lines in waiting.partition_by("source_id", as_dict=True).items():
        kept = read_again(tx, source_id)
        land_again(tx, kept, lines.join(repair_again(tx, kept, lines), "line", "anti"))
        recheck_dependents(tx, kept.reading.collection.name)
