"""A newer version of a file takes its source's place. Records keep their ids and corrections."""

from typing import Any

import polars as pl

from catalode.db.edits import (
    CELL,
    Edits,
    add_findings,
    apply,
    attached_to,
    check_keys,
    corrections,
    delete,
    propose,
    stored,
)
from catalode.db.history.diff import diff, tally
from catalode.db.tables import records_table
from catalode.db.transaction import Transaction
from catalode.ingest.compare_versions import OLD, changed_cells, paired, values_at
from catalode.ingest.duplicates import DELETED
from catalode.ingest.insert import land
from catalode.ingest.orphans import adopt_orphans
from catalode.ingest.sources import StoredSource, read_again
from catalode.ingest.summary import SHOWN_CHANGES
from catalode.schema.collection import Collection
from catalode.validation.derive import as_given

_CONFLICT = {"stage": "cell", "severity": "warning", "cause": "conflict"}


def replace_source(tx: Transaction, old_id: int, new: StoredSource) -> dict[str, Any]:
    collection, old = new.reading.collection, read_again(tx, old_id)
    lines = new.reading.batch.values.select("line", "source_row")
    records = _records_of(tx, collection, old_id)
    pairs = paired(old, new).join(records, OLD).join(lines, "line").sort("record_id")
    changed = changed_cells(old, new, pairs)
    deleted = pairs.filter(~pl.col("held"))

    _withdraw_merged(tx, collection, old_id, records)
    carried, conflicts = _carry_over(tx, old_id, new, pairs.filter("held"), changed.filter("held"))
    gone = records.filter("held").join(carried, "record_id", "anti")
    conflicts += [
        f"Record {record} had a corrected {name}, but the new file has no acceptable row for it."
        for record, name in corrections(tx, gone).rows()
    ]
    conflicts += [
        f"Row {row} has changed, but stays out: it is taken for record {record}, which was deleted."
        for row, record in deleted.join(changed, "line", "semi")["source_row", "record_id"].rows()
    ]
    delete(tx, collection, gone)

    source = pl.DataFrame({"source_id": [old_id]})
    tx.retire("findings", source.with_columns(record_id=pl.lit(None, pl.Int64)))
    for table in ("sources", "set_aside"):
        tx.retire(table, source)
    stay_out = deleted.select("line", "source_row", "record_id")
    tx.add("set_aside", stay_out, source_id=new.source_id, fate="duplicate", cause=DELETED)
    land(tx, new, lines.join(carried, "line", "anti").join(deleted, "line", "anti").select("line"))
    adopt_orphans(tx)
    check_keys(tx, collection)
    changes = diff(tx, tx.revision - 1, tx.revision).filter(collection=collection.name)
    first = changes.drop("collection").head(SHOWN_CHANGES).to_dicts()
    return {**tally(changes), "conflicts": conflicts, "changes": first}


def _records_of(tx: Transaction, collection: Collection, source_id: int) -> pl.DataFrame:
    """The record that each old line became, and whether the store still holds it."""
    return (
        tx.frame(
            f"""SELECT arg_max(_line, rev_from) AS {OLD}, record_id,
                   count(rev_to) < count(*) AS held
            FROM _store.{records_table(collection.name)}
            GROUP BY record_id HAVING arg_max(source_id, rev_from) = $1
            UNION ALL
            SELECT line, record_id, false FROM _store.set_aside
            WHERE source_id = $1 AND cause = $2 AND rev_to IS NULL""",
            *(source_id, DELETED),
        )
        .sort("held")
        .unique(OLD, keep="last")
    )


def _withdraw_merged(
    tx: Transaction, collection: Collection, old_id: int, own: pl.DataFrame
) -> None:
    """Empty what the old file filled in by key. The new file fills it in again."""
    cells = tx.frame(
        "SELECT record_id, field FROM _store.origins WHERE source_id = ? AND rev_to IS NULL", old_id
    ).join(own, "record_id", "anti")
    if cells.height:
        blank = (
            cells.select("record_id")
            .unique()
            .with_columns(pl.lit(None).alias(n) for n in cells["field"].unique())
        )
        apply(tx, propose(tx, collection, Edits(blank, cells)))
        tx.retire("origins", cells)


def _carry_over(
    tx: Transaction, old_id: int, new: StoredSource, pairs: pl.DataFrame, changed: pl.DataFrame
) -> tuple[pl.DataFrame, list[str]]:
    """Move records onto their new lines: those that made it, and the conflicts with corrections."""
    collection, now = new.reading.collection, values_at(new, pairs["line"])
    base = as_given(collection, stored(tx, collection, pairs)).with_columns(
        pairs["source_row"],
        now["_bounds"],
        source_id=pl.lit(new.source_id, pl.Int64),
        _line=pairs["line"],
    )
    origins = attached_to(tx, "origins", pairs)
    others = tx.frame("SELECT source_id FROM sources WHERE source_id <> ?", old_id)["source_id"]
    protected = origins.filter(pl.col("source_id").is_in(others.implode()).fill_null(True))
    clashes = _clashes(changed.join(protected, CELL, "semi"), base, now)
    # A value from an unusual cell, such as a filled-down one, needs its origin in the new file.
    unusual = [origins.join(pairs, "record_id"), new.reading.batch.origins.join(pairs, "line")]
    cells = [it.join(protected, CELL, "anti") for it in unusual]
    cells.append(changed.join(clashes, CELL, "anti"))
    edits = new.edits(pl.concat(it.select("line", *CELL) for it in cells).unique())

    proposal = propose(tx, collection, edits, base)
    faults = (proposal.errors, edits.findings.filter(severity="error"))
    failed = pl.concat(it.select("record_id") for it in faults)
    apply(tx, proposal.without(failed))
    carried, clashes = (it.join(failed, "record_id", "anti") for it in (pairs, clashes))
    tx.retire("findings", clashes.select(*CELL, cause=pl.lit(_CONFLICT["cause"])))
    _move_findings(tx, old_id, new, carried)
    labels = (pl.lit(v).alias(k) for k, v in (_CONFLICT | {"source_id": new.source_id}).items())
    add_findings(tx, collection, new.reading.placed(clashes).with_columns(labels))
    return carried, clashes["message"].to_list()


def _clashes(cells: pl.DataFrame, records: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    """Of the corrected cells that the file has changed too, those on which the two disagree."""
    ours = records.join(cells, "record_id", "semi").rows_by_key(
        "record_id", named=True, unique=True
    )
    theirs = lines.join(cells, "line", "semi").rows_by_key("line", named=True, unique=True)
    rows = []
    for line, record, name in cells.select("line", *CELL).sort(CELL).rows():
        corrected, given = ours[record][name], theirs[line][name]
        if corrected != given or given is None:
            message = (
                f"The new file gives {name} as {_shown(given)}. Record {record} keeps its "
                f"correction, {_shown(corrected)}. Curate it, or waive this."
            )
            rows.append((line, record, name, message))
    schema = {"line": pl.Int64, "record_id": pl.Int64, "field": pl.String, "message": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def _shown(value: Any) -> str:
    return "no single value" if value is None else repr(value)


def _move_findings(tx: Transaction, old_id: int, new: StoredSource, carried: pl.DataFrame) -> None:
    """Findings keep their ids and waivers, and lead to the cells of the new file."""
    findings = attached_to(tx, "findings", carried).filter(source_id=old_id)
    tx.retire("findings", findings.select("finding_id"))
    findings = findings.drop("source_id", "source_row", "line", "position")
    placed = new.reading.placed(findings.join(carried.select("record_id", "line"), "record_id"))
    tx.add("findings", placed, source_id=new.source_id)
