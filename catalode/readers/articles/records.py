"""From a table as printed to a `Table` of records, each of which leads back to its place."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace

import polars as pl

from catalode.errors import CatalodeError
from catalode.readers.articles.article import Article, Cell, Citation, PrintedTable
from catalode.readers.articles.labels import find_doi, is_value
from catalode.readers.notation.marks import PRINTED, marks_in, split_footnotes
from catalode.readers.notation.missing import shown
from catalode.readers.raw_file import RawFile
from catalode.readers.table import PLACES, REMARKS, Table
from catalode.readers.tables.find_header import Header, Row, stated_header
from catalode.readers.tables.grid_to_table import locate, tabulate
from catalode.schema.units.convert import split_header

SECTION = "Section"
_Places = dict[tuple[int, int], Cell]


def as_records(article: Article, source: RawFile) -> Table:
    printed = article.table(source.table_label or source.sheet)
    source = replace(source, sheet=article.name_of(printed))
    if not printed.cells:
        raise CatalodeError(
            f"{source.name} shows {source.sheet} as a picture, which has no text to read. "
            "Use the article in another format, or type the table."
        )
    notices = []
    turned = source.article.transpose
    if turned is None and (turned := _has_samples_in_columns(printed, source)):
        notices.append(
            f"{source.sheet} was read with one sample in each column. --no-transpose reads its rows."
        )
    table = _tabulated(_transposed(printed) if turned else printed, source)
    citation = _cited(article.citation, source.article.doi)
    if not citation.doi:
        notices.append(f"No DOI was found in {source.name}. --doi gives it.")
    elif not source.article.doi:
        notices.append(f"{source.name} is taken to be {citation.doi}. --doi gives another DOI.")
    stated = {"doi": citation.doi, "figure": printed.label}
    table.constants = {name: text for name, text in stated.items() if text}
    table.notices += notices
    table.context = _context(printed)
    if citation.doi and citation.title:
        table.related = {"publications": _publication(citation, source)}
    return table


def _context(table: PrintedTable) -> str:
    """The caption, and the footnotes that hold for every row: those that no single cell points to."""
    body = (cell.text for cell in table.cells if cell.row >= (table.header_rows or 1))
    own = {
        mark
        for text in body
        for marks in re.findall(rf"{PRINTED}|(?<=\d) ?[a-z]$", text)
        for mark in marks_in(marks)
    }
    notes = (split_footnotes(note) or {"": note} for note in table.footnotes)
    shared = [text for note in notes for mark, text in note.items() if mark not in own]
    return "\n".join([re.sub(rf"{PRINTED}$", "", table.caption), *shared]).strip()


def _has_samples_in_columns(table: PrintedTable, source: RawFile) -> bool:
    """Whether the quantities are named down the first column, and not across the top."""
    top = table.header_rows or 1
    down = [cell.text for cell in table.cells if cell.column == 0 and cell.row >= top]
    across = [cell.text for cell in table.cells if cell.column > 0 and cell.row < top]
    if source.count_known(down) >= max(2, source.count_known(across) + 1):
        return True
    with_units = [
        sum(bool(re.search(r"[(\[/,]", text) and split_header(text)[1]) for text in texts)
        for texts in (down, across)
    ]
    return (
        with_units[0] >= max(2, len(down) / 2) and not with_units[1] and len(set(down)) == len(down)
    )


def _transposed(table: PrintedTable) -> PrintedTable:
    cells = [
        replace(c, row=c.column, column=c.row, rows=c.columns, columns=c.rows) for c in table.cells
    ]
    corner = next((cell for cell in cells if cell.row == cell.column == 0), None)
    if corner is None or re.fullmatch(
        r"(?i)propert\w+|parameters?|quantit\w+|characteristics?", corner.text
    ):
        cells = [Cell("Sample", 0, 0), *(cell for cell in cells if cell is not corner)]
    numbers = [
        cell.row
        for cell in cells
        if cell.column >= (table.header_rows or 1) and is_value(cell.text)
    ]
    return replace(
        table,
        cells=cells,
        header_rows=min(max(min(numbers, default=1), 1), 2) if corner and corner.rows > 1 else 1,
    )


def _tabulated(printed: PrintedTable, source: RawFile) -> Table:
    width = printed.width
    header = _header(printed, source)
    places: _Places = {
        (row, cell.column): cell
        for cell in printed.cells
        for row in range(
            cell.row,
            min(cell.row + cell.rows, printed.height) if cell.row >= header.end else cell.row + 1,
        )
    }
    headings = _headings(printed, header.end, places)
    if headings:
        heading = None
        for row in range(header.end, printed.height):
            if row in headings:
                heading = places.pop((row, headings[row].column))
            elif heading:
                places[row, width] = heading
        column = replace(
            header.columns[0],
            header=SECTION if all(c.header != SECTION for c in header.columns) else f"{SECTION} #2",
            position=width,
            unit=None,
            group=None,
        )
        header = replace(header, columns=[*header.columns, column], named=header.named | {width})
    rows: list[list[str | None]] = [[None] * len(header.columns) for _ in range(printed.height)]
    for (row, position), cell in places.items():
        rows[row][position] = cell.text
    rows += [
        [note, *[None] * (len(header.columns) - 1)]
        for note in printed.footnotes
        if width > 1 and split_footnotes(note)
    ]
    table = tabulate(_frame(rows), header, source)
    skipped = {row: why for row, why in table.skipped.items() if row <= printed.height}
    table.skipped = dict(
        sorted((skipped | {row + 1: "heads a section" for row in headings}).items())
    )
    table.remarks = pl.concat([table.remarks, _doubts(places, header.end)])
    if printed.page:
        boxes = [
            (row + 1, at, cell.page, *cell.box) for (row, at), cell in places.items() if cell.box
        ]
        table.places = pl.DataFrame(boxes, PLACES, orient="row")
    return table


def _header(table: PrintedTable, source: RawFile) -> Header:
    """As the file or the rules say. Without them, or at the user's word, as in any other table."""
    rows: list[Row] = [[text or None for text in row] for row in table.rows]
    end = table.header_rows
    if not end or source.header_row is not None:
        ends = {(c.row, c.column): c.column + c.columns - 1 for c in table.cells if c.columns > 1}
        return locate(_frame(rows), source, ends)
    stacks: dict[int, list[Cell]] = defaultdict(list)
    for cell in sorted((cell for cell in table.cells if cell.row < end), key=lambda cell: cell.row):
        for column in range(cell.column, cell.column + cell.columns):
            stacks[column].append(cell)
    groups: list[str | None] = []
    names: list[str | None] = []
    for column in range(table.width):
        stack = stacks[column]
        own = next(
            (at for at, cell in enumerate(stack) if all(c.columns == 1 for c in stack[at:])),
            len(stack) - 1,
        )
        if stack and stack[own].column != column and not any(row[column] for row in rows[end:]):
            stack = []
        groups.append(" ".join(cell.text for cell in stack[:own]) or None)
        names.append(" ".join(cell.text for cell in stack[own:]) or None)
    return stated_header(groups, names, end, rows, source)


def _headings(table: PrintedTable, start: int, places: _Places) -> dict[int, Cell]:
    """The rows that hold one text over further rows, by number."""
    filled: dict[int, list[Cell]] = defaultdict(list)
    for (row, _), cell in places.items():
        filled[row].append(cell)
    lone = {row: cells[0] for row, cells in filled.items() if row >= start and len(cells) == 1}
    return {
        row: cell
        for row, cell in lone.items()
        if table.width > 1
        and len(filled[row + 1]) > 1
        and not cell.unusable
        and cell.rows == 1
        and (cell.columns > 1 or (cell.column == 0 and start in lone and not is_value(cell.text)))
    }


def _doubts(places: _Places, start: int) -> pl.DataFrame:
    """One on a header stands for its whole column."""
    remarks = [
        (
            row + 1 if row >= start else None,
            None if cell.unusable else position,
            "error" if cell.unusable else "warning",
            "unsure reading",
            f"{shown(cell.text)} {cell.doubt}. Compare it with the article.",
        )
        for (row, position), cell in places.items()
        if cell.doubt
    ]
    return pl.DataFrame(remarks, REMARKS, orient="row")


def _frame(rows: list[Row] | list[list[str | None]]) -> pl.DataFrame:
    return pl.DataFrame(rows, {str(at): pl.String for at in range(len(rows[0]))}, orient="row")


def _cited(found: Citation, given: str | None) -> Citation:
    """What the file says of itself holds only if the user names no other article."""
    if given is None:
        return found
    if not (doi := find_doi(given)):
        raise CatalodeError(f'"{given}" is not a DOI. Write it as 10.1000/abc123.')
    return replace(found, doi=doi) if (found.doi or doi).lower() == doi.lower() else Citation(doi)


def _publication(citation: Citation, source: RawFile) -> Table:
    row = {
        "doi": citation.doi,
        "title": citation.title,
        "authors": " and ".join(citation.authors) or None,
        "year": citation.year and str(citation.year),
        "journal": citation.journal,
    }
    return replace(
        source.table(pl.DataFrame([row], dict.fromkeys(row, pl.String))), sheet=source.sheet
    )
