"""From a plan to the definition and the mappings by which its files are read, and then stored."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, replace

from catalode.curate.definitions.set_one import ensure_for_change
from catalode.curate.importing.kept_mapping import keep_for_draft, keep_mapping
from catalode.curate.importing.plan import Plan
from catalode.curate.importing.units import (
    StatedUnit,
    by_field,
    for_later_files,
    lacking,
    stated_units,
)
from catalode.curate.update_definition import update_collection
from catalode.db.database import Database
from catalode.db.tasks.compile_features import freeze
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.ingest.install_collection import bundle_of, ensure, install, mappings_of
from catalode.ingest.pipeline import IMPORT, check_unchanged, store_readings
from catalode.ingest.summary import Summary
from catalode.mapping.choices import Choices, fields_by_column, following, no_column
from catalode.mapping.draft import SAMPLE_ROWS, Draft, Sketch
from catalode.mapping.draft.chosen import give_roles
from catalode.mapping.draft.columns import guess_columns
from catalode.mapping.draft.definition import field_settings
from catalode.mapping.draft.names import check_name
from catalode.mapping.headers.meaning import Headers
from catalode.mapping.normalise import normalise
from catalode.mapping.parsed_file import ParsedFile, ReadOptions, mapping_for, read_table
from catalode.readers import named_bytes
from catalode.readers.table import Table, written_unit
from catalode.schema.collection import Collection
from catalode.schema.collection_folder import Bundle
from catalode.schema.editing.field_changes import set_role
from catalode.schema.editing.toml_text import Content, rewritten
from catalode.schema.mapping import Mapping

Read = tuple[Table, ReadOptions]
_UNDEFINED = Collection.model_construct(name="", fields={}, lookup=True)
"""Knows no header, so a file is read by its own layout alone."""


@dataclass(frozen=True)
class Arranged:
    plan: Plan
    before: Bundle | None
    """The collection as it is stored or built in. None for a new one."""
    bundle: Bundle
    files: list[tuple[Table, Mapping]]
    draft: Draft | None = None

    @property
    def defines(self) -> bool:
        return self.bundle != self.before

    def store(
        self,
        database: Database,
        readings: list[ParsedFile] | None = None,
        *,
        dry_run: bool,
        strict: bool = False,
        why: str | None = None,
        seen: Summary | None = None,
    ) -> Summary:
        """The definitions and the files, as one revision."""
        collection, plan = self.bundle.collection, self.plan
        if plan.replace is not None:
            database.require()
        readings = readings or [
            ParsedFile(collection, table, mapping, normalise(table, collection, mapping))
            for table, mapping in self.files
        ]
        return store_readings(
            database,
            readings,
            self._define,
            dry_run=dry_run,
            strict=strict,
            replace=plan.replace,
            add=plan.add,
            why=why,
            action=IMPORT if self.defines else None,
            seen=seen,
        )

    def _define(self, tx: Transaction) -> list[str]:
        name = self.plan.collection
        if self.before is None:
            if name in tx.definitions("collection"):
                raise CatalodeError(f"The store already has {name}. Choose another name.")
            # A draft has no SQL of a user's, and no other task can rest on it yet.
            install(tx, self.bundle, trusted=True)
            for task in self.bundle.collection.tasks:
                freeze(tx, task)
            return []
        (ensure_for_change if self.defines else ensure)(tx, name)
        check_unchanged(tx, self.before.collection)
        notices = []
        if self.bundle.definition != self.before.definition:
            notices = update_collection(tx, Bundle(self.bundle.definition))
        for title, text in self.bundle.mappings.items() - self.before.mappings.items():
            tx.define("mapping", f"{name}/{title}", text)
        return notices


def arrange(database: Database, plan: Plan) -> Arranged:
    if not plan.sources:
        raise CatalodeError("Give at least one file to ingest.")
    if not plan.new and (plan.target or plan.group is not None):
        raise CatalodeError("--target and --group go with --new. `collection set` changes a task.")
    before = None if plan.new else bundle_of(database, plan.collection)
    reads = read_tables(plan, before)
    _check_headers(plan, [table for table, _ in reads], before)
    if before:
        draft, bundle = None, _redefined(plan, before, reads)
    else:
        draft = _drafted(plan, reads[0][0])
        bundle = draft.bundle
    # A draft has taken in the names, and the units of its own file.
    choices = replace(plan.choices, fields={}) if plan.new else plan.choices

    def read_alone(table: Table, way: ReadOptions) -> tuple[Mapping, list[StatedUnit]]:
        mapping = _mapping(table, way, bundle, choices.within(table))
        return mapping, stated_units(plan.reading.units, table, mapping)

    several = reads if reads[1:] and plan.reading.units else []
    bare = lacking(read_alone(*read)[1] for read in several)
    files: list[tuple[Table, Mapping]] = []
    for table, way in reads:
        mapping, stated = read_alone(table, way)
        if plan.new and not files:
            stated = [it for it in stated if it.corrects]
            bundle = keep_for_draft(bundle, table, way, [it.field for it in stated])
            mapping = read_alone(table, way)[0]
        stated = [it for it in stated if not (it.written and it.named in bare)]
        if plan.keep_mapping and not plan.new:
            lasting = for_later_files(mapping, stated, replacing=plan.replace is not None)
            bundle, mapping = keep_mapping(bundle, table, lasting)
        files.append((table, mapping.with_units(by_field(stated))))
    return Arranged(plan, before, bundle, files, draft)


def contents(plan: Plan) -> list[tuple[str, bytes]]:
    return plan.once("bytes", None, lambda: list(map(named_bytes, plan.sources)))


def read_tables(plan: Plan, bundle: Bundle | None) -> list[Read]:
    """Each file's sheets or tables, found with the help of the headers that `bundle` knows."""
    options = replace(plan.reading, units={})

    def read() -> list[Read]:
        known = (bundle.collection, mappings_of(bundle)) if bundle else (_UNDEFINED, {})
        return [
            read_table(content, *known, one, beside=options.sheets)
            for content in contents(plan)
            for one in options.each()
        ]

    return plan.once(("tables", bundle is None), (options, bundle), read)


def _check_headers(plan: Plan, tables: list[Table], before: Bundle | None) -> None:
    """A unit may also be stated for a field. The draft finds its target and group more freely."""
    finders = [Headers(table).find for table in tables]
    fields = before.collection.columns if before else {}
    named = [*plan.choices.headers, *(it for it in plan.reading.units if it not in fields)]
    if absent := [it for it in dict.fromkeys(named) if not any(find(it) for find in finders)]:
        raise no_column(tables[0], absent)


def _stated_units(plan: Plan, table: Table) -> dict[str, str]:
    find = Headers(table).find
    return {it.header: unit for header, unit in plan.reading.units.items() if (it := find(header))}


def _drafted(plan: Plan, table: Table) -> Draft:
    """The roles are weighed with every column in sight, so that leaving one out moves no other."""
    units, choices = _stated_units(plan, table), plan.choices.within(table)

    def sketch(without: tuple[str, ...]) -> Sketch:
        return plan.once(
            ("sketch", bool(without)),
            (replace(plan.reading, units=units), choices.types, plan.target, plan.group, without),
            lambda: Sketch.of(table, plan.target, plan.group, units, choices.types, without),
        )

    guessed = None if plan.target else sketch(()).target
    astray = guessed and guessed.headers[0] in choices.unread
    return sketch(choices.unread if astray else ()).draft(plan.collection, choices)


def _mapping(table: Table, way: ReadOptions, bundle: Bundle, choices: Choices) -> Mapping:
    mapping = mapping_for(table, bundle.collection, mappings_of(bundle), way)
    return following(choices, table, bundle.collection, mapping)


def _redefined(plan: Plan, bundle: Bundle, reads: list[Read]) -> Bundle:
    """The definition with the new fields, the roles and the private columns that were chosen."""
    content = tomllib.loads(bundle.definition)

    def edited() -> Bundle:
        if content == tomllib.loads(bundle.definition):
            return bundle
        where = f"{plan.collection}, so changed,"
        return replace(bundle, definition=rewritten(bundle.definition, content), where=where)

    if plan.choices == Choices():
        return bundle
    for table, way in reads:
        choices = plan.choices.within(table)
        for header in (it for it in choices.private if not edited().collection.is_private(it)):
            content.setdefault("private", []).append(header)
        for header, name in choices.fields.items():
            if bundle.collection.is_private(header):
                raise CatalodeError(
                    f'"{header}" is private in {plan.collection}, so it is not read.'
                )
            if name not in bundle.collection.columns and name not in content["fields"]:
                content["fields"][name] = _new_field(plan, table, header, name)
        mapping = _mapping(table, way, edited(), choices)
        given = fields_by_column(table, mapping)
        for header, kind in choices.types.items():
            field = edited().collection.columns.get(given.get(header, [""])[0])
            if field and field.type != kind:
                raise CatalodeError(
                    f'"{header}" fills a field of the type {field.type}, which cannot be changed. '
                    "Send the column to a new field."
                )
        for header, role in choices.roles.items():
            name = given.get(header, [""])[0]
            if not name and header in mapping.ignore:  # Another column has taken its field.
                continue
            if name not in content["fields"]:
                raise CatalodeError(f'"{header}" fills no field whose role can be changed.')
            if content["fields"][name].get("role", "meta") != role:
                set_role(content, name, role)
    return edited()


def _new_field(plan: Plan, table: Table, header: str, name: str) -> Content:
    """It is no feature until it is given such a role."""
    check_name(name)
    alone = replace(table, columns=[it for it in table.columns if it.header == header])
    choices, sample = plan.choices.within(table), table.frame.head(SAMPLE_ROWS)
    guesses = guess_columns(alone, sample, _stated_units(plan, table), choices.types)
    if not guesses:
        raise CatalodeError(f'"{header}" is a column of Catalode\'s own, and fills no field.')
    give_roles(guesses, choices)
    guesses[0].name, guesses[0].role = name, "meta"
    settings = field_settings(guesses[0])
    if (
        guesses[0].unit
        and header in _stated_units(plan, table)
        and not written_unit(alone.columns[0])
    ):
        settings["bare_aliases"] = settings.pop("aliases")  # Earlier files need the unit too.
    return {key: list(it) if isinstance(it, tuple) else it for key, it in settings.items() if it}
