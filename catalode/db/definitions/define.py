"""Putting a collection's definition into the store, and changing it without losing a value."""

import re
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from typing import Any

import polars as pl
import tomli_w

from catalode.db import tables
from catalode.db.definitions.views import join_views, refresh_views, split_views, tables_read
from catalode.db.reader import ReadSession
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError, unknown
from catalode.schema.collection import Collection
from catalode.schema.collection_folder import Bundle
from catalode.schema.mapping import Mapping
from catalode.schema.task import Task
from catalode.util.sql_sandbox import literal, quote
from catalode.validation.batch import QUALIFIERS
from catalode.validation.checks import validate


def stored_bundle(reader: ReadSession, name: str) -> Bundle:
    reader.collection(name)
    text = reader.definitions("collection")[name]
    return Bundle(text, join_views(_own_views(reader, name)), reader.mapping_texts(name))


def define_collection(tx: Transaction, bundle: Bundle) -> Collection:
    """Store a definition with its views and mappings."""
    collection = bundle.collection
    name = collection.name
    for title, text in bundle.mappings.items():
        Mapping.from_toml(text, f"Mapping {title}")
    views = split_views(bundle.views, f"views.sql of {name}")
    _make_room(tx, collection)
    tx.define("collection", name, bundle.definition)
    for kind, old, new in (
        ("view", _own_views(tx, name), views),
        ("mapping", tx.mapping_texts(name), bundle.mappings),
    ):
        for title in {*new, *(old if bundle.complete else ())}:
            tx.define(kind, f"{name}/{title}", new.get(title))
    return collection


def define_view(tx: Transaction, name: str, sql: str | None, replace: bool) -> None:
    """Add a curator's view, or with None drop it. What reads it must go on working."""
    stored = {key.rpartition("/")[2]: key for key in tx.definitions("view")}
    if sql is None and name not in stored:
        raise unknown("view of a curator's or a collection's named", name, stored)
    if name in stored and not replace:
        raise CatalodeError(f"There is already a view {name}. Add --replace to change it.")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise CatalodeError(f'"{name}" cannot name a view. Use a letter, then a-z, 0-9 and _.')
    if sql is None and (
        readers := [n for n, text in tx.views().items() if name in tables_read(text)]
    ):
        raise CatalodeError(f"{', '.join(readers)} would break without {name}. Change that first.")
    tx.define("view", stored.get(name, name), sql and sql.strip().rstrip(";"))
    if name in stored:
        settle(tx)
    else:  # No task can rest on it yet.
        refresh_views(tx)
    tx.detail = f"{'set' if sql else 'dropped'} view {name}"


def define_task(
    tx: Transaction, name: str, collection: Collection, settings: dict[str, Any], replace: bool
) -> None:
    from catalode.db.tasks.compile_features import freeze

    task = Task.from_dict(settings, f"Task {name}")
    if name not in collection.tasks:  # Appending keeps the comments of the definition's author.
        table = task.model_dump(exclude_defaults=True)
        text = (
            tx.definitions("collection")[collection.name]
            + "\n"
            + tomli_w.dumps({"tasks": {name: table}})
        )
    elif replace:
        text = Collection.from_dict(
            collection.model_dump() | {"tasks": collection.tasks | {name: task}}
        ).to_toml()
    else:
        raise CatalodeError(f"There is already a task {name}. Add --replace to change it.")
    define_collection(tx, Bundle(text, where=f"Task {name}"))
    refresh_views(tx)
    freeze(tx, name)
    tx.detail = f"set task {name}"


def settle(tx: Transaction, only: Iterable[str] | None = None) -> None:
    """Bring views into step with the definitions, and refuse a task that breaks or leaks.

    `only` names the collections to check, where the others cannot have been touched. Built-in
    definitions are trusted until a snapshot checks them, which spares a first ingest the import of
    the SQL parser.
    """
    _check_lookups(tx.collections())
    refresh_views(tx)
    names = sorted(tx.collections() if only is None else only)
    if not names:
        return
    from catalode.db.tasks.compile_features import freeze
    from catalode.db.tasks.lineage import Tracer

    tracer = Tracer(tx)
    for collection in map(tx.collection, names):
        _check_row_wise(collection)
        blank = pl.DataFrame({"line": [0]})
        validate(collection, blank, tx.lookups(collection), QUALIFIERS.to_frame())
        for task in collection.tasks:
            freeze(tx, task, tracer)


def _check_lookups(collections: dict[str, Collection]) -> None:
    for name, collection in collections.items():
        if absent := [lookup for lookup in collection.lookups if lookup not in collections]:
            raise CatalodeError(f"{name} would break without its lookup {absent[0]}.")
    try:
        TopologicalSorter({name: it.lookups for name, it in collections.items()}).prepare()
    except CycleError as error:
        circle = " -> ".join(error.args[1])
        raise CatalodeError(f"A collection cannot be its own lookup: {circle}.") from None


def _own_views(reader: ReadSession, collection: str) -> dict[str, str]:
    return {
        name.partition("/")[2]: sql
        for name, sql in reader.definitions("view").items()
        if name.startswith(f"{collection}/")
    }


def _make_room(tx: Transaction, collection: Collection) -> None:
    """Create or widen the records table. A column outlives its field, for the history's sake."""
    table = tables.records_table(collection.name)
    columns = ", ".join(f"{name} {kind}" for name, kind in tables.RECORD_COLUMNS.items())
    present = dict(
        tx.rows(
            "SELECT column_name, data_type FROM duckdb_columns() "
            "WHERE schema_name = '_store' AND table_name = ?",
            table,
        )
    )
    old = tx.collections().get(collection.name)
    for name, field in collection.columns.items():
        was = old.columns.get(name) if old else None
        other_unit = (
            was is not None and was.unit not in (None, field.unit) and name in collection.given
        )
        differs = present.get(name, field.sql_type) != field.sql_type or other_unit
        if differs and not tx.value(f"SELECT count({quote(name)}) FROM _store.{table}"):
            tx.rows(
                f"ALTER TABLE _store.{table} ALTER {quote(name)} TYPE {field.sql_type} USING NULL"
            )
        elif differs:
            raise CatalodeError(
                f"{collection.name}.{name} is stored in another type or unit. Add a field under a "
                "new name instead: sources that have its column are read again to fill it."
            )
        if (
            old
            and name in old.given
            and name not in collection.given
            and name in collection.columns
        ):
            raise CatalodeError(
                f"Deriving {collection.name}.{name} would replace the values that sources gave. "
                "Set fill = true on that step."
            )
    new = {n: f"{quote(n)} {f.sql_type}" for n, f in collection.columns.items() if n not in present}
    if present:
        statements = [f"ALTER TABLE _store.{table} ADD COLUMN {column}" for column in new.values()]
    else:
        all_columns = ", ".join([columns, tables.VERSION_COLUMNS, *new.values()])
        statements = [f"CREATE TABLE _store.{table} ({all_columns})"]
    statements += [
        f"COMMENT ON COLUMN _store.{table}.{quote(name)} IS "
        f"{literal(collection.columns[name].comment)}"
        for name in new
    ]
    if statements:
        tx.connection.execute(";".join(statements))


def _check_row_wise(collection: Collection) -> None:
    from sqlglot import exp

    from catalode.util.sql_tree import parse

    expressions = {f"derived field {step.field}": step.sql for step in collection.steps if step.sql}
    for what, sql in (expressions | {f"rule {r.name}": r.check for r in collection.rules}).items():
        where = f"{collection.name}, {what}"
        tree = parse(f"SELECT ({sql}\n)", where)
        windows = [w for w in tree.find_all(exp.Window) if w.parent_select is tree]
        if windows or any(t.name.lower() == collection.name for t in tree.find_all(exp.Table)):
            raise CatalodeError(f"{where} may read one row and the lookups, but no other row.")
