"""Taking this release's version of a built-in collection, with the user's own changes kept."""

import json
from collections.abc import Callable
from graphlib import TopologicalSorter

from catalode.curate.definitions.editing import change_readings
from catalode.curate.update_definition import update_collection
from catalode.db.definitions.built_in_versions import (
    KIND,
    Texts,
    installed,
    old_seed,
    outdated,
    texts_of,
)
from catalode.db.definitions.views import join_views, split_views
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.ingest.sources import keep
from catalode.ingest.summary import Summary
from catalode.ingest.versions.recognise import Version
from catalode.ingest.versions.replace_source import replace_source
from catalode.mapping.parsed_file import ParsedFile, ReadOptions
from catalode.schema import BUILT_IN
from catalode.schema.collection_folder import Bundle, built_in
from catalode.schema.editing.three_way import Merger
from catalode.schema.mapping import Mapping


def upgrade(tx: Transaction, name: str | None) -> list[str]:
    """One collection with its lookups, or with None all of them."""
    if name is not None:
        tx.collection(name)
        if installed(tx, name) is None:
            raise CatalodeError(f"{name} is your own collection, so there is no version to take.")
    due = outdated(tx)
    if name is not None:
        due = [each for each in due if each in (name, *built_in(name).collection.lookups)]
    lookups = {each: built_in(each).collection.lookups for each in due}
    notices = []
    for each in TopologicalSorter(lookups).static_order():
        if each in due:
            notices += _upgrade(tx, each)
    tx.detail = f"upgraded {', '.join(due)}"
    return notices or ["The built-in collections are up to date."]


def note_built_in(tx: Transaction, name: str) -> None:
    """Record this release's version as the one that the next upgrade begins from."""
    tx.define(KIND, name, json.dumps(_newest(name), ensure_ascii=False))


def _newest(name: str) -> Texts:
    bundle = built_in(name)
    return Texts(bundle.definition, split_views(bundle.views, name), bundle.mappings)


def _upgrade(tx: Transaction, name: str) -> list[str]:
    base, ours, theirs, merger = installed(tx, name), texts_of(tx, name), _newest(name), Merger()
    assert base
    definition = merger.toml(base.definition, ours.definition, theirs.definition, "definition")
    views = _each(merger.whole, "view", base.views, ours.views, theirs.views)
    mappings = _each(merger.toml, "mapping", base.mappings, ours.mappings, theirs.mappings)
    where = f"The new {name}, with your changes,"
    bundle = Bundle(str(definition), join_views(views), mappings, where=where, complete=True)
    changes = _changes(tx, bundle)
    notices = update_collection(tx, bundle, _follow_mappings(tx, name, mappings))
    notices += _replace_seed(tx, name)
    note_built_in(tx, name)
    kept = (f"{name}: your own change stands, in place of the new one: {it}." for it in merger.kept)
    return [f"{name}: {'; '.join(changes) or 'taken'}.", *kept, *notices]


def _each(merge: Callable[..., str | None], kind: str, *sides: dict[str, str]) -> dict[str, str]:
    base, ours, theirs = sides
    merged = {
        key: merge(base.get(key), ours.get(key), theirs.get(key), f"{kind} {key}")
        for key in theirs | ours
    }
    return {key: text for key, text in merged.items() if text}


def _changes(tx: Transaction, bundle: Bundle) -> list[str]:
    """What is new, changed and gone, by kind."""
    new = bundle.collection
    old, stored = tx.collection(new.name), texts_of(tx, new.name)
    parts: dict[str, tuple[dict, dict]] = {
        "fields": (old.fields, new.fields),
        "derived": tuple({step.fields[0]: step for step in it.derive} for it in (old, new)),  # type: ignore[dict-item]
        "rules": ({it.name: it for it in old.rules}, {it.name: it for it in new.rules}),
        "tasks": (old.tasks, new.tasks),
        "views": (stored.views, split_views(bundle.views, new.name)),
        "mappings": (stored.mappings, bundle.mappings),
    }
    found = []
    for kind, (before, after) in parts.items():
        named = {
            "new": [key for key in after if key not in before],
            "changed": [key for key in after if before.get(key, after[key]) != after[key]],
            "removed": [key for key in before if key not in after],
        }
        found += [f"{how} {kind} {', '.join(keys)}" for how, keys in named.items() if keys]
    return found + ["newer rows"] * bool(old_seed(tx, new.name))


def _follow_mappings(tx: Transaction, name: str, texts: dict[str, str]) -> list[str]:
    """Have kept files read as the new mappings say, except where a user said otherwise.

    Gives the fields that are read in another way now.
    """
    before = {mapping.name: mapping for mapping in tx.mappings(name).values()}
    after = {mapping.name: mapping for mapping in map(Mapping.from_toml, texts.values())}
    changed: set[str] = set()

    def follow(_: int, reading: Mapping) -> Mapping:
        if reading.name not in before.keys() & after.keys():
            return reading
        old, new = before[reading.name].fields, after[reading.name].fields
        taken = {
            field: new[field]
            for field, source in reading.fields.items()
            if field in new and source == old.get(field) != new[field]
        }
        changed.update(taken)
        return reading.model_copy(update={"fields": reading.fields | taken})

    change_readings(tx, name, follow)
    return sorted(changed)


def _replace_seed(tx: Transaction, name: str) -> list[str]:
    """As any newer version of a file: corrections, and rows from other sources, stay."""
    if (source_id := old_seed(tx, name)) is None:
        return []
    seed = (f"{name}/seed.csv", (BUILT_IN / name / "seed.csv").read_bytes())
    reading = ParsedFile.of(seed, tx.collection(name), tx.mappings(name), ReadOptions())
    kept, summary = keep(tx, reading, "seed"), Summary(name)
    replace_source(tx, Version.of(tx, source_id, kept), kept, summary)
    return [*(summary.replaced or {}).get("conflicts", ()), *summary.notices]
