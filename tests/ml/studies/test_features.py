import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr

from catalode import CatalodeError
from catalode.ml import cross_validate, fit
from catalode.ml.studies.features.methods import METHODS
from catalode.ml.studies.features.reduction import reduce
from catalode.ml.studies.features.select import ablate, rank, select

random = np.random.default_rng(0)
X = random.normal(size=(120, 6))
X[:, 5] = X[:, 0] + random.normal(0, 0.3, 120)
Y = 3 * X[:, 0] + 2 * X[:, 1] + random.normal(0, 0.2, 120)
FOLDS = np.arange(120) % 2


def test_ranking_gives_scipys_correlations_and_names_the_twin(numeric):
    table = rank(numeric(X, Y)).table
    assert set(table["term"][:3]) == {"x0", "x1", "x5"}
    first = table.filter(term="x0").row(0, named=True)
    assert first["pearson"] == pytest.approx(pearsonr(X[:, 0], Y)[0], abs=1e-6)
    assert first["spearman"] == pytest.approx(spearmanr(X[:, 0], Y)[0], abs=1e-6)
    assert first["most_like"] == "x5"


@pytest.mark.parametrize("method", METHODS)
def test_each_method_keeps_the_true_features(numeric, method):
    data = numeric(X, Y)
    study = select(data, "ridge", FOLDS, method=method, keep=3)
    assert {"x0", "x1"} <= set(study.figures["kept"])
    assert study.figures["mae"] < 0.25
    assert set(fit(data, study.figures["recipe"]).encoder.columns) == set(study.figures["kept"])


def test_pruning_drops_the_weaker_twin_alone(numeric):
    kept = select(numeric(X, Y), "ridge", FOLDS).figures["kept"]
    assert sorted(kept) == ["x0", "x1", "x2", "x3", "x4"]


def test_inner_folds_choose_how_many_to_keep(numeric):
    study = select(numeric(X[:, :4], Y), "ridge", FOLDS, method="importance")
    assert sorted(study.figures["kept"]) == ["x0", "x1"]


def test_selecting_among_noise_finds_no_skill(numeric):
    noise = np.random.default_rng(1)
    data, folds = numeric(noise.normal(size=(60, 400)), noise.normal(size=60)), np.arange(60) % 3
    study = select(data, "linear", folds, method="correlation", keep=10)
    leaked = cross_validate(data, study.figures["recipe"], folds)
    assert leaked.scores["mae"] < leaked.baseline_scores["mae"] < study.figures["mae"]


def test_ablation_sees_through_a_twin_only_when_both_go(numeric):
    study = ablate(numeric(X, Y), "linear", FOLDS, features=["x2", "x5", ["x0", "x5"]])
    changes = dict(study.table.select("without", "change").rows())
    assert changes["x0 + x5"] > 2
    assert max(abs(changes["x2"]), abs(changes["x5"])) < 0.02
    assert "worse without: x0 + x5" in study.verdict


def test_ablation_reaches_a_members_own_features(numeric):
    members = [{"name": "linear", "features": ["x0", "x1"]}, {"name": "ridge", "features": ["x1"]}]
    data = numeric(X, Y)
    study = ablate(data, {"name": "blend", "members": members}, FOLDS, features=["x1"])
    alone = cross_validate(data, {"name": "linear", "features": ["x0"]}, FOLDS)
    assert study.table["mae"].item() == pytest.approx(alone.scores["mae"], rel=1e-3)


def test_ablation_takes_whole_features_by_default(mixed):
    table = ablate(mixed, "ridge", np.arange(80) % 2).table
    assert sorted(table["without"]) == sorted(mixed.features.columns)
    with pytest.raises(CatalodeError, match="no feature to learn from"):
        ablate(mixed, "ridge", features=[mixed.features.columns])


def test_all_components_lose_nothing_and_a_map_loses_some(numeric):
    study = reduce(numeric(X[:60], Y[:60]), "linear", FOLDS[:60], components=[1, 50])
    one, every, tsne = study.table.rows(named=True)
    assert (every["components"], every["change"]) == (6, pytest.approx(0, abs=1e-5))
    assert one["effect"] == tsne["effect"] == "worse"
    assert study.details["maps"].columns == ["measured", "pca1", "pca2", "tsne1", "tsne2"]
