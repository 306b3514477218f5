import numpy as np
import pytest
from pytest import approx
from python_calamine import CalamineWorkbook
from scipy import stats

from catalode import CatalodeError
from catalode.science.kinetics import dispersion, steady_rate, turnover_frequency


@pytest.mark.parametrize(("sheet", "published"), [(0, 65.2), (1, 82.6), (2, 493.5), (3, 484.9)])
def test_the_papers_four_runs(data, sheet, published):
    book = CalamineWorkbook.from_path(data / "photo_her/kinetic_data_of_exp_validations.xlsx")
    rows = [
        row
        for row in book.get_sheet_by_index(sheet, load_merged_cells=False).to_python()
        if isinstance(row[0], float)
    ]
    rate = steady_rate([row[0] for row in rows], [row[2] for row in rows])
    assert rate.rate_umol_h == approx(published, rel=0.04)
    assert 0.2 < rate.induction_h < 0.5 and not rate.slowing


def test_a_straight_run_is_ordinary_least_squares():
    time = np.arange(8.0)
    amount = 50 * time + np.array([-3, 1, -2, 2, 0, -1, 3, -2])
    rate, line = steady_rate(time[::-1], amount[::-1]), stats.linregress(time, amount)
    assert (rate.rate_umol_h, rate.error_umol_h) == approx((line.slope, line.stderr))
    assert (rate.points, rate.induction_h) == (8, 0)


@pytest.mark.parametrize("shape", ["sudden", "gradual"])
def test_the_induction_period_is_left_out(shape):
    time = np.linspace(0, 8, 49)
    lit = (time - 1).clip(0) if shape == "sudden" else time - 1 + np.exp(-time)
    rate = steady_rate(time, 100 * lit + np.random.default_rng(0).normal(0, 2, 49))
    assert rate.rate_umol_h == approx(100, rel=0.025)
    assert rate.induction_h == approx(1, abs=0.15)


def test_a_run_that_levels_off_is_marked():
    time = np.linspace(0, 5, 11)
    assert steady_rate(time, 100 * (1 - np.exp(-time / 2))).slowing


def test_two_readings_give_no_rate():
    with pytest.raises(CatalodeError, match="3 or more times"):
        steady_rate([0, 1, 2], [0, 5, np.nan])


def test_turnover_of_platinum():
    # The usual relation for platinum spheres: dispersion = 1.12 nm / diameter.
    assert dispersion(2.24, 9.09) == approx(0.5, rel=0.01)
    assert dispersion(0.5, 9.09) == 1
    # 1 wt% is 51.26 µmol/g, and half of that is at the surface.
    assert turnover_frequency(25.63 * 3600, 1, 2.24, 195.08, 9.09) == approx(1, rel=0.01)
