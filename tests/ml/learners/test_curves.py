"""The models of curves along a swept variable."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import Matern

from catalode.errors import CatalodeError
from catalode.ml import fit
from catalode.ml.learners import Sample
from catalode.ml.learners.adamw import Descent
from catalode.ml.learners.covariance import Covariance
from catalode.ml.learners.find_curves import find_curves
from catalode.ml.learners.gaussian_process import curve_process
from catalode.ml.learners.networks import curve_network


def volcanoes(count, seed, at):
    """Rows of (rise, swept, fall), and the lower of a rising and a falling line."""
    rise, fall = np.random.default_rng(seed).uniform(-1, 1, (2, count)).repeat(len(at), axis=1)
    swept = np.tile(at, count)
    y = np.minimum(1.5 * swept + 1 + 0.5 * rise, 1.2 - 0.8 * swept + 0.5 * fall)
    return np.column_stack([rise, swept, fall]), y


def sample(x, y, names=()):
    return Sample(x, y, np.arange(len(y)), np.zeros(x.shape[1]), 0, names=list(names))


def test_it_finds_the_swept_column_and_its_curves():
    x, y = volcanoes(12, 0, np.linspace(-1.5, 1.5, 7))
    along, curves = find_curves(sample(x, y))
    assert along == [1]
    assert len(set(curves)) == 12
    assert not np.ptp(curves.reshape(12, 7), axis=1).any()


def test_with_nothing_swept_it_takes_the_column_that_the_target_follows():
    x = np.random.default_rng(0).normal(size=(50, 3))
    assert find_curves(sample(x, -x[:, 2]))[0] == [2]


def test_unseen_curves_are_close_between_the_points_and_have_one_peak():
    fitted = curve_network(
        sample(*volcanoes(60, 0, np.linspace(-1.5, 1.5, 7))), (), (32,), steps=600
    )
    x, y = volcanoes(20, 1, np.linspace(-1.4, 1.4, 60))
    predicted = fitted.predict(x)
    assert abs(predicted - y).mean() < 0.15 * y.std()
    for curve in predicted.reshape(20, 60):
        assert (np.diff(np.sign(np.diff(curve)[np.diff(curve) != 0])) <= 0).all()


def test_a_single_curve_is_enough():
    x, y = volcanoes(1, 0, np.linspace(-1.5, 1.5, 12))
    fitted = curve_network(sample(x[:, 1:2], y), (), (8,), steps=600, dropout=0)
    assert fitted.predict(x[:, 1:2]) == pytest.approx(y, abs=0.25)


def test_descent_without_hidden_layers_reaches_least_squares():
    random = np.random.default_rng(0)
    x = random.normal(size=(80, 3)).astype(np.float32)
    y = (x @ [[1], [-2], [0.5]] + random.normal(size=(80, 1))).astype(np.float32)
    descent = Descent([3, 1], 800, 0.05, 0, random)
    for _ in range(800):
        descent.backward((descent.forward(x) - y) / len(y))
    exact = np.linalg.lstsq(np.column_stack([x, np.ones(80)]), y)[0].ravel()
    [weights], [bias] = descent.fitted()
    assert np.append(weights, bias) == pytest.approx(exact, abs=0.01)


def test_columns_computed_from_the_swept_one_can_be_named():
    x, y = volcanoes(12, 0, np.linspace(-1.5, 1.5, 7))
    rows = sample(np.column_stack([x, x[:, 0] * x[:, 1]]), y, ["rise", "t", "fall", "product"])
    swept, curves = find_curves(rows, ["t", "product"])
    assert (swept, len(set(curves))) == ([1, 3], 12)


def test_a_misspelt_swept_column_is_refused(dataset):
    with pytest.raises(CatalodeError, match="temperature_c"):
        fit(dataset, {"name": "curve_process", "parameters": {"along": ["temperatur_c"]}})


def test_an_odd_curve_is_followed_but_its_neighbours_are_not_dragged_along():
    x, y = volcanoes(40, 0, np.linspace(-1.5, 1.5, 7))
    offsets = np.random.default_rng(1).normal(0, 0.2, 40)
    offsets[0] = 0.6
    fitted = curve_process(sample(x, y + offsets.repeat(7)))
    assert (fitted.predict(x[:7]) - y[:7]).mean() == pytest.approx(0.6, abs=0.05)
    assert abs((fitted.predict(x[:7] + np.array([0.03, 0, 0])) - y[:7]).mean()) < 0.3


def test_the_gradient_is_that_of_the_likelihood():
    x, y = volcanoes(6, 0, np.linspace(-1.5, 1.5, 5))
    curves, logs = np.arange(6).repeat(5), np.random.default_rng(0).normal(-0.7, 0.4, 16)

    def likelihood(logs):
        stretches, variances = np.exp(logs[:9]).reshape(3, 3), np.exp(logs[12:])
        parts = [Matern(3**0.5 / stretch, nu=1.5)(x) for stretch in stretches]
        parts[2] *= curves[:, None] == curves
        covariance = np.tensordot(variances, [*parts, np.eye(30)], 1) + 1e-3 * np.eye(30)
        plane = x * np.exp(logs[9:12]) @ x.T
        return multivariate_normal(cov=covariance + plane).logpdf(y)

    numerical = [(likelihood(logs + d) - likelihood(logs - d)) / 2e-5 for d in 1e-5 * np.eye(16)]
    covariance = Covariance(np.exp(logs[:12]).reshape(4, 3), np.exp(logs[12:]), 2, 1e-3)
    exact = covariance.gradient(x, y, curves)
    assert np.append(*exact) == pytest.approx(numerical, abs=1e-3)
