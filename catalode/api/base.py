"""What every family of verbs builds on. Verbs import what they need when they are called."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.db.database import Database
from catalode.errors import CatalodeError
from catalode.util.sql_sandbox import single_query, sql_errors

if TYPE_CHECKING:
    import polars as pl

    from catalode.db.history.diff import Change
    from catalode.db.transaction import Transaction
    from catalode.ingest.summary import Summary
    from catalode.schema.collection import Collection
    from catalode.schema.mapping import Mapping
    from catalode.snapshot.snapshot import Snapshot


class StoreBase:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = (
            Path(path or os.environ.get("CATALODE_DB") or "catalode.duckdb").expanduser().absolute()
        )
        self.database = Database(self.path)

    def __repr__(self) -> str:
        return f"catalode.open({str(self.path)!r})"

    def definition(self, name: str) -> Collection:
        """A collection's definition: the store's own, or else the built-in one."""
        from catalode.ingest.install_collection import look_up

        return look_up(self.database, name)[0]

    def ingest(
        self,
        collection: str,
        *sources: Any,
        mapping: Mapping | str | Path | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
        decimal: str | None = None,
        units: dict[str, str] | None = None,
        dry_run: bool = False,
        strict: bool = False,
        replace: int | str | None = None,
        why: str | None = None,
    ) -> Summary:
        """Take files, or polars or pandas frames, into a collection as one revision."""
        from catalode.ingest.pipeline import ingest
        from catalode.mapping.parsed_file import ReadOptions

        options = ReadOptions(mapping, sheet, header_row, decimal, units or {})
        flat = [each for it in sources for each in (it if isinstance(it, list) else [it])]
        return ingest(
            self.database,
            collection,
            flat,
            options,
            dry_run=dry_run,
            strict=strict,
            replace=replace,
            why=why,
        )

    def sql(self, query: str, *parameters: Any, as_of: int | None = None) -> pl.DataFrame:
        """The result of one SELECT. Each `?` in it takes one of `parameters`."""
        with self.database.read(as_of) as reader, sql_errors("The query failed"):
            return reader.frame(_reading(query), *parameters)

    def rows(
        self, query: str, *parameters: Any, as_of: int | None = None
    ) -> tuple[list[str], list[tuple]]:
        """As `sql`, but as a header and plain tuples, which spares the import of polars."""
        with self.database.read(as_of) as reader, sql_errors("The query failed"):
            rows = reader.rows(_reading(query), *parameters)
            return [column[0] for column in reader.connection.description], rows

    def snapshot(
        self,
        task: str,
        out: str | Path | None = None,
        drop_outliers: bool = False,
        as_of: int | None = None,
        folds: str | Path | None = None,
    ) -> Snapshot:
        """A task's training rows, frozen. With `folds`, exactly the source rows of that file."""
        from catalode.db.tasks.take_snapshot import take_snapshot

        with self.database.read(as_of) as reader:
            snapshot = take_snapshot(reader, task, drop_outliers, folds)
        if out is not None:
            snapshot.save(out)
        return snapshot

    def _change(
        self, action: str, why: str | None, dry_run: bool, work: Callable[[Transaction], list[str]]
    ) -> Change:
        """Do `work`, which gives its notices, as one revision of a store that exists."""
        from catalode.db.history.diff import change_of

        if why is not None and not why.strip():
            raise CatalodeError("Say why: the log keeps the reason for every change.")
        self.database.require()
        with self.database.write(action, why, dry_run) as tx:
            return change_of(tx, work(tx))


def _reading(query: str) -> str:
    return single_query(query, remedy="`sql` only reads: `catalode curate` changes records.")
