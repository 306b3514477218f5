import numpy as np
import polars as pl
import pytest
from ase.build import add_adsorbate, bulk, fcc111
from ase.io import write

import catalode
from catalode.demo.adsorption import _BINDING, simulate
from catalode.errors import CatalodeError
from catalode.ml.learners import Sample
from catalode.ml.learners.networks import robust_network


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A store of simulated sites and relaxed structures, and a model of each."""
    folder = tmp_path_factory.mktemp("screening")
    (folder / "lab").mkdir()
    for metal in ("Ag", "Cu", "Ni", "Pd", "Pt"):
        for site, height in (("ontop", 1.55), ("bridge", 1.1), ("fcc", 0.9), ("hcp", 0.9)):
            atoms = fcc111(metal, (2, 2, 3), vacuum=7)
            add_adsorbate(atoms, "H", height, site)
            atoms.info = {"delta_e_ev": _BINDING[metal] + height - 0.9}
            write(folder / "lab" / f"{metal}_{site}.xyz", atoms)
    store = catalode.open(folder / "store.duckdb")
    store.ingest("adsorption", simulate(), folder / "lab")
    store.train("adsorption", folder / "model", "ridge")
    store.train("adsorption_relaxed_ten", folder / "relaxed", "ridge")
    return folder


def test_surfaces_are_ranked_by_their_most_stable_site(store, folder):
    ranked = store.screen_surfaces(folder / "model", exclude=["Pt", "Zn"])
    assert ranked.height == 8 + 3 * 28
    assert ranked["sites"].sum() == 8 * 4 + 28 * (9 + 9 + 10)
    assert not ranked["surface"].str.contains("Pt|Zn").any()
    assert ranked.filter("in_domain")["overpotential_v"].is_sorted()
    assert ranked.select(pl.col("prediction").is_between("lower", "upper").all()).item()
    found = ranked.rows_by_key("surface", named=True, unique=True)
    assert found["Ag3W"]["site"].startswith("top|B")
    assert found["AgW"]["site"].startswith("bridge|B_B")
    truth = _BINDING["W"] + 0.5 + 0.24
    assert found["Ag3W"]["prediction"] == pytest.approx(truth, abs=0.06)


def test_a_measured_value_comes_with_its_site(store, cli, folder):
    ranked = store.screen_surfaces(folder / "model").drop_nulls("measured")
    stored = simulate().sort("delta_e_ev", "site").unique("surface", keep="first")
    both = ranked.join(stored, "surface", suffix="_stored")
    assert both.height == stored.height and (both["site"] != both["measured_site"]).any()
    assert (both["measured"] - both["delta_e_ev"] - 0.24).abs().max() < 1e-9
    assert both["measured_site"].equals(both["site_stored"])
    assert "measured_site" in cli("surfaces", "screen", folder / "model", "Pt3Ni").stdout


def test_the_command_writes_a_table_a_volcano_and_dft_inputs(cli, folder, tmp_path):
    write(tmp_path / "NaCl.cif", bulk("NaCl", "rocksalt", 5.6))
    outputs = [
        "--out",
        tmp_path / "s.csv",
        "--plot",
        tmp_path / "v.png",
        "--export",
        tmp_path / "dft",
    ]
    choice = [tmp_path / "NaCl.cif", "--elements", "Ni,Cu", "--top", 2, "--sites", 2]
    cli("surfaces", "screen", folder / "model", *choice, *outputs)
    ranked = pl.read_csv(tmp_path / "s.csv", infer_schema_length=None)
    assert ranked["in_domain"].to_list() == [True] * 5 + [False] * (ranked.height - 5)
    assert "unseen element" in ranked["domain_reason"][-1]
    assert (tmp_path / "v.png").stat().st_size > 10_000
    runs = pl.read_csv(tmp_path / "dft" / "runs.csv").drop_nulls("start_site")
    assert (
        runs.select("surface", "start_site")[::2].rows()
        == ranked.select("surface", "site")[:2].rows()
    )
    assert len(list(tmp_path.glob("dft/**/POSCAR"))) == 1 + 2 * 3


def test_every_way_to_name_a_site_gives_one_prediction(store, folder, tmp_path):
    names = [
        ("Pt3Ni", "hollow|A_A_B|FCC"),
        ("NiPt3", "hollow|Ni_Pt_Pt|FCC"),
        ("Pt3Ni-fcc", "fccAAB"),
    ]
    table = pl.DataFrame(names, ["surface", "site"], orient="row").with_columns(facet=111)
    predictions = store.predict(folder / "model", table)["prediction"].to_list()
    store.sites("Pt3Ni", export=tmp_path)
    built = tmp_path / "001_Pt3Ni_111" / "hollow-A_A_B-FCC" / "POSCAR"
    predictions += store.predict(folder / "model", built)["prediction"].to_list()
    assert predictions == pytest.approx([predictions[0]] * 4)


def test_a_table_like_h_csv_is_predicted_without_its_addresses(store, folder, data, tmp_path):
    lines = (data / "adsorption" / "h.csv").read_text().splitlines(keepends=True)
    (tmp_path / "h.csv").write_text("".join(lines[:30]))
    store.predict(folder / "model", tmp_path / "h.csv", tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv")["prediction"].count() == 29
    assert "@" not in (tmp_path / "out.csv").read_text()


def test_rows_that_the_model_cannot_speak_of_get_no_prediction(store, folder):
    rows = [("Pt", "fcc", "H"), ("Pt", "fcc", "O"), ("Pt", "top|B", "H"), ("MoS2", "top", "H")]
    table = pl.DataFrame(rows, ["surface", "site", "adsorbate"], orient="row").with_columns(
        facet=111
    )
    found = store.predict(folder / "model", table)
    assert found["prediction"].is_null().to_list() == [False, True, True, True]


def test_a_model_of_relaxed_geometry_refuses_idealised(store, folder, tmp_path):
    assert store.predict(folder / "relaxed", folder / "lab")["prediction"].count() == 20
    store.sites("Pt", export=tmp_path)
    with pytest.raises(CatalodeError, match="idealised"):
        store.predict(folder / "relaxed", tmp_path)
    with pytest.raises(CatalodeError, match="idealised"):
        store.screen_surfaces(folder / "relaxed")


def test_the_network_is_not_bent_by_wrong_labels():
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 3))
    truth = np.sin(x[:, 0]) + x[:, 1] / 2
    y = truth + 3 * (random.random(600) < 0.1)
    network = robust_network(Sample(x, y, np.arange(600), np.zeros(3), 0), (32, 32))
    assert np.abs(network.predict(x) - truth).mean() < 0.08
