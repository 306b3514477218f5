"""Columns that together state one composition: name-and-amount pairs, or one per component."""

from __future__ import annotations

import re
from itertools import groupby, pairwise

import polars as pl

from catalode.mapping.draft.columns import elements_of
from catalode.mapping.draft.guess import Guess
from catalode.readers.table import Column
from catalode.schema.units.convert import split_header
from catalode.schema.units.parse import parse_unit
from catalode.science.elements import SYMBOLS

_AMOUNT_WORDS = "loading|amount|content|fraction|ratio|wt|share"


def merge_amounts(guesses: list[Guess], columns: list[Column], spared: list[Guess]) -> list[Guess]:
    """`guesses`, with one `amounts` field in place of each such set. `spared` join none."""
    free = [guess for guess in guesses if not any(guess is other for other in spared)]
    groups = {column.header: column.group for column in columns}
    merged = [*_from_pairs(free), *_from_components(free, groups)]
    owner = {header: guess for guess in merged for header in guess.headers}
    kept = (owner.get(guess.headers[0], guess) for guess in guesses)
    return list({id(guess): guess for guess in kept}.values())


def _is_amount(guess: Guess) -> bool:
    unit = parse_unit(guess.unit) if guess.unit else None
    return guess.type == "number" and not (guess.values < 0).any() and (not unit or unit.is_share)


def _from_pairs(guesses: list[Guess]) -> list[Guess]:
    """`Ad1, Ad1 wt%, Ad2, Ad2 wt%`, or `Metal 1, Loading 1, Metal 2, Loading 2`."""
    families: dict[tuple[str, str | None], list[tuple[Guess, Guess]]] = {}
    for name, amount in pairwise(guesses):
        numbered = re.fullmatch(r"(.+?)[ _#-]*(\d)(?:[ _]name)?", name.label, re.IGNORECASE)
        if not numbered or name.type == "number" or not _is_amount(amount):
            continue
        stated = amount.unit or amount.says(_AMOUNT_WORDS) or amount.label.startswith(name.label)
        if stated and numbered[2] in amount.label:
            families.setdefault((numbered[1], amount.unit), []).append((name, amount))
    merged = []
    for (stem, unit), pairs in families.items():
        if len(pairs) > 1:
            headers = [[name.headers[0], amount.headers[0]] for name, amount in pairs]
            guess = _amounts(stem, [header for pair in headers for header in pair], unit)
            guess.source["pairs"] = headers
            if any("0" in name.values for name, _ in pairs):
                guess.source["missing"] = ["0"]
            merged.append(guess)
    return merged


def _from_components(guesses: list[Guess], groups: dict[str, str | None]) -> list[Guess]:
    """Three or more neighbours named after elements, or after compounds under one label."""

    def family(guess: Guess) -> tuple[str | None, str | None] | None:
        group = groups[guess.headers[0]]
        fits = _is_amount(guess) and (group or guess.label in SYMBOLS)
        return (group, guess.unit) if fits else None

    merged = []
    for key, members in groupby(guesses, family):
        run = list(members)
        names = [guess.label for guess in run]
        formulas = sum(bool(elements_of(name)) and not name.isupper() for name in names)
        formulas += sum(name in SYMBOLS and name.isupper() for name in names)
        letters = all(len(name) == 1 for name in names)  # P, V and I may be anything
        if (
            key is None
            or letters
            or len(set(names)) < max(len(run), 3)
            or formulas < 0.7 * len(run)
        ):
            continue
        group, unit = key
        headers = [guess.headers[0] for guess in run]
        guess = _amounts(split_header(group)[0] if group else "elements", headers, unit)
        guess.source["components"] = dict(zip(names, headers, strict=True))
        merged.append(guess)
    return merged


def _amounts(label: str, headers: list[str], unit: str | None) -> Guess:
    guess = Guess(label, headers, "amounts", pl.Series(), unit, "recipe", aliased=False)
    guess.source = {"unit": unit} if unit else {}
    guess.remark = f"one composition from {len(headers)} columns"
    return guess
