import numpy as np
import pytest
from ase import Atoms
from ase.build import add_adsorbate, bulk, fcc100, fcc111, molecule
from hypothesis import given, settings
from hypothesis import strategies as st

from catalode.errors import CatalodeError
from catalode.science.surfaces import soundness
from catalode.science.surfaces.features import TWENTY_THREE, site_features
from catalode.science.surfaces.shells import Bonds
from tests.support.plain_ase import plain_features, relaxed_structures


def adsorbed(site="fcc", height=0.9, size=(2, 2, 3), metal="Pt", build=fcc111, **lattice):
    slab = build(metal, size, vacuum=8, **lattice)
    add_adsorbate(slab, "H", height, site)
    return slab


def alloy():
    atoms = adsorbed("hcp")
    atoms.symbols[[1, 5, 8, 10]] = "NiSnNiSn"
    atoms.rattle(0.04, seed=1)
    return atoms


def test_all_relaxed_structures_match_plain_ase(data):
    structures = relaxed_structures(data)
    assert len(structures) == 307
    differing = 0
    for atoms in structures:
        by_ratio, by_cutoff = site_features(atoms), site_features(atoms, "cutoff")
        assert by_ratio == pytest.approx(plain_features(atoms), rel=1e-9)
        if by_cutoff != by_ratio:
            assert by_cutoff == pytest.approx(plain_features(atoms, "cutoff"), rel=1e-9)
            differing += 1
    assert 0 < differing < 30


@pytest.mark.parametrize(
    ("build", "site", "height", "gcn"),
    [
        (fcc111, "ontop", 1.55, 7.5),
        (fcc111, "bridge", 1.05, 132 / 18),
        (fcc111, "fcc", 0.9, 153 / 22),
        (fcc111, "hcp", 0.9, 7.5),
        (fcc100, "ontop", 1.55, 80 / 12),
        (fcc100, "hollow", 0.7, 172 / 26),
    ],
)
@pytest.mark.parametrize("size", [(1, 1, 4), (3, 3, 4)])
def test_coordination_has_its_textbook_value_even_in_a_one_atom_cell(
    build, site, height, gcn, size
):
    assert site_features(adsorbed(site, height, size, build=build))["cn"] == pytest.approx(gcn)


def test_lead_has_the_neighbours_that_platinum_has():
    assert site_features(adsorbed("ontop", 1.9, metal="Pb", a=5.1))["cn"] == 7.5


def test_features_of_a_mixed_bridge_by_hand():
    atoms = adsorbed("bridge", 1.0, a=4.0)
    atoms.symbols[8] = "Ni"
    found = site_features(atoms)
    assert len(TWENTY_THREE) == 23
    assert found["nd0"] == pytest.approx((8 * 9) ** 0.5)
    assert found["np0"] == 0
    assert found["phi"] == pytest.approx(8 * 9 / (1.91 * 2.28) ** 0.5)
    assert found["l_bond_angstrom"] == pytest.approx(3**0.5)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from(["ratio", "cutoff"]))
def test_features_ignore_rotation_translation_order_and_supercell(seed, rule):
    random, original = np.random.default_rng(seed), alloy()
    atoms = original.repeat((*random.integers(1, 3, 2), 1))
    atoms.pbc = True
    atoms.translate(random.uniform(-30, 30, 3))
    if seed % 2:
        atoms.wrap()
    atoms.rotate(random.uniform(0, 360), random.normal(size=3), rotate_cell=True)
    atoms = atoms[random.permutation(len(atoms))]
    assert site_features(atoms, rule) == pytest.approx(site_features(original, rule))
    coverage = soundness.coverage(Bonds(original))
    assert soundness.coverage(Bonds(atoms)) == pytest.approx(coverage)


def test_the_adsorbed_hydrogen_is_told_from_the_slabs_own():
    clean = adsorbed("ontop", 1.55, (3, 3, 3))
    atoms = clean.copy()
    add_adsorbate(atoms, "H", 0.9, "fcc", offset=(1, 1))
    assert site_features(atoms[::-1], slab=clean)["cn"] == pytest.approx(153 / 22)


def test_unreasonable_structures_are_named():
    def defect(atoms, slab=None):
        return soundness.defect(Bonds(atoms), slab)

    sound, paired, torn = adsorbed(), adsorbed("ontop", 1.6), adsorbed(size=(3, 3, 3))
    paired += Atoms("H", [paired.positions[-1] + (0.75, 0, 0)])
    torn.positions[22, 2] += 1.8
    assert defect(sound, sound[:-1]) is None
    assert soundness.coverage(Bonds(sound)) == pytest.approx(0.25)
    assert defect(adsorbed("ontop", 3.2)) == "H has left the surface"
    assert defect(adsorbed("ontop", 0.5)) == "atoms overlap"
    assert defect(adsorbed("fcc", -1.13)) == "H is below the surface"
    assert defect(paired) == "H has formed a molecule"
    assert defect(torn, adsorbed(size=(3, 3, 3))[:-1]) == "the surface has rearranged"


@pytest.mark.parametrize("atoms", [bulk("Pt"), molecule("H2"), adsorbed("ontop", 4)])
def test_a_structure_with_no_site_is_refused(atoms):
    with pytest.raises(CatalodeError, match="no site"):
        site_features(atoms)
