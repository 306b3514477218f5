"""Reading a store through a sealed connection, at its latest revision or an earlier one."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from catalode.db import tables
from catalode.errors import CatalodeError, Forbidden, unknown
from catalode.util.sql_sandbox import (
    Connection,
    as_frame,
    define_macros,
    quote,
    showing,
    single_query,
    unterminated,
)

if TYPE_CHECKING:
    import polars as pl

    from catalode.schema.collection import Collection
    from catalode.schema.mapping import Mapping


class ReadSession:
    def __init__(self, connection: Connection, source_files: bool = True) -> None:
        self.connection = connection
        self._source_files = source_files

    def rows(self, sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
        return self.connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first cell of the result, or None if it has no row."""
        return next((row[0] for row in self.rows(sql, *parameters)), None)

    def frame(self, sql: str, *parameters: Any, **frames: pl.DataFrame) -> pl.DataFrame:
        with showing(self.connection, frames):
            return as_frame(self.connection.sql(sql, params=list(parameters) or None))

    def first(self, count: int, sql: str, *parameters: Any) -> pl.DataFrame:
        """A query's first rows. The others are not worked out."""
        whole = self.connection.sql(unterminated(sql), params=list(parameters) or None)
        return as_frame(whole.limit(count))

    def only_reading(self, query: str) -> str:
        """A user's `query`, provided that it is one SELECT."""
        remedy = "`sql` only reads: `catalode curate` changes records."
        return single_query(query, remedy=remedy, parser=self.connection)

    @property
    def latest(self) -> int:
        return int(self.value("SELECT coalesce(max(revision), 0) FROM _store.revisions"))

    def check_revision(self, revision: int, first: int = 1) -> None:
        if not first <= revision <= self.latest:
            raise CatalodeError(
                f"There is no revision {revision}. The latest is {self.latest}; "
                "`catalode log` lists them."
            )

    def go_back_to(self, revision: int, catalog: str = "memory") -> None:
        """Fill an empty catalog with twins of every table and view, which end at `revision`."""
        self.check_revision(revision)
        stored = self.rows(
            "SELECT table_name FROM duckdb_tables() WHERE database_name = '_file' "
            "AND schema_name = '_store'"
        )
        self.connection.execute(f"USE {catalog}; CREATE SCHEMA _store")
        define_macros(self.connection)
        for (table,) in stored:
            columns, condition = "*", f"revision <= {revision}" if table == "revisions" else "true"
            if table not in tables.PERMANENT:
                columns = f"* REPLACE (CASE WHEN rev_to <= {revision} THEN rev_to END AS rev_to)"
                condition = f"rev_from <= {revision}"
            self.connection.execute(
                f"CREATE VIEW _store.{quote(table)} WITH (DEFER_BINDING) AS SELECT {columns} "
                f"FROM _file._store.{quote(table)} WHERE {condition}"
            )
        for name, sql in self.views().items():  # Binding them all would take most of a second.
            self.connection.execute(f"CREATE VIEW {quote(name)} WITH (DEFER_BINDING) AS {sql}")

    @contextmanager
    def at(self, revision: int | None) -> Iterator[None]:
        """As `go_back_to`, for a while, in a database that other threads share."""
        if revision is None:
            yield
            return
        catalog = f"_as_of_{id(self)}"
        self.connection.execute(f"ATTACH ':memory:' AS {catalog}")
        try:
            self.go_back_to(revision, catalog)
            yield
        finally:
            self.connection.execute(f"USE _file; DETACH {catalog}")

    def definitions(self, kind: str) -> dict[str, str]:
        sql = "SELECT name, body FROM _store.definitions WHERE kind = ? AND rev_to IS NULL"
        return dict(sorted(self.rows(sql, kind)))

    def views(self) -> dict[str, str]:
        """The SQL of every view, generated ones too, each after those that it reads."""
        return dict(json.loads(self.definitions("generated").get("views", "{}")))

    def is_written(self, view: str) -> bool:
        """Whether a view holds someone's SQL: it is a saved one, or reads a task's population."""
        tasks = (it for owner in self.collections().values() for it in owner.tasks.items())
        written = {name.rpartition("/")[2] for name in self.definitions("view")}
        written |= {f"{n}_{of}" for n, it in tasks if it.population for of in ("rows", "outliers")}
        return view in written

    def collections(self) -> dict[str, Collection]:
        return {name: _parsed(text) for name, text in self.definitions("collection").items()}

    def collection(self, name: str) -> Collection:
        texts = self.definitions("collection")
        if name not in texts:
            raise unknown("collection in this store named", name, texts)
        return _parsed(texts[name])

    def collection_of_task(self, task: str) -> Collection:
        owners = {name: owner for owner in self.collections().values() for name in owner.tasks}
        if task not in owners:
            raise unknown("task", task, owners)
        return owners[task]

    def mapping_texts(self, collection: str) -> dict[str, str]:
        return {
            name.partition("/")[2]: text
            for name, text in self.definitions("mapping").items()
            if name.startswith(f"{collection}/")
        }

    def mappings(self, collection: str) -> dict[str, Mapping]:
        from catalode.schema.mapping import Mapping

        texts = self.mapping_texts(collection)
        return {name: Mapping.from_toml(text, f"Mapping {name}") for name, text in texts.items()}

    def lookup(self, name: str) -> pl.DataFrame:
        return self.frame(
            f"SELECT {', '.join(map(quote, self.collection(name).columns))} "
            f"FROM _store.{tables.records_table(name)} WHERE rev_to IS NULL ORDER BY record_id"
        )

    def lookups(self, collection: Collection) -> dict[str, pl.DataFrame]:
        return {name: self.lookup(name) for name in collection.lookups}

    def file(self, sha256: str) -> bytes:
        """A kept file: a source's, or a campaign's model."""
        is_source = "SELECT count(*) FROM _file._store.sources WHERE sha256 = ?"
        if not self._source_files and self.value(is_source, sha256):
            raise Forbidden("This needs a kept file, which only a curator may see.")
        parts = self.rows("SELECT bytes FROM _store.files WHERE sha256 = ? ORDER BY part", sha256)
        return b"".join(part for (part,) in parts)


@lru_cache(maxsize=64)
def _parsed(text: str) -> Collection:
    from catalode.schema.collection import Collection

    return Collection.from_toml(text, "A stored definition")
