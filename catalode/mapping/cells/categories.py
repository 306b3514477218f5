"""Cells that are not numbers: text, categories, DOIs, yes and no, and dates."""

import re
from collections.abc import Callable
from datetime import date, datetime
from typing import Any
from urllib.parse import unquote

import polars as pl

from catalode.mapping.cells.result import CellValues
from catalode.readers.notation.missing import (
    Unreadable,
    as_text,
    is_missing,
    missing_text,
    needing_care,
    refuse_spreadsheet_error,
    shown,
    spreadsheet_errors,
    tidy,
)
from catalode.schema.field import Field
from catalode.schema.units.parse import plain

_YES = {"true", "t", "yes", "y", "1", "1.0", "x", "✓", "✔", "wahr", "ja"}
_NO = {"false", "f", "no", "n", "0", "0.0", "falsch", "nein"}
_NUMERIC_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_DATE_FORMATS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_TIME = re.compile(r"[T ]\d\d?:\d\d.*")


def read_words(cells: pl.Series, name: str, field: Field, exact: bool = False) -> CellValues:
    """`exact` cells come from the store, so that `NA` or `-` is a value that someone chose."""
    cells = as_text(cells)
    # pandas saves the category 111 as 111.0 in a column with gaps.
    if field.type == "category" and not exact and cells.str.ends_with(".0").any():
        cells = cells.str.replace(r"^(\d+)\.0$", "$1")
    free_text = field.dtype == pl.String and field.type != "doi" and not field.vocabulary
    if exact and free_text:
        return CellValues({name: cells})
    distinct = (cells.filter(needing_care(cells)) if free_text else cells).unique().drop_nulls()
    if free_text and distinct.is_empty():
        return CellValues({name: cells})
    texts = tidy(distinct)
    if field.type == "boolean":
        return read_distinct(cells, distinct, read_boolean, name, field)
    if field.type == "date":
        return read_distinct(cells, distinct, _date_reader(texts), name, field)
    if field.type == "doi":
        return read_distinct(cells, distinct, read_doi, name, field)
    errors = spreadsheet_errors(texts)
    reading = CellValues()
    if errors.any():
        reading = read_distinct(
            cells, distinct.filter(errors), refuse_spreadsheet_error, name, field
        )
    values = texts.set(missing_text(texts) | errors, None)
    if field.vocabulary:
        values = pl.Series(map(_term_finder(field), texts), dtype=pl.String).fill_null(values)
    changed = values.ne_missing(distinct)
    if changed.any():
        cells = cells.replace(distinct.filter(changed), values.filter(changed))
    reading.values[name] = cells
    return reading


def read_distinct(
    cells: pl.Series, distinct: pl.Series, read: Callable[[str], Any], name: str, field: Field
) -> CellValues:
    """Apply `read`, which may raise `Unreadable`, once to each distinct cell."""
    values, faults = {}, {}
    for cell, text in zip(distinct, tidy(distinct), strict=True):
        try:
            values[cell] = read(text)
        except Unreadable as fault:
            faults[cell] = fault
    found = pl.Series(list(values.values()), dtype=field.dtype)
    if values:
        found = cells.replace_strict(list(values), found, default=None, return_dtype=field.dtype)
    reading = CellValues({name: found if values else found.clear(len(cells))})
    reading.report(cells, faults, name, field)
    return reading


def _term_finder(field: Field) -> Callable[[str], str | None]:
    """Exact spellings first, so that a vocabulary may hold both Co and CO."""
    exact = {word: term for term, words in field.vocabulary.items() for word in words}
    exact |= {term: term for term in field.vocabulary}
    loose: dict[str, set[str]] = {}
    for word, term in exact.items():
        loose.setdefault(_loosely(word), set()).add(term)

    def find(text: str) -> str | None:
        terms = loose.get(_loosely(text), set())
        return exact.get(text) or (next(iter(terms)) if len(terms) == 1 else None)

    return find


def _loosely(word: str) -> str:
    return re.sub(r"(?<=\w)[-_ ]+(?=\w)", "", plain(word).casefold()).rstrip(".")


def read_boolean(text: str) -> bool | None:
    if is_missing(text):
        return None
    if text.casefold() not in _YES | _NO:
        raise Unreadable("not yes or no", f"{shown(text)} is neither yes nor no.")
    return text.casefold() in _YES


def read_doi(text: str) -> str | None:
    """`10.1039/d3ey00246b` from a DOI in any of its spellings: they ignore letter case."""
    if is_missing(text):
        return None
    found = re.findall(r"\b10\.\d{4,9}/\S+", unquote(plain(text)).lower())
    if len(found) != 1:
        raise Unreadable("not a DOI", f'{shown(text)} is not one DOI, such as "10.1000/abc123".')
    doi = re.split(r"\?\w+=", found[0])[0].rstrip(".,;")
    return doi.removesuffix(")") if doi.count(")") > doi.count("(") else doi


def _date_reader(texts: pl.Series) -> Callable[[str], date | None]:
    """Whether 3/5/2020 is in March or May is settled by a day above 12 in the same column."""
    matches = [m for text in texts if (m := _NUMERIC_DATE.fullmatch(_TIME.sub("", text)))]
    day_first = any(int(match[1]) > 12 for match in matches)
    month_first = any(int(match[3]) > 12 for match in matches)

    def read(text: str) -> date | None:
        if is_missing(text):
            return None
        day, formats = _TIME.sub("", text), list(_DATE_FORMATS)
        if match := _NUMERIC_DATE.fullmatch(day):
            orders = ["%d %m", "%m %d"]
            if day_first != month_first or match[2] == ".":
                orders = [orders[month_first and not day_first]]
            formats = [f"{order} {'%Y' if len(match[4]) == 4 else '%y'}" for order in orders]
        dates = {found for form in formats if (found := _parse_date(day, form))}
        if len(dates) > 1:
            either = " or ".join(map(str, sorted(dates)))
            raise Unreadable("ambiguous date", f"{shown(text)} may be {either}. Write it that way.")
        if not dates:
            raise Unreadable("not a date", f'{shown(text)} is not a date, such as "2024-05-31".')
        return dates.pop()

    return read


def _parse_date(text: str, form: str) -> date | None:
    try:
        return datetime.strptime(re.sub(r"[-/., ]+", " ", text), form).date()
    except ValueError:
        return None
