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
    """A column of compositions as fractions of the elements that occur in it. Unknown is NaN."""

    def __init__(self, texts: pl.Series):
        every = fraction_matrix(texts)
        self.elements = np.flatnonzero(every.any(axis=0) if every.any() else [True])
        self.fractions = every[:, self.elements]
        self.known = self.fractions.any(axis=1)
        self.fractions[~self.known] = np.nan

    @property
    def symbols(self) -> list[str]:
        return [SYMBOLS[element] for element in self.elements]

    def values(self, name: str) -> np.ndarray:
        return element_property(name)[self.elements]

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.fractions @ values

    def spread(self, values: np.ndarray) -> np.ndarray:
        deviations = values - self.mean(values)[:, None]
        return np.sqrt(np.einsum("re,re,re->r", self.fractions, deviations, deviations))

    def max(self, values: np.ndarray) -> np.ndarray:
        return np.fmax.reduce(np.where(self.fractions > 0, values, np.nan), axis=1)

    def min(self, values: np.ndarray) -> np.ndarray:
        return -self.max(-values)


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
        share = mixtures.mean(holds)[:, None]
        total = mixtures.mean(table * holds[:, None])
        means = np.divide(total, share, out=overall.copy(), where=share > 0)
        columns |= {f"{site}-site {name}": means[:, i] for i, name in enumerate(_SITE_PROPERTIES)}
    return columns


def miedema(mixtures: Mixtures) -> Columns:
    """Stability, room and stiffness of the alloy, and its elements' affinity for hydrogen.

    By the rule of reversed stability, a hydride is the more stable the more its elements attract
    hydrogen and the less they attract each other.
    """
    volume = mixtures.values("molar_volume")
    affinity = contact_enthalpies()[INDEX["H"], mixtures.elements]
    surface, mean_volume = volume ** (2 / 3), mixtures.mean(volume)
    return {
        "mixing enthalpy": mixing_enthalpy(mixtures.fractions, mixtures.elements),
        "hydrogen contact enthalpy": mixtures.mean(affinity),
        "hydrogen contact enthalpy by surface": (
            mixtures.mean(affinity * surface) / mixtures.mean(surface)
        ),
        "log molar volume": np.log(mean_volume),
        "bulk modulus": mixtures.mean(volume * mixtures.values("bulk_modulus")) / mean_volume,
        "size mismatch": mixtures.spread(np.cbrt(volume)),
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


def element_property(name: str) -> np.ndarray:
    """A value for every element, in the order of `SYMBOLS`."""
    if name not in _properties():
        raise unknown("element property", name, _properties())
    return _properties()[name]


@cache
def _properties() -> Columns:
    table = element_table().select(pl.col(pl.Float64)).hstack(miedema_table())
    return {column.name: column.to_numpy() for column in table.fill_null(strategy="mean")}
