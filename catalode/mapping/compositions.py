"""Put a composition together from name and amount pairs, or from a column for each component."""

import polars as pl

from catalode.mapping.cells.amounts import NONE, UNREADABLE, component_name, spell
from catalode.mapping.cells.categories import read_words
from catalode.mapping.cells.numbers import Measure, read_numbers
from catalode.mapping.cells.result import ColumnFault
from catalode.mapping.mapped_table import Sheet, look_up
from catalode.readers.notation.missing import Unreadable, shown
from catalode.readers.table import Column, written_unit
from catalode.schema.field import Field
from catalode.schema.mapping import FieldSource


def assemble(sheet: Sheet, field: Field, source: FieldSource) -> tuple[pl.Series, pl.Series]:
    """For each row of the table, the field's text or else what is wrong with its columns."""
    headers = [*(header for _, header in source.pairs), *source.components.values()]
    columns = [sheet.column(header) for header in headers]
    unit = field.unit
    if field.type in ("formula", "composition"):
        unit = source.unit or next(filter(None, map(written_unit, columns)), None)
    amounts, problems = zip(*(_amounts(sheet, c, source, unit) for c in columns), strict=True)
    names = [_names(sheet, sheet.column(header), source) for header, _ in source.pairs]
    problem = pl.select(pl.coalesce(problems)).to_series()
    rows = pl.DataFrame({str(i): cells for i, cells in enumerate([problem, *amounts, *names])})

    distinct = rows.unique()
    spelled: list[tuple[str | None, str | None]] = []
    for fault, *cells in distinct.iter_rows():
        labels = [name and component_name(name) for name in cells[len(columns) :]]
        labels += source.components
        try:
            pairs = _pairs(labels, cells[: len(columns)], len(source.pairs))
            spelled.append((None if fault else spell(pairs, field, unit), fault))
        except Unreadable as unreadable:
            spelled.append((None, fault or str(unreadable)))
    texts = pl.DataFrame(spelled, {"text": pl.String, "fault": pl.String}, orient="row")
    rows = rows.join(distinct.hstack(texts), rows.columns, nulls_equal=True, maintain_order="left")
    return rows["text"], rows["fault"]


def _amounts(
    sheet: Sheet, column: Column, source: FieldSource, unit: str | None
) -> tuple[pl.Series, pl.Series]:
    """A column's amounts in `unit`, and a message where a cell holds something else."""
    given = source.unit or (written_unit(column) if unit else None)
    measure = Measure({"the field": Field(unit=unit)}, column.header, given, source.scale, True)
    cells = look_up(sheet.cells(column, source.fill_down), {}, source.missing, numeric=True)
    try:
        reading = read_numbers(cells, measure, sheet.decimals)
    except ColumnFault as fault:
        raise ColumnFault(str(fault), header=column.header) from None
    values = reading.values[measure.name]
    problems = pl.repeat(None, len(cells), dtype=pl.String, eager=True)
    message = f'Column "{column.header}" does not hold one plain amount.'
    for remarks in reading.findings + reading.qualifiers:
        lines = remarks["line"]
        problems = problems.scatter(lines.filter(values.gather(lines).is_null()), message)
    return values, problems


def _names(sheet: Sheet, column: Column, source: FieldSource) -> pl.Series:
    cells = look_up(sheet.cells(column, source.fill_down), source.values, source.missing, False)
    return read_words(cells, "name", Field(type="text")).values["name"]


def _pairs(
    names: list[str | None], amounts: list[float | None], paired: int
) -> list[tuple[str, float]]:
    """An empty cell under a component's own header means none of it."""
    pairs = []
    for number, (name, amount) in enumerate(zip(names, amounts, strict=True)):
        if name is None or name.casefold() in (NONE, "0"):
            if amount:
                raise Unreadable(UNREADABLE, f"The amount {amount:g} has no name.")
        elif amount is not None:
            pairs.append((name, amount))
        elif number < paired:
            raise Unreadable(UNREADABLE, f"{shown(name)} has no amount.")
    return pairs
