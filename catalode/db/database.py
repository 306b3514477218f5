"""The store's file. It is held only inside a `with`, and sealed before any user's SQL runs."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from catalode.db import tables
from catalode.db.locking import attached, shared, writable
from catalode.db.migrations import OlderFormat, copy_store, migrate, stored_format
from catalode.db.reader import ReadSession
from catalode.db.trouble import outcome, stored_revisions, uninterrupted
from catalode.db.users import User, own_name
from catalode.errors import CatalodeError, Forbidden
from catalode.util import limits
from catalode.util.sql_sandbox import Connection, connect, define_macros, seal, time_limit

if TYPE_CHECKING:
    import threading

    import polars as pl

    from catalode.db.transaction import Transaction

_FAILED_WRITES = (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException)


class Database:
    def __init__(self, path: Path, user: User | None = None) -> None:
        self.path, self.user = path, user
        self._curator = user is None or user.role == "curator"
        self._seconds = limits.QUERY_SECONDS if user else None
        """For a feature's or a derived field's SQL, since others wait for the file meanwhile."""

    @property
    def exists(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    def require(self) -> None:
        if not self.exists:
            raise CatalodeError(
                f"There is no store at {self.path}. The first `catalode ingest` creates one; "
                "--db or CATALODE_DB names another."
            )

    def require_curator(self, deed: str = "change the store") -> None:
        if self.user and not self._curator:
            raise Forbidden(f"{self.user.name} is a reader, and only a curator may {deed}.")

    @contextmanager
    def read(self, as_of: int | None = None, megabytes: int | None = None) -> Iterator[ReadSession]:
        """The store as it is, or as it was when revision `as_of` had been made.

        With `megabytes`, a query that needs more for each core raises DuckDB's error of memory.
        """
        self.require()
        with shared(self.path, megabytes=megabytes) as connection:
            if stored_format(connection, self.path) == tables.FORMAT:
                reader = ReadSession(connection, source_files=self._curator)
                with reader.at(as_of), time_limit(self._seconds):
                    yield reader
                return
        with self._migrated() as database, database.read(as_of) as reader:
            yield reader

    def limited_query(
        self,
        query: str,
        parameters: Sequence[Any],
        as_of: int | None,
        limit: int | None,
        stop: threading.Event | None,
    ) -> pl.DataFrame:
        """The rows of SQL that the user wrote, within the limits and their role."""
        from catalode.db.queries.limited import run_limited

        self.require()
        run = partial(
            run_limited,
            user=self._who,
            query=query,
            parameters=parameters,
            as_of=as_of,
            limit=limit,
            kept_files=self._curator,
            stop=stop,
        )
        with suppress(OlderFormat):
            return run(self.path)
        with self._migrated() as database:
            return run(database.path)

    @property
    def _who(self) -> str:
        return self.user.name if self.user else own_name()

    @contextmanager
    def _migrated(self) -> Iterator[Database]:
        with self.writable_or_copy() as database:
            with database._writing(), attached(database.path) as connection:
                migrate(connection, database.path, back_up=database is self)
            yield Database(database.path, self.user)

    @contextmanager
    def glance(self) -> Iterator[ReadSession]:
        """For reading definitions only, which every format holds alike. It is not sealed."""
        self.require()
        with shared(self.path, sealed=False) as connection:
            stored_format(connection, self.path)
            yield ReadSession(connection)

    @contextmanager
    def write(
        self, action: str, why: str | None = None, dry_run: bool = False
    ) -> Iterator[Transaction]:
        """One transaction, and one revision if it changes anything. A dry run is rolled back."""
        from catalode.db.transaction import Transaction

        self.require_curator()
        with (
            self._writing() as committing,
            ExitStack() as closing,
            self._writable(dry_run) as connection,
            time_limit(self._seconds),
        ):
            connection.begin()
            transaction = Transaction(connection, dry_run)
            yield transaction
            if transaction.changed and not dry_run:
                closing.enter_context(uninterrupted())
                committing.append(transaction.revision)
                transaction.commit(action, why, self._who)
                stored_revisions.append(transaction.revision)

    @contextmanager
    def writable_or_copy(self) -> Iterator[Database]:
        """This store, or where this user cannot write it, a copy for the time being."""
        if self._curator and _can_write(self.path):
            yield self
            return
        with tempfile.TemporaryDirectory(prefix="catalode") as folder:
            copy = Database(Path(folder, self.path.name))
            with copy._writing(), attached(self.path, "READ_ONLY") as connection:
                copy_store(connection, copy.path)
            yield copy

    @contextmanager
    def _writing(self) -> Iterator[list[int]]:
        """Say of a failure or an interruption whether the revision put in the list was stored."""
        committing: list[int] = []
        try:
            yield committing
        except KeyboardInterrupt as interruption:
            interruption.add_note(outcome(committing))
            raise
        except (*_FAILED_WRITES, OSError) as error:
            if committing:  # The commit may have got far enough.
                with self.read() as reader:
                    committing = [it for it in committing if it <= reader.latest]
            raise CatalodeError(
                f"Cannot write {self.path}: {error}. Check its folder and the disk's free space. "
                + outcome(committing)
            ) from None

    def backup(self, target: Path) -> None:
        from catalode.util.safe_write import output_file

        self.require_curator("copy the store, with its kept files")
        self.require()
        if target.resolve() == self.path.resolve():
            raise CatalodeError(f"{target} is the store itself. Give the copy another name.")
        with (
            Database(target)._writing(),
            output_file(target, "backup", "") as draft,
            attached(self.path, "READ_ONLY") as connection,
        ):
            stored_format(connection, self.path)
            copy_store(connection, draft)

    @contextmanager
    def _writable(self, dry_run: bool) -> Iterator[Connection]:
        if dry_run and not self.exists:
            with connect() as connection:
                _furnish(connection)
                _seal_for_writing(connection)
                yield connection
            return
        if not self.exists:
            self._create()
        if not _can_write(self.path):
            raise CatalodeError(
                f"Cannot write {self.path}: the file or its folder is read-only. Nothing was "
                "stored. `catalode backup` makes a copy that can be changed."
            )

        def prepare(connection: Connection) -> None:
            migrate(connection, self.path)
            _seal_for_writing(connection)

        with writable(self.path, prepare) as connection:
            yield connection

    def _create(self) -> None:
        """Put an empty store in place whole, unless another process has just done so."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".catalode", dir=self.path.parent) as folder:
            draft = Path(folder, "new.duckdb")
            with attached(draft, f"STORAGE_VERSION '{tables.STORAGE_VERSION}'") as connection:
                _furnish(connection)
                connection.execute("CHECKPOINT")
            with suppress(OSError):
                os.link(draft, self.path)
            if not self.exists:  # An empty file stood there, or the file system has no links.
                draft.replace(self.path)


def _can_write(path: Path) -> bool:
    """DuckDB also writes its log beside the file. A read-only mark binds an administrator too."""
    return all(os.access(it, os.W_OK) and it.stat().st_mode & 0o222 for it in (path, path.parent))


def _seal_for_writing(connection: Connection) -> None:
    # Trying these on every column takes a third of the time, and saves little space.
    connection.execute(
        "SET disabled_compression_methods = 'fsst,alprd,rle';"
        "SET write_buffer_row_group_count = 1; SET allowed_configs = ['memory_limit']"
    )
    seal(connection)


def _furnish(connection: Connection) -> None:
    connection.begin()
    connection.execute(tables.creation_script())
    define_macros(connection)
    connection.commit()
