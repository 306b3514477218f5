"""Miedema's model of the enthalpy of alloying, from three numbers for each element.

`data/miedema.csv` holds the model's parameters as matminer (BSD) ships them: molar volume in cm3,
electron density at the Wigner-Seitz boundary in density units, adjusted work function in volts, the
hybridisation factor, and the bulk modulus in GPa. It has none for oxygen, the other chalcogens,
the halogens and a few more. These are missing, unless `guessed` asks for each column's mean, on
which the models of the first release were trained.
"""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from catalode.science.elements import SYMBOLS, element_table

_Q_OVER_P = 9.4
# The constant P for a pair with no, one and two transition metals.
_P = np.array([10.7, 12.35, 14.1])


@cache
def miedema_table(guessed: bool = False) -> pl.DataFrame:
    """The parameters of each element, in the order of `SYMBOLS`."""
    known = pl.read_csv((Path(__file__).parent / "data" / "miedema.csv").read_bytes())
    every = pl.DataFrame({"symbol": SYMBOLS}).join(known, "symbol", "left", maintain_order="left")
    return every.drop("symbol").fill_null(strategy="mean") if guessed else every.drop("symbol")


@cache
def contact_enthalpies(guessed: bool = False) -> np.ndarray:
    """For each pair of elements, the enthalpy of their contact in kJ/mol per cm2 of V^(2/3)."""
    table = miedema_table(guessed)
    density = np.cbrt(table["electron_density"].to_numpy())
    potential, hybrid = table["work_function"].to_numpy(), table["hybridisation"].to_numpy()
    group, period = element_table().select("Column", "Row").to_numpy().T
    transition = ((group >= 2) & (group <= 11) & (period >= 4)).astype(int)
    metals = transition[:, None] + transition
    mismatch = (
        _Q_OVER_P * np.subtract.outer(density, density) ** 2
        - np.subtract.outer(potential, potential) ** 2
        - (metals == 1) * np.outer(hybrid, hybrid)
    )
    return 2 * _P[metals] * mismatch / np.add.outer(1 / density, 1 / density)


def mixing_enthalpy(
    fractions: np.ndarray, elements: np.ndarray, guessed: bool = False
) -> np.ndarray:
    """The chemical enthalpy of a random alloy in kJ per mole of atoms, for each row of fractions.

    `elements` gives each column's place in `SYMBOLS`. A row that holds an element with no
    parameters gets NaN.
    """
    volumes = miedema_table(guessed)["molar_volume"].to_numpy()[elements]
    surfaces = np.where(fractions == 0, 0, fractions * volumes ** (2 / 3))
    contacts = surfaces @ np.nan_to_num(contact_enthalpies(guessed)[np.ix_(elements, elements)])
    return (contacts * surfaces).sum(axis=1) / surfaces.sum(axis=1) / 2
