"""Bringing files into the store, and getting the files out again."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.base import StoreBase

if TYPE_CHECKING:
    import polars as pl

    from catalode.ingest.summary import Summary
    from catalode.readers import Readable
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
    ) -> Summary:
        """Take files, or polars or pandas frames, into a collection as one revision.

        `sheet` and `table` may name several. `article` holds the settings for an article's table,
        such as `{"page": 3}`, and `gases` the total energies in eV that a set of calculations
        lacks. `add` keeps a file beside a stored one that it resembles.
        """
        from catalode.ingest.pipeline import ingest
        from catalode.mapping.parsed_file import ReadOptions

        options = ReadOptions(
            mapping, sheet, header_row, decimal, units or {}, encoding, table, article, gases
        )
        flat = [each for it in sources for each in (it if isinstance(it, list) else [it])]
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

    def template(self, collection: str, out: str | Path, rows: pl.DataFrame | None = None) -> None:
        """Write an xlsx entry sheet that ingests as it is. `rows` are filled in beforehand."""
        from catalode.mapping.entry_sheet import write_template

        write_template(self.definition(collection), out, rows)

    def sources(self, as_of: int | None = None) -> pl.DataFrame:
        """The files that the store keeps, each with its collection and its number of rows."""
        return self.sql("SELECT * EXCLUDE (settings, sha256, size) FROM sources", as_of=as_of)

    def extract(self, source: int | str, out: str | Path) -> None:
        """Write out a kept source file, byte for byte."""
        from catalode.ingest.sources import find_source
        from catalode.util.safe_write import output_file

        with self.database.read() as reader, output_file(out, "source file", "") as draft:
            sql = "SELECT sha256 FROM sources WHERE source_id = ?"
            draft.write_bytes(reader.file(reader.value(sql, find_source(reader, None, source))))
