"""An export as a faithful copy: what it says beside the values, and reading that back.

`catalode_qualifiers` holds a record's ranges, bounds and uncertainties. `catalode_computed` names
the fields that no source gave, which are computed afresh, and so go on following their inputs.
`catalode_units` states the units that the fields' names do not.
"""

from dataclasses import replace

import polars as pl

from catalode.db.edits import attached_to, stored
from catalode.db.reader import ReadSession
from catalode.db.tables import records_table
from catalode.ingest.duplicates.likeness import GROUP, alike, close
from catalode.ingest.duplicates.reports import STANDS, with_bounds
from catalode.mapping.headers.meaning import stated_unit
from catalode.mapping.headers.recognise_layout import is_export
from catalode.mapping.parsed_file import ParsedFile
from catalode.readers.exported_units import UNITS_COLUMN, units_text
from catalode.schema.collection import Collection
from catalode.schema.units.convert import Conversion, conversion, convertible
from catalode.util.progress import note
from catalode.util.sql_sandbox import quote
from catalode.validation.batch import FINDINGS, QUALIFIERS
from catalode.validation.derive import COMPUTED, derive
from catalode.validation.sql_expressions import Lookups

COMPUTED_COLUMN, QUALIFIERS_COLUMN = "catalode_computed", "catalode_qualifiers"
_NUMBER = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_QUALIFIER = (
    rf"^(?<field>\w+): ?(?:(?<low>{_NUMBER}) to (?<high>{_NUMBER})|(?<sign>[<>]=?) ?"
    rf"(?<limit>{_NUMBER})|(?<about>~))? ?(?:(?:±|\+/-) ?(?<uncertainty>{_NUMBER}))?$"
)
_TYPED_DIGITS = 9


def with_annotations(reader: ReadSession, rows: pl.DataFrame) -> pl.DataFrame:
    """Rows of a view with those columns, if each row is a record with all its given fields."""
    if rows.is_empty() or not {"record_id", "source_row"} <= set(rows.columns):
        return rows
    ids = rows["record_id"]
    if ids.dtype != pl.Int64 or not ids.is_unique().all() or "rev_from" in rows:
        return rows
    owner = "SELECT collection FROM record_versions WHERE record_id = ? LIMIT 1"
    collection = reader.collections().get(reader.value(owner, ids[0]))
    if collection is None or not set(collection.given) <= set(rows.columns):
        return rows
    filled = "SELECT DISTINCT collection FROM sources WHERE kind <> 'seed' AND collection IN ?"
    for (lookup,) in reader.rows(filled, collection.lookups) if collection.lookups else ():
        note(f"Some fields are computed from {lookup}. For another store, export that as well.")
    extras = []
    if collection.fillable:
        names = pl.col(COMPUTED).str.strip_chars(",").str.replace_all(",", ", ")
        records = stored(reader, collection, rows)
        extras.append(records.select("record_id", names.alias(COMPUTED_COLUMN)))
    if (qualifiers := attached_to(reader, "qualifiers", rows)).height:
        low, high, uncertainty = (pl.col(n).cast(pl.String) for n in ("low", "high", "uncertainty"))
        limits = pl.concat_str("qualifier", low, high, ignore_nulls=True).replace("", None)
        limits = pl.when(qualifier="range").then(low + " to " + high).otherwise(limits)
        words = (pl.col("field") + ":", limits, "± " + uncertainty)
        text = pl.concat_str(words, separator=" ", ignore_nulls=True).sort().str.join("; ")
        extras.append(qualifiers.group_by("record_id").agg(text.alias(QUALIFIERS_COLUMN)))
    for extra in extras:
        rows = rows.join(extra, "record_id", "left", maintain_order="left")
    units = units_text(collection)
    return rows.with_columns(pl.lit(units).alias(UNITS_COLUMN)) if units else rows


def read_back(reader: ReadSession, reading: ParsedFile) -> ParsedFile:
    """The reading of an export with its qualifiers, and without the values that were computed."""
    if not is_export(reading.table):
        return reading
    collection, batch = reading.collection, reading.batch
    qualifiers, unread = _qualifiers(_column(reading, QUALIFIERS_COLUMN))
    qualifiers = _as_their_columns(reading, qualifiers)
    values, findings = batch.values, [batch.findings, unread]
    if fields := [name for name in collection.fillable if name in values]:
        lookups = reader.lookups(collection)
        if COMPUTED_COLUMN in reading.table.frame:
            marks = _column(reading, COMPUTED_COLUMN)["text"]
            values, edited = _without_marked(collection, values, lookups, fields, marks)
            findings.append(edited)
        else:
            values = _without_implied(collection, values, lookups, fields)
    qualifiers = pl.concat([batch.qualifiers, qualifiers]).unique(["line", "field"], keep="first")
    # A value that has been typed in the place of a range overrules the range.
    for name in set(qualifiers["field"]) & set(values.columns):
        typed = values.filter(pl.col(name).is_not_null())["line"].implode()
        limited = pl.col("low").is_not_null() | pl.col("high").is_not_null()
        qualifiers = qualifiers.remove(limited, pl.col("line").is_in(typed), field=name)
    batch = replace(
        batch, qualifiers=qualifiers.sort("line", "field"), findings=pl.concat(findings)
    )
    return replace(reading, batch=replace(batch, values=values))


def exported_ids(reading: ParsedFile) -> pl.DataFrame:
    """The line and record_id of an export's rows."""
    if not is_export(reading.table):
        return pl.DataFrame(schema={"line": pl.Int64, "record_id": pl.Int64})
    number = pl.col("text").cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)
    return _column(reading, "record_id").select("line", record_id=number).drop_nulls()


def own_records(
    reader: ReadSession, reading: ParsedFile, values: pl.DataFrame, ever: bool = False
) -> pl.DataFrame:
    """The line and record_id of the rows that this very store exported, at whatever revision.

    A record counts as it has been since its present source gave it, or as it has `ever` been.
    """
    ids = exported_ids(reading)
    if ids.is_empty():
        return ids
    table, names = records_table(reading.collection.name), ["record_id", *reading.collection.given]
    present = f"""(record_id, source_id) IN (
        SELECT record_id, source_id FROM _store.{table} WHERE {STANDS})"""
    versions = reader.frame(
        f"SELECT {', '.join(map(quote, names))}, _bounds FROM _store.{table} "
        f"WHERE record_id IN (SELECT record_id FROM _ids) AND {'true' if ever else present}",
        _ids=ids,
    )
    lines = with_bounds(values.join(ids, "line"), reading.batch.qualifiers)
    bounded = lines.drop_nulls("_bounds")["record_id"].implode()
    # An export that has no qualifiers says nothing of those of its record.
    bounds = pl.when(pl.col("record_id").is_in(bounded)).then("_bounds")
    names = [*names, "_bounds"]
    sides = [lines.select(*names, "line", _side=0), versions.with_columns(bounds, _side=1)]
    rows = alike(pl.concat(sides, how="diagonal"), names, "_side")
    return rows.filter(_side=0).unique(GROUP).unique("record_id").select("line", "record_id")


def _column(reading: ParsedFile, header: str) -> pl.DataFrame:
    """Each line with its `text` in a column of the file."""
    frame = reading.table.frame
    text = frame[header].cast(pl.String) if header in frame else pl.lit(None, pl.String)
    cells = reading.table.rows.cast(pl.Int64).to_frame("source_row").with_columns(text=text)
    lines = reading.batch.values.select("line", "source_row")
    return lines.join(cells, "source_row", "left", maintain_order="left").drop("source_row")


def _qualifiers(cells: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """What the cells say, and an error for each entry that cannot be read."""
    entries = cells.drop_nulls().with_columns(pl.col("text").str.split(";")).explode("text")
    text = pl.col("text").str.strip_chars()
    parts = entries.with_columns(text.str.extract_groups(_QUALIFIER).struct.unnest())
    unread = parts.filter(pl.col("field").is_null()).select(
        "line",
        field=None,
        severity=pl.lit("error"),
        cause=pl.lit("unreadable qualifier"),
        message=pl.format('Write "{}" as "field: 3 to 5", "field: <2" or "field: ± 0.1".', text),
    )

    def end(name: str, sign: str) -> pl.Expr:
        return pl.coalesce(name, pl.when(pl.col("sign").str.starts_with(sign)).then("limit"))

    read = parts.filter(pl.col("field").is_not_null()).select(
        "line",
        "field",
        qualifier=pl.coalesce("sign", "about", pl.when(pl.col("low") != "").then(pl.lit("range"))),
        low=end("low", ">"),
        high=end("high", "<"),
        uncertainty="uncertainty",
    )
    return read.cast(QUALIFIERS), unread.cast(FINDINGS)


def _as_their_columns(reading: ParsedFile, qualifiers: pl.DataFrame) -> pl.DataFrame:
    """A qualifier names a column, and is in its unit. The field may since have got other ones."""
    given, columns = reading.collection.given, {it.header: it for it in reading.table.columns}
    filled = {it.column: name for name, it in reading.mapping.fields.items() if it.column}
    parts = [qualifiers.clear()]
    for (header,), rows in qualifiers.partition_by("field", as_dict=True).items():
        if (name := filled.get(header, header)) not in given:
            continue
        field, convert = given[name], Conversion()
        if field.unit and header in filled and header in columns:
            unit = reading.mapping.fields[name].unit or stated_unit(columns[header], name, field)
            if unit and unit != field.unit and convertible(unit, field.unit):
                convert = conversion(unit, field.unit)
        if convert != Conversion():
            ways = {"low": convert, "high": convert, "uncertainty": convert.of_differences}
            rows = rows.with_columns(
                pl.Series(n, way(rows[n].to_numpy()), nan_to_null=True) for n, way in ways.items()
            )
        parts.append(rows.with_columns(field=pl.lit(name)))
    return pl.concat(parts)


def _without_marked(
    collection: Collection,
    values: pl.DataFrame,
    lookups: Lookups,
    fields: list[str],
    marks: pl.Series,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A value that this store cannot compute stays. One that comes out otherwise gets a finding."""
    marked = {name: marks.str.contains(rf"\b{name}\b").fill_null(False) for name in fields}
    emptied = values.with_columns(values[name].set(marked[name], None) for name in fields)
    again = derive(collection, emptied, lookups)[0]
    edited = (
        values.filter(marked[n] & again[n].is_not_null() & ~_same(values[n], again[n])).select(
            "line",
            field=pl.lit(n),
            severity=pl.lit("warning"),
            cause=pl.lit("computed value differs"),
            message=pl.lit(
                f"{n} is computed from other fields, and comes out otherwise here. "
                f"To keep the file's value, take {n} out of {COMPUTED_COLUMN}."
            ),
        )
        for n in fields
    )
    kept = (values[name].set(marked[name] & again[name].is_not_null(), None) for name in fields)
    return values.with_columns(kept), pl.concat(edited)


def _without_implied(
    collection: Collection, values: pl.DataFrame, lookups: Lookups, fields: list[str]
) -> pl.DataFrame:
    """Where a file has no marks, as from `sql --out`, a value that the others give was computed.

    Of values that give each other, the one with more digits than anyone types goes first.
    """
    whole = derive(collection, values, lookups)[0]
    order = [name for step in reversed(collection.steps) for name in step.fields if name in fields]
    for only_long in (True, False):
        for name in dict.fromkeys(order):
            tried = values[name].is_not_null()
            if only_long:
                cells = values[name]
                short = cells.round_sig_figs(_TYPED_DIGITS) if cells.dtype.is_float() else cells
                tried &= cells.ne_missing(short)
            if tried.any():
                emptied = values.with_columns(values[name].set(tried, None))
                again = derive(collection, emptied, lookups)[0]
                same = pl.select(pl.all_horizontal(_same(whole[n], again[n]) for n in fields))
                values = values.with_columns(values[name].set(tried & same.to_series(), None))
    return values


def _same(one: pl.Series, other: pl.Series) -> pl.Series:
    if not one.dtype.is_float():
        return one.eq_missing(other)
    both = pl.DataFrame({"one": one, "other": other})
    near = close(pl.col("one"), pl.col("other")) | ((pl.col("one") - pl.col("other")).abs() < 1e-12)
    return both.select(near.fill_null(False)).to_series()
