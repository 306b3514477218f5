"""A reader's remarks on cells and rows, as findings on the values that came from them."""

import polars as pl

from catalode.readers.table import REMARKS, Table
from catalode.validation.batch import FINDINGS, Batch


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
    if filled:
        in_columns = cells.join(pl.concat(filled), ["source_row", "position"], "semi")
        found.append(on_columns.join(in_columns, "position"))
    together = pl.concat(each.select(FINDINGS.names()) for each in found)
    return together.unique().sort("line", "field", "severity", "message")


def _cells_read(batch: Batch, lines: pl.DataFrame, positions: pl.Series) -> pl.DataFrame:
    """By line and field, the cells at `positions` that its value came from."""
    wanted = pl.col("position").is_in(positions.unique().implode())
    usual = lines.join(batch.columns_used.filter(wanted), how="cross")
    usual = usual.join(batch.origins, ["line", "field"], "anti").select(batch.origins.columns)
    return pl.concat([usual, batch.origins.filter(wanted)])
