"""Turn a wide table into one line for each point."""

import polars as pl

from catalode.mapping.cells.numbers import Measure
from catalode.mapping.cells.result import ColumnFault
from catalode.mapping.field_values import Sourced, read_cells
from catalode.mapping.headers.meaning import outlets
from catalode.mapping.mapped_table import Sheet, to_cells
from catalode.mapping.wide.headers import Point, read_point
from catalode.readers.notation.missing import missing_text
from catalode.readers.table import Column, written_unit
from catalode.schema.collection import Collection
from catalode.schema.mapping import Unpivot
from catalode.schema.units.convert import same_unit


def unpivot(
    sheet: Sheet, collection: Collection, wide: Unpivot, with_values: bool
) -> dict[str, Sourced]:
    """Give `sheet` a line for each filled cell, or without values for each cell, and read them."""
    columns = [sheet.column(header) for header in wide.columns]
    if not columns:
        raise ColumnFault(f"no header reads as a value of {wide.header}. List the columns.")
    points = [
        read_point(column, wide, collection) or Point(column.header, written_unit(column), "")
        for column in columns
    ]
    long = _lengthen(sheet, columns, wide.value if with_values else None)

    def read(name: str, cells: pl.Series, stated: str | None, written: str | None) -> Sourced:
        measure = Measure(outlets(collection, name), name, stated or written, settled=bool(stated))
        return Sourced(read_cells(cells, measure, sheet), [], "unpivoted")

    settings = pl.Series([point.setting for point in points]).gather(long["number"])
    results = {wide.header: read(wide.header, settings, wide.header_unit, None)}
    if with_values:
        units = [point.unit for point in points if point.unit]
        if not wide.unit and not all(same_unit(unit, units[0]) for unit in units):
            raise ColumnFault(f"the columns of {wide.value} differ in unit. Give them one unit.")
        written = units[0] if units else collection.given[wide.value].unit
        results[wide.value] = read(wide.value, long["cell"], wide.unit, written)
        positions = pl.Series([column.position for column in columns]).gather(long["number"])
        origins = pl.DataFrame({"source_row": sheet.rows, "position": positions})
        results[wide.value].origins.append(origins.with_columns(line=pl.int_range(pl.len())))
    return results


def _lengthen(sheet: Sheet, columns: list[Column], value: str | None) -> pl.DataFrame:
    """Each line's `cell`, and the `number` of its column."""
    rows = sheet.take(pl.int_range(sheet.height, eager=True))
    long = pl.concat(
        pl.DataFrame(
            {"row": rows, "cell": sheet.take(to_cells(sheet.cells(column), True))}
        ).with_columns(number=pl.lit(number))
        for number, column in enumerate(columns)
    )
    if value:
        long = long.filter(~missing_text(long["cell"]))
        sheet.skip(~rows.is_in(long["row"].implode()), f"no {value} in any column")
    long = long.sort("row", "number")
    sheet.index = long["row"]
    return long
