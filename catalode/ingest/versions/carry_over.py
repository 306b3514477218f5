"""Moving records onto other lines. They take what those say, and keep their ids and corrections."""

import math
from typing import Any

import polars as pl

from catalode.db.edits import CELL, add_findings, apply, attached_to, propose, stored
from catalode.db.tables import CURRENT_SOURCES
from catalode.db.transaction import Transaction
from catalode.ingest.duplicates.reports import undone
from catalode.ingest.sources import StoredSource
from catalode.validation.derive import as_given

CONFLICT = "conflict"


def carry_over(
    tx: Transaction, kept: StoredSource, pairs: pl.DataFrame, unedited: pl.DataFrame | None = None
) -> tuple[pl.DataFrame, list[str]]:
    """Move each record of `pairs` onto its line of `kept`, unless that gives it an error.

    Gives the pairs that were moved, and the conflicts with corrections. A record whose line is
    known to be `unedited` has none.
    """
    collection, batch = kept.reading.collection, kept.reading.batch
    pairs = pairs.select("record_id", "line").sort("record_id")
    before = stored(tx, collection, pairs)
    given = as_given(collection, before)
    now = pairs.join(kept.lines, "line", maintain_order="left")
    origins = attached_to(tx, "origins", pairs).join(
        given.select("record_id", _home="source_id"), "record_id"
    )
    merged_in = pl.col("source_id").is_in(tx.frame(CURRENT_SOURCES)["source_id"].implode())
    merged_in &= (pl.col("source_id") != pl.col("_home")) & bool(collection.key)
    protected = origins.filter(pl.col("by_hand") | merged_in).drop("_home")
    read = undone(given, protected.unique(CELL))

    changed = _changed(list(collection.given), read, now).join(pairs, "record_id")
    # A value from an unusual cell, such as a filled-down one, needs its origin in the new file.
    unusual = [origins.join(pairs, "record_id"), batch.origins.join(pairs, "line")]
    taken = [changed, _read_otherwise(tx, kept, pairs), *unusual]
    cells = pl.concat(it.select("line", *CELL) for it in taken).unique()
    edits = kept.edits(cells.join(protected, CELL, "anti"))
    base = given.with_columns(
        now["source_row"],
        now["_bounds"],
        source_id=pl.lit(kept.source_id, pl.Int64),
        _line=now["line"],
    )
    proposal = propose(tx, collection, edits, base, before)
    broken = batch.findings.filter(pl.col("field").is_null(), severity="error").join(
        changed, "line"
    )
    faults = (proposal.errors, edits.findings.filter(severity="error"), broken)
    failed = pl.concat(it.select("record_id") for it in faults)
    apply(tx, proposal.without(failed))
    carried = pairs.join(failed, "record_id", "anti")

    overruled = changed.join(protected, CELL, "semi").join(failed, "record_id", "anti")
    disputed = overruled if unedited is None else overruled.join(unedited, "record_id", "anti")
    tx.retire("findings", disputed.select(*CELL, cause=pl.lit(CONFLICT)))
    _move_findings(tx, kept, carried.join(given.select("record_id", "source_id"), "record_id"))
    by_hand = protected.filter("by_hand").drop("as_read").join(kept.as_read(overruled), CELL)
    tx.retire("origins", by_hand.select(CELL))
    tx.add("origins", by_hand)
    clashes = _clashes(disputed, given, read, now)
    found = kept.reading.placed(clashes).with_columns(
        stage=pl.lit("cell"), severity=pl.lit("warning"), cause=pl.lit(CONFLICT)
    )
    add_findings(tx, collection, found.with_columns(source_id=kept.source_id))
    return carried, clashes["message"].to_list()


def _changed(fields: list[str], was: pl.DataFrame, now: pl.DataFrame) -> pl.DataFrame:
    """The cells in which two frames of the same records differ, by value or by bounds."""
    ids = was.select("record_id")
    by_value = (ids.filter(was[n].ne_missing(now[n])).with_columns(field=pl.lit(n)) for n in fields)
    bounds = (
        it.filter(was["_bounds"].ne_missing(now["_bounds"]))
        .select("record_id", pl.col("_bounds").str.split(";"))
        .explode("_bounds")
        .drop_nulls()
        for it in (was, now)
    )
    by_bounds = pl.concat(bounds).unique(keep="none")
    named = pl.col("_bounds").str.extract(r"^(\w+)").alias("field")
    by_bounds = by_bounds.select("record_id", named).filter(pl.col("field").is_in(fields))
    return pl.concat([*by_value, by_bounds]).unique()


def _read_otherwise(tx: Transaction, kept: StoredSource, pairs: pl.DataFrame) -> pl.DataFrame:
    """The cells of which reading now has something else to say, such as why they are unread."""
    known = attached_to(tx, "findings", pairs).filter(pl.col("cause") != CONFLICT, stage="cell")
    sides = (
        known.drop("line").join(pairs, "record_id"),
        kept.reading.batch.findings.join(pairs, "line"),
    )
    remarks = pl.concat(it.select("line", *CELL, "message").drop_nulls().unique() for it in sides)
    return remarks.unique(keep="none")


def _clashes(
    cells: pl.DataFrame, records: pl.DataFrame, read: pl.DataFrame, lines: pl.DataFrame
) -> pl.DataFrame:
    """Of the corrected cells that the file has changed too, those on which the two disagree."""
    ours, earlier, theirs = (
        it.join(cells, "record_id", "semi").rows_by_key("record_id", named=True, unique=True)
        for it in (records, read, lines)
    )
    rows = []
    for line, record, name in cells.select("line", *CELL).sort(CELL).rows():
        corrected, given = ours[record][name], theirs[record][name]
        if not (_agree(given, corrected) or _agree(given, earlier[record][name])):
            message = (
                f"The new file gives {name} as {_shown(given)}. Record {record} keeps its "
                f"correction, {_shown(corrected)}. Curate it, or waive this."
            )
            rows.append((line, record, name, message))
    schema = {"line": pl.Int64, "record_id": pl.Int64, "field": pl.String, "message": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def _agree(one: Any, other: Any) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-9)
    return one is not None and bool(one == other)


def _shown(value: Any) -> str:
    return "no single value" if value is None else repr(value)


def _move_findings(tx: Transaction, kept: StoredSource, carried: pl.DataFrame) -> None:
    """Findings keep their ids and waivers, and lead to the cells of the new file."""
    findings = attached_to(tx, "findings", carried).drop("source_row", "line", "position")
    findings = findings.join(carried, ["record_id", "source_id"]).drop("source_id")
    tx.retire("findings", findings.select("finding_id"))
    tx.add("findings", kept.reading.placed(findings), source_id=kept.source_id)
