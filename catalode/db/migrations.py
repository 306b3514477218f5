"""Bringing a store of an older format up to date, one step and one transaction at a time."""

from collections.abc import Callable
from pathlib import Path

import duckdb

from catalode.db import tables
from catalode.errors import CatalodeError
from catalode.util.progress import note
from catalode.util.sql_sandbox import Connection, define_macros, literal


class OlderFormat(CatalodeError):
    """The store must be migrated before it can be read."""


def _from_format_1(connection: Connection) -> None:
    from catalode.db.format2 import from_format_1

    from_format_1(connection)


STEPS: dict[int, Callable[[Connection], None]] = {1: _from_format_1}
"""For each old format, the step to the next one."""


def stored_format(connection: Connection, path: Path) -> int:
    """The format of the attached store, provided that this version can read it."""
    try:
        ((found,),) = connection.execute(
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


def migrate(connection: Connection, path: Path, back_up: bool = True) -> None:
    start = stored_format(connection, path)
    if start == tables.FORMAT:
        return
    if back_up:
        backup = path.with_name(f"{path.stem}.format{start}{path.suffix}")
        draft = backup.with_suffix(".draft")
        for leftover in (draft, draft.with_suffix(".draft.wal")):
            leftover.unlink(missing_ok=True)
        copy_store(connection, draft)
        draft.replace(backup)
        note(f"Upgrading {path} from format {start} to {tables.FORMAT}. The old one is {backup}.")
    for version in range(start, tables.FORMAT):
        try:
            _step(connection, version, renew_views=version + 1 == tables.FORMAT)
        except CatalodeError as error:  # The old views go on working, since no column has gone.
            connection.rollback()
            _step(connection, version, renew_views=False)
            note(f"The views stay as they were until this one is changed. {error}")


def _step(connection: Connection, version: int, renew_views: bool) -> None:
    from catalode.db.definitions.views import refresh_views
    from catalode.db.transaction import Transaction

    connection.begin()
    STEPS[version](connection)
    tx = Transaction(connection, dry_run=False)
    if renew_views and tx.latest:
        tx.revision = tx.latest  # A migration is no revision: the latest one gets today's views.
        define_macros(connection)
        refresh_views(tx)
    tx.rows("UPDATE _store.meta SET value = ? WHERE key = 'format'", version + 1)
    connection.commit()


def copy_store(connection: Connection, target: Path) -> None:
    connection.execute(
        f"ATTACH {literal(str(target))} AS _copy "
        f"(TYPE duckdb, STORAGE_VERSION '{tables.STORAGE_VERSION}'); "
        "COPY FROM DATABASE _file TO _copy; CHECKPOINT _copy; DETACH _copy"
    )
