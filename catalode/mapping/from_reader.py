"""What a reader knows besides the cells: notices, constants, cited papers and remarks."""

from contextlib import suppress
from typing import Any

import polars as pl

from catalode.readers.notation.missing import as_text
from catalode.readers.table import REMARKS, Table
from catalode.schema.collection import Collection
from catalode.schema.mapping import FieldSource, Mapping
from catalode.validation.batch import FINDINGS, Batch


def file_notices(table: Table) -> list[str]:
    """What the reader says of the file as a whole, its encoding, and headers that one garbled."""
    notices = list(table.notices)
    if table.encoding:
        notices.append(
            f"{table.name} was read as {table.encoding}. If names look garbled, give --encoding."
        )
    for header in (column.header for column in table.columns if not column.header.isascii()):
        with suppress(UnicodeError):
            meant = header.encode("cp1252").decode()
            notices.append(
                f'{table.where()}: the header "{header}" is garbled, as when UTF-8 is opened as '
                f'Windows-1252 and saved again. Retype it as "{meant}".'
            )
    return notices


def with_stated(mapping: Mapping, table: Table, collection: Collection) -> Mapping:
    """With the file's own constants and references, which a saved mapping must not carry on."""
    fields = {name: FieldSource(constant=value) for name, value in table.constants.items()}
    fields |= mapping.fields
    if table.citations:
        header, papers = table.citations.header, table.citations.papers
        cells = as_text(table.frame[header]).drop_nulls().unique()
        dois = {cell: doi for cell, (_, doi) in papers.items() if doi}
        looked_up: dict[str, dict[str, Any]] = {
            "reference": {"values": {cell: text for cell, (text, _) in papers.items()}},
            "doi": {"values": dois, "missing": [cell for cell in cells if cell not in dois]},
        }
        filled = any(source.fill_down for source in fields.values() if source.column == header)
        for name, lookup in looked_up.items():
            source = fields.get(name, FieldSource(column=header, fill_down=filled))
            if source.column == header and lookup["values"] and not source.values:
                fields[name] = source.model_copy(update=lookup)
    given = {name: source for name, source in fields.items() if name in collection.given}
    return mapping.model_copy(update={"fields": given})


def as_findings(table: Table, batch: Batch) -> pl.DataFrame:
    """A remark on a whole row names no field. One on a cell that no field reads is dropped."""
    remarks = table.remarks.cast(REMARKS)
    lines = batch.values.select("line", "source_row")
    cells = _cells_read(batch, lines, remarks["position"].drop_nulls())
    on_rows = remarks.filter(pl.col("position").is_null()).join(lines, "source_row")
    on_cells = remarks.join(cells, ["source_row", "position"])
    on_columns = remarks.filter(pl.col("source_row").is_null()).drop("source_row")
    filled = [
        table.rows.filter(table.frame[column.header].is_not_null())
        .cast(pl.Int64)
        .to_frame("source_row")
        .with_columns(position=pl.lit(column.position, pl.Int64))
        for column in table.columns
        if column.position in on_columns["position"]
    ]
    found = [on_rows.with_columns(field=pl.lit(None, pl.String)), on_cells]
    found.append(_filled_from_misaligned(batch, lines, on_rows.filter(severity="error")))
    if filled:
        in_columns = cells.join(pl.concat(filled), ["source_row", "position"], "semi")
        found.append(on_columns.join(in_columns, "position"))
    together = pl.concat(each.select(FINDINGS.names()) for each in found)
    return together.unique().sort("line", "field", "severity", "message")


def _filled_from_misaligned(batch: Batch, lines: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """An error for each value that was filled down from a cell that may have slipped a column."""
    taken = batch.origins.filter(pl.col("position") > 0).join(rows, "source_row", "semi")
    message = "It is filled down from row {}, whose cells do not fit the header. Type its value."
    return taken.join(lines, ["line", "source_row"], "anti").with_columns(
        severity=pl.lit("error"),
        cause=pl.lit("filled from a misaligned row"),
        message=pl.format(message, "source_row"),
    )


def _cells_read(batch: Batch, lines: pl.DataFrame, positions: pl.Series) -> pl.DataFrame:
    """By line and field, the cells at `positions` that its value came from."""
    wanted = pl.col("position").is_in(positions.unique().implode())
    usual = lines.join(batch.columns_used.filter(wanted), how="cross")
    usual = usual.join(batch.origins, ["line", "field"], "anti").select(batch.origins.columns)
    return pl.concat([usual, batch.origins.filter(wanted)])
