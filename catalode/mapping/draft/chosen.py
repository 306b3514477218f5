"""A user's choices of roles and names, laid over the guesses."""

import polars as pl

from catalode.errors import CatalodeError
from catalode.mapping.choices import Choices
from catalode.mapping.draft.guess import Guess
from catalode.mapping.draft.names import check_name
from catalode.schema.collection import CITATION

CHOSEN = "you chose it"


def check_kept(choices: Choices, target: Guess | None, group: Guess | None) -> None:
    """The target and the group must be read, and the target is an outcome."""
    for part, guess in {"target": target, "group": group}.items():
        if guess and guess.headers[0] in choices.unread:
            raise CatalodeError(f'"{guess.headers[0]}" is the {part}. Choose another {part} first.')
    if target and choices.roles.get(target.headers[0], "outcome") != "outcome":
        raise CatalodeError(
            f'"{target.headers[0]}" is the target, and so an outcome. Choose another target first.'
        )


def give_roles(guesses: list[Guess], choices: Choices) -> None:
    for guess in guesses:
        for header in filter(choices.roles.__contains__, guess.headers):
            guess.decide(choices.roles[header], CHOSEN)
            if guess.is_feature and guess.type == "text":
                guess.type = "category"


def rename(guesses: list[Guess], choices: Choices) -> None:
    """A column that is called `doi` or `reference` becomes the paper's."""
    named: dict[str, Guess] = {}
    for guess in guesses:
        for header in filter(choices.fields.__contains__, guess.headers):
            name = guess.name = choices.fields[header]
            check_name(name)
            if (first := named.setdefault(name, guess)) is not guess:
                raise CatalodeError(f'"{first.headers[0]}" and "{header}" cannot both fill {name}.')
            if name in CITATION:
                guess.type, guess.unit, guess.settings = CITATION[name].type, None, {}
                guess.values = guess.values.cast(pl.String)
                guess.decide("meta", CHOSEN)
    for guess in guesses:
        if named.get(guess.name, guess) is not guess:
            guess.name = ""
