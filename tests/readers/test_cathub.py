"""Catalysis-hub's files: tables, databases, saved pages and CatBench's copies."""

import gzip
import io
import json
import sqlite3

import ase.db
import polars as pl
import pytest
from ase.build import add_adsorbate, fcc111, molecule
from ase.constraints import FixAtoms
from ase.io import write

import catalode
from catalode.errors import CatalodeError
from catalode.readers import read_bytes
from catalode.science.surfaces.geometry import from_text

H2 = {"star": 1, "H2gas": 0.5}
DATABASES = {"PengRole2020": 196, "PasumarthiCOR2022": 31}


def slab(*sites):
    atoms = fcc111("Pt", (3, 3, 3), vacuum=8)
    atoms.set_constraint(FixAtoms(range(9)))
    for offset, site in enumerate(sites):
        add_adsorbate(atoms, "H", 1.55 if site == "ontop" else 0.9, site, offset)
    atoms.info = {}
    return atoms


def as_json(atoms):
    stream = io.StringIO()
    write(stream, atoms, format="json")
    return stream.getvalue()


def node(number, reactants=H2, products=None, energy=-0.3, systems=None, **more):
    maps = {"reactants": reactants, "products": products or {"Hstar": 1}, "sites": {"H": "fcc"}}
    fields = {"id": str(number), "surfaceComposition": "Pt", "chemicalComposition": "Pt27"}
    fields |= {"facet": "111", "reactionEnergy": energy, "dftFunctional": "PBE"}
    links = [{"name": name} | link for name, link in (systems or {}).items()]
    return fields | {k: json.dumps(v) for k, v in maps.items()} | {"reactionSystems": links} | more


def page(*nodes):
    return {
        "data": {"reactions": {"totalCount": len(nodes), "edges": [{"node": n} for n in nodes]}}
    }


@pytest.fixture(scope="module")
def public(data, tmp_path_factory):
    store = catalode.open(tmp_path_factory.mktemp("hub") / "hub.duckdb")
    names = ["h.csv", *(f"{name}.db" for name in DATABASES), "AlonsoStrain2023_full_dataset.json"]
    summary = store.ingest("adsorption", *(data / "adsorption" / name for name in names))
    assert summary.accepted == summary.read == 8856 + 196 + 31 + 200
    return store


def test_h_csv_gives_one_training_row_for_each_structure(public, data):
    rows = pl.read_csv(data / "adsorption" / "h.csv").select(
        structure=pl.col("atoms_id").str.extract_all(r"\w{32}").list.get(3, null_on_oob=True),
        energy=pl.col("reaction_energy") / pl.col("products").str.extract(r"(\d)").cast(int),
    )
    energies = rows.drop_nulls().group_by("structure").first()
    assert energies.height == 7349
    # One calculation on YZn was uploaded under two identifiers, with the same energy to the bit.
    twin = pl.col("structure") == "a754f92084e4a63eaed13f5fdca52b2c"
    expected = energies.filter(pl.col("energy").abs() <= 2, ~twin).sort("structure")
    trained = public.sql(
        "SELECT calculation_id, delta_e_ev, delta_g_ev, overpotential_v FROM adsorption_rows "
        "WHERE excluded IS NULL AND reference = 'MamunHighT2019' ORDER BY 1"
    )
    assert trained["calculation_id"].equals(expected["structure"])
    assert (trained["delta_e_ev"] - expected["energy"]).abs().max() < 1e-9
    assert (trained["delta_g_ev"] - expected["energy"] - 0.24).abs().max() < 1e-9
    assert trained["overpotential_v"].equals(trained["delta_g_ev"].abs())


def test_every_reaction_is_accounted_for_and_no_functionals_mix(public):
    fates = public.sql(
        "SELECT reference, functional, excluded, len(record_ids) AS records FROM adsorption_rows"
    )
    assert fates["records"].sum() == 8856 + 196 + 31 + 200
    assert fates.filter(pl.col("excluded").is_null())["functional"].unique().to_list() == [
        "BEEF-vdW"
    ]
    assert "another functional (PBE)" in fates["excluded"]
    barrier = "SELECT kind, delta_e_ev FROM adsorption WHERE reference = ? AND reaction_id = '17'"
    assert public.sql(barrier, "PengRole2020").row(0) == ("barrier", None)


def test_database_energies_and_structures_agree_with_ase(public, data):
    path = data / "adsorption" / "PengRole2020.db"
    links = sqlite3.connect(f"file:{path}?immutable=1", uri=True)
    systems = {row.unique_id: row for row in ase.db.connect(path, use_lock_file=False).select()}
    records = public.sql(
        "SELECT reaction_id, delta_e_ev, s.geometry FROM adsorption JOIN structures s "
        "USING (structure_id) WHERE reference = 'PengRole2020' AND adsorbate = 'H'"
    )
    assert records.height == 15
    for number, energy, geometry in records.rows():
        query = "SELECT name, ase_id FROM reaction_system WHERE id = ?"
        linked = {name: systems[key] for name, key in links.execute(query, [int(number)])}
        total = linked["Hstar"].energy - linked["star"].energy - linked["H2gas"].energy / 2
        assert energy == pytest.approx(total, abs=1e-3)
        assert from_text(geometry).positions == pytest.approx(linked["Hstar"].positions, abs=1e-5)


def test_addresses_stay_in_the_kept_files(public, data, tmp_path):
    assert b"uploader@example.org" in (data / "adsorption" / "h.csv").read_bytes()
    public.snapshot("adsorption", tmp_path / "snapshot")
    public.export_structures(tmp_path / "structures", "FROM adsorption LIMIT 9000", "extxyz")
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        text = str(pl.read_parquet(path).rows()) if path.suffix == ".parquet" else path.read_text()
        assert "uploader" not in text, path
    for view in ("adsorption", "source_cells", "findings", "publications", "structures"):
        query = f"SELECT count(*) FROM {view} t WHERE contains(CAST(t AS VARCHAR), 'uploader')"
        assert public.sql(query).item() == 0, view


def test_an_address_in_a_shifted_row_or_under_another_header_is_not_shown(store, data, tmp_path):
    header, whole, short = (data / "adsorption" / "h.csv").read_text().splitlines()[:3]
    lines = [header.replace("username", "Sent by"), whole, short.replace(",BEEF-vdW", "")]
    (tmp_path / "h.csv").write_text("\n".join(lines))
    assert store.ingest("adsorption", tmp_path / "h.csv").accepted == 1
    for view in ("adsorption", "source_cells", "findings", "quarantine"):
        assert "uploader@" not in str(store.sql(f"FROM {view}").rows()), view


def test_what_each_reaction_is_taken_for(store):
    def geometry(*sites):
        text = as_json(slab(*sites))
        return {"Hstar": {"systems": {"Trajdata": text}}}

    corrected = {"Hstar": {"aseId": "c", "energyCorrection": 0.2}}
    cases = [
        (node(1), "adsorption", -0.3, -0.06, None),
        (node(2, {"star": 2, "H2gas": 1}, {"Hstar": 2}, -0.8), "adsorption", -0.4, -0.16, None),
        (
            node(3, {"star": 1, "H2gas": 4.5}, {"Hstar": 9}, -1.8),
            "co-adsorption",
            -0.2,
            0.04,
            "co-",
        ),
        (node(4, systems=geometry("fcc", "fcc")), "co-adsorption", -0.3, -0.06, "co-adsorption"),
        (
            node(5, {"star": 2, "H2Ogas": 1}, {"Hstar": 1, "OHstar": 1}),
            "co-adsorption",
            None,
            None,
            "co-",
        ),
        (node(6, {"Hstar": 2}, {"H2gas": 1, "star": 2}), "reaction", None, None, "not an"),
        (node(7, activationEnergy=0.7), "barrier", None, None, "a barrier"),
        (node(8, {"star": 1, "Hgas": 1}, energy=-1.9), "adsorption", -1.9, None, "not taken"),
        (node(9, energy=-0.1, systems=corrected), "adsorption", -0.3, -0.1, None),
        (node(10, energy=-2.5), "adsorption", -2.5, -2.26, "outside"),
        (node(11, coverages='{"H": 0.5}'), "adsorption", -0.3, -0.06, "coverage"),
        (node(12, coverages='{"H": 1}'), "adsorption", -0.3, -0.06, None),
        (node(13, {"star": 1, "O2gas": 0.5}, {"Ostar": 1}), "adsorption", -0.3, None, "another"),
    ]
    content = json.dumps(page(*(case[0] for case in cases), node(1))).encode()
    summary = store.ingest("adsorption", ("page.json", content))
    assert (summary.accepted, summary.skipped) == (13, 1)
    found = store.sql(
        "SELECT kind, a.delta_e_ev, a.delta_g_ev, excluded FROM adsorption a "
        "JOIN adsorption_filtered USING (record_id) ORDER BY source_row"
    )
    for (sent, *expected, reason), (*values, excluded) in zip(cases, found.rows(), strict=True):
        assert values == pytest.approx(expected), sent["id"]
        assert excluded.startswith(reason) if reason else excluded is None, sent["id"]


def test_free_energies_that_a_table_gives_win_over_the_constant(store):
    table = b"""surface,facet,site,adsorbate,dE (eV),dG (eV),dZPE (eV),TdS (eV)
Pt,111.0,fcc,H,-0.3,,,
Pt,111,hcp,H,-0.3,-0.01,,
Pt,(111),top,H*,-0.3,,0.07,-0.2
Pt,111,top,OH,0.5,,0.05,-0.3
Pt,111,fcc,OH,0.5,,,
"""
    store.ingest("adsorption", ("own.csv", table))
    found = store.sql("SELECT facet, delta_g_ev, delta_g_basis FROM adsorption ORDER BY source_row")
    assert set(found["facet"]) == {"111"}
    assert found["delta_g_ev"].to_list() == pytest.approx([-0.06, -0.01, -0.03, 0.85, None])
    assert found["delta_g_basis"].to_list() == [
        "constant",
        "given",
        "vibrations",
        "vibrations",
        None,
    ]


def test_each_kind_of_geometry_and_of_wrapping_is_read():
    atoms, cif = slab("fcc"), io.BytesIO()
    write(cif, atoms, format="cif")
    bare, fixed = atoms.copy(), json.dumps([atoms.constraints[0].todict()])
    bare.set_constraint()
    columns = {"numbers": atoms.numbers.tolist(), "positions": json.dumps(atoms.positions.tolist())}
    forms = [
        {"Trajdata": as_json(atoms)},
        {"InputFile": as_json(bare), "constraints": fixed},
        columns | {"cell": atoms.cell[:].tolist(), "pbc": 3, "constraints": fixed},
        {"Cifdata": cif.getvalue().decode()},
        {"InputFile": "Unsupported format. Should be one of json"},
    ]
    nodes = [node(i, systems={"Hstar": {"systems": form}}) for i, form in enumerate(forms)]
    lines = "\n".join(json.dumps(page(each)) for each in nodes)
    for text in (json.dumps(page(*nodes)), json.dumps(nodes), lines):
        for encoding in ("utf-8-sig", "utf-16"):
            ids = read_bytes("saved.json", text.encode(encoding)).frame["structure_id"].to_list()
            assert ids[0] == ids[1] == ids[2] != ids[3] is not None
            assert ids[4] is None


def test_catbench_shares_structures_and_counts_hydrogen_by_the_gas(store):
    def entry(energy, gas, *sites):
        raw = {"star": {"stoi": -1, "ref": "s"}, "H2gas": {"stoi": -gas, "ref": "g"}}
        adsorbed = {"stoi": 1, "atoms_json": as_json(slab(*sites))}
        return {"ref_ads_eng": energy, "raw": raw | {"Hstar": adsorbed}}

    document = {"_structures": {"s": as_json(slab()), "g": as_json(molecule("H2"))}}
    document |= {"Pt27_a": entry(-0.3, 0.5, "fcc"), "Pt27_a_1": entry(-0.3, 0.5, "fcc")}
    document |= {"Pt27_b": entry(-0.25, 0.5, "ontop"), "Pt27_c": entry(-0.5, 1, "hcp", "hcp")}
    store.ingest("adsorption", ("Some2020.json.gz", gzip.compress(json.dumps(document).encode())))
    assert store.sql("SELECT count(*) FROM structures").item() == 5
    found = store.sql(
        "SELECT site, delta_e_ev, len(record_ids), excluded, reference "
        "FROM adsorption_rows ORDER BY 1"
    )
    assert found.rows() == [
        ("hollow|Pt_Pt_Pt|FCC", -0.3, 2, None, "Some2020"),
        ("hollow|Pt_Pt_Pt|HCP", -0.25, 1, "co-adsorption", "Some2020"),
        ("top|Pt", -0.25, 1, None, "Some2020"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"errors": [{"message": "no such field"}], "data": null}', "error, not data: no such"),
        (b'{"reactions": {"edges": []}}', "holds no reactions"),
        (b'{"reactions": {"edges": [3]}}', "not shaped"),
        (b'{"a": {"ref_ads_eng": 1, "raw": {"star": {"ref": "x"}}}}', 'reaction "a"'),
        (b"SQLite format 3\x00 reaction_system", "cannot be read as a cathub database"),
    ],
)
def test_damaged_files_get_a_message(content, message):
    with pytest.raises(CatalodeError, match=message):
        read_bytes("file.json", content)


def test_catbenchs_raw_download_is_read(store, tmp_path):
    structures = {"Hstar": slab("fcc"), "star": slab(), "H2gas": molecule("H2", vacuum=6)}
    links = {name: {"systems": {"InputFile": as_json(it)}} for name, it in structures.items()}
    selected = ("id", "reactants", "products", "reactionEnergy", "reactionSystems")
    raw = {name: cell for name, cell in node(1, systems=links).items() if name in selected}
    path = tmp_path / "SomeStudy2024.json"
    path.write_text(json.dumps({"raw_reactions": [raw]}, indent=4))
    store.ingest("adsorption", path)
    found = store.sql("SELECT surface, adsorbate, site, delta_e_ev, reference FROM adsorption")
    assert found.rows() == [("Pt27", "H", "hollow|Pt_Pt_Pt|FCC", -0.3, "SomeStudy2024")]
    with pytest.raises(CatalodeError, match="holds no reactions"):
        read_bytes("empty.json", b'{"raw_reactions": []}')
