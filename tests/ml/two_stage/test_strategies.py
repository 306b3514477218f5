from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from catalode.ml.evaluation.folds import draw_folds
from catalode.ml.two_stage.grid_search import GRIDS, candidates_of, fit_sizes
from catalode.ml.two_stage.strategies import INNER_FOLDS, STRATEGIES, fit_stages
from tests.support.plain_two_stage import plain_loops, plain_pipeline, simulated_samples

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
    for each in candidates:
        plain = plain_pipeline(each.learner, 3, **each.settings).fit(x[8:], y[8:])
        larger = replace(each, settings=each.settings | {"n_estimators": 60})
        family = [each, larger] if "n_estimators" in each.settings else [each]
        assert fit_sizes(family, x[8:], y[8:], 3)[0](x[:8]) == approx(
            plain.predict(x[:8]), rel=1e-5
        )


def test_shared_fits_give_what_plain_grid_searches_give(samples):
    held = samples.groups % 10 == 5
    stages = fit(samples[~held], samples[held])
    plain = plain_loops(samples[~held], samples[held], SMALL)
    assert len(plain) == 6
    for key, expected in plain.items():
        assert stages.outcomes[key].predicted == approx(expected, rel=1e-5)


def test_a_training_samples_predicted_property_is_out_of_fold(samples):
    folds = draw_folds(samples.groups, INNER_FOLDS, 0)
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
