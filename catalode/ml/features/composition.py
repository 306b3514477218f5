"""What a composition becomes: named sets of numbers, each computed from that row alone."""

from collections.abc import Callable
from functools import cache

import numpy as np
import polars as pl

from catalode.errors import unknown
from catalode.ml.features.magpie import MAGPIE_NAMES, magpie_matrix
from catalode.ml.recipe import ElementStatistics
from catalode.science.composition import fraction_matrix
from catalode.science.elements import INDEX, SYMBOLS, element_table
from catalode.science.miedema import contact_enthalpies, miedema_table, mixing_enthalpy

Columns = dict[str, np.ndarray]

_SITE_PROPERTIES = {
    "molar volume": "molar_volume",
    "electronegativity": "Electronegativity",
    "group": "Column",
    "period": "Row",
    "electron density": "electron_density",
    "work function": "work_function",
    "melting point": "MeltingT",
}


class Mixtures:
    """A column of compositions as fractions of the elements that occur in it. Unknown is NaN.

    A statistic of a property is over those elements that have a value of it.
    """

    def __init__(self, source: pl.Series | np.ndarray, guessed: bool = False):
        """`source` holds formulas, or else the fractions of all elements."""
        every = fraction_matrix(source) if isinstance(source, pl.Series) else source
        self.guessed = guessed
        self.elements = np.flatnonzero(every.any(axis=0) if every.any() else [True])
        self.fractions = every[:, self.elements]
        self.known = self.fractions.any(axis=1)
        self.fractions[~self.known] = np.nan

    @property
    def symbols(self) -> list[str]:
        return [SYMBOLS[element] for element in self.elements]

    def values(self, name: str) -> np.ndarray:
        return element_property(name, self.guessed)[self.elements]

    def mean(self, values: np.ndarray) -> np.ndarray:
        return weighted_mean(self.fractions, values)

    def spread(self, values: np.ndarray) -> np.ndarray:
        weights = self.fractions * ~np.isnan(values)
        deviations = np.nan_to_num(values) - self.mean(values)[:, None]
        squares = np.einsum("re,re,re->r", weights, deviations, deviations)
        return np.sqrt(squares / weights.sum(axis=1))

    def max(self, values: np.ndarray) -> np.ndarray:
        return np.fmax.reduce(np.where(self.fractions > 0, values, np.nan), axis=1)

    def min(self, values: np.ndarray) -> np.ndarray:
        return -self.max(-values)


def weighted_mean(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row of weights, the mean of those values that are not NaN. NaN if none is."""
    totals = weights @ ~np.isnan(values)
    return weights @ np.nan_to_num(values) / np.where(totals > 0, totals, np.nan)


def element_statistics(mixtures: Mixtures, wanted: ElementStatistics) -> Columns:
    return {
        f"{statistic} {name}": getattr(mixtures, statistic)(mixtures.values(name))
        for name in wanted.properties
        for statistic in wanted.statistics
    }


def sites(mixtures: Mixtures) -> Columns:
    """Averages over all atoms, and over each of the two sites of an intermetallic.

    The A site holds the large electropositive metals (groups 1 to 4, the rare earths and the
    actinides), and the B site the rest. An empty site takes the averages of the other.
    """
    on_a = (mixtures.values("Column") <= 4) & ~np.isin(mixtures.symbols, ["H", "Be"])
    table = np.column_stack([mixtures.values(name) for name in _SITE_PROPERTIES.values()])
    overall = mixtures.mean(table)
    columns = {"A-site fraction": mixtures.mean(on_a)}
    columns |= {f"mean {name}": overall[:, i] for i, name in enumerate(_SITE_PROPERTIES)}
    for site, holds in (("A", on_a), ("B", ~on_a)):
        means = mixtures.mean(np.where(holds[:, None], table, np.nan))
        means = np.where(np.isnan(means), overall, means)
        columns |= {f"{site}-site {name}": means[:, i] for i, name in enumerate(_SITE_PROPERTIES)}
    return columns


def miedema(mixtures: Mixtures) -> Columns:
    """Stability, room and stiffness of the alloy, and its elements' affinity for hydrogen.

    By the rule of reversed stability, a hydride is the more stable the more its elements attract
    hydrogen and the less they attract each other. The model says nothing of a compound with an
    element that it lacks, such as an oxide.
    """
    volume = mixtures.values("molar_volume")
    affinity = contact_enthalpies(mixtures.guessed)[INDEX["H"], mixtures.elements]
    surface, mean_volume = volume ** (2 / 3), mixtures.mean(volume)
    mixing = mixing_enthalpy(mixtures.fractions, mixtures.elements, mixtures.guessed)
    modelled = {
        "mixing enthalpy": mixing,
        "hydrogen contact enthalpy": mixtures.mean(affinity),
        "hydrogen contact enthalpy by surface": (
            mixtures.mean(affinity * surface) / mixtures.mean(surface)
        ),
        "log molar volume": np.log(mean_volume),
        "bulk modulus": mixtures.mean(volume * mixtures.values("bulk_modulus")) / mean_volume,
        "size mismatch": mixtures.spread(np.cbrt(volume)),
    }
    return {name: np.where(np.isnan(mixing), np.nan, it) for name, it in modelled.items()} | {
        "electronegativity mismatch": mixtures.spread(mixtures.values("Electronegativity")),
        "group mismatch": mixtures.spread(mixtures.values("Column")),
    }


def magpie(mixtures: Mixtures) -> Columns:
    matrix = magpie_matrix(mixtures.fractions, mixtures.symbols)
    return dict(zip(MAGPIE_NAMES, matrix.T, strict=True))


SETS: dict[str, Callable[[Mixtures], Columns]] = {
    "sites": sites,
    "miedema": miedema,
    "magpie": magpie,
}


def element_property(name: str, guessed: bool = False) -> np.ndarray:
    """A value for every element, in the order of `SYMBOLS`. Miedema's parameters may be NaN."""
    if name not in _properties(guessed):
        raise unknown("element property", name, _properties(guessed))
    return _properties(guessed)[name]


@cache
def _properties(guessed: bool) -> Columns:
    table = element_table().select(pl.col(pl.Float64)).fill_null(strategy="mean")
    return {column.name: column.to_numpy() for column in table.hstack(miedema_table(guessed))}
