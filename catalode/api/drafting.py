"""Draft a collection from a file, and write entry sheets."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.defining import DefiningVerbs
from catalode.util.sql_sandbox import quote

if TYPE_CHECKING:
    import polars as pl

    from catalode.mapping.draft import Draft


class DraftingVerbs(DefiningVerbs):
    def new_collection(
        self,
        name: str,
        source: Any,
        *,
        target: str | None = None,
        group: str | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
        decimal: str | None = None,
        out: str | Path | None = None,
        dry_run: bool = False,
    ) -> Draft:
        """Draft a collection and a task from a file or a frame, and add them to the store.

        `target` and `group` name columns. `out` is a folder that gets the draft, for editing.
        """
        from catalode.mapping.draft import draft_collection
        from catalode.readers import read
        from catalode.util.safe_write import check_output_folder, output_folder

        if out is not None:
            check_output_folder(out)
        named = [column for column in (target, group) if column]
        table = read(source, sheet=sheet, header_row=header_row, decimal=decimal, known=named)
        draft = draft_collection(name, table, target, group)
        if not dry_run:
            self.add_collection(draft.bundle, why=f"drafted from {table.name}")
        if out is not None:
            with output_folder(out) as folder:
                draft.bundle.write(folder)
        return draft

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

    def template(self, collection: str, out: str | Path, rows: pl.DataFrame | None = None) -> None:
        """Write an xlsx entry sheet that ingests as it is. `rows` are filled in beforehand."""
        from catalode.mapping.entry_sheet import write_template

        write_template(self.definition(collection), out, rows)
