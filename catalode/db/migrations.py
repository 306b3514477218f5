"""Bringing a store of an older format up to date, one step and one transaction at a time."""

from collections.abc import Callable
from pathlib import Path

import duckdb

from catalode.db import tables
from catalode.errors import CatalodeError
from catalode.util.progress import note
from catalode.util.sql_sandbox import Connection, literal

STEPS: dict[int, Callable[[Connection], None]] = {}
"""For each old format, the step to the next one."""


def stored_format(connection: Connection, path: Path) -> int:
    """The format of the attached store, provided that this version can read it."""
    try:
        ((found,),) = connection.sql(
            "SELECT value FROM _store.meta WHERE key = 'format'"
        ).fetchall()
    except duckdb.CatalogException:
        raise CatalodeError(
            f"{path} is a DuckDB file, but not a Catalode store. Name another with --db."
        ) from None
    if int(found) > tables.FORMAT:
        raise CatalodeError(
            f"{path} has format {found}, and this Catalode reads up to {tables.FORMAT}. "
            "The file is untouched. Upgrade Catalode."
        )
    return int(found)


def migrate(connection: Connection, path: Path) -> None:
    start = stored_format(connection, path)
    if start == tables.FORMAT:
        return
    backup = path.with_name(f"{path.stem}.format{start}{path.suffix}")
    draft = backup.with_suffix(".draft")
    for leftover in (draft, draft.with_suffix(".draft.wal")):
        leftover.unlink(missing_ok=True)
    copy_store(connection, draft)
    draft.replace(backup)
    note(f"Upgrading {path} from format {start} to {tables.FORMAT}. The old one is {backup}.")
    for version in range(start, tables.FORMAT):
        connection.begin()
        STEPS[version](connection)
        connection.execute("UPDATE _store.meta SET value = ? WHERE key = 'format'", [version + 1])
        connection.commit()


def copy_store(connection: Connection, target: Path) -> None:
    connection.execute(
        f"ATTACH {literal(str(target))} AS _copy "
        f"(TYPE duckdb, STORAGE_VERSION '{tables.STORAGE_VERSION}'); "
        "COPY FROM DATABASE _file TO _copy; CHECKPOINT _copy; DETACH _copy"
    )
