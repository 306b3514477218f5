"""Taking back what one revision did to rows, by comparing three states of each.

A row is put back as it was `before` the revision if it is `now` as the revision left it (`then`).
If it is neither, a later revision has overtaken that change.
"""

from typing import Literal, NoReturn

import polars as pl

from catalode.db.edits import Edits, aligned, apply, propose, remove, stored
from catalode.db.tables import held_at, records_table
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.schema.collection import Collection
from catalode.validation.derive import as_given


def refuse(revision: int, reason: str) -> NoReturn:
    raise CatalodeError(
        f"Revision {revision} cannot be reverted: {reason}. "
        "Revert the later revision first, or correct the records with `catalode curate`."
    )


def refuse_for_record(tx: Transaction, revision: int, table: str, record: int) -> NoReturn:
    sql = f"SELECT max(coalesce(rev_to, rev_from)) FROM _store.{table} WHERE record_id = ? "
    later = tx.value(f"{sql} AND coalesce(rev_to, rev_from) < ?", record, tx.revision)
    refuse(revision, f"revision {later} has changed record {record} since")


def touched(tx: Transaction, table: str, key: list[str], revision: int) -> pl.DataFrame:
    """The keys of the rows that a revision added or retired."""
    sql = f"SELECT DISTINCT {', '.join(key)} FROM _store.{table} WHERE ? IN (rev_from, rev_to)"
    return tx.frame(f"{sql} ORDER BY ALL", revision)


def held(tx: Transaction, table: str, keys: pl.DataFrame, revision: int) -> pl.DataFrame:
    """The rows with these keys, as they were at a revision."""
    rows = tx.frame(
        f"SELECT * EXCLUDE (rev_from, rev_to) FROM _store.{table} "
        f"WHERE {held_at(revision)} AND {keys.columns[0]} IN (FROM _keys)",
        _keys=keys.select(pl.first()).unique(),
    )
    return _matching(rows, keys, "semi")


def restore_rows(tx: Transaction, table: str, keys: pl.DataFrame, revision: int) -> pl.DataFrame:
    """Put back the rows of a side table. Gives the keys of those overtaken, which stay."""
    if keys.is_empty():
        return keys
    if revision == tx.revision - 1 and table != "definitions":  # Nothing can have overtaken it.
        before = held(tx, table, keys, revision - 1)
        tx.retire(table, keys)
        tx.add(table, before)
        return keys.clear()
    before, then, now = (held(tx, table, keys, at) for at in (revision - 1, revision, tx.revision))

    def differing(other: pl.DataFrame) -> pl.DataFrame:
        rows = pl.concat([_matching(now, other, "anti"), _matching(other, now, "anti")])
        return rows.select(keys.columns).unique()

    pending, changed_since = differing(before), differing(then)
    restored = _matching(pending, changed_since, "anti")
    tx.retire(table, restored)
    tx.add(table, _matching(before, restored, "semi"))
    return _matching(pending, changed_since, "semi").sort(keys.columns)


def restore_records(
    tx: Transaction, collection: Collection, ids: pl.DataFrame, revision: int
) -> None:
    """Put back the fields that a revision changed, and the records that it added or removed."""
    current = stored(tx, collection, ids)
    earlier = stored(tx, collection, ids, revision - 1)
    left = current if revision == tx.revision - 1 else stored(tx, collection, ids, revision)
    before, then, now = (
        aligned(as_given(collection, rows).with_columns(_held=True), ids).with_columns(
            pl.col("_held").fill_null(False)
        )
        for rows in (earlier, left, current)
    )
    names = [name for name in before.columns if name != "record_id"]
    moved = {name: before[name].ne_missing(then[name]) for name in names}
    pending = {name: now[name].ne_missing(before[name]) for name in names}
    overtaken = pl.any_horizontal(
        (moved[n] | ~before["_held"]) & pending[n] & now[n].ne_missing(then[n]) for n in names
    )
    deleted_since = before["_held"] & then["_held"] & ~now["_held"]
    edited = pl.any_horizontal(moved.values())
    if (blocked := ids.filter(overtaken | (edited & deleted_since))).height:
        refuse_for_record(tx, revision, records_table(collection.name), blocked[0, 0])

    remove(tx, collection, ids.filter(~before["_held"]))
    wanted = before["_held"] & ~deleted_since
    restored = now.with_columns(before[n].zip_with(moved[n], now[n]) for n in names).filter(wanted)
    base = restored.drop("_held")
    apply(tx, propose(tx, collection, Edits(base.select("record_id")), base, current))


def _matching(rows: pl.DataFrame, keys: pl.DataFrame, how: Literal["semi", "anti"]) -> pl.DataFrame:
    return rows.join(keys, keys.columns, how, nulls_equal=True)
