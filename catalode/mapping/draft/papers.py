"""The columns that say which paper a row is from."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from catalode.mapping.draft import roles
from catalode.mapping.draft.columns import DOI
from catalode.mapping.draft.guess import Guess
from catalode.schema.field import FieldType

_ORIGINS: list[tuple[str, set[str], FieldType]] = [
    ("figure", {"figure", "fig", "table", "figure table", "figure or table"}, "text"),
    ("digitised", {"digitised", "digitized"}, "boolean"),
]


def cite(guesses: list[Guess], grouping: Guess | None) -> Guess | None:
    """Make the papers' columns `doi` and `reference`, and return the one that tells them apart."""
    papers = [guess for guess in guesses if roles.is_paper(guess) and guess.role == "meta"]
    for guess in (*papers, *([grouping] if grouping else [])):
        if _stands_on_first_rows(guess):
            guess.values = guess.values.forward_fill()
            guess.source = {"column": guess.headers[0], "fill_down": True}
            guess.remark = "filled down: it stands only on the first of its rows"
    doi = next((guess for guess in papers if guess.type == "doi"), None)
    texts = [guess for guess in papers if guess.type != "doi"]
    reference = max(texts, key=lambda g: (g.words == "reference", g.values.count()), default=None)
    if doi:
        doi.name = "doi"
        others = doi.values.filter(~doi.values.str.contains(DOI)).unique().sort().to_list()
        if others and not reference:  # such as "This study"
            source = doi.source | {"column": doi.headers[0]}
            reference = replace(doi, source=source, aliased=False)
            doi.source = source | {"missing": others}
            guesses.append(reference)
    if reference:
        reference.name, reference.type, reference.settings = "reference", "text", {}
    if not (doi and reference):
        return doi or reference
    paper = Guess.derived("paper", "The DOI, or else the reference", "coalesce(doi, reference)")
    paper.values = doi.values.fill_null(reference.values.cast(pl.String))
    guesses.append(paper)
    return paper


def name_origins(guesses: list[Guess]) -> None:
    """Make the columns that say where in a paper a row stands `figure` and `digitised`."""
    for name, words, kind in _ORIGINS:
        found = (guess for guess in guesses if guess.role is None and guess.words in words)
        if guess := next(found, None):
            guess.name, guess.type, guess.role, guess.settings = name, kind, "meta", {}
            guess.unit = None


def _stands_on_first_rows(guess: Guess) -> bool:
    """Whether each value is written once, at the top of its rows."""
    filled = guess.values.count()
    starts = filled > 0 and guess.values[0] is not None
    return starts and filled <= 0.7 * len(guess.values) and guess.distinct >= 0.9 * filled
