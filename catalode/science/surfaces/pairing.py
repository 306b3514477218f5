"""Which of a set of structures is the clean slab under another's adsorbate."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from ase import Atoms
from ase.data import covalent_radii

from catalode.science.surfaces.adsorbate import (
    LIGHT,
    SAME_CELL,
    copies,
    counts_of,
    displacements,
    distances_to,
    moved_from,
)
from catalode.science.surfaces.slabs import is_slab
from catalode.science.surfaces.soundness import vacuum_axis

_BOND = 1.25  # of the sum of covalent radii
_SAME_PLACE = 0.5  # Å


class Slabs:
    """The structures that may be clean slabs, by name."""

    def __init__(self, candidates: Mapping[str, Atoms]) -> None:
        self.atoms = candidates
        self._names: dict[frozenset, dict[frozenset, list[str]]] = defaultdict(dict)
        for name in sorted(candidates, key=lambda name: (len(candidates[name]), name)):
            counts = counts_of(candidates[name])
            self._names[_heavy(counts)].setdefault(frozenset(counts.items()), []).append(name)

    def closest(
        self, atoms: Atoms, adsorbates: Sequence[Counter[str]], usable: Callable[[str], bool]
    ) -> list[str]:
        """The slab that differs least from `atoms`, and any that tie with it.

        It has the same surface cell, and lacks only light atoms: one of `adsorbates`, if any does.
        A slab that holds part of the adsorbate is not clean, so OH is never H on adsorbed O.
        One that lacks an atom of the lattice is the last resort.
        """
        own = counts_of(atoms)
        kinds = [(Counter(dict(key)), names) for key, names in self._names[_heavy(own)].items()]
        kinds = [(counts, names) for counts, names in kinds if counts < own]
        named = [kind for kind in kinds if any(copies(own - kind[0], it) for it in adsorbates)]
        for choice in (named, kinds):
            if found := self._least_different(atoms, choice, usable):
                return found
        return []

    def _least_different(
        self,
        atoms: Atoms,
        kinds: list[tuple[Counter[str], list[str]]],
        usable: Callable[[str], bool],
    ) -> list[str]:
        """`kinds` are formulas with their slabs, the barest first."""
        found: list[str] = []
        vacant: list[str] = []
        adsorbates: list[np.ndarray] = []
        for counts, names in kinds:
            if not (fitting := self._nearest(atoms, list(filter(usable, names)))):
                continue
            if not (found or vacant) and counts is kinds[-1][0]:
                return fitting
            slab = self.atoms[fitting[0]]
            added = _added(atoms, slab)
            if any(whole[added].all() for whole in adsorbates):
                continue
            if _fills_vacancy(atoms, added):
                vacant = vacant or fitting
                continue
            ties = found and len(self.atoms[found[0]]) == len(slab)
            found = found + fitting if ties else fitting
            if _species(atoms[added]):
                if not LIGHT & set(counts):
                    break  # Any other slab holds part of this adsorbate.
                adsorbates.append(added)
        return found or vacant

    def _nearest(self, atoms: Atoms, names: list[str]) -> list[str]:
        """Of slabs with one formula, the nearest, and those that geometry cannot tell from it.

        One in the very same cell goes before any with more or less vacuum.
        """
        for slabs in (self.atoms, {name: _in_cell_of(atoms, self.atoms[name]) for name in names}):
            moves = ((moved_from(atoms, slabs[name]), name) for name in names)
            if ranked := sorted((moved.sum(), name) for moved, name in moves if moved is not None):
                return [
                    name
                    for total, name in ranked
                    if total - ranked[0][0] < _SAME_PLACE
                    or displacements(slabs[name], slabs[ranked[0][1]]).max() < _SAME_PLACE
                ]
        return []


def one_species(atoms: Atoms, slab: Atoms) -> Counter[str] | None:
    """The molecule that `atoms` has beyond `slab`, once or several times, or None for a mixture."""
    return _species(atoms[_added(atoms, slab)])


def _in_cell_of(atoms: Atoms, slab: Atoms) -> Atoms:
    """`slab` with the vacuum of `atoms` and at their height, if only that differs."""
    unlike = np.flatnonzero(abs(slab.cell.array - atoms.cell.array).max(axis=1) > SAME_CELL)
    if len(unlike) != 1 or unlike[0] != vacuum_axis(slab) or not is_slab(slab):
        return slab
    moved, normal = slab.copy(), atoms.cell.complete().normal(unlike[0])
    moved.cell, normal = atoms.cell, normal / np.linalg.norm(normal)
    heaviest = slab.numbers.max()
    own, other = (np.mean(it.positions[it.numbers == heaviest] @ normal) for it in (atoms, slab))
    moved.positions += (own - other) * normal
    return moved


def _species(added: Atoms) -> Counter[str] | None:
    from scipy.sparse.csgraph import connected_components

    count, labels = connected_components(_bonded(added, added), directed=False)
    first, *others = (counts_of(added[labels == label]) for label in range(count))
    return first if all(other == first for other in others) else None


def _fills_vacancy(atoms: Atoms, added: np.ndarray) -> bool:
    """Whether an added atom is bound to the lattice just as one of the lattice's own is."""
    suspects = np.isin(atoms.numbers, atoms.numbers[added]) & (atoms.numbers != 1)
    lattice = atoms[~added & (atoms.numbers != 1)]
    surroundings = [
        (number, *sorted(lattice.numbers[bonds]))
        for number, bonds in zip(
            atoms.numbers[suspects], _bonded(atoms[suspects], lattice), strict=True
        )
    ]
    new, old = (
        {it for it, is_new in zip(surroundings, added[suspects], strict=True) if is_new == wanted}
        for wanted in (True, False)
    )
    return any(len(alike) > 2 for alike in new & old)  # an atom and two bonds, or more


def _added(atoms: Atoms, slab: Atoms) -> np.ndarray:
    """A mask of the atoms that are left once each atom of `slab` has its counterpart."""
    from scipy.optimize import linear_sum_assignment

    added, slab = np.zeros(len(atoms), bool), _in_cell_of(atoms, slab)
    for symbol in counts_of(atoms) - counts_of(slab):
        own = np.flatnonzero(atoms.symbols == symbol)
        matched = linear_sum_assignment(distances_to(atoms[own], slab[slab.symbols == symbol]))[1]
        added[np.delete(own, matched)] = True
    return added


def _bonded(some: Atoms, others: Atoms) -> np.ndarray:
    distances = distances_to(others, some)
    reach = covalent_radii[some.numbers][:, None] + covalent_radii[others.numbers]
    return (distances > 0) & (distances < _BOND * reach)


def _heavy(counts: Counter[str]) -> frozenset:
    return frozenset(item for item in counts.items() if item[0] not in LIGHT)
