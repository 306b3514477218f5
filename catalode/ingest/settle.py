"""The rule that ends every replacement, repair and revert: records follow from the current sources.

Each line of a current source has one fate: it is a record, it repeats one, or it is set aside.
Whatever a verb has left otherwise is put right here, by the code that lands new files.
"""

import polars as pl

from catalode.db.edits import (
    CELL,
    Edits,
    apply,
    check_keys,
    corrections,
    propose,
    recheck_dependents,
    remove,
)
from catalode.db.reader import ReadSession
from catalode.db.retractions import RETRACTED
from catalode.db.tables import CURRENT_SOURCES, records_table
from catalode.db.transaction import Transaction
from catalode.ingest.duplicates.fold import fold
from catalode.ingest.duplicates.reports import STANDS, lines_of, said
from catalode.ingest.duplicates.taken import MERGED, follow_taken
from catalode.ingest.duplicates.twins import several_sources
from catalode.ingest.insert import land_again
from catalode.ingest.merge_by_key import merge, records_fed_by
from catalode.ingest.repaired_rows import repair_again
from catalode.ingest.sources import StoredSource, read_again
from catalode.ingest.versions.carry_over import CONFLICT, carry_over
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote

_TABLES = f"{CURRENT_SOURCES} AND kind IN ('file', 'seed', 'related')"


def withdraw(tx: Transaction, source_id: int) -> None:
    """Retire a source with the rows of it that were set aside. `let_go` sees to its records."""
    source = pl.DataFrame({"source_id": [source_id]})
    tx.retire("findings", source.with_columns(record_id=pl.lit(None, pl.Int64)))
    for table in ("sources", "set_aside"):
        tx.retire(table, source)


def homeless(reader: ReadSession, collection: Collection) -> pl.DataFrame:
    """The records whose source has gone."""
    return reader.frame(
        f"SELECT record_id FROM _store.{records_table(collection.name)} "
        f"WHERE rev_to IS NULL AND source_id NOT IN ({CURRENT_SOURCES}) ORDER BY ALL"
    )


def let_go(tx: Transaction, collection: Collection) -> list[str]:
    """Take out what came from sources that have gone. Gives the conflicts with corrections.

    A record that another source repeats passes to that source, with its id and its corrections.
    """
    orphans, conflicts = homeless(tx, collection), []
    heirs = lines_of(tx, collection, orphans).unique("record_id", keep="first", maintain_order=True)
    for (source_id,), lines in heirs.partition_by("source_id", as_dict=True).items():
        carried, clashes = carry_over(tx, read_again(tx, source_id), lines)
        tx.retire("set_aside", carried.select("line", source_id=pl.lit(source_id)))
        orphans = orphans.join(carried, "record_id", "anti")
        conflicts += clashes
    conflicts += [
        f"Record {record} had a corrected {name}, but the new file has no acceptable row for it."
        for record, name in corrections(tx, orphans).select(CELL).rows()
    ]
    remove(tx, collection, orphans)
    if collection.key:
        _empty_merged(tx, collection)
    return conflicts


def settle_records(tx: Transaction, collection: Collection, since: int | None = None) -> list[str]:
    """Land the lines that no record stands for any more, and fold records that have become equal.

    A revert gives the revision `since` which others may have changed what it has put back.
    """
    _unmerge(tx, collection)
    given_back = follow_taken(tx, collection)
    stale = _stale_lines(tx, collection, since)
    tx.retire("set_aside", stale)
    waiting = {it: rows for (it,), rows in stale.partition_by("source_id", as_dict=True).items()}
    refilled, unsure = _refilled(tx, collection), _unaccounted(tx, collection, since)
    returned = 0
    for source_id in sorted({*waiting, *refilled["source_id"], *unsure}):
        kept = read_again(tx, source_id)
        if source_id in refilled["source_id"]:
            merge(tx, kept, records_fed_by(tx, kept).join(refilled, "record_id", "semi"))
        lines = (
            _fateless(tx, kept) if source_id in unsure else waiting.get(source_id, stale.clear())
        )
        returned += land_as_mended(tx, kept, lines).height
    folded = _fold_moved(tx, collection)
    check_keys(tx, collection)
    recheck_dependents(tx, collection.name)
    return [
        *given_back,
        *[f"{returned:,} rows that had been set aside are records now."] * bool(returned),
        *[f"{folded:,} records have become duplicates of others."] * bool(folded),
    ]


def land_as_mended(tx: Transaction, kept: StoredSource, lines: pl.DataFrame) -> pl.DataFrame:
    """Land lines again, with the repairs of those that need them. Gives the others stored."""
    if lines.is_empty():
        return lines
    stored = land_again(tx, kept, lines)
    repair_again(tx, kept, lines)
    return stored


def _unmerge(tx: Transaction, collection: Collection) -> None:
    """A report that was merged into a record that has gone becomes a stale duplicate of it."""
    table = f"_store.{records_table(collection.name)}"
    ids = tx.frame(
        f"""SELECT record_id FROM _store.deletions
            WHERE rev_to IS NULL AND record_id IN (SELECT record_id FROM {table})
              AND merged_into NOT IN (SELECT record_id FROM {table}
                                      WHERE {STANDS} AND source_id IN ({CURRENT_SOURCES}))"""
    )
    if ids.height:
        own = lines_of(tx, collection, ids).filter("own").drop("own", "deleted")
        tx.add("set_aside", own, fate="duplicate")
        tx.retire("deletions", ids)


def _empty_merged(tx: Transaction, collection: Collection) -> None:
    """Empty what sources that have gone filled in by key."""
    cells = tx.frame(
        f"""SELECT DISTINCT record_id, field FROM _store.origins
            WHERE rev_to IS NULL AND by_hand IS NOT true AND source_id NOT IN ({CURRENT_SOURCES})
              AND record_id IN (SELECT record_id FROM {quote(collection.name)})"""
    ).filter(pl.col("field").is_in(list(collection.given)))
    if cells.height:
        nothing = (pl.lit(None).alias(name) for name in cells["field"].unique())
        blank = cells.select("record_id").unique().with_columns(nothing)
        apply(tx, propose(tx, collection, Edits(blank, cells)))
        tx.retire("origins", cells)


def _changed(collection: Collection, revision: int) -> str:
    """SQL for the records of which this revision has changed what they say, or were read as."""
    table = f"_store.{records_table(collection.name)}"
    differs = " OR ".join(f"old.{n} IS DISTINCT FROM new.{n}" for n in map(quote, said(collection)))
    return f"""SELECT record_id FROM {table} old JOIN {table} new USING (record_id)
               WHERE old.rev_to = {revision} AND new.rev_from = {revision} AND ({differs})
               UNION ALL SELECT record_id FROM _store.qualifiers
               WHERE {revision} IN (rev_from, rev_to)
               UNION ALL SELECT record_id FROM _store.origins
               WHERE by_hand AND {revision} IN (rev_from, rev_to)"""


def _stale_lines(tx: Transaction, collection: Collection, since: int | None) -> pl.DataFrame:
    """Lines that were set aside for a reason that may no longer hold."""
    table, now = f"_store.{records_table(collection.name)}", tx.revision
    rows = f"""SELECT source_id, line FROM _store.set_aside WHERE rev_to IS NULL
               AND source_id IN ({_TABLES} AND collection = '{collection.name}')"""
    if not tx.rows(f"{rows} AND line IS NOT NULL LIMIT 1"):
        return tx.frame(f"{rows} LIMIT 0")
    between = f"rev_from > {since or now} AND rev_from < {now}"
    overtaken = f"""SELECT record_id FROM {table} WHERE {between}
                    UNION ALL SELECT record_id FROM _store.origins WHERE {between}"""
    return tx.frame(
        f"""{rows} AND CASE fate
                WHEN 'duplicate' THEN
                    record_id NOT IN (SELECT record_id FROM {table} WHERE {STANDS})
                    OR (rev_from < {now} AND record_id IN ({_changed(collection, now)}))
                    OR (rev_from = {now} AND record_id IN ({overtaken})
                        AND record_id NOT IN (SELECT report FROM ({MERGED} FROM _links)))
                WHEN 'quarantined' THEN (rev_from < {now} OR {since is not None}) AND CASE cause
                    WHEN '{CONFLICT}' THEN EXISTS (FROM {table} WHERE rev_to = {now})
                    WHEN '{RETRACTED}' THEN EXISTS (FROM _store.retractions WHERE rev_to = {now})
                END
            END ORDER BY ALL"""
    )


def _refilled(tx: Transaction, collection: Collection) -> pl.DataFrame:
    """Changed records that several lines make up, with their sources, which may fill a new gap."""
    now = tx.revision
    if not collection.key:
        return pl.DataFrame(schema={"record_id": pl.Int64, "source_id": pl.Int64})
    merged = f"""SELECT record_id, source_id FROM _store.origins
                 WHERE by_hand IS NOT true AND coalesce(rev_to, {now}) = {now}"""
    return tx.frame(
        f"""FROM ({merged} UNION SELECT record_id, source_id FROM {quote(collection.name)})
            WHERE record_id IN ({_changed(collection, now)}) AND source_id IN ({_TABLES})
              AND record_id IN (SELECT record_id FROM ({merged}))"""
    )


def _unaccounted(tx: Transaction, collection: Collection, since: int | None) -> list[int]:
    """The sources of which a line may have lost its fate."""
    table, now = f"_store.{records_table(collection.name)}", tx.revision
    if not collection.key and since is None:
        return []
    ended = " UNION ALL ".join(
        f"SELECT source_id FROM {name} WHERE rev_to = {now}"
        for name in ("_store.origins", *([table, "_store.set_aside"] if since else []))
    )
    suspect = f"(revision = {now} AND {since is not None}) OR source_id IN ({ended})"
    rows = tx.rows(
        f"""SELECT source_id FROM sources s
            WHERE source_id IN ({_TABLES}) AND collection = ?
              AND ({suspect if collection.key else "true"})
              AND accepted > (
                  SELECT count(*) FROM {table} WHERE {STANDS} AND source_id = s.source_id)""",
        collection.name,
    )
    return [source_id for (source_id,) in rows]


def _fateless(tx: Transaction, kept: StoredSource) -> pl.DataFrame:
    collection = kept.reading.collection
    standing = f"FROM _store.{records_table(collection.name)} WHERE {STANDS}"
    aside = "FROM _store.set_aside WHERE source_id = $1 AND rev_to IS NULL"
    return tx.frame(
        f"""SELECT line FROM _lines
            ANTI JOIN (SELECT _line AS line {standing} AND source_id = $1
                       UNION ALL SELECT line {aside}) USING (line)
            ANTI JOIN (SELECT source_row {aside} AND line IS NULL
                       UNION ALL SELECT source_row FROM _store.origins
                       WHERE source_id = $1 AND position IS NULL AND {bool(collection.key)}
                         AND record_id IN (SELECT record_id {standing})) USING (source_row)""",
        kept.source_id,
        _lines=kept.reading.batch.values.select("line", "source_row"),
    )


def _fold_moved(tx: Transaction, collection: Collection) -> int:
    """Only a record that has come, gone to another line or lost a duplicate can have a new twin."""
    if not several_sources(tx, collection):
        return 0
    table, now = f"_store.{records_table(collection.name)}", tx.revision
    moved = tx.frame(
        f"""(SELECT record_id, source_id FROM {table} WHERE rev_from = {now}
             EXCEPT SELECT record_id, source_id FROM {table} WHERE rev_to = {now})
            UNION ALL SELECT record_id, source_id FROM _store.set_aside WHERE rev_to = {now}"""
    )
    return fold(tx, collection, moved.drop_nulls())
