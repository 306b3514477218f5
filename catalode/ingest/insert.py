"""Deciding each line's fate: a new record, part of a stored one, a duplicate, or quarantine."""

import polars as pl

from catalode.db.edits import add_findings
from catalode.db.reader import ReadSession
from catalode.db.retractions import retraction_errors
from catalode.db.tables import records_table
from catalode.db.transaction import Transaction
from catalode.ingest.duplicates.reports import with_bounds
from catalode.ingest.duplicates.twins import note_duplicates, twins_of
from catalode.ingest.merge_by_key import merge, records_by_key, with_repeats_named
from catalode.ingest.sources import StoredSource
from catalode.validation.checks import validate

_SAME_FINDING = ["line", "field", "cause"]


def land(tx: Transaction, kept: StoredSource, only: pl.DataFrame | None = None) -> pl.DataFrame:
    """Land a source's lines, or `only` some. Gives the line and record_id of those stored."""
    reading, collection = kept.reading, kept.reading.collection
    if only is not None and only.is_empty():
        return only.select("line", record_id="line")
    lookups = tx.lookups(collection)
    values = with_repeats_named(collection, reading.batch.values, lookups)
    values = values if only is None else values.join(only, "line", "semi", maintain_order="left")
    values, checked = validate(collection, values, lookups, reading.explained)
    checked = pl.concat([checked, retraction_errors(tx, collection, values)])
    values = with_bounds(values, reading.batch.qualifiers)
    findings = _with_waivers(tx, kept, values, checked)
    errors = findings.filter(pl.col("waived").is_null(), severity="error")

    # A line that repeats a record is a duplicate, whatever the checks now find in that record.
    new = _without(values, errors.filter(stage="cell"))
    if collection.key:
        new = _without(new, records_by_key(tx, collection, new))
    twins = twins_of(tx, kept, new)
    new = _without(_without(new, twins), errors)
    if collection.key:
        unkeyed = pl.any_horizontal(pl.col(collection.key).is_null())
        new = new.filter(unkeyed | pl.struct(collection.key).is_first_distinct())
    stored = _insert(tx, kept, new, findings)

    rest = _without(_without(values, stored), twins)
    if collection.key and rest.height:
        # Such a line need not be a whole record, so only its cells can hold it back.
        readable = _without(rest, errors.filter(stage="cell"))
        joining = records_by_key(tx, collection, readable)
        merged, repeats, refusals = merge(tx, kept, joining)
        findings = pl.concat([_without(findings, joining), refusals], how="diagonal")
        stored, twins = pl.concat([stored, merged]), pl.concat([twins, repeats])
        rest = _without(_without(rest, merged), repeats)

    if twins.height:
        rows = values.select("line", "source_row", source_id=pl.lit(kept.source_id, pl.Int64))
        note_duplicates(tx, rows.join(twins, "line", maintain_order="left"))
    _quarantine(tx, kept, rest, findings)
    return stored


def land_again(tx: Transaction, kept: StoredSource, lines: pl.DataFrame) -> pl.DataFrame:
    """Land lines that were set aside."""
    lines = lines.join(kept.reading.batch.values, "line", "semi")
    tx.retire("set_aside", lines.select("line", source_id=pl.lit(kept.source_id)))
    return land(tx, kept, lines.select("line"))


def quarantined(
    reader: ReadSession, source_id: int | None = None, collection: str | None = None
) -> pl.DataFrame:
    return reader.frame(
        """SELECT source_id, source_row, line FROM _store.set_aside JOIN sources USING (source_id)
           WHERE fate = 'quarantined' AND rev_to IS NULL
             AND source_id = coalesce(?, source_id) AND collection = coalesce(?, collection)
           ORDER BY ALL""",
        *(source_id, collection),
    )


def _without(rows: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    return rows if lines.is_empty() else rows.filter(~pl.col("line").is_in(lines["line"].implode()))


def _within(rows: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    """Few rows among many lines: only the lines that they name are looked up."""
    named = lines["line"].filter(lines["line"].is_in(rows["line"].implode()))
    return rows.filter(pl.col("line").is_in(named.implode()))


def _with_waivers(
    tx: Transaction, kept: StoredSource, values: pl.DataFrame, checked: pl.DataFrame
) -> pl.DataFrame:
    """The findings of these lines. Those of an earlier attempt go, and their waivers carry over."""
    earlier = tx.frame(
        "SELECT finding_id, line, field, cause, waived FROM _store.findings "
        "WHERE source_id = ? AND record_id IS NULL AND rev_to IS NULL",
        kept.source_id,
    )
    earlier = _within(earlier, values)
    tx.retire("findings", earlier.select("finding_id"))
    read = _within(kept.reading.batch.findings, values)
    found = pl.concat(
        [read.with_columns(stage=pl.lit("cell")), checked.with_columns(stage=pl.lit("check"))]
    )
    waivers = earlier.drop_nulls("waived").unique(_SAME_FINDING).drop("finding_id")
    return found.join(waivers, _SAME_FINDING, "left", nulls_equal=True, maintain_order="left")


def _insert(
    tx: Transaction, kept: StoredSource, new: pl.DataFrame, findings: pl.DataFrame
) -> pl.DataFrame:
    batch, collection = kept.reading.batch, kept.reading.collection
    new = new.with_columns(tx.new_ids("record_id", new.height))
    filled = [column.name for column in new if column.null_count() < new.height]
    tx.add(
        records_table(collection.name),
        new.select(filled).rename({"line": "_line"}, strict=False),
        source_id=kept.source_id,
    )
    ids = new.select("line", "record_id")
    tx.add("qualifiers", batch.qualifiers.join(ids, "line").drop("line"))
    tx.add("origins", batch.origins.join(ids, "line").drop("line"), source_id=kept.source_id)
    _note(tx, kept, findings.join(ids, "line", maintain_order="left"))
    return ids


def _quarantine(
    tx: Transaction, kept: StoredSource, lines: pl.DataFrame, findings: pl.DataFrame
) -> None:
    findings = _within(findings, lines)
    causes = findings.filter(severity="error").group_by("line").agg(pl.col("cause").first())
    rows = lines.select("line", "source_row").join(causes, "line", "left")
    tx.add("set_aside", rows, source_id=kept.source_id, fate="quarantined")
    _note(tx, kept, findings)


def _note(tx: Transaction, kept: StoredSource, findings: pl.DataFrame) -> None:
    if findings.height:
        placed = kept.reading.placed(findings).sort("line", maintain_order=True)
        add_findings(tx, kept.reading.collection, placed.with_columns(source_id=kept.source_id))
