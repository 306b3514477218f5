"""From a file to a model through the command line alone."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def runs(tmp_path):
    random = np.random.default_rng(0)
    temperature, loading = random.uniform(200, 400, 120), random.uniform(1, 10, 120)
    rate = temperature / 20 + loading + random.normal(0, 0.2, 120)
    columns = {
        "Run": range(1, 121),
        "Support": random.choice(["CeO2", "TiO2"], 120),
        "Ni loading (wt%)": loading,
        "T (°C)": temperature,
        "Yield (%)": rate * 2,
        "Rate (mmol/g/h)": rate,
    }
    pl.DataFrame(columns).write_csv(tmp_path / "runs.csv")
    return tmp_path / "runs.csv"


def test_a_tidy_table_needs_no_editing(cli, runs, tmp_path):
    assert (
        "it follows the target too closely"
        in cli("collection", "new", "lab", "--from", runs).stdout
    )
    assert json.loads(cli("ingest", "lab", runs, "--json").stdout)["accepted"] == 120
    trained = cli("train", "lab", "--out", tmp_path / "model", "--model", "ridge", "--json")
    assert json.loads(trained.stdout)["scores"]["grouped"]["r2"] > 0.9
    (tmp_path / "new.csv").write_text("support;NI LOADING (wt%);T (K)\nCeO2;5;573.15\n")
    cli("predict", tmp_path / "model", tmp_path / "new.csv", "--out", tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv")["prediction"][0] == pytest.approx(20, abs=1)


def test_a_dry_run_writes_a_draft_that_can_be_added(cli, store, runs, tmp_path):
    cli("collection", "new", "lab", "--from", runs, "--dry-run", "--out", tmp_path / "lab")
    assert not store.path.exists()
    cli("collection", "add", tmp_path / "lab")
    assert "already has lab" in cli("collection", "new", "lab", "--from", runs, ok=False).output


def test_an_exported_definition_is_edited_and_updated(cli, store, runs, tmp_path):
    store.new_collection("lab", runs)
    store.ingest("lab", runs)
    cli("collection", "export", "lab", "--out", tmp_path / "lab")
    with (tmp_path / "lab" / "collection.toml").open("a") as file:
        file.write('\n[fields.operator]\ntype = "text"\n')
    cli("collection", "update", tmp_path / "lab", "--dry-run")
    assert "operator" not in cli("collection", "show", "lab").stdout
    cli("collection", "update", tmp_path / "lab", "--why", "Who ran it")
    assert "operator" in cli("collection", "show", "lab").stdout
    listed = json.loads(cli("collection", "list", "--format", "json").stdout)
    records = {row["collection"]: row["records"] for row in listed}
    assert (records["lab"], records["hydrides"]) == (120, None)


def test_looking_creates_no_store(cli, store, tmp_path):
    cli("collection", "list")
    assert "enthalpy_kj_mol" in cli("collection", "show", "hydrides").stdout
    cli("template", "hydrides", "--out", tmp_path / "sheet.xlsx")
    assert not store.path.exists()


def test_bibtex_goes_into_publications(store, tmp_path):
    (tmp_path / "refs.bib").write_text(
        r"""@string{jc = "J. Catal."}
@article{mu20, author={M{\"u}ller, A. and Lee, B.}, title={{TiO}\textsubscript{2} \& more},
  journal=jc, year=2020, month=June, pages={1--9}, doi={10.1000/A\_b}}
@article{broken, title={x}
@online{old, title="RETRACTED: y", date={2019-03-01}, url={https://doi.org/10.1000/c}}
@book{no_doi, title={z}}
"""
    )
    summary = store.ingest("publications", tmp_path / "refs.bib")
    assert (summary.read, summary.accepted, summary.quarantined, summary.skipped) == (4, 3, 0, 1)
    columns = "source_row, doi, title, authors, year, journal, pages, retracted"
    assert store.sql(f"SELECT {columns} FROM publications ORDER BY 1").rows() == [
        (2, "10.1000/a_b", "TiO₂ & more", "Müller, A. and Lee, B.", 2020, "J. Catal.", "1–9", None),
        (5, "10.1000/c", "RETRACTED: y", None, 2019, None, None, True),
        (6, None, "z", None, None, None, None, None),
    ]


@pytest.mark.parametrize(
    ("name", "file", "rows", "groups"),
    [
        ("wgs", "WGS.xlsx", 4360, 84),
        ("methanol", "Curated data_1234 datapoints.xlsx", 1234, 109),
        ("rwgs", "20220318_rwgs_250_dataset.xlsx", 298, 257),
    ],
)
def test_each_example_gives_a_snapshot_with_every_feature_filled(
    cli, store, data, name, file, rows, groups
):
    cli("collection", "add", EXAMPLES / name)
    cli("ingest", name, data / "other" / file)
    snapshot = store.snapshot(name)
    assert (snapshot.rows.height, snapshot.rows["group"].n_unique()) == (rows, groups)
    assert all(snapshot.rows[feature.name].count() for feature in snapshot.task.features)
