import json
import sys

import numpy as np
import polars as pl
import pytest
from ase.build import add_adsorbate, fcc111

import catalode
from catalode import CatalodeError
from catalode.ml import compare
from catalode.ml.graphs.fit import fit_network
from catalode.ml.graphs.graph import Graphs
from catalode.ml.graphs.settings import Settings

METALS = ["Cu", "Ag", "Au", "Ni", "Pd", "Pt"]


def small(name, epochs=1):
    return {"name": name, "parameters": {"epochs": epochs, "width": 16, "layers": 1}}


def atop(metal, height):
    atoms = fcc111(metal, (2, 2, 2), vacuum=8, periodic=True)
    add_adsorbate(atoms, "H", height, "ontop")
    return atoms


@pytest.fixture(scope="module")
def law():
    """Simulated energies that rise with the bond's length, and are lower in group 10."""
    heights = np.random.default_rng(0).uniform(1.3, 2.0, 72)
    structures = [atop(metal, h) for metal, h in zip(METALS * 12, heights, strict=True)]
    y = 2 * heights - np.tile([0, 0, 0, 1, 1, 1], 12)
    return Graphs.joined([Graphs.of(it) for it in structures]).merged(), y


@pytest.mark.parametrize("name", ["cgcnn", "ogcnn"])
def test_a_network_learns_a_known_law(law, name):
    (graphs, y), rows = law, np.arange(72)
    predict = fit_network(graphs, y, rows // 3, Settings.asked_by(small(name, 15)), 0, rows[:60])
    assert abs(predict(rows[60:]) - y[60:]).mean() < 0.15 * y.std()


def test_a_fit_rests_on_its_seed_and_its_training_rows_alone(law):
    (graphs, y), rows = law, np.arange(72)

    def predictions(y, seed):
        settings = Settings.asked_by(small("ogcnn", 2))
        return fit_network(graphs, y, rows // 3, settings, seed, rows[:60])(rows[60:]).tolist()

    assert predictions(y, 0) == predictions(np.where(rows < 60, y, 99), 0) != predictions(y, 1)


@pytest.fixture(scope="module")
def surfaces(tmp_path_factory):
    """Twelve simulated records with a structure, and twelve with labels alone."""
    folder = tmp_path_factory.mktemp("surfaces")
    (folder / "runs").mkdir()
    cases = [(metal, height) for metal in METALS for height in (1.5, 1.7)]
    for i, case in enumerate(cases):
        atop(*case).write(folder / f"runs/{i}.traj")
    energies = pl.DataFrame({"dE (eV)": np.linspace(-0.6, 0.5, 12).round(2), "functional": "PBE"})
    files = pl.Series("file", [f"{i}.traj" for i in range(12)])
    energies.with_columns(files, adsorbate=pl.lit("H")).write_csv(folder / "runs/energies.csv")
    labels = {"surface": [f"{metal}3Ir" for metal, _ in cases], "site": ["top|B", "fcc"] * 6}
    store = catalode.open(folder / "store.duckdb")
    store.ingest("adsorption", folder / "runs")
    store.ingest("adsorption", pl.DataFrame(labels | {"facet": "111"}).hstack(energies))
    store.snapshot("adsorption", folder / "snapshot")
    return store


@pytest.fixture
def store(surfaces):
    return surfaces


def test_compare_reads_stored_structures_or_else_labels_and_says_which(store, capsys):
    models = {"graph": small("CGCNN"), "tree": "decision_tree"}
    ranking = store.compare(store.path.parent / "snapshot", models, split="site_type")
    seconds = dict(ranking["model", "seconds"].rows())
    assert seconds["graph"] > 0 < seconds["tree"] and ranking["mae"].is_finite().all()
    said = capsys.readouterr().err
    assert "12 relaxed and 12 idealised" in said and "only after the DFT run" in said


def test_the_command_takes_networks_by_name(cli, monkeypatch):
    monkeypatch.setattr(Settings, "steps", lambda self, rows: 1)
    options = ["--models", "cgcnn,ogcnn,ridge", "--split", "site_type", "--json"]
    ranking = json.loads(cli("compare", "adsorption", *options).stdout)
    assert {it["model"] for it in ranking if it["seconds"]} == {"cgcnn", "ogcnn", "ridge"}


def test_a_snapshot_away_from_its_store_is_refused_and_not_idealised(store, tmp_path):
    with pytest.raises(CatalodeError, match=r"12 of the structures .* give --db"):
        catalode.open(tmp_path / "other.duckdb").compare(store.path.parent / "snapshot", "cgcnn")


def test_what_a_network_cannot_do_is_refused_with_the_remedy(store, dataset, monkeypatch):
    with pytest.raises(CatalodeError, match="catalode compare TASK --model cgcnn"):
        store.train(store.path.parent / "snapshot", model="cgcnn")
    with pytest.raises(CatalodeError, match="this task's rows name none"):
        compare(dataset, "ogcnn")
    with pytest.raises(CatalodeError, match="takes only a name and"):
        compare(dataset, {"name": "ogcnn", "features": ["loading"]})
    with pytest.raises(CatalodeError, match="epochs"):
        compare(dataset, small("ogcnn", 0))
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(CatalodeError, match=r'pip install ".\[graphs\]"'):
        compare(dataset, "cgcnn")
