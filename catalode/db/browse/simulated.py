"""Which records are simulated, so that they are marked wherever they show."""

from catalode.db.reader import ReadSession
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import literal, quote

SIMULATED = r"(?i)^simulated\b"
"""A reference or a file's name that starts so marks its records as simulated."""


def conditions(reader: ReadSession, collections: list[Collection]) -> dict[str, str]:
    """For each collection, the condition that a record of it is simulated."""
    files = "SELECT list(source_id) FROM _store.sources WHERE regexp_matches(name, ?)"
    marked = [f"source_id IN {it}" for it in [reader.value(files, SIMULATED)] if it]
    by_reference = [f"regexp_matches(reference::VARCHAR, {literal(SIMULATED)})"]
    return {
        it.name: " OR ".join(marked + by_reference * ("reference" in it.columns)) or "false"
        for it in collections
    }


def is_simulated(reader: ReadSession, collection: Collection, record_id: int) -> bool:
    (condition,) = conditions(reader, [collection]).values()
    sql = f"SELECT {condition} FROM {quote(collection.name)} WHERE record_id = {record_id:d}"
    return bool(reader.value(sql))


def holding_simulated(reader: ReadSession) -> set[str]:
    found = conditions(reader, [it for it in reader.collections().values() if not it.lookup])
    return {
        n for n, it in found.items() if reader.rows(f"SELECT 1 FROM {quote(n)} WHERE {it} LIMIT 1")
    }
