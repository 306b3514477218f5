"""One record in full: each value with its source cell, its findings and its history."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from catalode.db.browse.simulated import is_simulated
from catalode.db.definitions.view_sql import across_collections
from catalode.db.history.values import values_at
from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote
from catalode.util.tabulate import tabulate

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Record:
    record_id: int
    collection: str
    fields: pl.DataFrame
    """Lines of the `provenance` view. Empty once the record has been removed."""
    findings: pl.DataFrame
    history: pl.DataFrame
    values: dict[str, str]
    """Every field as it would be typed, with its range or uncertainty. Empty once removed."""
    rounded: dict[str, str]
    """The same to ten digits, for reading."""
    revision: int
    """The store's, when the record was read. An edit can pass it as `seen`."""
    simulated: bool

    def to_dict(self) -> dict[str, object]:
        parts = {name: getattr(self, name).to_dicts() for name in ("fields", "findings", "history")}
        return {"record_id": self.record_id, "collection": self.collection, **parts}

    def __str__(self) -> str:
        cell = pl.concat_str(
            "file",
            pl.format('sheet "{}"', "sheet"),
            pl.when(pl.col("header").is_not_null()).then(
                pl.format('row {}, column {} "{}"', "source_row", "column_letter", "header")
            ),
            pl.format("page {} at {}", "page", _box()) if "page" in self.fields else pl.lit(None),
            separator=", ",
            ignore_nulls=True,
        )
        fields = self.fields.select(
            "field",
            pl.col("field").replace_strict(self.rounded, default=None).alias("value"),
            "unit",
            pl.col("as_typed").alias("as typed"),
            pl.when(origin="source").then(cell).otherwise("origin").alias("from"),
            "conversion",
        )
        state = ", simulated" * self.simulated if self.fields.height else ", removed"
        parts = {
            f"Record {self.record_id} of {self.collection}{state}": fields,
            "Findings": self.findings,
            "History": self.history,
        }
        return "\n\n".join(
            f"{title}\n{tabulate(rows.columns, rows.rows())}" if rows.height else title
            for title, rows in parts.items()
            if rows.height or title.startswith("Record")
        )


def _box() -> pl.Expr:
    """A cell's left, top, right and bottom edge, in whole points."""
    return (
        pl.col("box").list.eval(pl.element().round().cast(pl.Int64).cast(pl.String)).list.join(" ")
    )


def page_crop(reader: ReadSession, record: Record, field: str | None = None) -> "Image":
    """The part of the page that holds a record's cells, or those of one `field`, marked."""
    from catalode.readers.articles.pdf.crop import marked_crop

    cells = record.fields
    if field is not None:
        reader.collection(record.collection).field(field)
        cells = cells.filter(field=field)
    if "page" not in cells or (cells := cells.drop_nulls("page")).is_empty():
        what = f"{field} of record" if field else "Record"
        raise CatalodeError(f"{what} {record.record_id} comes from no PDF, so has no page to show.")
    source_id, page = (
        cells.group_by("source_id", "page", maintain_order=True).len().top_k(1, by="len").row(0)[:2]
    )
    table = "SELECT x0, top, x1, bottom FROM _store.source_places WHERE source_id = ? AND page = ?"
    file = "SELECT name, sha256 FROM _store.sources WHERE source_id = ? LIMIT 1"
    ((name, sha256),) = reader.rows(file, source_id)
    marked = cells.filter(source_id=source_id, page=page)["box"].to_list()
    return marked_crop(name, reader.file(sha256), page, marked, reader.rows(table, source_id, page))


def find_record(reader: ReadSession, record: int | str) -> tuple[Collection, int]:
    """A current record by its id, or by its key in a collection whose key is one field."""
    found = []
    for name, collection in reader.collections().items():
        for column in [
            "record_id",
            *(collection.key if len(collection.key) == 1 and isinstance(record, str) else []),
        ]:
            sql = f"SELECT record_id FROM {quote(name)} WHERE CAST({quote(column)} AS VARCHAR) = ?"
            found += [(name, record_id) for (record_id,) in reader.rows(sql, str(record))]
    if len(set(found)) != 1:
        ids = " and ".join(str(record_id) for _, record_id in found)
        raise CatalodeError(
            f'"{record}" fits records {ids}: one by id and one by key.'
            if found
            else f'There is no record "{record}". `catalode sql` can find a record_id.'
        )
    return reader.collection(found[0][0]), found[0][1]


def locate(reader: ReadSession, record: int | str) -> tuple[Collection, int]:
    """As `find_record`, but an id may also be that of a record that has been removed."""
    sql = "SELECT collection, record_id FROM record_versions WHERE record_id = ? LIMIT 1"
    if (
        str(record).isdecimal()
        and len(str(record)) < 19
        and (found := reader.rows(sql, int(record)))
    ):
        return reader.collection(found[0][0]), found[0][1]
    return find_record(reader, record)


def history_of(reader: ReadSession, record_id: int) -> pl.DataFrame:
    changes = _lines_of(reader, "changes", *locate(reader, record_id))
    return reader.frame(
        "SELECT revision, time_utc, who, action, change, field, before, after, why "
        f"FROM {changes} JOIN revisions USING (revision) ORDER BY revision, field"
    )


def _lines_of(reader: ReadSession, view: str, collection: Collection, record_id: int) -> str:
    """One record's lines of a view. Planning it for every collection would take far longer."""
    own = f"WHERE record_id = {record_id:d}"
    parts = (f"{n} AS (FROM ({sql}) {own})" for n, sql in across_collections([collection]).items())
    return f"(WITH {', '.join(parts)} FROM ({reader.views()[view]}\n) {own})"


def concerns(name: str) -> pl.Expr:
    """The lines of a history that tell of this field, or of the whole record."""
    return pl.col("field").is_null() | pl.col("field").is_in([name, f"{name} qualifier"])


def show(reader: ReadSession, record: int | str) -> Record:
    collection, record_id = locate(reader, record)
    units = pl.DataFrame(
        [(name, field.unit, field.type == "number") for name, field in collection.columns.items()],
        {"field": pl.String, "unit": pl.String, "number": pl.Boolean},
        orient="row",
    )
    fields = reader.frame(
        "SELECT * EXCLUDE (collection, record_id) "
        f"FROM {_lines_of(reader, 'provenance', collection, record_id)} "
        "WHERE value IS NOT NULL OR as_typed IS NOT NULL OR qualifier IS NOT NULL "
        "OR origin = 'curated'"
    )
    findings = reader.frame(
        "SELECT finding_id, severity, field, message, waived FROM findings WHERE record_id = ? "
        "ORDER BY 1",
        record_id,
    )
    revision = reader.latest
    return Record(
        record_id,
        collection.name,
        units.join(fields, "field", maintain_order="left"),
        findings,
        history_of(reader, record_id),
        values_at(reader, collection, record_id, revision),
        values_at(reader, collection, record_id, revision, digits=10),
        revision,
        is_simulated(reader, collection, record_id),
    )
