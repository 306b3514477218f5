"""The 145 Magpie features of a composition (Ward et al., npj Comput. Mater. 2, 16028, 2016).

Names, order and values are those of matminer's `Stoichiometry()`, `ElementProperty` with the
`magpie` preset, `ValenceOrbital(props=["frac"])` and `IonProperty(fast=True)`. Compositions with
the same number of elements are worked together, in blocks that fit the processor's cache.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from catalode.science.composition import Texts, fraction_matrix
from catalode.science.elements import (
    INDEX,
    MAGPIE_PROPERTIES,
    OXIDATION_STATES,
    SYMBOLS,
    element_table,
)
from catalode.util.forks import refuse_stale_fork

_NORMS = (2, 3, 5, 7, 10)
_STATISTICS = ("minimum", "maximum", "range", "mean", "avg_dev", "mode")

MAGPIE_NAMES: tuple[str, ...] = (
    *(f"{p}-norm" for p in (0, *_NORMS)),
    *(f"MagpieData {stat} {name}" for name in MAGPIE_PROPERTIES for stat in _STATISTICS),
    *(f"frac {orbital} valence electrons" for orbital in "spdf"),
    "compound possible",
    "max ionic char",
    "avg ionic char",
)

_BLOCK = 1024
_TEXTS_AT_ONCE = 50_000
_ORBITALS = [MAGPIE_PROPERTIES.index(f"N{orbital}Valence") for orbital in "spdf"]
_VALENCE = MAGPIE_PROPERTIES.index("NValence")
# Charge per atom that counts as none. It lets the rounded key of TiO2 be as neutral as TiO2.
_NEUTRAL = 5e-6


def magpie(formulas: Texts) -> pl.DataFrame:
    """The features of each formula. A text with no definite composition gives a row of nulls."""
    refuse_stale_fork()
    formulas = [formulas] if isinstance(formulas, str) else formulas
    texts = pl.Series(formulas if isinstance(formulas, pl.Series) else list(formulas))
    features = np.empty((len(texts), len(MAGPIE_NAMES)), order="F")
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        rows = slice(start, start + _TEXTS_AT_ONCE)
        features[rows] = magpie_matrix(fraction_matrix(texts[rows]))
    frame = pl.from_numpy(features, list(MAGPIE_NAMES), orient="row")
    return frame.fill_nan(None) if np.isnan(features[:, 0]).any() else frame


def magpie_matrix(fractions: np.ndarray, elements: Sequence[str] = SYMBOLS) -> np.ndarray:
    """The features of each row of amounts, whose columns are `elements`. An empty row gives NaN."""
    present = fractions > 0
    counts = present.sum(axis=1)
    firsts = np.cumsum(counts) - counts
    cells = np.flatnonzero(present)
    element = np.array([INDEX[symbol] for symbol in elements])[cells % len(elements)]
    amount = fractions.ravel()[cells].astype(float)

    features = np.empty((len(fractions), len(MAGPIE_NAMES)))
    features[counts == 0] = np.nan
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)
        for rows in np.split(alike, range(_BLOCK, len(alike), _BLOCK)):
            slots = firsts[rows] + np.arange(count)[:, None]
            features[rows] = _block(element[slots], amount[slots] / amount[slots].sum(axis=0))
    return features


def _block(element: np.ndarray, fraction: np.ndarray) -> np.ndarray:
    """Features from arrays of (slot, composition), with one element in each slot."""
    properties, ionic_character, _ = _tables()
    values = properties[element]
    low, high = values.min(axis=0), values.max(axis=0)
    mean = np.einsum("sc,scp->cp", fraction, values)
    deviation = np.einsum("sc,scp->cp", fraction, np.abs(values - mean))
    # Where several elements are the most plentiful, the least of their values is the mode.
    values[~np.isclose(fraction, fraction.max(axis=0))] = np.inf
    statistics = np.stack([low, high, high - low, mean, deviation, values.min(axis=0)], axis=2)
    pairs = ionic_character[element[:, None], element]
    return np.column_stack(
        [
            np.full(len(mean), len(element)),
            *((fraction**p).sum(axis=0) ** (1 / p) for p in _NORMS),
            statistics.reshape(len(mean), -1),
            mean[:, _ORBITALS] / mean[:, [_VALENCE]],
            _can_be_neutral(element, fraction),
            pairs.max(axis=(0, 1)),
            ((pairs * fraction).sum(axis=1) * fraction).sum(axis=0) / 2,
        ]
    )


def _can_be_neutral(element: np.ndarray, fraction: np.ndarray) -> np.ndarray:
    """Whether one common oxidation state for each element can leave no charge.

    States are chosen slot by slot, and a choice that the later slots cannot cancel is dropped.
    """
    slots, size = element.shape
    if slots == 1:
        return np.ones(size, bool)
    states = _tables()[2]
    least = np.fmin.reduce(states, axis=1)[element] * fraction
    most = np.fmax.reduce(states, axis=1)[element] * fraction
    row, charge = np.arange(size), np.zeros(size)
    for slot in range(slots):
        options = charge[:, None] + states[element[slot, row]] * fraction[slot, row, None]
        floor = least[slot + 1 :].sum(axis=0)[row, None] - _NEUTRAL
        ceiling = most[slot + 1 :].sum(axis=0)[row, None] + _NEUTRAL
        kept, state = np.nonzero((options + floor <= 0) & (options + ceiling >= 0))
        row, charge = row[kept], options[kept, state]
        if len(row) > 100 * _BLOCK:  # Many elements: keep one of each set of like charges.
            _, distinct = np.unique(np.rint((row * 32 + charge) / _NEUTRAL), return_index=True)
            row, charge = row[distinct], charge[distinct]
    return np.bincount(row, minlength=size) > 0


@cache
def _tables() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By element: its properties, the ionic character of its bonds, its states padded with NaN."""
    table = element_table()
    negativity = table["pauling_electronegativity"].to_numpy()
    states = np.full((len(SYMBOLS), max(map(len, OXIDATION_STATES.values()))), np.nan)
    for padded, known in zip(states, OXIDATION_STATES.values(), strict=True):
        padded[: len(known)] = known
    return (
        table.select(MAGPIE_PROPERTIES).to_numpy(order="c"),
        1 - np.exp(-0.25 * (negativity[:, None] - negativity) ** 2),
        states,
    )
