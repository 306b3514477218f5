"""Looking at the records. Each verb is a query of the views, which `sql` can run too."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from catalode.api.base import StoreBase
from catalode.util.sql_sandbox import quote, sql_errors

if TYPE_CHECKING:
    import polars as pl

    from catalode.db.history.provenance import Record


class Records(StoreBase):
    def show(self, record: int | str, as_of: int | None = None) -> Record:
        """A record, by id or key: each value with its source cell, its findings and history."""
        from catalode.db.history.provenance import show

        with self.database.read(as_of) as reader:
            return show(reader, record)

    def crop(
        self, record: int | str, out: str | Path, field: str | None = None, as_of: int | None = None
    ) -> None:
        """Draw, as a PNG, the part of a PDF's page that holds a record's cells, or one field's."""
        from catalode.db.history.provenance import page_crop, show
        from catalode.util.safe_write import output_file

        with self.database.read(as_of) as reader:
            image = page_crop(reader, show(reader, record), field)
        with output_file(out, "page crop", ".png") as draft:
            image.save(draft, "PNG")

    def status(self, as_of: int | None = None) -> pl.DataFrame:
        """For each collection: its records, sources, rows in quarantine and open findings."""
        with self.database.read(as_of) as reader:
            return reader.frame(
                """SELECT d.name AS collection,
                       (SELECT count(*) FROM record_versions
                        WHERE collection = d.name AND rev_to IS NULL) AS records,
                       (SELECT count(*) FROM sources WHERE collection = d.name) AS sources,
                       (SELECT count(*) FROM set_aside
                        WHERE collection = d.name AND fate = 'quarantined') AS quarantined,
                       (SELECT count(record_id) FROM _store.findings
                        WHERE collection = d.name AND rev_to IS NULL
                          AND waived IS NULL AND severity <> 'note') AS findings,
                       (SELECT max(revision) FROM revisions) AS revision
                   FROM definitions d WHERE kind = 'collection' ORDER BY records DESC, collection"""
            )

    def log(self) -> pl.DataFrame:
        """Every revision: when it was made, by whom, what it did and why."""
        return self.sql("FROM revisions")

    def diff(self, start: int, end: int) -> pl.DataFrame:
        """What turns one revision into another. Revision 0 is the empty store."""
        from catalode.db.history.diff import diff

        with self.database.read() as reader:
            for revision in (start, end):
                reader.check_revision(revision, first=0)
            return diff(reader, start, end)

    def findings(self, collection: str | None = None, cause: str | None = None) -> pl.DataFrame:
        """The open findings on records."""
        return self._open("record_id IS NOT NULL", collection, cause)

    def quarantine(self, collection: str | None = None, cause: str | None = None) -> pl.DataFrame:
        """The errors that hold rows in quarantine."""
        return self._open("record_id IS NULL AND severity = 'error'", collection, cause)

    def export(self, name: str, out: str | Path, as_of: int | None = None) -> int:
        """Write a collection or a view as CSV, TSV, xlsx, Parquet or JSON. Gives the row count.

        Records go with their ranges and uncertainties, and the names of their computed fields.
        """
        from catalode.ingest.exports import with_annotations
        from catalode.util.table_export import write_table

        with self.database.read(as_of) as reader, sql_errors("The query failed"):
            rows = with_annotations(reader, reader.frame(f"FROM {quote(name)}"))
        write_table(
            rows.sort("record_id", maintain_order=True) if "record_id" in rows else rows,
            out,
            "export",
        )
        return rows.height

    def _open(self, condition: str, collection: str | None, cause: str | None) -> pl.DataFrame:
        if collection:
            self.definition(collection)
        return self.sql(
            f"SELECT * EXCLUDE (waived) FROM findings WHERE {condition} AND waived IS NULL AND "
            "collection = coalesce(?, collection) AND cause = coalesce(?, cause) "
            "ORDER BY finding_id",
            *(collection, cause),
        )
