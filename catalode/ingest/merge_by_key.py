"""Lines that fill in a stored record. A different value for a filled field is a conflict."""

import math
from dataclasses import replace
from typing import Any

import polars as pl

from catalode.db.edits import CELL, apply, attached_to, corrections, propose, stored
from catalode.db.reader import ReadSession
from catalode.db.tables import records_table
from catalode.db.transaction import Transaction
from catalode.ingest.sources import StoredSource
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote
from catalode.validation.batch import FINDINGS
from catalode.validation.derive import as_given, derive, steps_for
from catalode.validation.sql_expressions import Lookups

_CELLS = {"line": pl.Int64, "record_id": pl.Int64, "field": pl.String}
Said = dict[int, dict[str, Any]]


def with_repeats_named(
    collection: Collection, values: pl.DataFrame, lookups: Lookups
) -> pl.DataFrame:
    """Rows of one file that state no key, and derive the same one, are replicates.

    Each after the first gets a key of its own, by which a later file in the same order finds it.
    """
    name = collection.key[0] if len(collection.key) == 1 else ""
    if name not in collection.fillable or collection.columns[name].type != "text":
        return values
    stated = values[name] if name in values else pl.lit(None, pl.String)
    keys = derive(collection, values, lookups, steps_for(collection, [name]))[0][name]
    key = pl.col("_key")
    count = key.cum_count().over(key)
    repeat = pl.when(count > 1).then(pl.format("{}_repeat{}", key, count))
    return (
        values.with_columns(_key=pl.when(stated.is_null()).then(keys))
        .with_columns(pl.coalesce(stated, repeat).alias(name))
        .drop("_key")
    )


def records_by_key(
    reader: ReadSession, collection: Collection, values: pl.DataFrame
) -> pl.DataFrame:
    """The line and record_id of each line whose key a stored record has."""
    return reader.frame(
        "SELECT line, min(record_id) AS record_id FROM _lines "
        f"JOIN _store.{records_table(collection.name)} "
        f"USING ({', '.join(map(quote, collection.key))}) WHERE rev_to IS NULL GROUP BY line "
        "ORDER BY line",
        _lines=values.select("line", *collection.key),
    )


def records_fed_by(reader: ReadSession, kept: StoredSource) -> pl.DataFrame:
    """The line and record_id of each line of a source that became a record, or filled one in."""
    collection, batch = kept.reading.collection, kept.reading.batch
    return reader.frame(
        f"""SELECT _line AS line, record_id FROM _store.{records_table(collection.name)}
            WHERE source_id = $1 AND rev_to IS NULL
            UNION
            SELECT line, record_id FROM _store.origins JOIN _lines USING (source_row)
            WHERE source_id = $1 AND rev_to IS NULL AND position IS NULL AND $2""",
        *(kept.source_id, bool(collection.key)),
        _lines=batch.values.select("line", "source_row"),
    )


def merge(
    tx: Transaction, kept: StoredSource, joining: pl.DataFrame, by_hand: bool = False
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Merge lines into their records: the lines that added something, those that only repeated
    what was known, and the errors of those that were refused whole.

    Only a value given `by_hand` can bring back what a curator has removed. What another
    collection's file says in passing, such as an article of itself, only fills gaps, and gives way.
    """
    collection, batch = kept.reading.collection, kept.reading.batch
    records = as_given(collection, stored(tx, collection, joining))
    known = _said(
        records.select("record_id", *collection.given),
        attached_to(tx, "qualifiers", joining),
        "record_id",
    )
    new = _said(
        batch.values.join(joining, "line", "semi").drop("source_row"), batch.qualifiers, "line"
    )
    for line, name in batch.findings.select("line", "field").drop_nulls().iter_rows():
        new.get(line, {}).setdefault(name, None)  # Unreadable: only its finding is carried over.

    overruled = {} if by_hand else _overruled(tx, collection, joining)
    weak = set() if kept.kind == "related" else _only_related(tx, records)
    cells, conflicts = [], []
    for line, record_id in joining.iter_rows():
        record = known[record_id]
        says = {
            name: value
            for name, value in new[line].items()
            if not any(_same(value, old) for old in overruled.get((record_id, name), ()))
        }
        if kept.kind == "related":
            says = {name: value for name, value in says.items() if record.get(name) is None}
        for name, value in says.items():
            if (
                (record_id, name) in weak
                and value is not None
                and not _same(value, record.get(name))
            ):
                weak.remove((record_id, name))
                record.pop(name, None)
        clashes = [
            (line, name, "error", "conflict", _conflict(name, value, record[name], record_id))
            for name, value in says.items()
            if value is not None and record.get(name) is not None and not _same(value, record[name])
        ]
        conflicts += clashes
        if not clashes:
            added = {name: value for name, value in says.items() if record.get(name) is None}
            unsettled = {
                name for name, value in added.items() if value is not None or name not in record
            }
            cells += [(line, record_id, name) for name in unsettled]
            record |= added

    filling = pl.DataFrame(cells, _CELLS, orient="row").unique(["record_id", "field"], keep="last")
    refusals = pl.DataFrame(conflicts, FINDINGS, orient="row")
    if filling.height:
        proposal = propose(tx, collection, replace(kept.edits(filling), by_hand=by_hand))
        apply(tx, proposal.without(proposal.errors))
        broken = filling.select("line", "record_id").unique().join(proposal.errors, "record_id")
        refusals = pl.concat([refusals, broken.select(FINDINGS.names())])
    accepted = joining.join(refusals, "line", "anti")
    merged, repeats = (accepted.join(filling, "line", how) for how in ("semi", "anti"))
    return merged, repeats, refusals.with_columns(stage=pl.lit("check"))


def _said(values: pl.DataFrame, qualifiers: pl.DataFrame, by: str) -> Said:
    """For each row, its fields that hold a value or, as a pair of ends, a range."""
    said = {
        row[by]: {name: value for name, value in row.items() if value is not None and name != by}
        for row in values.iter_rows(named=True)
    }
    for row, name, low, high in qualifiers.select(by, "field", "low", "high").iter_rows():
        said.get(row, {}).setdefault(name, (low, high))
    return said


def _only_related(reader: ReadSession, records: pl.DataFrame) -> set[tuple[int, str]]:
    """The cells of these records that hold what a related source said of its own record."""
    related = reader.frame("SELECT source_id FROM _store.sources WHERE kind = 'related'")
    ids = records.join(related, "source_id", "semi").select("record_id")
    cells = ids.join(pl.DataFrame({"field": records.columns}), how="cross")
    return set(cells.join(attached_to(reader, "origins", ids), CELL, "anti").rows())


def _overruled(
    reader: ReadSession, collection: Collection, ids: pl.DataFrame
) -> dict[tuple[int, str], list[Any]]:
    """For each corrected cell, all that it has held. A line that repeats that says nothing new."""
    cells = corrections(reader, ids).select(CELL)
    earlier: dict[tuple[int, str], list[Any]] = {cell: [] for cell in cells.rows()}
    if not earlier:
        return earlier
    versions, ranges = (
        reader.frame(
            f"FROM _store.{table} WHERE record_id IN (SELECT record_id FROM _cells)", _cells=cells
        )
        for table in (records_table(collection.name), "qualifiers")
    )
    for row in as_given(collection, versions).iter_rows(named=True):
        for name, value in row.items():
            earlier.get((row["record_id"], name), []).append(value)
    for record_id, name, low, high in ranges.select("record_id", "field", "low", "high").rows():
        earlier.get((record_id, name), []).append((low, high))
    return earlier


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-9)
    return bool(one == other)


def _conflict(name: str, value: Any, known: Any, record_id: int) -> str:
    return (
        f"{name} is {value!r} here, but {known!r} in record {record_id}, which has the same key. "
        "Correct the row, or correct the record with `catalode curate` and retry."
    )
