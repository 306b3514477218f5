"""Bringing a collection into a store, with its lookups and their seed rows."""

from catalode.db.database import Database
from catalode.db.definitions.define import define_collection, settle
from catalode.db.tables import PUBLICATIONS
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError, unknown
from catalode.ingest.insert import land
from catalode.ingest.private_cells import follow_private
from catalode.ingest.sources import keep
from catalode.mapping.parsed_file import ParsedFile, ReadOptions
from catalode.schema.collection import Collection
from catalode.schema.collection_folder import Bundle, built_in, built_in_names
from catalode.schema.mapping import Mapping


def look_up(database: Database, name: str) -> tuple[Collection, dict[str, Mapping]]:
    """A collection and its mappings: the store's own, or else the built-in ones."""
    bundle = bundle_of(database, name)
    return bundle.collection, mappings_of(bundle)


def mappings_of(bundle: Bundle) -> dict[str, Mapping]:
    return {n: Mapping.from_toml(text, f"Mapping {n}") for n, text in bundle.mappings.items()}


def bundle_of(database: Database, name: str) -> Bundle:
    """The texts of a collection's definition and mappings."""
    stored: dict[str, str] = {}
    if database.exists:
        with database.glance() as reader:
            stored = reader.definitions("collection")
            if name in stored:
                return Bundle(stored[name], mappings=reader.mapping_texts(name))
    if name not in built_in_names():
        error = unknown("collection", name, {*stored, *built_in_names()})
        raise CatalodeError(f"{error} `catalode collection new` drafts one from a file.")
    return built_in(name)


def ensure(tx: Transaction, name: str) -> None:
    """Install a built-in collection, unless the store has one of that name."""
    if name not in tx.definitions("collection"):
        install(tx, built_in(name), trusted=True)


def install(tx: Transaction, bundle: Bundle, trusted: bool = False) -> None:
    bundles = _with_lookups(tx, bundle)
    before = tx.collections()
    fresh = [it for it in bundles if it.collection.name not in before]
    for each in bundles:
        define_collection(tx, each)
    old = before.get(bundle.collection.name)
    settle(tx, () if trusted else _affected(old, bundle, before))
    follow_private(tx, old, bundle.collection)
    for each in fresh:
        if each.seed:
            name = each.collection.name
            seed = (f"{name}/{each.seed.name}", each.seed.read_bytes())
            reading = ParsedFile.of(seed, each.collection, tx.mappings(name), ReadOptions())
            land(tx, keep(tx, reading, "seed"))


def _affected(
    old: Collection | None, bundle: Bundle, held: dict[str, Collection]
) -> set[str] | None:
    """The collections whose tasks a change of `old` may break. None stands for all."""
    if old is None or bundle.views or bundle.complete:
        return None
    new = bundle.collection
    added = new.fields.keys() - old.columns.keys()
    roles = {name: {"role"} for name in old.fields}
    free = {"private": True, "tasks": True, "fields": roles | dict.fromkeys(added, True)}
    deep = new.model_dump(exclude=free) != old.model_dump(exclude=free)  # type: ignore[arg-type]
    if deep:
        return None
    recast = any(
        it.role != getattr(old.fields.get(n), "role", "meta") for n, it in new.fields.items()
    )
    names = {old.name} if recast or new.tasks != old.tasks else set()
    while users := {name for name, it in held.items() if names & set(it.lookups)} - names:
        names |= users
    return names


def _with_lookups(tx: Transaction, bundle: Bundle) -> list[Bundle]:
    """The bundle, after each built-in lookup that it needs and that the store lacks."""
    present, ordered = set(tx.definitions("collection")), []

    def visit(current: Bundle) -> None:
        collection = current.collection
        present.add(collection.name)
        for name in (PUBLICATIONS, *collection.lookups):
            if name not in present:
                visit(built_in(name))
        ordered.append(current)

    visit(bundle)
    return ordered
