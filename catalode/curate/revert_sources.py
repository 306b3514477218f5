"""What a revert must heed when sources have come, gone or been replaced since its revision."""

import polars as pl

from catalode.curate.revert_rows import refuse
from catalode.db.edits import CELL, apply, corrections, propose, remove
from catalode.db.tables import CURRENT_SOURCES, held_at, records_table
from catalode.db.transaction import Transaction
from catalode.ingest.duplicates.reports import STANDS
from catalode.ingest.sources import read_again
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote


def check_sources(tx: Transaction, revision: int) -> bool:
    """Refuse where a file has been replaced since. False if the revision is undone already."""
    files = tx.rows(
        f"""SELECT source_id, any_value(replaces), bool_or({held_at(revision - 1)}),
                   bool_or({held_at(revision)}), bool_or(rev_to IS NULL)
            FROM _store.sources WHERE kind = 'file' GROUP BY source_id ORDER BY source_id"""
    )
    moved = {source: (then, now) for source, _, before, then, now in files if before != then}
    first: dict[int, int] = {}
    for source, replaces, *_ in files:
        first[source] = first.get(replaces, source)
    others = {first[source] for source, *_, now in files if now and source not in moved}
    for source, (then, now) in moved.items():
        if first[source] in others:
            refuse(revision, f"source {source} has been replaced since")
        if then != now and any(was == stays for was, stays in moved.values()):
            refuse(revision, f"source {source} has changed since")
    return not moved or all(then == now for then, now in moved.values())


def left_to_settle(tx: Transaction, revision: int) -> pl.DataFrame:
    """The records that the revision brought, moved or removed, and that are not simply put back.

    They come with a source that now goes, or another change of sources has moved them since.
    """
    changed = f"""FROM _store.sources
                  WHERE kind IN ('file', 'related') AND {revision} IN (rev_from, rev_to)"""
    if not tx.rows(f"{changed} LIMIT 1"):
        return pl.DataFrame(schema={"record_id": pl.Int64})
    return tx.frame(
        f"""SELECT record_id FROM (
                SELECT record_id, max(source_id) FILTER ({held_at(revision - 1)}) AS before,
                       max(source_id) FILTER ({held_at(revision)}) AS after,
                       max(source_id) FILTER (rev_to IS NULL) AS now
                FROM record_versions GROUP BY record_id
            )
            WHERE before IS DISTINCT FROM after AND (
                (before IS NULL AND after IN (SELECT source_id {changed} AND rev_from = {revision})
                    AND {revision} < {tx.revision - 1})
                OR (now IS DISTINCT FROM after AND record_id NOT IN (
                    SELECT record_id FROM _store.deletions WHERE rev_to IS NULL)))"""
    )


def drop_second_fates(tx: Transaction, collection: Collection, revision: int) -> None:
    """A line that has been landed again meanwhile does not also get its old fate back."""
    table, now = f"_store.{records_table(collection.name)}", tx.revision
    if revision == now - 1:
        return
    twice = tx.frame(
        f"""SELECT record_id FROM {table} WHERE {STANDS}
            QUALIFY count(*) OVER (PARTITION BY source_id, _line) > 1 AND rev_from = {now}
                AND source_id IN ({CURRENT_SOURCES})"""
    )
    for record, name, _ in corrections(tx, twice).rows():
        refuse(revision, f"record {record}, with its corrected {name}, has been landed anew since")
    remove(tx, collection, twice)
    if collection.key:
        remove(tx, collection, _key_taken(tx, collection))
    aside = tx.frame(
        f"""SELECT source_id, line FROM _store.set_aside WHERE rev_to IS NULL
            AND (source_id, line) IN (SELECT source_id, _line FROM {table} WHERE rev_to IS NULL)"""
    )
    tx.retire("set_aside", aside)
    tx.retire("findings", aside.with_columns(record_id=pl.lit(None, pl.Int64)))


def _key_taken(tx: Transaction, collection: Collection) -> pl.DataFrame:
    """Records that return with their source, uncorrected, to a key that another has meanwhile.

    Their lines are landed again, and so fill that record in.
    """
    table, now = f"_store.{records_table(collection.name)}", tx.revision
    key = ", ".join(map(quote, collection.key))
    ids = tx.frame(
        f"""SELECT record_id FROM {table} WHERE rev_to IS NULL AND rev_from = {now}
              AND source_id IN ({CURRENT_SOURCES} AND rev_from = {now})
              AND record_id NOT IN (SELECT record_id FROM {table} WHERE rev_to = {now})
              AND record_id IN (
                  SELECT one.record_id FROM {table} one JOIN {table} other USING ({key})
                  WHERE one.record_id <> other.record_id
                    AND one.rev_to IS NULL AND other.rev_to IS NULL)"""
    )
    return ids.join(corrections(tx, ids), "record_id", "anti")


def read_uncorrected(tx: Transaction, collection: Collection, revision: int) -> None:
    """Where a correction is undone in a record since moved or read anew, its line counts."""
    table = f"_store.{records_table(collection.name)}"
    if revision == tx.revision - 1:
        return
    cells = tx.frame(
        f"""SELECT DISTINCT now.source_id, now._line AS line, record_id, field
            FROM (FROM _store.origins WHERE by_hand AND rev_from = {revision})
            ANTI JOIN (
                FROM _store.origins WHERE {held_at(revision - 1)}
                AND (by_hand OR source_id IN ({CURRENT_SOURCES}))
            ) USING (record_id, field)
            JOIN (SELECT record_id, source_id, _line FROM {table} WHERE rev_to IS NULL) now
                USING (record_id)
            JOIN (SELECT record_id, source_id FROM {table} WHERE {held_at(revision)}) earlier
                USING (record_id)
            WHERE now.source_id <> earlier.source_id OR (record_id, field) IN (
                SELECT record_id, field FROM _store.origins
                WHERE by_hand AND rev_to IS NULL AND rev_from > {revision})"""
    ).filter(pl.col("field").is_in(list(collection.given)))
    for (source_id,), rows in cells.partition_by("source_id", as_dict=True).items():
        edits = read_again(tx, source_id).edits(rows.select("line", *CELL))
        apply(tx, propose(tx, collection, edits))
