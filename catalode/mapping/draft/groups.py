"""What a grouped fold leaves out whole: the paper, or else the material."""

from __future__ import annotations

import re

import polars as pl

from catalode.mapping.draft import wording
from catalode.mapping.draft.guess import FEW_GROUPS, Guess
from catalode.mapping.draft.labels import is_counter
from catalode.mapping.draft.papers import fill_down

_FEWEST_PAPERS = 3
"""With one left out, a model still learns from more than one rig."""


def fill_names_down(guesses: list[Guess]) -> None:
    """A material's name may stand only on the first of its rows, as a paper's may."""
    for guess in guesses:
        if guess.type != "number" and re.fullmatch(wording.MATERIAL, guess.words):
            fill_down(guess)


def choose_group(guesses: list[Guess], paper: Guess | None, sample: pl.DataFrame) -> Guess | None:
    """The first that makes enough groups. A new field if it takes several to name a material."""
    if paper and paper.distinct >= _FEWEST_PAPERS:
        return paper
    usable = [guess for guess in guesses if guess.distinct >= FEW_GROUPS]
    repeated = [guess for guess in usable if guess.distinct <= 0.7 * guess.values.count()]
    full = [guess for guess in repeated if guess.values.count() >= 0.9 * sample.height]
    formulas = [guess for guess in usable if guess.type == "formula" and guess.is_feature]
    named = [guess for guess in full if _names_a_material(guess)]
    counted = [
        guess for guess in full if guess.role == "meta" and _counts_materials(guess, guesses)
    ]
    # Samples of one composition stay together, so the coarsest name is the safest.
    for candidates in (formulas[:1], named, counted):
        if candidates:
            return min(candidates, key=lambda guess: guess.distinct)
    return _recipe(guesses, sample)


def _names_a_material(guess: Guess) -> bool:
    told = guess.role == "meta" and guess.reason.startswith(("it spells out", "it names samples"))
    named = re.fullmatch(wording.MATERIAL, guess.words) and not guess.unit
    lot = guess.says("batch")  # A batch holds many materials, and a material stands in many.
    return told or (bool(named) and not lot and (guess.type != "number" or guess.role == "meta"))


def _counts_materials(label: Guess, guesses: list[Guess]) -> bool:
    recipe = [guess for guess in guesses if guess.role == "recipe" and len(guess.values)]
    return bool(recipe) and is_counter(label) and all(map(label.determines, recipe))


def _recipe(guesses: list[Guess], sample: pl.DataFrame) -> Guess | None:
    for roles in (("recipe",), ("recipe", "property")):
        parts = [guess for guess in guesses if guess.role in roles]
        headers = list(dict.fromkeys(header for guess in parts for header in guess.headers))
        if parts and FEW_GROUPS <= sample.select(headers).n_unique() < sample.height:
            if len(parts) == 1 and parts[0].type != "number":
                return parts[0]
            cells = ", ".join(f"coalesce({guess.name}::VARCHAR, '')" for guess in parts)
            sql = f"concat_ws('|', {cells})"
            return Guess.derived("recipe_key", "The fields that describe the material", sql)
    return None
