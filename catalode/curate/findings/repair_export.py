"""The repair workbook: faulty rows as typed, with their cells marked, a sheet for each source."""

from pathlib import Path

import polars as pl

from catalode.curate.findings.listing import repaired_cells
from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError
from catalode.ingest.repair_cells import OWN_COLUMNS, ROW, SHEET_PREFIX, SOURCE
from catalode.readers import read
from catalode.readers.table import CELL_SEPARATOR, Table
from catalode.util.safe_write import output_file
from catalode.util.table_export import add_sheet, workbook

_MARK = {"error": "#f6c3bc", "warning": "#fbe7a8", "note": "#dde8f0"}


def export_for_repair(reader: ReadSession, findings: pl.DataFrame, path: str | Path) -> int:
    """Write a sheet for each source with rows that have these findings. Gives the row count."""
    if Path(path).suffix.lower() != ".xlsx":
        raise CatalodeError(f"{path}: the repair workbook's name must end in .xlsx.")
    findings = findings.drop_nulls("source_row").sort("source_id", "source_row", "finding_id")
    if findings.is_empty():
        raise CatalodeError("There is nothing to repair.")
    with output_file(path, "repair workbook", ".xlsx") as draft, workbook(draft) as book:
        # Cells formatted as text, so that a spreadsheet makes no date of "3-5" a second time.
        text = book.add_format({"num_format": "@"})
        marks = {
            k: book.add_format({"num_format": "@", "bg_color": colour})
            for k, colour in _MARK.items()
        }
        for (source_id,), found in findings.partition_by("source_id", as_dict=True).items():
            # A row that is still in quarantine goes out as the last repair left it.
            earlier = repaired_cells(reader, found.filter(pl.col("record_id").is_null()))
            rows = with_cells(typed_rows(reader, source_id, found), earlier)
            sheet = add_sheet(book, f"{SHEET_PREFIX}{source_id}", rows)
            sheet.set_column(2, 2, 60, book.add_format({"text_wrap": True}))
            sheet.set_column(len(OWN_COLUMNS), rows.width - 1, 16, text)
            place = {row: index for index, row in enumerate(rows[ROW])}
            gravest_last = pl.col("severity").cast(pl.Enum(list(reversed(_MARK))))
            marked = found.drop_nulls("header").sort(gravest_last)
            for row, header, severity in marked.select("source_row", "header", "severity").rows():
                cell = rows[place[row], header] or ""
                sheet.write(place[row] + 1, rows.columns.index(header), cell, marks[severity])
    return findings.n_unique(["source_id", "source_row"])


def read_sheets(path: str | Path) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        names = CalamineWorkbook.from_path(path).sheet_names
    except (OSError, CalamineError):
        names = []
    sheets = [read(path, sheet=n, header_row=1) for n in names if n.startswith(SHEET_PREFIX)]
    if not sheets or not all({SOURCE, ROW} <= set(sheet.frame.columns) for sheet in sheets):
        raise CatalodeError(
            f"{path} is not a repair workbook. Export one with `catalode quarantine export`, "
            f"and keep its sheet names and its columns {SOURCE} and {ROW}."
        )
    return sheets


def with_cells(rows: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
    """A sheet's `rows` with the `text` of these cells, each known by its source_row and header."""
    for (header,), part in cells.partition_by("header", as_dict=True).items():
        if header in rows and header not in OWN_COLUMNS:
            part = part.select(pl.col("source_row").alias(ROW), pl.col("text").alias(header))
            rows = rows.update(part.unique(ROW), ROW, include_nulls=True, maintain_order="left")
    return rows


def typed_rows(reader: ReadSession, source_id: int, findings: pl.DataFrame) -> pl.DataFrame:
    """The rows that have these findings, as a repair sheet has them."""
    sql = "SELECT header FROM _store.source_columns WHERE source_id = ? ORDER BY ordinal"
    headers = [header for (header,) in reader.rows(sql, source_id)]
    problems = findings.group_by("source_row").agg(pl.col("message").str.join("\n"))
    rows = reader.frame(
        "SELECT source_id, source_row, message, cells FROM _store.source_rows "
        "JOIN _problems USING (source_row) WHERE source_id = ? ORDER BY source_row",
        source_id,
        _problems=problems,
    )
    cells = rows["cells"].str.split(CELL_SEPARATOR)
    typed = [cells.list.get(i).replace("", None).alias(header) for i, header in enumerate(headers)]
    return (
        rows.drop("cells").rename(dict(zip(rows.columns, OWN_COLUMNS, strict=False))).hstack(typed)
    )
