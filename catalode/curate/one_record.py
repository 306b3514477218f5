"""Editing, adding and deleting one record, whose values are read as if from a sheet's cells."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from catalode.curate.retract import follow_marks
from catalode.curate.statement import as_reading, check_settable, update
from catalode.db.edits import delete, recheck_dependents
from catalode.db.history.provenance import concerns, history_of, locate
from catalode.db.history.values import values_at
from catalode.db.reader import ReadSession
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.ingest.insert import land
from catalode.ingest.merge_by_key import records_by_key
from catalode.ingest.sources import keep
from catalode.mapping.typed import refuse_ambiguous
from catalode.readers.tables.frames import to_parquet
from catalode.schema.collection import Collection

TYPED_FILE = "typed in.parquet"
"""The name of the source, of one row, that keeps a new record as it was typed."""


@dataclass(frozen=True)
class Overtaken:
    """A value that someone else has changed."""

    field: str
    seen: str
    present: str
    yours: str | None
    who: str
    revision: int
    why: str | None

    def __str__(self) -> str:
        seen, present, yours = (
            f'"{it}"' if it else "empty" for it in (self.seen, self.present, self.yours)
        )
        why = f" ({self.why})" if self.why else ""
        return (
            f"{self.who} changed {self.field} from {seen} to {present} in revision "
            f"{self.revision}{why}." + f" Yours is {yours}." * (self.yours is not None)
        )


class Conflict(CatalodeError):
    """A change would overwrite what its author has not seen."""

    def __init__(self, record_id: int, values: list[Overtaken]) -> None:
        lines = "".join(f"\n  {it}" for it in values)
        super().__init__(
            f"Nothing was changed, because record {record_id} has been edited meanwhile:{lines}\n"
            "Look at it again, and repeat your change if it still holds."
        )
        self.values = values


def edit(
    tx: Transaction, record: int | str, values: Mapping[str, Any], seen: int | None
) -> list[str]:
    collection, record_id = _standing(tx, record)
    typed = _typed(collection, values)
    reading = as_reading(collection, typed, "The edit", b"")
    # A value in another kind of unit may go to another field, such as a rate per gram.
    texts = {name: text or "" for name, text in typed.row(0, named=True).items()}
    touched = dict.fromkeys([*texts, *reading.batch.values.columns[2:]])
    _refuse_overtaken(tx, collection, record_id, seen, touched, texts)
    notices = update(tx, collection, _ids(record_id).hstack(typed), reading=reading)
    recheck_dependents(tx, collection.name)
    said = ", ".join(f"{name} = {text or 'NULL'}" for name, text in texts.items())
    tx.detail = f"record {record_id} of {collection.name}: {said}"
    return notices


def remove(tx: Transaction, record: int | str, seen: int | None) -> list[str]:
    collection, record_id = _standing(tx, record)
    _refuse_overtaken(tx, collection, record_id, seen, collection.given, {})
    delete(tx, collection, _ids(record_id))
    recheck_dependents(tx, collection.name)
    tx.detail = f"deleted record {record_id} of {collection.name}"
    return []


def add(tx: Transaction, collection: Collection, values: Mapping[str, Any]) -> list[str]:
    """The values become a source of their own, so the record is like any that a file gave."""
    typed = _typed(collection, values)
    typed = typed.select(column for column in typed if column.count())
    if typed.is_empty():
        raise CatalodeError("A new record needs at least one value.")
    reading = as_reading(collection, typed, TYPED_FILE, to_parquet(typed))
    if (unread := reading.batch.findings.filter(pl.col("severity") != "note")).height:
        raise _not_added(unread["message"])
    kept = keep(tx, reading)
    if collection.key and (same := records_by_key(tx, collection, kept.lines)).height:
        raise CatalodeError(
            f"Nothing was added, because record {same['record_id'][0]} has this "
            f"{' and '.join(collection.key)}. Edit that one."
        )
    stored = land(tx, kept)
    if stored.is_empty():
        raise _why_not(tx, kept.source_id)
    notices = follow_marks(tx, collection)
    recheck_dependents(tx, collection.name)
    record_id = stored["record_id"][0]
    tx.detail = f"added record {record_id} to {collection.name}"
    units = {name: f" {it.unit}" if it.unit else "" for name, it in collection.columns.items()}
    held = values_at(tx, collection, record_id, tx.revision, digits=10)
    return [f"  {name} = {text}{units[name]}" for name, text in held.items() if text] + notices


def _why_not(tx: Transaction, source_id: int) -> CatalodeError:
    twin = tx.value("SELECT record_id FROM set_aside WHERE source_id = ?", source_id)
    if twin is not None:
        return CatalodeError(f"Nothing was added, because these values repeat record {twin}.")
    errors = tx.rows(
        "SELECT message FROM _store.findings WHERE source_id = ? AND severity = 'error' "
        "ORDER BY finding_id",
        source_id,
    )
    return _not_added(message for (message,) in errors)


def _not_added(faults: Iterable[str]) -> CatalodeError:
    return CatalodeError("Nothing was added, because:" + "".join(f"\n  {it}" for it in faults))


def _ids(record_id: int) -> pl.DataFrame:
    return pl.DataFrame({"record_id": [record_id]})


def _typed(collection: Collection, values: Mapping[str, Any]) -> pl.DataFrame:
    """One row of text."""
    if not values:
        raise CatalodeError("Give at least one field and its value.")
    texts = {name: "" if it is None else str(it).strip() for name, it in values.items()}
    for name, text in texts.items():
        check_settable(collection, name)
        refuse_ambiguous(name, collection.field(name), text)
    return pl.DataFrame([pl.Series(name, [it or None], pl.String) for name, it in texts.items()])


def _standing(reader: ReadSession, record: int | str) -> tuple[Collection, int]:
    collection, record_id = locate(reader, record)
    if not values_at(reader, collection, record_id, reader.latest):
        last = history_of(reader, record_id).row(-1, named=True)
        raise CatalodeError(
            f"Nothing was changed, because {last['who']} removed record {record_id} in revision "
            f"{last['revision']}."
        )
    return collection, record_id


def _refuse_overtaken(
    reader: ReadSession,
    collection: Collection,
    record_id: int,
    seen: int | None,
    names: Iterable[str],
    yours: dict[str, str],
) -> None:
    """Refuse if one of these fields is no longer what it was at the revision `seen`."""
    if seen is None or seen == reader.latest:
        return
    reader.check_revision(seen)
    then, now = (values_at(reader, collection, record_id, it) for it in (seen, reader.latest))
    if not then:
        raise CatalodeError(f"There was no record {record_id} at revision {seen}.")
    if changed := [name for name in names if then[name] != now[name]]:
        history, found = history_of(reader, record_id), []
        for name in changed:
            last = history.filter(concerns(name)).select("who", "revision", "why").row(-1)
            found.append(Overtaken(name, then[name], now[name], yours.get(name), *last))
        raise Conflict(record_id, found)
