"""The repair workbook: faulty rows as typed, with their cells marked, a sheet for each source."""

from pathlib import Path

import polars as pl

from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError
from catalode.ingest.repair_cells import OWN_COLUMNS, ROW, SHEET_PREFIX, SOURCE, rows_named
from catalode.ingest.repaired_rows import kept_sheets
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
            rows = _typed_rows(reader, source_id, found)
            rows = _with_earlier_repairs(reader, source_id, rows, found)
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
            f"{path} is not a repair workbook. Make one with `catalode quarantine export`, "
            f"and keep its sheet names and its columns {SOURCE} and {ROW}."
        )
    return sheets


def _with_earlier_repairs(
    reader: ReadSession, source_id: int, rows: pl.DataFrame, findings: pl.DataFrame
) -> pl.DataFrame:
    """A row that is still in quarantine goes out as the last repair left it."""
    waiting = findings.filter(pl.col("record_id").is_null())["source_row"]
    owner = "SELECT collection FROM _store.sources WHERE source_id = ?"
    collection = reader.collection(reader.value(owner, source_id))
    shown = [n for n in rows.columns if n not in OWN_COLUMNS and not collection.is_private(n)]
    for sheet in reversed(kept_sheets(reader, source_id).values()):
        shared = [name for name in shown if name in sheet.frame]
        mended = sheet.frame[shared].cast(pl.String).with_columns(rows_named(sheet))
        mended = mended.filter(pl.col(ROW).is_in(waiting.implode())).unique(ROW, keep="last")
        rows = rows.update(mended, ROW, include_nulls=True, maintain_order="left")
    return rows


def _typed_rows(reader: ReadSession, source_id: int, findings: pl.DataFrame) -> pl.DataFrame:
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
