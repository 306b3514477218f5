"""The type, unit and vocabulary that one column's cells suggest."""

from __future__ import annotations

import math
import re
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import polars as pl

from catalode.errors import CatalodeError
from catalode.mapping.cells.numbers import PURE_NUMBER, is_ratio, parse_numbers
from catalode.mapping.cells.result import ColumnFault
from catalode.mapping.choices import ColumnType
from catalode.mapping.draft import wording
from catalode.mapping.draft.guess import Guess
from catalode.mapping.headers.infer import DOI
from catalode.mapping.headers.recognise_layout import is_bookkeeping
from catalode.readers.notation.decimals import Decimals
from catalode.readers.notation.missing import as_text, missing_text, spreadsheet_errors, tidy
from catalode.readers.table import Column, Table, written_unit
from catalode.schema.units.convert import same_unit, split_header
from catalode.schema.units.parse import parse_unit
from catalode.science.formula import FormulaError, parse_formula

_DATE = r"^(\d{4}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.]\d{4})([T ]\d.*)?$"
_YES_OR_NO = ({"yes", "no"}, {"true", "false"})
_MOST_TERMS, _LONGEST_TERM, _MOST_CATEGORIES = 50, 40, 500


def guess_columns(
    table: Table,
    sample: pl.DataFrame,
    units: dict[str, str] | None = None,
    types: dict[str, ColumnType] | None = None,
) -> list[Guess]:
    """`units` and `types`, by header, overrule what the file says."""
    decimals = Decimals(sample, table.decimal)
    guesses = []
    for column in table.columns:
        if not is_bookkeeping(column.header, table):
            cells, unit = sample[column.header], (units or {}).get(column.header)
            stated = replace(column, unit=unit) if unit else column
            guesses.append(_guess(stated, cells, decimals, (types or {}).get(column.header)))
            if unit and not parse_unit(unit):
                raise CatalodeError(f'"{unit}" is not a known unit. Write it as in mV or mL/g/h.')
            if unit and guesses[-1].type != "number":
                where = table.where(column=column.header)
                raise CatalodeError(f"{where} does not hold numbers, so it takes no unit.")
            guesses[-1].cites = bool(table.citations and table.citations.header == column.header)
            guesses[-1].above = split_header(column.group or "")[0]
    return guesses


def _label_and_unit(column: Column) -> tuple[str, str | None]:
    label, unit = split_header(column.header)[0], written_unit(column)
    # One letter after a formula or a symbol is a tag: Al_s is a support, and C2H4_s a selectivity.
    tagged = re.fullmatch(r"(.+)_[a-z]", column.header)
    if tagged and not column.unit and not re.search(r"[a-z]{4}|^[tT]$", tagged[1]):
        return column.header, None
    return label, unit if unit and parse_unit(unit) else None


def _guess(column: Column, cells: pl.Series, decimals: Decimals, kind: ColumnType | None) -> Guess:
    label, unit = _label_and_unit(column)
    texts = as_text(cells)
    if texts.cast(pl.Float64, strict=False).is_finite().sum() < texts.count():
        texts = tidy(texts)
        texts = texts.set((missing_text(texts) | spreadsheet_errors(texts)).fill_null(False), None)
    number = Guess(label, [column.header], "number", texts, unit)
    if kind in (None, "number") and _as_number(number, cells, decimals, surely=bool(kind)):
        return number
    guess = Guess(column.header, [column.header], "text", texts)
    filled = texts.drop_nulls()
    guess.type = kind or _type_of_texts(guess, filled)
    if guess.type == "category" and guess.distinct <= _MOST_TERMS:
        guess.settings["vocabulary"] = _vocabulary(filled)
        guess.remark = _stray_term(filled, list(guess.settings["vocabulary"]))
    return guess


def _type_of_texts(guess: Guess, filled: pl.Series) -> ColumnType:
    if filled.is_empty():
        return "text"
    spellings = set(filled.str.to_lowercase())
    if spellings == {"y", "n"} or any(spellings <= words for words in _YES_OR_NO):
        return "boolean"
    if _share(filled.str.contains(_DATE)) >= 0.8:
        return "date"
    if _share(filled.str.contains(DOI) & ~filled.str.contains(r"\s.*\s")) >= 0.5:
        return "doi"
    if _are_formulas(guess):
        return "formula"
    return "category" if _are_terms(filled, guess) else "text"


def elements_of(text: str) -> dict[str, float]:
    """The composition that a text names, or an empty one."""
    try:
        return parse_formula(text)
    except FormulaError:
        return {}


def _share(flags: pl.Series) -> float:
    return int(flags.sum()) / len(flags)


def _as_number(guess: Guess, cells: pl.Series, decimals: Decimals, surely: bool) -> Guess | None:
    ratios = not guess.unit and is_ratio(guess.headers[0])
    try:
        plain, others, _ = parse_numbers(cells, decimals, ratios)
    except ColumnFault:  # Ingest asks for the decimal mark. The type is the same with either.
        plain, others, _ = parse_numbers(cells, Decimals(decimals.frame, "."), ratios)
    texts, filled = as_text(cells), guess.values.count()
    readable = plain.count() + (others.height and int(texts.is_in(others["text"].implode()).sum()))
    zeros = int((plain == 0).sum())  # They may stand for "none" in a column of names.
    codes = texts.str.contains(r"^0\d+$").any()
    mostly = readable - zeros >= (filled - zeros) * (0.5 if guess.unit else 0.75)
    if not surely and (not mostly or not (guess.unit or filled) or codes):
        return None
    guess.values = plain
    if others.height:
        read = texts.replace_strict(others["text"], others["value"], default=None)
        guess.values = plain.fill_null(read.cast(pl.Float64))
    if not guess.unit and others["unit"].count() * 2 > texts.drop_nulls().n_unique():
        guess.unit = Counter(others["unit"].drop_nulls()).most_common(1)[0][0]
        guess.unit_in_every_cell = not (plain.count() or others["unit"].has_nulls())
    if guess.unit == PURE_NUMBER:
        guess.unit = None
    if guess.unit:
        guess.settings = _limits(guess.unit)
    guess.remark = _stray_number(guess.values)
    if guess.settings and (guess.values < guess.settings["range"][0]).any():
        guess.settings = {}  # They may be differences of temperature.
        guess.remark = "check the unit: some values are below absolute zero"
    return guess


def _limits(unit: str) -> dict[str, Any]:
    """Only what the unit itself implies: one file does not show what is possible."""
    if same_unit(unit, "K"):
        return {"range": (0, math.inf)}
    return {"range": (-273.15, math.inf)} if same_unit(unit, "°C") else {}


def limit_percentages(guesses: list[Guess]) -> list[dict[str, str]]:
    """Make 0-100 the plausible range of each percentage, or else return a rule that says so.

    Under that range, ingest takes a column below 1 % for fractions, so small ones get the rule.
    """
    rules = []
    for guess in guesses:
        unit = parse_unit(guess.unit) if guess.type == "number" and guess.unit else None
        if not (unit and unit.terms and unit.terms[0].symbol == "%"):
            continue
        if (guess.values >= 10).sum() > guess.values.is_between(0, 10, "none").sum():
            guess.settings["plausible"] = (0, 100)
        else:
            check, message = f"{guess.name} BETWEEN 0 AND 100", "It lies outside 0-100 %."
            rule = {"name": f"unusual_{guess.name}"[:60], "field": guess.name, "check": check}
            rules.append(rule | {"severity": "warning", "message": message})
    return rules


def _stray_number(values: pl.Series) -> str:
    """A remark on a lone value far above the rest, which may have a digit too many."""
    if values.count() < 20:
        return ""
    highest, second = values.top_k(2).sort(descending=True)
    stray = highest > 5 * second > 0
    return f"check {highest:g}: the next largest value is {second:g}" if stray else ""


def _stray_term(texts: pl.Series, terms: list[str]) -> str:
    """A remark on a word that stands once, and is spelled nearly like a commoner one."""
    counts = Counter(texts)
    common = [term for term in terms if counts[term] > 1]
    for term in terms:
        if counts[term] == 1 and not re.search(r"\d", term):
            for meant in get_close_matches(term, common, 1, 0.85):
                return f'check "{term}": it may be "{meant}"'
    return ""


def _are_formulas(guess: Guess) -> bool:
    """A few oxides or metals are better kept as a category, unless the header says formula."""
    filled = guess.values.drop_nulls()
    texts = filled.unique(maintain_order=True).head(300)
    elements = pl.Series([len(elements_of(text)) for text in texts])
    if guess.says(wording.FORMULA) and not guess.says("class|type|family|name|id"):
        return _share(elements > 0) >= 0.6
    numbered = texts.str.replace(r"\d+$", "").n_unique() * 4 <= len(texts)  # BC1, BC2, ...
    many = len(texts) > 12 or (guess.says("catalysts?") and not _are_terms(filled, guess))
    return many and _share(elements > 1) >= 0.8 and not numbered


def _are_terms(texts: pl.Series, guess: Guess) -> bool:
    distinct = texts.n_unique()
    short = _share(texts.str.len_chars() <= _LONGEST_TERM) >= 0.9
    repeated = distinct <= min(0.7 * len(texts), _MOST_CATEGORIES) or distinct <= 6
    return repeated and (short or guess.says(wording.RECIPE))


def _vocabulary(texts: pl.Series) -> dict[str, list[str]]:
    """Spellings that differ only in case or spacing are one term, but Co and CO are two."""
    spellings: dict[str, list[str]] = {}
    for text, _ in Counter(texts).most_common():
        key = re.sub(r"(?<=\w)[-_ ]+(?=\w)", "", text.casefold())
        one, other = elements_of(spellings.get(key, [text])[0]), elements_of(text)
        spellings.setdefault(f"={text}" if one and other and one != other else key, []).append(text)
    return {term: others for term, *others in sorted(spellings.values())}
