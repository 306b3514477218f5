"""Keeping the mapping of one file, so that the next of its layout is recognised."""

from contextlib import suppress
from dataclasses import replace

from catalode.curate.importing.plan import free_name
from catalode.curate.importing.units import without_units
from catalode.errors import CatalodeError
from catalode.ingest.install_collection import mappings_of
from catalode.mapping.draft.definition import DRAFTED, LAYOUT_OF
from catalode.mapping.headers.match_columns import complete_mapping
from catalode.mapping.headers.recognise_layout import recognise
from catalode.mapping.parsed_file import ReadOptions
from catalode.readers.table import Table
from catalode.schema.collection_folder import Bundle
from catalode.schema.mapping import Mapping

_OF_ONE_FILE: dict[str, object] = {
    **dict.fromkeys(("sheet", "table", "article", "rules")),
    "gases": {},
}


def keep_mapping(bundle: Bundle, table: Table, mapping: Mapping) -> tuple[Bundle, Mapping]:
    """The bundle with this mapping, and the mapping as it then reads the table.

    It names only the columns that their headers would not lead to their fields, so a later file
    may lack any of the others. It takes the place of a stored one that would be its rival.
    """
    collection, stored = bundle.collection, mappings_of(bundle)
    by_name = complete_mapping(table, collection, mapping.model_copy(update={"fields": {}})).fields
    title = free_name(table.name, {*stored, *(each.name for each in stored.values())})
    kept = mapping.model_copy(
        update=_OF_ONE_FILE
        | {"name": title, "description": f"{LAYOUT_OF} {table.name}"}
        | {"headers": table.frame.columns}
        | {"fields": {n: it for n, it in mapping.fields.items() if by_name.get(n) != it}}
    )
    winner = None
    with suppress(CatalodeError):
        winner = recognise(table, collection, [*stored.values(), kept])
    rivals = [each for each, it in stored.items() if it.name == mapping.name]
    if rivals and not (winner and winner.name == title):
        title = rivals[0]
        kept = kept.model_copy(update={"name": mapping.name})
    own = {name: getattr(mapping, name) for name in _OF_ONE_FILE}
    reading = complete_mapping(table, collection, kept).model_copy(update=own)
    return replace(bundle, mappings=bundle.mappings | {title: kept.to_toml()}), reading


def keep_for_draft(bundle: Bundle, table: Table, way: ReadOptions, corrected: list[str]) -> Bundle:
    """A draft's mapping, with what the user had to say before the file could be read, and without
    the units of the fields whose headers they `corrected`."""
    stated = {name: getattr(way, name) for name in ("header_row", "decimal", "encoding")}
    if set(stated.values()) == {None} and not corrected:
        return bundle
    blank = Mapping(name=DRAFTED, headers=table.frame.columns)
    stated |= {"headers": blank.headers} if way.header_row == 0 else {}
    mapping = mappings_of(bundle).get(DRAFTED, blank).model_copy(update=stated)
    return replace(bundle, mappings={DRAFTED: without_units(mapping, corrected).to_toml()})
