import numpy as np
import polars as pl
import pytest

from catalode.ml.features.magpie import magpie, magpie_matrix
from catalode.science.composition import describe
from catalode.science.elements import SYMBOLS
from tests.support.plain_matminer import alloys, matminer_featurizer, matminer_magpie

COMPOUNDS = ["TiO2", "Fe3O4", "Al2O3", "NaBH4", "Mg2Si", "SiC", "LaNi4Sn", "K4Fe(CN)6", "Pd"]


def assert_equals_matminer(formulas):
    np.testing.assert_allclose(
        magpie(formulas).to_numpy(), matminer_magpie(formulas), rtol=0, atol=1e-9
    )


def test_names_are_matminers():
    assert magpie([]).columns == matminer_featurizer().feature_labels()


@pytest.mark.filterwarnings("ignore:No Pauling")
def test_equals_matminer_on_compounds_alloys_and_every_element():
    assert_equals_matminer([*COMPOUNDS, *alloys(50), *(f"{symbol}2O3" for symbol in SYMBOLS)])


def test_equals_matminer_on_ml_hydpark(data):
    table = pl.read_csv(data / "hydrides/ML-HYDPARK_v0.0.5.csv", infer_schema=False)
    assert_equals_matminer(table["Composition_Formula"].unique().to_list())


def test_a_rounded_key_has_its_formulas_features():
    keys = describe(pl.Series(COMPOUNDS))["key"]
    np.testing.assert_allclose(magpie(keys), magpie(COMPOUNDS), rtol=1e-4, atol=1e-4)


def test_an_indefinite_formula_gives_nulls_in_its_place():
    features = magpie(["Ti1-xVx", "TiFe", None])
    assert features["0-norm"].to_list() == [None, 2, None]
    assert set(features.row(0)) == {None}


def test_matrix_of_chosen_elements_over_several_blocks():
    amounts = np.tile([[1, 1, 0], [0, 2, 0], [1, 0.9, 0.1]], (1100, 1))
    expected = np.tile(magpie(["TiFe", "Fe", "TiFe0.9Mn0.1"]).to_numpy(), (1100, 1))
    np.testing.assert_allclose(magpie_matrix(amounts, ["Ti", "Fe", "Mn"]), expected, atol=1e-9)
