"""Choose a mapping for a table: a stored one by its headers, or one made from field names."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from catalode.mapping.headers.infer import Inferred, doi_from_links, infer_fields
from catalode.mapping.headers.likeness import Likeness, Likenesses
from catalode.mapping.headers.meaning import Headers, Names
from catalode.mapping.headers.recognise_layout import (
    Needed,
    is_bookkeeping,
    is_export,
    is_needed,
    recognise,
)
from catalode.mapping.sql_columns import names_in
from catalode.mapping.wide.headers import point_columns
from catalode.readers.doubts import Answer, Doubt, one_of
from catalode.readers.table import Column, Table
from catalode.schema.collection import SYSTEM_COLUMNS, Collection
from catalode.schema.mapping import REPEAT, FieldSource, Mapping, Unpivot, header_key

_FRAME_INDEX = ("column A", "Unnamed: 0")
_GARBLED_UNIT = re.compile(r"\s*[(\[][^(\[]*[?\ufffd¡-¬À-Äâ∞][^(\[]*[)\]]$")
_MOST_SUGGESTED = 100
Claims = dict[Column, dict[str, tuple[bool, bool]]]

AUTOMATIC = "automatic"
"""The name of a mapping that was made from field names and aliases alone."""


@dataclass
class Completion:
    mapping: Mapping
    faults: list[Doubt]
    unused: list[Column]
    """The filled columns that give no field."""
    table: Table
    collection: Collection

    @property
    def notices(self) -> list[str]:
        """What was read on evidence alone, and what was not read."""
        fields = self.mapping.fields
        inferred = [source.notice for source in fields.values() if isinstance(source, Inferred)]
        return inferred + _notices(self.table, self.collection, self.unused, set(fields))


def choose_mapping(
    table: Table,
    collection: Collection,
    mappings: Iterable[Mapping] | dict[str, Mapping] = (),
    needed: Needed = None,
) -> Mapping:
    """The stored mapping for this layout, if there is one, completed from names and evidence.

    Faults such as a missing unit are left to `normalise`, which reports them together.
    """
    stored = list(mappings.values() if isinstance(mappings, dict) else mappings)
    recognised = recognise(table, collection, stored, needed)
    named = complete(table, collection, recognised or Mapping(name=AUTOMATIC))
    mapping = named.mapping
    if not named.unused or named.faults or is_export(table):
        return mapping
    names = Names(collection)
    # A header that names a field, or a computed one, has had its turn.
    unclaimed = [
        column
        for column in named.unused
        if not names.claims(column) and not is_computed(column, collection)
    ]
    inferred = infer_fields(table, collection, mapping, unclaimed, stored)
    return complete_mapping(
        table, collection, mapping.model_copy(update={"fields": mapping.fields | inferred})
    )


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
    claimed: dict[str, list[Column]] = {}
    for column, each in claims.items():
        for name in each:
            claimed.setdefault(name, []).append(column)
    wide = _unpivot(mapping, collection, [c for c in free if not claims[c]], set(claimed))

    fields, faults = dict(mapping.fields), []
    unfilled = claimed.keys() - {*fields, *((wide.header, wide.value) if wide else ())}
    for name in (name for name in collection.given if name in unfilled):
        rivals = _strongest(claimed[name], name, claims, collection)
        if len(rivals) == 1 and len(claims[rivals[0]]) == 1:
            fields[name] = FieldSource(column=rivals[0].header)
        elif is_needed(collection, name, needed):
            faults.append(_clash(table, name, rivals, claims))
    mapping = mapping.model_copy(update={"fields": fields, "unpivot": wide})

    if not is_export(table):
        fields |= doi_from_links(table, collection, mapping, _unused(free, mapping, table, headers))
        mapping = mapping.model_copy(update={"fields": fields})
    unused = _unused(free, mapping, table, headers)
    for column in unused:
        first = headers.find(REPEAT.sub("", column.header))
        if first and first in taken:
            fault = (
                f'{table.where()}: two columns are headed "{first.header}". Rename one, or add '
                f'"{column.header}" to the mapping\'s ignore list.'
            )
            answer = Answer("Leave the second out", "field", None, column.header)
            faults.append(Doubt(fault, [answer], column.header))
        label = _GARBLED_UNIT.sub("", column.header)
        meant = names.claims(Column(label, column.position)) if label != column.header else {}
        for name in meant.keys() - fields.keys():
            if (unit := collection.given[name].unit) and is_needed(collection, name, needed):
                fault = (
                    f"{table.where(column=column.header)}: the unit is garbled, as by saving in "
                    f'another encoding. Retype the header, such as "{label} ({unit})".'
                )
                faults.append(Doubt(fault, one_of("field", [name], column.header), column.header))
    return Completion(mapping, faults, unused, table, collection)


def _unused(free: list[Column], mapping: Mapping, table: Table, headers: Headers) -> list[Column]:
    in_sql = [name for sql in mapping.expressions for name in names_in(sql, table.frame.columns)]
    used = set(map(headers.find, mapping.known_headers + in_sql))
    return [column for column in free if column not in used and table.frame[column.header].count()]


def _candidates(
    table: Table, collection: Collection, mapping: Mapping, headers: Headers
) -> list[Column]:
    """The columns that are neither ignored nor the bookkeeping of Catalode or of pandas."""
    ignored = set(map(headers.find, mapping.ignore + collection.private))
    derived = collection.columns.keys() - collection.given if is_export(table) else set()
    own = {*SYSTEM_COLUMNS, *derived, *_FRAME_INDEX}
    # A header such as "E(*OH)" stands for itself, and is no pattern that "E(*OOH)" fits.
    patterns = [each for each in mapping.ignore if each not in headers.exact]
    mapping = mapping.model_copy(update={"ignore": patterns})
    return [
        column
        for column in table.columns
        if not (column in ignored or column.header in own or mapping.ignores(column.header))
        and not is_bookkeeping(column.header, table)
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
) -> Doubt:
    header = rivals[0].header
    if len(rivals) == 1:
        options = claims[rivals[0]]
        fault = (
            f"this could be {' or '.join(options)}. Add the unit to the header, or use a mapping."
        )
        answers = one_of("field", options, header)
        return Doubt(f"{table.where(column=header)}: {fault}", answers, header)
    listed = " and ".join(f'"{column.header}"' for column in rivals)
    return Doubt(
        f"{table.where()}: columns {listed} would each fill {name}. Remove one, or choose with "
        f"--field {shlex.quote(f'{header}={name}')}, or in a mapping.",
        [Answer(it.header, "field", name, it.header) for it in rivals],
    )


def is_computed(column: Column, collection: Collection) -> bool:
    computed = collection.columns.keys() - collection.given
    return header_key(column.header) in map(header_key, computed)


def _notices(
    table: Table, collection: Collection, unused: list[Column], mapped: set[str]
) -> list[str]:
    if not unused:
        return []
    likenesses = Likenesses(collection)
    notices, strangers, examples = [], [], []
    for number, column in enumerate(unused):
        start = f'Column "{column.header}" was not used'
        cells = table.frame[column.header]
        ranked = likenesses.rank(column, cells) if number < _MOST_SUGGESTED else []
        if is_computed(column, collection):
            notices.append(f"{start}: it is computed from other fields.")
        elif likely := likely_fields(ranked, mapped):
            options = " or ".join(each.field for each in likely)
            notices.append(f"{start}. By its {likely[0].evidence} it may be {options}.")
            alias = shlex.quote(column.header)
            examples.append((likely[0].score, f"{likely[0].field} --alias {alias}"))
        elif ranked and ranked[0].field in mapped and ranked[0].words > 0.4:
            notices.append(f"{start}. The nearest field, {ranked[0].field}, is already filled.")
        else:
            strangers.append(f'"{column.header}"')
    if strangers:
        notices.append(f"No field of {collection.name} is like: {', '.join(strangers)}.")
    notices[-1] += " Unused columns stay in the stored copy of the file."
    if examples:
        notices[-1] += f" To read one: catalode collection set {collection.name} {max(examples)[1]}"
    return notices


def likely_fields(ranked: list[Likeness], mapped: set[str]) -> list[Likeness]:
    """The unfilled fields that are about as like as the likest, unless too many are."""
    close = [each for each in ranked if each.score >= ranked[0].score - 0.1]
    free = [each for each in close if each.field not in mapped]
    return free if len(free) <= 3 else []
