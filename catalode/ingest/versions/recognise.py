"""Recognising an edited version of a stored file, whose changed rows would stand twice."""

import re
from dataclasses import dataclass
from pathlib import PurePath

import polars as pl

from catalode.db.tables import records_table
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.ingest.exports import exported_ids, own_records
from catalode.ingest.sources import StoredSource, read_again
from catalode.ingest.versions.pair_lines import OLD, Likeness, paired
from catalode.readers.doubts import Answer, Doubt, Unsettled
from catalode.validation.derive import derive

NAMELESS = ("frame.parquet", "stdin")
_MANY_ROWS, _NEARLY_ALL = 5, 0.8
_EARLIER = """SELECT source_id, name FROM sources
    WHERE collection = ? AND kind = 'file' AND revision < ? AND sheet IS NOT DISTINCT FROM ?"""
_HEADERS = "SELECT list(header ORDER BY header) FROM _store.source_columns WHERE source_id = "


@dataclass
class Version:
    """How a new source compares with a stored one."""

    source_id: int
    name: str
    pairs: pl.DataFrame
    equal: int
    edited: int
    dropped: int
    overwritten: int
    """Of the dropped rows, those in whose place stands a new one, such as of a mended name."""
    narrower: bool
    """Whether the stored one gives a field that the new one does not."""

    @classmethod
    def of(cls, tx: Transaction, source_id: int, new: StoredSource) -> "Version":
        old = read_again(tx, source_id)
        pairs, olds, news = paired(tx, old, new), old.lines, new.lines
        gone = olds.join(pairs, left_on="line", right_on=OLD, how="anti")
        overwritten = gone.join(news.join(pairs, "line", "anti"), "source_row", "semi")
        edited = int(pairs["edited"].sum())
        counts = (pairs.height - edited, edited, gone.height, overwritten.height)
        narrower = any(
            olds[n].count() and not news[n].count() for n in new.reading.collection.given
        )
        return cls(source_id, old.reading.table.name, pairs, *counts, narrower)

    @property
    def changed(self) -> int:
        return self.edited + self.overwritten

    @property
    def rows(self) -> int:
        return self.equal + self.edited + self.dropped

    @property
    def supersedes(self) -> bool:
        """Whether the new file has every row of the stored one, and at least half unchanged.

        A row that may be a repeat of an experiment passes for an edit only in its old place.
        """
        doubtful = (self.pairs["likeness"] == int(Likeness.EXPERIMENT)).any()
        in_place = not doubtful or self.pairs.sort(OLD)["line"].is_sorted()
        whole = not (self.dropped or self.narrower)
        return whole and in_place and self.equal >= max(self.edited, 1)

    @property
    def doubt(self) -> str:
        return (
            f"{self.changed:,} rows look like edits of rows of source {self.source_id}, "
            f"{self.name}, and now stand beside them. If this file is its newer version, revert "
            f"this ingest, and ingest again with --replace {self.source_id}."
        )

    def refusal(self, new: StoredSource) -> CatalodeError:
        fault = (
            f"{new.reading.table.where()} looks like an edited version of source {self.source_id}, "
            f"{self.name}: {self.equal:,} rows are equal, {self.changed:,} changed and "
            f"{self.dropped - self.overwritten:,} gone{', and so is a column' * self.narrower}. "
            f"Nothing was stored. To let it take that source's place, "
            f"add --replace {self.source_id}. To keep both, add --add."
        )
        return Unsettled(Doubt(fault, replace_or_add(self.source_id)))


def replace_or_add(source_id: int) -> list[Answer]:
    return [Answer("Replace it", "replace", source_id), Answer("Keep both", "add", source_id)]


def namesake(tx: Transaction, new: StoredSource) -> Version | None:
    """The latest stored file of this name, compared with the new one.

    Where the new one is surely an edit, but too much has changed or gone, the user must choose.
    """
    table = new.reading.table
    named = [source_id for source_id, name in _earlier(tx, new) if name == table.name]
    if not named or table.name in NAMELESS or not (version := _compared(tx, max(named), new)):
        return None
    if version.narrower and new.reading.collection.key:  # It fills in other fields by key.
        return None
    sure = version.pairs.filter(pl.col("likeness") <= int(Likeness.RESULTS)).height
    if (
        (version.changed or version.narrower)
        and not version.supersedes
        and 2 * sure >= version.rows
    ):
        raise version.refusal(new)
    return version


def check_landed(
    tx: Transaction, new: StoredSource, named: Version | None
) -> tuple[Version, str] | None:
    """Refuse a file that has proved to be an edit of one with another name, or else say so."""
    _check_export(tx, new)
    if named and 2 * named.edited > named.rows:
        return named, named.doubt
    if named and 2 * named.equal >= named.rows:
        return named, (
            f"{named.dropped:,} rows of the earlier {named.name} are not in this one, and stay. To "
            f"drop them, revert this ingest, and ingest again with --replace {named.source_id}."
        )
    for source_id in _mostly_repeated(tx, new):
        version = _compared(tx, source_id, new) if _same_headers(tx, source_id, new) else None
        if version and version.changed:
            longer = max(new.reading.batch.values.height, version.rows)
            many = version.equal >= max(_MANY_ROWS, _NEARLY_ALL * longer)
            if many or _named_alike(new.reading.table.name, version.name):
                raise version.refusal(new)
            return version, version.doubt
    return None


def _mostly_repeated(tx: Transaction, new: StoredSource) -> list[int]:
    """The sources of which a file that added records has repeated half the rows, but not all."""
    counts = "SELECT accepted > 0 AND duplicates > 0 FROM sources WHERE source_id = ?"
    if not tx.value(counts, new.source_id):
        return []
    rows = tx.rows(
        f"""SELECT s.source_id FROM _store.set_aside ours JOIN (
                SELECT record_id, source_id FROM _store.set_aside WHERE rev_to IS NULL
                UNION SELECT record_id, source_id
                FROM _store.{records_table(new.reading.collection.name)}
            ) other USING (record_id) JOIN sources s ON s.source_id = other.source_id
            WHERE ours.source_id = ? AND ours.rev_to IS NULL AND s.revision < ? AND s.kind = 'file'
            GROUP BY s.source_id, s.read, s.skipped
            HAVING count(*) < s.read - s.skipped AND 2 * count(*) >= s.read - s.skipped
            ORDER BY count(*) DESC, s.source_id DESC""",
        *(new.source_id, tx.revision),
    )
    return [source_id for (source_id,) in rows]


def _check_export(tx: Transaction, new: StoredSource) -> None:
    """An export of this store in which values have been edited would double their records."""
    reading, ids = new.reading, exported_ids(new.reading)
    table = records_table(reading.collection.name)
    sql = f"SELECT _line AS line FROM _store.{table} WHERE source_id = ?"
    if ids.is_empty() or (added := tx.frame(sql, new.source_id)).is_empty():
        return
    others = f"SELECT DISTINCT record_id FROM _store.{table} WHERE source_id <> ?"
    ids = ids.join(tx.frame(others, new.source_id), "record_id", "semi")
    whole = derive(reading.collection, reading.batch.values, tx.lookups(reading.collection))[0]
    own = own_records(tx, reading, whole, ever=True).join(ids, "line", "semi")
    edited = ids.join(own, "line", "anti").join(added, "line", "semi")
    if 0 < edited.height <= own.height:
        fault = (
            f"{reading.table.where()} is an export of this store in which {edited.height:,} "
            f"records have been edited, such as record {edited['record_id'][0]}. Nothing was "
            "stored. Correct them with `catalode curate`. To keep both versions, add --add."
        )
        raise Unsettled(Doubt(fault, [Answer("Keep both", "add", None)]))


def _earlier(tx: Transaction, new: StoredSource) -> list[tuple[int, str]]:
    reading = new.reading
    return tx.rows(_EARLIER, reading.collection.name, tx.revision, reading.table.sheet)


def _compared(tx: Transaction, source_id: int, new: StoredSource) -> Version | None:
    try:
        return Version.of(tx, source_id, new)
    except CatalodeError:  # A file that today's definition cannot read is like no other.
        return None


def _same_headers(tx: Transaction, source_id: int, new: StoredSource) -> bool:
    return bool(tx.value(f"SELECT ({_HEADERS} ?) = ({_HEADERS} ?)", source_id, new.source_id))


def _named_alike(one: str, other: str) -> bool:
    """As runs.csv is to runs.xlsx, runs_v2.csv and "runs (1).csv"."""
    short, long = sorted((PurePath(name).stem.casefold() for name in (one, other)), key=len)
    return one not in NAMELESS and bool(re.fullmatch(rf"{re.escape(short)}([\W_].*)?", long))
