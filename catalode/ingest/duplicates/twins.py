"""Telling the lines that the store already has from those that are new."""

from contextlib import suppress

import polars as pl

from catalode.db.reader import ReadSession
from catalode.db.tables import CURRENT_SOURCES, records_table
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.ingest.duplicates.likeness import GROUP, alike, pair_off
from catalode.ingest.duplicates.reports import STANDS, lines_of, resembling, said
from catalode.ingest.duplicates.unused_columns import UnusedColumns, compared
from catalode.ingest.exports import own_records
from catalode.ingest.sources import StoredSource, read_again
from catalode.schema.collection import Collection
from catalode.validation.derive import as_given

_EQUAL = "_equal"
_PAIRS = pl.Schema({"line": pl.Int64(), "record_id": pl.Int64()})


def several_sources(reader: ReadSession, collection: Collection) -> bool:
    sql = f"SELECT count(*) > 1 FROM ({CURRENT_SOURCES} AND collection = ?)"
    return bool(reader.value(sql, collection.name))


def twins_of(reader: ReadSession, kept: StoredSource, values: pl.DataFrame) -> pl.DataFrame:
    """The lines that another source has already given, each with its record.

    A line is compared with a record as it was read and as it is now, so that neither a copy of
    its file nor an export undoes a correction.
    """
    collection = kept.reading.collection
    if values.is_empty() or not several_sources(reader, collection):
        return _PAIRS.to_frame()
    lines = as_given(collection, values)
    found = resembling(reader, collection, lines)
    exported = own_records(reader, kept.reading, values)
    deleted = _deleted_as_read_now(reader, collection)
    ids = pl.concat(it.select("record_id") for it in (found.as_read, exported, *deleted))
    members = lines_of(reader, collection, ids)
    free = members.join(members.filter(source_id=kept.source_id), "record_id", "anti")
    exported = exported.join(free, "record_id", "semi")
    faces = [
        it.join(exported, "record_id", "anti")
        for it in (found.as_read, found.repaired, found.corrected, *deleted)
    ]
    lines = lines.join(exported, "line", "anti", maintain_order="left")
    unused = UnusedColumns(reader)
    return pl.concat([exported, match(unused, collection, kept.source_id, lines, faces, members)])


def _deleted_as_read_now(reader: ReadSession, collection: Collection) -> list[pl.DataFrame]:
    """What the lines of deleted records say, where a unit, name or synonym may have changed since.

    Such a change gives only the current records a new version.
    """
    ended = reader.frame(
        f"""SELECT record_id, rev_to AS _ended FROM _store.{records_table(collection.name)}
            WHERE {STANDS} AND rev_to < (SELECT max(rev_to) FROM (
                SELECT rev_to FROM _store.definitions WHERE kind = 'collection' AND name = $1
                UNION ALL SELECT r.rev_to FROM _store.readings r JOIN _store.sources
                USING (source_id) WHERE collection = $1))""",
        collection.name,
    )
    if ended.is_empty():
        return []
    lines = lines_of(reader, collection, ended).unique("record_id", keep="first")
    found = []
    for (source_id,), rows in lines.partition_by("source_id", as_dict=True).items():
        with suppress(CatalodeError):  # A file that today's definition cannot read has no twins.
            records = rows.select("line", "record_id").join(ended, "record_id")
            found.append(read_again(reader, source_id).lines.join(records, "line"))
    return found


def match(
    unused: UnusedColumns,
    collection: Collection,
    source_id: int,
    lines: pl.DataFrame,
    faces: list[pl.DataFrame],
    members: pl.DataFrame,
) -> pl.DataFrame:
    """Pair lines of one source with the records that they equal in one of `faces`.

    A record takes one line of each source, so that replicates within a file stay. `members` holds
    the lines for which the records already stand.
    """
    members = members.join(members.filter(source_id=source_id), "record_id", "anti")
    pairs, names = _PAIRS.to_frame(), said(collection)
    for records in faces:
        records = records.join(members, "record_id", "semi").join(pairs, "record_id", "anti")
        if records.is_empty():
            continue
        ours = lines.join(pairs, "line", "anti").sort("line")
        theirs = records.sort(pl.col("_ended").is_not_null(), "record_id")
        rows = pl.concat(
            [
                ours.select(*names, "line", "source_row", _side=0),
                theirs.select(*names, "record_id", _side=1),
            ],
            how="diagonal",
        )
        rows = alike(rows, names, "_side").rename({GROUP: _EQUAL})
        ours = rows.filter(_side=0).select("line", "source_row", _EQUAL)
        theirs = rows.filter(_side=1).select("record_id", _EQUAL)
        if rows.height:
            pairs = pl.concat([pairs, _told_apart(unused, source_id, ours, theirs, members)])
    return pairs


def _told_apart(
    unused: UnusedColumns,
    source_id: int,
    lines: pl.DataFrame,
    records: pl.DataFrame,
    members: pl.DataFrame,
) -> pl.DataFrame:
    """Pair off within each group those that agree in the unused columns that both sides have."""
    shared: dict[tuple[str, ...], list[pl.DataFrame]] = {}
    members = members.join(records, "record_id", "semi")
    for (other,), rows in members.partition_by("source_id", as_dict=True).items():
        if names := unused.shared(source_id, other):
            cells = unused.cells(other, names, rows.select("record_id", "source_row"))
            shared.setdefault(tuple(names), []).append(cells.drop("source_row"))
    # A record answers for the columns of all its lines.
    kinds: dict[tuple[str, ...], pl.DataFrame] = {(): records}
    for some, parts in shared.items():
        cells, split = pl.concat(parts).unique("record_id"), dict[tuple[str, ...], pl.DataFrame]()
        for known, rows in kinds.items():
            more = cells.drop(compared([name for name in some if name in known]))
            having = rows.join(more, "record_id", maintain_order="left")
            lacking = rows.join(cells, "record_id", "anti", maintain_order="left")
            for key, part in ((tuple(sorted({*known, *some})), having), (known, lacking)):
                if part.height:
                    split[key] = pl.concat([split.get(key, part.clear()), part], how="diagonal")
        kinds = split
    pairs = _PAIRS.to_frame()
    for known in sorted(kinds, key=len, reverse=True):
        left = lines.join(pairs, "line", "anti", maintain_order="left")
        ours = unused.cells(source_id, list(known), left)
        pairs = pl.concat([pairs, pair_off(ours, kinds[known], [_EQUAL, *compared(list(known))])])
    return pairs


def note_duplicates(tx: Transaction, lines: pl.DataFrame) -> None:
    """Set lines aside, each with the record that stands for it."""
    rows = lines.select("source_id", "source_row", "line", "record_id")
    tx.add("set_aside", rows, fate="duplicate", cause="already stored")
