"""What every family of verbs builds on. Verbs import what they need when they are called."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.db.database import Database
from catalode.errors import CatalodeError, unknown
from catalode.util.forks import refuse_stale_fork
from catalode.util.sql_sandbox import quote, showing, sql_errors

if TYPE_CHECKING:
    import threading

    import polars as pl

    from catalode.db.history.diff import Change
    from catalode.db.reader import ReadSession
    from catalode.db.transaction import Transaction
    from catalode.db.users import User
    from catalode.ml.recipe import ModelChoice
    from catalode.schema.collection import Collection
    from catalode.schema.mapping import Mapping
    from catalode.snapshot.snapshot import Snapshot

DEFAULT_NAME = "catalode.duckdb"


class StoreBase:
    def __init__(
        self, path: str | os.PathLike[str] | None = None, user: User | None = None
    ) -> None:
        self.path = (
            Path(path or os.environ.get("CATALODE_DB") or DEFAULT_NAME).expanduser().absolute()
        )
        self.database = Database(self.path, user)
        self.user = user

    if not TYPE_CHECKING:  # mypy would take any attribute to exist.

        def __getattribute__(self, name):
            """Every verb passes here, so none can hang in a forked process."""
            refuse_stale_fork()
            return super().__getattribute__(name)

    def __repr__(self) -> str:
        user = f", {self.user}" if self.user else ""
        return f"catalode.open({str(self.path)!r}{user})"

    @property
    def exists(self) -> bool:
        """Whether the file is there. The first ingest or new collection creates it."""
        return self.database.exists

    def definition(self, name: str) -> Collection:
        """A collection's definition: the store's own, or else the built-in one."""
        from catalode.ingest.install_collection import look_up

        return look_up(self.database, name)[0]

    def mapping(self, collection: str, name: str) -> Mapping:
        """One of a collection's mappings: the store's own, or else a built-in one."""
        from catalode.ingest.install_collection import look_up

        if name not in (mappings := look_up(self.database, collection)[1]):
            raise unknown(f"mapping of {collection} named", name, mappings)
        return mappings[name]

    def sql(
        self,
        query: str,
        *parameters: Any,
        as_of: int | None = None,
        limit: int | None = None,
        stop: threading.Event | None = None,
    ) -> pl.DataFrame:
        """The result of one SELECT, or its first `limit` rows. Each `?` takes one of `parameters`.

        Another thread can end it by setting `stop`. With that, or for a named user, it runs
        within the limits of a served store.
        """
        if self.user or stop:
            return self.database.limited_query(query, parameters, as_of, limit, stop)
        with self.database.read(as_of) as reader, sql_errors("The query failed"):
            if limit is None:
                return reader.frame(reader.only_reading(query), *parameters)
            return reader.first(limit, reader.only_reading(query), *parameters)

    def rows(
        self, query: str, *parameters: Any, as_of: int | None = None
    ) -> tuple[list[str], list[tuple]]:
        """As `sql`, but as a header and plain tuples, which spares the import of polars."""
        if self.user:
            frame = self.sql(query, *parameters, as_of=as_of)
            return frame.columns, frame.rows()
        with self.database.read(as_of) as reader, sql_errors("The query failed"):
            rows = reader.rows(reader.only_reading(query), *parameters)
            return [column[0] for column in reader.connection.description], rows

    def _frame(self, query: str, *parameters: Any, as_of: int | None = None) -> pl.DataFrame:
        """The result of a verb's own SELECT, in which a user has written nothing."""
        with self.database.read(as_of) as reader, sql_errors("The query failed"):
            return reader.frame(query, *parameters)

    @contextmanager
    def _reading_view(self, name: str, as_of: int | None) -> Iterator[ReadSession]:
        """A session for reading a view, which is SQL that someone wrote. For a named user it runs
        once, as their own query and within their limits, and its rows then stand in for it."""
        with self.database.read(as_of) as reader:
            if not (self.user and reader.is_written(name)):
                yield reader
                return
            revision = reader.latest
        rows = self.sql(f"FROM {quote(name)}", as_of=as_of)
        with self.database.read(as_of) as reader:
            if reader.latest == revision:
                with showing(reader.connection, {name: rows}):
                    yield reader
                return
        with self._reading_view(name, revision) as reader:  # A change came in between.
            yield reader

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

        with self._reading_view(f"{task}_rows", as_of) as reader:
            snapshot = take_snapshot(reader, task, drop_outliers, folds)
        if out is not None:
            snapshot.save(out)
        return snapshot

    def _change(
        self, action: str, why: str | None, dry_run: bool, work: Callable[[Transaction], list[str]]
    ) -> Change:
        """Do `work`, which gives its notices, as one revision of a store that exists."""
        from catalode.db.history.diff import change_of

        why = None if why is None else reason(why)
        self.database.require()
        with self.database.write(action, why, dry_run) as tx:
            return change_of(tx, work(tx))

    def _training_rows(
        self,
        task: Snapshot | str | Path,
        drop_outliers: bool = False,
        as_of: int | None = None,
        folds: str | Path | None = None,
    ) -> Snapshot:
        """The snapshot of a task of this store, or the one in a snapshot's or a model's folder."""
        from catalode.snapshot.snapshot import Snapshot

        if not isinstance(task, Snapshot):
            if self._names_a_task(task):
                return self.snapshot(str(task), None, drop_outliers, as_of, folds)
            inside = Path(task) / "snapshot"
            task = Snapshot.load(inside if (Path(task) / "model.json").exists() else task)
        if as_of is not None or folds is not None:
            raise CatalodeError("A snapshot's rows and folds are fixed. Name its task instead.")
        return replace(task, drop_outliers=True) if drop_outliers else task

    def _model_choice(self, task: Snapshot | str | Path, model: ModelChoice) -> ModelChoice:
        """Where `task` is a model's folder, `model` changes that model's recipe, not the task's."""
        from catalode.ml.recipe import Recipe

        is_folder = isinstance(task, str | Path) and not self._names_a_task(task)
        if is_folder and (Path(str(task)) / "model.json").exists():
            return Recipe.from_file(Path(str(task)) / "recipe.toml").choose(model)
        return model

    def _names_a_task(self, task: Snapshot | str | Path) -> bool:
        """A bare name is the store's task if there is one, even beside a folder of that name."""
        if not isinstance(task, str) or not task.isidentifier():
            return False
        if not any((Path(task) / name).exists() for name in ("manifest.json", "model.json")):
            return True
        if not self.path.exists():
            return False
        with self.database.read() as reader:
            return f"{task}_rows" in reader.views()


def reason(why: str | None) -> str:
    """The reason for a change that must have one."""
    if not isinstance(why, str) or not why.strip():
        raise CatalodeError("Say why: the log keeps the reason for every change.")
    return why
