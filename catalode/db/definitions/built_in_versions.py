"""Which version of a built-in collection a store began from. Nothing here parses a definition."""

import hashlib
import json
import re
from typing import NamedTuple

from catalode.db.reader import ReadSession
from catalode.db.tables import held_at
from catalode.schema import BUILT_IN

KIND = "built-in version"
"""The kind of the stored document that holds the version which an upgrade last took."""


class Texts(NamedTuple):
    definition: str
    views: dict[str, str]
    mappings: dict[str, str]


def outdated(reader: ReadSession) -> list[str]:
    """The store's built-in collections of which this release has another version."""
    return [
        name
        for name in reader.definitions("collection")
        if (base := installed(reader, name)) and (_differs(name, base) or old_seed(reader, name))
    ]


def installed(reader: ReadSession, name: str) -> Texts | None:
    """The built-in version that the store last took. None for a collection of the user's own."""
    if not (BUILT_IN / name / "collection.toml").exists():
        return None
    if noted := reader.definitions(KIND).get(name):
        return Texts(*json.loads(noted))
    ((revision, detail),) = reader.rows(
        """WITH versions AS (FROM _store.definitions WHERE kind = 'collection' AND name = ?)
           SELECT revision, detail FROM versions JOIN _store.revisions ON revision = rev_from
           WHERE NOT EXISTS (FROM versions earlier WHERE earlier.rev_to = revision)
           ORDER BY revision DESC LIMIT 1""",
        name,
    )
    return None if detail == f"added collection {name}" else texts_of(reader, name, revision)


def texts_of(reader: ReadSession, name: str, revision: int | None = None) -> Texts:
    held = "rev_to IS NULL" if revision is None else held_at(revision)
    rows = reader.rows(
        f"SELECT kind, name, body FROM _store.definitions WHERE {held} "
        "AND split_part(name, '/', 1) = ? ORDER BY ALL",
        name,
    )
    views, mappings = (
        {key.partition("/")[2]: text for kind, key, text in rows if kind == wanted and "/" in key}
        for wanted in ("view", "mapping")
    )
    return Texts(next(text for kind, _, text in rows if kind == "collection"), views, mappings)


def old_seed(reader: ReadSession, name: str) -> int | None:
    """The source that holds a lookup's built-in rows, if this release has others."""
    seed = BUILT_IN / name / "seed.csv"
    if not seed.exists():
        return None
    return reader.value(  # type: ignore[no-any-return]
        "SELECT source_id FROM _store.sources "
        "WHERE rev_to IS NULL AND collection = ? AND kind = 'seed' AND sha256 <> ?",
        *(name, hashlib.sha256(seed.read_bytes()).hexdigest()),
    )


def _differs(name: str, base: Texts) -> bool:
    files = {
        path.relative_to(BUILT_IN / name).as_posix(): path.read_text(encoding="utf-8-sig")
        for path in (BUILT_IN / name).rglob("*")
        if path.suffix in (".toml", ".sql")
    }
    script = files.pop("views.sql", "")
    stored = {f"mappings/{title}.toml": text for title, text in base.mappings.items()}
    if files != stored | {"collection.toml": base.definition}:
        return True
    # A stored view is its comment and its SELECT, without the words that create it.
    bare = re.sub(r"CREATE VIEW \w+ AS|[\s;]", "", script)
    selects = [re.sub(r"[\s;]", "", sql) for sql in base.views.values()]
    return len(bare) != sum(map(len, selects)) or not all(each in bare for each in selects)
