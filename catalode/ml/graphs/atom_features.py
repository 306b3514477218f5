"""What a network is told of each atom: its element's properties, and its orbital field."""

from functools import cache

import numpy as np
import polars as pl

from catalode.science.elements import element_table

_BINS = 10
_SUBSHELLS = {"s": 2, "p": 6, "d": 10, "f": 14}


@cache
def element_vectors() -> np.ndarray:
    """By atomic number: one-hot classes of eight properties, as in Xie and Grossman's CGCNN.

    Their ninth, the electron affinity, is not in the table of elements.
    """
    group, inner = pl.col("Column"), pl.col("NfValence").is_between(1, 13)
    block = pl.when(inner).then(3).when(group > 12).then(1).when(group > 2).then(2).otherwise(0)
    classes = element_table().select(
        group,
        "Row",
        block.alias("block"),
        (pl.col("NValence") - pl.col("NfValence")).alias("valence"),
        _binned(pl.col("Electronegativity")),
        _binned(pl.col("CovalentRadius")),
        _binned(pl.col("first_ionisation_ev").log()),
        _binned(pl.col("GSvolume_pa").log()),
    )
    return _by_number(classes.to_dummies().to_numpy())


@cache
def orbital_vectors() -> np.ndarray:
    """By atomic number: the valence configuration, marked among s¹, s², p¹ and so on to f¹⁴."""
    counts = (
        element_table()[f"N{name}Valence"].to_numpy()[:, None] == np.arange(1, most + 1)
        for name, most in _SUBSHELLS.items()
    )
    return _by_number(np.hstack(list(counts)))


def orbital_field_matrices(
    numbers: np.ndarray, fields: np.ndarray, cells: np.ndarray
) -> np.ndarray:
    """For each atom, these `cells` of the matrix of its own orbitals by its neighbours' `fields`.

    A first column holds its own alone, so the matrix is 32 by 33.
    """
    own, around = cells.nonzero()
    return orbital_vectors()[:, own][numbers] * _with_ones(fields)[:, around]


def filled_cells(numbers: np.ndarray, fields: np.ndarray) -> np.ndarray:
    """Where any of these atoms' orbital field matrices is not zero."""
    return orbital_vectors()[numbers].T @ _with_ones(fields) > 0


def _with_ones(fields: np.ndarray) -> np.ndarray:
    return np.pad(fields, ((0, 0), (1, 0)), constant_values=1)


def _binned(values: pl.Expr) -> pl.Expr:
    share = (values - values.min()) / (values.max() - values.min())
    return (share * _BINS).floor().clip(upper_bound=_BINS - 1)


def _by_number(rows: np.ndarray) -> np.ndarray:
    return np.pad(rows, ((1, 0), (0, 0))).astype(np.float32)
