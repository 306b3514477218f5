"""Keeping a source in the store, with every cell as typed, and reading it again later."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl

from catalode.db.edits import Edits
from catalode.db.reader import ReadSession
from catalode.db.tables import records_table
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.ingest.duplicates.reports import with_bounds
from catalode.ingest.exports import read_back
from catalode.mapping.parsed_file import ParsedFile, ReadOptions, visible_cells
from catalode.readers import read_bytes
from catalode.readers.raw_file import column_letter
from catalode.readers.table import SLICE_ROWS, Table, joined
from catalode.schema.mapping import Mapping

_LATE_LINE = 10**9
"""Added to the number of a line that the source did not have when it was stored."""


@dataclass
class StoredSource:
    """A reading whose file the store holds."""

    source_id: int
    reading: ParsedFile
    kind: str = "file"

    @cached_property
    def lines(self) -> pl.DataFrame:
        """What each line says: every given field, in its type, and the `_bounds`."""
        batch, given = self.reading.batch, self.reading.collection.given
        return with_bounds(batch.values, batch.qualifiers).with_columns(
            (pl.col(n) if n in batch.values else pl.lit(None).alias(n)).cast(field.dtype)
            for n, field in given.items()
        )

    def as_read(self, cells: pl.DataFrame) -> pl.DataFrame:
        """By record_id and field, what this source says in each of `cells`, as text."""
        found = [cells.select("record_id", "field", as_read=pl.lit(None, pl.String)).clear()]
        for (name,), rows in cells.partition_by("field", as_dict=True).items():
            text = self.lines.select("line", as_read=pl.col(name).cast(pl.String))
            found.append(rows.join(text, "line").select(found[0].columns))
        return pl.concat(found)

    def edits(self, cells: pl.DataFrame) -> Edits:
        """Edits that give each of `cells` (line, record_id, field) what this source says."""
        batch = self.reading.batch
        records = cells.select("line", "record_id").unique()
        values = batch.values.drop("source_row")
        absent = set(cells["field"].unique()) - set(values.columns)
        parts = []
        for (name,), rows in cells.partition_by("field", as_dict=True).items():
            value = pl.lit(None).alias(name) if name in absent else pl.col(name)
            said = rows.select("line", "record_id").join(values.select("line", value), "line")
            parts.append(said.drop("line"))
        placed = self.reading.placed(cells).with_columns(source_id=self.source_id)
        return Edits(
            values=pl.concat([records.select("record_id").unique(), *parts], how="align_left"),
            cells=placed.drop("line"),
            qualifiers=cells.join(batch.qualifiers, ["line", "field"]).drop("line"),
            findings=placed.join(batch.findings, ["line", "field"]),
        )

    def filled_cells(self) -> pl.DataFrame:
        """By line and field, each cell that holds a value, a range or unreadable text."""
        batch = self.reading.batch
        fields = [name for name in batch.values.columns if name not in ("line", "source_row")]
        values = (
            batch.values.filter(pl.col(n).is_not_null()).select("line", field=pl.lit(n))
            for n in fields
        )
        others = (
            part.select("line", "field").drop_nulls() for part in (batch.qualifiers, batch.findings)
        )
        return pl.concat([*values, *others]).unique(maintain_order=True)


def keep(
    tx: Transaction, reading: ParsedFile, kind: str = "file", source_id: int | None = None
) -> StoredSource:
    """`kind` is file, seed, related (a lookup's rows in another file), repair or attachment.

    A `source_id` is one that has been reserved for it.
    """
    if kind in ("file", "seed"):
        reading = read_back(tx, reading)
    table, batch = reading.table, reading.batch
    source_id = source_id or int(tx.new_ids("source_id", 1)[0])
    slices = typed_rows(reading)
    with ThreadPoolExecutor(1) as aside:  # The other core splits rows while DuckDB writes.
        coming = aside.submit(next, slices, None)
        sha256 = tx.keep_file(table.content)
        while (rows := coming.result()) is not None:
            coming = aside.submit(next, slices, None)
            tx.add("source_rows", rows, source_id=source_id)
    if table.places is not None:
        tx.add("source_places", table.places, source_id=source_id)
    tx.add(
        "sources",
        pl.DataFrame({"source_id": source_id, "name": table.name, "sheet": table.sheet}),
        collection=reading.collection.name,
        kind=kind,
        sha256=sha256,
        size=len(table.content),
        rows=batch.values.height + reading.skipped.height,
    )
    columns = [
        (source_id, ordinal, column.position, column_letter(column.position), column.header)
        for ordinal, column in enumerate(table.columns, start=1)
    ]
    names = ["source_id", "ordinal", "position", "letter", "header"]
    tx.add("source_columns", pl.DataFrame(columns, names, orient="row"))
    tx.add("set_aside", reading.skipped, source_id=source_id, fate="skipped")
    kept = StoredSource(source_id, reading, kind)
    note_reading(tx, kept)
    return kept


def note_replacement(tx: Transaction, new_id: int, old_id: int) -> None:
    """Say of a source that this revision has kept which one it replaces."""
    sql = "UPDATE _store.sources SET replaces = ? WHERE source_id = ? AND rev_from = ?"
    tx.rows(sql, old_id, new_id, tx.revision)


def note_reading(tx: Transaction, kept: StoredSource) -> None:
    """Record the mapping by which a source is read, and the column behind each field."""
    settings = kept.reading.settings
    if settings == _settings(tx, kept.source_id):
        return
    source = pl.DataFrame({"source_id": [kept.source_id]})
    tx.retire("readings", source)
    tx.retire("column_uses", source)
    tx.add("readings", source, settings=settings)
    tx.add("column_uses", kept.reading.batch.columns_used, source_id=kept.source_id)


def read_again(reader: ReadSession, source_id: int, remap: Sequence[str] = ()) -> StoredSource:
    """A kept source, by the mapping that read it, under the definition as it is now.

    Fields in `remap` follow the stored mapping of that name, where there is one.
    """
    ((name, sheet, sha256, collection_name, kind),) = reader.rows(
        "SELECT name, sheet, sha256, collection, kind FROM sources WHERE source_id = ?", source_id
    )
    if kind in ("repair", "attachment"):
        raise CatalodeError(
            f"Source {source_id}, {name}, is no table of records, but the {kind} of some. "
            "Change its values with `catalode curate`, or revert its revision."
        )
    collection = reader.collection(collection_name)
    mapping = Mapping.from_toml(str(_settings(reader, source_id)))
    newer = reader.mappings(collection_name).get(mapping.name, mapping).fields
    fields = mapping.fields | {field: newer[field] for field in remap if field in newer}
    fields = {field: how for field, how in fields.items() if field in collection.given}
    options = ReadOptions(mapping=mapping.model_copy(update={"fields": fields}), sheet=sheet)
    source: tuple[str, bytes] | Table = (name, reader.file(sha256))
    if kind == "related":
        source = read_bytes(name, reader.file(sha256), **_parent_layout(reader, source_id)).related[
            collection_name
        ]
        options = replace(options, sheet=None)
    reading = read_back(reader, ParsedFile.of(source, collection, {}, options))
    return StoredSource(source_id, _numbered_as_stored(reader, source_id, reading), kind)


def renumbered(reading: ParsedFile, old: pl.Series, new: pl.Series) -> ParsedFile:
    """The reading with other numbers for its lines."""
    line = pl.col("line").replace_strict(old, new).cast(pl.Int64)
    parts = {
        name: getattr(reading.batch, name).with_columns(line)
        for name in ("values", "qualifiers", "findings", "origins")
    }
    return replace(reading, batch=replace(reading.batch, **parts))


def _numbered_as_stored(reader: ReadSession, source_id: int, reading: ParsedFile) -> ParsedFile:
    """A row that a later release reads, or passes over, must not shift the lines after it."""
    known = reader.frame(
        f"""SELECT _line AS line, source_row FROM _store.{records_table(reading.collection.name)}
            WHERE source_id = $1 UNION
            SELECT line, source_row FROM _store.set_aside
            WHERE source_id = $1 AND line IS NOT NULL""",
        source_id,
    )
    lines = reading.batch.values.select("line", "source_row")
    if known.join(lines, lines.columns, "anti").is_empty():
        return reading
    place = pl.col("line").rank("ordinal").over("source_row").alias("place")
    both = lines.with_columns(place).join(
        known.with_columns(place), ["source_row", "place"], "left"
    )
    return renumbered(
        reading, both["line"], both["line_right"].fill_null(both["line"] + _LATE_LINE)
    )


def _parent_layout(reader: ReadSession, source_id: int) -> dict[str, Any]:
    """How the file was read in which a lookup's rows stood. It is kept right after them."""
    ((sheet, settings),) = reader.rows(
        """SELECT parent.sheet, settings FROM _store.sources parent
           JOIN _store.readings USING (source_id) JOIN _store.sources related USING (sha256)
           WHERE related.source_id = $1 AND parent.source_id > $1 AND parent.kind <> 'related'
           ORDER BY parent.source_id LIMIT 1""",
        source_id,
    )
    mapping = Mapping.from_toml(settings)
    return {"sheet": sheet} | {
        n: getattr(mapping, n) for n in ("encoding", "article", "gases", "rules")
    }


def find_source(reader: ReadSession, collection: str | None, source: int | str) -> int:
    """The id of a current source, given its id or its file's name."""
    found = reader.rows(
        "SELECT source_id FROM sources WHERE kind <> 'related' AND collection = coalesce($1, "
        "collection) "
        "AND (CAST(source_id AS VARCHAR) = $2 OR name = parse_filename($2))",
        collection,
        str(source),
    )
    if len(found) != 1:
        fault = "Several sources are" if found else "No source is"
        raise CatalodeError(f'{fault} called "{source}". Give an id from `catalode sources`.')
    return int(found[0][0])


def typed_rows(reading: ParsedFile) -> Iterator[pl.DataFrame]:
    """Slices of the table's rows, each with its `source_row` and its `cells` as typed."""
    table = reading.table
    if table.lines is None:
        cells = visible_cells(reading)
        for start in range(0, cells.height, SLICE_ROWS):
            rows = table.rows.slice(start, SLICE_ROWS)
            yield pl.DataFrame(
                {"source_row": rows, "cells": joined(cells.slice(start, SLICE_ROWS))}
            )
        return
    first = 1
    for lines in table.lines():
        start, end = table.rows.search_sorted(pl.Series([first, first + len(lines)]))
        rows = table.rows[start:end]
        yield pl.DataFrame({"source_row": rows, "cells": lines.gather(rows - first)})
        first += len(lines)


def _settings(reader: ReadSession, source_id: int) -> str | None:
    sql = "SELECT settings FROM _store.readings WHERE source_id = ? AND rev_to IS NULL"
    return reader.value(sql, source_id)
