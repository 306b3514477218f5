"""Reading a source as if it had been typed with the cells of a repair sheet."""

from dataclasses import dataclass, replace

import polars as pl

from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError
from catalode.ingest.exports import read_back
from catalode.ingest.sources import StoredSource, renumbered
from catalode.mapping.parsed_file import ParsedFile, ReadOptions, visible_cells
from catalode.readers.table import Table

SOURCE, ROW, PROBLEMS = OWN_COLUMNS = ("catalode_source", "catalode_row", "catalode_problems")
SHEET_PREFIX = "source "
_PLACE = ["source_row", "position"]


@dataclass
class RepairedSource:
    original: StoredSource
    kept: StoredSource
    """The mended source. Its lines have the numbers that they have in the source as it came."""
    cells: pl.DataFrame
    """Each line and field that a mended cell feeds, with that cell's place in the sheet."""
    emptied: pl.DataFrame
    """The line and source_row of each line of which nothing is left."""
    lines: pl.DataFrame
    """Every line that the sheet has a bearing on."""


def rows_named(sheet: Table) -> pl.Series:
    """For each row of a sheet, the source row that it stands for, or null."""
    return sheet.frame[ROW].cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)


def mend(reader: ReadSession, original: StoredSource, sheet: Table) -> RepairedSource | None:
    """None if the sheet changes no cell."""
    old = original.reading
    changes = _changed_cells(sheet, old)
    if changes.is_empty():
        return None
    frame = old.table.frame
    for (header,), cells in changes.partition_by("header", as_dict=True).items():
        column = frame[header].cast(pl.String).clone()
        frame = frame.with_columns(column.scatter(cells["index"], cells["text"]))
    remarks = old.table.remarks.join(changes, _PLACE, "anti")
    of_row = pl.col("position").is_null() & pl.col("source_row").is_in(
        changes["source_row"].implode()
    )
    table = replace(old.table, frame=frame, remarks=remarks.remove(of_row))
    new = ParsedFile.of(table, old.collection, {}, ReadOptions(mapping=old.mapping))
    new = _numbered_as(old, read_back(reader, new))

    lines = old.batch.values.select("line", "source_row")
    emptied = lines.join(new.batch.values, "line", "anti")
    # An emptied cell of a filled-down column feeds nothing now, but its old lines change too.
    cells = pl.concat(_fed(reading, changes) for reading in (old, new)).unique()
    in_rows = lines.join(changes, "source_row", "semi")
    return RepairedSource(
        original,
        StoredSource(original.source_id, new, original.kind),
        cells.join(emptied, "line", "anti"),
        emptied,
        pl.concat(it.select("line") for it in (in_rows, cells)).unique(),
    )


def _changed_cells(sheet: Table, original: ParsedFile) -> pl.DataFrame:
    """A line for each cell of the sheet that differs from the source's, with both its places."""
    typed, table = visible_cells(original), original.table
    position = {column.header: column.position for column in table.columns}
    named = table.rows.is_in(rows_named(sheet).implode()).arg_true()
    index = dict(zip(table.rows.gather(named), named, strict=True))
    texts = sheet.frame.cast(pl.String).iter_rows(named=True)
    cells = []
    for sheet_row, row, text in zip(sheet.rows, rows_named(sheet), texts, strict=True):
        if row not in index:
            raise CatalodeError(
                f"{sheet.where(sheet_row, ROW)}: {table.name} has no such row, or the row stands "
                "twice. New rows go in by `catalode ingest`."
            )
        at = index.pop(row)
        cells += [
            (at, row, position[c.header], c.header, text[c.header], sheet_row, c.position)
            for c in sheet.columns
            if c.header in position
            and (text[c.header] or "").split() != (typed[at, c.header] or "").split()
        ]
    names = ["index", *_PLACE, "header", "text", "sheet_row", "sheet_position"]
    schema = {name: pl.String if name in ("header", "text") else pl.Int64 for name in names}
    return pl.DataFrame(cells, schema, orient="row")


def _numbered_as(old: ParsedFile, new: ParsedFile) -> ParsedFile:
    """Emptying a cell of a wide table takes a line away, which would shift all later ones."""
    numbers = _points(new).join(_points(old), _PLACE, "left", nulls_equal=True)
    if (added := numbers.filter(pl.col("line_right").is_null())).height:
        raise CatalodeError(
            f"{old.table.where(added['source_row'].item(0))}: the repair fills a cell that held no "
            "point. New points go in by `catalode ingest`."
        )
    return renumbered(new, numbers["line"], numbers["line_right"])


def _points(reading: ParsedFile) -> pl.DataFrame:
    """Each line with its row and, in a wide table, its column."""
    wide, batch = reading.mapping.unpivot, reading.batch
    columns = batch.origins.filter(field=wide.value) if wide else batch.origins.clear()
    lines = batch.values.select("line", "source_row")
    return lines.join(columns.select("line", "position"), "line", "left")


def _fed(reading: ParsedFile, changes: pl.DataFrame) -> pl.DataFrame:
    batch = reading.batch
    lines = batch.values.select("line", "source_row").join(changes, "source_row", "semi")
    usual = lines.join(batch.columns_used.select("field", "position"), how="cross")
    feeding = [usual.join(batch.origins, ["line", "field"], "anti"), batch.origins]
    return (
        pl.concat(feeding, how="diagonal")
        .join(changes, _PLACE)
        .select("line", "field", source_row="sheet_row", position="sheet_position")
    )
