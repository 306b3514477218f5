"""Telling the lines that the store already has from those that are new."""

import polars as pl

from catalode.db.reader import ReadSession
from catalode.db.tables import records_table
from catalode.ingest.sources import StoredSource
from catalode.util.sql_sandbox import quote

DELETED = "deleted by a curator"


def with_bounds(kept: StoredSource, values: pl.DataFrame) -> pl.DataFrame:
    """`values` with `_bounds`: what else, beside its values, a line says."""
    said = pl.concat_str(pl.all().exclude("line").cast(pl.String).fill_null(""), separator=" ")
    bounds = kept.reading.batch.qualifiers.group_by("line").agg(_bounds=said.sort().str.join(";"))
    if bounds.is_empty():
        return values.with_columns(_bounds=pl.lit(None, pl.String))
    return values.join(bounds, "line", "left", maintain_order="left")


def twins_of(reader: ReadSession, kept: StoredSource, values: pl.DataFrame) -> pl.DataFrame:
    """Lines that another source has already given, each with its record.

    Equal lines pair off with equal records one to one, so that replicates within a file stay.
    Past versions count too, and so do those from before a source was replaced: a row that a
    curator corrected or deleted does not come back.
    """
    collection = kept.reading.collection
    table = f"_store.{records_table(collection.name)}"
    others = "SELECT source_id FROM sources WHERE source_id <> $1 AND collection = $2"
    if values.is_empty() or not reader.rows(others, kept.source_id, collection.name):
        return pl.DataFrame(schema={"line": pl.Int64, "record_id": pl.Int64})
    names = [*collection.given, "_bounds"]
    columns = ", ".join(map(quote, names))
    same = " AND ".join(f"n.{name} IS NOT DISTINCT FROM o.{name}" for name in map(quote, names))
    return reader.frame(
        f"""WITH _old AS (
                SELECT DISTINCT record_id, {columns} FROM {table} o
                WHERE hash({columns}) IN (SELECT hash({columns}) FROM _new)
                  AND source_id IN ({others} UNION SELECT replaces FROM _store.sources)
                  AND record_id IN (
                      SELECT record_id FROM {table} WHERE source_id IN ({others})
                      UNION ALL
                      SELECT record_id FROM _store.set_aside
                      WHERE source_id IN ({others}) AND cause = $3 AND rev_to IS NULL
                  )
            )
            SELECT n.line, o.record_id
            FROM (
                SELECT *, row_number() OVER (PARTITION BY {columns} ORDER BY line) AS _n FROM _new
                WHERE hash({columns}) IN (SELECT hash({columns}) FROM _old)
            ) n
            JOIN (
                SELECT *, row_number() OVER (PARTITION BY {columns} ORDER BY record_id) AS _n
                    FROM _old
            ) o ON n._n = o._n AND {same}""",
        *(kept.source_id, collection.name, DELETED),
        _new=values.select("line", *names),
    )
