"""The members of the default blend, and the moving of its weights."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from catalode.ml import fit, train
from catalode.ml.explain.explainer import Explainer
from catalode.ml.training.weights import adapted
from catalode.snapshot.task import Variable

PLAIN = {"average": "mean", "max_features": 1, "leaf_size": 1, "within": 0, "balance": 0}


def test_plain_random_trees_are_scikit_learns_extra_trees(plain):
    x, new = np.random.default_rng(0).random((2, 200, 4))
    data = plain(x, 3 * x[:, 0] * x[:, 1] + (x[:, 2] > 0.5))
    ours = fit(data, {"name": "random_trees", "parameters": PLAIN | {"n_estimators": 400}})
    theirs = ExtraTreesRegressor(100, random_state=0).fit(x, data.y).predict(new)
    assert ours.estimate(data.features) == pytest.approx(data.y)
    assert abs(ours.estimate(plain(new, data.y).features) - theirs).mean() < 0.05 * data.y.std()


@pytest.mark.parametrize("name", ["random_trees", "relevance_svr"])
def test_wild_values_do_not_move_a_median(plain, name):
    x = np.random.default_rng(0).random((1500, 2))
    data = plain(x, x[:, 0] + 5 * (np.arange(1500) % 10 == 0))
    predictor = fit(data, name, np.arange(300))
    together = predictor.estimate(data.features)
    assert abs(np.median(together[300:] - x[300:, 0])) < 0.1  # A mean is 0.5 too high.
    assert together[-50:] == pytest.approx(predictor.estimate(data.features[-50:]))


def test_ranks_make_a_model_blind_to_a_features_scale(plain):
    x = np.random.default_rng(0).random((60, 1))
    tables = plain(x, x[:, 0]), plain(np.exp(9 * x), x[:, 0])
    first, second = (fit(it, {"name": "svr", "ranks": True}).estimate(it.features) for it in tables)
    assert first == pytest.approx(second)


def test_weights_move_only_as_far_as_groups_agree():
    usual, groups, noise = (
        np.full(2, 0.5),
        np.arange(200) // 10,
        np.random.default_rng(0).random(200),
    )
    always = adapted(usual, np.array([0 * noise, 1 + noise]), abs, groups)
    once = adapted(usual, np.array([noise, noise + 30 * (groups == 0)]), abs, groups)
    assert 0.5 < once[0] < 0.8 < always[0] <= 0.9 + 1e-9 and always.sum() == pytest.approx(1)
    assert adapted(usual, np.array([noise, noise]), abs, groups) == pytest.approx(usual)


def test_the_default_is_explained_in_full_and_a_share_stays_one_in_a_wider_range(plain):
    x = np.random.default_rng(0).random((200, 2))
    data = plain(x, np.clip(140 * x[:, 0] - 20, 0, 100), np.arange(200) // 10)
    data = replace(data, target=Variable("y", "number", "%", range=(-5, 105)))
    predictor = fit(data)
    assert list(predictor.link.bound(np.array([-500.0, 500.0]))) == [0, 100]
    found = Explainer(predictor, data).explain(data.features[:5])
    assert found.base + found.values.sum(axis=1) == pytest.approx(found.prediction)


def test_a_member_stands_in_unless_a_feature_is_stated(dataset):
    members = [{"name": "ridge", "needs": ["loading"]}, {"name": "knn", "unless": ["loading"]}]
    blank = dataset.features.with_columns(loading=pl.lit(None, pl.Float64))
    for data, name in (
        (dataset, "ridge"),
        (replace(dataset, features=blank, _encodings={}), "knn"),
    ):
        assert [it.name for it in fit(data, {"members": members}).members] == [name]


def test_a_large_table_is_scored_on_five_folds_and_says_so(filled):
    model = train(filled.snapshot("simple"), {"five_fold_rows": 100})
    assert model.scores["folds"] == 5 and "from 5 folds" in str(model)
    assert model.out_of_fold["grouped"].is_finite().all()
