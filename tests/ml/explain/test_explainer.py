import numpy as np
import polars as pl
import pytest

from catalode import CatalodeError
from catalode.ml import fit
from catalode.ml.explain.explainer import Explainer
from catalode.ml.explain.response import response
from catalode.ml.explain.sampled_shap import SampledShap, representatives, shapley
from catalode.ml.recipe import LEARNERS

X = np.random.default_rng(0).uniform(-1, 1, (200, 10))
FEW_TREES = {"parameters": {"n_estimators": 10}}
PADRE = {"padre": True, "pairs": 300}


def explainer_of(data, model):
    return Explainer(fit(data, model), data)


@pytest.mark.parametrize("width", [4, 10])
def test_sampling_is_exact_for_effects_of_one_and_two_features(width):
    x, background = X[:5, :width], X[5:20, :width]
    values = shapley(lambda it: it[:, 0] ** 2 + it[:, 1] * it[:, 2], x, background)
    (a, b, c), (p, q, r) = x.T[:3, :, None], background.T[:3]
    expected = [a**2 - p**2, (b - q) * (c + r) / 2, (c - r) * (b + q) / 2]
    assert values[:, :3] == pytest.approx(np.mean(expected, axis=2).T)
    assert values[:, 3:] == pytest.approx(0)


def test_columns_of_one_player_move_together():
    values = shapley(lambda it: it.prod(axis=1), np.ones((1, 3)), np.zeros((1, 3)), [0, 0, 1])
    assert values[0] == pytest.approx([0.5, 0.5])


def test_a_product_is_all_interaction():
    game = SampledShap(lambda it: it[:, 0] * it[:, 1] + it[:, 2], np.zeros((1, 3)), np.arange(3), 3)
    found = game.interactions(np.array([[2.0, 3, 5]]))[0]
    assert found == pytest.approx(np.array([[0, 3, 0], [3, 0, 0], [0, 0, 5]]))


def test_the_background_stands_for_all_rows():
    predicted = np.exp(2 * X[:, 0])
    chosen = representatives(X, predicted, 16)
    assert len(set(chosen)) == 16
    assert predicted[chosen].mean() == pytest.approx(predicted.mean(), rel=0.05)


@pytest.mark.parametrize(
    "model",
    [
        *({"name": name} for name in LEARNERS if "forest" not in name and "boost" not in name),
        *({"name": name} | FEW_TREES for name in LEARNERS if "forest" in name or "boost" in name),
        {"name": "blend", "bounds": [0, 100]},
        {"name": "stacking", "members": ["ridge", "decision_tree"], "log_target": True},
        *({"name": name} | PADRE for name in ("ridge", "decision_tree", "svr")),
    ],
    ids=lambda it: "padre:" * ("padre" in it) + it["name"],
)
def test_every_model_adds_up_to_its_prediction(mixed, model):
    predictor = fit(mixed, model | {"descriptors": ["fractions"]})
    explainer = Explainer(predictor, mixed)
    unseen = mixed.features[:2].with_columns(support=pl.lit("zirconia"), alloy=pl.lit("Mg2Ni"))
    rows = pl.concat([mixed.features[:4], unseen])
    found = explainer.explain(rows)
    assert found.base + found.values.sum(axis=1) == pytest.approx(
        predictor.estimate(rows), abs=1e-6
    )
    assert mixed.y.min() < found.base < mixed.y.max()
    assert explainer.explain(rows[3:4]).values == pytest.approx(found.values[3:4], abs=1e-3)
    pairs = explainer.interactions(["heat", "support"], rows).values
    assert pairs == pytest.approx(pairs.transpose(0, 2, 1), abs=1e-3)
    assert np.ptp(found.prediction - pairs.sum(axis=(1, 2))) < 1e-6


def test_terms_are_the_tasks_own_features(mixed):
    found = explainer_of(mixed, "ridge").explain()
    assert {"heat", "support", "promoters: K", "alloy: Fe"} <= set(found.names)
    assert not any("missing" in name or " = " in name for name in found.names)
    assert set(found.ranked[:2]) == {"heat", "support"}
    assert found.by_feature().columns == mixed.features.columns
    assert found.by_feature().sum_horizontal().to_numpy() == pytest.approx(found.values.sum(axis=1))
    ceria = (found.shown["support"] == "ceria").to_numpy()
    assert (found.values[ceria, found.place("support")] > 0).all()


@pytest.mark.parametrize("model", ["linear", {"name": "linear"} | PADRE])
def test_a_plane_is_explained_by_its_slopes_in_the_targets_unit(numeric, model):
    x, slopes = X[:, :3] * [1, 10, 100], np.array([2, -3, 0.5])
    found = explainer_of(numeric(x, 7 + x @ slopes), model).explain()
    assert found.values == pytest.approx((x - x.mean(axis=0)) * slopes, abs=1e-4)
    assert found.importance()["direction"].to_list() == pytest.approx([1, -1, 1])


@pytest.mark.parametrize("model", ["svr", {"name": "extra_trees"} | FEW_TREES])
def test_the_interacting_pair_is_found(numeric, model):
    x = X[:, :4]
    explainer = explainer_of(numeric(x, 3 * x[:, 1] * x[:, 3] + x[:, 0]), model)
    strengths = explainer.interactions(["x0", "x1", "x3"], explainer.training[:30]).strengths()
    assert strengths.row(0)[:2] == ("x1", "x3")


def test_responses_follow_the_true_function(numeric):
    data = numeric(X[:, :3], np.exp(X[:, 0] - 2 * X[:, 1]))
    explainer = explainer_of(data, {"name": "linear", "log_target": True})
    curve = response(explainer, "x0", at=data.features[:1])
    assert curve.mean == pytest.approx(np.exp(curve.grids[0] - 2 * X[0, 1]), rel=1e-4)
    surface = response(explainer, "x0", "x1", grids=[[0, 0.5], [-0.5, 0, 0.5]]).to_frame()
    expected = (surface["x0"] - 2 * surface["x1"]).exp()
    assert surface["prediction"].to_list() == pytest.approx(expected.to_list(), rel=1e-4)


def test_sweeping_a_category_or_an_amount_equals_predicting_such_rows(mixed):
    explainer, rows = explainer_of(mixed, "svr"), mixed.features[:1]
    for name, value, cell in [("support", "ceria", "ceria"), ("K", 0.5, "K=0.5, Mo=0")]:
        swept = response(explainer, name, at=rows, grids=[[value]])
        changed = rows.with_columns(pl.lit(cell).alias(swept.terms[0].feature))
        assert swept.mean == pytest.approx(explainer.predictor.estimate(changed), rel=1e-5)


@pytest.mark.parametrize(
    ("names", "cause"),
    [(["haet"], 'mean "heat"'), (["alloy"], "Name one"), (["heat", "heat"], "two different")],
)
def test_a_wrong_name_gets_the_remedy(mixed, names, cause):
    with pytest.raises(CatalodeError, match=cause):
        response(explainer_of(mixed, "ridge"), *names)
