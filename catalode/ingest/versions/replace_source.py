"""A newer version of a file takes its source's place. Records keep their ids and corrections."""

import polars as pl

from catalode.db.history.diff import diff, tally
from catalode.db.transaction import Transaction
from catalode.ingest.duplicates.likeness import pair_off
from catalode.ingest.duplicates.reports import lines_of, reports, said
from catalode.ingest.duplicates.twins import note_duplicates
from catalode.ingest.insert import land
from catalode.ingest.settle import let_go, settle_records, withdraw
from catalode.ingest.sources import StoredSource, note_replacement
from catalode.ingest.summary import SHOWN_CHANGES, Summary
from catalode.ingest.versions.carry_over import carry_over
from catalode.ingest.versions.pair_lines import OLD, Likeness
from catalode.ingest.versions.recognise import Version

DELETED = "deleted by a curator"


def replace_source(tx: Transaction, old: Version, new: StoredSource, summary: Summary) -> int:
    """Gives the number of records that have moved to an unchanged row."""
    old_id, pairs = old.source_id, old.pairs
    note_replacement(tx, new.source_id, old_id)
    collection = new.reading.collection
    lines = new.reading.batch.values.select("line", "source_row")
    records = lines_of(tx, collection, pl.DataFrame({"source_id": [old_id]})).select(
        "record_id", "own", "deleted", pl.col("line").alias(OLD)
    )
    pairs = pairs.join(records, OLD).join(lines, "line")
    identical = pairs.filter(likeness=int(Likeness.IDENTICAL))
    # A duplicate stays one, even where it took a repair or a waiver to make it so.
    repeats = identical.remove(pl.col("own") | pl.col("deleted") | bool(collection.key))
    pairs = pairs.filter(pl.col("own") | pl.col("deleted"))
    deleted, held = pairs.filter("deleted").sort("line"), pairs.filter(~pl.col("deleted"))
    left = records.filter("own", ~pl.col("deleted")).join(held, "record_id", "anti")
    held = pl.concat(
        [
            held.select("record_id", "line"),
            _as_corrected(tx, new, left, pl.concat([pairs, repeats])),
        ]
    )

    carried, conflicts = carry_over(tx, new, held, identical)
    conflicts += [
        f"Row {row} has changed, but stays out: it is taken for record {record}, which was deleted."
        for row, record in deleted.filter("edited")["source_row", "record_id"].rows()
    ]
    withdraw(tx, old_id)
    stay_out = deleted.select("line", "source_row", "record_id")
    tx.add("set_aside", stay_out, source_id=new.source_id, fate="duplicate", cause=DELETED)
    note_duplicates(tx, repeats.with_columns(source_id=new.source_id))
    conflicts += let_go(tx, collection)
    placed = pl.concat(it.select("line") for it in (carried, deleted, repeats))
    land(tx, new, lines.join(placed, "line", "anti").select("line"))
    summary.notices += settle_records(tx, collection)
    changes = diff(tx, tx.revision - 1, tx.revision).filter(collection=collection.name)
    first = changes.drop("collection").head(SHOWN_CHANGES).to_dicts()
    conflicts = [*(summary.replaced or {}).get("conflicts", ()), *conflicts]
    summary.replaced = {**tally(changes), "conflicts": conflicts, "changes": first}
    return identical.join(carried, "line", "semi").height


def _as_corrected(
    tx: Transaction, new: StoredSource, records: pl.DataFrame, taken: pl.DataFrame
) -> pl.DataFrame:
    """The records whose corrections the new file has made its own, each with its line."""
    collection = new.reading.collection
    ids = records.select("record_id")
    corrected = reports(tx, collection, "record_id IN (FROM _ids)", _ids=ids).corrected
    free = new.lines.join(taken, "line", "anti", maintain_order="left")
    return pair_off(corrected, free, said(collection))
