"""Collections, views and tasks: definitions that live in the store, and change by revision."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.base import StoreBase, reason
from catalode.errors import CatalodeError, unknown
from catalode.util.safe_write import check_output_folder
from catalode.util.sql_sandbox import quote

if TYPE_CHECKING:
    import polars as pl

    from catalode.db.history.diff import Change
    from catalode.db.tasks.lineage import Lineage
    from catalode.mapping.draft import Draft
    from catalode.readers import Readable
    from catalode.schema.collection import Collection
    from catalode.schema.collection_folder import Bundle
    from catalode.schema.field import Role


class Definitions(StoreBase):
    def collections(self) -> dict[str, Collection]:
        """The collections that the store holds, lookups too."""
        with self.database.read() as reader:
            return reader.collections()

    def list_collections(self) -> pl.DataFrame:
        """The store's collections with their record counts, then the built-in ones it lacks."""
        import polars as pl

        from catalode.schema.collection_folder import built_in, built_in_names

        held, counts = {}, {}
        if self.database.exists:
            with self.database.read() as reader:
                held = reader.collections()
                counts = {n: reader.rows(f"SELECT count(*) FROM {quote(n)}")[0][0] for n in held}
        others = [built_in(name).collection for name in built_in_names() if name not in held]
        rows = [
            (
                c.name,
                "lookup" if c.lookup else "records",
                counts.get(c.name),
                ", ".join(c.tasks),
                c.description,
            )
            for c in (*held.values(), *others)
        ]
        header = ["collection", "kind", "records", "tasks", "description"]
        return pl.DataFrame(rows, header, schema_overrides={"records": pl.Int64}, orient="row")

    def new_collection(
        self,
        name: str,
        source: Readable,
        *,
        target: str | None = None,
        group: str | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        table: str | int | None = None,
        article: dict[str, Any] | None = None,
        out: str | Path | None = None,
        dry_run: bool = False,
    ) -> Draft:
        """Draft a collection and a task from a file or a frame, and add them to the store.

        `target` and `group` name columns. `out` is a folder that gets the draft, for editing.
        """
        from catalode.mapping.draft import draft_collection
        from catalode.readers import read
        from catalode.util.safe_write import output_folder

        check_output_folder(out, "collection.toml", source)
        named = [column for column in (target, group) if column]
        rows = read(
            source,
            sheet=sheet,
            header_row=header_row,
            decimal=decimal,
            encoding=encoding,
            table=table,
            article=article,
            known=named,
        )
        draft = draft_collection(name, rows, target, group)
        if not dry_run:
            self.add_collection(draft.bundle, why=f"drafted from {rows.name}")
        if out is not None:
            with output_folder(out, "collection.toml") as folder:
                draft.bundle.write(folder)
        return draft

    def add_collection(
        self,
        definition: Collection | Bundle | str | Path,
        mappings: dict[str, str] | None = None,
        views: str = "",
        why: str | None = None,
    ) -> Collection:
        """Add a definition, its TOML file or its folder. `mappings` and `views` are texts."""
        from catalode.ingest.install_collection import install

        bundle = _bundle(definition, mappings, views)
        name = bundle.collection.name
        # A faulty definition must not leave an empty store behind.
        for dry_run in (False,) if self.database.exists else (True, False):
            with self.database.write("define", why, dry_run) as tx:
                if name in tx.definitions("collection"):
                    raise CatalodeError(
                        f"The store already has {name}. `catalode collection update` changes it."
                    )
                install(tx, bundle)
                tx.detail = f"added collection {name}"
        return bundle.collection

    def update_collection(
        self, definition: Collection | Bundle | str | Path, why: str, dry_run: bool = False
    ) -> Change:
        """Change a definition. New fields are filled from the kept sources, and no record goes."""
        from catalode.curate.update_definition import update_collection

        bundle = _bundle(definition)
        return self._change(
            "define", reason(why), dry_run, lambda tx: update_collection(tx, bundle)
        )

    def set_field(
        self,
        collection: str,
        field: str,
        *,
        role: Role | None = None,
        name: str | None = None,
        unit: str | None = None,
        source: int | str | None = None,
        store_in: str | None = None,
        alias: str | None = None,
        why: str | None = None,
        dry_run: bool = False,
    ) -> Change:
        """Change one field, as one revision. Features, mappings, rules and views follow.

        `unit` is what the files' cells are really in, so they are read anew: those of `source`,
        or of the header `alias`, if one is given. `store_in` converts values that are right.
        """
        from catalode.curate.definitions.set_one import FieldChange, set_field

        change = FieldChange(role, name, unit, source, store_in, alias)
        return self._change(
            "define", why, dry_run, lambda tx: set_field(tx, collection, field, change)
        )

    def set_task(
        self,
        collection: str,
        task: str | None = None,
        *,
        group: str | None = None,
        target: str | None = None,
        accept_relation: bool | None = None,
        why: str | None = None,
        dry_run: bool = False,
    ) -> Change:
        """Change one task, by default the collection's namesake. A `group` of "" means none."""
        from catalode.curate.definitions.set_one import set_task

        settings = (task or collection, group, target, accept_relation)
        return self._change("define", why, dry_run, lambda tx: set_task(tx, collection, *settings))

    def outdated_collections(self) -> list[str]:
        """The store's built-in collections of which this release has a newer version."""
        from catalode.db.definitions.built_in_versions import outdated

        with self.database.read() as reader:
            return outdated(reader)

    def upgrade_collections(
        self, name: str | None = None, why: str | None = None, dry_run: bool = False
    ) -> Change:
        """Take this release's built-in definitions, or one, and keep your own changes to them."""
        from catalode.curate.definitions.upgrade import upgrade

        return self._change("define", why, dry_run, lambda tx: upgrade(tx, name))

    def export_collection(self, name: str, out: str | Path) -> None:
        """Write a collection's definition, views and mappings into a folder, to edit or pass on."""
        from catalode.db.definitions.define import stored_bundle
        from catalode.schema.collection_folder import built_in
        from catalode.util.safe_write import output_folder

        self.definition(name)
        if self.database.exists and name in self.collections():
            with self.database.read() as reader:
                bundle = stored_bundle(reader, name)
        else:
            bundle = built_in(name)
        with output_folder(out, "collection.toml") as draft:
            bundle.write(draft)

    def add_view(self, name: str, sql: str, why: str | None = None, replace: bool = False) -> None:
        """Store a SELECT as a view. A comment on its first lines is its description."""
        from catalode.db.definitions.define import define_view

        self.database.require()
        with self.database.write("define", why) as tx:
            define_view(tx, name, sql, replace)

    def drop_view(self, name: str, why: str | None = None) -> None:
        """Remove a view that nothing else reads."""
        from catalode.db.definitions.define import define_view

        self.database.require()
        with self.database.write("define", why) as tx:
            define_view(tx, name, None, replace=True)

    def views(self, as_of: int | None = None) -> pl.DataFrame:
        """Every view, each after those that it reads."""
        from catalode.db.definitions.views import list_views

        with self.database.read(as_of) as reader:
            return list_views(reader)

    def view(self, name: str, as_of: int | None = None) -> str:
        """A view's SQL."""
        with self.database.read(as_of) as reader:
            views = reader.views()
        if name not in views:
            raise unknown("view", name, views)
        return views[name]

    def add_task(
        self,
        name: str,
        collection: str,
        why: str | None = None,
        replace: bool = False,
        *,
        target: str,
        group: str | None = None,
        description: str | None = None,
        features: str | list[str] | None = None,
        population: str | None = None,
        requires: list[dict[str, str]] | None = None,
        keep: list[str] | None = None,
        outliers: dict[str, Any] | None = None,
        accept_relation: bool | None = None,
        model: dict[str, Any] | None = None,
        dataset: dict[str, Any] | None = None,
    ) -> None:
        """Add a task. The settings after `replace` are those of a `[tasks.NAME]` table."""
        from catalode.db.definitions.define import define_task

        stated = {
            "target": target,
            "group": group,
            "description": description,
            "features": features,
            "population": population,
            "requires": requires,
            "keep": keep,
            "outliers": outliers,
            "accept_relation": accept_relation,
            "model": model,
            "dataset": dataset,
        }
        settings = {key: value for key, value in stated.items() if value is not None}
        self.database.require()
        with self.database.write("define", why) as tx:
            define_task(tx, name, tx.collection(collection), settings, replace)

    def lineage(self, column: str, as_of: int | None = None) -> Lineage:
        """What `VIEW.COLUMN` is computed from, down to the fields that sources give."""
        from catalode.db.tasks.lineage import Tracer

        view, dot, name = column.lower().partition(".")
        if not dot:
            raise CatalodeError(f'Write VIEW.COLUMN, not "{column}".')
        with self.database.read(as_of) as reader:
            return Tracer(reader).trace(view, name)


def _bundle(
    definition: Collection | Bundle | str | Path,
    mappings: dict[str, str] | None = None,
    views: str = "",
) -> Bundle:

    from catalode.schema.collection_folder import Bundle

    if isinstance(definition, str | Path):
        bundle = Bundle.read(definition)
    else:
        bundle = definition if isinstance(definition, Bundle) else Bundle(definition.to_toml())
    return replace(bundle, mappings=bundle.mappings | (mappings or {}), views=bundle.views + views)
