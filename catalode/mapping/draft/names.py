"""A name for each field that no other column has and that SQL takes unquoted."""

from __future__ import annotations

from catalode.errors import CatalodeError
from catalode.mapping.draft.guess import Guess
from catalode.schema.collection import CITATION, RESERVED, companions
from catalode.schema.editing.keywords import keywords

_TAKEN = (
    *("doi", "reference", "figure", "digitised", "paper", "recipe_key"),
    *("outlier", "fold_random", "fold_grouped", "prediction", "lower", "upper", "in_domain"),
)


def check_name(name: str) -> None:
    """Of a field that a user names. The paper's own fields may be meant."""
    if name in {*RESERVED, *_TAKEN, *keywords()} - CITATION.keys():
        raise CatalodeError(f'"{name}" has a meaning of its own, so no field can have that name.')


def give_names(guesses: list[Guess]) -> None:
    """A file's only formula is called `formula`, as in the built-in collections."""
    taken = {*RESERVED, *_TAKEN, *keywords(), *(guess.name for guess in guesses)}
    formulas = [guess for guess in guesses if guess.type == "formula"]
    if len(formulas) == 1 and "formula" not in taken:
        formulas[0].name = formulas[0].name or "formula"
    # Of "T" and "t", the second gets the name t, so that the name and the header mean one column.
    for guess in sorted(guesses, key=lambda g: (g.type != "formula", not _is_own_header(g))):
        stem = guess.natural_name()
        names = (stem, *(f"{stem}_{number}" for number in range(1, len(guesses) + 2)))
        guess.name = guess.name or next(name for name in names if name not in taken)
        taken |= {guess.name, *(companions(guess.name) if guess.type == "formula" else ())}


def _is_own_header(guess: Guess) -> bool:
    return guess.headers == [guess.natural_name()]
