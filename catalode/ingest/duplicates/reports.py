"""What the sources report of each record, apart from what curators have made of it.

A record stands for at most one line of each source: its own line, and those set aside as its
duplicates. A record that a curator has deleted goes on standing for them, so that they stay out.
"""

from dataclasses import dataclass

import polars as pl

from catalode.db.edits import CELL
from catalode.db.reader import ReadSession
from catalode.db.tables import CURRENT_SOURCES, RECORD_COLUMNS, records_table
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote
from catalode.validation.derive import as_given

STANDS = """(rev_to IS NULL OR (record_id, rev_to) IN (
    SELECT record_id, coalesce(merged_at, rev_from) FROM _store.deletions WHERE rev_to IS NULL))"""
"""Of a version of a record: it is the current one, or the one that a curator has deleted."""


@dataclass
class Reports:
    """Records with their given fields and `_bounds`, in each form that a line may equal."""

    as_read: pl.DataFrame
    """Each record as its own line gives it."""
    repaired: pl.DataFrame
    """Those with a mended cell, as their line gives them once it is mended."""
    corrected: pl.DataFrame
    """Those that a person has changed, as they are now."""


def said(collection: Collection) -> list[str]:
    """The columns that hold what a line says."""
    return [*collection.given, "_bounds"]


def with_bounds(rows: pl.DataFrame, qualifiers: pl.DataFrame, by: str = "line") -> pl.DataFrame:
    """`rows` with `_bounds`: the ranges and uncertainties of each, as one text."""
    if qualifiers.is_empty():
        return rows.with_columns(_bounds=pl.lit(None, pl.String))
    parts = pl.col("field", "qualifier", "low", "high", "uncertainty")
    text = pl.concat_str(parts.cast(pl.String).fill_null(""), separator=" ")
    bounds = qualifiers.group_by(by).agg(_bounds=text.sort().str.join(";"))
    return rows.drop("_bounds", strict=False).join(bounds, by, "left", maintain_order="left")


def reports(
    reader: ReadSession, collection: Collection, where: str, **frames: pl.DataFrame
) -> Reports:
    """Those of the standing records that meet a condition. `_ended` is null unless deleted."""
    columns = ", ".join(map(quote, [*RECORD_COLUMNS, *collection.columns]))
    rows = reader.frame(
        f"SELECT {columns}, rev_to AS _ended FROM _store.{records_table(collection.name)} "
        f"WHERE {STANDS} AND ({where})",
        **frames,
    )
    now = as_given(collection, rows).sort("record_id")

    of_version = "JOIN _ids r ON r.record_id = x.record_id AND x.rev_to IS NOT DISTINCT FROM _ended"
    ids = now.select("record_id", "_ended", _home="source_id")
    changed = reader.frame(
        f"""SELECT x.record_id, field, as_read, coalesce(source_id IN (
                SELECT source_id FROM _store.sources WHERE kind = 'repair'), false) AS repair
            FROM _store.origins x {of_version} WHERE by_hand OR (source_id <> _home AND ?)""",
        bool(collection.key),
        _ids=ids,
    ).unique(CELL)
    if changed.is_empty():
        return Reports(now, now.clear(), now.clear())
    ids = ids.join(changed, "record_id", "semi")
    qualifiers = reader.frame(f"SELECT x.* FROM _store.qualifiers x {of_version}", _ids=ids)
    corrected = with_bounds(now.join(ids, "record_id", "semi"), qualifiers, "record_id")
    corrected = corrected.select(now.columns)
    repaired = corrected.join(changed.filter("repair"), "record_id", "semi")
    return Reports(
        undone(now, changed), undone(repaired, changed.filter(~pl.col("repair"))), corrected
    )


def resembling(reader: ReadSession, collection: Collection, rows: pl.DataFrame) -> Reports:
    """At least the records that one of `rows` equals. SQL sifts out most of the others."""
    plain = {n: f for n, f in collection.given.items() if n not in collection.fillable}
    texts = [quote(n) for n, f in plain.items() if f.type != "number" and rows[n].count()]
    numbers = [n for n, f in plain.items() if f.type == "number" and not rows[n].has_nulls()]
    hashed = f"hash({', '.join(texts)})"
    conditions = [f"{hashed} IN (SELECT {hashed} FROM _rows)"] if texts else []
    if numbers:
        varied = max(numbers, key=lambda name: rows[name].head(1000).n_unique())
        band = f"floor(1e4 * ln(abs({quote(varied)}) + 1e-300))"
        conditions.append(f"{band} IN (SELECT {band} + unnest([-1, 0, 1]) FROM _rows)")
    changed = "SELECT record_id FROM _store.origins" + " WHERE by_hand" * (not collection.key)
    where = f"{' AND '.join(conditions) or 'true'} OR record_id IN ({changed})"
    return reports(reader, collection, where, _rows=rows.select(list(plain) or "_bounds"))


def lines_of(reader: ReadSession, collection: Collection, of: pl.DataFrame) -> pl.DataFrame:
    """The lines of current sources for which records stand, by `record_id` or by `source_id`.

    One line is the record's `own`. `deleted` says whether a curator has deleted the record.
    """
    by = "record_id" if "record_id" in of else "source_id"
    return reader.frame(
        f"""SELECT *, record_id IN (
                SELECT record_id FROM _store.deletions WHERE rev_to IS NULL) AS deleted
            FROM (
                SELECT record_id, source_id, source_row, _line AS line, true AS own
                FROM _store.{records_table(collection.name)} WHERE {STANDS}
                UNION ALL
                SELECT record_id, source_id, source_row, line, false
                FROM _store.set_aside WHERE rev_to IS NULL AND record_id IS NOT NULL
            ) WHERE {by} IN (FROM _ids) AND source_id IN ({CURRENT_SOURCES})""",
        _ids=of.select(by),
    ).sort("source_id", "line")


def undone(records: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
    """`records` with what their own lines gave in these cells."""
    for (name,), rows in cells.partition_by("field", as_dict=True).items():
        if name in records:
            text, dtype = pl.col("as_read"), records.schema[name]
            value = text == "true" if dtype == pl.Boolean else text.cast(dtype, strict=False)
            earlier = rows.select("record_id", value.alias(name))
            records = records.update(
                earlier, "record_id", include_nulls=True, maintain_order="left"
            )
    return records
