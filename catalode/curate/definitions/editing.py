"""A stored definition with its mappings and its sources' readings, open for changes."""

import tomllib
from collections.abc import Callable

import polars as pl

from catalode.db.transaction import Transaction
from catalode.schema.collection import Collection
from catalode.schema.collection_folder import Bundle
from catalode.schema.editing.toml_text import Content, rewritten
from catalode.schema.mapping import Mapping


class Editing:
    def __init__(self, tx: Transaction, name: str) -> None:
        self.tx, self.name = tx, name
        self.old = tx.collection(name)
        self.text = tx.definitions("collection")[name]
        self.content = tomllib.loads(self.text)
        self.mapping_texts = tx.mapping_texts(name)
        self.mappings = {title: tomllib.loads(text) for title, text in self.mapping_texts.items()}
        self.notices: list[str] = []

    def bundle(self) -> Bundle:
        Collection.from_dict(self.content, f"{self.name}, so changed,")
        mappings = {
            title: rewritten(self.mapping_texts.get(title, ""), content)
            for title, content in self.mappings.items()
        }
        return Bundle(rewritten(self.text, self.content), mappings=mappings)

    def state_unit(self, reading: Mapping, field: str, header: str, unit: str) -> None:
        """Have later files of this reading's layout read with `unit` under `header`."""
        stored = (title for title, it in self.mappings.items() if it["name"] == reading.name)
        blank: Content = {"name": "units", "description": "Units that headers do not state rightly"}
        fields = self.mappings.setdefault(next(stored, "units"), blank).setdefault("fields", {})
        entry = fields.get(field)
        fields[field] = (entry if isinstance(entry, dict) else {"column": header}) | {"unit": unit}


def readings(tx: Transaction, collection: str) -> dict[int, Mapping]:
    """The mapping by which each of a collection's tables was read."""
    rows = tx.rows(
        """SELECT source_id, r.settings FROM _store.readings r JOIN sources s USING (source_id)
           WHERE r.rev_to IS NULL AND collection = ? AND kind IN ('file', 'seed', 'related')
           ORDER BY ALL""",
        collection,
    )
    return {source_id: Mapping.from_toml(settings) for source_id, settings in rows}


def change_readings(
    tx: Transaction, collection: str, change: Callable[[int, Mapping], Mapping]
) -> None:
    for source_id, reading in readings(tx, collection).items():
        if (changed := change(source_id, reading)) != reading:
            source = pl.DataFrame({"source_id": [source_id]})
            tx.retire("readings", source)
            tx.add("readings", source, settings=changed.to_toml())
