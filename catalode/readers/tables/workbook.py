"""xlsx, xls and ods workbooks, through calamine's typed cells."""

from __future__ import annotations

import io
from dataclasses import replace
from decimal import Decimal
from itertools import zip_longest
from typing import Any

import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.readers.doubts import Answer, Doubt, Unsettled, one_of
from catalode.readers.raw_file import RawFile, loose, trimmed
from catalode.readers.table import Table
from catalode.readers.tables import references, workbook_formats
from catalode.readers.tables.cell_text import as_numbers, cell_text, is_number
from catalode.readers.tables.grid_to_table import NoTable, locate, tabulate
from catalode.util import limits

_GUIDES = ("help", "readme")


def accepts(name: str, content: bytes) -> bool:
    return workbook_formats.kind(name, content) is not None


def read(source: RawFile) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    formats = workbook_formats.Formats(source)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(formats.content()))
        if source.sheet is None:
            table = _choose(_read_sheets(book, formats, source), source)
        else:
            name = _named(book.sheet_names, source)
            table = _read_sheet(book, formats, replace(source, sheet=name))
        return table if source.first_rules else _with_other_sheets(table, book, source)
    except BaseException as error:
        # A panic in calamine arrives as a class that cannot be imported.
        if isinstance(error, CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise workbook_formats.unreadable(source, error) from error
        raise


def sheet_names(name: str, content: bytes) -> list[str]:
    """Of a workbook. None of any other file, or of one that is damaged."""
    from python_calamine import CalamineError, CalamineWorkbook

    if not accepts(name, content):
        return []
    try:
        formats = workbook_formats.Formats(RawFile(name, content))
        return list(_worksheets(CalamineWorkbook.from_filelike(io.BytesIO(formats.content()))))
    except (CalamineError, CatalodeError, OSError):
        return []


def _worksheets(book: Any) -> dict[str, bool]:
    """Each sheet of cells, and whether it is shown."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = (sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
    return {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}


def _read_sheets(book: Any, formats: workbook_formats.Formats, source: RawFile) -> list[Table]:
    tables, refusals = [], []
    for name in (name for name, shown in _worksheets(book).items() if shown):
        try:
            tables.append(_read_sheet(book, formats, replace(source, sheet=name)))
        except NoTable as refusal:
            refusals.append(refusal)
    if not tables:
        answers = refusals[0].doubts[0].answers if len(refusals) == 1 else ()
        raise Unsettled(Doubt(" ".join(map(str, refusals)) or f"{source.name} is empty.", answers))
    return tables


def _with_other_sheets(table: Table, book: Any, source: RawFile) -> Table:
    """Take up a list of references, and name every further sheet that holds anything."""
    sheets = _worksheets(book)
    named = [_named(book.sheet_names, replace(source, sheet=name)) for name in source.beside]
    read = {table.sheet, *named}
    if sheets.get("terms") is False:  # as in Catalode's own entry sheet
        read |= {"terms", "help"}
    unread = []
    for name in (name for name in sheets if name not in read):
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.end is None:
            continue
        if not table.citations and sheet.end[1] < references.COLUMNS:
            rows = sheet.to_python(skip_empty_area=False, empty_as_none=True)
            grid = _grid([list(column) for column in zip_longest(*rows)], None)
            if cited := references.with_references(table, name, grid):
                table = cited
                continue
        unread.append(f'"{name}"' if sheets[name] else f'"{name}" (hidden)')
    if unread and table.sheet not in named[1:]:
        done = ", ".join(f'"{name}"' for name in sheets if name in read - {"terms", "help"})
        table.notices.append(
            f"{source.name}: read sheet {done}, not {', '.join(unread)}. --sheet picks others."
        )
    return table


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
    names = tuple(str(table.sheet) for table in fitting)
    fault = (
        f"{source.name} has records on several sheets: {sheets}. Give a --sheet for each to read."
    )
    raise Unsettled(Doubt(fault, [*one_of("sheet", names), Answer("All of them", "sheet", names)]))


def _within(part: Table, whole: Table) -> bool:
    """Whether a sheet only repeats rows of another, as a filtered copy does."""
    if not set(part.frame.columns) <= set(whole.frame.columns):
        return part.frame.is_empty()
    return set(part.frame.iter_rows()) <= set(whole.frame.select(part.frame.columns).iter_rows())


def _read_sheet(book: Any, formats: workbook_formats.Formats, source: RawFile) -> Table:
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
    for row, column, text in formats.raised_texts(name):
        rows[row][column] = text
    columns = [list(column) for column in zip_longest(*rows)]
    merges = sheet.merged_cell_ranges if has_merges else []

    grid = _grid(columns, source.decimal)
    header = locate(grid, source, {start: end[1] for start, end in merges})
    tall = [
        (top, left, bottom) for (top, left), (bottom, _) in merges if header.end <= top < bottom
    ]
    for top, left, bottom in tall:  # a cell merged down the rows belongs to each of them
        if left < len(columns) and top < len(rows):
            count = len(columns[left][top : bottom + 1])
            columns[left][top : bottom + 1] = [columns[left][top]] * count
    table = tabulate(_grid(columns, source.decimal) if tall else grid, header, source)
    indices = (table.rows - 1).to_list()
    table.frame = table.frame.with_columns(
        as_numbers(text)
        for text, column in zip(table.frame, table.columns, strict=True)
        if text.count() and _only_numbers(columns[column.position], indices)
    )
    return formats.superscripts.with_headers_as_typed(table)


def _grid(columns: list[list[Any]], decimal: str | None) -> pl.DataFrame:
    from python_calamine import CellError

    cells = {
        str(at): [
            it.value if isinstance(it, CellError) else cell_text(it, decimal) for it in column
        ]
        for at, column in enumerate(columns)
    }
    return pl.DataFrame(cells, dict.fromkeys(cells, pl.String)).select(trimmed(pl.all()))


def _only_numbers(cells: list[Any], indices: list[int]) -> bool:
    return all(cells[at] is None or is_number(cells[at]) or cells[at] == "" for at in indices)
