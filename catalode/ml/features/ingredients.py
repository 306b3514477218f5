"""Descriptors of a list of amounts, or of a category, whose names are elements or oxides.

A column for each name says nothing of a name that training never held. The properties of its
elements place it among those that it did.
"""

import numpy as np
import polars as pl

from catalode.ml.features.composition import element_property, weighted_mean
from catalode.science.composition import amount_matrix, fraction_matrix
from catalode.science.elements import INDEX

_PROPERTIES = {
    "electronegativity": "Electronegativity",
    "group": "Column",
    "period": "Row",
    "covalent radius": "CovalentRadius",
    "work function": "work_function",
    "melting point": "MeltingT",
}
LABELS = [f"mean {name}" for name in _PROPERTIES]


def are_chemicals(column: pl.Series) -> bool:
    """Whether at least half of the column's names are elements or oxides."""
    known = _cations(amounts_of(column.unique())[1]).any(axis=1)
    return bool(known.any() and known.mean() >= 0.5)


def averages(amounts: np.ndarray, names: list[str], guessed: bool) -> np.ndarray:
    """Each property over a row's ingredients, by amount. NaN if none is an element or an oxide."""
    table = np.column_stack([element_property(name, guessed) for name in _PROPERTIES.values()])
    return weighted_mean(np.fmax(amounts, 0) @ _cations(names), table)


def amounts_of(column: pl.Series) -> tuple[np.ndarray, list[str]]:
    """A category's term is one ingredient, with the amount 1."""
    texts = column.cast(pl.String)
    return amount_matrix(texts.zip_with(texts.str.contains("=", literal=True), texts + "=1"))


def _cations(names: list[str]) -> np.ndarray:
    """Each name's fractions of the elements other than oxygen. Zeros if it is no element or oxide.

    Other compounds are left out, because abbreviations such as WI and CP would read as formulas.
    """
    fractions = fraction_matrix(pl.Series(names, dtype=pl.String))
    fractions[(fractions[:, INDEX["O"]] == 0) & (np.count_nonzero(fractions, axis=1) > 1)] = 0
    fractions[:, INDEX["O"]] = 0
    totals = fractions.sum(axis=1, keepdims=True)
    return fractions / np.where(totals > 0, totals, 1)
