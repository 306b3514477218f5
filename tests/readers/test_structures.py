"""Folders and archives of structures, and the way out to DFT and back."""

import ase.db
import numpy as np
import polars as pl
import pytest
from ase import Atoms
from ase.build import add_adsorbate, fcc111, molecule
from ase.calculators.emt import EMT
from ase.calculators.singlepoint import SinglePointCalculator
from ase.cluster import Icosahedron
from ase.constraints import FixAtoms
from ase.io import read, write

from catalode import readers
from catalode.errors import CatalodeError


def copper(adsorbate=None, site="fcc"):
    atoms = fcc111("Cu", (2, 2, 3), vacuum=7, periodic=True)
    atoms.set_constraint(FixAtoms(range(4)))
    if adsorbate:
        add_adsorbate(atoms, adsorbate, 1.5 if site == "ontop" else 0.95, site)
    atoms.info = {}
    return atoms


def save(path, atoms, energy=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    if energy is not None:
        atoms.calc = SinglePointCalculator(atoms, energy=energy)
    write(path, atoms)


def test_a_strain_series_in_one_file_is_no_relaxation(tmp_path):
    series = [copper("H") for _ in range(3)]
    for atoms, strain in zip(series, (0.99, 1, 1.01), strict=True):
        atoms.set_cell(atoms.cell * [strain, strain, 1], scale_atoms=True)
    write(tmp_path / "strained.extxyz", series)
    assert readers.read(tmp_path / "strained.extxyz").frame.height == 3


def test_the_public_archives_are_accounted_for(store, data):
    summary = store.ingest("adsorption", data / "adsorption" / "HER-with-PGMs_OUTPUTS.tar.gz")
    assert (summary.read, summary.accepted, summary.skipped) == (202, 153, 49)
    summary = store.ingest("adsorption", data / "adsorption" / "simple_adsorbate_db.zip")
    assert summary.read == summary.accepted == 1422
    hydrogen = store.sql("FROM adsorption WHERE adsorbate = 'H' AND phi IS NOT NULL")
    assert hydrogen["delta_g_basis"].value_counts().sort("count").rows() == [
        ("given", 153),
        ("constant", 154),
    ]
    energies = dict(
        hydrogen.select(
            pl.col("reaction_id").str.split("/").list.slice(1).list.join("/"), "delta_g_ev"
        ).rows()
    )
    assert energies["amorphous/w_H/last/2/CONTCAR"] == -0.73
    assert energies["smooth_vacancy/w_H/surf2/v_Ir/6/CONTCAR"] == -0.11
    trained = "SELECT count(*) FROM adsorption_relaxed_training WHERE excluded IS NULL"
    assert store.sql(trained).item() == 154


def test_energies_follow_from_slab_and_gas_references(tmp_path):
    save(tmp_path / "slab.traj", copper(), -40)
    save(tmp_path / "gas" / "a.xyz", molecule("H2"), -6.8)
    save(tmp_path / "gas" / "b.xyz", molecule("H2O"), -14.2)
    save(tmp_path / "h.traj", copper("H"), -43.6)
    save(tmp_path / "o.traj", copper("O"), -46.4)
    save(tmp_path / "oh.traj", copper(molecule("OH")[::-1], "ontop"), -50.5)
    save(tmp_path / "n.traj", copper("N"), -48)
    (tmp_path / "torn.traj").write_bytes((tmp_path / "h.traj").read_bytes()[:100])
    table = readers.read(tmp_path)
    found = dict(table.frame.select("adsorbate", "reaction_energy_ev").rows())
    assert found == pytest.approx({"H": -0.2, "O": 1.0, "OH": 0.3})
    assert sorted(reason.partition(":")[0] for reason in table.skipped.values()) == [
        *[
            "a clean slab or a crystal",
            "a gas",
            "a gas",
            "no total energy for N2",
            "not read",
        ]
    ]


def test_a_listed_structure_is_no_clean_slab_and_its_name_gives_labels(tmp_path):
    save(tmp_path / "O_Cu_111_top.traj", copper("O", "ontop"))
    save(tmp_path / "OH_Cu_111_top.traj", copper(molecule("OH"), "ontop"))
    (tmp_path / "e.csv").write_text(
        "name,BE,functional\nO_Cu_111_top,1.5,PBE\nOH_Cu_111_top,0.4,PBE\n"
    )
    frame = readers.read(tmp_path, known=["functional"]).frame
    assert frame.select("adsorbate", "slab_formula", "facet", "site").rows() == [
        ("O", "Cu12", "111", "top"),
        ("OH", "Cu12", "111", "top"),
    ]


def test_a_cluster_has_a_site_and_a_flat_cell_is_not_read(store, tmp_path):
    cluster, flat = Icosahedron("Cu", 2), copper("H")
    cluster += Atoms(
        "H", [cluster.positions[0] + 1.6 * (cluster.positions[1] - cluster.positions[0])]
    )
    flat.cell[0] = 0.01, 0, 0
    save(tmp_path / "lab" / "cluster.xyz", Atoms(cluster.symbols, cluster.positions))
    save(tmp_path / "lab" / "flat.xyz", flat)
    assert store.ingest("adsorption", tmp_path / "lab").skipped == 1
    assert store.sql("SELECT site, cn, coverage FROM adsorption").rows() == [("top|Cu", 3.5, None)]


def test_a_table_may_give_total_energies_in_any_unit(tmp_path):
    for name, atoms in {
        "clean": copper(),
        "fcc": copper("H"),
        "h2": molecule("H2", vacuum=6),
    }.items():
        save(tmp_path / name / "CONTCAR", atoms)
    table = tmp_path / "energies.csv"
    table.write_text("folder;Total energy (Ry)\nclean;-3,0\nfcc;-3,26\nh2;-0,5\n")
    assert readers.read(tmp_path).frame["reaction_energy_ev"].item() == pytest.approx(-0.136057)
    table.write_text("folder,total_energy\nclean,-3\n")
    with pytest.raises(CatalodeError, match="states no unit"):
        readers.read(tmp_path)
    table.write_text("folder,total_energy (eV)\nclean,-3\nfcc,failed\n")
    with pytest.raises(CatalodeError, match="row 3"):
        readers.read(tmp_path)
    table.write_text("folder,dE (eV)\nelsewhere,-3\n")
    with pytest.raises(CatalodeError, match="names the structures"):
        readers.read(tmp_path)


def test_a_database_gives_each_row_and_a_relaxation_its_last_step(tmp_path):
    with ase.db.connect(tmp_path / "runs.db") as database:
        for site, energy in (("fcc", -0.2), ("ontop", 0.3)):
            database.write(copper("H", site), delta_e_ev=energy, owner="someone@example.org")
    frame = readers.read(tmp_path / "runs.db", known=["delta_e_ev"]).frame
    assert frame["delta_e_ev"].to_list() == ["-0.2", "0.3"]
    assert "owner" not in frame

    steps = [copper("H"), copper("H")]
    steps[1].positions[-1, 2] -= 0.1
    write(tmp_path / "steps.traj", steps)
    write(tmp_path / "last.traj", steps[1])
    ids = [
        readers.read(tmp_path / f"{n}.traj").frame["structure_id"].item() for n in ("steps", "last")
    ]
    assert ids[0] == ids[1]


@pytest.mark.parametrize(
    ("log", "why"),
    [
        ("IBRION =      2  \nNSW    =     50  \n", "did not finish"),
        ("IBRION =      2  \nNSW    =     50  \nGeneral timing and accounting", "did not converge"),
    ],
)
def test_an_unfinished_vasp_run_gives_no_energy(tmp_path, log, why):
    save(tmp_path / "run" / "CONTCAR", copper("H"))
    (tmp_path / "run" / "OUTCAR").write_text(log)
    table = readers.read(tmp_path)
    assert "reaction_energy_ev" not in table.frame
    assert [why in reason for reason in table.skipped.values()] == [True]


def test_structures_are_stored_once_and_export_in_each_format(store, cli, tmp_path):
    atoms = copper("H")
    atoms.rattle(0.02)
    for name in ("a.traj", "b.xyz", "c/POSCAR"):
        save(tmp_path / "lab" / name, atoms)
    (tmp_path / "lab" / "e.csv").write_text(
        "file,Adsorbate,E_ads (meV)\na.traj,H,-200\nb,,-200\nc,H,-200\n"
    )
    store.ingest("adsorption", tmp_path / "lab")
    assert store.sql("SELECT count(*) FROM structures").item() == 1
    assert store.sql("SELECT delta_e_ev, len(record_ids) FROM adsorption_rows").rows() == [
        (-0.2, 3)
    ]
    for format in ("poscar", "cif", "extxyz"):
        cli("surfaces", "export", "--out", tmp_path / format, "--as", format)
        name = pl.read_csv(tmp_path / format / "structures.csv")["structure"][0]
        again = read(tmp_path / format / name)
        assert again.numbers.tolist() == atoms.numbers.tolist()
        distances = again.get_all_distances(mic=True)
        assert distances == pytest.approx(atoms.get_all_distances(mic=True), abs=1e-4)
        assert format == "cif" or again.constraints[0].index.tolist() == [0, 1, 2, 3]

    before = store.sql("SELECT min(l_bond_angstrom) FROM adsorption").item()
    store.curate("UPDATE adsorption SET site_rule = 'cutoff'", "As in the paper's text")
    assert store.sql("SELECT min(l_bond_angstrom) FROM adsorption").item() == before


@pytest.mark.parametrize("format", ["poscar", "cif", "extxyz"])
def test_exported_inputs_are_idealised_until_their_atoms_move(store, tmp_path, format):
    def idealised():
        texts = readers.read(tmp_path).related["structures"].frame["geometry"]
        return texts.str.contains('"idealised":true').sum(), len(texts)

    store.sites("Cu", export=tmp_path, format=format)
    assert idealised() == (6, 6)
    path = next((tmp_path / "001_Cu_111" / "top-A").iterdir())
    mark = next(line for line in path.read_text().splitlines() if "idealised" in line)
    atoms = read(path)
    atoms.positions[-1, 2] -= 0.01
    write(path, atoms)
    lines = path.read_text().splitlines()
    place = {"poscar": slice(0, 1), "cif": slice(0, 0), "extxyz": slice(1, 2)}[format]
    lines[place] = [mark]
    path.write_text("\n".join([*lines, ""]))
    assert idealised() == (5, 6)


def test_results_come_back_by_ingest(store, tmp_path):
    """EMT stands in for DFT. The H that starts on the bridge ends in a hollow."""
    runs = tmp_path / "runs"
    store.sites("Cu3Au", export=runs)
    energies = {}
    for name in ("H2", "001_Cu3Au_111/clean", "001_Cu3Au_111/bridge-A_A-B"):
        atoms = read(runs / name / "POSCAR")
        if "bridge" in name:
            atoms = read(runs / "001_Cu3Au_111/hollow-A_A_A-HCP/POSCAR")
        atoms.rattle(0.01)
        energies[name] = EMT().get_potential_energy(atoms)
        save(runs / name / "relaxed.traj", atoms, energies[name])
    gas, clean, adsorbed = energies.values()
    summary = store.ingest("adsorption", runs)
    assert (summary.accepted, summary.skipped) == (1, 10)
    record = store.sql("FROM adsorption_rows").row(0, named=True)
    assert record["delta_e_ev"] == pytest.approx(adsorbed - clean - gas / 2)
    assert (record["start_site"], record["site"]) == ("bridge|A_A|B", "hollow|Cu_Cu_Cu|HCP")
    assert (record["surface"], record["geometry"]) == ("Cu3Au", "relaxed")
    assert np.isfinite(record["phi"])
