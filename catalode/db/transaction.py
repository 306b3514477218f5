"""One revision in the making. Rows are added and retired, and never overwritten."""

from __future__ import annotations

import hashlib
from array import array
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

import duckdb
import polars as pl

from catalode.db import tables
from catalode.db.reader import ReadSession
from catalode.util.sql_sandbox import Connection, quote, showing

_ROW_GROUP = 122_880
_APPEND_ROWS = 9 * _ROW_GROUP
_FILE_PART = 250
"""Parts this small fill whole row groups, which DuckDB writes once and need not hold in memory."""


class Transaction(ReadSession):
    def __init__(self, connection: Connection, dry_run: bool) -> None:
        super().__init__(connection)
        self.dry_run = dry_run
        self.revision = self.latest + 1
        self.changed = False
        self.detail = ""
        """What the log says was done."""
        self._added_to: set[str] = set()

    def add(self, table: str, rows: pl.DataFrame, /, **constants: Any) -> None:
        """Append rows by column name. In a versioned table they hold from this revision."""
        if rows.is_empty():
            return
        if table not in tables.PERMANENT:
            constants["rev_from"] = self.revision
        extra = "".join(f", ? AS {name}" for name in constants)
        sql = f"INSERT INTO _store.{table} BY NAME SELECT *{extra} FROM _rows"
        for piece in rows.iter_slices(_APPEND_ROWS):
            with showing(self.connection, {"_rows": piece}):
                self.rows(sql, *constants.values())
            if piece.height >= _ROW_GROUP:
                self._drop_written_blocks()
        self._added_to.add(table)
        self.changed = True

    def _drop_written_blocks(self) -> None:
        """DuckDB caches all that it writes. A limit, lifted at once, makes it let go."""
        with self.connection.cursor() as aside:  # A failure here must not abort the transaction.
            with suppress(duckdb.OutOfMemoryException):
                aside.execute("SET memory_limit = '300MB'")
            aside.execute("RESET memory_limit")

    def retire(self, table: str, matching: pl.DataFrame) -> None:
        """End the current rows that equal a row of `matching` in all of its columns."""
        if matching.is_empty():
            return
        same = " AND ".join(
            f"t.{name} {'IS NOT DISTINCT FROM' if column.has_nulls() else '='} m.{name}"
            for name, column in zip(map(quote, matching.columns), matching, strict=True)
        )
        where = f"rev_to IS NULL AND EXISTS (SELECT 1 FROM _matching m WHERE {same})"
        with showing(self.connection, {"_matching": matching}):
            if table in self._added_to:  # A row that this revision added was never in the store.
                sql = f"DELETE FROM _store.{table} t WHERE rev_from = ? AND {where}"
                self.rows(sql, self.revision)
            sql = f"UPDATE _store.{table} t SET rev_to = ? WHERE {where}"
            ended = self.value(sql, self.revision)
        self.changed |= bool(ended)

    def define(self, kind: str, name: str, text: str | None) -> bool:
        """Set a versioned document, or with None drop it. Says whether that changed anything."""
        if self.definitions(kind).get(name) == text:
            return False
        key = pl.DataFrame({"kind": [kind], "name": [name]})
        self.retire("definitions", key)
        if text is not None:
            self.add("definitions", key, body=text)
        return True

    def keep_file(self, content: bytes) -> str:
        """Keep bytes, once, and give the hash by which `file` finds them."""
        sha256 = hashlib.sha256(content).hexdigest()
        if not self.value("SELECT count(*) FROM _store.files WHERE sha256 = ?", sha256):
            changed = self.changed  # A file that nothing refers to is no change.
            for rows in _parts(content):
                self.add("files", rows, sha256=sha256)
            self.changed = changed
        return sha256

    def new_ids(self, name: str, count: int) -> pl.Series:
        """Numbers for `record_id`, `source_id` or `finding_id`. None is ever given out twice."""
        last = int(self.value("SELECT value FROM _store.meta WHERE key = ?", name) or 0)
        if count:
            self.rows("DELETE FROM _store.meta WHERE key = ?", name)
            self.rows("INSERT INTO _store.meta VALUES (?, ?)", name, str(last + count))
        return pl.int_range(last + 1, last + 1 + count, eager=True).alias(name)

    def commit(self, action: str, why: str | None, who: str) -> None:
        now = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
        entry = (self.revision, now, who, action, why, self.detail)
        self.rows("INSERT INTO _store.revisions VALUES (?, ?, ?, ?, ?, ?)", *entry)
        self.connection.commit()


def _parts(content: bytes) -> Iterator[pl.DataFrame]:
    """A file's numbered parts, a row group at a time."""
    step = _FILE_PART * _ROW_GROUP
    for start in range(0, len(content) or 1, step):
        block = memoryview(content)[start : start + step]
        edges = array("q", [*range(0, len(block) or 1, _FILE_PART), len(block)])
        if len(content) < step:
            parts = pl.Series([bytes(block[a:b]) for a, b in pairwise(edges)], dtype=pl.Binary)
        else:  # Only for so large a file does sparing the copies repay this import.
            import pyarrow as pa

            buffers = [None, pa.py_buffer(edges), pa.py_buffer(block)]
            parts = pl.Series(pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, buffers))
        yield parts.to_frame("bytes").with_row_index("part", start // _FILE_PART)
