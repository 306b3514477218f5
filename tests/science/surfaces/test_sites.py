import numpy as np
import polars as pl
import pytest
from ase import Atoms
from ase.build import add_adsorbate, bulk, fcc111, mx2
from ase.io import write
from hypothesis import given
from hypothesis import strategies as st

from catalode.errors import CatalodeError
from catalode.science.surfaces.alloys import Alloy, alloy_of, binaries, read_surface
from catalode.science.surfaces.environment import environment_of
from catalode.science.surfaces.labels import Label, read_facet, read_label
from catalode.science.surfaces.reactions import interpret
from catalode.science.surfaces.shells import Bonds

PT, PT3NI, PTNI = Alloy("fcc", "Pt", "Pt"), Alloy("L12", "Pt", "Ni"), Alloy("L10", "Pt", "Ni")
PEROVSKITE = Atoms(
    "SrTiO3",
    scaled_positions=[(0, 0, 0), (0.5, 0.5, 0.5), (0.5, 0.5, 0), (0.5, 0, 0.5), (0, 0.5, 0.5)],
    cell=[3.9] * 3,
    pbc=True,
)


def seen(atoms):
    return environment_of(atoms, Bonds(atoms).shells(len(atoms) - 1))


def test_the_enumerated_sites_are_those_that_mamun_labelled(data):
    rows = pl.read_csv(data / "adsorption" / "h.csv").filter(products="{'Hstar': 1}")
    rows = rows.select("surface_composition", label=pl.col("sites").str.extract(": '(.*)'"))
    lattices = [alloy_of(*read_surface(name)).lattice for name in rows["surface_composition"]]
    counts = rows.with_columns(lattice=pl.Series(lattices)).group_by("lattice", "label").len()
    usual = counts.filter(~pl.col("label").str.contains("tilt|4fold"), pl.col("len") > 10)
    for alloy, count in ((PT, 4), (PT3NI, 9), (PTNI, 10)):
        labels = alloy.site_labels(alloy.close_packed)
        assert len(labels) == count
        assert set(labels) == set(usual.filter(lattice=alloy.lattice)["label"])


@pytest.mark.parametrize("name", ["ontop", "bridge", "fcc", "hcp"])
def test_a_label_means_what_ase_builds_under_that_name(name):
    atoms = fcc111("Pt", (3, 3, 4), vacuum=8)
    add_adsorbate(atoms, "H", 1.5 if name == "ontop" else 1, name)
    assert PT.environment((1, 1, 1), read_label(name)) == (seen(atoms), "definite")


@pytest.mark.parametrize("alloy", [PT3NI, PTNI, Alloy("L12", "Y", "Cu"), Alloy("L10", "Al", "Pb")])
def test_a_built_site_shows_the_environment_of_its_label(alloy):
    for label in alloy.site_labels(alloy.close_packed):
        atoms = alloy.site(alloy.close_packed, label).adsorbed()
        assert atoms.info["idealised"]
        assert len(atoms) == 13
        assert seen(atoms) == alloy.environment(alloy.close_packed, read_label(label))[0]


def test_a_label_that_fits_several_sites_is_vague_or_refused():
    environment, placement = PT3NI.environment((1, 1, 1), read_label("top"))
    assert (environment.atoms, placement) == ({"Pt": 0.5, "Ni": 0.5}, "vague")
    assert PTNI.environment((1, 0, 1), read_label("4fold|A_A_B_B"))[1] == "reconstructed"
    with pytest.raises(CatalodeError, match="several sites"):
        PT.environment((2, 1, 1), read_label("top"))


def test_lattice_constants_are_near_the_measured_ones():
    assert PT.crystal().cell[0, 0] == pytest.approx(3.92, rel=0.02)
    assert Alloy("L12", "Cu", "Au").crystal().cell[0, 0] == pytest.approx(3.75, rel=0.02)


def test_every_binary_comes_once():
    names = [alloy.name for alloy in binaries(["Pt", "Ni", "Pt"])]
    assert sorted(names) == ["Ni", "Ni3Pt", "NiPt", "Pt", "Pt3Ni"]


@pytest.mark.parametrize(
    ("name", "alloy"),
    [("NiPt3", PT3NI), ("Ni3Pt9", PT3NI), ("Pt3Ni-fcc", PT3NI), ("PtNi", PTNI)]
    + [(name, None) for name in ("PtNi-bcc", "Pt2Ni", "TiC", "PtNiCu", "my sample")],
)
def test_surfaces_that_a_name_defines(name, alloy):
    assert alloy_of(*read_surface(name)) == alloy


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("hollow|A_A_B|FCC", Label("hollow", ("A", "A", "B"), "fcc")),
        ("hcpAAB", Label("hollow", ("A", "A", "B"), "hcp")),
        ("bridge-tilt|A_B|A", Label("bridge", ("A", "B"), None, "A", True)),
        ("Top | Pt#2", Label("top", ("Pt",), number=2)),
        ("ontopB", Label("top", ("B",))),
        ("4foldhollow", Label("4fold")),
        *((text, None) for text in ("top|A_B", "top|A|FCC", "longbridgeA", "fcc-s", "")),
    ],
)
def test_labels(text, label):
    assert read_label(text) == label


@pytest.mark.parametrize(
    ("text", "miller"),
    [("(1 -1 0)", (1, -1, 0)), ("111-5%", (1, 1, 1)), ("0001", (0, 0, 1)), ("211-step", (2, 1, 1))],
)
def test_facets(text, miller):
    assert read_facet(text).miller == miller


@given(st.text("ABPt_|-#fchpo01%{}'\":, .star", max_size=30))
def test_no_text_breaks_a_parser(text):
    assert (label := read_label(text)) is None or label.site_type
    assert (facet := read_facet(text)) is None or any(facet.miller)
    assert interpret(pl.Series([text]), pl.Series([text])).height == 1


def test_a_primitive_and_a_conventional_cif_give_the_same_sites(store, tmp_path):
    found = []
    for cubic in (False, True):
        write(tmp_path / "Cu.cif", bulk("Cu", cubic=cubic))
        found.append(sorted(store.sites(tmp_path / "Cu.cif").select("facet", "site", "gcn").rows()))
    assert found[0] == found[1]
    assert [site for facet, site, _ in found[0] if facet == "100"] == [
        "4fold|Cu_Cu_Cu_Cu",
        "bridge|Cu_Cu|Cu",
        "top|Cu",
    ]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("symprec", [None, 0.1])
def test_a_perovskite_as_the_materials_project_writes_it(store, tmp_path, symprec):
    from pymatgen.core import Structure
    from pymatgen.io.cif import CifWriter

    crystal = Structure(
        PEROVSKITE.cell[:], list(PEROVSKITE.symbols), PEROVSKITE.get_scaled_positions()
    )
    crystal.add_oxidation_state_by_element({"Sr": 2, "Ti": 4, "O": -2})
    CifWriter(crystal, symprec=symprec).write_file(tmp_path / "SrTiO3.cif")
    tops = store.sites(tmp_path / "SrTiO3.cif", facets=["100"]).filter(site_type="top")
    by_termination = tops.group_by("termination").agg(pl.col("site_atoms").sort())
    assert sorted(by_termination["site_atoms"].to_list()) == [["O1", "Sr1"], ["O1", "Ti1"]]


def test_a_slab_has_the_same_sites_however_it_lies_in_its_cell(store):
    slab = fcc111("Pt", (2, 2, 3), vacuum=8, periodic=True)
    slab.symbols[-1] = "Ni"
    turned = slab.repeat((2, 1, 1))
    turned.translate((0, 0, 10))
    turned.wrap()
    turned.set_cell(turned.cell[[2, 0, 1]])
    turned.rotate(50, (1, 2, 3), rotate_cell=True)
    labels = [sorted(store.sites(each)["site"].str.replace("#.*", "")) for each in (slab, turned)]
    assert labels[0] == labels[1]
    assert {"top|Ni", "hollow|Ni_Pt_Pt|FCC", "hollow|Pt_Pt_Pt|HCP"} < set(labels[0])


def test_hydrogen_stands_at_a_bonds_length_on_a_non_metal(store, tmp_path):
    from ase.io import read

    store.sites(mx2("MoS2", vacuum=8), export=tmp_path / "runs")
    atoms = read(tmp_path / "runs" / "001_MoS2" / "top-S" / "POSCAR")
    assert np.sort(atoms.get_distances(-1, range(3), mic=True))[0] == pytest.approx(1.35, abs=0.05)


@pytest.mark.parametrize(
    ("surface", "facet", "message"),
    [("TiO2", "111", "as a CIF"), ("Pt", "one", "not a facet"), ("Pt", "991", "up to 3")],
)
def test_what_cannot_be_built_is_refused(store, surface, facet, message):
    with pytest.raises(CatalodeError, match=message):
        store.sites(surface, facets=[facet])
