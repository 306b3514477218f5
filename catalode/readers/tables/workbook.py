"""xlsx, xls and ods workbooks, through calamine's typed cells."""

from __future__ import annotations

import io
from dataclasses import replace
from decimal import Decimal
from itertools import zip_longest
from typing import Any

import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.readers.raw_file import RawFile, loose, trimmed
from catalode.readers.table import Table
from catalode.readers.tables import workbook_formats
from catalode.readers.tables.cell_text import as_numbers, cell_text, is_number
from catalode.readers.tables.grid_to_table import NoTable, locate, tabulate
from catalode.util import limits
from catalode.util.progress import note

_GUIDES = ("help", "readme")


def accepts(name: str, content: bytes) -> bool:
    return workbook_formats.kind(name, content) is not None


def read(source: RawFile) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    formats = workbook_formats.Formats(source)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.content))
        if source.sheet is not None:
            name = _named(book.sheet_names, source)
            return _read_sheet(book, formats, replace(source, sheet=name))
        tables, refusals = [], {}
        for sheet in book.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                try:
                    tables.append(_read_sheet(book, formats, replace(source, sheet=sheet.name)))
                except NoTable as refusal:
                    refusals[sheet.name] = refusal
    except BaseException as error:
        # A panic in calamine arrives as a class that cannot be imported.
        if isinstance(error, CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise workbook_formats.unreadable(source, error) from error
        raise
    if not tables:
        raise CatalodeError(" ".join(map(str, refusals.values())) or f"{source.name} is empty.")
    chosen = _choose(tables, source)
    unread = [table.sheet for table in tables if table is not chosen]
    unread += [
        name for name in refusals if book.get_sheet_by_name(name, load_merged_cells=False).end
    ]
    if unread := [name for name in unread if loose(str(name)) not in _GUIDES]:
        others = ", ".join(f'"{name}"' for name in unread)
        note(f'{source.name}: read sheet "{chosen.sheet}", not {others}. --sheet picks another.')
    return chosen


def _named(names: list[str], source: RawFile) -> str:
    """The sheet that the user means, by name in any case or by number from 1."""
    wanted = str(source.sheet)
    spellings = {str(number): name for number, name in enumerate(names, 1)}
    spellings |= {name.strip().casefold(): name for name in names}
    if name := wanted if wanted in names else spellings.get(wanted.strip().casefold()):
        return name
    raise CatalodeError(f"{source.name}: {unknown('sheet', wanted, names)}")


def _choose(tables: list[Table], source: RawFile) -> Table:
    """The sheet with the records. Records of the same kind on another sheet are an error."""
    known = [source.count_known(table.frame.columns) for table in tables]
    if max(known):
        pairs = zip(tables, known, strict=True)
        fitting = [table for table, count in pairs if count * 2 > max(known)]
        chosen = max(fitting, key=lambda table: table.frame.height)
    else:
        chosen = max(
            tables,
            key=lambda t: (loose(str(t.sheet)) not in _GUIDES, t.frame.height * t.frame.width),
        )
        headers = set(map(loose, chosen.frame.columns))
        fitting = [
            table
            for table in tables
            if len(headers & set(map(loose, table.frame.columns))) * 2 >= table.frame.width
        ]
    if all(table is chosen or _within(table, chosen) for table in fitting):
        return chosen
    sheets = ", ".join(f'"{table.sheet}" ({table.frame.height:,} rows)' for table in fitting)
    raise CatalodeError(
        f"{source.name} has records on several sheets: {sheets}. Read each with --sheet NAME."
    )


def _within(part: Table, whole: Table) -> bool:
    """Whether a sheet only repeats rows of another, as a filtered copy does."""
    if not set(part.frame.columns) <= set(whole.frame.columns):
        return part.frame.is_empty()
    return set(part.frame.iter_rows()) <= set(whole.frame.select(part.frame.columns).iter_rows())


def _read_sheet(book: Any, formats: workbook_formats.Formats, source: RawFile) -> Table:
    from python_calamine import CellError

    name, has_merges = str(source.sheet), formats.kind != "ods"
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    limits.check(source.where, "columns", sheet.end[1] + 1 if sheet.end else 0, limits.COLUMNS)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    for row, column, formula in formats.formulas_and_percentages(name):
        if formula is not None:
            rows += [[] for _ in range(row + 1 - len(rows))]
            rows[row] += [None] * (column + 1 - len(rows[row]))
            rows[row][column] = formula if rows[row][column] is None else rows[row][column]
        elif row < len(rows) and column < len(rows[row]) and is_number(rows[row][column]):
            percent = float(Decimal(repr(rows[row][column])).scaleb(2))
            rows[row][column] = f"{cell_text(percent, source.decimal)}%"
    columns = [list(column) for column in zip_longest(*rows)]
    merges = sheet.merged_cell_ranges if has_merges else []

    def texts(column: list[Any]) -> list[str | None]:
        return [
            cell.value if isinstance(cell, CellError) else cell_text(cell, source.decimal)
            for cell in column
        ]

    def as_grid() -> pl.DataFrame:
        cells = {str(at): texts(column) for at, column in enumerate(columns)}
        return pl.DataFrame(cells, dict.fromkeys(cells, pl.String)).select(trimmed(pl.all()))

    grid = as_grid()
    header = locate(grid, source, {start: end[1] for start, end in merges})
    tall = [
        (top, left, bottom) for (top, left), (bottom, _) in merges if header.end <= top < bottom
    ]
    for top, left, bottom in tall:  # a cell merged down the rows belongs to each of them
        if left < len(columns) and top < len(rows):
            count = len(columns[left][top : bottom + 1])
            columns[left][top : bottom + 1] = [columns[left][top]] * count
    table = tabulate(as_grid() if tall else grid, header, source)
    indices = (table.rows - 1).to_list()
    table.frame = table.frame.with_columns(
        as_numbers(text)
        for text, column in zip(table.frame, table.columns, strict=True)
        if text.count() and _only_numbers(columns[column.position], indices)
    )
    return table


def _only_numbers(cells: list[Any], indices: list[int]) -> bool:
    return all(cells[at] is None or is_number(cells[at]) or cells[at] == "" for at in indices)
