"""Which slab and which gases a structure is taken against, and what its folders say of it."""

import io
import re
import zipfile
from pathlib import Path

import pytest
from ase import Atoms
from ase.build import add_adsorbate, fcc100, fcc111, molecule, mx2
from ase.calculators.singlepoint import SinglePointCalculator
from ase.io import write

from catalode import readers
from catalode.errors import CatalodeError

H2, H2O = (molecule("H2"), -6.8), (molecule("H2O"), -14.2)
OH = Atoms("OH", [(0, 0, 0), (0, 0, 0.97)])


def slab(*adsorbates, waters=0, metal="Pt", build=fcc111):
    atoms = build(metal, (2, 2, 3), a=3.92, vacuum=9)
    for offset, adsorbate in enumerate(adsorbates):
        add_adsorbate(atoms, adsorbate, 1.6, "ontop", divmod(offset, 2))
    for offset in range(waters):
        add_adsorbate(atoms, molecule("H2O"), 4.5, "bridge", (offset, offset))
    atoms.info = {}
    return atoms


def packed(files):
    """A zip of texts, and of structures with their total energies."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, given in files.items():
            stream = io.StringIO()
            if isinstance(given, str):
                stream.write(given)
            else:
                atoms = given[0].copy()
                atoms.calc = given[1] and SinglePointCalculator(atoms, energy=given[1])
                write(stream, atoms, "extxyz" if name.endswith("xyz") else "vasp")
            archive.writestr(name, stream.getvalue())
    return "lab.zip", content.getvalue()


def read(files, **options):
    return readers.read_bytes(*packed(files), known=["adsorbate", "xc", "miller"], **options)


def energies(table):
    rows = table.frame.select("reaction_id", "adsorbate", "reaction_energy_ev").rows()
    return {path: (adsorbate, round(energy, 6)) for path, adsorbate, energy in rows}


@pytest.mark.parametrize("waters", [1, 2])
def test_hydrogen_under_water_is_taken_against_the_wet_slab(waters):
    wet = -70 - 14.5 * waters
    files = {"h2.xyz": H2, "dry.xyz": (slab(), -70), "dry_H.xyz": (slab("H"), -73.7)}
    files |= {"wet.xyz": (slab(waters=waters), wet)}
    files |= {"wet_H.xyz": (slab("H", waters=waters), wet - 3.6)}
    expected = {"dry_H.xyz": ("H", -0.3), "wet_H.xyz": ("H", -0.2)}
    assert energies(read(files)) == expected
    assert not read(files).notices
    water = {"wet.xyz": ("H2O", -0.3 * waters)}
    assert energies(read(files | {"water.xyz": H2O})) == expected | water


def test_water_adds_nothing_to_the_coverage(store):
    files = {"h2.xyz": H2, "wet.xyz": (slab(waters=2), -99)}
    store.ingest("adsorption", packed(files | {"wet_H.xyz": (slab("H", waters=2), -102.6)}))
    assert store.sql("SELECT adsorbate, coverage FROM adsorption").rows() == [("H", 0.25)]


def test_part_of_an_adsorbate_or_a_lower_coverage_is_no_clean_slab():
    files = {"h2.xyz": H2, "water.xyz": H2O, "slab.xyz": (slab(), -70)}
    files |= {"a.xyz": (slab("H"), -73.7), "b.xyz": (slab("H", "H"), -77.2)}
    files |= {"c.xyz": (slab("O"), -76.4), "d.xyz": (slab(OH), -80.5)}
    assert energies(read(files)) == {
        "a.xyz": ("H", -0.3),
        "b.xyz": ("H", -0.4),
        "c.xyz": ("O", 1.0),
        "d.xyz": ("OH", 0.3),
    }


def test_a_layer_with_a_vacancy_is_not_the_slab_of_the_whole_one():
    whole = mx2(size=(3, 3, 1), vacuum=8)
    sulphur = whole.positions[1]
    vacant, hydrogen = whole[[0, *range(2, 27)]], Atoms("H", [sulphur])
    above = Atoms("H", [(*sulphur[:2], sulphur[2] + 1.35)])
    files = {"h2.xyz": H2, "whole.xyz": (whole, -200), "vacant.xyz": (vacant, -193)}
    files |= {"a.xyz": (whole + above, -201.6), "b.xyz": (vacant + hydrogen, -196.6)}
    assert energies(read(files)) == {"a.xyz": ("H", 1.8), "b.xyz": ("H", -0.2)}


def test_a_slab_may_have_other_vacuum_unless_one_has_the_same():
    adsorbed, alike = slab("H"), slab()
    adsorbed.center(12, axis=2)
    files = {"h2.xyz": H2, "H.xyz": (adsorbed, -73.7), "slab.xyz": (slab(), -70)}
    assert energies(read(files)) == {"H.xyz": ("H", -0.3)}
    alike.cell, alike.positions = adsorbed.cell, adsorbed.positions[:-1]
    assert energies(read(files | {"alike.xyz": (alike, -70.1)})) == {"H.xyz": ("H", -0.2)}


def test_images_of_a_reaction_path_are_no_adsorbates():
    with pytest.raises(CatalodeError, match=r"transition state.*give their barriers in a table"):
        read({f"neb{image}.xyz": (slab("H"), -73) for image in range(3)})


def test_a_tie_is_refused_until_folders_or_a_stated_adsorbate_settle_it():
    coarse = slab()
    coarse.rattle(0.01)
    files = {"h2.xyz": H2, "H.xyz": (slab("H"), -73.7), "fine.xyz": (slab(), -70)}
    with pytest.raises(CatalodeError, match=r"tie: H.xyz, which fine.xyz and coarse.xyz"):
        read(files | {"coarse.xyz": (coarse, -69.5)})
    assert energies(read(files | {"again.xyz": (coarse, -70), "POSCAR": (slab(), None)}))
    apart = {"old/slab.xyz": (coarse, -69.5), "old/H.xyz": (slab("H"), -73.3)}
    apart |= {f"new/{name}": given for name, given in files.items()}
    assert energies(read(apart)) == {"new/H.xyz": ("H", -0.3), "old/H.xyz": ("H", -0.4)}

    files |= {"O.xyz": (slab("O"), -76.4), "both.xyz": (slab("H", "O"), -80), "w.xyz": H2O}
    assert any(why.startswith("clean slabs tie: both") for why in read(files).skipped.values())
    stated = "file,adsorbate,total_energy (eV)\nboth,H,-80\n"
    table = read(files | {"e.csv": stated})
    assert energies(table)["both.xyz"] == ("H", -0.2)


def test_a_stated_adsorbate_is_never_taken_against_a_slab_that_lacks_more():
    files = {"h2.xyz": H2, "w.xyz": H2O, "dry.xyz": (slab(), -70), "H.xyz": (slab("H"), -73.7)}
    files |= {"wet_H.xyz": (slab("H", waters=1), -88.1)}
    table = read(files | {"e.csv": "file,adsorbate\nwet_H,H\nH,H\n"})
    assert "no total energy for its clean slab: wet_H.xyz" in table.skipped.values()


def test_a_missing_gas_is_named_and_can_be_given(store, cli, tmp_path):
    files = {"slab.xyz": (slab(), -70), "h.xyz": (slab("H"), -73.7), "oh.xyz": (slab(OH), -80.5)}
    assert "--gas H2=... --gas H2O=..." in read(files).notices[0]
    assert "no total energy for H2O: oh.xyz" in read(files | {"h2.xyz": H2}).skipped.values()
    expected = {"h.xyz": ("H", -0.3), "oh.xyz": ("OH", 0.3)}
    assert energies(read(files, gases={"H2": -6.8, "H2O(g)": -14.2})) == expected
    listed = "name,total_energy (eV)\nH2,-6.8\nH2O_gas,-14.2\nslab,-70\n"
    assert energies(read(files | {"e.csv": listed})) == expected
    with pytest.raises(CatalodeError, match='"water" is no gas'):
        read(files, gases={"water": -14.2})

    (path := tmp_path / "lab.zip").write_bytes(packed(files)[1])
    assert "--gas H2O=..." in cli("ingest", "adsorption", path, "--gas", "H2=-6.8").output
    assert store.sql("SELECT delta_e_ev FROM adsorption").item() == pytest.approx(-0.3)


def test_cathubs_folders_give_surface_facet_functional_and_gases(store):
    files = {"study/publication.txt": '{"doi": "10.1000/made-up", "email": "a@example.org"}'}
    for functional, shift in (("RPBE", 0), ("my-own", 1)):
        top, face = f"study/VASP 6/{functional}", f"study/VASP 6/{functional}/Pt_fcc/111"
        files |= {
            f"{top}/gas/H2.xyz": (H2[0], -6.8 - shift),
            f"{top}/gas/H2O.xyz": H2O,
            f"{top}/gas/O2.xyz": (molecule("O2"), -10),
            f"{face}/empty_slab.xyz": (slab(), -70 - shift),
            f"{face}/0.5H2gas_star__Hstar@fcc/H.xyz": (slab("H"), -73.7 - 2 * shift),
            f"{face}/0.5H2gas_star__Hstar@fcc/TS.xyz": (slab("H", "H"), -76),
            f"{face}/0.5O2gas_star__Ostar@top/O.xyz": (slab("O"), -76 - shift),
        }
    store.ingest("adsorption", packed(files))
    found = store.sql(
        "SELECT functional, site, start_site, gas_reference, round(delta_e_ev, 6) FROM adsorption"
    )
    assert found.rows() == [
        ("RPBE", "top|Pt", "fcc", "H2", -0.3),
        ("RPBE", "top", None, "O2", -1),
        ("my-own", "top|Pt", "fcc", "H2", -0.8),
        ("my-own", "top", None, "O2", -1),
    ]
    shared = store.sql("SELECT DISTINCT surface, facet, dft_code, doi FROM adsorption")
    assert shared.rows() == [("Pt", "111", "VASP 6", "10.1000/made-up")]

    del files["study/VASP 6/RPBE/gas/H2.xyz"]
    assert "no total energy for H2" in read(files).notices[0]
    with pytest.raises(CatalodeError, match="cannot serve both"):
        read(files, gases={"H2": -6.8})


@pytest.mark.parametrize(
    ("folders", "labels"),
    [
        (["Pt/111"], {"surface": "Pt", "facet": "111"}),
        (["PBE+U/Pt(1-10)/top"], {"surface": "Pt", "facet": "1-10", "functional": "PBE+U"}),
        (["runs/Pt_bcc/110_3x3"], {"surface": "Pt-bcc", "facet": "110-3x3"}),
        (["Pt111"], {"surface": "Pt", "facet": "111"}),
        (["Pt_211/2"], {"surface": "Pt", "facet": "211"}),
        (["Pt/001", "Pt/002"], {}),
        (["Pt/400"], {}),
        (["H/111"], {}),
        (["Cu/111"], {}),
        (["runs/100"], {}),
        (["scan/Qgas_star__Hstar"], {}),
    ],
)
def test_what_a_folders_name_says(folders, labels):
    frame = read({f"{folder}/a.xyz": (slab("H"), None) for folder in folders}).frame
    said = frame.select(name for name in ("surface", "facet", "functional") if name in frame)
    assert said.to_dicts()[:1] == [labels] * bool(labels)


def test_a_table_overrules_the_folders_under_any_header(store):
    files = {"PBE/Pt/111/a.xyz": (slab("H"), None), "PBE/Pt/111/b.xyz": (slab("O"), None)}
    table = "file,xc,Miller,dE (eV)\na,RPBE,211,-0.3\nb,,211,1\n"
    store.ingest("adsorption", packed(files | {"e.csv": table}))
    found = store.sql("SELECT functional, facet FROM adsorption")
    assert found.rows() == [("RPBE", "211"), ("PBE", "211")]


@pytest.mark.parametrize("folders", [("Pt/111", "Pt/100"), ("a", "b")])
@pytest.mark.parametrize("with_slabs", [True, False])
def test_two_facets_are_two_surfaces(store, folders, with_slabs):
    files = {"gas/H2.xyz": H2}
    for folder, build, energy in zip(folders, (fcc111, fcc100), (-0.3, -0.6), strict=True):
        files[f"{folder}/H.xyz"] = slab("H", build=build), -73.4 + energy
        if with_slabs:
            files[f"{folder}/slab.xyz"] = slab(build=build), -70
    if not with_slabs:
        files["e.csv"] = "folder,dE (eV)\n{},-0.3\n{},-0.6\n".format(*folders)
    store.ingest("adsorption", packed(files))
    found = store.sql("SELECT facet, round(delta_g_ev, 6) FROM adsorption_most_stable ORDER BY 2")
    facets = ("100", "111") if "Pt/111" in folders else (None, None)
    assert found.rows() == list(zip(facets, (-0.36, -0.06), strict=True))


def refused_elsewhere(paths):
    """The paths that Windows would refuse, or that it and macOS would take for one another."""
    folded = [str(path).lower() for path in paths]
    illegal = re.compile(r'[<>:"|?*\\]|[. ](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)')
    return [name for name in folded if illegal.search(name) or folded.count(name) > 1]


def test_members_go_to_disk_under_names_that_every_system_takes(monkeypatch):
    written, write_bytes = [], Path.write_bytes
    monkeypatch.setattr(Path, "write_bytes", lambda p, b: written.append(p) or write_bytes(p, b))
    cobalt = {"Co/POSCAR": slab("H", metal="Co"), "CO/POSCAR": molecule("CO", vacuum=6)}
    others = ["10->9/contcar", "CoN.xyz", "Co.xyz", "CO.xyz", "H*|top?.xyz", "x" * 300 + ".xyz"]
    files = cobalt | dict.fromkeys(others, slab("H"))
    table = read({name: (atoms, None) for name, atoms in files.items()})
    assert sorted(table.frame["reaction_id"]) == sorted(["Co/POSCAR", *others])
    assert list(table.skipped.values()) == ["a gas: CO/POSCAR"]
    assert len(written) == len(files) and not refused_elsewhere(written)


def test_a_table_finds_a_name_as_macos_spells_it():
    table = read({"re\u0301f.xyz": (slab("H"), None), "e.csv": "file,dE (eV)\nr\u00e9f,-0.3\n"})
    assert table.frame.select("adsorbate", "dE (eV)").rows() == [("H", "-0.3")]


def test_exported_names_suit_every_system(store, tmp_path):
    store.sites("CoNi", "CoNi", facets=["211", "1-10"], export=tmp_path / "runs")
    paths = [path.relative_to(tmp_path) for path in (tmp_path / "runs").rglob("*")]
    assert not refused_elsewhere([path.as_posix() for path in paths])
    listed = (tmp_path / "runs" / "runs.csv").read_text().splitlines()[1:]
    assert len(listed) == sum(path.name == "POSCAR" for path in paths)
