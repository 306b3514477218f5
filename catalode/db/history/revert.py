"""Undoing a revision by a new one. Later changes stay, and one that stands in the way is named."""

import polars as pl

from catalode.db.definitions.define import settle
from catalode.db.edits import CELL, check_keys, recheck, recheck_dependents, stored
from catalode.db.history.revert_rows import (
    held,
    refuse,
    refuse_for_record,
    restore_records,
    restore_rows,
    touched,
)
from catalode.db.tables import records_table
from catalode.db.transaction import Transaction
from catalode.schema.collection import Collection
from catalode.validation.derive import as_given

_KEYS = {
    "sources": ["source_id"],
    "readings": ["source_id"],
    "column_uses": ["source_id"],
    "set_aside": ["source_id", "source_row", "line"],
    "origins": CELL,
    "qualifiers": CELL,
    "findings": ["finding_id", "record_id"],
}
_SOURCES = "SELECT source_id FROM _store.sources WHERE rev_to IS NULL"


def revert(tx: Transaction, revision: int) -> None:
    tx.check_revision(revision)
    collections = tx.collections()
    if redefined := _restore_definitions(tx, revision):
        settle(tx)
    defined = tx.collections()
    seeds = _seeds(tx, revision)

    def without_seeds(table: str, key: list[str]) -> pl.DataFrame:
        keys = touched(tx, table, key, revision)
        return keys.join(seeds, "record_id" if "record_id" in key else "source_id", "anti")

    for table, key in _KEYS.items():
        overtaken = restore_rows(tx, table, without_seeds(table, key), revision)
        if overtaken.height and table == "sources":
            refuse(revision, f"source {overtaken[0, 0]} has changed since")
        if overtaken.height and table == "qualifiers":
            refuse_for_record(tx, revision, table, overtaken[0, 0])

    changed = set()
    for name, collection in (collections | defined).items():
        if (ids := without_seeds(records_table(name), ["record_id"])).height:
            restore_records(tx, collection, ids, revision)
            changed.add(name)
    for name, collection in defined.items():
        if name in redefined:
            recheck(tx, collection)
        if name in redefined | changed:
            recheck_dependents(tx, name)
            check_keys(tx, collection)
            _check_not_doubled(tx, collection, revision)
    for name in collections:
        _check_rooted(tx, name, name in defined, revision)
    _sweep(tx)
    tx.detail = f"reverted revision {revision}"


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


def _check_rooted(tx: Transaction, name: str, is_defined: bool, revision: int) -> None:
    """No record may be left without its definition, or with values of a source that is gone."""
    rootless = f"""source_id NOT IN ({_SOURCES}) OR record_id IN (
        SELECT record_id FROM _store.origins WHERE rev_to IS NULL AND source_id IN (
            SELECT source_id FROM _store.sources WHERE rev_from = {revision} EXCEPT {_SOURCES}))"""
    for record, since in tx.rows(
        f"SELECT record_id, rev_from FROM _store.{records_table(name)} "
        f"WHERE rev_to IS NULL AND ({rootless if is_defined else 'true'}) ORDER BY ALL LIMIT 1"
    ):
        if since == tx.revision:
            refuse(revision, f"the source of record {record} has been replaced or reverted since")
        refuse(revision, f"record {record}, as revision {since} left it, rests on it")


def _check_not_doubled(tx: Transaction, collection: Collection, revision: int) -> None:
    """Rows that return with their source may have come in from another file meanwhile."""
    ids = tx.frame(
        f"""SELECT record_id, min(rev_from) > $1 AS later
            FROM _store.{records_table(collection.name)} GROUP BY record_id
            HAVING later OR (max(rev_from) = $2 AND max(rev_to) = $1
                AND arg_max(source_id, rev_from)
                    IN (SELECT source_id FROM sources WHERE revision = $2))""",
        *(revision, tx.revision),
    )
    if ids["later"].n_unique() < 2:
        return
    later, returned = (
        as_given(collection, stored(tx, collection, ids.filter(later=which)))
        for which in (True, False)
    )
    twins = later.join(returned, [*collection.given, "_bounds"], "semi", nulls_equal=True)
    twins = twins.sort("record_id")
    if twins.height:
        refuse(revision, f"its rows have been ingested again, as record {twins['record_id'][0]}")


def _sweep(tx: Transaction) -> None:
    """Nothing stays attached to a record or a source that is gone."""
    gone = "record_id NOT IN (SELECT record_id FROM record_versions WHERE rev_to IS NULL)"
    for table, strays in {
        "origins": gone,
        "qualifiers": gone,
        "findings": f"if(record_id IS NULL, source_id NOT IN ({_SOURCES}), {gone})",
        "set_aside": f"source_id NOT IN ({_SOURCES})",
    }.items():
        key = ", ".join(_KEYS[table])
        sql = f"SELECT {key} FROM _store.{table} WHERE rev_to IS NULL AND {strays}"
        tx.retire(table, tx.frame(sql))
