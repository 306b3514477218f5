"""Looking at the records, and changing them one at a time."""

from __future__ import annotations

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from catalode.api.base import StoreBase, reason
from catalode.util.sql_sandbox import sql_errors

if TYPE_CHECKING:
    import polars as pl

    from catalode.db.browse.page import Page
    from catalode.db.browse.points import Plot
    from catalode.db.history.cell import Cell, SourceRows
    from catalode.db.history.diff import Change
    from catalode.db.history.provenance import Record
    from catalode.db.reader import ReadSession


class Records(StoreBase):
    def browse(
        self,
        name: str,
        where: Sequence[str] = (),
        search: str = "",
        sort: str | None = None,
        page: int = 1,
        size: int = 100,
        facets: Sequence[str] | None = None,
        elements: bool = False,
        plot: Plot | None = None,
        as_of: int | None = None,
    ) -> Page:
        """A page of a collection or a view, with counts of its values and the equivalent SELECT.

        Each of `where` is a filter, such as "temperature_c > 300 K", "support = TiO2", "notes
        contains aged", "doi is empty", "has Ni" or "has findings". Several with "=" on one column
        mean any of those values. `search` finds words in any text. `sort` is a column, after a
        minus for the highest first. `facets` are the columns whose values to count, by default
        the first categories. `elements` counts the rows that name each element.
        """
        from catalode.db.browse.filters import Selection
        from catalode.db.browse.page import MEGABYTES, browse

        def page_of(reader: ReadSession) -> Page:
            selection = Selection.of(reader, name, where, search, sort)
            return browse(reader, selection, page, size, facets, elements, plot)

        with sql_errors("The query failed"):
            # A late page of a sorted collection may need more, and so may any view.
            with (
                suppress(duckdb.OutOfMemoryException),
                self.database.read(as_of, MEGABYTES) as reader,
            ):
                if name in reader.definitions("collection"):
                    return page_of(reader)
            with self._reading_view(name, as_of) as reader:
                return page_of(reader)

    def show(self, record: int | str, as_of: int | None = None) -> Record:
        """A record, by id or key: each value with its source cell, its findings and history."""
        from catalode.db.history.provenance import show

        with self.database.read(as_of) as reader:
            return show(reader, record)

    def cell(self, record: int | str, field: str, as_of: int | None = None) -> Cell:
        """One value of a record: its source's rows or its derivation, its findings and history."""
        from catalode.db.history.cell import cell_of
        from catalode.db.history.provenance import show

        with self.database.read(as_of) as reader:
            return cell_of(reader, show(reader, record), field, around=2)

    def source_rows(self, source_id: int, row: int, around: int = 2) -> SourceRows:
        """A row of a source as it was typed, with so many rows above and below it."""
        from catalode.db.history.cell import source_rows

        with self.database.read() as reader:
            return source_rows(reader, source_id, row, around)

    def edit_record(
        self,
        record: int | str,
        values: Mapping[str, Any],
        why: str,
        seen: int | None = None,
        dry_run: bool = False,
    ) -> Change:
        """Set fields of a record to values as people type them: "573 K", "3 to 5", "0,85" or None.

        `seen` is the revision at which you read the record. If one of these fields has changed
        since then, the edit is refused with both values.
        """
        from catalode.curate.one_record import edit

        return self._change(
            "curate", reason(why), dry_run, lambda tx: edit(tx, record, values, seen)
        )

    def add_record(
        self, collection: str, values: Mapping[str, Any], why: str, dry_run: bool = False
    ) -> Change:
        """Add one record, from values as in `edit_record`. One that fails a check is refused."""
        from catalode.curate.one_record import add

        return self._change(
            "ingest", reason(why), dry_run, lambda tx: add(tx, tx.collection(collection), values)
        )

    def delete_record(
        self, record: int | str, why: str, seen: int | None = None, dry_run: bool = False
    ) -> Change:
        """Remove a record, unless someone has edited it since the revision `seen`."""
        from catalode.curate.one_record import remove

        return self._change("curate", reason(why), dry_run, lambda tx: remove(tx, record, seen))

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

    def simulated(self, as_of: int | None = None) -> set[str]:
        """The collections that hold simulated records."""
        from catalode.db.browse.simulated import holding_simulated

        with self.database.read(as_of) as reader:
            return holding_simulated(reader)

    def log(
        self, who: str | None = None, action: str | None = None, as_of: int | None = None
    ) -> pl.DataFrame:
        """Every revision: when it was made, by whom, what it did and why."""
        sql = "FROM revisions WHERE who = coalesce(?, who) AND action = coalesce(?, action)"
        return self._frame(sql, who, action, as_of=as_of)

    def diff(self, start: int, end: int) -> pl.DataFrame:
        """What turns one revision into another. Revision 0 is the empty store."""
        from catalode.db.history.diff import diff

        with self.database.read() as reader:
            for revision in (start, end):
                reader.check_revision(revision, first=0)
            return diff(reader, start, end)

    def findings(
        self, collection: str | None = None, cause: str | None = None, as_of: int | None = None
    ) -> pl.DataFrame:
        """The open findings on records."""
        return self._open("record_id IS NOT NULL", collection, cause, as_of)

    def quarantine(
        self, collection: str | None = None, cause: str | None = None, as_of: int | None = None
    ) -> pl.DataFrame:
        """The errors that hold rows in quarantine."""
        return self._open("record_id IS NULL AND severity = 'error'", collection, cause, as_of)

    def export(
        self,
        name: str,
        out: str | Path,
        as_of: int | None = None,
        where: Sequence[str] = (),
        search: str = "",
        sort: str | None = None,
    ) -> int:
        """Write a collection or a view as CSV, TSV, xlsx, Parquet or JSON. Gives the row count.

        Records go with their ranges and uncertainties, and the names of their computed fields.
        `where`, `search` and `sort` choose rows as in `browse`.
        """
        from catalode.db.browse.export import slices
        from catalode.db.browse.filters import Selection
        from catalode.ingest.exports import with_annotations
        from catalode.util.table_export import write_slices

        def annotated() -> Generator[pl.DataFrame]:  # The store is free again after the last one.
            with self._reading_view(name, as_of) as reader, sql_errors("The query failed"):
                for rows in slices(reader, Selection.of(reader, name, where, search, sort)):
                    yield with_annotations(reader, rows)

        name = name.lower()  # As in SQL.
        with closing(annotated()) as parts:
            return write_slices(parts, out, "export")

    def _open(
        self, condition: str, collection: str | None, cause: str | None, as_of: int | None
    ) -> pl.DataFrame:
        if collection:
            self.definition(collection)
        return self._frame(
            f"SELECT * EXCLUDE (waived) FROM findings WHERE {condition} AND waived IS NULL AND "
            "collection = coalesce(?, collection) AND cause = coalesce(?, cause) "
            "ORDER BY finding_id",
            *(collection, cause),
            as_of=as_of,
        )
