import json
from pathlib import Path

import polars as pl
import pytest
from pytest import approx

import catalode
from catalode.demo.simulated_coatings import simulate
from catalode.ml.two_stage.columns import StageColumns
from catalode.ml.two_stage.nested import compare_strategies

QUICK = {"linear": {}}
FIELDS = [
    "sample",
    "reference",
    "roughness_nm",
    "thickness_nm",
    "no_conversion_pct",
    "no2_selectivity_pct",
]


@pytest.fixture(scope="module")
def coatings(tmp_path_factory):
    """Every fourth simulated sample. Some have no thickness."""
    store = catalode.open(tmp_path_factory.mktemp("coatings") / "store.duckdb")
    store.ingest("nox_coatings", simulate()[1::4].select(FIELDS))
    return store


def test_a_held_out_samples_properties_reach_only_strategies_that_need_measurements(coatings):
    snapshot, records = coatings.snapshot("nox_coatings"), coatings.sql("FROM nox_coatings")
    held = records["record_id"][0]
    spoilt = records.with_columns(
        pl.when(pl.col("record_id") == held).then(9 * pl.col(name)).otherwise(name).alias(name)
        for name in ("roughness_nm", "thickness_nm")
    )
    before, after = (
        compare_strategies(StageColumns.of(snapshot, each), grids=QUICK).predictions
        for each in (records, spoilt)
    )
    moved = before.filter(before["prediction"] != after["prediction"])
    assert set(moved.filter(record_id=held)["strategy"]) == {
        "properties_only",
        "both",
        "high_property_prior",
    }
    assert "property_prior" in moved["strategy"]  # Where the sample trains, its properties count.
    assert before["fold"].n_unique() == 14
    assert records["thickness_nm"].has_nulls()
    assert set(before["strategy"].value_counts()["count"]) == {14}


def test_command_writes_scores_shap_and_new_recipes(coatings, cli, tmp_path):
    planned, out = tmp_path / "planned.csv", tmp_path / "out"
    planned.write_text("sample\nTiEt_430_210_1\nTiEt_600_160_3\n")
    targets = ["--target", "no_conversion_pct", "--target", "no2_selectivity_pct"]
    options = ["--learner", "linear", "--folds", "grouped", "--out", out, "--predict", planned]
    printed = cli("--db", coatings.path, "two-stage", "nox_coatings", *targets, *options, "--json")
    result = json.loads(printed.stdout)
    assert (result["simulated"], len(result["scores"])) == (True, 14)

    shap = pl.read_csv(out / "shap_no_conversion_pct.csv")
    assert any("roughness_nm" in name for name in shap.columns) and "shap: precursor" in shap
    total = shap.select(pl.sum_horizontal("base", "^shap: .*$")).to_series()
    assert total.to_numpy() == approx(shap["prediction"].to_numpy())
    cool, hot = pl.read_csv(out / "new_recipes.csv")["predicted_roughness_nm"]
    assert 0 <= cool < hot


def test_requests_that_cannot_be_met(coatings, store):
    with pytest.raises(catalode.CatalodeError, match="modified_property_prior"):
        coatings.two_stage("nox_coatings", strategies=["modified_prior"])
    store.ingest("nox_coatings", simulate().select("sample", "no_conversion_pct"))
    with pytest.raises(catalode.CatalodeError, match='role is "property"'):
        store.two_stage("nox_coatings")


def test_methanol_by_paper_with_surface_area_as_the_property(store, data):
    store.add_collection(Path(__file__).parents[3] / "examples/methanol")
    store.ingest("methanol", data / "other/Curated data_1234 datapoints.xlsx")
    comparison = store.two_stage(
        "methanol", grids={"xgboost": {"n_estimators": [3], "max_depth": [3]}}
    )
    assert comparison.study.properties == ["sbet_m2_g"]
    assert comparison.predictions.n_unique(["group", "fold"]) == comparison.predictions.n_unique(
        "group"
    )
    assert comparison.scores["strategy"].to_list()[6:] == ["training_mean"]
