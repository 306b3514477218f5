"""A hydride's capacity, by mass and by atoms."""

import numpy as np
import polars as pl

from catalode.science.composition import fraction_matrix
from catalode.science.derivation import derivation
from catalode.science.elements import INDEX, MASSES

_ROWS_AT_ONCE = 50_000


@derivation
def convert(composition: pl.Series, wt_pct: pl.Series, per_metal: pl.Series) -> pl.DataFrame:
    """`wt_pct` (of the hydride's mass) from hydrogen atoms `per_metal` atom, and the reverse.

    Hydrogen that stands in the composition is no part of the metal.
    """
    given = pl.DataFrame({"composition": composition, "wt_pct": wt_pct, "per_metal": per_metal})
    distinct = composition.drop_nulls().unique()
    masses = pl.DataFrame({"composition": distinct, "mass": _metal_mass(distinct)})
    hydrogen = pl.col("per_metal") * MASSES["H"]
    atoms = pl.col("wt_pct") / (100 - pl.col("wt_pct")) * pl.col("mass") * (1 / MASSES["H"])
    return (
        given.join(masses, "composition", "left", maintain_order="left")
        .select(wt_pct=100 * hydrogen / (hydrogen + pl.col("mass")), per_metal=atoms)
        .select(pl.when(pl.all().is_finite()).then(pl.all()))
    )


def _metal_mass(compositions: pl.Series) -> np.ndarray:
    """The mean mass of the atoms other than hydrogen."""
    mass, masses = np.empty(len(compositions)), np.array(list(MASSES.values()))
    for start in range(0, len(compositions), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        fractions = fraction_matrix(compositions[rows])
        fractions[:, INDEX["H"]] = 0
        # A matrix product's last digit would depend on the rows beside this one.
        with np.errstate(invalid="ignore"):
            mass[rows] = sum(fractions.T * masses[:, None]) / sum(fractions.T)
    return mass
