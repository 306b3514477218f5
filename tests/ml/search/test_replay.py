import json

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from catalode.errors import CatalodeError
from catalode.ml.search.strategies.acquisition import choose_batch
from catalode.ml.search.strategies.surrogate import Uncertainty


def unmeasured(points):
    return Uncertainty(points, np.zeros((len(points), 0)), 1.0)


def test_settling_a_candidate_conditions_the_process_as_scikit_learn_does():
    points = np.random.default_rng(0).normal(size=(30, 3))
    uncertainty = unmeasured(points)
    for candidate in range(4):
        uncertainty.settle(candidate)
    process = GaussianProcessRegressor(Matern(nu=2.5), optimizer=None).fit(points[:4], np.zeros(4))
    assert uncertainty.spread[4:] == pytest.approx(process.predict(points[4:], return_std=True)[1])


def test_a_batch_keeps_away_from_itself_and_from_pending_experiments():
    x = np.linspace(0, 10, 201)
    losses, doubted = 0.01 * (x[:, None] - 5) ** 2, np.zeros(201, bool)
    batch = x[list(choose_batch(losses, np.ones((201, 1)), unmeasured(x[:, None]), doubted, 4))]
    assert batch[0] == 5 and np.diff(np.sort(batch)).min() > 0.5
    with_pending = unmeasured(np.append(x, 5)[:, None])
    (pick,) = choose_batch(losses, np.ones((201, 1)), with_pending, doubted, 1)
    assert 0.5 < abs(x[pick] - 5) < 1


def test_random_choice_needs_what_the_closed_form_says(toy):
    replay = toy.campaign_replay("toy", strategy="random", seeds=400, best=3)
    assert replay.at_random == (44 + 1) / (3 + 1)
    assert replay.experiments == pytest.approx(replay.at_random, rel=0.1)


def test_each_seed_has_its_own_start_and_never_picks_from_it(toy):
    replay = toy.campaign_replay("toy", strategy="random", seeds=2, start=8)
    first, second = (set(replay.starts.filter(seed=seed)["record_id"]) for seed in range(2))
    assert len(first) == len(second) == 8 and first != second
    assert replay.picks.join(replay.starts, ["seed", "record_id"]).is_empty()


@pytest.mark.parametrize("aim", [[], ["--minimise"]])
def test_a_model_that_knows_the_law_finds_the_best_at_once(toy_store, cli, tmp_path, aim):
    options = ["--start", "(record_id * 5) % 7 < 2 AND rate BETWEEN 15 AND 45", "--best", 1, *aim]
    plot = ["--plot", tmp_path / "replay.png"]
    printed = cli("campaign", "replay", "toy", *options, "--seeds", 2, "--json", *plot).stdout
    assert json.loads(printed)["experiments"] == 1


def test_a_start_that_cannot_be_learned_from_is_refused(toy):
    with pytest.raises(CatalodeError, match="The start has 0 of the 54 rows"):
        toy.campaign_replay("toy", start="time_h > 50")
