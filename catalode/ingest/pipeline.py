"""`ingest`: files are read with the store closed, and then committed in one transaction."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

from catalode.db.database import Database
from catalode.db.edits import recheck_dependents
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.ingest.duplicates.twins import several_sources
from catalode.ingest.insert import land
from catalode.ingest.install_collection import ensure, look_up
from catalode.ingest.sources import StoredSource, find_source, keep
from catalode.ingest.summary import FindingGroup, Summary
from catalode.mapping.parsed_file import ParsedFile, ReadOptions
from catalode.schema.collection import Collection
from catalode.schema.mapping import Mapping
from catalode.util.progress import track

IMPORT = "import"
"""The action of an ingest that also defines something, which its revert takes back too."""
_FOUND_OUT = {"rules": None, "encoding": None}
"""Settings of a reading that no user need have chosen."""


class Refused(CatalodeError):
    """A strict ingest met rows for quarantine, and stored nothing."""

    def __init__(self, summary: Summary) -> None:
        faults = (f"\n  {c.count} x {c.example}" for c in summary.causes if c.what == "quarantined")
        super().__init__(
            f"{summary.quarantined} of {summary.read} rows cannot be accepted, "
            f"so this strict ingest stored nothing:{''.join(faults)}"
        )
        self.summary = summary


def ingest(
    database: Database,
    name: str,
    sources: Sequence[Any],
    options: ReadOptions,
    *,
    dry_run: bool = False,
    strict: bool = False,
    replace: int | str | None = None,
    add: bool = False,
    why: str | None = None,
) -> Summary:
    if not sources:
        raise CatalodeError("Give at least one file to ingest.")
    if replace is not None:
        database.require()
    collection, mappings = look_up(database, name)
    readings = [
        reading
        for source in track(sources, "Reading")
        for reading in ParsedFile.each_of(source, collection, mappings, options)
    ]

    def define(tx: Transaction) -> list[str]:
        ensure(tx, name)
        check_unchanged(tx, collection)
        return []

    return store_readings(
        database,
        readings,
        define,
        dry_run=dry_run,
        strict=strict,
        replace=replace,
        add=add,
        why=why,
    )


def check_unchanged(tx: Transaction, collection: Collection) -> None:
    if tx.collection(collection.name).to_toml() != collection.to_toml():
        raise CatalodeError(f"The definition of {collection.name} changed meanwhile. Ingest again.")


def store_readings(
    database: Database,
    readings: list[ParsedFile],
    define: Callable[[Transaction], list[str]],
    *,
    dry_run: bool,
    strict: bool,
    replace: int | str | None,
    add: bool,
    why: str | None,
    action: str | None = None,
    seen: Summary | None = None,
) -> Summary:
    """One revision, in which `define` first sees to the collection, and gives its notices."""
    if replace is not None and (add or len(readings) > 1):
        raise CatalodeError("--replace takes one file or sheet, and does not go with --add.")
    for reading in readings:
        _check_usable(reading)
    action = action or ("ingest" if replace is None else "replace")

    def commit(dry: bool) -> Summary:
        with database.write(action, why, dry) as tx:
            notices = define(tx)
            summary = _commit(tx, readings, replace, add)
            if strict and summary.quarantined:
                raise Refused(summary)
            if seen and _upshot(seen) != _upshot(summary):
                raise CatalodeError(
                    "The store has changed since the preview, and the result would now be another. "
                    "Nothing was stored."
                )
            summary.notices += notices
            summary.changed = tx.changed and not dry
            summary.revision = None if dry else tx.revision - (not tx.changed)
        return summary

    # A refusal must not leave an empty store behind.
    if (strict or action == IMPORT) and not (database.exists or dry_run):
        commit(dry=True)
    return commit(dry_run)


def _upshot(summary: Summary) -> object:
    tally = [(summary.replaced or {}).get(name) for name in ("added", "changed", "removed")]
    return summary.headline, summary.mappings, tally


def _check_usable(reading: ParsedFile) -> None:
    """A file that gives no field, or only remarks, is the wrong one or has another header row."""
    table, collection, batch = reading.table, reading.collection, reading.batch
    if table.frame.is_empty():
        raise CatalodeError(f"{table.where()} has headers, but no rows under them.")
    used = {
        *batch.origins["field"].unique(),
        *(u.field for u in batch.uses if u.position is not None),
    }
    telling = {name for name, field in collection.given.items() if field.role != "meta"}
    if not used & ({*telling, *collection.key} if telling and not collection.lookup else used):
        but = f", remarks such as {min(used)} aside," if used else ""
        raise CatalodeError(
            f"{table.where()}: none of its columns ({', '.join(table.frame.columns[:8])}){but} "
            f"is a field of {collection.name}. Name them with --field or --mapping, or draft a "
            "collection for this file with `catalode collection new`."
        )


def _commit(
    tx: Transaction, readings: list[ParsedFile], replace: int | str | None, add: bool
) -> Summary:
    name = readings[0].collection.name
    summary, source_ids = Summary(name), []
    for reading in readings:
        summary.mappings.append(reading.mapping.to_toml())
        old = None if replace is None else find_source(tx, name, replace)
        if _seen_before(tx, reading, old, summary):
            continue
        summary.notices += reading.batch.notices
        _land_related(tx, reading)
        kept = keep(tx, reading)
        if old is None and (add or not several_sources(tx, reading.collection)):
            land(tx, kept)
        else:
            _land_as_version(tx, kept, old, summary)
        source_ids.append(kept.source_id)
    if source_ids:
        recheck_dependents(tx, name)
        summary.count(tx, source_ids)
    files = ", ".join(reading.table.name for reading in readings)
    tx.detail = f"{name}: {summary.accepted} of {summary.read} rows of {files}"
    return summary


def _land_as_version(
    tx: Transaction, kept: StoredSource, old: int | None, summary: Summary
) -> None:
    """Land a file in the place of `old`, or of the source whose newer version it proves to be."""
    from catalode.ingest.versions.recognise import Version, check_landed, namesake

    version = namesake(tx, kept) if old is None else Version.of(tx, old, kept)
    if version is None or (old is None and not version.supersedes):
        land(tx, kept)
        if found := check_landed(tx, kept, version):
            summary.resembles = found[0].source_id
            summary.notices.append(found[1])
        return
    from catalode.ingest.versions.replace_source import replace_source

    unchanged = replace_source(tx, version, kept, summary)
    if old is None:
        summary.resembles = version.source_id
        summary.accepted -= unchanged
        summary.duplicates += unchanged
        example = f"those of source {version.source_id}"
        summary.causes += [FindingGroup("duplicates", "unchanged rows", unchanged, example)] * bool(
            unchanged
        )
        summary.notices.append(
            f"{kept.reading.table.where()} is a newer version of source {version.source_id}, and "
            "takes its place. To keep both, revert this, and ingest again with --add."
        )


def _seen_before(
    tx: Transaction, reading: ParsedFile, replacing: int | None, summary: Summary
) -> bool:
    """Count the rows of a file that the store already has as duplicates."""
    table = reading.table
    same = tx.rows(
        "SELECT source_id, settings, sha256 FROM sources "
        "WHERE collection = ? AND size = ? AND sheet IS NOT DISTINCT FROM ?",
        *(reading.collection.name, len(table.content), table.sheet),
    )
    for source_id, settings, sha256 in same:
        stored = Mapping.from_toml(settings).model_copy(update=_FOUND_OUT).to_toml()
        read_alike = stored == reading.mapping.model_copy(update=_FOUND_OUT).to_toml()
        if sha256 != hashlib.sha256(table.content).hexdigest() or (
            source_id == replacing and settings != reading.settings
        ):
            continue
        if replacing not in (None, source_id):
            raise CatalodeError(
                f"{table.where()} is already stored beside source {replacing}, as source "
                f"{source_id}. Revert that ingest, and then replace."
            )
        lines, skipped = reading.batch.values.height, reading.skipped.height
        summary.read += lines + skipped
        summary.duplicates += lines
        summary.skipped += skipped
        example = f"{table.where()}, which is source {source_id}"
        summary.causes.append(FindingGroup("duplicates", "file already ingested", lines, example))
        if not read_alike:
            summary.resembles = source_id
            summary.notices.append(f"To read it by this other mapping, add --replace {source_id}.")
        return True
    return False


def _land_related(tx: Transaction, reading: ParsedFile) -> None:
    for name, table in reading.table.related.items():
        if table.frame.height:
            ensure(tx, name)
            lookup = tx.collection(name)
            related = ParsedFile.of(table, lookup, tx.mappings(name), ReadOptions())
            # An older definition may require what the file does not say of its papers.
            given = related.batch.values
            if all(n in given and given[n].count() for n, f in lookup.given.items() if f.required):
                land(tx, keep(tx, related, "related"))
