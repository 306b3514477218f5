"""Choose a mapping for a table: a stored one by its headers, or one made from field names."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from catalode.errors import nearest
from catalode.mapping.headers.meaning import REPEAT, Headers, Names, stem
from catalode.mapping.headers.recognise_layout import Needed, is_export, is_needed, recognise
from catalode.mapping.sql_columns import names_in
from catalode.mapping.wide.headers import point_columns
from catalode.readers.table import Column, Table
from catalode.schema.collection import SYSTEM_COLUMNS, Collection
from catalode.schema.mapping import FieldSource, Mapping, Unpivot, header_key
from catalode.schema.units.convert import split_header

_FRAME_INDEX = ("column A", "Unnamed: 0")
_GARBLED_UNIT = re.compile(r"\s*[(\[][^(\[]*[?\ufffd¡-¬À-Äâ∞][^(\[]*[)\]]$")
Claims = dict[Column, dict[str, tuple[bool, bool]]]

AUTOMATIC = "automatic"
"""The name of a mapping that was made from field names and aliases alone."""


@dataclass
class Completion:
    mapping: Mapping
    faults: list[str]
    notices: list[str]


def choose_mapping(
    table: Table,
    collection: Collection,
    mappings: Iterable[Mapping] | dict[str, Mapping] = (),
    needed: Needed = None,
) -> Mapping:
    """The stored mapping for this layout, if there is one, completed from field names.

    Faults such as a missing unit are left to `normalise`, which reports them together.
    """
    stored = recognise(table, collection, mappings, needed)
    return complete_mapping(table, collection, stored or Mapping(name=AUTOMATIC))


def complete_mapping(table: Table, collection: Collection, mapping: Mapping) -> Mapping:
    """`mapping`, with a field for each further column that a name or alias identifies."""
    return complete(table, collection, mapping).mapping


def complete(
    table: Table, collection: Collection, mapping: Mapping, needed: Needed = None
) -> Completion:
    """Where two columns name one field, neither is mapped, so the fault is found again later."""
    headers, names = Headers(table), Names(collection)
    taken = set(map(headers.find, mapping.columns))
    free = [c for c in _candidates(table, collection, mapping, headers) if c not in taken]
    claims = {column: names.claims(column) for column in free}
    claimed = {name for each in claims.values() for name in each}
    wide = _unpivot(mapping, collection, [c for c in free if not claims[c]], claimed)

    fields, faults = dict(mapping.fields), []
    unfilled = claimed - {*fields, *((wide.header, wide.value) if wide else ())}
    for name in (name for name in collection.given if name in unfilled):
        rivals = _strongest([c for c in free if name in claims[c]], name, claims, collection)
        if len(rivals) == 1 and len(claims[rivals[0]]) == 1:
            fields[name] = FieldSource(column=rivals[0].header)
        elif is_needed(collection, name, needed):
            faults.append(_clash(table, name, rivals, claims))
    mapping = mapping.model_copy(update={"fields": fields, "unpivot": wide})

    in_sql = [name for sql in mapping.expressions for name in names_in(sql, table.frame.columns)]
    used = set(map(headers.find, mapping.known_headers + in_sql))
    unused = [c for c in free if c not in used and table.frame[c.header].count()]
    for column in unused:
        first = headers.find(REPEAT.sub("", column.header))
        if first and first in taken:
            faults.append(
                f'{table.where()}: two columns are headed "{first.header}". Rename one, or add '
                f'"{column.header}" to the mapping\'s ignore list.'
            )
        label = _GARBLED_UNIT.sub("", column.header)
        meant = names.claims(Column(label, column.position)) if label != column.header else {}
        for name in meant.keys() - fields.keys():
            if (unit := collection.given[name].unit) and is_needed(collection, name, needed):
                faults.append(
                    f"{table.where(column=column.header)}: the unit is garbled, as by saving in "
                    f'another encoding. Retype the header, such as "{label} ({unit})".'
                )
    return Completion(mapping, faults, _notices(table, collection, unused, set(fields)))


def _candidates(
    table: Table, collection: Collection, mapping: Mapping, headers: Headers
) -> list[Column]:
    """The columns that are neither ignored nor the bookkeeping of Catalode or of pandas."""
    ignored = set(map(headers.find, mapping.ignore + collection.private))
    derived = collection.columns.keys() - collection.given if is_export(table) else set()
    own = {*SYSTEM_COLUMNS, *derived, *_FRAME_INDEX}
    return [
        column
        for column in table.columns
        if not (column in ignored or column.header in own or mapping.ignores(column.header))
    ]


def _unpivot(
    mapping: Mapping, collection: Collection, unclaimed: list[Column], claimed: set[str]
) -> Unpivot | None:
    wide = mapping.unpivot
    if wide is None and collection.wide:
        pair = {collection.wide.header, collection.wide.value}
        if not pair & (claimed | set(mapping.fields)):
            wide = Unpivot(header=collection.wide.header, value=collection.wide.value)
    if wide is None or wide.columns:
        return wide
    found = [column.header for column in point_columns(unclaimed, wide, collection)]
    return wide.model_copy(update={"columns": found}) if found else mapping.unpivot


def _strongest(
    rivals: list[Column],
    name: str,
    claims: Claims,
    collection: Collection,
) -> list[Column]:
    """A column with a derived field's name stands in only where no other column does."""

    def weakness(column: Column) -> tuple[bool, ...]:
        derived = column.header in collection.columns and column.header not in collection.given
        return (derived, *claims[column][name])

    return [column for column in rivals if weakness(column) == min(map(weakness, rivals))]


def _clash(
    table: Table,
    name: str,
    rivals: list[Column],
    claims: Claims,
) -> str:
    if len(rivals) == 1:
        options = " or ".join(claims[rivals[0]])
        place = table.where(column=rivals[0].header)
        return f"{place}: this could be {options}. Add the unit to the header, or use a mapping."
    listed = " and ".join(f'"{column.header}"' for column in rivals)
    return (
        f"{table.where()}: columns {listed} would each fill {name}. Remove one, or choose in a "
        f'mapping: under [fields], {name} = "{rivals[0].header}".'
    )


def _notices(
    table: Table, collection: Collection, unused: list[Column], mapped: set[str]
) -> list[str]:
    labels = {
        label: name
        for name, field in collection.given.items()
        for label in (name, stem(name, field), *field.aliases, *field.bare_aliases)
    }
    notices, strangers = [], []
    for column in unused:
        start = f'Column "{column.header}" was not used'
        guess = nearest(split_header(column.header)[0], labels) or nearest(column.header, labels)
        if header_key(column.header) in map(
            header_key, collection.columns.keys() - collection.given
        ):
            notices.append(f"{start}: it is computed from other fields.")
        elif guess and labels[guess] in mapped:
            notices.append(f"{start}. The nearest field, {labels[guess]}, is already filled.")
        elif guess:
            notices.append(f"{start}. The nearest field is {labels[guess]}.")
        else:
            strangers.append(f'"{column.header}"')
    if strangers:
        notices.append(f"No field of {collection.name} is like: {', '.join(strangers)}.")
    if notices:
        notices[-1] += " Unused columns stay in the stored copy of the file."
    return notices
