"""A revert must not put values under a field whose unit or name has changed in between."""

from catalode.curate.revert_rows import refuse
from catalode.db.tables import held_at, records_table
from catalode.db.transaction import Transaction
from catalode.schema.collection import Collection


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
                    "name, which `catalode collection set` can change back",
                )
        elif (field := _reshaped(after, now)) and tx.rows(
            f"SELECT 1 FROM {table} WHERE rev_to = {revision} LIMIT 1"
        ):
            refuse(revision, f"{name}.{field} has had another unit or name since")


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
