"""From a file, a folder or a frame to a `Table`.

A reader is a module in `_READERS` with `accepts(name, content) -> bool` and
`read(source: RawFile) -> Table`. Each is imported when it is asked, so it keeps its heavy
imports inside `read`. A gzip is opened before any reader sees it.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from catalode.errors import CatalodeError
from catalode.readers import archives
from catalode.readers.encoding import encoding_named
from catalode.readers.exported_units import with_exported_units
from catalode.readers.raw_file import RawFile
from catalode.readers.table import Table
from catalode.schema.mapping import ArticleSettings
from catalode.util import limits

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Readable: TypeAlias = "str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | pd.DataFrame"
"""A file, a folder or a frame."""

_READERS = (
    "figures.reader",
    "articles",
    "tables.bibtex",
    "cathub.catbench",
    "cathub.database",
    "cathub.graphql_pages",
    "structures.archive",
    "tables.workbook",
    "tables.packed",
    "tables.frames",
    "tables.json_rows",
    "tables.delimited",
)
"""They are asked in this order. Those from the workbook on take any file of their format."""
_CSV_READERS = ("figures.reader", "tables.json_rows", "tables.delimited")
"""They are asked first about a file that is named as a CSV and is not binary."""


def read(source: Readable, **options: Any) -> Table:
    """Read a path, or a polars or pandas frame, with the options of `read_bytes`."""
    return read_bytes(*named_bytes(source), **options)


def named_bytes(source: Readable | tuple[str, bytes]) -> tuple[str, bytes]:
    """A path's name and bytes, or a frame's as Parquet."""
    if isinstance(source, tuple):
        return source
    if isinstance(source, str | os.PathLike):
        return load(Path(source).expanduser())
    from catalode.readers.tables.frames import to_parquet

    return "frame.parquet", to_parquet(source)


def read_bytes(
    name: str,
    content: bytes,
    *,
    sheet: str | None = None,
    table: str | int | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    article: ArticleSettings | dict[str, Any] | None = None,
    gases: dict[str, float] | None = None,
    rules: int | None = None,
    beside: Iterable[str] = (),
    known: Iterable[str] = (),
    numbers: Iterable[str] = (),
) -> Table:
    """Read a file's bytes, such as those of a kept source. `RawFile` describes the options."""
    if decimal not in (None, ".", ","):
        raise CatalodeError(f'The decimal mark is "." or ",", not "{decimal}".')
    inner_name, inner = archives.gunzip(name, content)
    if not inner:
        raise CatalodeError(f"{name} is empty.")
    source = RawFile(
        *(inner_name, inner, sheet, header_row, decimal, tuple(known), tuple(numbers)),
        encoding=encoding and encoding_named(encoding),
        table_label=None if table is None else str(table),
        gases=gases or {},
        beside=tuple(beside),
        first_rules=rules == 1,
    )
    if article:
        settings = ArticleSettings.from_dict(dict(article), "The article's settings")
        source = replace(source, article=settings)
    return with_exported_units(replace(dispatch(source), name=name, content=content))


def dispatch(source: RawFile) -> Table:
    """Read with the first reader that accepts the source."""
    csv = source.name.lower().endswith((".csv", ".tsv")) and b"\0" not in source.content[:100]
    for name in (*_CSV_READERS, *_READERS) if csv else _READERS:
        if source.first_rules and name in ("figures.reader", "articles"):
            continue
        reader = import_module(f"{__name__}.{name}")
        if reader.accepts(source.name, source.content):
            table: Table = reader.read(source)
            table.encoding = table.encoding or source.foreign_codec
            return table
    raise CatalodeError(
        f"{source.name} is not in a format that Catalode reads. "
        "Save it as CSV (UTF-8), xlsx, ods, JSON or Parquet."
    )


def load(path: Path) -> tuple[str, bytes]:
    """The name and bytes of a file, of a folder as a zip, or of standard input (`-`)."""
    try:
        if str(path) == "-":
            return "stdin", archives.read_stream("stdin", "bytes", sys.stdin.buffer)
        if path.is_dir():
            return f"{path.resolve().name}.zip", archives.pack(path)
        limits.check(path.name, "bytes", path.stat().st_size, limits.FILE_BYTES)
        return path.name, path.read_bytes()
    except OSError as error:
        raise CatalodeError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
