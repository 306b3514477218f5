import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from catalode import CatalodeError
from catalode.ml import Model, fit, magpie, train
from catalode.ml.explain.explainer import Explainer
from catalode.ml.prediction import assess
from catalode.schema.collection import Collection


@pytest.fixture
def folder(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def test_the_domain_names_what_is_new_and_the_interval_widens(model):
    known = model.data.features.drop_nulls()[0]
    changes = {
        None: {},
        "unseen element Mg": {"composition": "Mg0.5Ni0.5"},
        'unseen support "ceria"': {"support": "ceria"},
        "unseen ingredient Cs": {"promoters": "Cs=0.5"},
        "K in promoters is outside": {"promoters": "K=3"},
        "temperature_c is outside the trained range": {"temperature_c": 900.0},
        "temperature_c is missing": {"temperature_c": None},
    }
    rows = pl.DataFrame([known.row(0, named=True) | change for change in changes.values()])
    assessed = assess(model, rows)
    assert assessed["in_domain"].to_list() == [True] + [False] * 6
    for expected, reason in list(zip(changes, assessed["domain_reason"], strict=True))[1:]:
        assert expected in reason
    widths = assessed["upper"] - assessed["lower"]
    assert widths[5] > 1.3 * widths[0]
    twin = model.snapshot.rows.filter(temperature_c=known["temperature_c"][0])
    assert assessed["nearest_records"][0].startswith(f"{twin['record_id'][0]} |")
    assert assessed["nearest_papers"][0].startswith(twin["reference"][0])


def test_a_rows_verdict_does_not_depend_on_its_neighbours_in_the_file(model):
    rows = model.data.features.drop_nulls()[[0, 0, 0]].with_columns(
        promoters=pl.Series(["none", "K=0.5", "K=0.5"]),
        temperature_c=pl.Series([300.0, 300.0, -np.inf]),
    )
    together = assess(model, rows)["domain_reason"].to_list()
    assert together == [assess(model, rows[i])["domain_reason"][0] for i in range(3)]
    assert "K in promoters is outside" in together[0] and "temperature_c is missing" in together[2]


def test_a_gap_between_known_rows_is_out_of_domain(store_of, runs):
    tied = runs().with_columns(loading=pl.col("temperature_c") / 100)
    model = store_of(tied).train("simple")
    rows = pl.DataFrame({"support": "silica", "loading": [2.2, 3.8], "temperature_c": 220.0})
    assert assess(model, rows)["domain_reason"].to_list() == [None, "far from every training row"]


def test_intervals_cover_new_papers(model, runs):
    new = runs(600, seed=1)
    predicted = model.predict(new.drop("rate"))
    assert 0.84 < new["rate"].is_between(predicted["lower"], predicted["upper"]).mean() < 0.97


def test_predict_keeps_every_row_and_column_with_no_store(cli, store, folder, tmp_path):
    (tmp_path / "new.csv").write_text(
        "formula,support,promoters,reduced,loading,temperature_c (K),prediction\n"
        "Ni0.5Fe0.5,silica,K=0.5,yes,3,573.15,mine\n"
        "Qq2,silica,K=0.5,yes,3,573.15,\n"
        "FeNi,silica,K=0.5,yes,3,warm,\n"
        "FeNi,silica,K=0.5,yes,,573.15,\n".replace("temperature_c", "temperature")
    )
    cli("predict", folder, tmp_path / "new.csv", "--out", tmp_path / "out.csv")
    out = pl.read_csv(tmp_path / "out.csv")
    assert out["formula"].to_list() == ["Ni0.5Fe0.5", "Qq2", "FeNi", "FeNi"]
    assert out["input_prediction"][0] == "mine"
    assert out["prediction"].is_null().to_list() == [False, True, True, False]
    assert out["prediction"][0] == pytest.approx(2 + 2 + 0.5 + 1 + 0.9 + 15, abs=0.3)
    assert "warm" in out["domain_reason"][2] and not store.path.exists()


def test_predict_fails_if_no_row_can_be_predicted(store, model, runs):
    with pytest.raises(CatalodeError, match=r"No row could be predicted.*Qq2"):
        store.predict(model, runs(2).with_columns(formula=pl.lit("Qq2")))


def test_a_loaded_model_is_the_same_and_needs_no_library_that_fits(model, folder):
    assert assess(Model.load(folder), model.data.features).equals(
        assess(model, model.data.features)
    )
    assert model.snapshot.id in (folder / "card.md").read_text()
    script = (
        "import sys; from catalode.ml import Model; m = Model.load(sys.argv[1]);"
        "m.predict(m.snapshot.inputs.head(3)); str(m);"
        "print({'sklearn', 'scipy', 'numba', 'lightgbm', 'xgboost', 'optuna'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True) == "set()\n"


@pytest.mark.parametrize("damage", ["cut short", "pickled", "other numbers"])
def test_an_unusable_fitted_part_is_refitted_with_a_notice(model, folder, damage, capsys):
    path = folder / "fitted.npz"
    with np.load(path) as stored:
        arrays = dict(stored)
    if damage == "cut short":
        path.write_bytes(path.read_bytes()[:200])
    else:
        other = np.array([{}], object) if damage == "pickled" else arrays["a3"] * 2
        np.savez(path, **arrays | {"a3": other})
    features = model.data.features
    np.testing.assert_allclose(
        Model.load(folder).predictor.estimate(features), model.predictor.estimate(features)
    )
    assert "refitted from the snapshot" in capsys.readouterr().err


def test_a_newer_or_partial_folder_is_refused(folder):
    (folder / "scores.json").unlink()
    with pytest.raises(CatalodeError, match="not a whole model"):
        Model.load(folder)
    (folder / "model.json").write_text('{"format": 99}')
    with pytest.raises(CatalodeError, match="newer Catalode"):
        Model.load(folder)


@pytest.mark.parametrize("name", ["recipe.toml", "scores.json", "snapshot/manifest.json"])
def test_an_edited_folder_is_refused(folder, name):
    (folder / name).write_text((folder / name).read_text().replace("e", "a", 1))
    with pytest.raises(CatalodeError, match="changed since the model was trained"):
        Model.load(folder)


def test_a_recipe_that_the_rows_chose_says_that_its_scores_are_too_good(cli, filled, tmp_path):
    rows, recipe = tmp_path / "rows", tmp_path / "two/recipe.toml"
    filled.snapshot("simple", out=rows)
    cli("features", "select", rows, "--method", "l1", "--keep", 2, "--out", recipe.parent)
    assert "too good" in cli("train", rows, "--model", recipe, "--out", tmp_path / "m").stderr
    assert "too good" in (tmp_path / "m/card.md").read_text()
    assert "too good" in cli("compare", rows, "--model", f"{recipe},knn").stderr

    searched = filled.train(rows, model="knn", budget=0.1)
    assert searched.recipe.chosen_by and not searched.caveats
    assert "--budget" in filled.train(rows, model=searched.recipe).caveats[0]


def test_a_tiny_table_of_one_paper_with_idle_features_says_what_its_scores_are(
    store_of, runs, tmp_path
):
    few = runs(5).with_columns(loading=pl.lit(None, pl.Float64), support=pl.lit("silica"))
    store_of(few).train("simple", tmp_path / "m", "blend")
    model = Model.load(tmp_path / "m")
    assert "only 5 groups" in model.caveats[-1] and "nothing of another reference" in str(model)
    predicted = model.predict(runs(4, seed=1))
    assert (predicted["lower"] < predicted["upper"]).all() and not predicted["in_domain"].any()


def test_train_takes_a_snapshot_and_further_folds(cli, filled, tmp_path):
    filled.snapshot("simple", out=tmp_path / "rows")
    more = "--repeats", 2, "--leave-out", "support", "--json"
    scores = json.loads(cli("train", tmp_path / "rows", "--out", tmp_path / "m", *more).stdout)[
        "scores"
    ]
    assert {"mae", "rmse", "r2"} <= scores["random"].keys() & scores["grouped"].keys()
    assert len(set(scores["repeated"]["grouped"]["maes"])) == 2
    classes = scores["left_out"]["support"]["classes"]
    assert [it["fold"] for it in classes] == ["alumina", "silica"]
    assert all(it["mae"] > scores["grouped"]["mae"] for it in classes)
    assert "baseline" in cli("compare", tmp_path / "m", "--model", "linear,knn").stdout


def test_a_folds_file_sets_the_rows_and_the_folds(filled, tmp_path):
    rows = np.arange(10, 70)
    folds = pl.DataFrame({"source_row": rows, "random": rows % 3, "grouped": rows // 40})
    folds.write_csv(tmp_path / "folds.csv")
    kept = filled.train("simple", folds=tmp_path / "folds.csv").out_of_fold
    assert sorted(kept["source_row"]) == rows.tolist() and kept["baseline"].n_unique() == 2


def test_a_conversion_and_its_interval_stay_within_0_and_100(cli, tmp_path):
    random = np.random.default_rng(0)
    heat = random.choice(np.arange(150, 450, 50), 60)
    conversion = (0.42 * (heat - 150) + random.normal(0, 12, 60)).clip(0, 100).round(1)
    table = {"Paper": [f"P{n // 6}" for n in range(60)], "Temperature (°C)": heat}
    pl.DataFrame(table | {"Conversion (%)": conversion}).write_csv(tmp_path / "runs.csv")
    cli("collection", "new", "t", "--from", tmp_path / "runs.csv")
    cli("ingest", "t", tmp_path / "runs.csv")
    cli("train", "t", "--model", "ridge", "--out", tmp_path / "m")
    predicted = Model.load(tmp_path / "m").predict(pl.DataFrame({"Temperature (°C)": [150, 400]}))
    assert (predicted["lower"][0], predicted["upper"][1]) == (0, 100)


@pytest.mark.parametrize("fitted_part", ["kept", "lost"])
def test_a_model_trained_on_guessed_miedema_values_goes_on_using_them(
    store_of, runs, tmp_path, fitted_part
):
    oxides = runs(30).with_columns(pl.col("formula") + pl.Series(["O", ""] * 15))
    recipe = {"name": "ridge", "descriptors": ["miedema", "sites"]}
    model = store_of(oxides).train("runs", model=recipe)
    guessed = fit(replace(model.data, guessed=True), recipe)
    replace(model, predictor=guessed).save(tmp_path / "m")
    manifest = json.loads((tmp_path / "m/model.json").read_text())
    del manifest["guessed"]
    (tmp_path / "m/model.json").write_text(json.dumps(manifest))
    if fitted_part == "lost":
        (tmp_path / "m/fitted.npz").unlink()
    features = model.data.features
    found = Model.load(tmp_path / "m").predictor.estimate(features)
    assert found == pytest.approx(guessed.estimate(features))
    assert found != pytest.approx(model.predictor.estimate(features))


def test_training_from_a_models_folder_keeps_its_recipe(cli, filled, tmp_path):
    first = filled.train("runs", tmp_path / "m", {"name": "knn", "parameters": {"n_neighbors": 2}})
    cli("train", tmp_path / "m", "--out", tmp_path / "again")
    assert Model.load(tmp_path / "again").recipe == first.recipe


def test_no_result_replaces_what_its_command_reads(cli, folder, runs, tmp_path):
    table = tmp_path / "p.csv"
    runs(3).write_csv(table)
    cli("predict", folder, table, "--out", own := tmp_path / "own.csv")
    before = {path: path.read_bytes() for path in (table, own, *folder.glob("*.*"))}
    for command in (("explain", folder), ("train", folder)):
        assert "which this command reads" in cli(*command, "--out", folder, ok=False).output
    for path in (table, own):
        cli("predict", folder, path, "--out", path, ok=False)
    assert {path: path.read_bytes() for path in before} == before


def test_one_name_is_not_read_letter_by_letter(filled, model):
    assert set(filled.compare("simple", "ridge")["model"]) == {"ridge", "baseline (median)"}
    assert len(filled.explain(model, features="loading", waterfalls=1, sample=5)) >= 5
    rows = filled.snapshot("simple")
    assert list(train(rows, leave_out="support").scores["left_out"]) == ["support"]
    assert Explainer.of(model).interactions("loading").names[0] == "loading"
    assert filled.features("ablate", rows, features="loading").table["without"].item() == "loading"
    assert filled.features("reduce", rows, methods="pca", components=2).table.height == 1
    along = {"along": "temperature_c", "steps": 1}
    assert fit(rows, {"name": "curve_process", "parameters": along}).members
    assert magpie("LaNi5").equals(magpie(["LaNi5"]))


def test_train_refuses_what_cannot_be_learned(store_of, runs):
    with pytest.raises(CatalodeError, match="needs 5 or more"):
        store_of(runs(3)).train("simple")
    with pytest.raises(CatalodeError, match="nothing to learn"):
        store_of(runs(8).with_columns(rate=1.0)).train("simple")


def test_a_transfer_beats_a_few_rows_alone_and_is_stored(model, store_of, runs, tmp_path):
    few = runs(10, seed=2).with_columns(
        rate=1.5 * pl.col("rate") + 3, reference=pl.int_range(10).cast(pl.String)
    )
    moved = store_of(few).train("runs", tmp_path / "m", "knn", base=model)
    assert moved.scores["grouped"]["mae"] < 0.6 * moved.scores["alone"]["grouped"]["mae"]
    (tmp_path / "m" / "fitted.npz").unlink()
    features = model.data.features
    np.testing.assert_allclose(
        Model.load(tmp_path / "m").predictor.estimate(features), moved.predictor.estimate(features)
    )


def test_a_transfer_is_not_scored_on_rows_that_its_base_has_seen(filled, store_of, runs):
    memoriser = filled.train("simple", model="knn")
    moved = store_of(runs()[:12]).train("simple", base=memoriser)
    assert moved.scores["grouped"]["mae"] > 0.5
    with pytest.raises(CatalodeError, match="these very rows"):
        filled.train("simple", base=memoriser)


def test_a_misspelt_optional_field_is_refused(store):
    task = {"target": "y", "features": ["loading"], "optional": ["loadng"]}
    fields = {"loading": {"role": "recipe"}, "y": {"role": "outcome"}}
    store.add_collection(
        Collection.from_dict({"name": "t", "fields": fields, "tasks": {"t": task}})
    )
    store.ingest("t", pl.DataFrame({"loading": range(6), "y": [3, 1, 4, 1, 5, 9]}))
    with pytest.raises(CatalodeError, match=r"loadng.*loading"):
        store.train("t")
