"""What there is to choose before a file is measured, and among which records to look afterwards."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError
from catalode.instruments.attaching import SAMPLE
from catalode.instruments.formats import read_content
from catalode.instruments.kinds.by_name import kind_named
from catalode.instruments.recognise import LAMP
from catalode.instruments.samples import read_samples
from catalode.instruments.settings import Settings
from catalode.readers import load
from catalode.readers.tables import workbook
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote

_RECORDS = pl.Schema(
    {
        "record_id": pl.Int64(),
        "collection": pl.String(),
        "record": pl.String(),
        "named": pl.Boolean(),
    }
)
_DESCRIBING = 4
"""How many of a record's texts, and of its conditions, are given to tell it by."""


@dataclass(frozen=True)
class Outline:
    settings: tuple[str, ...]
    """Those of `Store.measure` that this kind takes, besides the ones for reading any file."""
    roles: tuple[str, ...]
    sheets: list[str]
    columns: list[str]
    samples: list[str]
    """Empty unless the file holds several."""


def outline(name: str, path: Path, settings: Settings) -> Outline:
    """What cannot be read with these settings stays empty."""
    kind, file = None if name == LAMP else kind_named(name), load(path)
    sheets, columns, samples = [], [], []
    with suppress(CatalodeError):
        sheets = workbook.sheet_names(*file) if workbook.accepts(*file) else []
        columns = read_content(*file, settings)[0].table.frame.columns
        read = read_samples(kind, path, replace(settings, sample=None)) if kind else []
        samples = [it.part for it in read if it.part and read[1:]]
    takes, roles = (kind.settings, kind.roles) if kind else ((), ())
    return Outline(takes, roles, sheets, columns, samples)


def takers(reader: ReadSession, values: Iterable[str]) -> dict[str, Collection]:
    """The collections that have a field for any of the values."""
    names = set(values)
    return {name: it for name, it in reader.collections().items() if names & it.given.keys()}


def find_records(
    reader: ReadSession, collections: Iterable[Collection], text: str, most: int
) -> pl.DataFrame:
    found = [_RECORDS.to_frame(), *(_matches(reader, it, text.strip(), most) for it in collections)]
    return pl.concat(found).sort("named", descending=True, maintain_order=True).head(most)


def _matches(reader: ReadSession, collection: Collection, text: str, most: int) -> pl.DataFrame:
    """Each word must be in one of a record's texts, unless the whole is its id."""
    fields, words = collection.given, text.lower().split()
    key = collection.key if len(collection.key) == 1 else []
    names = [name for name in (*key, SAMPLE) if name in fields]
    texts = [name for name, field in fields.items() if field.type not in ("number", "boolean")]
    told = dict.fromkeys([*names, *collection.key, *texts, *collection.with_role("condition")])
    cells = [f"CAST({quote(name)} AS VARCHAR)" for name in told]
    named = ", ".join(f"lower(CAST({quote(name)} AS VARCHAR))" for name in ["record_id", *names])
    searched = ", ".join(["''", *(quote(it) for it in dict.fromkeys([*names, *texts]))])
    has = [f"contains(lower(concat_ws(' ', {searched})), ${at})" for at in range(2, len(words) + 2)]
    found = reader.frame(
        f"""SELECT record_id, [{", ".join(cells) or "''"}] AS cells,
                   coalesce(lower($1) IN ({named}), false) AS named
            FROM {quote(collection.name)} WHERE named OR ({" AND ".join(has) or "true"})
            ORDER BY named DESC, record_id LIMIT {int(most)}""",
        text,
        *words,
    )

    def described(row: list[str | None]) -> str:
        filled = {name: cell[:60] for name, cell in zip(told, row, strict=False) if cell}
        said = dict.fromkeys(cell for name, cell in filled.items() if name in (*names, *texts))
        values = [f"{name} {cell}" for name, cell in filled.items() if name not in (*names, *texts)]
        return ", ".join([*list(said)[:_DESCRIBING], *values[:_DESCRIBING]])

    rows = [(it, collection.name, described(row), is_named) for it, row, is_named in found.rows()]
    return pl.DataFrame(rows, _RECORDS, orient="row")
