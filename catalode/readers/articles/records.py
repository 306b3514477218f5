"""From a table as printed to a `Table` of records, each of which leads back to its place."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from catalode.errors import CatalodeError
from catalode.readers.articles.article import Article, Cell, Citation, PrintedTable
from catalode.readers.articles.labels import find_doi, is_value
from catalode.readers.articles.orientation import has_samples_in_columns, transposed
from catalode.readers.notation.marks import PRINTED, marks_in, split_footnotes
from catalode.readers.notation.missing import shown
from catalode.readers.raw_file import RawFile, unique_headers
from catalode.readers.table import PLACES, REMARKS, Column, Table
from catalode.readers.tables.find_header import Header, Row, stated_header
from catalode.readers.tables.grid_to_table import locate, tabulate

_SECTION = "Section"
_Places = dict[tuple[int, int], Cell]
"""By row and column. A cell that spans rows stands in each."""


def as_records(article: Article, source: RawFile) -> Table:
    printed, settings = article.table(source.table_label), source.article
    # A store tells the parts of one file apart by this name.
    on_page = f", page {settings.page}" if settings.page and not printed.caption else ""
    source = replace(source, sheet=article.name_of(printed) + on_page)
    if not printed.cells:
        raise CatalodeError(
            f"{source.name} shows {source.sheet} as a picture, which has no text to read. "
            "Use the article in another format, or type the table."
        )
    guessed = settings.transpose is None and has_samples_in_columns(printed, source)
    table = _tabulated(transposed(printed) if settings.transpose or guessed else printed, source)
    if guessed:
        table.notices.append("Each column was read as one sample. --no-transpose reads the rows.")
    citation = _cited(article.citation, settings.doi)
    if not citation.doi:
        table.notices.append(f"No DOI was found in {source.name}. --doi gives it.")
    elif not settings.doi:
        table.notices.append(f"{source.name} is taken to be {citation.doi}. --doi gives another.")
    if citation.doi and citation.title:
        table.related = {"publications": _publication(citation, source)}
    stated = {"doi": citation.doi, "figure": printed.label}
    table.constants = {name: text for name, text in stated.items() if text}
    table.context = _context(printed)
    return table


def _context(table: PrintedTable) -> str:
    """The caption, and the footnotes that hold for every row, as no single cell points to them."""
    body = (cell.text for cell in table.cells if cell.row >= (table.header_rows or 1))
    runs = (run for text in body for run in re.findall(rf"{PRINTED}|(?<=\d) ?[a-z]$", text))
    own = {mark for run in runs for mark in marks_in(run)}
    notes = (split_footnotes(note) or {"": note} for note in table.footnotes)
    shared = [text for note in notes for mark, text in note.items() if mark not in own]
    return "\n".join([re.sub(rf"{PRINTED}$", "", table.caption), *shared]).strip()


def _tabulated(printed: PrintedTable, source: RawFile) -> Table:
    height, header = printed.height, _header(printed, source)
    places: _Places = {}
    for cell in printed.cells:
        end = min(cell.row + cell.rows, height) if cell.row >= header.end else cell.row + 1
        places |= {(row, cell.column): cell for row in range(cell.row, end)}
    if headings := _headings(places, header.end) if printed.width > 1 else {}:
        header = _with_sections(header, places, headings, height)
    width = len(header.columns)
    rows: list[list[str | None]] = [[None] * width for _ in range(height)]
    for (row, position), cell in places.items():
        rows[row][position] = cell.text
    rows += [
        [note, *[None] * (width - 1)]
        for note in printed.footnotes
        if width > 1 and split_footnotes(note)
    ]
    table = tabulate(_frame(rows), header, source)
    skipped = {row: why for row, why in table.skipped.items() if row <= height}
    skipped |= {row + 1: "heads a section" for row in headings}
    table.skipped = dict(sorted(skipped.items()))
    table.remarks = pl.concat([table.remarks, _doubts(places, header.end)])
    if boxes := [(row + 1, at, c.page, *c.box) for (row, at), c in places.items() if c.box]:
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
            if column == cell.column or any(row[column] for row in rows[cell.row + 1 :]):
                stacks[column].append(cell)
    groups, names = [], []
    for stack in (stacks[column] for column in range(table.width)):
        spanning = max((at for at, cell in enumerate(stack[:-1], 1) if cell.columns > 1), default=0)
        groups.append(" ".join(cell.text for cell in stack[:spanning]) or None)
        names.append(" ".join(cell.text for cell in stack[spanning:]) or None)
    return stated_header(groups, names, end, rows, source)


def _headings(places: _Places, start: int) -> dict[int, Cell]:
    """By row, the lone texts over further rows. One that does not span may be a sample with no
    values, unless the table starts with such a row."""
    filled: dict[int, list[Cell]] = defaultdict(list)
    for (row, _), cell in places.items():
        filled[row].append(cell)
    lone = {row: cells[0] for row, cells in filled.items() if row >= start and len(cells) == 1}
    return {
        row: cell
        for row, cell in lone.items()
        if len(filled[row + 1]) > 1 and cell.rows == 1 and not cell.unusable
        if cell.columns > 1 or (cell.column == 0 and start in lone and not is_value(cell.text))
    }


def _with_sections(
    header: Header, places: _Places, headings: dict[int, Cell], height: int
) -> Header:
    """Move each heading into a new last column of the rows under it."""
    position, heading = len(header.columns), None
    for row in range(header.end, height):
        if row in headings:
            heading = places.pop((row, headings[row].column))
        elif heading:
            places[row, position] = heading
    names = [*(column.header for column in header.columns), _SECTION]
    column = Column(unique_headers(names, range(position + 1))[-1], position)
    return replace(header, columns=[*header.columns, column], named=header.named | {position})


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


def _frame(rows: Sequence[Row]) -> pl.DataFrame:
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
    frame = pl.DataFrame([row], dict.fromkeys(row, pl.String))
    return replace(source.table(frame), sheet=source.sheet)
