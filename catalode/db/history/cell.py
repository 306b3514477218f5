"""One value of one record: where it came from, and what has been done to it."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

from catalode.db.history.provenance import Record, concerns
from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError
from catalode.readers.table import CELL_SEPARATOR
from catalode.schema.collection import Collection
from catalode.schema.field import Field
from catalode.validation.derive import inputs_of

_MOST_AROUND = 1_000


@dataclass(frozen=True)
class SourceRows:
    """Some rows of a source as they were typed. The cells of private columns are blank."""

    source_id: int
    file: str
    sheet: str | None
    row: int
    """The one that was asked for, numbered as a spreadsheet shows it."""
    headers: dict[str, str]
    """By the column's letter."""
    cells: dict[int, list[str]]
    """By row."""

    @property
    def place(self) -> str:
        return ", ".join(filter(None, [self.file, self.sheet, f"row {self.row}"]))


@dataclass(frozen=True)
class Origin:
    """The cells of one row of a source that gave a value."""

    rows: SourceRows
    letters: list[str]
    """Of their columns. There is none for a constant, or for the result of a fit."""
    conversion: str | None
    page: int | None
    """In a PDF, whose crop `Store.crop` draws."""


@dataclass(frozen=True)
class Cell:
    record: Record
    name: str
    field: Field
    settable: bool
    """Whether a curator may set it. A field that is always derived follows its inputs."""
    origin: Literal["source", "curated", "derived"] | None
    sources: list[Origin]
    """Of a curated value, the cells that it overrules."""
    derivation: str | None
    """Of a derived value: its SQL, or the name of its function."""
    inputs: list[str]
    """The fields that it was derived from."""
    findings: pl.DataFrame
    history: pl.DataFrame
    """The record's arrival and removal, and each change of this field."""

    @property
    def value(self) -> str:
        return self.record.values.get(self.name, "")


def source_rows(reader: ReadSession, source_id: int, row: int, around: int) -> SourceRows:
    found = reader.rows("SELECT name, sheet FROM _store.sources WHERE source_id = ?", source_id)
    if not found:
        raise CatalodeError(f"There is no source {source_id}. `catalode sources` lists them.")
    if not 0 <= around <= _MOST_AROUND:
        raise CatalodeError(f"Ask for 0 to {_MOST_AROUND:,} rows on each side.")
    headers = reader.rows(
        "SELECT letter, header FROM _store.source_columns WHERE source_id = ? ORDER BY ordinal",
        source_id,
    )
    rows = reader.rows(
        "SELECT source_row, cells FROM _store.source_rows "
        "WHERE source_id = ? AND source_row BETWEEN ? AND ? ORDER BY 1",
        *(source_id, row - around, row + around),
    )
    blanks = [""] * len(headers)
    cells = {at: [*text.split(CELL_SEPARATOR), *blanks][: len(headers)] for at, text in rows}
    file, sheet = found[0]
    return SourceRows(source_id, file, sheet, row, dict(headers), cells)


def cell_of(reader: ReadSession, record: Record, name: str, around: int) -> Cell:
    collection = reader.collection(record.collection)
    field, lines = collection.field(name), record.fields.filter(field=name)
    origin = lines["origin"][0] if lines.height else None
    sources = [
        Origin(
            source_rows(reader, source_id, row, around),
            part["column_letter"].drop_nulls().to_list(),
            part["conversion"][0],
            part["page"].drop_nulls().first() if "page" in part else None,  # type: ignore[arg-type]
        )
        for (source_id, row), part in lines.drop_nulls("source_id")
        .partition_by("source_id", "source_row", as_dict=True)
        .items()
    ]
    if origin == "curated":
        sources = _overruled(reader, record.record_id, name, around)
    settable = name in collection.given
    derived = origin == "derived" or not settable
    return Cell(
        record,
        name,
        field,
        settable,
        "derived" if derived else origin,
        sources,
        *(_derivation(collection, name) if derived else (None, [])),
        record.findings.filter(field=name),
        record.history.filter(concerns(name)),
    )


def _overruled(reader: ReadSession, record_id: int, name: str, around: int) -> list[Origin]:
    """The cell that last gave the field, or else the field's cell in the record's own row."""
    found = reader.rows(
        """SELECT source_id, source_row, list(letter ORDER BY c.position), first(conversion)
           FROM (
               SELECT source_id, source_row, position, rev_from AS since FROM _store.origins
               WHERE record_id = $1 AND field = $2 AND source_id IS NOT NULL
               UNION ALL
               SELECT source_id, source_row, NULL, 0 FROM record_versions
               WHERE record_id = $1 AND rev_to IS NULL
               ORDER BY since DESC LIMIT 1
           ) o
           JOIN _store.column_uses u USING (source_id)
           JOIN _store.source_columns c USING (source_id)
           WHERE u.field = $2 AND u.rev_to IS NULL AND c.position = u.position
             AND c.position = coalesce(o.position, u.position)
           GROUP BY ALL""",
        *(record_id, name),
    )
    return [
        Origin(source_rows(reader, source_id, row, around), letters, conversion, None)
        for source_id, row, letters, conversion in found
    ]


def _derivation(collection: Collection, name: str) -> tuple[str | None, list[str]]:
    """Several steps may each fill a field where those before them could not."""
    steps = [step for step in collection.steps if name in step.fields]
    inputs = dict.fromkeys(it for step in steps for it in inputs_of(step, collection))
    how = "\nor else\n".join(str(step.sql or step.function).strip() for step in steps)
    return how or None, [it for it in inputs if it != name]
