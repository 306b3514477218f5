"""What the names in a category say: elements, quantities and shared words.

To a column for each term, `2 wt% Pd/CeO2` is no nearer to `1 wt% Pd/CeO2` than to any other name.
This reading is loose, as no stored composition may be. It only adds columns, which a model ignores
if they tell it nothing.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
import polars as pl

from catalode.science.elements import INDEX, SYMBOLS
from catalode.science.formula import MAX_LENGTH, FormulaError, parse_formula

Slots = list[list[str]]
"""The features that one composition is read from: each a name, then its amount if it has one."""

# The other heavy elements are in no catalyst, and their symbols are words: At, Ac, No.
_SYMBOL = "|".join(sorted([*SYMBOLS[: INDEX["Po"]], "Th", "U"], key=len, reverse=True))
_COUNT = r"\d+(?:\.\d+)?|\.\d+"
_ATOM = re.compile(rf"({_SYMBOL})({_COUNT})?")
_FORMULA = re.compile(rf"(?<![A-Za-z])(?:(?:{_SYMBOL})(?:{_COUNT}|[xyδ])?)+(?![A-Za-z])")
_ABBREVIATION = re.compile(r"[A-Z]{2,}")
_PARTED_FRACTION = re.compile(rf"({_SYMBOL})[-_ ](0\.\d+|1\.0+)(?:[-_ ](?=[A-Z])|$)")
_QUANTITY = re.compile(rf"(?<![A-Za-z\d.)\]])({_COUNT}) ?((?:wt|mol|at)?\.? ?%|°C|[a-zµ]+|[KM]\b)?")
_WORD = re.compile(r"(?<![A-Za-z])(?:[A-Za-z][a-z]{2,}|[A-Z]{3,})(?![A-Za-z])")
_FEWEST_NAMES, _MOST_LABELS = 3, 24
# An amount is there where its element is, in this share of the rows.
_AGREEMENT = 0.95


@lru_cache(maxsize=1 << 14)
def elements_in(name: str) -> dict[str, float]:
    """Fractions of the elements named. Oxygen and hydrogen, which are often left unsaid, are not.

    Where the name is no one formula, each formula in it counts alike.
    """
    name = _PARTED_FRACTION.sub(r"\1\2", name.strip()[:MAX_LENGTH])
    if "/" not in name and not _ABBREVIATION.fullmatch(name):
        with suppress(FormulaError):
            return _without_water(parse_formula(name))
    amounts: dict[str, float] = {}
    for formula in _FORMULA.findall(name):
        if not _ABBREVIATION.fullmatch(formula):
            atoms = {symbol: float(count or 1) for symbol, count in _ATOM.findall(formula)}
            for symbol, share in _without_water(atoms).items():
                amounts[symbol] = amounts.get(symbol, 0) + share
    return _without_water(amounts)


def _without_water(amounts: dict[str, float]) -> dict[str, float]:
    kept = {symbol: it for symbol, it in amounts.items() if it and symbol not in ("O", "H")}
    return {symbol: amount / sum(kept.values()) for symbol, amount in kept.items()}


@lru_cache(maxsize=1 << 14)
def wording_of(name: str) -> dict[str, float]:
    """Each number under its unit, such as `number in wt%`, and 1 for each word."""
    name = _PARTED_FRACTION.sub(r"\1\2", name[:MAX_LENGTH])
    found, seen = {f'"{word.lower()}"': 1.0 for word in _WORD.findall(name)}, Counter[str]()
    for number, unit in _QUANTITY.findall(name):
        label = f"number in {re.sub('[ .]', '', unit)}" if unit else "number"
        seen[label] += 1
        found[label + f" ({seen[label]})" * (seen[label] > 1)] = float(number)
    return found


def shared_wording(column: pl.Series) -> list[str]:
    """The labels of `wording_of` in which several names agree, and not all."""
    each = [wording_of(name) for name in _distinct(column)]
    counts = Counter(label for found in each for label in found)
    shared = [label for label, count in counts.most_common() if count >= _FEWEST_NAMES]
    telling = (it for it in shared if len({found.get(it) for found in each}) > 1)
    return sorted(it for it, _ in zip(telling, range(_MOST_LABELS), strict=False))


def wording(column: pl.Series, labels: Sequence[str]) -> np.ndarray:
    """Zero where a name does not say, as a bare support names no loading."""
    names, places = _coded(column)
    return np.array([[wording_of(name).get(it, 0) for it in labels] for name in names])[places]


def fractions(frame: pl.DataFrame, slots: Slots) -> np.ndarray:
    """A column for each of `SYMBOLS`. An element with no amount gets the mean of the others'."""
    amounts = np.full((len(slots), frame.height), np.nan)
    read = [_elements(frame[feature]) for feature, *_ in slots]
    for own, (table, places), (_, *amount) in zip(amounts, read, slots, strict=True):
        if amount:
            given = frame[amount[0]].cast(pl.Float64).to_numpy()
            own[:] = np.where(table.sum(axis=1)[places] > 0, given, np.nan)
    stated = np.isfinite(amounts) & (amounts >= 0)
    usual = np.where(stated, amounts, 0).sum(axis=0) / np.maximum(stated.sum(axis=0), 1)
    total = np.zeros((frame.height, len(SYMBOLS)))
    for own, (table, places) in zip(
        np.where(stated, amounts, np.where(usual, usual, 1)), read, strict=True
    ):
        total += own[:, None] * table[places]
    return total / np.maximum(total.sum(axis=1, keepdims=True), 1e-300)


def compositions(frame: pl.DataFrame, categories: list[str]) -> list[Slots]:
    """Each composition that the categories spell out.

    Columns of bare elements, such as metal 1, metal 2 and promoter, are read as one, since an
    element is the same in whichever it stands. Any other column of chemicals is one of its own.
    """
    bare, others = [], []
    for feature in categories:
        names = _distinct(frame[feature])
        read = [name for name in names if elements_in(name)]
        if 2 * len(read) < max(len(names), 1):
            continue
        if sum(name.strip() in INDEX for name in read) >= 0.8 * len(read):
            bare.append(feature)
        elif len(read) >= _FEWEST_NAMES:
            others.append([[feature]])
    return [_with_amounts(frame, bare), *others] if len(bare) > 1 else others


def _with_amounts(frame: pl.DataFrame, features: list[str]) -> Slots:
    """Amounts stand a fixed number of columns from their elements, and are empty with them."""
    present = {it: fractions(frame, [[it]]).any(axis=1) for it in features}

    def amount(feature: str, step: int) -> list[str]:
        place = frame.get_column_index(feature) + step
        if not 0 <= place < frame.width or not (column := frame[:, place]).dtype.is_numeric():
            return []
        agrees = (column > 0).fill_null(False).to_numpy() == present[feature]
        if agrees.mean() < _AGREEMENT:
            return []
        # A property of the element, such as its atomic number, has one value for each.
        varies = frame.n_unique([feature, column.name]) > frame[feature].n_unique()
        return [column.name] if varies else []

    steps = sorted(range(-1, 2 * len(features) + 1), key=lambda it: abs(it - 0.1))
    partial = [it for it in features if 1 - _AGREEMENT < present[it].mean() < _AGREEMENT]
    votes = {step: sum(len(amount(it, step)) for it in partial or features) for step in steps}
    step = max(steps, key=votes.__getitem__)
    return [[it, *amount(it, step)] for it in features]


def _elements(column: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """The fractions of each distinct name, and each row's place among those."""
    names, places = _coded(column)
    table = np.zeros((len(names), len(SYMBOLS)))
    for row, found in zip(table, map(elements_in, names), strict=True):
        row[[INDEX[symbol] for symbol in found]] = list(found.values())
    return table, places


def _distinct(column: pl.Series) -> list[str]:
    return column.cast(pl.String).drop_nulls().unique().sort().to_list()


def _coded(column: pl.Series) -> tuple[list[str], np.ndarray]:
    """The distinct names, and each row's place among them."""
    texts = column.cast(pl.String).fill_null("")
    names = _distinct(texts) or [""]
    return names, texts.cast(pl.Enum(names)).to_physical().to_numpy()
