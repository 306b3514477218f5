"""The Magpie features as matminer computes them, and alloys to try them on."""

from collections.abc import Sequence
from functools import cache

import numpy as np

A_SITE = ["Ti", "Zr", "La", "Ce", "Y", "Mg"]
B_SITE = ["Fe", "Ni", "Mn", "Cr", "V", "Co", "Al", "Cu", "Sn", "Si"]


@cache
def matminer_featurizer():
    from matminer.featurizers import composition
    from matminer.featurizers.base import MultipleFeaturizer

    return MultipleFeaturizer(
        [
            composition.Stoichiometry(),
            composition.ElementProperty.from_preset("magpie"),
            composition.ValenceOrbital(props=["frac"]),
            composition.IonProperty(fast=True),
        ]
    )


def matminer_magpie(formulas: Sequence[str]) -> np.ndarray:
    from pymatgen.core import Composition

    return np.array([matminer_featurizer().featurize(Composition(f)) for f in formulas], float)


def alloys(count: int) -> list[str]:
    random = np.random.default_rng(0)

    def site(elements: list[str], size: int) -> str:
        shares = 0.001 + random.dirichlet(np.ones(size))
        chosen = random.permutation(elements)[:size]
        return "".join(f"{e}{share:.3f}" for e, share in zip(chosen, shares, strict=True))

    found: dict[str, None] = {}
    while len(found) < count:
        a, b = site(A_SITE, random.integers(1, 3)), site(B_SITE, random.integers(2, 5))
        found[f"{a}({b}){random.choice([2, 5])}" if len(found) % 2 else a + b] = None
    return list(found)
