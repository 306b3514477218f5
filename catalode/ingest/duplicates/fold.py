"""Records that have come to say the same become one, as if their rows had been ingested so."""

import polars as pl

from catalode.db.edits import remove
from catalode.db.transaction import Transaction
from catalode.ingest.duplicates.likeness import alike
from catalode.ingest.duplicates.reports import lines_of, reports, resembling, said
from catalode.ingest.duplicates.twins import match, note_duplicates, several_sources
from catalode.ingest.duplicates.unused_columns import UnusedColumns
from catalode.schema.collection import Collection

_WAIVED = "SELECT record_id FROM _store.findings WHERE rev_to IS NULL AND waived IS NOT NULL"


def fold(tx: Transaction, collection: Collection, ids: pl.DataFrame) -> int:
    """Remove, among these records and their equals, each whose lines all repeat other records.

    A later source gives way to an earlier one, and a record that nobody has touched to one that a
    curator has. Two that have been corrected differently both stay. Gives how many went.
    """
    if ids.is_empty() or not several_sources(tx, collection):
        return 0
    seeds = reports(tx, collection, "record_id IN (FROM _ids)", _ids=ids.select("record_id"))
    found = resembling(tx, collection, pl.concat([seeds.as_read, seeds.repaired]))
    as_read, repaired, corrected = (
        it.filter(pl.col("_ended").is_null())
        for it in (found.as_read, found.repaired, found.corrected)
    )
    equal = alike(pl.concat([as_read, repaired]), said(collection), "source_id")
    if equal.is_empty():
        return 0
    as_read = as_read.join(equal, "record_id", "semi")
    now = pl.concat([corrected, as_read]).unique("record_id", keep="first")
    touched = pl.concat([corrected.select("record_id"), tx.frame(_WAIVED)])
    rounds = (
        (as_read.join(touched, "record_id", "anti"), [as_read, repaired]),
        (now.join(equal, "record_id", "semi").join(touched, "record_id", "semi"), [now]),
    )
    unused, count = UnusedColumns(tx), 0
    for candidates, faces in rounds:
        for home in candidates["source_id"].unique().sort(descending=True):
            leaving = candidates.filter(source_id=home)
            count += _dissolve(
                tx, unused, collection, leaving, faces, lines_of(tx, collection, equal)
            )
    return count


def _dissolve(
    tx: Transaction,
    unused: UnusedColumns,
    collection: Collection,
    leaving: pl.DataFrame,
    faces: list[pl.DataFrame],
    members: pl.DataFrame,
) -> int:
    values = leaving.select("record_id", *said(collection))
    lines, others = members.join(values, "record_id"), members.join(values, "record_id", "anti")
    moves = [
        rows.select("source_id", "source_row", "line", _from="record_id").join(
            match(unused, collection, source_id, rows, faces, others), "line", "left"
        )
        for (source_id,), rows in lines.partition_by("source_id", as_dict=True).items()
    ]
    if not moves:
        return 0
    moved = pl.concat(moves).filter(pl.col("record_id").is_not_null().all().over("_from"))
    gone = moved.select(record_id="_from").unique()
    remove(tx, collection, gone)
    tx.retire("set_aside", gone)
    note_duplicates(tx, moved.drop("_from"))
    return gone.height
