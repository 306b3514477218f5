"""A large CSV's number columns are parsed at once, in half the memory that their text takes.

The text as typed is then got from the file's bytes, a slice at a time, when the store keeps it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

import polars as pl

from catalode.readers.raw_file import RawFile, loose, trimmed
from catalode.readers.table import CELL_SEPARATOR, SLICE_ROWS, joined
from catalode.readers.tables.find_header import Header

LARGE_BYTES = 5_000_000
_SLICE_BYTES = 128_000_000
_DECIMAL_COMMA = re.compile(r'"[-+\d.]+,\d+"')


def scan(content: bytes, separator: str, schema: pl.Schema, skip_rows: int = 0) -> pl.LazyFrame:
    cells = pl.scan_csv(
        content,
        has_header=False,
        separator=separator,
        schema=schema,
        skip_rows=skip_rows,
        missing_columns="insert",
    )
    return cells.with_columns(pl.col(pl.Float64).fill_nan(None))


def tidied(cells: pl.DataFrame, content: bytes) -> pl.DataFrame:
    """Trimmed. In plain ASCII, a look for spaces at the ends spares most columns the work."""
    texts = cells.select(pl.col(pl.String))
    if (
        len(content) >= LARGE_BYTES
        and content.isascii()
        and b'"' not in content
        and b"\t" not in content
    ):
        texts = texts.select(
            it for it in texts if (it.str.starts_with(" ") | it.str.ends_with(" ")).any()
        )
    return cells.with_columns(trimmed(pl.col(texts.columns)))


def number_columns(top: pl.DataFrame, header: Header, sample: str, source: RawFile) -> set[str]:
    """Of a comma-separated file that starts with `top`, if its decimal mark is not in doubt."""
    if len(source.content) < LARGE_BYTES or source.decimal == "," or _DECIMAL_COMMA.search(sample):
        return set()
    wanted = set(map(loose, source.numbers)) - {""}
    return {
        cells.name
        for column, cells in zip(header.columns, top.slice(header.end), strict=True)
        if loose(column.header) in wanted
        and cells.cast(pl.Float64, strict=False).count() == cells.count()
    }


def lines(
    content: bytes, shape: tuple[int, int], positions: list[int], full: bool
) -> Iterator[pl.Series]:
    """Every row of the file from the first, with its cells at `positions` joined.

    `full` says that every row is known to reach the last column.
    """
    height, width = shape
    mark = CELL_SEPARATOR.encode()
    plain = b'"' not in content and mark not in content and len(positions) == width
    if plain and (full or content.count(b",") == height * (width - 1)):
        start = 0
        while start < len(content):
            end = content.find(b"\n", start + _SLICE_BYTES) + 1 or len(content)
            piece = content[start:end].translate(bytes.maketrans(b",", mark))
            yield pl.read_lines(piece).to_series()
            start = end
    else:
        schema = pl.Schema({str(position): pl.String for position in range(width)})
        cells = scan(content, ",", schema).select(trimmed(pl.nth(positions)))
        yield from map(joined, cells.collect_batches(chunk_size=SLICE_ROWS))
