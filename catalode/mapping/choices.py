"""What a user says of a file's columns, and a mapping changed to follow it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, get_args

from catalode.errors import CatalodeError, unknown
from catalode.mapping.headers.match_columns import complete_mapping
from catalode.mapping.headers.meaning import Headers
from catalode.mapping.sql_columns import names_in
from catalode.readers.doubts import Answer, Doubt, Unsettled
from catalode.readers.table import Table
from catalode.schema.collection import Collection
from catalode.schema.field import Role
from catalode.schema.mapping import FieldSource, Mapping, is_among

ColumnType = Literal["number", "category", "formula", "text", "date", "boolean", "doi"]


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Each is by the column's header."""

    fields: dict[str, str] = field(default_factory=dict)
    """The field that it fills. One that the collection lacks is added."""
    types: dict[str, ColumnType] = field(default_factory=dict)
    """Of a new field."""
    roles: dict[str, Role] = field(default_factory=dict)
    leave_out: tuple[str, ...] = ()
    private: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for role in set(self.roles.values()) - set(get_args(Role)):
            raise unknown("role", role, get_args(Role))
        for kind in set(self.types.values()) - set(get_args(ColumnType)):
            raise unknown("type", kind, get_args(ColumnType))

    @property
    def unread(self) -> tuple[str, ...]:
        return (*self.leave_out, *self.private)

    @property
    def headers(self) -> list[str]:
        return [*self.fields, *self.types, *self.roles, *self.unread]

    def within(self, table: Table) -> Choices:
        """Those that are about this table's columns, by its own spelling of their headers."""
        find = Headers(table).find
        own = {it: column.header for it in self.headers if (column := find(it))}
        hidden = [own[it] for it in self.private if it in own]
        chosen = Choices(
            fields={own[it]: name for it, name in self.fields.items() if it in own},
            types={own[it]: kind for it, kind in self.types.items() if it in own},
            roles={own[it]: role for it, role in self.roles.items() if it in own},
            leave_out=tuple(own[it] for it in self.leave_out if it in own),
            private=tuple(it for it in table.frame.columns if is_among(it, hidden)),
        )
        for header in {*chosen.fields, *chosen.types, *chosen.roles} & set(chosen.unread):
            raise CatalodeError(
                f'"{header}" is left out or private, so it can have no field, type or role.'
            )
        return chosen


def no_column(table: Table, headers: list[str]) -> Unsettled:
    fault = f"{table.where()}: {unknown('column', headers[0], table.frame.columns)}"
    label = "Drop that choice" if len(headers) == 1 else f"Drop {len(headers)} such choices"
    return Unsettled(Doubt(fault, [Answer(label, "forget", headers)]))


def fields_by_column(table: Table, mapping: Mapping) -> dict[str, list[str]]:
    """The fields that each of the table's columns gives, those that it gives directly first."""
    known, find = mapping.known_headers + table.frame.columns, Headers(table).find
    read = [(it, name) for name, source in mapping.fields.items() for it in source.columns]
    if wide := mapping.unpivot:
        read += [(header, wide.value) for header in wide.columns]
    for name, source in mapping.fields.items():
        read += [(header, name) for header in names_in(source.sql, known)] if source.sql else []
    found: dict[str, list[str]] = {}
    for header, name in read:
        if column := find(header):
            found.setdefault(column.header, []).append(name)
    return found


def following(choices: Choices, table: Table, collection: Collection, mapping: Mapping) -> Mapping:
    """`mapping` with columns sent elsewhere. One that loses its field to another is left out."""
    given = fields_by_column(table, mapping)
    moved = {h: name for h, name in choices.fields.items() if name not in given.get(h, ())}
    wanted = list(choices.fields.values())
    for name in (name for name in moved.values() if wanted.count(name) > 1):
        both = " and ".join(f'"{h}"' for h, each in choices.fields.items() if each == name)
        raise CatalodeError(f"{both} cannot both fill {name}.")
    if not (moved or choices.leave_out or given.keys() & set(choices.private)):
        return mapping
    find, gone = Headers(table).find, {*moved, *choices.unread}

    def stays(header: str) -> bool:
        column = find(header)
        return column is None or column.header not in gone

    touched = {name for header in gone for name in given.get(header, ())}
    fields = {}
    for name, source in mapping.fields.items():
        pairs = [pair for pair in source.pairs if all(map(stays, pair))]
        components = {part: it for part, it in source.components.items() if stays(it)}
        if name not in touched or pairs or components:
            fields[name] = source.model_copy(update={"pairs": pairs, "components": components})
    fields |= {name: FieldSource(column=header) for header, name in moved.items()}
    if wide := mapping.unpivot:
        rest = list(filter(stays, wide.columns))
        whole = rest and not {wide.header, wide.value} & set(moved.values())
        wide = wide.model_copy(update={"columns": rest}) if whole else None
    changed = mapping.model_copy(update={"fields": fields, "unpivot": wide})
    still = fields_by_column(table, changed)
    ousted = [header for header in given if header not in still and header not in gone]
    ignore = list(dict.fromkeys([*filter(stays, mapping.ignore), *ousted, *choices.leave_out]))
    return complete_mapping(table, collection, changed.model_copy(update={"ignore": ignore}))
