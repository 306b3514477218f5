"""A zip, a tar or a folder that holds one table."""

from __future__ import annotations

from dataclasses import replace

from catalode.errors import CatalodeError
from catalode.readers import archives, dispatch
from catalode.readers.raw_file import RawFile
from catalode.readers.table import Table

_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".parquet", ".bib")


def accepts(name: str, content: bytes) -> bool:
    packed = archives.is_zip(content) or archives.is_tar(content)
    return packed and not name.lower().endswith(_TABLES)


def read(source: RawFile) -> Table:
    files = archives.unpack(source.name, source.content, lambda p: p.lower().endswith(_TABLES))
    if not files:
        raise CatalodeError(f"{source.name} holds no table and no structure that can be read.")
    if len(files) > 1:
        raise CatalodeError(
            f"{source.name} holds {len(files)} tables, and only one can be read from an archive "
            "or a folder. Give the files themselves."
        )
    name, content = files.popitem()
    return dispatch(replace(source, name=name, content=content))
