"""The update, on simulated errors whose structure is known."""

import numpy as np
import pytest
from pytest import approx

from catalode.ml.features.target_transform import Link
from catalode.ml.given.effects import Effects, Runs
from catalode.ml.given.rehearsal import Rehearsal

GROUPS = np.repeat(np.arange(200), 10)


def simulated(offset=0.0, stretch=0.0, noise=1.0):
    random = np.random.default_rng(0)
    points = random.normal(size=(len(GROUPS), 3))
    predicted = random.normal(size=len(GROUPS))
    offsets, stretches = random.normal(size=(2, GROUPS.max() + 1))[:, GROUPS]
    errors = offset * offsets + stretch * stretches * predicted
    return Runs(predicted, points, 0 * GROUPS, errors + random.normal(0, noise, len(GROUPS)))


def rehearsed(runs):
    measured = runs.predicted + runs.errors
    return Rehearsal(runs, measured, np.ones(len(GROUPS)), GROUPS, GROUPS % 4, Link())


def flat(errors, kind=0):
    count = len(errors)
    return Runs(np.zeros(count), np.zeros((count, 1)), np.full(count, kind), np.array(errors))


@pytest.mark.parametrize("count", [1, 3, 5])
def test_offsets_are_removed_as_far_as_the_closed_form_allows(count):
    scores = rehearsed(simulated(offset=2)).scores()[str(count)]
    left = 1 + 1 / (1 / 4 + count)
    assert scores["mae"] == approx((2 / np.pi * left) ** 0.5, rel=0.06)
    assert scores["coverage"] == approx(0.9, abs=0.02)


def test_groups_with_no_offsets_are_left_alone():
    for scores in rehearsed(simulated()).scores().values():
        assert scores["mae"] == approx(scores["mae_without"], rel=0.01)


def test_a_stretch_is_learned():
    scores = rehearsed(simulated(stretch=1, noise=0.1)).scores()["3"]
    assert scores["mae"] < 0.25 * scores["mae_without"]


def test_a_rig_unlike_any_group_is_believed_and_one_wild_run_is_not():
    effects, new = Effects.learn(simulated(), GROUPS), flat([0.0])
    assert effects.update(flat([8.0, 7.5, 8.5]), new)[0] == approx(8, rel=0.1)
    assert abs(effects.update(flat([8.0, 0.5, -0.5]), new)[0]) < 0.5


def test_another_kind_of_catalyst_gets_only_part_of_the_shift():
    effects, given = Effects.learn(simulated(offset=2), GROUPS), flat([2.0, 2.0, 2.0])
    (own, surer), (other, wider) = (effects.update(given, flat([0.0], kind)) for kind in (0, 1))
    assert other == approx(own / 2, rel=0.1) and wider > surer


def test_the_rank_correlation_is_blind_to_offsets():
    assert rehearsed(simulated(offset=5, noise=0)).rank_correlation() == {
        "spearman": approx(1),
        "groups": 200,
    }
