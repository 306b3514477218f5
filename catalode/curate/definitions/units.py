"""Two changes of unit: the cells were misread, or the values are wanted in another one."""

import polars as pl

from catalode.curate.definitions.editing import Editing, change_readings, readings
from catalode.db.edits import CELL, attached_to, stored
from catalode.db.tables import records_table
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.ingest.sources import read_again
from catalode.mapping.cells.numbers import PURE_NUMBER
from catalode.mapping.headers.meaning import Headers, stated_unit
from catalode.schema.editing import field_changes
from catalode.schema.editing.field_changes import reads
from catalode.schema.field import Field
from catalode.schema.mapping import FieldSource, Mapping
from catalode.schema.units.convert import Conversion, conversion, convertible, same_unit
from catalode.schema.units.parse import parse_unit


def correct_unit(edit: Editing, name: str, unit: str, source: int | None) -> None:
    """Have the cells read in `unit`. The field keeps its own, unless that is of another kind."""
    field = _measured(edit, name, unit)
    filled = {
        source_id: reading
        for source_id, reading in readings(edit.tx, edit.name).items()
        if name in reading.fields and source in (None, source_id)
    }
    headers = {reading.fields[name].column for reading in filled.values()}
    if source is not None and not filled:
        raise CatalodeError(f"Source {source} gives no {name}.")
    if field.unit and convertible(unit, field.unit):
        if len(headers) > 1:
            listed = ", ".join(f'{i} ("{it.fields[name].column}")' for i, it in filled.items())
            raise CatalodeError(
                f"Sources {listed} give {name}. Name the misread one with --source."
            )
        for reading in filled.values() if source is None else ():
            if header := reading.fields[name].column:
                edit.state_unit(reading, name, header, unit)
        for header in () if filled else field.aliases[:1]:
            edit.state_unit(Mapping(name="drafted"), name, header, unit)
        edit.notices.append(f"The cells are read in {unit}, and {name} holds them in {field.unit}.")
    else:
        _relabel(edit, name, unit, source, headers)
    stated = None if unit == PURE_NUMBER and not edit.content["fields"][name].get("unit") else unit
    change_readings(
        edit.tx, edit.name, lambda i, it: _with_unit(it, name, stated) if i in filled else it
    )


def _relabel(
    edit: Editing, name: str, unit: str, source: int | None, headers: set[str | None]
) -> None:
    field = edit.old.fields[name]
    if source is not None:
        raise CatalodeError(
            f"{name} is in {field.unit or 'no unit'}, to which {unit} cannot be converted. "
            "Without --source, the field takes that unit, for all of its sources."
        )
    if field.unit:
        _check_unread(edit, name, "be wrong in another unit")
    own = None if unit == PURE_NUMBER else unit
    field_changes.relabel(edit.content, name, own)
    settings = edit.content["fields"][name]
    if bare := own and [*field.bare_aliases, *sorted(filter(None, headers)), *field.aliases]:
        settings["bare_aliases"] = list(dict.fromkeys(bare))
        settings.pop("aliases", None)
    for mapping in edit.mappings.values():
        if isinstance(entry := mapping.get("fields", {}).get(name), dict):
            entry.pop("unit", None)
            entry |= {"unit": own} if own else {}
    edit.notices.append(f"The numbers stay, and are now in {own or 'no unit'}.")


def convert_unit(edit: Editing, name: str, unit: str) -> None:
    """Keep the field's values in `unit`. They mean what they meant."""
    field = _measured(edit, name, unit)
    if not field.unit or field.type != "number":
        raise CatalodeError(f"{name} has no unit to convert from. State its unit with --unit.")
    forth, back = conversion(field.unit, unit), conversion(unit, field.unit)
    _check_unread(edit, name, f"be wrong in {unit}")

    def pinned(source_id: int, reading: Mapping) -> Mapping:
        """Where only the field's own unit said how the cells are read, the reading must."""
        given = reading.fields.get(name)
        if given is None or given.unit:
            return reading
        if given.column:
            column = Headers(read_again(edit.tx, source_id).reading.table).find(given.column)
            if not column or stated_unit(column, name, field) != field.unit:
                return reading
            if given.column in field.bare_aliases:
                edit.state_unit(reading, name, given.column, str(field.unit))
        return _with_unit(reading, name, field.unit)

    change_readings(edit.tx, edit.name, pinned)
    for mapping in edit.mappings.values():
        entry = mapping.get("fields", {}).get(name)
        if isinstance(entry, dict) and "column" not in entry:
            entry.setdefault("unit", field.unit)
    field_changes.convert(edit.content, name, unit, forth, back)
    _convert_values(edit.tx, edit, name, forth)
    edit.notices.append(f"The values are converted from {field.unit} to {unit}.")


def _measured(edit: Editing, name: str, unit: str) -> Field:
    field = edit.old.fields[name]
    if name not in edit.old.given or not (field.numeric or field.type == "amounts"):
        raise CatalodeError(f"{name} holds no numbers that a source gives, so it takes no unit.")
    if parse_unit(unit) is None:
        raise CatalodeError(f'"{unit}" is not a known unit. Write it as in mV, mL/g/h or wt%.')
    return field


def _check_unread(edit: Editing, name: str, fate: str) -> None:
    """SQL and functions count on a field's unit, except where they only make a key of it."""
    old = edit.old
    users = [
        f"the derived field {step.fields[0]}"
        for step in old.derive
        if name in (*step.inputs, *step.fields) or reads(step.sql or "", name)
        if any(old.columns[each].type != "text" for each in step.fields)
    ]
    for title, task in old.tasks.items():
        texts = [task.features, task.population, *(each.check for each in task.requires)]
        users += [f"task {title}"] * any(isinstance(it, str) and reads(it, name) for it in texts)
    views = edit.tx.definitions("view").items()
    users += [f"view {key.rpartition('/')[2]}" for key, sql in views if reads(sql, name)]
    if users:
        raise CatalodeError(
            f"What computes with {name} would {fate}: {', '.join(dict.fromkeys(users))}. "
            "Change that first, or convert in a view of your own."
        )


def _with_unit(reading: Mapping, name: str, unit: str | None) -> Mapping:
    given: FieldSource = reading.fields[name]
    if unit and given.unit and same_unit(unit, given.unit):
        return reading
    fields = reading.fields | {name: given.model_copy(update={"unit": unit})}
    return reading.model_copy(update={"fields": fields})


def _convert_values(tx: Transaction, edit: Editing, name: str, convert: Conversion) -> None:
    def converted(values: pl.Series, by: Conversion = convert) -> pl.Series:
        return pl.Series(values.name, by(values.to_numpy()), nan_to_null=True)

    table = records_table(edit.name)
    rows = tx.frame(
        f"SELECT * EXCLUDE (rev_from, rev_to) FROM _store.{table} "
        f'WHERE rev_to IS NULL AND "{name}" IS NOT NULL'
    )
    tx.retire(table, rows.select("record_id"))
    tx.add(table, rows.with_columns(converted(rows[name])))
    limits = attached_to(tx, "qualifiers", stored(tx, edit.old)).filter(field=name)
    tx.retire("qualifiers", limits.select(CELL))
    ends = (converted(limits[end]) for end in ("low", "high"))
    spread = converted(limits["uncertainty"], convert.of_differences)
    tx.add("qualifiers", limits.with_columns(*ends, spread))
