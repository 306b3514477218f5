import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import shap
import xgboost
from sklearn import ensemble, linear_model, tree

from catalode import CatalodeError
from catalode.ml import tree_shap
from catalode.ml.explain import tree_shap as trees
from catalode.ml.fitted.from_libraries import to_forest

random = np.random.default_rng(0)
X = random.normal(size=(300, 6)).round(1)
Y = X[:, 0] * X[:, 1] + np.sin(3 * X[:, 2]) + random.normal(0, 0.1, 300)
GAPS = np.where(random.random(X.shape) < 0.1, np.nan, X)


def booster(**settings):
    return lightgbm.LGBMRegressor(n_estimators=8, verbose=-1, n_jobs=1, **settings)


@pytest.mark.parametrize(
    ("estimator", "x", "tolerance"),
    [
        (tree.DecisionTreeRegressor(random_state=0), GAPS, 1e-8),
        (ensemble.RandomForestRegressor(4, random_state=0), GAPS, 1e-8),
        (ensemble.ExtraTreesRegressor(4, random_state=0), GAPS, 1e-8),
        (
            ensemble.GradientBoostingRegressor(n_estimators=8, subsample=0.7, random_state=0),
            X,
            1e-8,
        ),
        (ensemble.HistGradientBoostingRegressor(max_iter=8), GAPS, 1e-8),
        (xgboost.XGBRegressor(n_estimators=8, n_jobs=1), GAPS, 1e-5),
        (booster(), GAPS, 1e-8),
    ],
    ids=lambda it: type(it).__name__,
)
def test_values_equal_shaps_and_add_up(estimator, x, tolerance):
    values = tree_shap(estimator.fit(x, Y), x)
    reference = shap.TreeExplainer(estimator)
    assert values == pytest.approx(reference.shap_values(x), abs=tolerance)
    assert np.ptp(estimator.predict(x) - values.sum(axis=1)) < 2 * tolerance


def test_a_path_through_sixty_features_is_exact():
    x = np.vstack([np.eye(60), np.zeros(60)])
    deep = tree.DecisionTreeRegressor(random_state=0).fit(x, np.append(1.1 ** np.arange(60), 0))
    assert deep.get_depth() == 60
    values = tree_shap(deep, x)
    assert values.sum(axis=1) == pytest.approx(deep.predict(x) - deep.predict(x).mean(), abs=1e-10)


def test_interactions_equal_shaps():
    forest = ensemble.ExtraTreesRegressor(2, random_state=0).fit(X, Y)
    found = trees.TreeShap(to_forest(forest), np.arange(6), 6).interactions(X[:10])
    assert found == pytest.approx(shap.TreeExplainer(forest).shap_interaction_values(X[:10]))


def test_threads_and_batches_change_nothing(monkeypatch):
    monkeypatch.setattr(trees, "_FEW_VISITS", 0)
    forest = ensemble.ExtraTreesRegressor(2, random_state=0).fit(X, Y)
    values = tree_shap(forest, X, threads=1)
    assert tree_shap(forest, X, threads=3) == pytest.approx(values, abs=1e-14)
    assert tree_shap(forest, X[7:8]) == pytest.approx(values[7:8], abs=1e-14)
    assert tree_shap(forest, X[:0]).shape == (0, 6)


def test_a_tree_with_no_split_explains_nothing():
    assert not tree_shap(tree.DecisionTreeRegressor().fit(X, 0 * Y), X).any()


def test_boosters_early_stopping_and_markers_of_missing():
    marked = np.nan_to_num(GAPS, nan=-99)
    model = xgboost.XGBRegressor(early_stopping_rounds=3, missing=-99, n_jobs=1)
    model.fit(marked[:200], Y[:200], eval_set=[(marked[200:], Y[200:])], verbose=False)
    assert np.ptp(model.predict(marked) - tree_shap(model, marked).sum(axis=1)) < 1e-4
    raw = model.get_booster()
    expected = raw.predict(xgboost.DMatrix(GAPS), pred_contribs=True)[:, :-1]
    assert tree_shap(raw, GAPS) == pytest.approx(expected, abs=1e-4)
    raw = booster().fit(X, Y).booster_
    assert tree_shap(raw, GAPS) == pytest.approx(raw.predict(GAPS, pred_contrib=True)[:, :-1])


def test_frames_must_have_the_fitted_columns():
    frame = pd.DataFrame(GAPS, columns=list("abcdef"))
    model = tree.DecisionTreeRegressor(max_depth=4).fit(frame, Y)
    expected = tree_shap(model, GAPS)
    assert tree_shap(model, frame.astype("Float64")) == pytest.approx(expected)
    assert tree_shap(model, pl.from_pandas(frame)) == pytest.approx(expected)
    with pytest.raises(CatalodeError, match="in this order: a, b"):
        tree_shap(model, frame[list("bacdef")])
    with pytest.raises(CatalodeError, match="by 6 features"):
        tree_shap(model, X[:, :5])
    with pytest.raises(CatalodeError, match="only numbers"):
        tree_shap(model, [list("abcdef")])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (ensemble.RandomForestRegressor, "not been fitted"),
        (lambda: tree.DecisionTreeClassifier().fit(X, Y > 0), "regressor of one target"),
        (lambda: tree.DecisionTreeRegressor().fit(X, X[:, :2]), "regressor of one target"),
        (lambda: xgboost.XGBRegressor(n_estimators=1).fit(X, X[:, :2]), "of one target"),
        (lambda: ensemble.AdaBoostRegressor(n_estimators=2).fit(X, Y), "not a fitted sum"),
        (lambda: linear_model.Ridge().fit(X, Y), "not a fitted sum"),
        (lambda: booster(zero_as_missing=True).fit(X, Y), "zero_as_missing"),
    ],
)
def test_what_is_no_sum_of_regression_trees_is_refused(make, cause):
    with pytest.raises(CatalodeError, match=cause):
        tree_shap(make(), X)
