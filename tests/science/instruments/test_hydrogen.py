import numpy as np
import pytest
from pytest import approx

from catalode.science.instruments.hydrogen import analyse_flow, analyse_run
from tests.support import simulated_signals as simulated


@pytest.mark.parametrize("readings", [13, 40, 3000])
@pytest.mark.parametrize("dark", [0, 0.25])
def test_the_lit_period_is_found_and_a_plain_run_is_left_whole(readings, dark):
    for seed in range(20):
        run = simulated.hydrogen_run(50, np.random.default_rng(seed), readings, dark)
        found = analyse_run(*run).values
        assert found["rate_umol_h"] == approx(50, rel=0.05)
        assert "retained_pct" not in found


@pytest.mark.parametrize("readings", [8, 30, 500])
def test_scatter_alone_seldom_gives_a_rate(readings):
    time, rng = np.linspace(0, 4, readings), np.random.default_rng(0)
    for analyse in (analyse_run, analyse_flow):
        assert sum(bool(analyse(time, rng.normal(0, 1, readings)).values) for _ in range(40)) <= 4


def test_a_failed_injection_starts_no_cycle():
    found = analyse_run(np.arange(7.0), np.array([0, 100, 200, 3, 400, 500, 600.0]))
    assert found.values["rate_umol_h"] == approx(100)
    assert "left out, at 180 min" in str(found)


def test_a_lamp_that_is_switched_twice_with_no_purge():
    time = np.arange(0, 5.01, 0.1)
    found = analyse_run(time, np.interp(time, [0, 2, 3, 5], [0, 200, 200, 350])).values
    assert (found["rate_umol_h"], found["retained_pct"]) == approx((100, 75), rel=0.01)


def test_a_stream_settles_at_its_rate_in_each_cycle():
    time, rng = np.arange(0, 8, 0.05), np.random.default_rng(0)
    lit = 40.0 * (abs(time - 2) < 1) + 30 * (abs(time - 6) < 1)
    mixed = np.convolve(lit, 0.3 * 0.7 ** np.arange(40))[: len(time)]
    found = analyse_flow(time, 2 + mixed + rng.normal(0, 0.3, len(time))).values
    assert (found["rate_umol_h"], found["retained_pct"]) == approx((40, 75), rel=0.02)


@pytest.mark.parametrize("at", [0.5, 1.2, 2])
def test_a_bubble_on_the_sensor_is_no_cycle(at):
    time, amount = simulated.hydrogen_run(50, np.random.default_rng(0), 2000, noise=0.002)
    found = analyse_run(time, amount + 30 * np.exp(-(((time - at) / 0.02) ** 2))).values
    assert found["rate_umol_h"] == approx(50, rel=0.05)
    assert "retained_pct" not in found
