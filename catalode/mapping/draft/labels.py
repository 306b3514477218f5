"""The columns that describe no experiment: papers, names, counters and notes."""

from __future__ import annotations

import re
from collections.abc import Iterator

import polars as pl

from catalode.mapping.draft import wording
from catalode.mapping.draft.columns import elements_of
from catalode.mapping.draft.guess import FEW_GROUPS, Guess, side_by_side
from catalode.mapping.draft.papers import is_paper, papers_among

_SHORTEST_COUNT = 8


def mark_labels(guesses: list[Guess]) -> None:
    """Give the role meta to each such column that has no role yet."""
    for guess in guesses:
        if guess.role is None and (reason := _label(guess)):
            guess.decide("meta", reason)
    for paper in papers_among(guesses):
        if paper.distinct >= FEW_GROUPS:
            place = guesses.index(paper)
            _mark_beside(paper, guesses[place + 1 :])
            _mark_beside(paper, guesses[:place][::-1])


def _label(guess: Guess) -> str:
    if guess.values.count() == 0 and len(guess.values):
        return "the column is empty"
    if is_paper(guess):
        return "it names the paper"
    if guess.says(wording.ABOUT_PAPER):
        return "it describes the paper"
    if guess.unit:
        return ""
    if guess.type == "date" or guess.says(wording.NOTE):
        return "it is a note"
    if guess.says(wording.LABEL) and guess.label != "NO" and _can_be_a_name(guess):
        return "it is a name or a number for the row"
    if guess.type == "text":
        return "it is free text, which seldom repeats"
    return "it counts the rows" if is_counter(guess) else ""


def _can_be_a_name(guess: Guess) -> bool:
    if guess.type == "number":
        return bool((guess.values == guess.values.round()).all()) or guess.says("id|no|code")
    return guess.type != "formula" or guess.says("name|id|code|label")


def is_counter(guess: Guess) -> bool:
    """Whether it goes 1, 2, 3 or 1, 1, 2, 2, 3, in the file's order or shuffled."""
    values = guess.values.drop_nulls()
    if (
        guess.type != "number"
        or guess.distinct < _SHORTEST_COUNT
        or guess.says(wording.KNOWN_BEFORE)
    ):
        return False
    steps = values.diff().drop_nulls()
    moves = steps.filter(steps != 0)
    shuffled = guess.distinct == len(values) > 2 * _SHORTEST_COUNT
    shuffled = shuffled and (values.sort().diff() == 1).sum() >= 0.9 * len(values)
    return shuffled or (moves == 1).sum() >= 0.8 * len(moves)


def _mark_beside(paper: Guess, neighbours: list[Guess]) -> None:
    """What stands among a paper's labels, and never changes within a paper, describes the paper."""
    pending: list[Guess] = []
    for guess in neighbours:
        if guess.role == "meta":
            for between in pending:
                between.decide("meta", "it stands among the columns that describe the paper")
            pending = []
        elif (
            guess.role or guess.unit or guess.says(wording.KNOWN_BEFORE) or guess.type == "formula"
        ):
            return
        elif len(pending) < 2 and (paper.determines(guess, 0.9) or _seldom_repeats(paper)):
            pending.append(guess)
        else:
            return


def _seldom_repeats(guess: Guess) -> bool:
    return guess.distinct > 0.9 * guess.values.count()


def set_names_aside(guesses: list[Guess]) -> None:
    """A sample's name beside its recipe adds nothing, and makes each new sample unseen."""
    features = [guess for guess in guesses if guess.is_feature]
    for name in (guess for guess in features if guess.type in ("category", "formula")):
        others = [guess for guess in features if guess is not name and guess.is_feature]
        spelled = [part.label for part in others if _spells_out(name, part)]
        if len(spelled) > 1 and name.type == "category":
            name.decide("meta", f"it spells out {' and '.join(spelled[:3])}")
        elif _is_a_name(name) and _is_told_by(name, others):
            name.decide("meta", "it names samples that the other columns tell apart")


def _spells_out(name: Guess, part: Guess) -> bool:
    if part.type != "category" or not 1 < part.distinct < name.distinct:
        return False
    if not any(term in text and term != text for text, term in _some_rows(name, part)):
        return False
    holds = pl.lit(name.values).str.contains(pl.lit(part.values), literal=True)
    holds &= name.values != part.values
    return bool(pl.select(holds.sum()).item() >= 0.8 * len(name.values))


def _some_rows(name: Guess, part: Guess) -> Iterator[tuple[str, str]]:
    """A few rows from all over the table, which spare most pairs of columns the full test."""
    rows = range(0, len(name.values), max(1, len(name.values) // 8))
    pairs = ((name.values[row], part.values[row]) for row in rows)
    return (pair for pair in pairs if None not in pair)


def _is_a_name(guess: Guess) -> bool:
    """By its header, or by cells such as A1 and BC-12."""
    terms = guess.values.drop_nulls().unique()
    stems = terms.filter(terms.str.contains(r"^[A-Za-z]{1,6}[-_ #]?\d{1,4}[a-z]?$"))
    stems = stems.str.extract(r"^([A-Za-z]+)")
    coded = len(stems) >= 0.9 * len(terms) and 2 * stems.n_unique() <= len(terms)
    named = re.fullmatch(wording.MATERIAL, guess.words) and not guess.says(
        "type|composition|formula|alloy"
    )
    pure = all(len(elements_of(term)) == 1 for term in terms.head(20)) and not coded
    return len(terms) >= FEW_GROUPS and bool(coded or named) and not pure


def _is_told_by(name: Guess, others: list[Guess]) -> bool:
    if name.type == "category" and name.distinct == len(name.values):
        return bool(others)
    fixed = [guess for guess in others if name.determines(guess, 0.9)]
    varied = sum(guess.distinct > 1 for guess in fixed)
    return varied > 1 and side_by_side(fixed).n_unique() >= 0.8 * name.distinct
