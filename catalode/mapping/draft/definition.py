"""The guesses as a definition, with a mapping for whatever the headers alone would not find."""

from __future__ import annotations

from typing import Any

from catalode.mapping.cells.wrong_unit import likelier_unit
from catalode.mapping.choices import Choices
from catalode.mapping.draft.columns import limit_percentages
from catalode.mapping.draft.guess import Guess
from catalode.mapping.headers.match_columns import choose_mapping
from catalode.mapping.headers.meaning import stated_unit
from catalode.mapping.normalise import normalise
from catalode.readers.table import Table
from catalode.schema.collection import Collection
from catalode.schema.collection_folder import Bundle
from catalode.schema.field import FEATURE_ROLES
from catalode.schema.mapping import Mapping
from catalode.schema.units.convert import SAME, same_unit

DRAFTED = "drafted"
LAYOUT_OF = "The layout of"
"""With a file's name, it describes a mapping that was made from that file."""
_REHEARSED_ROWS = 2000
"""A file this short may not show its decimal mark. A longer one nearly always does."""


def write_bundle(
    name: str,
    table: Table,
    guesses: list[Guess],
    target: Guess | None,
    group: Guess | None,
    choices: Choices,
) -> Bundle:
    """A definition that reads `table`."""
    rules = limit_percentages(guesses)
    content: dict[str, Any] = {
        "name": name,
        "description": f"Drafted from {table.name}",
        "private": list(choices.private),
        "fields": {guess.name: field_settings(guess) for guess in guesses},
        "derive": [{"field": guess.name, "sql": guess.sql} for guess in guesses if guess.sql],
        "rules": rules,
    }
    collection = Collection.from_dict(content, f'The collection "{name}"')
    features = collection.with_role(*FEATURE_ROLES)
    if target and features:
        task = {"target": target.name, "features": features, "group": group and group.name}
        if group and group.type == "formula":
            task["group"] = collection.composition_of(group.name)
        collection = Collection.from_dict(content | {"tasks": {name: task}})
    mappings = _mappings(guesses, table, collection, choices.leave_out)
    texts = {mapping.name: mapping.to_toml() for mapping in mappings}
    return Bundle(collection.to_toml(), mappings=texts)


def rehearse(bundle: Bundle, table: Table) -> None:
    """Raise here and now what only the user can settle."""
    if table.frame.height <= _REHEARSED_ROWS:
        collection, mappings = bundle.collection, map(Mapping.from_toml, bundle.mappings.values())
        normalise(table, collection, choose_mapping(table, collection, mappings))


def field_settings(guess: Guess) -> dict[str, Any]:
    aliases = [header for header in guess.headers if guess.aliased and header != guess.name]
    basics = {"type": guess.type, "unit": guess.unit, "role": guess.role}
    return basics | {"description": guess.label, "aliases": aliases} | guess.settings


def _mappings(
    guesses: list[Guess], table: Table, collection: Collection, left_out: tuple[str, ...]
) -> list[Mapping]:
    """None, if each field's alias finds its column, and the column states its unit beyond doubt."""
    given = [guess for guess in guesses if guess.headers]
    fields = {guess.name: guess.source for guess in given if guess.source}
    for guess in given:
        if unit := _unit_to_state(guess, table, collection):
            fields[guess.name] = {"column": guess.headers[0], "unit": unit}
    in_sql = [guess.headers[0] for guess in given if "sql" in guess.source]
    content = {"name": DRAFTED, "description": f"{LAYOUT_OF} {table.name}"}
    while True:
        mapping = Mapping.from_dict(content | {"fields": fields, "ignore": in_sql})
        if left_out:  # A later file is of this layout with or without them.
            stated = {"headers": mapping.known_headers, "ignore": [*in_sql, *left_out]}
            mapping = mapping.model_copy(update=stated)
        mappings = [mapping] if fields or left_out else []
        found = choose_mapping(table, collection, mappings).fields
        astray = {
            guess.name: {"column": guess.headers[0]}
            for guess in given
            if guess.name not in fields
            and (guess.name not in found or found[guess.name].column != guess.headers[0])
        }
        if not astray:
            return mappings
        fields |= astray


def _unit_to_state(guess: Guess, table: Table, collection: Collection) -> str | None:
    """The unit, where ingest would ask for it: only some cells have it, or the values are odd."""
    if guess.type != "number" or not guess.unit:
        return None
    field = collection.fields[guess.name]
    column = next(column for column in table.columns if column.header == guess.headers[0])
    stated = stated_unit(column, guess.name, field)
    if rival := likelier_unit(guess.values, guess.unit, SAME, field):
        guess.remark = f"check the unit: the values look like {rival}"
        return guess.unit
    if stated is None and guess.unit_in_every_cell:
        return None
    return None if stated and same_unit(stated, guess.unit) else guess.unit
