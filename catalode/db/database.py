"""The store's file. It is held only inside `read` and `write`, and always sealed."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from catalode.db import tables
from catalode.db.locking import attached
from catalode.db.migrations import copy_store, migrate, stored_format
from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError
from catalode.util.sql_sandbox import Connection, connect, define_macros, seal

if TYPE_CHECKING:
    from catalode.db.transaction import Transaction


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def exists(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    def require(self) -> None:
        if not self.exists:
            raise CatalodeError(
                f"There is no store at {self.path}. The first `catalode ingest` creates one; "
                "--db or CATALODE_DB names another."
            )

    @contextmanager
    def read(self, as_of: int | None = None) -> Iterator[ReadSession]:
        """The store as it is, or as it was when revision `as_of` had been made."""
        self.require()
        with attached(self.path, "READ_ONLY") as connection:
            if stored_format(connection, self.path) == tables.FORMAT:
                seal(connection)
                reader = ReadSession(connection)
                if as_of is not None:
                    reader.go_back_to(as_of)
                yield reader
                return
        with attached(self.path) as connection:
            migrate(connection, self.path)
        with self.read(as_of) as reader:
            yield reader

    @contextmanager
    def write(
        self, action: str, why: str | None = None, dry_run: bool = False
    ) -> Iterator[Transaction]:
        """One transaction, and one revision if it changes anything. A dry run is rolled back."""
        from catalode.db.transaction import Transaction

        try:
            with self._writable(dry_run) as connection:
                # Trying these on every column takes a third of the time, and saves little space.
                connection.execute("SET disabled_compression_methods = 'fsst,alprd,rle'")
                connection.execute("SET write_buffer_row_group_count = 1")
                connection.execute("SET allowed_configs = ['memory_limit']")
                seal(connection)
                connection.begin()
                transaction = Transaction(connection, dry_run)
                yield transaction
                if transaction.changed and not dry_run:
                    transaction.commit(action, why)
        except (
            duckdb.IOException,
            duckdb.TransactionException,
            duckdb.FatalException,
            OSError,
        ) as error:
            raise CatalodeError(
                f"Cannot write {self.path}: {error}. Check its folder and the disk's free space."
                + " The store is whole: `catalode log` gives its latest revision." * self.exists
            ) from None

    def backup(self, target: Path) -> None:
        from catalode.util.safe_write import output_file

        self.require()
        if target.resolve() == self.path.resolve():
            raise CatalodeError(f"{target} is the store itself. Give the copy another name.")
        with (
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
                yield connection
            return
        if not self.exists:
            self._create()
        with attached(self.path) as connection:
            migrate(connection, self.path)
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


def _furnish(connection: Connection) -> None:
    connection.begin()
    connection.execute(tables.creation_script())
    define_macros(connection)
    connection.commit()
