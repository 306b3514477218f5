"""`--given`, as a user meets it."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx

from catalode import CatalodeError
from catalode.ml import Model

SPACE = {
    "vary": {"temperature_c": [250, 300, 350], "loading": [2, 4]},
    "fixed": {"support": "silica"},
    "objective": {"maximise": "rate"},
}


@pytest.fixture(scope="module")
def rigs(store_of, runs):
    """A store in which each paper's rig has an offset of its own."""
    offsets = np.random.default_rng(0).normal(0, 3, 30).repeat(6)
    return store_of(runs(180).with_columns(pl.col("rate") + 10 + offsets))


@pytest.fixture(scope="module")
def trained(rigs):
    return rigs.train("runs", model="ridge")


@pytest.fixture(scope="module")
def mine(runs):
    return runs(40, seed=5).with_columns(pl.col("rate") + 15)


def test_three_runs_remove_a_rigs_offset_and_narrow_the_intervals(trained, mine):
    plain, moved = (trained.predict(mine[3:], given=given) for given in (None, mine[:3]))
    rate = mine["rate"][3:]
    assert (plain["prediction"] - rate).abs().mean() > 4
    assert (moved["prediction"] - rate).abs().mean() < 0.8
    assert rate.is_between(moved["lower"], moved["upper"]).mean() > 0.8
    assert (moved["upper"] - moved["lower"]).mean() < 0.5 * (plain["upper"] - plain["lower"]).mean()
    assert trained.predict(mine[3:]).equals(plain)


def test_train_says_what_given_runs_are_worth(trained):
    given = trained.scores["given"]
    assert list(given) == ["1", "3", "5"]
    assert given["3"]["mae"] < 0.4 * given["3"]["mae_without"]
    assert trained.scores["rank_correlation"]["spearman"] > 0.9
    assert "runs given" in str(trained) and "rank correlation" in str(trained)


def test_the_command_reads_units_and_names_the_runs_it_leaves_out(cli, trained, mine, tmp_path):
    trained.save(tmp_path / "model")
    mine[4:].drop("rate").write_csv(tmp_path / "new.csv")
    typed = mine[:4].with_columns(
        (pl.col("temperature_c") + 273.15).alias("Temperature (K)"),
        rate=mine["rate"][:4].cast(pl.String).scatter(3, "<0.5"),
    )
    typed.drop("temperature_c").write_csv(runs := tmp_path / "runs.csv", separator=";")
    model, new, out = (tmp_path / name for name in ("model", "new.csv", "out.csv"))
    result = cli("predict", model, new, "--given", runs, "--out", out)
    assert "row 5" in result.stderr and "Adjusted to 3 given runs" in result.stderr
    expected = trained.predict(mine[4:], given=mine[:3])["prediction"]
    assert pl.read_csv(out)["prediction"].to_list() == approx(expected.to_list(), rel=1e-5)


def test_runs_with_no_result_or_too_many_are_refused(trained, mine):
    with pytest.raises(CatalodeError, match="gives no rate"):
        trained.predict(mine, given=mine.drop("rate"))
    with pytest.raises(CatalodeError, match="at most 500"):
        trained.predict(mine, given=pl.concat([mine] * 13))


def test_an_adjusted_model_is_saved_with_its_runs(trained, mine, tmp_path):
    trained.given(mine[:3]).save(tmp_path / "model")
    assert (
        Model.load(tmp_path / "model").predict(mine).equals(trained.predict(mine, given=mine[:3]))
    )


def test_a_screen_ranks_by_what_predict_gives(rigs, mine):
    model = rigs.train("simple")
    found = rigs.screen(model, SPACE, given=mine[:3]).candidates
    rows = found.select("temperature_c", "loading", support=pl.lit("silica"))
    moved = model.predict(rows, given=mine[:3])
    for name in ("prediction", "lower", "upper"):
        assert found[name].to_list() == approx(moved[name].to_list())
    assert (found["prediction"] - model.predict(rows)["prediction"]).min() > 2


def test_a_campaigns_round_keeps_its_adjusted_model(store_of, runs, mine, tmp_path):
    store = store_of(runs())
    store.campaign_start("k", "simple", SPACE)
    chosen = store.campaign_suggest("k", tmp_path / "k.xlsx", size=2, given=mine[:5]).experiments
    assert (chosen["prediction"] - store.train("simple").predict(chosen)["prediction"]).min() > 10
    store.campaign_export("k", tmp_path / "round")
    frozen = Model.load(tmp_path / "round" / "simple").predict(chosen)
    assert frozen["prediction"].to_list() == approx(chosen["prediction"].to_list())


def test_one_catalysts_runs_say_less_of_another_where_groups_are_catalysts(store_of, runs):
    rows = runs(180).with_columns(pl.col("loading").max().over("reference"))
    offsets = np.random.default_rng(0).normal(0, 5, 30).repeat(6)
    model = store_of(rows.with_columns(pl.col("rate") + 20 + offsets)).train("simple")
    new = pl.DataFrame({"support": "silica", "loading": [4.0, 4.1], "temperature_c": 300.0})
    before = model.predict(new)["prediction"]
    given = pl.concat([new[:1]] * 3).with_columns(rate=before[0] + 5)
    own, other = model.predict(new, given=given)["prediction"] - before
    assert own > 4 and other == approx(own / 2, rel=0.15)


def test_a_model_of_the_first_release_takes_runs(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[2] / "formats" / "format1.zip", tmp_path)
    model = Model.load(tmp_path / "model")
    rows = model.snapshot.inputs.select("formula")[:8]
    before = model.predict(rows)["prediction"]
    given = rows[:3].with_columns(ln_p_25c=before[:3] + 6)
    assert (model.predict(rows, given=given)["prediction"] - before).min() > 4
