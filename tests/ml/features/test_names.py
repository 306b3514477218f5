"""What the names in a category give a model."""

import numpy as np
import polars as pl
import pytest

from catalode.ml import Dataset, fit
from catalode.ml.explain.explainer import Explainer
from catalode.ml.explain.response import response
from catalode.ml.features import names
from catalode.science.elements import INDEX
from catalode.snapshot.task import Variable

READING = {"name": "ridge", "descriptors": ["fractions", "names"], "parameters": {"alpha": 1e-3}}


def table(columns, y):
    frame = pl.DataFrame(columns)
    kinds = [Variable(it.name, "number" if it.dtype.is_numeric() else "category") for it in frame]
    return Dataset(frame, kinds, Variable("y", "number"), np.array(y, float), np.arange(len(y)))


@pytest.mark.parametrize(
    ("name", "elements"),
    [
        ("LaNi4.5Al.5 (M)", {"La": 1 / 6, "Ni": 0.75, "Al": 1 / 12}),
        ("Ag-0.25-Cu-0.75", {"Ag": 0.25, "Cu": 0.75}),
        ("2 wt% Pd/CeO2", {"Pd": 0.5, "Ce": 0.5}),
        ("commercial IrRuOx", {"Ir": 0.5, "Ru": 0.5}),
        ("Ni-HAP", {"Ni": 1}),
        *((word, {}) for word in ("No", "WI", "CP", "Impregnation", "none", "", "H2O")),
    ],
)
def test_elements_are_read_from_formulas_and_not_from_words(name, elements):
    assert names.elements_in(name) == pytest.approx(elements)


def test_numbers_go_by_their_units_and_subscripts_are_none():
    assert names.wording_of("200mg 0.5 wt.% Co/SiO2, 50 mg Quartz") == {
        "number in mg": 200,
        "number in wt%": 0.5,
        "number in mg (2)": 50,
        '"quartz"': 1,
    }


@pytest.mark.parametrize("order", [["a", "na", "b", "nb"], ["a", "b", "na", "nb"]])
def test_columns_of_elements_are_one_composition_with_their_amounts(order):
    columns = {"a": ["Li", "Mg", "Mg", "Li"], "b": ["Mg", "Li", None, "Mg"]}
    frame = pl.DataFrame(columns | {"na": [10, 90, 100, 50], "nb": [90, 10, 0, 50]})[order]
    (slots,) = names.compositions(frame, ["a", "b"])
    assert slots == [["a", "na"], ["b", "nb"]]
    assert names.fractions(frame, slots)[:, INDEX["Li"]] == pytest.approx([0.1, 0.1, 0, 0.5])


def test_an_atomic_number_is_no_amount():
    columns = {"a": ["Li", "Mg", "Li"], "za": [3, 12, 3], "b": ["W", None, "Mo"], "zb": [74, 0, 42]}
    assert names.compositions(pl.DataFrame(columns), ["a", "b"]) == [[["a"], ["b"]]]


def test_a_new_name_is_placed_by_its_metal_and_loading_and_explained_as_one_term():
    runs = [(n, metal) for n in (1, 2, 3, 5) for metal in ("Pt", "Pd", "Ni")]
    y = [2 * n + 10 * (metal == "Pt") for n, metal in runs]
    data = table({"catalyst": [f"{n} wt% {metal}/ZSM-5" for n, metal in runs]}, y)
    predictor = fit(data, READING | {"names_only": True})
    new = pl.DataFrame({"catalyst": ["4 wt% Pt/ZSM-5", "4wt% Ni/ZSM-5"]})
    assert predictor.estimate(new) == pytest.approx([18, 8], abs=0.05)

    explainer = Explainer(predictor, data)
    assert [term.name for term in explainer.terms] == ["catalyst"]
    curve = response(explainer, "catalyst", grids=[["1 wt% Pt/ZSM-5", "5 wt% Pd/ZSM-5"]])
    assert curve.mean == pytest.approx([12, 10], abs=0.05)


def test_no_two_columns_share_a_name():
    oxides = [f"Sr{n}TiO{n + 2}" for n in range(1, 40)]
    columns = table({"oxide": oxides}, range(39)).encoded()[0].columns
    assert sum(it.endswith(": mean electronegativity") for it in set(columns)) == 2
    assert len(set(columns)) == len(columns)


def test_a_feature_that_is_left_out_reaches_no_pooled_column():
    data = table({"a": ["Li", "Mg", "Na", "Li"], "b": ["Mg", "Li", "Li", "Na"]}, [1, 2, 3, 4])
    assert "a and other elements: Mg" in fit(data, READING).columns
    only = fit(data, READING | {"features": ["a"]})
    assert len(only.estimate(data.features.select("a"))) == 4
