"""Catalode's models in scikit-learn's tools, and scikit-learn's models in Catalode's."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    PredefinedSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from catalode import CatalodeError
from catalode.ml import Regressor, compare, cross_validate, fit

QUICK_BLEND = {"members": ["ridge", {"name": "gaussian_process", "parameters": {"steps": 2}}]}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_scikit_learns_checks():
    check_estimator(Regressor(QUICK_BLEND))
    check_dataframe_column_names_consistency("Regressor", Regressor("ridge"))


@pytest.fixture
def table(runs):
    x = runs().drop("rate", "reference").with_columns(pl.col("support") + " from our lab")
    return x, runs()["rate"].to_numpy(), runs()["reference"]


def test_every_kind_of_table_gives_one_fit(table):
    x, y, papers = table
    fitted = Regressor("ridge").fit(x, y, papers)
    types = ["formula", "category", "amounts", "number", "number", "number"]
    assert list(fitted.feature_types_.values()) == types and fitted.score(x, y) > 0.98
    frame = x.to_pandas().set_axis(np.arange(len(y))[::-1])
    for other in (frame, frame.convert_dtypes(), frame.astype({"support": "category"}), x.rows()):
        other = np.array(other, object) if isinstance(other, list) else other
        again = Regressor("ridge").fit(other, pd.Series(y), papers.to_list())
        assert again.predict(other) == pytest.approx(fitted.predict(x))
    assert fitted.predict(frame) == pytest.approx(fitted.predict(x))


def test_it_is_the_engines_model_and_allows_for_groups(plain):
    random = np.random.default_rng(0)
    x, groups = random.normal(size=(60, 3)), np.arange(60) // 6
    data = plain(x, x[:, 0] + random.normal(size=10)[groups], groups)
    grouped = Regressor().fit(x, data.y, groups).predict(x)
    assert grouped == pytest.approx(fit(data).estimate(data.features))
    assert grouped != pytest.approx(Regressor().fit(x, data.y).predict(x))


def test_a_categorical_column_is_never_read_as_formulas_or_numbers():
    x = pd.DataFrame({"method": ["WI", "CP"] * 5, "rig": [1, 2, 3, 4, None] * 2}, dtype="category")
    fitted = Regressor("ridge").fit(x, np.arange(10))
    assert set(fitted.feature_types_.values()) == {"category"}


def test_a_missing_formula_is_not_sodium_nitride():
    fitted = Regressor("ridge").fit(pd.DataFrame({"a": ["Na", "N2", "Fe", "Ni"]}), [9, 9, 0, 1])
    unknown = fitted.predict(pl.DataFrame({"a": [None]}))
    for frame in (pd.DataFrame, pl.DataFrame):
        assert fitted.predict(frame({"a": [np.nan]})) == unknown


def test_text_in_a_column_of_numbers_is_named(table):
    x, y, _ = table
    with pytest.raises(CatalodeError, match=r'loading is a column of numbers.*"high"'):
        Regressor("ridge").fit(x, y).predict(x.with_columns(loading=pl.lit("high")))
    typed = x["temperature_c"].cast(pl.String).scatter(7, "ca. 300")
    with pytest.raises(CatalodeError, match=r'row 7 holds "ca. 300"'):
        Regressor("ridge").fit(x.with_columns(typed), y)


def test_it_works_in_pipelines_and_searches(table):
    x, y, papers = table
    search = GridSearchCV(Regressor(), {"model": ["knn", "ridge"]}, cv=GroupKFold(3))
    assert search.fit(x, y, groups=papers).best_params_ == {"model": "ridge"}
    pipeline = make_pipeline(StandardScaler(), Regressor("linear"))
    assert cross_val_score(pipeline, x["loading", "temperature_c"], y, cv=3).min() > 0.6


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("convert", [pl.DataFrame, pl.DataFrame.to_pandas])
def test_a_trained_model_is_a_fitted_regressor(model, convert):
    fitted, x, y = model.to_sklearn(), convert(model.data.features), model.data.y
    assert fitted.predict(x) == pytest.approx(model.predict(model.snapshot.inputs)["prediction"])
    losses = permutation_importance(fitted, x, y, n_repeats=2, random_state=0).importances_mean
    assert x.columns[losses.argmax()] == "temperature_c"
    x = model.data.features.to_pandas()  # partial_dependence takes no polars frame.
    by_support = partial_dependence(fitted, x, ["support"], categorical_features=["support"])
    assert np.diff(by_support["average"][0]) == pytest.approx(2, abs=0.2)
    swept = partial_dependence(fitted, x, ["temperature_c"], grid_resolution=3)
    slopes = np.diff(swept["average"][0]) / np.diff(swept["grid_values"][0])
    assert slopes == pytest.approx(0.05, rel=0.05)
    assert clone(fitted).fit(x, y).predict(x) == pytest.approx(fitted.predict(x), rel=1e-3)


def test_a_users_regressor_is_scored_as_scikit_learn_scores_it(plain):
    random = np.random.default_rng(0)
    x = random.normal(size=(40, 3)).astype(np.float32) * [1, 8, 64]
    data, own = plain(x, x[:, 0] + random.normal(size=40), np.arange(40) // 4), Ridge(30)
    expected = cross_val_predict(own, x, data.y, cv=PredefinedSplit(data.folds()))
    assert cross_validate(data, own).predictions == pytest.approx(expected)
    assert not hasattr(own, "coef_")


def test_users_regressors_meet_the_same_folds_and_every_type_of_feature(filled, dataset):
    by_name = make_column_transformer(
        (OneHotEncoder(), ["support"]), (SimpleImputer(), ["loading", "temperature_c"])
    )
    models = {
        "ours": "linear",
        "bare": LinearRegression(),
        "imputing": make_pipeline(SimpleImputer(), LinearRegression()),
        "by name": make_pipeline(by_name, LinearRegression()),
        "wrapped": Regressor("linear"),
        "median": DummyRegressor(strategy="median"),
    }
    mae = dict(filled.compare("runs", models)["model", "mae"].rows())
    assert mae["bare"] == pytest.approx(mae["ours"], rel=1e-3)
    assert mae["median"] == mae["baseline (median)"]
    assert max(mae["imputing"], mae["wrapped"]) < 0.5 * mae["by name"] < 0.25 * mae["median"]
    first, second = (compare(dataset, RandomForestRegressor(2)) for _ in range(2))
    assert first.equals(second) and first["model"][0] == "RandomForestRegressor(n_estimators=2)"


def test_a_users_regressor_keeps_its_warnings(dataset):
    with pytest.warns(ConvergenceWarning):
        cross_validate(dataset, MLPRegressor(max_iter=1), np.arange(120) % 2)


def test_models_of_one_name_and_a_lone_recipe_are_all_compared(dataset):
    two = [dataset.choose({"name": "knn", "parameters": {"n_neighbors": n}}) for n in (1, 9)]
    assert set(compare(dataset, two)["model"]) == {"knn", "knn #2", "baseline (median)"}
    assert compare(dataset, {"name": "ridge", "log_target": True}).height == 2


def test_what_cannot_be_saved_or_scored_is_refused(filled, tmp_path):
    for own in (RandomForestRegressor(), make_pipeline(Ridge())):
        with pytest.raises(CatalodeError, match=r"never as a pickle.*compare"):
            filled.train("simple", tmp_path / "m", own)
    assert not (tmp_path / "m").exists()
    with pytest.raises(CatalodeError, match="not a regressor"):
        filled.compare("simple", LogisticRegression())


def test_the_package_loads_without_scikit_learn():
    script = (
        "import sys; from catalode.ml import Model, compare; assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_formula_that_cannot_be_read_is_named():
    formulas = pl.DataFrame({"alloy": ["TiFe", "LaNi5", "Mg2Ni"]})
    fitted = Regressor("ridge").fit(formulas, [1, 2, 3])
    with pytest.warns(UserWarning, match='row 1, "LaNi5-xAlx"'):
        fitted.predict(pl.DataFrame({"alloy": [None, "LaNi5-xAlx"]}))
