"""JSON and JSON Lines: a list of objects, alone or under a key, and the shapes pandas writes."""

from __future__ import annotations

import json
import re
from typing import Any

import polars as pl

from catalode.errors import CatalodeError
from catalode.readers.doubts import Doubt, Unsettled, one_of
from catalode.readers.raw_file import RawFile
from catalode.readers.table import Table
from catalode.readers.tables.cell_text import typed_column
from catalode.util import limits

_OPENING = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_BLANK = re.compile(r"\s*")


def accepts(name: str, content: bytes) -> bool:
    return name.lower().endswith((".json", ".jsonl", ".ndjson")) or bool(_OPENING.match(content))


def read(source: RawFile) -> Table:
    lines, documents = parse(source)
    by_line = len(documents) > 1 or source.name.lower().endswith((".jsonl", ".ndjson"))
    records = documents if by_line else _records(source, documents[0])
    if not records or not all(isinstance(record, dict) for record in records):
        raise CatalodeError(
            f"{source.name} holds no table. Give a list of objects, one for each record: "
            '[{"formula": "TiFe", ...}, ...].'
        )
    keys = dict.fromkeys(key for record in records for key in record)
    limits.check(source.name, "columns", len(keys), limits.COLUMNS)
    limits.check(source.name, "cells", len(keys) * len(records), limits.TABLE_CELLS)
    columns = {
        key: typed_column(key, [record.get(key) for record in records], source.decimal)
        for key in keys
    }
    return source.table(pl.DataFrame(columns), lines if by_line else None)


def parse(source: RawFile) -> tuple[list[int], list[Any]]:
    """The file's JSON documents (at least one), after the line on which each starts."""
    limits.check(
        source.name, "bytes", len(source.content), limits.JSON_BYTES, "Save it as CSV or Parquet."
    )
    text, decoder = source.text().rstrip(), json.JSONDecoder()
    lines: list[int] = []
    documents: list[Any] = []
    line, start, end = 1, 0, 0
    try:
        while end < len(text) or not documents:
            previous, start = start, _BLANK.match(text, end).end()  # type: ignore[union-attr]
            line += text.count("\n", previous, start)
            document, end = decoder.raw_decode(text, start)
            lines.append(line)
            documents.append(document)
    except ValueError as error:
        raise CatalodeError(f"{source.name} is not valid JSON: {error}.") from error
    except RecursionError as error:
        raise CatalodeError(f"{source.name} is nested too deeply to be a table.") from error
    return lines, documents


def _records(source: RawFile, document: Any) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else []
    headers, data = document.get("columns"), document.get("data")
    if isinstance(headers, list) and _all(data, list):
        return _zipped(source, [str(header) for header in headers], data)
    tables = [key for key, value in document.items() if _all(value, dict)]
    if len(tables) == 1 or source.sheet in tables:
        return document[source.sheet if source.sheet in tables else tables[0]]
    if tables:
        fault = f"{source.name} holds several lists ({', '.join(tables)}). Choose one with --sheet."
        raise Unsettled(Doubt(fault, one_of("sheet", tables)))
    values = list(document.values())
    if _all(values, list):
        if len({len(column) for column in values}) > 1:
            raise CatalodeError(f"{source.name}: the lists are not all of one length.")
        return _zipped(source, list(document), list(zip(*values, strict=True)))
    if _all(values, dict):
        if all(key.isdigit() for key in document):
            return values
        index = dict.fromkeys(label for column in values for label in column)
        return [{key: column.get(label) for key, column in document.items()} for label in index]
    return [document] if document else []


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)


def _zipped(source: RawFile, headers: list[str], rows: Any) -> list[dict[str, Any]]:
    if any(len(row) != len(headers) for row in rows):
        raise CatalodeError(f"{source.name}: not every row has {len(headers)} values.")
    return [dict(zip(headers, row, strict=True)) for row in rows]
