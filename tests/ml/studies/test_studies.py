import numpy as np
import pytest

from catalode import CatalodeError
from catalode.ml import cross_validate
from catalode.ml.studies.clusters import leave_clusters_out
from catalode.ml.studies.errors import binned, error_by_bin
from catalode.ml.studies.learning import learning_curve
from catalode.ml.studies.robustness import scramble, seed_agreement

random = np.random.default_rng(0)
X = random.normal(size=(150, 4))
Y = X @ [3, 2, 1, 0] + random.normal(0, 0.5, 150)
FOLDS = np.arange(150) % 3


def test_the_learning_curve_ends_at_the_cross_validated_score(numeric):
    data = numeric(X, Y)
    table = learning_curve(data, "knn", FOLDS, sizes=[10, 30, 10_000]).table
    assert table["rows"].to_list() == [10, 30, 100]
    assert table["mae"].is_sorted(descending=True)
    assert table["mae"][-1] == pytest.approx(cross_validate(data, "knn", FOLDS).scores["mae"])
    with pytest.raises(CatalodeError, match="at least 5"):
        learning_curve(data, "knn", sizes=[2])


@pytest.mark.parametrize("method", ["kmeans", "dbscan"])
def test_three_blobs_are_found_and_defeat_a_local_model(numeric, method):
    x = np.array([[0, 0], [9, 0], [0, 9]])[FOLDS] + 0.3 * X[:, :2]
    study = leave_clusters_out(numeric(x, x @ [1, -1]), "knn", method=method)
    found = study.details["rows"]["cluster"].to_numpy()
    assert len(set(zip(found[found >= 0], FOLDS[found >= 0], strict=True))) == 3
    assert study.figures["clusters"] == 3
    assert study.table["mae"].min() > 5


def test_too_few_rows_for_clusters_is_said(numeric):
    with pytest.raises(CatalodeError, match="--leave-out"):
        leave_clusters_out(numeric(X[:8], Y[:8]), "ridge")


def test_bins_by_hand():
    measured, predicted = np.array([-0.05, 0.3, 0.35, 0.9]), np.array([0.05, 0.5, 0.25, np.nan])
    expected = [(-0.1, 0, 1, 0.1, 0.1), (0.3, 0.4, 2, 0.15, 0.05)]
    assert binned(measured, predicted, 0.1).to_numpy() == pytest.approx(np.array(expected))
    with pytest.raises(CatalodeError, match="or wider"):
        binned(measured, predicted, 0)


def test_the_bins_add_up_to_the_score(numeric):
    study = error_by_bin(numeric(X, Y), "knn", FOLDS)
    table = study.table
    assert table["rows"].dot(table["mae"]) / 150 == pytest.approx(study.figures["mae"])
    assert table["bias"][0] > 0 > table["bias"][-1]


def test_scrambling_tells_a_signal_from_none(numeric):
    real = scramble(numeric(X, Y), "ridge", FOLDS, repeats=9).figures
    assert (real["p_value"], real["false_claims"]) == (0.1, 0)
    assert real["shuffled_r2"] < 0.05 < 0.9 < real["r2"]
    assert scramble(numeric(X[:, 3:], Y), "ridge", FOLDS, repeats=9).figures["p_value"] > 0.1


def test_limits_of_agreement_are_bland_and_altmans(numeric):
    data, model = numeric(X, Y), {"name": "extra_trees", "parameters": {"n_estimators": 3}}
    first, second = (cross_validate(data, model, FOLDS, seed).predictions for seed in (4, 5))
    figures, change = seed_agreement(data, model, FOLDS, seed=4).figures, second - first
    assert figures["upper"] == pytest.approx(change.mean() + 1.96 * change.std(ddof=1))
    assert "whatever the seed" in seed_agreement(data, "linear", FOLDS).verdict
