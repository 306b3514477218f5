"""From a table and its mapping to a batch: typed values in each field's own unit."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from catalode.errors import nearest, unknown
from catalode.mapping.cells.result import ColumnFault, findings
from catalode.mapping.field_values import Sourced, read_source
from catalode.mapping.from_reader import as_findings, file_notices, with_stated
from catalode.mapping.headers.match_columns import choose_mapping, complete, complete_mapping
from catalode.mapping.headers.recognise_layout import Needed, columns_read, is_needed, may_be_absent
from catalode.mapping.mapped_table import Sheet
from catalode.readers.doubts import Doubt, Unsettled
from catalode.readers.table import Table
from catalode.schema.collection import Collection
from catalode.schema.mapping import FieldSource, Mapping
from catalode.validation.batch import ORIGINS, Batch, ColumnUse

CURATED = "curated"
"""The name of the mapping that reads a statement's values, where NULL is one too."""

__all__ = ["check_mapping", "choose_mapping", "complete_mapping", "normalise"]


def normalise(
    table: Table, collection: Collection, mapping: Mapping, needed: Needed = None
) -> Batch:
    """Read every mapped field, or only the `needed` ones.

    A bad cell becomes a finding. What is wrong with the file as a whole raises one
    `CatalodeError` that lists every such fault.
    """
    tried = attempt(table, collection, mapping, needed)
    if tried.doubts:
        raise Unsettled(*tried.doubts)
    return tried.batch


class Attempt(NamedTuple):
    batch: Batch
    """Of the fields that could be read."""
    doubts: list[Doubt]
    of_columns: list[str]
    """Those of the batch's notices that say which columns were read."""


def attempt(
    table: Table, collection: Collection, mapping: Mapping, needed: Needed = None
) -> Attempt:
    """As `normalise`, but a column's fault costs only that column."""
    check_mapping(mapping, collection)
    completion = complete(table, collection, mapping, needed)
    mapping, faults = with_stated(completion.mapping, table, collection), completion.faults
    of_columns = completion.notices
    notices = [*of_columns, *file_notices(table)]
    if table.context or (mapping.article and mapping.article.accept):
        from catalode.mapping.offered_conditions import with_conditions

        mapping, offered = with_conditions(table, collection, mapping)
        notices += offered
    sheet = Sheet(table, mapping)
    results: dict[str, Sourced] = {}
    for rule in mapping.skip:
        with _collected(faults, sheet):
            holds = sheet.condition(rule.when, "a skip condition", fill_down=False)
            sheet.skip(sheet.take(holds), rule.why)
    if wide := mapping.unpivot:
        from catalode.mapping.wide.unpivot import unpivot

        with _collected(faults, sheet):
            results |= unpivot(sheet, collection, wide, is_needed(collection, wide.value, needed))
    for name, source in mapping.fields.items():
        if not is_needed(collection, name, needed):
            continue
        if may_be_absent(collection, name, needed) and (absent := _absent_column(sheet, source)):
            notices.append(f'There is no column "{absent}", so {name} is left empty.')
            continue
        with _collected(faults, sheet, source.column):
            results[name] = read_source(sheet, collection, name, source)
    batch = _batch(sheet, collection, results, notices)
    every_row_counts = needed is not None or mapping.rules == 1 or mapping.name == CURATED
    batch = batch if every_row_counts or wide else _without_empty_lines(batch)
    return Attempt(batch, faults, of_columns)


def check_mapping(mapping: Mapping, collection: Collection) -> None:
    """Refuse a mapping that does not fit the collection's fields."""
    faults = []
    wide = [mapping.unpivot.header, mapping.unpivot.value] if mapping.unpivot else []
    for name in [*mapping.fields, *wide]:
        source = mapping.fields.get(name)
        if name not in collection.columns:
            faults.append(str(unknown(f"{collection.name} field", name, collection.given)))
        elif name not in collection.given:
            faults.append(f"{name} is computed from other fields, and cannot be given.")
        elif source and name in wide:
            faults.append(f"{name} stands under both [fields] and [unpivot].")
        elif source and source.parts and collection.given[name].dtype != pl.String:
            faults.append(f"{name} cannot be made of components: it is not amounts or a formula.")
    if faults:
        raise Unsettled(*(Doubt(f'Mapping "{mapping.name}": {fault}') for fault in faults))


@contextmanager
def _collected(faults: list[Doubt], sheet: Sheet, header: str | None = None) -> Iterator[None]:
    try:
        yield
    except ColumnFault as fault:
        row = None if fault.line is None else sheet.rows[fault.line]
        column = sheet.headers.find(fault.header or header or "")
        named = column.header if column else None
        faults.append(Doubt(f"{sheet.table.where(row, named)}: {fault}", fault.answers, named))


def _absent_column(sheet: Sheet, source: FieldSource) -> str | None:
    """A column of `source` that the file lacks, unless it looks merely misspelled."""
    find = sheet.headers.find
    absent = next(
        (h for h in columns_read(source, sheet.mapping, sheet.table) if not find(h)), None
    )
    if absent is None:
        return None
    known = set(map(find, sheet.mapping.known_headers))
    spare = [column.header for column in sheet.table.columns if column not in known]
    return None if nearest(absent, spare) else absent


def _batch(
    sheet: Sheet, collection: Collection, results: dict[str, Sourced], notices: list[str]
) -> Batch:
    batch = Batch(pl.DataFrame(), skipped=sheet.skipped, notices=notices)
    values: dict[str, pl.Series] = {}
    qualifiers, found, origins = [batch.qualifiers], [batch.findings], [batch.origins]
    # A field's own column comes before values that another column's units sent to it.
    filled = [(name, field) for name in results for field in results[name].reading.values]
    for name, field in sorted(filled, key=lambda pair: pair[0] != pair[1]):
        result = results[name]
        series = result.reading.values[field]
        if field in values:
            lines = (values[field] != series).arg_true()
            message = f"Two columns give different values for {field}. Keep one of them."
            found.append(findings(lines, field, "error", "two values", message))
            series = values[field].fill_null(series)
        values[field] = series
        batch.uses += _uses(field, result)
        for cells in result.origins:
            origins.append(cells.with_columns(field=pl.lit(field)).select(*ORIGINS).cast(ORIGINS))
    for result in results.values():
        qualifiers += result.reading.qualifiers
        found += result.reading.findings
        batch.notices += result.notices
    batch.qualifiers = pl.concat(qualifiers).unique(
        ["line", "field"], keep="first", maintain_order=True
    )
    if bounds := batch.qualifiers.filter(pl.col("qualifier") != "~").height:
        batch.notices.append(
            f"Cells with a range or a bound: {bounds:,}. Their values are NULL, and their limits "
            "are in the view `qualifiers`."
        )
    batch.findings, batch.origins = pl.concat(found), pl.concat(origins)
    rows = sheet.rows
    batch.values = pl.DataFrame(
        {"line": pl.int_range(len(rows), eager=True), "source_row": rows}
        | {name: values[name] for name in collection.given if name in values}
    )
    if sheet.table.remarks.height:
        batch.findings = pl.concat([as_findings(sheet.table, batch), batch.findings])
    return batch


def _without_empty_lines(batch: Batch) -> Batch:
    """A row whose own cells give no value is no record, whatever constants it would get.

    The other lines keep their numbers, since a field that is added later may give it a value.
    """
    own = {use.field for use in batch.uses if use.position is not None}
    if not own or any(not batch.values[name].has_nulls() for name in own):
        return batch
    told = batch.findings.filter(pl.col("severity") != "note")
    said = pl.concat([told["line"], batch.qualifiers["line"]]).implode()
    empty = pl.all_horizontal(pl.col(own).is_null()) & ~pl.col("line").is_in(said)
    gone = batch.values.filter(empty).select("line", "source_row", cause=pl.lit("gives no value"))
    parts = {
        name: getattr(batch, name).join(gone, "line", "anti", maintain_order="left")
        for name in ("values", "findings", "origins")
    }
    skipped = pl.concat([batch.skipped, gone.drop("line")]).sort("source_row")
    return replace(batch, skipped=skipped, **parts)


def _uses(field: str, result: Sourced) -> list[ColumnUse]:
    how = "; ".join(filter(None, [result.how, result.reading.conversions.get(field)])) or None
    uses = [ColumnUse(field, column.position, how) for column in result.columns]
    return uses or [ColumnUse(field, None, how)]
