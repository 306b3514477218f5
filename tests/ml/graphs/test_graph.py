import numpy as np
import pytest
import torch
from ase import Atoms
from ase.build import add_adsorbate, bulk, fcc111
from ase.neighborlist import neighbor_list
from matminer.featurizers.structure import OrbitalFieldMatrix
from pymatgen.io.ase import AseAtomsAdaptor

from catalode.ml.graphs.atom_features import element_vectors, orbital_field_matrices
from catalode.ml.graphs.graph import NEIGHBOURS, REACH, Graphs, Pairs
from catalode.ml.graphs.network import Batch, Network
from catalode.ml.graphs.voronoi import solid_angles
from catalode.science.surfaces.describe import idealised
from catalode.science.surfaces.features import site_features

EVERY_CELL = np.ones((32, 33), bool)


def slab(rattle=0.0):
    atoms = fcc111("Pt", (2, 2, 3), vacuum=8, periodic=True)
    atoms.symbols[8] = "Ni"
    add_adsorbate(atoms, "H", 1.0, "fcc")
    atoms.rattle(rattle, seed=1)
    return atoms


def answers(graphs):
    """Of an untrained OGCNN, which reads all that a graph holds."""
    matrices = orbital_field_matrices(graphs.number, graphs.field, EVERY_CELL)
    inputs = np.hstack([element_vectors()[graphs.number], matrices])
    with torch.no_grad():
        return Network.seeded(0, inputs.shape[1], 16, 3, True)(Batch.of(graphs, inputs)).numpy()


def test_edges_are_the_twelve_nearest_of_ases_neighbours():
    atoms = slab(0.1)
    graph = Graphs.of(atoms)
    i, j, length = neighbor_list("ijd", atoms, REACH)
    for atom in range(len(atoms)):
        nearest, own = np.argsort(length[i == atom])[:NEIGHBOURS], graph.centre == atom
        assert graph.neighbour[own].tolist() == j[i == atom][nearest].tolist()
        assert graph.length[own] == pytest.approx(length[i == atom][nearest])


def test_neighbours_that_tie_share_the_last_places():
    assert Graphs.of(bulk("Fe", "bcc", a=2.87)).count == pytest.approx([1] * 8 + [4 / 6] * 6)


@pytest.mark.parametrize(("lattice", "faces"), [("sc", 6), ("fcc", 12)])
def test_the_equal_faces_of_a_voronoi_cell_share_the_sphere(lattice, faces):
    pairs = Pairs.of(bulk("Cu", lattice, a=3.0))
    expected = np.where(np.arange(len(pairs.centre)) < faces, 4 * np.pi / faces, 0)
    assert solid_angles(pairs.vector, pairs.centre) == pytest.approx(expected, abs=1e-6)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_orbital_field_matrices_are_matminers():
    """Of main-group elements: to a transition metal, matminer adds shells of the core."""
    atoms = bulk("Al").repeat(3)  # matminer measures to the nearest image, so the cell is large.
    atoms.symbols[:5] = ["Mg", "Sn", "H", "Ga", "Pb"]
    atoms.rattle(0.2, seed=0)
    graph = Graphs.of(atoms)
    ours = orbital_field_matrices(graph.number, graph.field, EVERY_CELL).reshape(-1, 32, 33)
    theirs = OrbitalFieldMatrix().get_atom_ofms(AseAtomsAdaptor.get_structure(atoms))
    assert ours[:, :, 1:] == pytest.approx(np.array(theirs).transpose(0, 2, 1), abs=1e-4)
    assert ours[1, :, 0].nonzero()[0].tolist() == [1, 3, 17]  # Tin is 5s² 5p² 4d¹⁰.


@pytest.mark.parametrize("rattle", [0, 0.1])
def test_an_answer_rests_on_the_structure_and_not_on_how_it_is_written(rattle):
    atoms = slab(rattle)
    turned, moved, roomy, other = (atoms.copy() for _ in range(4))
    turned.rotate(50, (1, 2, 3), rotate_cell=True)
    moved.translate((1.3, -4.1, 17))
    moved.wrap()
    roomy.center(15, axis=2)
    other.positions[-1, 2] += 0.5
    same = [
        turned,
        moved,
        roomy,
        atoms[np.random.default_rng(0).permutation(13)],
        atoms * (2, 1, 1),
    ]
    graphs = Graphs.joined([Graphs.of(it) for it in (atoms, *same, other)])
    found = answers(graphs)
    assert found[1:-1] == pytest.approx(found[0], abs=1e-5)
    assert abs(found[-1] - found[0]) > 1e-4

    merged = graphs.merged()
    assert answers(merged) == pytest.approx(found, abs=1e-5)
    assert merged.nodes[-2] == merged.nodes[0] and (merged.nodes[0] < 13) == (not rattle)
    assert answers(merged[np.array([6, 0])]) == pytest.approx(found[[6, 0]], abs=1e-5)


def test_an_atom_with_no_neighbour_and_no_cell_has_a_graph():
    graphs = Graphs.joined([Graphs.of(Atoms("H")), Graphs.of(slab())]).merged()
    assert graphs.edges[0] == 0 and np.isfinite(answers(graphs)).all()
    assert np.isfinite(answers(Graphs.of(Atoms("H")).merged())).all()


def test_a_label_gives_its_site_and_a_vague_one_gives_each():
    (atoms,) = idealised("top|B", "Pt3Ni", None, "111", None)
    nearest = atoms.get_distances(-1, range(12), mic=True).argmin()
    assert (atoms.symbols[nearest], site_features(atoms)["cn"]) == ("Ni", 7.5)
    (strained,) = idealised("top|B", "Pt3Ni", None, "111", 5)
    assert strained.cell.lengths() / atoms.cell.lengths() == pytest.approx([1.05, 1.05, 1])
    assert len(idealised("fcc", "Pt3Ni", None, "111", None)) == 2
    assert idealised("top|Cu", "Pt3Ni", None, "111", None) == []
    assert idealised("top", "MoS2", None, "111", None) == []
