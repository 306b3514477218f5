"""What a structure holds beyond its clean slab."""

from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ase import Atoms

LIGHT = frozenset(("C", "N", "S", "O", "H"))
"""The elements of gases and adsorbates."""
_ORDER = "CNSOH"
_CUSTOMARY = {"OH2": "H2O", "O2H": "OOH", "SH2": "H2S", "O2H2": "H2O2"}
SAME_CELL = 0.02  # Å
_SAME_SLAB = 0.7  # Å, the mean displacement of its atoms


def atom_counts(formula: str) -> Counter[str]:
    """Of a plain formula such as CH3 or Cu36. Any other text has none."""
    counts: Counter[str] = Counter()
    if re.fullmatch(r"([A-Z][a-z]?\d{0,6})+", formula):
        for symbol, count in re.findall(r"([A-Z][a-z]?)(\d*)", formula):
            counts[symbol] += int(count or 1)
    return counts


def counts_of(atoms: Atoms) -> Counter[str]:
    return Counter(atoms.get_chemical_symbols())


def copies(counts: Counter[str], one: Counter[str]) -> int:
    """How many of `one` make up `counts`, or 0 if no number of them does."""
    count = counts.total() // (one.total() or 1)
    return count if counts == Counter({symbol: n * count for symbol, n in one.items()}) else 0


def species_name(counts: Counter[str]) -> str:
    """As adsorbates are written: OH, CO, CH3, H2O."""
    symbols = sorted(counts, key=lambda symbol: (_ORDER.find(symbol), symbol))
    name = "".join(f"{symbol}{counts[symbol] if counts[symbol] > 1 else ''}" for symbol in symbols)
    return _CUSTOMARY.get(name, name)


def adsorbed_hydrogen(atoms: Atoms, slab: Atoms | None = None) -> np.ndarray:
    """The indices of the H atoms that the clean slab does not have."""
    hydrogen = np.flatnonzero(atoms.numbers == 1)
    if slab is None or 1 not in slab.numbers or not len(hydrogen):
        return hydrogen
    distances = distances_to(atoms, slab)[slab.numbers == 1][:, hydrogen]
    return hydrogen[np.argsort(distances.min(axis=0))[len(distances) :]]


def moved_from(atoms: Atoms, slab: Atoms) -> np.ndarray | None:
    """The `displacements`, or None if the slab has another cell or its atoms lie elsewhere."""
    if abs(slab.cell.array - atoms.cell.array).max() > SAME_CELL:
        return None
    moved = displacements(atoms, slab)
    return moved if moved.mean() < _SAME_SLAB else None


def displacements(atoms: Atoms, slab: Atoms) -> np.ndarray:
    """From each atom of the clean slab to the nearest one of its element, whatever their order."""
    alike = slab.numbers[:, None] == atoms.numbers
    return np.where(alike, distances_to(atoms, slab), np.inf).min(axis=1)


def distances_to(atoms: Atoms, slab: Atoms) -> np.ndarray:
    """Slab atoms by atoms, across the cell's faces. Exact for pairs that lie close together."""
    cell = atoms.cell.complete().array
    steps = (slab.positions[:, None] - atoms.positions) @ np.linalg.inv(cell)
    return np.linalg.norm((steps - steps.round() * atoms.pbc) @ cell, axis=2)
