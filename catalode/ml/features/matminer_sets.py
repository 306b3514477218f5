"""matminer's composition featurisers, as the descriptors that `recipe.MatminerSet` names."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from catalode.errors import require_extra
from catalode.ml.features.composition import Columns, Mixtures
from catalode.ml.parallel import ignoring

_REMEMBERED = 1 << 14
_CHATTER = {"module": "matminer|pymatgen"}


def featurised(mixtures: Mixtures, name: str) -> Columns:
    """The numbers that the featuriser gives, with NaN where it has no data."""
    with ignoring(_CHATTER):
        labels, symbols = _featuriser(name)[1], np.array(mixtures.symbols)
        table = np.full((len(mixtures.fractions), len(labels)), np.nan)
        for row in np.flatnonzero(mixtures.known):
            held = mixtures.fractions[row] > 0
            amounts = zip(symbols[held].tolist(), mixtures.fractions[row, held], strict=True)
            table[row] = _values(name, tuple(amounts))
    return dict(zip(labels.values(), np.where(np.isinf(table), np.nan, table).T, strict=True))


@cache
def _featuriser(name: str) -> tuple[Any, dict[int, str]]:
    """The featuriser, and by their places the labels of those of its results that are numbers."""
    kind, _, preset = name.removeprefix("matminer:").partition(".")
    maker = getattr(require_extra("matminer.featurizers.composition", "matminer"), kind)
    settings = {"impute_nan": False} if "impute_nan" in maker._get_param_names() else {}
    featuriser = maker.from_preset(preset, **settings) if preset else maker(**settings)
    trial = featuriser.featurize(_composition({"Ti": 1, "Fe": 1}))
    labels = enumerate(featuriser.feature_labels())
    return featuriser, {i: f"{kind} {it}" for i, it in labels if not isinstance(trial[i], str)}


@lru_cache(_REMEMBERED)
def _values(name: str, amounts: tuple[tuple[str, float], ...]) -> np.ndarray | float:
    featuriser, labels = _featuriser(name)
    try:
        values = featuriser.featurize(_composition(dict(amounts)))
        return np.array([values[place] for place in labels], float)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return np.nan  # These are how its featurisers meet an element that their tables lack.


def _composition(amounts: dict[str, float]) -> Any:
    return require_extra("pymatgen.core", "matminer").Composition(amounts)
