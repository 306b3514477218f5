"""Parquet files, and polars and pandas frames, which are kept as Parquet."""

from __future__ import annotations

import io
from typing import Any

import polars as pl

from catalode.errors import CatalodeError
from catalode.readers.raw_file import RawFile, unique_headers
from catalode.readers.table import Table
from catalode.readers.tables.cell_text import typed_column
from catalode.util import limits


def accepts(name: str, content: bytes) -> bool:
    return content.startswith(b"PAR1") and (content.endswith(b"PAR1") or b"\0" in content[:99])


def read(source: RawFile) -> Table:
    try:
        scan = pl.scan_parquet(source.content)
        width, height = len(scan.collect_schema()), scan.select(pl.len()).collect().item()
        limits.check(source.name, "columns", width, limits.COLUMNS)
        limits.check(source.name, "cells", width * height, limits.TABLE_CELLS)
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise CatalodeError(f"{source.name} is a damaged Parquet file: {error}") from error
    return source.table(pl.DataFrame([_cells(column) for column in frame]))


def to_parquet(frame: Any) -> bytes:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    elif type(frame).__module__.partition(".")[0] == "pandas" and hasattr(frame, "columns"):
        frame = _from_pandas(frame)
    if not isinstance(frame, pl.DataFrame):
        raise CatalodeError(
            f"Give a path, or a polars or pandas frame, not a {type(frame).__name__}."
        )
    if not frame.width:
        raise CatalodeError("The frame has no columns.")
    objects = [column for column in frame if column.dtype == pl.Object]
    frame = frame.with_columns(typed_column(column.name, column.to_list()) for column in objects)
    buffer = io.BytesIO()
    frame.write_parquet(buffer, compression="lz4", statistics=False)
    return buffer.getvalue()


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, because Arrow refuses one that mixes numbers and text."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    labels = (
        " ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in frame
    )
    columns = []
    for position, name in enumerate(unique_headers(labels, range(frame.shape[1]))):
        values = frame.iloc[:, position]
        if values.dtype == object:
            columns.append(typed_column(name, values.where(values.notna(), None).tolist()))
        else:
            columns.append(pl.Series(name, values))
    return pl.DataFrame(columns)


def _cells(column: pl.Series) -> pl.Series:
    """Numbers as Int64 or Float64, and all else as text."""
    if column.dtype == pl.Float64:
        return column.fill_nan(None)
    if column.dtype.is_float() or column.dtype.is_decimal():
        return column.cast(pl.String).cast(pl.Float64).fill_nan(None)  # 0.1 stays 0.1
    if column.dtype.is_integer():
        whole = column.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == column.null_count() else column.cast(pl.String)
    if column.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Date, pl.Null):
        return column.cast(pl.String)
    return typed_column(column.name, column.to_list())
