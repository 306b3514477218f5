"""Giving a field another name, in the definition and in all that the store holds under it."""

import re

import polars as pl

from catalode.curate.definitions.editing import Editing, change_readings
from catalode.db.definitions.define import define_collection, settle
from catalode.db.definitions.views import tables_read
from catalode.db.edits import recheck
from catalode.db.tables import records_table
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.schema.collection import CITATION, companions
from catalode.schema.editing.field_changes import in_sql, renamed
from catalode.schema.editing.keywords import keywords
from catalode.schema.mapping import Mapping
from catalode.validation.derive import COMPUTED


def rename_field(tx: Transaction, collection: str, old: str, new: str, same_unit: bool) -> None:
    """`same_unit` is whether a file headed with the old name is still in the field's unit."""
    edit = Editing(tx, collection)
    _check_free(edit, old, new)
    field, names = edit.old.fields[old], {old: new}
    if field.type == "formula":
        names |= dict(zip(companions(old), companions(new), strict=True))
    edit.text = re.sub(rf"\b{old}\b", new, edit.text)  # So that the field keeps its place.
    edit.content = renamed(edit.content, names)
    if old in edit.old.given:
        kind = "bare_aliases" if field.unit and same_unit else "aliases"
        edit.content["fields"][new][kind] = [*getattr(field, kind), old]
    edit.mappings = {title: _renamed_in(it, names) for title, it in edit.mappings.items()}
    change_readings(
        tx,
        collection,
        lambda _, it: Mapping.from_dict(_renamed_in(it.model_dump(exclude_defaults=True), names)),
    )
    _rename_in_views(tx, collection, names)
    define_collection(tx, edit.bundle())
    _move_values(tx, collection, names)
    _move_attachments(tx, collection, names)
    settle(tx)
    recheck(tx, tx.collection(collection))


def _check_free(edit: Editing, old: str, new: str) -> None:
    if old in CITATION and not edit.old.lookup:
        raise CatalodeError(f"Every collection has {old} under that name, so it keeps it.")
    if new in edit.old.columns:
        raise CatalodeError(f"{edit.name} already has a field {new}. Choose another --name.")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", new) or new in keywords():
        raise CatalodeError(
            f'"{new}" cannot name a field. Use a letter, then a-z, 0-9 and _, and no word of SQL.'
        )
    for campaign, text in edit.tx.definitions("campaign").items():
        if f'"{edit.name}"' in text and re.search(rf"\b{old}\b", text):
            raise CatalodeError(f"Campaign {campaign} and its models know {old} by that name.")


def _renamed_in(mapping: dict, names: dict[str, str]) -> dict:
    """A mapping's SQL reads the file's columns, and so stays."""
    changed = dict(mapping)
    if "fields" in mapping:
        changed["fields"] = {names.get(name, name): it for name, it in mapping["fields"].items()}
    if wide := mapping.get("unpivot"):
        changed["unpivot"] = wide | {
            key: names.get(wide[key], wide[key]) for key in ("header", "value")
        }
    return changed


def _rename_in_views(tx: Transaction, collection: str, names: dict[str, str]) -> None:
    """In every written view that rests on the collection, since views hand their columns on."""
    resting = {collection}
    for name, sql in tx.views().items():
        if tables_read(sql) & resting:
            resting.add(name)
    for key, sql in tx.definitions("view").items():
        if key.rpartition("/")[2] in resting:
            tx.define("view", key, in_sql(sql, names))


def _move_values(tx: Transaction, collection: str, names: dict[str, str]) -> None:
    """Each record gets a new version. The old column stays, for the history's sake."""
    table = records_table(collection)
    rows = tx.frame(f"SELECT * EXCLUDE (rev_from, rev_to) FROM _store.{table} WHERE rev_to IS NULL")
    computed, bounds = pl.col(COMPUTED), pl.col("_bounds")
    for old, new in names.items():
        computed = computed.str.replace(f",{old},", f",{new},", literal=True)
        bounds = bounds.str.replace(f"(^|;){old} ", f"${{1}}{new} ")
    rows = rows.drop(names.values()).rename(names)
    tx.retire(table, rows.select("record_id"))
    tx.add(table, rows.with_columns(computed, bounds.str.split(";").list.sort().list.join(";")))


def _move_attachments(tx: Transaction, collection: str, names: dict[str, str]) -> None:
    of_records = f"record_id IN (SELECT record_id FROM _store.{records_table(collection)})"
    of_sources = "source_id IN (SELECT source_id FROM _store.sources WHERE collection = $2)"
    for table, owned, key in (
        ("origins", of_records, "record_id"),
        ("qualifiers", of_records, "record_id"),
        ("findings", "collection = $2", "finding_id"),
        ("column_uses", of_sources, "source_id"),
    ):
        rows = tx.frame(
            f"SELECT * EXCLUDE (rev_from, rev_to) FROM _store.{table} "
            f"WHERE rev_to IS NULL AND list_contains($1, field) AND $2 = $2 AND {owned}",
            *(list(names), collection),
        )
        tx.retire(table, rows.select(key, "field"))
        rows = rows.with_columns(pl.col("field").replace(names))
        for old, new in names.items() if "message" in rows else ():
            # A message that no longer matched its check would lose its waiver.
            named = rf"(: |^|known ){old}( mostly| lies| is required|\. Use)"
            rows = rows.with_columns(pl.col("message").str.replace(named, f"${{1}}{new}${{2}}"))
        tx.add(table, rows)
