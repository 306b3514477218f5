"""Mending what the first release left in a store: doubled, frozen and wrongly set-aside rows."""

from collections.abc import Iterator

import polars as pl

from catalode.db.edits import Edits, apply, corrections, propose, recheck_dependents, remove, stored
from catalode.db.format2 import MIGRATED
from catalode.db.reader import ReadSession
from catalode.db.retractions import citing, retracted_papers
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.ingest.duplicates.fold import fold
from catalode.ingest.duplicates.reports import lines_of
from catalode.ingest.duplicates.twins import note_duplicates, twins_of
from catalode.ingest.settle import land_as_mended, let_go, settle_records, withdraw
from catalode.ingest.sources import StoredSource, read_again
from catalode.ingest.versions.carry_over import carry_over
from catalode.ingest.versions.pair_lines import OLD
from catalode.ingest.versions.recognise import NAMELESS, Version
from catalode.schema.collection import Collection
from catalode.validation.derive import COMPUTED, derive

ACTION = "mend"


def last_old_revision(reader: ReadSession) -> int:
    """The last revision that the first release made, or 0 if none is left to mend."""
    if reader.rows("FROM _store.revisions WHERE action = ?", ACTION):
        return 0
    return int(reader.value("SELECT value FROM _store.meta WHERE key = ?", MIGRATED) or 0)


def mend(tx: Transaction) -> list[str]:
    """Bring the records to what a fresh ingest would give. Gives a line for each kind of fault."""
    old, found = last_old_revision(tx), list[str]()
    for collection in tx.collections().values() if old else ():
        faults = _mend_collection(tx, collection, old)
        found += (f"{collection.name}: {count:,} {fault}." for count, fault in faults if count)
    tx.changed, tx.detail = bool(found), "mended what the first release left"
    return found


def _mend_collection(
    tx: Transaction, collection: Collection, old: int
) -> Iterator[tuple[int, str]]:
    sources = tx.rows(
        """SELECT source_id, name, sheet, duplicates, 2 = (
               SELECT count(*) FROM _store.source_columns c
               WHERE c.source_id = s.source_id AND header IN ('record_id', 'source_row'))
           FROM sources s WHERE collection = ? AND kind = 'file' AND revision <= ? ORDER BY 1""",
        *(collection.name, old),
    )
    latest: dict[tuple[str, str | None], int] = {}
    for source_id, name, sheet, duplicates, is_export in sources:
        earlier, latest[name, sheet] = latest.get((name, sheet)), source_id
        if not (is_export or duplicates or earlier) or not (kept := _readable(tx, source_id)):
            continue
        if is_export:
            yield _fold_export(tx, kept), f"records came a second time with the export {name}"
            yield _thaw(tx, kept), f"records from {name} have computed values that are frozen"
        if duplicates and not collection.key:
            yield _part(tx, kept, old), f"rows of {name} are in no record, and repeat none"
        if earlier and name not in NAMELESS:
            fault = f"records stand beside their edited version from the later {name}"
            yield _supersede(tx, earlier, kept), fault
    if sources:
        everything = stored(tx, collection).select("record_id")
        yield fold(tx, collection, everything), "records repeat a record of another source"
        yield _mark_retracted(tx, collection), "records cite a retracted paper"
        recheck_dependents(tx, collection.name)


def _readable(tx: Transaction, source_id: int) -> StoredSource | None:
    try:
        return read_again(tx, source_id)
    except CatalodeError:  # Today's definition does not read it, so its records stay as they are.
        return None


def _own_lines(tx: Transaction, kept: StoredSource) -> pl.DataFrame:
    source = pl.DataFrame({"source_id": [kept.source_id]})
    return lines_of(tx, kept.reading.collection, source).filter("own", ~pl.col("deleted"))


def _fold_export(tx: Transaction, kept: StoredSource) -> int:
    collection, own = kept.reading.collection, _own_lines(tx, kept)
    own = own.join(corrections(tx, own), "record_id", "anti")
    values = derive(collection, kept.lines.join(own, "line", "semi"), tx.lookups(collection))[0]
    doubled = own.rename({"record_id": "double"}).join(twins_of(tx, kept, values), "line")
    remove(tx, collection, doubled.select(record_id="double"))
    note_duplicates(tx, doubled)
    return doubled.height


def _thaw(tx: Transaction, kept: StoredSource) -> int:
    collection, own = kept.reading.collection, _own_lines(tx, kept)
    before = stored(tx, collection, own)[COMPUTED]
    carry_over(tx, kept, own)
    return int(before.ne_missing(stored(tx, collection, own)[COMPUTED]).sum())


def _part(tx: Transaction, kept: StoredSource, old: int) -> int:
    """Land again what was taken for a duplicate, unless a curator has had a hand in its record."""
    lines = tx.frame(
        """SELECT line FROM _store.set_aside
           WHERE source_id = ? AND fate = 'duplicate' AND rev_to IS NULL AND rev_from <= ?
             AND record_id NOT IN (SELECT record_id FROM _store.origins WHERE by_hand
                                   UNION ALL SELECT record_id FROM _store.deletions)""",
        *(kept.source_id, old),
    )
    return land_as_mended(tx, kept, lines).height


def _supersede(tx: Transaction, earlier: int, kept: StoredSource) -> int:
    """An edited file takes its older version's place, and the corrections of its changed rows."""
    collection = kept.reading.collection
    if not (older := _readable(tx, earlier)):
        return 0
    version = Version.of(tx, earlier, kept)
    if not version.edited or not version.supersedes:
        return 0
    olds = _own_lines(tx, older).select("record_id", pl.col("line").alias(OLD))
    news = _own_lines(tx, kept)
    news = news.join(corrections(tx, news), "record_id", "anti").select("line", double="record_id")
    pairs = version.pairs.filter("edited").join(olds, OLD).join(news, "line")
    carried, _ = carry_over(tx, kept, pairs)
    remove(tx, collection, pairs.join(carried, "line", "semi").select(record_id="double"))
    withdraw(tx, earlier)
    let_go(tx, collection)
    settle_records(tx, collection)
    return version.edited


def _mark_retracted(tx: Transaction, collection: Collection) -> int:
    """Records that came after their paper's retraction get its error, and leave training."""
    if collection.lookup or (ids := citing(tx, collection, retracted_papers(tx))).is_empty():
        return 0
    proposal = propose(tx, collection, Edits(ids))
    apply(tx, proposal)
    return proposal.errors["record_id"].n_unique()
