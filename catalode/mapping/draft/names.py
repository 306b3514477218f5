"""A name for each field that no other column has and that SQL takes unquoted."""

from __future__ import annotations

from catalode.mapping.draft.guess import Guess
from catalode.schema.collection import RESERVED, companions
from catalode.schema.editing.keywords import keywords

_TAKEN = (
    *("doi", "reference", "figure", "digitised", "paper", "recipe_key"),
    *("outlier", "fold_random", "fold_grouped", "prediction", "lower", "upper", "in_domain"),
)


def give_names(guesses: list[Guess]) -> None:
    """A file's only formula is called `formula`, as in the built-in collections."""
    taken = {*RESERVED, *_TAKEN, *keywords()}
    formulas = [guess for guess in guesses if guess.type == "formula"]
    if len(formulas) == 1:
        formulas[0].name = "formula"
    for guess in sorted(guesses, key=lambda guess: guess.type != "formula"):
        stem = guess.natural_name()
        names = (stem, *(f"{stem}_{number}" for number in range(1, len(guesses) + 2)))
        guess.name = guess.name or next(name for name in names if name not in taken)
        taken |= {guess.name, *(companions(guess.name) if guess.type == "formula" else ())}
