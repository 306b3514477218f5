"""Recognise a file's layout by its headers, among a collection's stored mappings."""

from __future__ import annotations

from collections.abc import Container, Iterable

from catalode.mapping.headers.meaning import Headers, outlets
from catalode.mapping.sql_columns import absent_name, names_in
from catalode.readers.doubts import Doubt, Unsettled, one_of
from catalode.readers.table import Table
from catalode.readers.table import is_export as is_export_of
from catalode.schema.collection import SYSTEM_COLUMNS, Collection
from catalode.schema.mapping import FieldSource, Mapping
from catalode.schema.units.convert import same_unit, split_header

Needed = Container[str] | None
"""The fields that a caller will use, or None for all."""


def is_needed(collection: Collection, name: str, needed: Needed) -> bool:
    return needed is None or any(each in needed for each in outlets(collection, name))


def may_be_absent(collection: Collection, name: str, needed: Needed) -> bool:
    """A layout is still itself before its results are in."""
    if needed is not None and not is_needed(collection, name, needed):
        return True
    return collection.columns[name].role in ("outcome", "meta")


def columns_read(source: FieldSource, mapping: Mapping, table: Table) -> list[str]:
    headers = mapping.known_headers + table.frame.columns
    return source.columns + [name for sql in source.expressions for name in names_in(sql, headers)]


def recognise(
    table: Table,
    collection: Collection,
    stored: Iterable[Mapping],
    needed: Needed = None,
) -> Mapping | None:
    """The mapping whose headers fit best, less the fields whose columns are absent."""
    if is_export(table):
        return None
    headers = Headers(table)
    fits = [fit for each in stored if (fit := _fit(table, headers, collection, each, needed))]
    best = [mapping for score, mapping in fits if score == max(score for score, _ in fits)]
    rivals = [each.name for each in best if _reading(each, needed) != _reading(best[0], needed)]
    if rivals:
        fault = (
            f'{table.where()}: the headers fit both mapping "{best[0].name}" and "{rivals[0]}". '
            "Choose one with --mapping."
        )
        raise Unsettled(Doubt(fault, one_of("mapping", [best[0].name, *rivals])))
    return best[0] if best else None


def is_export(table: Table) -> bool:
    return is_export_of(table.frame.columns)


def is_bookkeeping(header: str, table: Table) -> bool:
    """Whether an export wrote this column for Catalode's own use."""
    return is_export(table) and (header in SYSTEM_COLUMNS or header.startswith("catalode_"))


def _reading(mapping: Mapping, needed: Needed) -> object:
    fields = {n: s for n, s in mapping.fields.items() if needed is None or n in needed}
    return fields, mapping.skip, mapping.unpivot


def _fit(
    table: Table, headers: Headers, collection: Collection, mapping: Mapping, needed: Needed
) -> tuple[tuple[int, int], Mapping] | None:
    everything = mapping.known_headers + table.frame.columns

    def can_tell(condition: str | None) -> bool:
        return all(map(headers.find, names_in(condition or "", everything)))

    if _only_seems_so(headers, collection, mapping):
        return None
    fields, read = {}, set[str]()
    for name, source in mapping.fields.items():
        if name not in collection.given:
            continue
        read.update(columns_read(source, mapping, table))
        assume = [case for case in source.assume if can_tell(case.when)]
        source = source.model_copy(update={"assume": assume})
        names = columns_read(source, mapping, table)
        if all(map(headers.find, names)):
            if names or assume or source.sql or source.constant is not None:
                fields[name] = _with_units_row(source, headers)
        elif not may_be_absent(collection, name, needed):
            # Where the mapping lists its headers, the other columns are optional.
            absent = {each for each in names if not headers.find(each)}
            if not mapping.headers or absent & set(mapping.headers):
                return None
    signs = set(mapping.headers) or read | set(mapping.known_headers)
    present = sum(headers.find(header) is not None for header in signs)
    known = {headers.find(header) for header in read | set(mapping.known_headers)} - {None}
    within = needed is not None and len(known) == len(table.columns)
    if not present or not (2 * present > len(signs) or within):
        return None
    skip = [rule for rule in mapping.skip if can_tell(rule.when)]
    fitted = mapping.model_copy(update={"fields": fields, "skip": skip})
    readable = _without_absent_words(fitted, everything, collection, needed)
    return ((len(known), present - len(signs)), readable) if readable else None


def _only_seems_so(headers: Headers, collection: Collection, mapping: Mapping) -> bool:
    """Whether one column would stand for two, as "t" for "T" and "t", or each bears a field's own
    name although the mapping has other headers for those fields."""
    found = [column for header in set(mapping.columns) if (column := headers.find(header))]
    if len(set(found)) < len(found):
        return True
    return headers.exact.keys() <= collection.given.keys() and any(
        name in headers.exact and set(source.columns) - headers.exact.keys()
        for name, source in mapping.fields.items()
    )


def _without_absent_words(
    mapping: Mapping, headers: list[str], collection: Collection, needed: Needed
) -> Mapping | None:
    """The mapping less the SQL that names an absent column without quotes, if it can do without."""

    def binds(sql: str | None) -> bool:
        return not (sql and absent_name(sql, headers))

    fields = {}
    for name, source in mapping.fields.items():
        assume = [case for case in source.assume if binds(case.when)]
        if not binds(source.sql):
            if not (mapping.headers or may_be_absent(collection, name, needed)):
                return None
        elif assume or source.columns or source.sql or source.constant is not None:
            fields[name] = source.model_copy(update={"assume": assume})
    skip = [rule for rule in mapping.skip if binds(rule.when)]
    return mapping.model_copy(update={"fields": fields, "skip": skip})


def _with_units_row(source: FieldSource, headers: Headers) -> FieldSource:
    """A mapping that was only recognised must not overrule a unit that its author never saw."""
    column = headers.find(source.column) if source.column else None
    if column and column.unit and source.unit and source.column:
        seen = split_header(source.column)[1] or source.unit
        if not same_unit(column.unit, seen):
            return source.model_copy(update={"unit": None, "scale": 1.0})
    return source
