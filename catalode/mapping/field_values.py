"""Read one field from where its mapping says: a column, a constant, SQL, or several columns."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import polars as pl

from catalode.mapping.cells.categories import read_words
from catalode.mapping.cells.numbers import Measure, read_numbers
from catalode.mapping.cells.result import CellValues, findings
from catalode.mapping.headers.meaning import outlets, stated_unit
from catalode.mapping.headers.recognise_layout import is_export
from catalode.mapping.mapped_table import Sheet, look_up, replace_where
from catalode.readers.notation.missing import Unreadable, as_text, missing_text, scalar_text, shown
from catalode.readers.table import Column
from catalode.schema.collection import Collection
from catalode.schema.field import Field
from catalode.schema.mapping import FieldSource
from catalode.schema.units.convert import same_unit


@dataclass
class Sourced:
    """A reading, and where it came from."""

    reading: CellValues
    columns: list[Column]
    how: str | None = None
    origins: list[pl.DataFrame] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def read_source(sheet: Sheet, collection: Collection, name: str, source: FieldSource) -> Sourced:
    fields = outlets(collection, name)
    target = fields[name]
    unit = source.unit or target.unit
    measure = Measure(fields, source.column or name, unit, source.scale, settled=True)
    lookups = (source.values, source.missing, target.numeric)
    result = Sourced(CellValues(), [])
    if source.column is not None:
        column = sheet.column(source.column)
        cells = look_up(sheet.cells(column, source.fill_down), *lookups)
        result.columns = [column]
        written = stated_unit(column, name, target)
        settled = source.unit is not None or is_export(sheet.table)
        measure = replace(measure, unit=source.unit or written, settled=settled)
        if source.unit and column.unit and not same_unit(source.unit, column.unit):
            stated = f'Column "{column.header}" says {column.unit}'
            result.notices.append(f"{stated}, but was read in {source.unit}, as the mapping says.")
        if source.fill_down:
            result.origins.append(sheet.filled_from(column))
    elif source.sql is not None:
        cells = sheet.evaluate(source.sql, f"the SQL for {name}")
        cells = cells.fill_null(strategy="forward") if source.fill_down else cells
        cells = look_up(cells, *lookups)
        result.columns, result.how = list(sheet.read_by(source.sql).values()), source.sql
    elif source.parts:
        from catalode.mapping.cells.amounts import UNREADABLE
        from catalode.mapping.compositions import assemble

        cells, faults = assemble(sheet, target, source)
        unreadable = {text: Unreadable(UNREADABLE, text) for text in faults.drop_nulls().unique()}
        result.reading.report(sheet.take(faults), unreadable, name, target)
        result.columns, result.how = list(map(sheet.column, source.parts)), "components"
        measure = replace(measure, unit=target.unit, scale=1.0)
    else:
        text = None if source.constant is None else scalar_text(source.constant, target.numeric)
        cells = pl.repeat(text, sheet.height, dtype=pl.String, eager=True)
        result.how = "assumed" if text is None else f"constant {source.constant}"

    cells = _assume(sheet, cells, name, target, source, result.reading)
    reading = read_cells(sheet.take(cells), measure, sheet)
    reading.findings += result.reading.findings
    result.reading = reading
    return result


def read_cells(cells: pl.Series, measure: Measure, sheet: Sheet) -> CellValues:
    target = measure.fields[measure.name]
    if target.numeric:
        return read_numbers(cells, measure, sheet.decimals)
    if target.type == "amounts":
        from catalode.mapping.cells.amounts import read_amounts

        # Commas also part the entries, so the file's other numbers say nothing about these.
        return read_amounts(cells, measure, sheet.decimals.stated)
    return read_words(cells, measure.name, target, is_export(sheet.table))


def _assume(
    sheet: Sheet,
    cells: pl.Series,
    name: str,
    target: Field,
    source: FieldSource,
    reading: CellValues,
) -> pl.Series:
    open_rows = pl.repeat(True, sheet.height, eager=True) if source.assume else pl.Series()
    for case in source.assume:
        if case.when:
            applies = sheet.condition(case.when, f"an assumption for {name}") & open_rows
        else:
            applies = missing_text(as_text(cells)).fill_null(True) & open_rows
        open_rows &= ~applies
        cells = replace_where(cells, applies, case.value, target.numeric)
        message = f"{shown(str(case.value))} is assumed: {case.why}"
        lines = sheet.take(applies).arg_true()
        reading.findings.append(findings(lines, name, "note", "assumed value", message))
    return cells
