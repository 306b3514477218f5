import itertools

import joblib
import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from catalode.ml import compare, cross_validate, train
from catalode.ml.evaluation.folds import draw_folds
from catalode.ml.evaluation.metrics import Mean, merged_noise_floor, noise_floor
from catalode.ml.training.tune import nested_search
from catalode.ml.uncertainty.intervals import Intervals, Misses


def test_scores_are_those_of_the_kept_predictions(model):
    kept = model.out_of_fold
    for kind in ("random", "grouped"):
        scores, pair = model.scores[kind], (kept["measured"], kept[kind])
        assert scores["mae"] == pytest.approx(metrics.mean_absolute_error(*pair))
        assert scores["rmse"] == pytest.approx(metrics.root_mean_squared_error(*pair))
        assert scores["r2"] == pytest.approx(metrics.r2_score(*pair))
    assert model.scores["beats_baseline"] and model.caveats == []


def test_leave_one_out_is_scikit_learns(plain):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(15, 2)), random.normal(size=15)
    expected = cross_val_predict(LinearRegression(), x, y, cv=LeaveOneOut())
    found = cross_validate(plain(x, y), "linear", "leave-one-out").predictions
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_drawn_folds_split_no_group_and_differ_by_seed():
    groups = np.random.default_rng(0).integers(40, size=500)
    folds = draw_folds(groups, 5, 0)
    assert len(set(zip(groups, folds, strict=True))) == 40 and np.ptp(np.bincount(folds)) < 25
    assert (folds != draw_folds(groups, 5, 1)).any()


def test_results_do_not_depend_on_the_workers(dataset, monkeypatch):
    recipe = {"members": ["gaussian_process", "decision_tree"]}
    folds = np.arange(120) % 3
    with joblib.parallel_config(backend="sequential"):
        alone = cross_validate(dataset, recipe, folds).predictions
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    assert (cross_validate(dataset, recipe, folds).predictions == alone).all()


def test_a_shuffled_target_has_no_skill_and_the_model_says_so(store_of, runs):
    simulated = "simulated " + pl.col("reference")
    store = store_of(runs().with_columns(pl.col("rate").shuffle(1), reference=simulated))
    ranking = store.compare("runs", ["linear", "ridge", "knn", "svr", "decision_tree"])
    assert not ranking["beats_baseline"].any()
    model = store.train("simple")
    assert "simulated data" in model.caveats[0] and "does not beat the baseline" in model.caveats[1]
    assert "does not beat" in model.predict(runs(3))["caveats"][0]


def test_compare_ranks_and_says_which_differences_are_clear(dataset):
    ranking = compare(dataset, ["knn", "linear", "ridge"])
    assert ranking["model"].to_list()[2:] == ["knn", "baseline (median)"]
    assert ranking["clearly_worse"].to_list() == [False, False, True, True]
    np.testing.assert_allclose(ranking["behind"], ranking["mae"] - ranking["mae"][0], atol=1e-12)


def test_copies_of_a_row_add_no_certainty():
    values = np.random.default_rng(0).normal(size=30)
    copied = Mean.of(np.repeat(values, 10), np.repeat(np.arange(30), 10))
    assert copied.error == pytest.approx(values.std(ddof=1) / 30**0.5)


def test_the_noise_floor_is_the_mean_error_of_one_measurement():
    pairs = [abs(a - b) for a, b in itertools.combinations([1, 7, 4], 2)]
    floor = noise_floor(np.array([1.0, 7, 50, 4]), np.array([0, 0, 1, 0]))
    assert floor == pytest.approx((np.mean(pairs) / 2**0.5, 3))
    noise = np.random.default_rng(0).normal(size=(4000, 3))
    expected = pytest.approx(abs(noise).mean(), rel=0.03)
    assert noise_floor(noise.ravel(), np.repeat(np.arange(4000), 3))[0] == expected
    assert merged_noise_floor(np.full(4000, 3), np.ptp(noise, axis=1))[0] == expected


def test_outliers_are_fenced_inside_each_fold_and_still_scored(store_of, runs):
    frame = runs(60)
    store = store_of(frame.with_columns(frame["rate"].scatter(7, 5000)))
    kept, fenced = (store.train("simple", model="linear", drop_outliers=it) for it in (False, True))
    errors = (fenced.out_of_fold["grouped"] - fenced.out_of_fold["measured"]).abs()
    assert len(errors) == 60 and errors.max() > 4900 and errors.median() < 2
    assert kept.scores["grouped"]["mae"] > fenced.scores["grouped"]["mae"]
    assert "1 outliers" in str(fenced)


def test_intervals_cover_nine_in_ten_rows_of_new_groups_near_and_far():
    random = np.random.default_rng(0)

    def draw(groups):
        group = np.repeat(np.arange(groups), 10)
        distance = random.exponential(size=groups)[group]
        errors = (0.5 + distance) * (
            random.normal(size=groups)[group] + random.normal(size=len(group))
        )
        return (
            abs(errors),
            np.column_stack([distance, np.zeros(len(group)), np.ones(len(group))]),
            group,
        )

    intervals = Intervals.calibrate([Misses(*draw(300))])
    errors, doubts, _ = draw(3000)
    covered, far = errors <= intervals.widths(doubts), doubts[:, 0] > 1
    assert 0.88 < covered.mean() < 0.92 and 0.82 < covered[far].mean() < 0.95


def test_a_search_never_sees_the_rows_that_it_is_tested_on(dataset):
    folds = {"grouped": dataset.folds()}
    held = folds["grouped"] == 0
    recipe, predictions = dataset.choose("knn"), []
    for data in (dataset, dataset.with_target(np.where(held, 100 - dataset.y, dataset.y))):
        fitter = nested_search(data, recipe, folds, 1.0, 0)[1]["grouped"]
        predictions.append(
            fitter(np.flatnonzero(~held)).estimate(data.features[np.flatnonzero(held)])
        )
    assert (predictions[0] == predictions[1]).all()


def test_a_search_improves_a_poor_blend(dataset):
    poor = {"members": ["knn"]}
    searched = train(dataset.snapshot, poor, budget=2)
    assert searched.scores["search"]["trials"] >= 2 and len(searched.recipe.members) > 1
    assert searched.scores["grouped"]["mae"] < cross_validate(dataset, poor).scores["mae"]
