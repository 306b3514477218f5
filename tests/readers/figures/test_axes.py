import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalode import CatalodeError
from catalode.readers.figures.axes import SCALES, Axes, Axis, Tick, between, share_of
from catalode.readers.figures.boxes import Box
from catalode.readers.figures.digitised import with_error
from catalode.readers.figures.rulers import Label, Mark, Ruler
from catalode.readers.figures.scales import infer_scale
from catalode.readers.notation.number import read_number

POSITIVE = st.floats(1e-6, 1e6)


def ruler(places, minor=()):
    marks = [Mark(at, 5) for at in sorted([*places, *minor])]
    return Ruler(marks, [Label(at, Box(0, 0, 1, 1)) for at in places], ticked=True)


@pytest.mark.parametrize(
    ("scale", "value", "error"),
    [("linear", 250, 3), ("log", 200, 200 * np.log(4) / 100), ("reciprocal", 160, 160**2 * 7.5e-5)],
)
def test_half_way_along_an_axis_and_one_pixel_of_it(scale, value, error):
    axes = Axes(
        Axis(Tick(100, 0, 50), Tick(400, 100, 50), scale), Axis(Tick(0, 0, 50), Tick(5, 0, 0))
    )
    assert axes.values([50, 25])[0] == pytest.approx([value, 2.5])
    assert axes.errors([50, 25], 1)[0] == pytest.approx([error, 0.1], rel=1e-3)


def test_a_skewed_scan_is_read_along_its_own_axes():
    x, y = Axis(Tick(0, 10, 100), Tick(10, 110, 95)), Axis(Tick(0, 10, 100), Tick(1, 13, 20))
    assert Axes(x, y).values([10 + 50 + 3, 100 - 2.5 - 80])[0] == pytest.approx([5, 1])


@given(st.sampled_from(SCALES), POSITIVE, st.floats(1.1, 1e4), st.floats(0, 1))
def test_a_share_of_an_axis_comes_back(scale, first, ratio, share):
    value = between(scale, first, first * ratio, share)
    assert share_of(scale, first, first * ratio, value) == pytest.approx(share, abs=1e-6)


@given(st.floats(-1e9, 1e9), st.floats(1e-9, 1e6))
def test_a_cell_is_read_back_within_its_uncertainty(value, error):
    number = read_number(with_error(value, error))
    assert abs(number.value - value) <= 0.06 * error + abs(value) * 1e-15
    assert number.uncertainty == pytest.approx(error, rel=0.06)


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([0, 20, 40, 60], "linear"),
        ([4000, 3000, 2000, 1000], "linear"),
        ([273, 323, 373], "linear"),
        ([1, 10, 100], "log"),
        ([1, 2, 5, 10, 20], "log"),
        ([600, 500, 400, 300], "reciprocal"),
    ],
)
def test_the_labels_between_two_ticks_show_the_scale(values, scale):
    places = 800 * share_of(scale, values[0], values[-1], values)
    assert infer_scale("x", (values[0], values[-1]), ruler(places), None, 1, 1) == scale


def test_ends_that_leave_odd_values_between_them_are_refused():
    with pytest.raises(CatalodeError, match=r"7 labelled ticks.* 0, 16.67, 33.33.*0@0.0 100@600.0"):
        infer_scale("x", (0, 100), ruler(range(0, 601, 100)), None, 1, 1)


def test_two_labels_a_decade_apart_need_minor_ticks_or_a_scale():
    minor = 500 * np.log10(range(2, 10))
    assert infer_scale("y", (1, 10), ruler([0, 500], minor), None, 1, 1) == "log"
    with pytest.raises(CatalodeError, match="--y-scale"):
        infer_scale("y", (1, 10), ruler([0, 500]), None, 1, 1)


@pytest.mark.parametrize(
    ("first", "scale", "message"),
    [
        (0, "log", "cannot have both 0 and 5"),
        (5, "linear", "must differ"),
        (np.nan, "linear", "finite"),
    ],
)
def test_impossible_ticks_are_refused(first, scale, message):
    with pytest.raises(CatalodeError, match=message):
        Axis(Tick(first, 0, 0), Tick(5, 9, 0), scale)
