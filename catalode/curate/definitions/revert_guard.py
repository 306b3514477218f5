"""A revert must not put values under a field whose unit or name has changed in between."""

from catalode.curate.revert_rows import refuse
from catalode.curate.update_definition import refill
from catalode.db.tables import held_at, records_table
from catalode.db.transaction import Transaction
from catalode.ingest.sources import read_again
from catalode.schema.collection import Collection
from catalode.schema.mapping import Mapping


def check_same_fields(tx: Transaction, revision: int) -> None:
    for name, now in tx.collections().items():
        before, after = (_defined(tx, name, at) or now for at in (revision - 1, revision))
        table = f"_store.{records_table(name)}"
        if field := _reshaped(before, after):
            rows = f"SELECT * EXCLUDE (rev_from, rev_to) FROM {table} WHERE"
            if tx.rows(f"({rows} rev_to IS NULL EXCEPT {rows} {held_at(revision)}) LIMIT 1"):
                refuse(
                    revision,
                    f"records have come in or changed since it gave {name}.{field} another unit or "
                    "name, which you can change back with `catalode collection set`",
                )
        elif (field := _reshaped(after, now)) and tx.rows(
            f"SELECT 1 FROM {table} WHERE rev_to = {revision} LIMIT 1"
        ):
            refuse(revision, f"{name}.{field} has had another unit or name since")
        replacing = "SELECT source_id FROM _store.sources WHERE rev_from = ? AND replaces NOT NULL"
        units = _other_units(tx, name, revision)
        for (source_id,) in tx.rows(replacing, revision) if units else ():
            for field in units.get(source_id, ()):
                refuse(revision, f"source {source_id} gives {field} in another unit now")


def follow_readings(tx: Transaction, collection: Collection, revision: int) -> None:
    """What a revert puts back or leaves must be in today's spellings, and read in today's units."""
    if revision == tx.revision - 1:
        return
    name = collection.name
    others = [_defined(tx, name, at) or collection for at in (revision - 1, tx.revision - 1)]
    respelled = [
        key
        for key, field in collection.given.items()
        if any(it.given.get(key, field).vocabulary != field.vocabulary for it in others)
    ]
    units = _other_units(tx, name, revision)
    sources = "SELECT source_id FROM sources WHERE collection = ? AND kind IN ('file', 'seed')"
    for (source_id,) in tx.rows(sources, name):
        if fields := [*respelled, *units.get(source_id, ())]:
            refill(tx, read_again(tx, source_id), fields)


def _other_units(tx: Transaction, collection: str, revision: int) -> dict[int, list[str]]:
    """By source, the fields whose cells are read in another unit now than at a revision."""
    rows = tx.rows(
        f"""SELECT source_id, earlier.settings, s.settings FROM sources s JOIN (
                FROM _store.readings WHERE {held_at(revision)} AND rev_to IS NOT NULL
            ) earlier USING (source_id) WHERE collection = ?""",
        collection,
    )
    found = {}
    for source_id, *settings in rows:
        then, now = (Mapping.from_toml(it).fields for it in settings)
        found[source_id] = [n for n, how in now.items() if then.get(n, how).unit != how.unit]
    return found


def _defined(tx: Transaction, name: str, revision: int) -> Collection | None:
    versions = f"FROM _store.definitions WHERE kind = 'collection' AND {held_at(revision)}"
    text = tx.value(f"SELECT body {versions} AND name = ? AND rev_to IS NOT NULL", name)
    return Collection.from_toml(text) if text else None


def _reshaped(old: Collection, new: Collection) -> str | None:
    """A field that has another unit, or whose name has become another field's alias."""
    aliases = {
        alias for field in new.given.values() for alias in field.aliases + field.bare_aliases
    }
    for name, field in old.given.items():
        if field.unit not in (None, new.given[name].unit) if name in new.given else name in aliases:
            return name
    return None
