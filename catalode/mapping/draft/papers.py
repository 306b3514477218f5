"""The columns that say which paper a row is from."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from catalode.mapping.draft import wording
from catalode.mapping.draft.guess import FEW_GROUPS, Guess
from catalode.mapping.headers.infer import DOI, doi_sql
from catalode.schema.field import FieldType

_ORIGINS: list[tuple[str, set[str], FieldType]] = [
    ("figure", {"figure", "fig", "table", "figure table", "figure or table"}, "text"),
    ("digitised", {"digitised", "digitized"}, "boolean"),
]
_CITED = rf"{DOI}|^https?://|\bet\.? al\b|^\[\d+\]$|^\p{{Lu}}\p{{Ll}}{{2,}}\D{{0,30}}(19|20)\d\d\b"
_NOT_PAPER = rf"electrode|catalyst|value|potential|gas|in|type|date|count|{wording.ABOUT_PAPER}"
_WORDS_OF_A_TITLE = 7


def is_paper(guess: Guess) -> bool:
    """By its header, or by cells that are DOIs, links or citations."""
    if guess.cites or guess.name:
        return guess.cites or guess.name in ("doi", "reference")
    if guess.unit or guess.type in ("amounts", "boolean", "date") or not guess.values.count():
        return False
    if guess.type == "number":
        whole = bool((guess.values == guess.values.round()).all())
        return whole and guess.says(wording.PAPER) and not guess.says(_NOT_PAPER)
    cited = 2 * guess.values.str.contains(_CITED).sum() > guess.values.count()
    both = guess.says("authors?") and guess.says("year")
    return cited or both or (guess.says(wording.PAPER) and not guess.says(_NOT_PAPER))


def papers_among(guesses: list[Guess]) -> list[Guess]:
    labels = [guess for guess in guesses if guess.role == "meta"]
    return list(filter(is_paper, labels)) or list(filter(_are_titles, labels))


def cite(guesses: list[Guess], grouping: Guess | None) -> Guess | None:
    """Make the papers' columns `doi` and `reference`, and return the one that tells them apart."""
    papers = papers_among(guesses)
    for guess in (*papers, *([grouping] if grouping else [])):
        fill_down(guess)
    doi = max((g for g in papers if g.type == "doi"), key=_worth, default=None)
    reference = max((g for g in papers if g.type != "doi"), key=_worth, default=None)
    if doi and not reference and not doi.values.str.contains(DOI).all():  # such as "This study"
        reference = replace(doi, source={"column": doi.headers[0]} | doi.source, aliased=False)
        guesses.append(reference)
    if reference:
        reference.name, reference.type, reference.settings = "reference", "text", {}
    if doi:
        doi.name = "doi"
        if not doi.values.str.contains(DOI).all():
            doi.source = {"sql": doi_sql(doi.headers[0])}
            doi.aliased = False
        doi.values = doi.values.set(~doi.values.str.contains(DOI).fill_null(False), None)
    linked = doi or (reference and reference.values.cast(pl.String).str.contains(DOI).any())
    if not (linked and reference):
        return doi or reference
    # Rows of one paper may differ in having its DOI. Then only the reference holds them together.
    if doi and _parts_a_paper(doi, reference):
        return reference
    paper = Guess.derived("paper", "The DOI, or else the reference", "coalesce(doi, reference)")
    texts = reference.values.cast(pl.String)
    paper.values = doi.values.fill_null(texts) if doi else texts
    guesses.append(paper)
    return paper


def _worth(guess: Guess) -> tuple[bool, bool, bool, bool, float, bool, int]:
    """The best column is full, tells many papers apart, and yet is no number of the row."""
    filled = guess.values.count()
    return (
        bool(guess.name),
        guess.cites,
        guess.distinct >= FEW_GROUPS,
        guess.distinct < filled,
        round(filled / len(guess.values), 1),
        guess.says("refs?|references?|citation"),
        guess.distinct,
    )


def _parts_a_paper(doi: Guess, reference: Guess) -> bool:
    """Whether the reference is the better key: full, nearly as fine, and split by the DOIs."""
    if reference.values.count() < doi.values.count() or reference.distinct < 0.8 * doi.distinct:
        return False
    keys = pl.DataFrame({"doi": doi.values, "reference": reference.values}).drop_nulls("reference")
    return keys.n_unique() > 1.05 * reference.distinct


def _are_titles(guess: Guess) -> bool:
    """Sentences under any header, each on a run of rows, that are no notes."""
    if guess.type != "text" or guess.says(wording.NOTE) or guess.distinct < FEW_GROUPS:
        return False
    titles = guess.values.drop_nulls()
    long = (titles.str.count_matches(" ") >= _WORDS_OF_A_TITLE - 1).sum() >= 0.8 * len(titles)
    in_runs = len(titles.rle()) <= 1.2 * guess.distinct
    return long and in_runs and guess.distinct < 0.9 * len(guess.values)


def name_origins(guesses: list[Guess]) -> None:
    """Make the columns that say where in a paper a row stands `figure` and `digitised`."""
    for name, words, kind in _ORIGINS:
        found = (
            guess for guess in guesses if not (guess.role or guess.unit) and guess.words in words
        )
        if guess := next(found, None):
            guess.name, guess.type, guess.settings = name, kind, {}
            guess.values = guess.values.cast(pl.String)
            guess.decide("meta", "it says where in the paper the row stands")


def fill_down(guess: Guess) -> None:
    """Give every row its value, if each is written once, at the top of its rows."""
    filled = guess.values.count()
    starts = filled > 1 and guess.values[0] is not None
    if starts and filled <= 0.7 * len(guess.values) and guess.distinct >= 0.8 * filled:
        guess.values = guess.values.forward_fill()
        guess.source = {"column": guess.headers[0], "fill_down": True}
        guess.remark = "filled down: it stands only on the first of its rows"
