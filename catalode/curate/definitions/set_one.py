"""`collection set`: one field's or one task's settings changed, with all that must follow."""

from dataclasses import dataclass

from catalode.curate.definitions.editing import Editing, change_readings, readings
from catalode.curate.definitions.rename import rename_field
from catalode.curate.definitions.units import convert_unit, correct_unit
from catalode.curate.definitions.upgrade import note_built_in
from catalode.curate.retry import land_quarantined
from catalode.curate.update_definition import update_collection
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError, unknown
from catalode.ingest.install_collection import ensure
from catalode.ingest.sources import find_source
from catalode.mapping.headers.meaning import outlets
from catalode.schema.collection_folder import built_in_names
from catalode.schema.editing.field_changes import name_in_unit, set_role
from catalode.schema.mapping import FieldSource, Mapping, header_key
from catalode.schema.units.convert import conversion, same_unit, suffix


@dataclass(frozen=True)
class FieldChange:
    role: str | None = None
    name: str | None = None
    unit: str | None = None
    source: int | str | None = None
    store_in: str | None = None
    alias: str | None = None


def set_field(tx: Transaction, collection: str, field: str, change: FieldChange) -> list[str]:
    edit = _open(tx, collection)
    if field not in edit.old.fields:
        raise unknown(f"declared field of {collection} named", field, edit.old.fields)
    _check(change)
    old_unit, reread = edit.old.fields[field].unit, []
    if change.role:
        fixed = set_role(edit.content, field, change.role)
        edit.notices += [
            f"Task {it} lists its own features, which stay as they are." for it in fixed
        ]
    if change.alias:
        _add_alias(edit, field, change.alias, change.unit)
        reread = list(outlets(edit.old, field))
    elif change.unit:
        source = None if change.source is None else find_source(tx, collection, change.source)
        correct_unit(edit, field, change.unit, source)
        reread = [field]
    elif change.store_in:
        convert_unit(edit, field, change.store_in)
        reread = [field]
    bundle, new_unit = edit.bundle(), edit.content["fields"][field].get("unit")
    if new_unit != old_unit:  # Its values have been seen to, so the guard against this is passed.
        tx.define("collection", collection, bundle.definition)
    notices = edit.notices + update_collection(tx, bundle, reread)
    if change.unit:
        waiting, left = land_quarantined(tx, collection)
        notices += [f"{waiting - left:,} rows have left quarantine."] * (left < waiting)
    name = change.name or name_in_unit(field, old_unit, new_unit or "")
    if change.store_in and name == field and not same_unit(old_unit or "", new_unit or ""):
        name = f"{field}_{suffix(change.store_in)}"  # Earlier exports give the old unit this name.
    if name != field:
        rename_field(tx, collection, field, name, same_unit(old_unit or "", new_unit or ""))
        notices.append(f"{field} is now called {name}. Models trained before keep the old name.")
    said = ", ".join(f"{key} {value}" for key, value in vars(change).items() if value is not None)
    tx.detail = f"set {collection}.{field}: {said}"
    return notices + _features(tx, edit)


def set_task(
    tx: Transaction,
    collection: str,
    task: str,
    group: str | None,
    target: str | None,
    accept_relation: bool | None,
) -> list[str]:
    edit = _open(tx, collection)
    if task not in edit.old.tasks:
        raise unknown(f"task of {collection} named", task, edit.old.tasks)
    settings, columns = edit.content["tasks"][task], edit.old.columns
    stated = {"group": group, "target": target, "accept_relation": accept_relation}
    if not (stated := {key: value for key, value in stated.items() if value is not None}):
        raise CatalodeError("Say what to change: --group, --target or --accept-relation.")
    if target in edit.old.fields and columns[target].role != "outcome":
        set_role(edit.content, target, "outcome")
    settings |= stated
    if group in columns and columns[group].type == "formula":
        settings["group"] = edit.old.composition_of(group)
    elif group == "":
        del settings["group"]
    if settings.get("group") == settings["target"]:
        raise CatalodeError(f"{settings['target']} cannot be both the target and the group.")
    notices = update_collection(tx, edit.bundle())
    tx.detail = f"set task {task}: {', '.join(f'{key} {it}' for key, it in stated.items())}"
    return notices + _features(tx, edit)


def _open(tx: Transaction, collection: str) -> Editing:
    ensure_for_change(tx, collection)
    return Editing(tx, collection)


def ensure_for_change(tx: Transaction, collection: str) -> None:
    if collection not in tx.definitions("collection") and collection in built_in_names():
        ensure(tx, collection)
        note_built_in(tx, collection)  # The history will never hold it as it came.


def _check(change: FieldChange) -> None:
    if change == FieldChange():
        raise CatalodeError("Say what to change: --role, --name, --unit, --store-in or --alias.")
    if change.store_in and (change.unit or change.alias):
        raise CatalodeError("Give --store-in in a command of its own, after --unit or --alias.")
    if change.source is not None and (change.alias or not change.unit):
        raise CatalodeError("--source names the file whose cells --unit is for.")


def _add_alias(edit: Editing, name: str, header: str, unit: str | None) -> None:
    """Kept files that have this header are read again. `unit` is that of the column's cells."""
    field = edit.old.fields[name]
    if name not in edit.old.given:
        raise CatalodeError(f"{name} is computed from other fields, so no column can give it.")
    for other, each in edit.old.given.items():
        if other != name and header in (other, *each.aliases, *each.bare_aliases):
            raise CatalodeError(f'"{header}" is already a header of {other}.')
    bare = bool(unit and field.unit and same_unit(unit, field.unit))
    kind = "bare_aliases" if bare else "aliases"
    edit.content["fields"][name][kind] = list(dict.fromkeys([*getattr(field, kind), header]))
    if not unit or bare:
        return
    conversion(unit, field.unit or "-")
    headed = {
        source_id
        for source_id, found in edit.tx.rows("SELECT source_id, header FROM _store.source_columns")
        if header_key(found) == header_key(header)
    }
    earlier = [it for source_id, it in readings(edit.tx, edit.name).items() if source_id in headed]
    edit.state_unit(earlier[0] if earlier else Mapping(name="units"), name, header, unit)

    def with_column(source_id: int, reading: Mapping) -> Mapping:
        added = {name: FieldSource(column=header, unit=unit)} if source_id in headed else {}
        return reading.model_copy(update={"fields": added | reading.fields})

    change_readings(edit.tx, edit.name, with_column)


def _features(tx: Transaction, edit: Editing) -> list[str]:
    """The lists of features that have changed."""
    return [
        f"Task {name} learns {task.target} from: {', '.join(task.features)}."
        for name, task in tx.collection(edit.name).tasks.items()
        if isinstance(task.features, list) and task.features != edit.old.tasks[name].features
    ]
