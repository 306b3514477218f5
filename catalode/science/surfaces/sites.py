"""The distinct adsorption sites of any slab.

The atoms that can be seen from above are triangulated. Corners give top sites, edges bridges and
faces hollows, where triangles on one circle count as one face. Hydrogen is set on each at a
covalent bond's length, and sites at which it sees the same atoms at the same distances are one.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from ase import Atoms
from ase.data import covalent_radii
from scipy.spatial import Delaunay

from catalode.science.surfaces.environment import Environment, environment_of
from catalode.science.surfaces.labels import spell
from catalode.science.surfaces.shells import Bonds
from catalode.science.surfaces.slabs import Miller, terminations

_SHADOW = 0.78  # of a bond, within which a higher atom hides a lower one
_ABOVE = 0.25  # Å
_ON_CIRCLE = 0.1  # of the radius
_LEAST_HEIGHT = 0.8  # Å above the site atoms
_CLEARANCE = 0.9  # of a covalent bond, to any atom
_SAME_DISTANCE = 0.06  # Å
_COMPARED = 16  # nearest atoms of each element
_MARGIN = 9.0  # Å of periodic images around the cell


@dataclass(frozen=True)
class Site:
    label: str
    """Such as `hollow|Ir_Pt_Pt|FCC`. A second site with the same description ends in `#2`."""
    environment: Environment
    slab: Atoms
    termination: int
    anchors: np.ndarray
    """The positions of the atoms over which H is set."""

    def adsorbed(self) -> Atoms:
        """The slab with one H atom on this site."""
        return _with_hydrogen(self.slab, self.anchors)

    def rebuilt(self, elements: dict[str, str], scale: float) -> "Site":
        """This site on a slab of other elements, larger by `scale`."""
        slab = self.slab.copy()
        slab.symbols = [elements[symbol] for symbol in slab.symbols]
        return self._scaled(slab, np.full(3, scale))

    def strained(self, scale: float) -> "Site":
        """This site on a slab that is larger by `scale` in the plane of its surface."""
        return self if scale == 1 else self._scaled(self.slab.copy(), np.array([scale, scale, 1]))

    def _scaled(self, slab: Atoms, scales: np.ndarray) -> "Site":
        slab.cell *= scales
        slab.positions *= scales
        return replace(self, slab=slab, anchors=self.anchors * scales)


def slab_sites(slab: Atoms) -> list[Site]:
    """The sites on the upper face of a slab whose surface lies in the xy plane."""
    return _labelled([slab])


def facet_sites(crystal: Atoms, miller: Miller) -> list[Site]:
    """The sites of each distinct termination of a facet."""
    return _labelled(terminations(crystal, miller))


def _labelled(slabs: list[Atoms]) -> list[Site]:
    sites: list[Site] = []
    seen: list[np.ndarray] = []
    names: Counter[str] = Counter()
    for slab in slabs:
        termination = sites[-1].termination + 1 if sites else 1
        for anchors in _distinct_anchors(slab, seen):
            atoms = _with_hydrogen(slab, anchors)
            if shells := Bonds(atoms).shells(len(slab)):
                environment = environment_of(atoms, shells)
                name = spell(environment, list(atoms.symbols[shells.site]))
                names[name] += 1
                label = name if names[name] == 1 else f"{name}#{names[name]}"
                sites.append(Site(label, environment, slab, termination, anchors))
    return sites


def _with_hydrogen(slab: Atoms, anchors: np.ndarray) -> Atoms:
    index, points = _tiled(slab)
    atoms = slab + Atoms("H", [_perch(anchors, points, slab.numbers[index])])
    atoms.info = {"idealised": True}
    return atoms


def _distinct_anchors(slab: Atoms, seen: list[np.ndarray]) -> Iterator[np.ndarray]:
    """Groups of atoms over which H has surroundings unlike any in `seen`, which grows."""
    index, points = _tiled(slab)
    numbers = slab.numbers[index]
    exposed = points[_exposed(slab, index, points)[index]]
    to_cell = np.linalg.inv(slab.cell[:2, :2])
    for members in _groups(exposed[:, :2]):
        anchors = exposed[list(members)]
        inside = anchors[:, :2].mean(axis=0) @ to_cell + 1e-6
        if ((inside < 0) | (inside >= 1)).any():
            continue
        distances = np.linalg.norm(points - _perch(anchors, points, numbers), axis=1)
        view = np.concatenate(
            [np.sort(distances[numbers == each])[:_COMPARED] for each in np.unique(numbers)]
        ).clip(max=_MARGIN - 2)
        if not any(
            len(other) == len(view) and abs(other - view).max() < _SAME_DISTANCE for other in seen
        ):
            seen.append(view)
            yield anchors


def _tiled(slab: Atoms) -> tuple[np.ndarray, np.ndarray]:
    """The slab's atoms and their images in the plane: the index of each, and its position."""
    widths = slab.cell.areas()[2] / slab.cell.lengths()[[1, 0]]
    ranges = (range(-reach, reach + 1) for reach in np.ceil(_MARGIN / widths).astype(int))
    shifts = np.array(list(itertools.product(*ranges))) @ slab.cell[:2]
    points = (slab.positions + shifts[:, None]).reshape(-1, 3)
    return np.tile(np.arange(len(slab)), len(shifts)), points


def _exposed(slab: Atoms, index: np.ndarray, points: np.ndarray) -> np.ndarray:
    shortest = Bonds(slab).shortest

    def visible(atom: int) -> bool:
        offsets = points - slab.positions[atom]
        shadow = _SHADOW * np.maximum(shortest[atom], shortest[index])
        return not ((offsets[:, 2] > _ABOVE) & (np.hypot(*offsets[:, :2].T) < shadow)).any()

    return np.array([visible(atom) for atom in range(len(slab))])


def _groups(points: np.ndarray) -> list[tuple[int, ...]]:
    """The corners, edges and faces of the points' Delaunay tiling."""
    triangles = Delaunay(points).simplices
    sides = points[triangles[:, 1:]] - points[triangles[:, :1]]
    proper = abs(np.linalg.det(sides)) > 1e-6
    triangles, sides = triangles[proper], sides[proper]
    offsets = np.linalg.solve(2 * sides, (sides**2).sum(axis=2)[..., None])[..., 0]
    faces: dict[tuple[int, ...], Counter] = defaultdict(Counter)
    for corners, offset in zip(triangles.tolist(), offsets, strict=True):
        distances = np.hypot(*(points - points[corners[0]] - offset).T)
        face = np.flatnonzero(distances < (1 + _ON_CIRCLE) * np.hypot(*offset))
        faces[tuple(face.tolist())].update(itertools.combinations(sorted(corners), 2))
    # An edge that two triangles of one face share is its diagonal.
    edges = {edge for counts in faces.values() for edge, count in counts.items() if count == 1}
    return [*((point,) for point in range(len(points))), *sorted(edges), *sorted(faces)]


def _perch(anchors: np.ndarray, points: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Above the middle of the anchors, square to their edge or face, and clear of every atom."""
    bonds = covalent_radii[1] + covalent_radii[numbers]
    anchored = ((points[:, None] - anchors) ** 2).sum(axis=2).argmin(axis=0)
    middle = anchors.mean(axis=0)
    spokes = anchors - middle
    span = np.linalg.svd(spokes)[2][: min(len(anchors) - 1, 2)]
    outward = np.array([0, 0, 1]) - span[:, 2] @ span
    outward /= np.linalg.norm(outward)
    squared = bonds[anchored].mean() ** 2 - (spokes**2).sum(axis=1).mean()
    position = middle + outward * np.sqrt(max(squared, _LEAST_HEIGHT**2))
    while (np.linalg.norm(points - position, axis=1) < _CLEARANCE * bonds).any():
        position += 0.05 * outward
    return position
