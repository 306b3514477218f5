"""The arrays that are kept predict what the library's own estimator does."""

import numpy as np
import pytest
from lightgbm import LGBMRegressor
from sklearn import ensemble
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from catalode.ml.fitted import forest
from catalode.ml.fitted.from_libraries import to_forest
from catalode.ml.learners import Sample, gaussian_process
from catalode.ml.learners.catalogue import learn
from catalode.ml.learners.covariance import Covariance

random = np.random.default_rng(0)
X, NEW = random.normal(size=(150, 4)), random.normal(size=(300, 4))
Y = np.sin(2 * X[:, 0]) + X[:, 1] + random.normal(0, 0.1, 150)
SAMPLE = Sample(X, Y, np.arange(150) // 5, np.zeros(4, int), 0)


@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeRegressor(),
        ensemble.RandomForestRegressor(5),
        ensemble.ExtraTreesRegressor(5),
        ensemble.GradientBoostingRegressor(n_estimators=20, loss="huber"),
        XGBRegressor(n_estimators=20, n_jobs=1),
        LGBMRegressor(n_estimators=20, verbosity=-1, n_jobs=1),
    ],
    ids=lambda it: type(it).__name__,
)
def test_a_forest_predicts_as_its_library_does_by_either_walk(estimator, monkeypatch):
    trees, rows = to_forest(estimator.fit(X, Y)), np.vstack([X, NEW])
    np.testing.assert_allclose(trees.predict(rows), estimator.predict(rows), atol=2e-6)
    monkeypatch.setattr(forest, "_FEW_ROWS", 0)
    np.testing.assert_allclose(trees.predict(rows), estimator.predict(rows), atol=2e-6)


MLP = {"hidden_layer_sizes": (6, 4), "activation": "logistic", "max_iter": 5, "alpha": 0.1}
MLP |= {"learning_rate_init": 0.1, "random_state": 0}
STUMP = DecisionTreeRegressor(max_depth=8, max_features=0.5)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("name", "parameters", "estimator"),
    [
        ("svr", {"C": 2, "epsilon": 0.1}, SVR(C=2)),
        ("svr", {"C": 1, "epsilon": 0.1, "kernel": "linear"}, SVR(kernel="linear")),
        ("knn", {}, KNeighborsRegressor(weights="distance")),
        ("knn", {"weights": "uniform"}, KNeighborsRegressor()),
        ("mlp", MLP, MLPRegressor(**MLP)),
        ("adaboost", {}, ensemble.AdaBoostRegressor(STUMP, random_state=0)),
    ],
)
def test_a_learner_predicts_as_scikit_learn_does(name, parameters, estimator):
    ours = learn(name, parameters, SAMPLE).predict(NEW)
    np.testing.assert_allclose(ours, estimator.fit(X, Y).predict(NEW), atol=1e-7)


def test_random_thresholds_can_split_a_column_of_two_levels():
    x = np.tile([[-0.8], [1.3]], (20, 1))
    sample = Sample(x, x[:, 0], np.arange(40), np.zeros(1, int), 0)
    fitted = learn("lightgbm", {"extra_trees": True, "n_estimators": 150}, sample)
    np.testing.assert_allclose(fitted.predict(x), x[:, 0], atol=1e-3)


def test_the_process_has_scikit_learns_covariance():
    stretch = np.array([2, 1, 0.5, 0.2])
    covariance = Covariance(np.array([stretch, np.full(4, 0.3)]), np.array([1.5, 0.1]))
    kernel = 1.5 * kernels.Matern(3**0.5 / stretch) + 0.3 * kernels.DotProduct(0)
    expected = kernel(X) + (0.1 + covariance.jitter) * np.eye(150)
    np.testing.assert_allclose(covariance.among(X, SAMPLE.groups), expected, atol=1e-9)


def test_the_process_climbs_the_true_gradient_of_its_likelihood():
    def at(logs):
        return Covariance(np.exp(logs[:12]).reshape(3, 4), np.exp(logs[12:]))

    def likelihood(logs):
        covariance = at(logs).among(NEW, groups)
        return -(y @ np.linalg.solve(covariance, y) + np.linalg.slogdet(covariance)[1]) / 2

    y, groups, logs = np.sin(NEW[:, 0]), np.arange(300) // 5, np.linspace(-2, 0, 15)
    expected = [(likelihood(logs + h) - likelihood(logs - h)) / 2e-5 for h in 1e-5 * np.eye(15)]
    found = np.append(*at(logs).gradient(NEW, y, groups))
    np.testing.assert_allclose(found, expected, rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize("exact_rows", [5000, 100])
def test_the_process_is_near_scikit_learns_in_accuracy(exact_rows, monkeypatch):
    monkeypatch.setattr(gaussian_process, "_EXACT_ROWS", exact_rows)
    truth = np.sin(2 * NEW[:, 0]) + NEW[:, 1]
    theirs = GaussianProcessRegressor(1 * kernels.Matern() + kernels.WhiteKernel(0.01, "fixed"))
    ours = learn("gaussian_process", {}, SAMPLE).predict(NEW)
    assert abs(ours - truth).mean() < abs(theirs.fit(X, Y).predict(NEW) - truth).mean()


def test_offsets_of_groups_do_not_bend_a_mixed_model():
    """Inside every paper the target rises with x, while papers of higher x have lower offsets."""
    groups = np.arange(400) // 20
    level, step = groups / 10 - 1, random.normal(0, 0.3, 400)
    sample = Sample((level + step)[:, None], step - level, groups, np.zeros(1, int), 0)
    ends = np.array([[-0.3], [0.3]])
    assert np.diff(learn("linear", {}, sample).predict(ends)) < 0
    assert np.diff(learn("mixed_ridge", {"alpha": 0.1}, sample).predict(ends)) > 0.4
    assert np.diff(learn("mixed_boosting", {"within": 1, "huber": 9}, sample).predict(ends)) > 0
