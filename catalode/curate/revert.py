"""Undoing a revision by a new one. Later changes stay, and one that stands in the way is named.

Rows are first put back as they were. Where later ingests have moved on, the records are then
settled, so that they follow from the sources that remain.
"""

import polars as pl

from catalode.curate.definitions.revert_guard import check_same_fields, follow_readings
from catalode.curate.revert_rows import (
    held,
    refuse,
    refuse_for_record,
    restore_records,
    restore_rows,
    touched,
)
from catalode.curate.revert_sources import (
    check_sources,
    drop_second_fates,
    left_to_settle,
    read_uncorrected,
)
from catalode.db.definitions.define import settle
from catalode.db.edits import CELL, recheck
from catalode.db.tables import CURRENT_SOURCES, records_table
from catalode.db.transaction import Transaction
from catalode.ingest.duplicates.reports import lines_of
from catalode.ingest.private_cells import follow_private
from catalode.ingest.settle import homeless, let_go, settle_records
from catalode.schema.collection import Collection

_KEYS = {
    "sources": ["source_id"],
    "readings": ["source_id"],
    "column_uses": ["source_id"],
    "retractions": ["paper"],
    "set_aside": ["source_id", "source_row", "line"],
    "deletions": ["record_id"],
    "origins": CELL,
    "qualifiers": CELL,
    "findings": ["finding_id", "record_id"],
}


def revert(tx: Transaction, revision: int) -> list[str]:
    tx.check_revision(revision)
    tx.detail = f"reverted revision {revision}"
    check_same_fields(tx, revision)
    if not check_sources(tx, revision):
        return []
    collections = tx.collections()
    if redefined := _restore_definitions(tx, revision):
        settle(tx)
    defined = tx.collections()
    seeds = _seeds(tx, revision)
    passed_over = pl.concat([seeds.select("record_id"), left_to_settle(tx, revision)]).drop_nulls()

    def keys(table: str, key: list[str]) -> pl.DataFrame:
        found = touched(tx, table, key, revision)
        if "record_id" in key:
            return found.join(passed_over, "record_id", "anti", maintain_order="left")
        return found.join(seeds, "source_id", "anti") if "source_id" in key else found

    for table, key in _KEYS.items():
        overtaken = restore_rows(tx, table, keys(table, key), revision)
        if overtaken.height and table == "sources":
            refuse(revision, f"source {overtaken[0, 0]} has changed since")
        if overtaken.height and table == "qualifiers":
            refuse_for_record(tx, revision, table, overtaken[0, 0])
    for name, collection in (collections | defined).items():
        if (ids := keys(records_table(name), ["record_id"])).height:
            restore_records(tx, collection, ids, revision)
    _sweep(tx)

    notices, affected = [], _affected(tx, revision) | redefined
    for name in collections.keys() - defined.keys():
        _check_unused(tx, name, revision)
    for name, collection in sorted(defined.items(), key=lambda item: not item[1].lookup):
        if name in redefined:
            recheck(tx, collection)
            follow_private(tx, collections.get(name), collection)
        if name in affected:
            drop_second_fates(tx, collection, revision)
            _check_rooted(tx, collection, revision)
            notices += let_go(tx, collection)
            read_uncorrected(tx, collection, revision)
            follow_readings(tx, collection, revision)
            notices += settle_records(tx, collection, since=revision)
    return notices


def _restore_definitions(tx: Transaction, revision: int) -> set[str]:
    """What an ingest installed stays, and so does a lookup: other records may rest on them."""
    action = tx.value("SELECT action FROM revisions WHERE revision = ?", revision)
    if action in ("ingest", "replace"):
        return set()
    keys = touched(tx, "definitions", ["kind", "name"], revision)
    keys = keys.filter(pl.col("kind") != "generated")
    added = keys.join(held(tx, "definitions", keys, revision - 1), keys.columns, "anti")
    new = set(added.filter(kind="collection")["name"])
    lookups = [name for name, it in tx.collections().items() if it.lookup and name in new]
    keys = keys.filter(~pl.col("name").str.split("/").list.first().is_in(lookups))
    if (overtaken := restore_rows(tx, "definitions", keys, revision)).height:
        refuse(revision, f"{' '.join(overtaken.row(0))} has changed since")
    return set(keys["name"])


def _seeds(tx: Transaction, revision: int) -> pl.DataFrame:
    """The source and record ids of the seed rows that came with a definition which stays."""
    return tx.frame(
        """SELECT source_id, record_id FROM sources s LEFT JOIN record_versions USING (source_id)
           WHERE kind = 'seed' AND revision = ?
             AND s.collection IN (SELECT name FROM definitions WHERE kind = 'collection')""",
        revision,
    )


def _affected(tx: Transaction, revision: int) -> set[str]:
    """The collections in which the reverted revision has changed a record, a source or a row."""
    rows = tx.rows(
        """SELECT collection FROM record_versions WHERE $1 IN (rev_from, rev_to) OR record_id IN (
               SELECT record_id FROM _store.origins WHERE $1 IN (rev_from, rev_to))
           UNION SELECT collection FROM _store.sources WHERE $1 IN (rev_from, rev_to)
               OR source_id IN (
                   SELECT source_id FROM _store.set_aside WHERE $1 IN (rev_from, rev_to))
               OR EXISTS (FROM _store.retractions WHERE $1 IN (rev_from, rev_to))""",
        revision,
    )
    return {name for (name,) in rows}


def _check_unused(tx: Transaction, name: str, revision: int) -> None:
    """No record may be left without its definition."""
    sql = f"SELECT record_id, rev_from FROM _store.{records_table(name)} WHERE rev_to IS NULL"
    for record, since in tx.rows(f"{sql} ORDER BY ALL LIMIT 1"):
        refuse(revision, f"record {record}, as revision {since} left it, rests on it")


def _check_rooted(tx: Transaction, collection: Collection, revision: int) -> None:
    """A record goes with the last source that gives it, unless a person's work would go too."""
    lost = homeless(tx, collection)
    lost = lost.join(lines_of(tx, collection, lost), "record_id", "anti")
    if lost.is_empty():
        return
    for record, later in tx.frame(
        """SELECT record_id, rev_from FROM _store.origins
           WHERE by_hand AND rev_to IS NULL AND rev_from > $1 AND record_id IN (FROM _lost)
           UNION ALL SELECT record_id, rev_to FROM _store.deletions
           WHERE rev_to = $2 AND record_id IN (FROM _lost) ORDER BY ALL LIMIT 1""",
        *(revision, tx.revision),
        _lost=lost,
    ).rows():
        if later == tx.revision:
            refuse(revision, f"the source of record {record} has been replaced or reverted since")
        refuse(revision, f"revision {later} has changed record {record} since")


def _sweep(tx: Transaction) -> None:
    """Nothing stays attached to a record or a source that is gone."""
    gone = "record_id NOT IN (SELECT record_id FROM record_versions WHERE rev_to IS NULL)"
    for table, strays in {
        "origins": gone,
        "qualifiers": gone,
        "findings": f"if(record_id IS NULL, source_id NOT IN ({CURRENT_SOURCES}), {gone})",
        "set_aside": f"source_id NOT IN ({CURRENT_SOURCES})",
    }.items():
        key = ", ".join(_KEYS[table])
        sql = f"SELECT {key} FROM _store.{table} WHERE rev_to IS NULL AND {strays}"
        tx.retire(table, tx.frame(sql))
