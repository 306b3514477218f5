"""What every model promises."""

import numpy as np
import polars as pl
import pytest

from catalode.ml import fit
from catalode.ml.recipe import MODELS
from catalode.ml.storage.npz import read_arrays, write_arrays

QUICK = {
    **{name: {"n_estimators": 30} for name in ("random_forest", "extra_trees", "adaboost")},
    **{name: {"n_estimators": 80} for name in ("gradient_boosting", "xgboost", "lightgbm")},
    "local": {"radius": 1},
    "mixed_ridge": {"alpha": 1},
    "mlp": {"max_iter": 60},
    "curve_network": {"hidden_layer_sizes": [16], "steps": 300},
    "robust_network": {"hidden_layer_sizes": [8]},
}
RECIPES = {name: {"name": name, "parameters": QUICK.get(name, {})} for name in MODELS}
RECIPES["stacking"] |= {"members": ["ridge", "knn", "decision_tree"]}
RECIPES["padre"] = {"name": "decision_tree", "padre": True, "pairs": 2000}
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
TRAIN, TEST = np.arange(0, 120)[np.arange(120) % 4 > 0], np.arange(0, 120, 4)


@pytest.fixture(scope="module", params=RECIPES)
def recipe(request):
    return RECIPES[request.param]


@pytest.fixture(scope="module")
def predictor(recipe, dataset):
    return fit(dataset, recipe, TRAIN)


def test_it_learns_from_every_type_of_feature(predictor, dataset):
    error = abs(predictor.estimate(dataset.features[TEST]) - dataset.y[TEST]).mean()
    assert error < 0.85 * abs(np.median(dataset.y[TRAIN]) - dataset.y[TEST]).mean()


def test_one_seed_gives_one_fit_whatever_the_other_rows_hold(recipe, predictor, dataset):
    other = np.isin(np.arange(120), TEST)
    features = dataset.features.with_columns(
        pl.when(other).then(9e9).otherwise("temperature_c").alias("temperature_c"),
        pl.when(other).then(pl.lit("MgCu")).otherwise("composition").alias("composition"),
        pl.when(other).then(pl.lit("ceria")).otherwise("support").alias("support"),
    )
    y = np.where(other, 1e6, dataset.y)
    changed = type(dataset)(
        features, dataset.variables, dataset.target, y, dataset.groups, dataset.recipe
    )
    again = fit(changed, recipe, TRAIN).estimate(dataset.features)
    np.testing.assert_allclose(again, predictor.estimate(dataset.features), rtol=1e-9)


def test_a_row_is_predicted_alike_in_any_batch(predictor, dataset):
    together = predictor.estimate(dataset.features)
    assert predictor.estimate(dataset.features[7]) == pytest.approx(together[7], rel=1e-6)
    assert predictor.estimate(dataset.features.clear()).shape == (0,)


def test_strange_rows_get_finite_predictions_within_the_range(predictor, dataset):
    strange = dataset.features[:3].with_columns(
        composition=pl.Series(["U1", None, "Fe1"]),
        support=pl.Series(["ceria", None, "silica"]),
        promoters=pl.Series(["Cs=4", None, "K=1"]),
        temperature_c=pl.Series([-1e300, None, 1e300]),
    )
    predictions = predictor.estimate(strange)
    assert np.isfinite(predictions).all() and (predictions >= 0).all()


def test_it_is_stored_exactly(predictor, dataset, tmp_path):
    write_arrays(predictor, tmp_path / "fitted.npz")
    restored = read_arrays(tmp_path / "fitted.npz")
    assert (restored.estimate(dataset.features) == predictor.estimate(dataset.features)).all()


@pytest.mark.parametrize("rows", [[5], [0, 1], [0, 1, 2, 3]])
def test_a_fold_may_be_tiny(recipe, dataset, rows):
    assert np.isfinite(fit(dataset, recipe, np.array(rows)).estimate(dataset.features)).all()
