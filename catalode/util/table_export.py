"""A table as CSV, TSV, xlsx, Parquet or JSON. Text stays text, and never becomes a formula."""

from __future__ import annotations

import csv
import json
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Any, TextIO

from catalode.errors import CatalodeError
from catalode.util.safe_write import check_output_file, output_file

if TYPE_CHECKING:
    import polars as pl
    from xlsxwriter import Workbook

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".json")
_XLSX_ROWS, _XLSX_CHARACTERS = 1_048_575, 32_767

# A spreadsheet runs a cell that starts with one of these, unless it is only a number. Text
# that has a quote before one gets another, so that taking one off always gives the text back.
_STARTS_FORMULA = r"^'*[=+\-@\t\r]"
_HARMLESS = r"^[+\-][0-9.,]*([eE][+\-]?[0-9]+)?$"

Rows = Iterable[Sequence[Any]]


def write_table(
    frame: pl.DataFrame, path: str | Path, kind: str = "table", suffix: str | None = None
) -> None:
    """Write a result of this `kind`, in the format that `suffix`, or else that of `path`, names."""
    suffix = suffix or _suffix(path)
    with output_file(path, kind, suffix) as draft:
        dump_table(frame, draft, suffix)


def write_slices(slices: Iterable[pl.DataFrame], path: str | Path, kind: str) -> int:
    """As `write_table`, for a table too long to hold. Gives the number of rows.

    A column that only some slices have is empty in the others, so they wait on disk for the last.
    """
    import polars as pl

    suffix = _suffix(path)
    with output_file(path, kind, suffix) as draft, TemporaryDirectory(prefix="catalode") as folder:
        parts, rows = [], 0
        for number, frame in enumerate(slices):
            frame.write_ipc(file := Path(folder, str(number)), compression="lz4")
            parts.append(pl.scan_ipc(file, glob=False))
            rows += frame.height
        whole = pl.concat(parts, how="diagonal")
        header = whole.clear().collect()
        frames = (pl.concat([header, part.collect()], how="diagonal") for part in parts)
        if len(parts) == 1 or suffix == ".xlsx":
            dump_table(whole.head(_XLSX_ROWS + 1 if parts[1:] else rows).collect(), draft, suffix)
        elif suffix == ".parquet":
            whole.sink_parquet(draft)
        else:
            _append(frames, draft, suffix)
    return rows


def _append(frames: Iterable[pl.DataFrame], draft: Path, suffix: str) -> None:
    with draft.open("wb") as stream:
        for number, frame in enumerate(frames):
            if suffix == ".json":
                stream.write(f"{',' if number else '['}{frame.write_json()[1:-1]}\n".encode())
            else:
                _dump_delimited(frame, stream, suffix, header=not number)
        stream.write(b"]\n" * (suffix == ".json"))


def _dump_delimited(frame: pl.DataFrame, to: Path | IO[bytes], suffix: str, header: bool) -> None:
    separator = "\t" if suffix == ".tsv" else ","
    defused(_flat(frame)).write_csv(to, separator=separator, include_header=header)


def check_output_table(path: str | Path | None, kind: str, *inputs: object) -> None:
    """Refuse, before long work, what `write_table` would refuse after it."""
    if path is not None:
        _suffix(path)
        check_output_file(path, kind, *inputs)


def dump_table(frame: pl.DataFrame, draft: Path, suffix: str = ".csv") -> None:
    if suffix == ".parquet":
        frame.write_parquet(draft)
    elif suffix == ".json":
        with draft.open("w", encoding="utf-8") as stream:
            dump_json(frame.to_dicts(), stream)
    elif suffix == ".xlsx":
        with workbook(draft) as book:
            add_sheet(book, "data", frame)
    else:
        _dump_delimited(frame, draft, suffix, header=True)


def _suffix(path: str | Path) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise CatalodeError(f"{path}: end the name in one of {', '.join(SUFFIXES)}.")
    return suffix


def dump_csv(header: Sequence[str], rows: Rows, stream: TextIO) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_defuse, header))
    writer.writerows([_defuse(cell) for cell in row] for row in rows)


def dump_json(content: Any, stream: TextIO) -> None:
    """Strict JSON: a number that is not finite is null, and a date is text."""
    json.dump(_plain(content), stream, default=str, ensure_ascii=False, indent=1)
    stream.write("\n")


def workbook(path: Path) -> Workbook:
    from xlsxwriter import Workbook

    options = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    return Workbook(path, options | {"default_date_format": "yyyy-mm-dd", "remove_timezone": True})


def add_sheet(book: Workbook, name: str, frame: pl.DataFrame) -> Any:
    if frame.height > _XLSX_ROWS:
        raise CatalodeError(f"An xlsx sheet holds {_XLSX_ROWS:,} rows. Write CSV or Parquet.")
    sheet = book.add_worksheet(name)
    sheet.add_write_handler(str, _write_text)
    sheet.add_write_handler(float, _write_number)
    sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
    for index, row in enumerate(_flat(frame).iter_rows(), start=1):
        sheet.write_row(index, 0, row)
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, max(frame.width - 1, 0), 16)
    return sheet


class _Exact(float):
    """xlsxwriter formats a number with 16 digits, one fewer than some need to come back equal."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self).removesuffix(".0").upper()


def _write_number(sheet: Any, row: int, column: int, number: float, *style: Any) -> int:
    return int(sheet.write_number(row, column, _Exact(number), *style))


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """xlsxwriter's own `write` makes an array formula of "{=...}", and cuts long text short."""
    if len(text) > _XLSX_CHARACTERS:
        raise CatalodeError(f"Row {row + 1} has more text than an xlsx cell holds. Write CSV.")
    return int(sheet.write_string(row, column, text, *style))


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists, structs and bytes as JSON text, for formats whose cells hold one value."""
    import polars as pl

    return frame.with_columns(
        pl.Series(
            name,
            [
                None if v is None else json.dumps(_plain(v), default=str)
                for v in frame[name].to_list()
            ],
            pl.String,
        )
        for name, dtype in frame.schema.items()
        if dtype.is_nested() or dtype == pl.Binary
    )


def defused(frame: pl.DataFrame) -> pl.DataFrame:
    import polars as pl

    text = pl.col(pl.String)
    risky = text.str.contains(_STARTS_FORMULA) & ~text.str.contains(_HARMLESS)
    safe = pl.when(risky).then(text.str.replace("^", "'")).otherwise(text)
    return frame.with_columns(safe).rename(_defuse)


def _defuse(cell: Any) -> Any:
    risky = isinstance(cell, str) and re.match(_STARTS_FORMULA, cell)
    return f"'{cell}" if risky and not re.match(_HARMLESS, cell) else cell


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value
