"""How likely a column of numbers is a result, judged by its values and its place, with no words.

What is set repeats, and what is measured changes on every row. Results stand together, near the
target. `benchmarks/accuracy_drafts.py` fits the weights, and scores them on tables left out.
"""

from __future__ import annotations

import math
import re
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import polars as pl

from catalode.mapping.draft.guess import Guess, side_by_side

_REPEATS, _ENOUGH = 0.5, 12


class Pattern(NamedTuple):
    """Each figure is near 1 for a typical result, and near 0 for a typical setting."""

    variety: float
    """Its count of distinct values beside the target's, on a logarithmic scale."""
    change: float
    """How often it changes from one run to the next, beside the target."""
    digits: float
    """The share of its values that are not round."""
    block: float
    """How like results the columns between it and the target are."""
    side: float
    """Whether the target stands between it and the settings."""
    distance: float
    """The logarithm of the count of columns between it and the target."""
    correlation: float
    """The size of its rank correlation with the target."""
    kinship: float
    """How like the target's its header and unit are."""
    constant: float = 1.0


WEIGHTS = Pattern(2.23, 2.74, 0.35, 0.76, 1.08, -0.4, 0.97, 2.73, -5.96)


def log_odds(pattern: Pattern, weights: Pattern) -> float:
    return float(np.dot(pattern, weights))


def patterns(columns: list[Guess], target: Guess) -> dict[Guess, Pattern]:
    """For each column of numbers. `columns` are the table's in order, less its labels."""
    numbers = [guess for guess in columns if guess.type == "number"]
    variety = {guess: min(1, _variety(guess) / max(_variety(target), 0.1)) for guess in numbers}
    orders = _orders([guess for guess in columns if variety.get(guess, 0) < _REPEATS], target)
    changes = {guess: min(_change(guess, order) for order in orders) for guess in numbers}
    change = {guess: min(1, changes[guess] / max(changes[target], 0.05)) for guess in numbers}
    measured = np.array([variety.get(guess, 0) * change.get(guess, 0) for guess in columns])
    # A constant column says nothing of where the results end.
    idle = np.array([guess.distinct < 2 for guess in columns])
    setting = np.where(idle, 0, np.clip(1.5 - 2 * measured, 0, 1))
    at = columns.index(target)
    left, right = setting[:at].sum() + 0.1 * at, setting[at + 1 :].sum()
    right += 0.1 * (len(columns) - at - 1)

    letters = zip(*(guess.label for guess in numbers), strict=False)
    shared = len(list(takewhile(lambda it: len(set(it)) == 1, letters))) * (len(numbers) > 3)
    found = {}
    for place, guess in enumerate(columns):
        if guess.type != "number" or guess is target:
            continue
        between = slice(min(place, at) + 1, max(place, at))
        own, other = (left, right) if place < at else (right, left)
        found[guess] = Pattern(
            variety[guess],
            change[guess],
            _unround(guess),
            float(measured[between][~idle[between]].min(initial=1)),
            other / (own + other),
            math.log(abs(place - at)),
            abs(rank_correlation(guess, target)),
            _kinship(guess, target, shared),
        )
    return found


def rank_correlation(guess: Guess, target: Guess) -> float:
    """Shrunk towards 0 by what chance alone gives on so few rows."""
    pairs = pl.DataFrame({"x": guess.values, "y": target.values}).drop_nulls()
    found = pairs.select(pl.corr("x", "y", method="spearman")).item() if pairs.height > 3 else 0
    if not found or math.isnan(found):
        return 0.0
    return math.copysign(math.sqrt(max(0, 1 - (1 - found**2) / (1 - 2 / pairs.height))), found)


def _kinship(guess: Guess, target: Guess, shared: int) -> float:
    """Results of one kind are headed alike: `fe_h2` and `fe_co`, `S(C2), %` and `Y(C2), %`.

    The first `shared` letters are those of every header.
    """
    one, other = (re.sub(r"\d+", "0", each.label[shared:].lower()) for each in (guess, target))
    alike = max(0.0, 2 * SequenceMatcher(None, one, other).ratio() - 0.8)
    together = bool(guess.above) and guess.above == target.above
    return min(1.0, alike + 0.5 * (bool(guess.unit) and guess.unit == target.unit) + together)


def _variety(guess: Guess) -> float:
    values = _telling(guess.values)
    return math.log(max(values.n_unique(), 1)) / math.log(max(len(values), 3))


def _telling(values: pl.Series) -> pl.Series:
    """Without the zeros, if enough is left: a product that is often not found is measured still."""
    found = values.filter(values != 0)
    return found if len(found) >= _ENOUGH else values.drop_nulls()


def _orders(settings: list[Guess], target: Guess) -> list[pl.Series]:
    """The rows as they stand, and sorted by the settings, since a file may be shuffled."""
    rows = pl.int_range(len(target.values), eager=True)
    keys = side_by_side(sorted(settings, key=lambda guess: guess.distinct))
    if not settings:
        return [rows]
    return [rows, keys.with_row_index().sort(keys.columns, maintain_order=True)["index"]]


def _change(guess: Guess, order: pl.Series) -> float:
    values = _telling(guess.values.gather(order)).to_numpy()
    return float(np.mean(values[1:] != values[:-1])) if len(values) > 1 else 1.0


def _unround(guess: Guess) -> float:
    """People choose values such as 2, 0.75 and 250. Zero is no evidence."""
    values = np.abs(guess.values.drop_nulls().to_numpy())
    values = values[values > 0]
    if not len(values):
        return 0.0
    with np.errstate(all="ignore"):
        steps = values / 10 ** np.floor(np.log10(values)) * 4
        return float(np.mean(np.abs(steps - np.round(steps)) > 1e-4))
