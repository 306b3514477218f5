"""Whether a structure shows what an adsorption energy assumes: a lone atom on an intact surface."""

import numpy as np
from ase import Atoms
from ase.data import covalent_radii

from catalode.science.surfaces.adsorbate import adsorbed_hydrogen, moved_from
from catalode.science.surfaces.geometry import cell_widths
from catalode.science.surfaces.shells import Bonds

_BOND_LIMITS = (0.6, 1.5)  # of the sum of covalent radii
_MOLECULE = 1.0  # Å between two H atoms; H2 has 0.74
_COVALENT = 1.2  # Å from H to O, N or C; a bond to a metal is longer
_OVERLAP = 0.7  # Å
_REARRANGED = 1.5  # Å from the atom's place in the clean slab
# The mean direction to the atoms around has length 0 inside a crystal, and above 0.3 on it.
_ENCLOSED = 0.15


def defect(bonds: Bonds, slab: Atoms | None = None) -> str | None:
    """Why the structure is unreasonable, if it is."""
    if (bonds.shortest[bonds.in_slab] < _OVERLAP).any():
        return "atoms overlap"
    for atom in adsorbed_hydrogen(bonds.atoms, slab).tolist():
        if found := _misplaced(bonds, atom):
            return found
    moved = None if slab is None else moved_from(bonds.atoms, slab)
    if moved is not None and moved.max() > _REARRANGED:
        return "the surface has rearranged"
    return None


def coverage(bonds: Bonds, slab: Atoms | None = None) -> float | None:
    """H atoms per atom of a close-packed layer: 0.25 for one in a 2 × 2 fcc (111) cell.

    Those of the clean slab's own water, hydroxyls or ligands do not count.
    """
    cell = bonds.atoms.cell
    if bonds.atoms.pbc.sum() < 2 or not bonds.in_slab.any():
        return None
    area = cell.areas()[vacuum_axis(bonds.atoms[bonds.in_slab])]
    spacing = np.median(bonds.shortest[bonds.in_slab])
    counted = ~bonds.in_slab
    for atom in np.setdiff1d(counted.nonzero()[0], adsorbed_hydrogen(bonds.atoms, slab)):
        counted[atom] = np.linalg.norm(bonds.around(atom)[1], axis=1).min(initial=9) > _COVALENT
    return float(counted.sum() * np.sqrt(3) / 2 * spacing**2 / area)


def vacuum_axis(atoms: Atoms) -> int:
    """The cell vector that leaves the surface."""
    return int(np.argmax(vacuum_widths(atoms)))


def vacuum_widths(atoms: Atoms) -> np.ndarray:
    """For each cell vector, the thickest empty layer across it, in Å."""
    levels = np.sort(atoms.get_scaled_positions(), axis=0)
    gaps = np.diff(levels, axis=0, append=levels[:1] + 1).max(axis=0)
    return np.where(atoms.pbc, gaps * cell_widths(atoms), np.inf)


def _misplaced(bonds: Bonds, atom: int) -> str | None:
    others, vectors = bonds.around(atom)
    lengths, in_slab = np.linalg.norm(vectors, axis=1), bonds.in_slab[others]
    if (lengths[~in_slab] < _MOLECULE).any():
        return "H has formed a molecule"
    radii = covalent_radii[bonds.atoms.numbers]
    stretch = (lengths / (radii[atom] + radii[others]))[in_slab].min(initial=np.inf)
    if stretch > _BOND_LIMITS[1]:
        return "H has left the surface"
    if stretch < _BOND_LIMITS[0]:
        return "atoms overlap"
    directions = vectors[in_slab] / lengths[in_slab, None]
    return "H is below the surface" if np.linalg.norm(directions.mean(axis=0)) < _ENCLOSED else None
