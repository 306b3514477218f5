"""Structures as graphs, in which each atom is joined to its twelve nearest neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

import numpy as np
import vesin
from ase import Atoms
from ase.units import Bohr

from catalode.ml.graphs.atom_features import orbital_vectors
from catalode.ml.graphs.voronoi import solid_angles

NEIGHBOURS = 12
REACH = 6.0
"""In Å. No atom beyond it is a neighbour."""
_SAME_LENGTH = 1e-4  # Å, above the rounding of stored coordinates


class Pairs(NamedTuple):
    """Each atom's neighbours within `REACH`, nearest first. Each periodic image counts."""

    centre: np.ndarray
    neighbour: np.ndarray
    vector: np.ndarray
    length: np.ndarray

    @classmethod
    def of(cls, atoms: Atoms) -> Self:
        search = vesin.NeighborList(cutoff=REACH, full_list=True, n_threads=1)
        i, j, vector, length = search.compute(
            atoms.positions, atoms.cell.complete().array, atoms.pbc, "ijDd"
        )
        order = np.lexsort([length, i])
        return cls(i[order].astype(int), j[order].astype(int), vector[order], length[order])


@dataclass(frozen=True)
class Graphs:
    """Any number of graphs, end to end. One node may stand for several equivalent atoms."""

    nodes: np.ndarray
    """How many each graph has."""
    edges: np.ndarray
    number: np.ndarray
    """Of each node's element."""
    atoms: np.ndarray
    """How many atoms each node stands for."""
    field: np.ndarray
    """Each node's `orbital_fields`."""
    centre: np.ndarray
    """Of each edge, as a place among the nodes of its own graph."""
    neighbour: np.ndarray
    length: np.ndarray
    count: np.ndarray
    """How many neighbours each edge stands for."""

    @classmethod
    def of(cls, atoms: Atoms) -> Self:
        """The graph of one structure, with a node for each atom."""
        pairs = Pairs.of(atoms)
        count = _among_nearest(pairs)
        near = count > 0
        return cls(
            *(np.array([len(atoms)]), np.array([near.sum()])),
            *(atoms.numbers, np.ones(len(atoms)), orbital_fields(atoms.numbers, pairs)),
            *(each[near] for each in (pairs.centre, pairs.neighbour, pairs.length, count)),
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(it, f.name) for it in parts]) for f in fields(cls)))

    def united(self) -> Self:
        """All these as one graph, whose parts have no edge between them."""
        centre, neighbour = self.ends()
        sizes = {name: getattr(self, name).sum(keepdims=True) for name in ("nodes", "edges")}
        return replace(self, centre=centre, neighbour=neighbour, **sizes)

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, places: np.ndarray) -> Self:
        nodes, edges = _spans(self.nodes, places), _spans(self.edges, places)
        return type(self)(
            *(self.nodes[places], self.edges[places]),
            *(each[nodes] for each in (self.number, self.atoms, self.field)),
            *(each[edges] for each in (self.centre, self.neighbour, self.length, self.count)),
        )

    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """`centre` and `neighbour`, as places among all the nodes."""
        first = np.repeat(self.nodes.cumsum() - self.nodes, self.edges)
        return first + self.centre, first + self.neighbour

    def merged(self) -> Self:
        """With one node for atoms that no network could tell apart, and one edge for equal ones.

        Predictions stay the same, and a symmetric slab takes less than half of the work.
        """
        centre, neighbour = self.ends()
        graph = np.repeat(np.arange(len(self)), self.nodes)
        lengths = _tied(self.length, np.repeat(np.arange(len(self)), self.edges))
        first, kind = _classes(graph, self.number, *np.round(self.field, 4).T)
        while True:
            seen = _scrambled(kind[neighbour], lengths, np.round(self.count * 1e6))
            surroundings = np.zeros(len(kind), np.uint64)
            np.add.at(surroundings, centre, seen)
            before, (first, kind) = len(first), _classes(kind, surroundings.view(np.int64))
            if len(first) == before:
                break
        kept = np.flatnonzero(first[kind[centre]] == centre)
        shown, same = _classes(kind[centre[kept]], kind[neighbour[kept]], lengths[kept])
        nodes, shown = np.bincount(graph[first], minlength=len(self)), kept[shown]
        offset = (nodes.cumsum() - nodes)[graph[centre[shown]]]
        return replace(
            self,
            nodes=nodes,
            edges=np.bincount(graph[centre[shown]], minlength=len(self)),
            number=self.number[first],
            atoms=np.bincount(kind, self.atoms),
            field=self.field[first],
            centre=kind[centre[shown]] - offset,
            neighbour=kind[neighbour[shown]] - offset,
            length=self.length[shown],
            count=np.bincount(same, self.count[kept]),
        )


def orbital_fields(numbers: np.ndarray, pairs: Pairs) -> np.ndarray:
    """For each atom, the sum of its Voronoi neighbours' valence orbitals (Pham et al., 2017).

    Each counts by its face's solid angle, relative to the largest, over its distance in bohr.
    """
    angles, largest = solid_angles(pairs.vector, pairs.centre), np.zeros(len(numbers))
    np.maximum.at(largest, pairs.centre, angles)
    weights = np.zeros((len(numbers), len(numbers)))
    each = angles / largest[pairs.centre] / (pairs.length / Bohr)
    np.add.at(weights, (pairs.centre, pairs.neighbour), each)
    return (weights @ orbital_vectors()[numbers]).astype(np.float32)


def _among_nearest(pairs: Pairs) -> np.ndarray:
    """1 or 0. Neighbours that tie for the last places share them, so no order of atoms counts."""
    shell = _tied(pairs.length, pairs.centre)
    nearer = np.searchsorted(shell, shell) - np.searchsorted(pairs.centre, pairs.centre)
    return np.clip((NEIGHBOURS - nearer) / np.bincount(shell)[shell], 0, 1)


def _tied(lengths: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """A number for each length, rising with it, and equal for one owner's equal lengths."""
    order, numbers = np.lexsort([lengths, owners]), np.empty(len(lengths), int)
    longer = np.diff(lengths[order], prepend=0) > _SAME_LENGTH
    numbers[order] = (longer | (np.diff(owners[order], prepend=-1) > 0)).cumsum()
    return numbers


def _classes(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Equal rows, numbered in sorted order: the first row of each class, and each row's class."""
    order = np.lexsort(columns[::-1])
    new = np.ones(len(order), bool)
    new[1:] = np.any([np.diff(column[order]) != 0 for column in columns], axis=0)
    kind = np.empty(len(order), int)
    kind[order] = new.cumsum() - 1
    return order[new], kind


def _scrambled(*columns: np.ndarray) -> np.ndarray:
    """A random 64-bit number for each distinct row, so that a sum stands for a set of rows."""
    first, kind = _classes(*columns)
    return np.random.default_rng(0).integers(2**64, size=len(first), dtype=np.uint64)[kind]


def _spans(sizes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The positions that these runs take up, where runs of `sizes` lie end to end."""
    chosen = sizes[places]
    return np.repeat(sizes.cumsum()[places] - chosen.cumsum(), chosen) + np.arange(chosen.sum())
