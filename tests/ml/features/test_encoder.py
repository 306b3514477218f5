from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from catalode import CatalodeError
from catalode.ml import Recipe, fit, magpie
from catalode.ml.explain.explainer import Explainer
from catalode.ml.explain.response import response
from catalode.ml.features.encoder import Encoder
from catalode.ml.features.target_transform import Link
from catalode.science.elements import INDEX
from catalode.science.miedema import miedema_table, mixing_enthalpy
from catalode.snapshot.task import Variable


def encoded(descriptors, **columns):
    frame = pl.DataFrame(columns)
    variables = [Variable(name, "composition") for name in columns]
    wanted = Recipe.from_dict({"descriptors": descriptors}).all_descriptors
    encoder = Encoder.learn(frame, variables, wanted)
    return pl.DataFrame(encoder.encode(frame), encoder.columns, orient="row")


def test_sites_part_the_large_metals_from_the_rest():
    laves, palladium = encoded(["sites"], a=["Ti0.5Zr0.5Mn2", "Pd"]).to_dicts()
    assert laves["a: A-site fraction"] == pytest.approx(1 / 3)
    assert (laves["a: A-site period"], laves["a: B-site group"]) == pytest.approx((4.5, 7))
    assert (palladium["a: A-site fraction"], palladium["a: A-site group"]) == (0, 10)


def test_own_statistics_and_their_differences():
    own = {"properties": ["Number"], "statistics": ["mean", "spread", "min", "max"]}
    less = {"properties": ["Number"], "features": ["a"], "minus": "b"}
    row = encoded([own | {"features": ["a"]}, less], a=["TiFe"], b=["Ni"]).row(0)
    assert row == (24, 2, 22, 26, -4)


def test_magpie_descriptors_are_the_magpie_features():
    formulas = ["LaNi5", "TiO2"]
    np.testing.assert_allclose(encoded(["magpie"], a=formulas), magpie(formulas), rtol=1e-6)


def test_miedema_parameters_and_enthalpies_are_matminers():
    from matminer.featurizers.composition import Miedema

    theirs = Miedema(impute_nan=False)
    table = theirs.df_dataset
    columns = ["molar_volume", "electron_density", "electronegativity", "R_const"]
    ours = miedema_table()[[INDEX[symbol] for symbol in table.index]]
    np.testing.assert_allclose(ours, table[[*columns, "compressibility"]])
    # matminer also corrects volumes for charge transfer, which moves the result a little.
    for pair in (["Ti", "Fe"], ["Zr", "Mn"], ["Nb", "Co"]):
        enthalpy = mixing_enthalpy(np.full((1, 2), 0.5), np.array([INDEX[it] for it in pair]))
        assert enthalpy == pytest.approx(theirs.deltaH_chem(pair, [0.5, 0.5], "ss"), rel=0.05)


def test_an_element_that_miedema_lacks_gets_no_invented_value():
    alone = encoded(["miedema", "sites"], a=["TiFe"]).row(0)
    table = encoded(["miedema", "sites"], a=["TiFe", "TiO2", "MoS2", "CdSe", "Bi2Te3", "Ti", "O2"])
    assert table.row(0) == alone
    assert table["a: mixing enthalpy"].is_nan().to_list() == [False, *[True] * 4, False, True]
    assert table["a: electronegativity mismatch"].is_finite().all()
    work_function = table["a: mean work function"].to_numpy()
    assert work_function[1] == work_function[5] and np.isnan(work_function[6])


@pytest.mark.parametrize("model", ["linear", "blend", {"name": "linear", "log_target": True}])
@pytest.mark.parametrize(
    ("unit", "least", "most", "held"),
    [
        ("%", 0, 100, True),
        ("wt%", 20, 70, True),
        ("%", 0, 100.6, True),
        ("%", 5, 130, False),
        ("K", 0, 100, False),
    ],
)
def test_a_share_stays_within_nothing_and_the_whole(plain, model, unit, least, most, held):
    x = np.linspace(0, 1, 20)[:, None]
    data = plain(x, least + (most - least) * x[:, 0])
    predictor = fit(replace(data, target=Variable("y", "number", unit)), model)
    low, high = predictor.link.bound(np.array([-500.0, 500.0]))
    assert (low >= 0 and high <= 100) == held


def test_every_column_names_its_feature(dataset):
    encoder, matrix = dataset.encoded()
    sources = dict(zip(encoder.columns, encoder.sources, strict=True))
    assert sources["support = silica"] == "support" and sources["promoters: K"] == "promoters"
    missing = matrix[:, encoder.columns.index("loading: (missing)")]
    assert (missing == dataset.features["loading"].is_null().to_numpy()).all()


def test_a_feature_that_is_always_missing_is_left_out(plain):
    x = np.column_stack([np.arange(9.0), np.full(9, np.nan)])
    assert fit(plain(x, x[:, 0]), "linear").members[0].columns == ["column_0"]


@pytest.mark.parametrize(
    "link", [Link("logit", 0, 100), Link("log", 0, shift=1), Link("sqrt", 0), Link()]
)
def test_a_link_has_an_inverse(link):
    y = np.array([0, 0.5, 60, 100])
    np.testing.assert_allclose(link.inverse(link.forward(y)), y, atol=1e-9)


def test_a_log_target_makes_an_exponential_law_linear(plain):
    x = np.linspace(0, 20, 30)[:, None]
    data = plain(x, np.exp(x[:, 0]))
    predicted = fit(data, {"name": "linear", "log_target": True}).estimate(data.features)
    np.testing.assert_allclose(predicted, data.y, rtol=1e-5)
    with pytest.raises(CatalodeError, match="no logarithm"):
        fit(plain(x, x[:, 0] - 1), {"name": "linear", "log_target": True})


def test_a_blend_finds_the_link_and_a_named_model_does_not():
    random, free = np.random.default_rng(0), Variable("y", "number")
    percent = np.clip(random.normal(60, 40, 300), 0, 100)
    assert Link.choose(percent, free, Recipe()) == Link("logit", 0, 100)
    assert Link.choose(random.lognormal(0, 1.5, 300), free, Recipe()).kind == "log"
    assert Link.choose(random.normal(size=300), free, Recipe()).kind == "identity"
    assert Link.choose(percent, free, Recipe(name="ridge")).kind == "identity"


def test_monotone_features_are_obeyed(plain):
    x = np.linspace(0, 12, 200)[:, None]
    data = plain(x, x[:, 0] + 3 * np.sin(x[:, 0]))
    for name in ("lightgbm", "xgboost"):
        recipe = {"name": name, "monotone": {"column_0": 1}, "parameters": {"n_estimators": 30}}
        assert (np.diff(fit(data, recipe).estimate(data.features)) >= -1e-9).all()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("lightgmb", 'Did you mean "lightgbm"'),
        ({"name": "lightgbm", "parameters": {"num_leafs": 3}}, 'Did you mean "num_leaves"'),
        ({"name": "svr", "parameters": {"C": -1}}, "svr cannot be fitted"),
        ({"name": "svr", "parameters": {"kernel": "poly"}}, "supports only"),
        ({"features": ["temperature"]}, 'Did you mean "temperature_c"'),
        ({"descriptors": [{"properties": ["Colum"]}]}, 'Did you mean "Column"'),
        ({"log_targt": True}, 'Did you mean "log_target"'),
    ],
)
def test_a_faulty_recipe_is_explained(dataset, model, message):
    with pytest.raises(CatalodeError, match=message):
        fit(dataset, model)


def test_ingredients_are_averaged_by_amount_over_elements_and_oxides():
    frame = pl.DataFrame(
        {
            "metals": ["Au=1, Ru=3", "TiO2=2, zeolite=5", "none", None],
            "support": ["Al2O3", "CeO2", "carbon cloth", None],
            "method": ["WI=1", "CP=1", "SI=1", "IWI=1"],
        }
    )
    types = {"metals": "amounts", "support": "category", "method": "amounts"}
    encoder = Encoder.learn(frame, [Variable(*it) for it in types.items()], ["ingredients"])
    columns = dict(zip(encoder.columns, encoder.encode(frame).T, strict=True))
    np.testing.assert_allclose(columns["metals: mean group"], [8.75, 4, np.nan, np.nan])
    np.testing.assert_allclose(columns["support: mean period"], [3, 6, np.nan, np.nan])
    assert "method: mean group" not in columns
    assert encoder.encode(frame.clear()).shape == (0, len(columns))


def test_the_default_places_an_unseen_metal_among_its_neighbours(store_of, runs):
    groups = {"Ti": 4, "Zr": 4, "V": 5, "Nb": 5, "Ni": 10, "Pd": 10, "Cu": 11, "Ag": 11}
    metals = pl.Series(list(groups) * 10)
    table = runs(80).with_columns(
        promoters=metals + "=1", rate=metals.replace_strict(groups) + pl.col("temperature_c") / 100
    )
    snapshot = store_of(table).snapshot("runs")
    predictor = fit(snapshot, Recipe(features=["promoters", "temperature_c"]))
    new = pl.DataFrame({"promoters": ["Hf=1", "Pt=1"], "temperature_c": 300.0})
    hafnium, platinum = predictor.estimate(new)
    assert platinum - hafnium > 2


def test_bumps_bend_a_mixed_ridge(plain):
    x = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    data = plain(x, x[:, 0] ** 2, np.arange(200) // 5)
    errors = [
        fit(data, {"name": "mixed_ridge", "parameters": {"bumps": n}}).estimate(data.features)
        - data.y
        for n in (0, 30)
    ]
    assert errors[1].std() < 0.25 * errors[0].std()


def test_few_rows_get_few_trees_only_where_the_recipe_asks(dataset):
    recipe = {"name": "lightgbm", "parameters": {"n_estimators": 40}}
    fits = [fit(dataset, recipe | {"full_effort_rows": rows}) for rows in (1, 240, 9000)]
    assert [len(it.members[0].fitted.roots) for it in fits] == [40, 20, 8]


def test_a_response_moves_the_averages_with_the_ingredient(dataset):
    oxides = pl.col("support").replace_strict({"silica": "SiO2", "alumina": "Al2O3"})
    features = dataset.features.with_columns(oxides, promoters=pl.col("promoters") + ", Mo=1")
    data = replace(dataset, features=features, _encodings={})
    predictor = fit(data, {"name": "ridge", "descriptors": ["ingredients"]})
    explainer, rows = Explainer(predictor, data), features[:4]
    for name, value, cell in [("support", "SiO2", "SiO2"), ("K", 0.2, "K=0.2, Mo=1")]:
        swept = response(explainer, name, at=rows, grids=[[value]])
        changed = rows.with_columns(pl.lit(cell).alias(swept.terms[0].feature))
        assert swept.mean[0] == pytest.approx(predictor.estimate(changed).mean(), rel=1e-5)
