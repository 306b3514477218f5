"""Bringing files into the store, and getting the files out again."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.base import StoreBase
from catalode.util.arguments import Names, listed

if TYPE_CHECKING:
    import polars as pl

    from catalode.curate.importing.destinations import Destination
    from catalode.curate.importing.plan import Plan
    from catalode.curate.importing.preview import Preview
    from catalode.ingest.summary import Summary
    from catalode.mapping.choices import ColumnType
    from catalode.readers import Readable
    from catalode.schema.field import Role
    from catalode.schema.mapping import Mapping


class Ingestion(StoreBase):
    def ingest(
        self,
        collection: str,
        *sources: Readable | list[Readable],
        mapping: Mapping | str | Path | None = None,
        sheet: str | Sequence[str] | None = None,
        header_row: int | None = None,
        decimal: str | None = None,
        units: dict[str, str] | None = None,
        encoding: str | None = None,
        table: str | int | Sequence[str | int] | None = None,
        article: dict[str, Any] | None = None,
        gases: dict[str, float] | None = None,
        dry_run: bool = False,
        strict: bool = False,
        replace: int | str | None = None,
        add: bool = False,
        why: str | None = None,
        new: bool = False,
        target: str | None = None,
        group: str | None = None,
        fields: dict[str, str] | None = None,
        types: dict[str, ColumnType] | None = None,
        roles: dict[str, Role] | None = None,
        leave_out: Names = (),
        private: Names = (),
        keep_mapping: bool = False,
    ) -> Summary:
        """Take files, or polars or pandas frames, into a collection as one revision.

        `sheet` and `table` may name several. `article` holds the settings for an article's table,
        such as `{"page": 3}`, and `gases` the total energies in eV that a set of calculations
        lacks. `add` keeps a file beside a stored one that it resembles.

        `new` drafts the collection from the first file, with a task for `target` and `group`.
        These, `fields`, `types`, `roles`, `leave_out` and `private` name columns by their headers.
        A field that the collection lacks is added. With `keep_mapping`, later such files are read
        alike.
        """
        from catalode.ingest.pipeline import ingest
        from catalode.mapping.choices import Choices
        from catalode.mapping.parsed_file import ReadOptions

        options = ReadOptions(
            mapping=mapping,
            sheet=sheet,
            header_row=header_row,
            decimal=decimal,
            units=units or {},
            encoding=encoding,
            table=table,
            article=article,
            gases=gases,
        )
        choices = Choices(
            fields=fields or {},
            types=types or {},
            roles=roles or {},
            leave_out=tuple(listed(leave_out)),
            private=tuple(listed(private)),
        )
        flat = [each for it in sources for each in (it if isinstance(it, list) else [it])]
        shared = units and len(flat) * len(options.each()) > 1  # A unit may be for some files only.
        if new or keep_mapping or choices.headers or shared or (target, group) != (None, None):
            from catalode.curate.importing.plan import Plan

            plan = Plan(
                sources=flat,
                collection=collection,
                new=new,
                target=target,
                group=group,
                reading=options,
                choices=choices,
                keep_mapping=keep_mapping,
                replace=replace,
                add=add,
            )
            return self.ingest_plan(plan, why, dry_run=dry_run, strict=strict)
        return ingest(
            self.database,
            collection,
            flat,
            options,
            dry_run=dry_run,
            strict=strict,
            replace=replace,
            add=add,
            why=why,
        )

    def destinations(self, files: Plan | Readable | list[Readable]) -> list[Destination]:
        """Where files may go, each with a plan for it. The first is the one to suggest.

        Collections that the columns fit come first, then a new one, and then all the others.
        """
        from catalode.curate.importing.destinations import destinations
        from catalode.curate.importing.plan import Plan

        if not isinstance(files, Plan):
            files = Plan(sources=files if isinstance(files, list) else [files])
        return destinations(self.database, files)

    def preview(self, plan: Plan, quick: bool = False) -> Preview:
        """How each column would be read, and what would become of the rows. Nothing is stored.

        What `ingest` would refuse comes back as doubts, with answers for `Plan.answered`. With
        `quick`, a large file's columns are shown from its first rows, and no rows are counted.
        """
        from catalode.curate.importing.preview import preview

        return preview(self.database, plan, quick)

    def ingest_plan(
        self,
        plan: Plan,
        why: str | None = None,
        *,
        dry_run: bool = False,
        strict: bool = False,
        seen: Summary | None = None,
    ) -> Summary:
        """Store a plan's files, with its new collection, fields and mapping, as one revision.

        `seen` is the summary of its preview. If the result would now be another, because the store
        has changed meanwhile, nothing is stored.
        """
        from catalode.curate.importing.arrange import arrange

        arranged = arrange(self.database, plan)
        return arranged.store(self.database, dry_run=dry_run, strict=strict, why=why, seen=seen)

    def template(self, collection: str, out: str | Path, rows: pl.DataFrame | None = None) -> None:
        """Write an xlsx entry sheet that ingests as it is. `rows` are filled in beforehand."""
        from catalode.mapping.entry_sheet import write_template

        write_template(self.definition(collection), out, rows)

    def sources(self, as_of: int | None = None) -> pl.DataFrame:
        """The files that the store keeps, each with its collection and its number of rows."""
        return self._frame("SELECT * EXCLUDE (settings, sha256, size) FROM sources", as_of=as_of)

    def extract(self, source: int | str, out: str | Path) -> None:
        """Write out a kept source file, byte for byte."""
        from catalode.ingest.sources import find_source
        from catalode.util.safe_write import output_file

        with self.database.read() as reader, output_file(out, "source file", "") as draft:
            sql = "SELECT sha256 FROM sources WHERE source_id = ?"
            draft.write_bytes(reader.file(reader.value(sql, find_source(reader, None, source))))
