from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from catalode.ml.two_stage.learners import GRIDS, candidates_of, predict_with_each
from catalode.ml.two_stage.strategies import STRATEGIES, fit_stages, inner_folds
from tests.support.plain_two_stage import plain_loops, simulated_samples

SMALL = {"linear": {}, "random_forest": {"n_estimators": [2, 4]}}


@pytest.fixture(scope="module")
def samples():
    """Two properties, of which the second has gaps, and one outcome."""
    whole = simulated_samples()
    return replace(whole, measured=whole.measured[:, [8, 11]], outcomes=whole.outcomes[:, :1])


def fit(train, new, grids=SMALL):
    return fit_stages(train, new, list(STRATEGIES), candidates_of(grids), 0)


def test_every_default_candidate_predicts_as_scikit_learn_and_xgboost_do(samples):
    x, y = np.c_[samples.recipe, samples.measured], samples.outcomes[:, 0]
    candidates = candidates_of(GRIDS)
    plain = [each.estimator(3).fit(x[8:], y[8:]).predict(x[:8]) for each in candidates]
    assert predict_with_each(candidates, x[8:], y[8:], x[:8], 3) == approx(
        np.array(plain), rel=1e-6
    )


def test_shared_fits_give_what_plain_grid_searches_give(samples):
    held = samples.groups % 10 == 5
    stages = fit(samples[~held], samples[held])
    plain = plain_loops(samples[~held], samples[held], SMALL)
    assert len(plain) == 6
    for key, expected in plain.items():
        assert stages.outcomes[key].predicted == approx(expected, rel=1e-6)


def test_a_training_samples_predicted_property_is_out_of_fold(samples):
    folds = inner_folds(samples.groups, 0)
    measured = samples.measured.copy()
    measured[0] *= 3
    one = {"random_forest": {"n_estimators": [5]}}
    before, after = (
        fit(each, samples[:1], one) for each in (samples, replace(samples, measured=measured))
    )
    unchanged = (before.out_of_fold == after.out_of_fold).all(axis=1)
    assert unchanged[folds == folds[0]].all()
    assert not unchanged.all()


def test_a_property_that_hardly_any_sample_has_is_not_predicted(samples):
    measured = samples.measured.copy()
    measured[3:, 1] = np.nan
    stages = fit(replace(samples, measured=measured), samples[:2])
    assert np.isnan(stages.predicted).tolist() == [[False, True]] * 2
    assert all(np.isfinite(choice.predicted).all() for choice in stages.outcomes.values())
