import json
import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import catalode
from catalode.ml import fit
from catalode.ml.explain.explainer import Explainer
from catalode.ml.explain.response import response
from catalode.report.plots import explanation
from catalode.report.plots.response import responses


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The folder of a model of simulated alloys, whose pressure falls with their zirconium."""
    folder = tmp_path_factory.mktemp("explained")
    guests, shares = ["Mn", "Cr", "V", "Ni", "Co"] * 8, np.linspace(0.05, 0.95, 40)
    formulas = [f"Ti{1 - x:.3f}Zr{x:.3f}Fe{guest}" for guest, x in zip(guests, shares, strict=True)]
    rows = pl.DataFrame({"formula": formulas, "enthalpy_kj_mol": 20 + 25 * shares})
    store = catalode.open(folder / "store.duckdb")
    store.ingest("hydrides", rows.with_columns(entropy_j_mol_k=110))
    store.train("hydrides", folder / "model", {"name": "ridge", "descriptors": ["fractions"]})
    return folder / "model"


def test_explain_needs_no_store_and_writes_values_that_add_up(cli, store, model, tmp_path):
    result = cli("explain", model, "--out", tmp_path / "out", "--json")
    assert not store.path.exists()
    leaders = {it["term"]: it["direction"] for it in json.loads(result.stdout)["importance"][:2]}
    assert leaders == pytest.approx({"composition: Ti": 1, "composition: Zr": -1})
    table = pl.read_csv(tmp_path / "out/shap_values.csv")
    total = table.select(pl.sum_horizontal("base", "^shap: .*$")).to_series()
    assert (table.height, total.to_list()) == (40, pytest.approx(table["prediction"].to_list()))
    plots = {"beeswarm", "dependence", "interactions", "response", "waterfall_highest"}
    assert plots <= {path.stem for path in (tmp_path / "out").glob("*.png")}
    assert (tmp_path / "out/method.txt").read_text() == "The SHAP values of ridge are exact.\n"


def test_explain_says_which_members_are_sampled(cli, store, model, tmp_path):
    blend = {"name": "blend", "members": ["ridge", "knn"], "descriptors": ["fractions"]}
    store.train(model, tmp_path / "blend", blend)
    said = cli("explain", tmp_path / "blend", "--sample", 3).stdout
    assert "of knn are sampled" in said and "Those of ridge are exact" in said
    found = json.loads(cli("explain", tmp_path / "blend", "--sample", 3, "--json").stdout)
    assert (found["exact"], found["sampled"]) == (["ridge"], ["knn"])


def test_a_files_rows_get_predicts_values_and_bad_rows_are_named(store, model, tmp_path, capsys):
    file = tmp_path / "alloys.csv"
    file.write_text("formula\nTi0.5Zr0.5FeMn\nXx3\nLaNi5\n")
    table = store.explain(model, file).to_frame()
    assert "Row 3" in capsys.readouterr().err
    assert table.select("source_row", "in_domain").rows() == [(2, True), (4, False)]
    expected = store.predict(model, file)["prediction"].drop_nulls().to_list()
    assert table["prediction"].to_list() == pytest.approx(expected)


def test_mistakes_are_refused_before_anything_is_written(cli, model, tmp_path):
    out = ["--out", tmp_path / "out"]
    assert (
        "Did you mean"
        in cli("explain", model, *out, "--feature", "composition: Z", ok=False).output
    )
    assert (
        "no training record 999" in cli("explain", model, *out, "--waterfall", 999, ok=False).output
    )
    assert "no feature" in cli("features", "ablate", model, *out, "--feature", "q", ok=False).output
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "command",
    [
        "features rank",
        "features ablate --feature Ti",
        "features reduce --method pca --components 2",
        "study learning --size 10 --size 30",
        "study clusters",
        "study errors",
        "study scramble --repeats 1",
        "study seeds",
    ],
)
def test_each_study_prints_and_writes_one_table(cli, model, tmp_path, command):
    words = command.split()
    result = json.loads(cli(*words, model, "--out", tmp_path / "out", "--json").stdout)
    written = pl.read_csv(tmp_path / "out" / f"{words[1]}.csv")
    assert written.shape == pl.DataFrame(result["table"]).shape
    assert (tmp_path / "out" / f"{words[1]}.png").read_bytes().startswith(b"\x89PNG")


def test_a_selection_gives_a_recipe_to_train(cli, store, model, tmp_path):
    cli("features", "select", model, "--method", "l1", "--keep", 1, "--out", tmp_path / "out")
    trained = store.train(model, model=tmp_path / "out/recipe.toml")
    assert trained.recipe.name == "ridge"
    assert store.explain(trained).names in (["composition: Ti"], ["composition: Zr"])


def test_plots_take_categories_gaps_and_dollar_signs(mixed):
    explainer = Explainer(fit(mixed, "ridge"), mixed)
    found = explainer.explain()
    figures = [
        explanation.dependence(found, ["heat", "support"]),
        responses([response(explainer, "support"), response(explainer, "heat", "support")]),
    ]
    for figure in figures:
        figure.draw_without_rendering()
    assert figures[0].axes[0].get_xlabel() == "heat (°C)"
    assert r"\$silica\$" in [it.get_text() for it in figures[1].axes[0].get_xticklabels()]
    bars = explanation.waterfall(found, 0).axes[0].patches
    assert bars[0].get_x() + bars[0].get_width() == pytest.approx(found.prediction[0])


def test_the_hydride_papers_findings_hold(data, tmp_path):
    script = runpy.run_path(str(Path(__file__).parents[3] / "examples/hydrides_paper.py"))
    script["main"](["--quick", "--out", str(tmp_path / "out")])
    tables = {path.stem: pl.read_csv(path) for path in (tmp_path / "out").glob("*.csv")}
    small, large = tables["more_data"].filter(model="gradient_boosting")["mae"]
    assert large < small
    assert "mean GSvolume_pa" in tables["shap"]["term"][0]
    classes = tables["classes"]
    assert classes["mae"].dot(classes["rows"]) / classes["rows"].sum() > large
    curves = tables["tife_gradient_boosting"]
    assert curves["Ni for Fe"][-1] < curves["Ni for Fe"][0] < curves["V for Ti"][-1]
