"""The gases against which adsorption energies are taken."""

import re
from collections import Counter

import numpy as np
from ase import Atoms
from ase.formula import Formula

from catalode.science.surfaces.adsorbate import LIGHT, atom_counts
from catalode.science.surfaces.soundness import vacuum_widths

USUAL_GASES = ("H2", "H2O", "CO", "CH4", "N2", "O2", "NH3", "CO2", "H2S")
_STATE = re.compile(r"[-_ ]?(gas|\(g(as)?\))$|[-_ ]g$")
_LARGEST_MOLECULE = 16
_GAS_VACUUM = 3.0  # Å on every side
_MINORITY = 0.2


def is_gas(atoms: Atoms) -> bool:
    if len(atoms) > _LARGEST_MOLECULE or not set(atoms.symbols) <= LIGHT:
        return False
    return bool((vacuum_widths(atoms) > _GAS_VACUUM).all())


def likely_adsorbate(counts: Counter[str]) -> Counter[str]:
    """With no clean slab to compare: the light elements that are few in the cell."""
    few = max(_MINORITY * counts.total(), 1)
    return Counter({s: n for s, n in counts.items() if s in LIGHT and n <= few})


def balance(adsorbate: Counter[str], gases: list[str], complete: bool = False) -> dict[str, float]:
    """How much of each gas makes the adsorbate, or nothing if they cannot.

    Where there is a choice, H2, H2O and CO lead. To `complete` them, the usual gases are added.
    """
    elements = sorted(LIGHT)
    rank = {name: i for i, name in enumerate(USUAL_GASES)}
    ordered = sorted(gases, key=lambda gas: (rank.get(gas, len(rank)), gas))
    basis: dict[str, list[int]] = {}
    wanted = np.array([adsorbate[symbol] for symbol in elements])
    for name in [*ordered, *USUAL_GASES * complete]:
        column = [atom_counts(name)[symbol] for symbol in elements]
        if np.linalg.matrix_rank([*basis.values(), column]) > len(basis):
            basis[name] = column
    if not basis:
        return {}
    matrix = np.array(list(basis.values())).T
    amounts = np.linalg.lstsq(matrix, wanted)[0].round(9)
    if abs(matrix @ amounts - wanted).max() > 1e-6:
        return {}
    return {name: amount for name, amount in zip(basis, amounts.tolist(), strict=True) if amount}


def gas_name(counts: Counter[str]) -> str:
    name = Formula.from_dict(dict(counts)).format("hill")
    return {"H3N": "NH3"}.get(name, name)


def read_gas(text: str) -> str | None:
    """The name of the gas in `H2`, `CH3OH(g)` or `H2O_gas`."""
    counts = atom_counts(_STATE.sub("", text.strip()))
    return gas_name(counts) if counts and set(counts) <= LIGHT else None


def is_named_as_gas(text: str) -> bool:
    """A bare `OH` may as well be the name of an adsorbed structure."""
    return read_gas(text) is not None and bool(text in USUAL_GASES or _STATE.search(text))
