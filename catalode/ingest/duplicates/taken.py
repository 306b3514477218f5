"""A value that a merge took from another report goes on saying what that report's cell says."""

from dataclasses import replace

import polars as pl

from catalode.db.edits import CELL, Edits, apply, attached_to, propose, stored
from catalode.db.reader import ReadSession
from catalode.db.tables import CURRENT_SOURCES, records_table
from catalode.db.transaction import Transaction
from catalode.ingest.duplicates.reports import lines_of
from catalode.ingest.sources import StoredSource, read_again
from catalode.schema.collection import Collection

MERGED = """WITH RECURSIVE _links AS (
        SELECT merged_into AS record_id, record_id AS report FROM _store.deletions
        WHERE rev_to IS NULL AND merged_into IS NOT NULL
    ), _merged AS (
        FROM _links UNION
        SELECT l.record_id, m.report FROM _merged m JOIN _links l ON l.report = m.record_id
    )"""
"""A WITH clause. `_merged` has each `report` that went into a record, in one merge or several."""


def taken_cells(reader: ReadSession, collection: Collection) -> pl.DataFrame:
    """Each cell that a merge took, with the `source_id` and the `report` that gave it."""
    # A filled-down cell stands above the row of its report.
    nearest = "(r.source_row < o.source_row, abs(r.source_row - o.source_row), m.report)"
    return reader.frame(
        f"""{MERGED}
        SELECT o.record_id, field, o.source_id, arg_min(m.report, {nearest}) AS report
        FROM _store.origins o JOIN _merged m USING (record_id) JOIN (
            SELECT record_id, source_id, source_row FROM _store.{records_table(collection.name)}
            UNION ALL SELECT record_id, source_id, source_row FROM _store.set_aside
        ) r ON r.record_id = m.report AND r.source_id = o.source_id
        WHERE o.rev_to IS NULL AND by_hand GROUP BY ALL ORDER BY ALL"""
    ).filter(pl.col("field").is_in(list(collection.given)))


def taken_from(reader: ReadSession, kept: StoredSource) -> pl.DataFrame:
    """The line, record_id and field of each cell that a merge took from this source."""
    collection = kept.reading.collection
    taken = taken_cells(reader, collection).filter(source_id=kept.source_id)
    lines = lines_of(reader, collection, taken.select(record_id="report"))
    lines = lines.select("line", "source_id", report="record_id")
    return taken.join(lines, ["report", "source_id"]).select("line", *CELL).unique(CELL)


def reread_cells(
    reader: ReadSession, kept: StoredSource, cells: pl.DataFrame, by_hand: bool = False
) -> Edits:
    """Edits that give these cells what `kept` says. A finding that was waived stays so."""
    edits, same = kept.edits(cells), [*CELL, "cause", "message"]
    waivers = attached_to(reader, "findings", cells).select(*same, "waived").drop_nulls()
    findings = edits.findings.join(waivers.unique(same), same, "left")
    return replace(edits, findings=findings, by_hand=by_hand)


def give_back(tx: Transaction, collection: Collection, cells: pl.DataFrame) -> None:
    """Let these cells say what their records' own rows say."""
    own = stored(tx, collection, cells).select("record_id", "source_id", line="_line")
    cells = cells.select(CELL).join(own, "record_id")
    for (source_id,), rows in cells.partition_by("source_id", as_dict=True).items():
        edits = read_again(tx, source_id).edits(rows.select("line", *CELL))
        apply(tx, propose(tx, collection, edits))


def follow_taken(tx: Transaction, collection: Collection) -> list[str]:
    """Where a report's file has gone, take its cells from the row that stands for it now.

    They are given back if there is no such row, or if it would give the record an error.
    """
    lost = taken_cells(tx, collection).join(tx.frame(CURRENT_SOURCES), "source_id", "anti")
    if lost.is_empty():
        return []
    heirs = lines_of(tx, collection, lost.select(record_id="report"))
    heirs = heirs.unique("record_id", keep="last").select("line", "source_id", report="record_id")
    moving = lost.drop("source_id").join(heirs, "report")
    for (source_id,), cells in moving.partition_by("source_id", as_dict=True).items():
        edits = reread_cells(tx, read_again(tx, source_id), cells.select("line", *CELL), True)
        proposal = propose(tx, collection, edits)
        faults = proposal.errors, edits.findings.filter(severity="error")
        failed = pl.concat(it.select("record_id") for it in faults)
        apply(tx, proposal.without(failed))
        lost = lost.join(cells.join(failed, "record_id", "anti"), CELL, "anti")
    if lost.is_empty():
        return []
    give_back(tx, collection, lost)
    return [
        f"{lost.height:,} values that a merge had taken are gone, such as {lost[0, 'field']} of "
        f"record {lost[0, 'record_id']}: no acceptable row gives them any more."
    ]
