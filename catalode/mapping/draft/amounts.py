"""Columns that together state one composition: name-and-amount pairs, or one per component."""

from __future__ import annotations

import re
from itertools import groupby

import polars as pl

from catalode.mapping.draft.columns import elements_of
from catalode.mapping.draft.guess import Guess
from catalode.schema.units.parse import parse_unit
from catalode.science.elements import SYMBOLS

_AMOUNT_WORDS = "loading|amount|content|fraction|ratio|wt|share|proportion|percent(age)?|mol"
_ATOMIC_NUMBERS = {symbol: number for number, symbol in enumerate(SYMBOLS, start=1)}
_MOST_UNPAIRED = 0.05


def merge_amounts(guesses: list[Guess], spared: Guess | None) -> list[Guess]:
    """`guesses`, with one `amounts` field in place of each such set of features."""
    free = [guess for guess in guesses if guess.is_feature and guess is not spared]
    merged = _from_pairs(free)
    paired = {header for guess in merged for header in guess.headers}
    single = {guess for guess in free if guess.headers[0] not in paired}
    merged += _from_components(guesses, single)
    owner = {header: guess for guess in merged for header in guess.headers}
    return list(dict.fromkeys(owner.get(guess.headers[0], guess) for guess in guesses))


def _is_amount(guess: Guess) -> bool:
    unit = parse_unit(guess.unit) if guess.unit else None
    return guess.type == "number" and not (guess.values < 0).any() and (not unit or unit.is_share)


def _from_pairs(guesses: list[Guess]) -> list[Guess]:
    """`Ad1, Ad1 wt%, Ad2, Ad2 wt%`, or `Metal 1, Metal 2, Loading 1, Loading 2`."""
    families: dict[str, dict[str, Guess]] = {}
    for name in guesses:
        numbered = re.fullmatch(r"(.+?)[ _#-]*(\d)(?:[ _]name)?", name.label, re.IGNORECASE)
        if numbered and name.type != "number":
            families.setdefault(numbered[1], {})[numbered[2]] = name
    merged, free = [], [guess for guess in guesses if _is_amount(guess)]
    for stem, names in families.items():
        pairs = _amounts_of(names, free, guesses)
        if len(pairs) < 2:
            continue
        headers = [[name.headers[0], amount.headers[0]] for name, amount in pairs]
        guess = _amounts(stem, [header for pair in headers for header in pair], pairs[0][1].unit)
        guess.source["pairs"] = headers
        if any("0" in name.values for name, _ in pairs):
            guess.source["missing"] = ["0"]
        merged.append(guess)
        free = [each for each in free if each.headers[0] not in guess.headers]
        for each in free:
            if named := next((name for name, _ in pairs if _numbers_atoms(each, name)), None):
                each.decide("meta", f"it is the atomic number of {named.label}")
    return merged


def _amounts_of(
    names: dict[str, Guess], amounts: list[Guess], order: list[Guess]
) -> list[tuple[Guess, Guess]]:
    """Of the series of columns that are numbered as the names are, the likeliest."""
    series: dict[tuple[str, str | None], list[tuple[Guess, Guess]]] = {}
    for number, name in names.items():
        digit = rf"(?<!\d){number}(?!\d)"
        for amount in amounts:
            own = amount.label.startswith(name.label)
            stated = amount.unit or amount.says(_AMOUNT_WORDS)
            beside = order.index(amount) - order.index(name) in (1, len(names))
            fits = re.search(digit, amount.label) and stated and (own or beside)
            if fits and not _numbers_atoms(amount, name):
                key = (re.sub(digit, "", amount.words), amount.unit)
                series.setdefault(key, []).append((name, amount))
    whole = [pairs for pairs in series.values() if _are_paired(pairs)]
    return max(whole, key=lambda pairs: (len(pairs), bool(pairs[0][1].unit)), default=[])


def _are_paired(pairs: list[tuple[Guess, Guess]]) -> bool:
    """A name with no amount, or an amount with no name, would cost its row the composition."""
    broken = pl.repeat(False, len(pairs[0][0].values), eager=True)
    for name, amount in pairs:
        named = ~name.values.str.to_lowercase().is_in(["0", "none"]).fill_null(True)
        named &= name.values.is_not_null()
        broken |= (named & amount.values.is_null()) | (
            ~named & (amount.values > 0).fill_null(False)
        )
    return broken.sum() <= _MOST_UNPAIRED * len(broken)


def _numbers_atoms(numbers: Guess, names: Guess) -> bool:
    expected = names.values.replace_strict(_ATOMIC_NUMBERS, default=None, return_dtype=pl.Float64)
    agree = (expected == numbers.values).drop_nulls()
    return len(agree) > 0 and agree.sum() >= 0.9 * len(agree)


def _from_components(guesses: list[Guess], free: set[Guess]) -> list[Guess]:
    """Three or more neighbours named after elements, or after compounds under one label."""

    def family(guess: Guess) -> tuple[str, str | None] | None:
        fits = guess in free and _is_amount(guess) and (guess.above or guess.label in SYMBOLS)
        return (guess.above, guess.unit) if fits else None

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
        above, unit = key
        headers = [guess.headers[0] for guess in run]
        guess = _amounts(above or "elements", headers, unit)
        guess.source["components"] = dict(zip(names, headers, strict=True))
        merged.append(guess)
    return merged


def _amounts(label: str, headers: list[str], unit: str | None) -> Guess:
    guess = Guess(label, headers, "amounts", pl.Series(), unit, aliased=False)
    guess.source = {"unit": unit} if unit else {}
    guess.decide("recipe", f"it is one composition, from {len(headers)} columns")
    return guess
