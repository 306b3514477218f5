import itertools
import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalode.errors import CatalodeError
from catalode.ml.search.space import sql
from catalode.ml.search.space.definition import Space
from catalode.ml.search.space.lattice import Lattice

OXIDES = ["Ti", "V", "Mn", "Fe", "Ni", "Cu", "Ce", "W"]


def limits(most):
    return st.tuples(st.integers(0, most), st.integers(0, most)).map(lambda p: tuple(sorted(p)))


def everything(**vary):
    space = Space.load({"vary": vary})
    return space.at(np.arange(space.size))


@given(st.lists(limits(4), min_size=1, max_size=4), limits(8), limits(4))
def test_a_lattice_equals_its_brute_force_listing(each, total, present):
    lattice = Lattice(tuple(each), total, present)
    listed = [
        list(point)
        for point in itertools.product(*(range(low, high + 1) for low, high in each))
        if total[0] <= sum(point) <= total[1]
        and present[0] <= np.count_nonzero(point) <= present[1]
    ]
    assert lattice.size == len(listed)
    if listed:
        assert lattice.at(np.arange(lattice.size)).tolist() == listed
        points, valid = lattice.decode(np.random.default_rng(0).random((50, lattice.width)))
        assert all(point in listed for point in points[valid].tolist())


def test_a_fine_simplex_is_counted_without_being_listed():
    space = Space.load({"vary": {"formula": {"elements": OXIDES, "step": 0.001}}})
    assert space.size == math.comb(1007, 7)


def test_the_unit_cube_reaches_every_number_of_elements_and_the_simplex_evenly():
    lattice = Lattice(((0, 1000),) * 8, (1000, 1000), (1, 4))
    points, valid = lattice.decode(np.random.default_rng(0).random((8000, lattice.width)))
    count = np.count_nonzero(points, axis=1)
    assert valid.all()
    assert np.bincount(count)[1:] / 8000 == pytest.approx([0.25] * 4, abs=0.02)
    # The largest of three uniform fractions averages 11/18.
    assert points[count == 3].max(axis=1).mean() == pytest.approx(11_000 / 18, rel=0.02)


@given(st.lists(limits(6), min_size=1, max_size=4), limits(8), limits(4))
def test_each_point_of_a_lattice_has_a_place_in_the_cube_and_moves_stay_on_it(each, total, present):
    lattice = Lattice(tuple(each), total, present)
    points = lattice.at(np.arange(lattice.size))
    again, valid = lattice.decode(lattice.encode(points))
    assert valid.all() and (again == points).all()
    moved = lattice.nudge(points, np.random.default_rng(0))
    assert set(map(tuple, moved)) <= set(map(tuple, points))


def test_grids_hold_round_numbers_and_both_ends():
    assert everything(x={"from": 0.1, "to": 0.7, "step": 0.2})["x"].to_list() == [
        0.1,
        0.3,
        0.5,
        0.7,
    ]
    grid = everything(x={"from": 1e14, "to": 1e17, "count": 4, "log": True})
    assert grid["x"].to_list() == pytest.approx([1e14, 1e15, 1e16, 1e17])
    tiny = everything(x={"from": 1e-15, "to": 3e-15, "step": 1e-15})
    assert tiny["x"].to_list() == pytest.approx([1e-15, 2e-15, 3e-15], abs=1e-20)


def test_mixtures_are_written_as_formulas_amounts_or_fields():
    sites = {
        "A": {"elements": ["Ti", "Zr"], "limits": {"Ti": [0.9, 1]}, "step": 0.1},
        "B": {"elements": ["Mn"], "total": 2, "step": 1},
    }
    assert everything(formula={"sites": sites})["formula"].to_list() == ["Ti0.9Zr0.1Mn2", "TiMn2"]
    amounts = everything(a={"amounts": ["Rb", "Mo"], "step": 0.5, "total": [0.5, 1]})
    assert set(amounts["a"]) == {"Mo=0.5", "Mo=1", "Rb=0.5", "Rb=1", "Mo=0.5, Rb=0.5"}
    fields = everything(metals={"fields": ["fe", "cu"], "step": 1, "total": 2})
    assert fields.equals(pl.DataFrame({"fe": [0.0, 1, 2], "cu": [2.0, 1, 0]}))


def test_excluded_elements_leave_mixtures_and_lists():
    vary = {"formula": {"elements": ["Fe", "Co"], "step": 0.5}, "metal": ["Co", "Ni"]}
    space = Space.load({"exclude": ["Co"], "vary": vary})
    assert space.at(np.arange(space.size)).rows() == [("Fe", "Ni")]


FINE = '{ elements = ["Fe", "Ti", "V", "Cr", "Mn", "Ni"], step = 1e-4 }'


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[vary]\nx = 3", r"goes under \[fixed\]"),
        ("[vary]\nx = { min = 1, max = 3 }", "from = 1, to = 10"),
        ("[vary]\nx = { from = 3, to = 1 }", "less than"),
        ("[vary]\nx = { from = 1, to = 3, stepp = 1 }", 'Did you mean "step"'),
        ("[vary]\nx = [1, 2]\n[fixed]\nx = 1", "two places"),
        ("[vary]\nx = [1, 2]\n[sweep]\nt = { from = 1, to = 2 }", "a list or a grid"),
        ('[vary.formula]\nelements = ["Fe", "Xx"]\nstep = 0.1', '"Xx" is not the symbol'),
        ('[vary.formula]\nelements = ["Fe", "Ti"]\nstep = 0.3', "multiple of 0.3"),
        ('[vary.formula]\nelements = ["Fe", "Ti"]\nstep = 1e-9', "too fine"),
        ('[vary.formula]\nelements = ["Fe", "Ti"]\nstep = 0.1\neach = [0, 0.2]', "no composition"),
        ('per = "x"\nvary.x = { from = 1, to = 1e8, step = 1 }', "1,000 values at most"),
        ("".join(f"vary.x{n} = {FINE}\n" for n in range(40)), "together are too fine"),
        ("[vary]\nx = [1]\n[objective]\nmaximise = 'a'\nminimise = 'b'", "one of"),
    ],
)
def test_a_faulty_space_is_explained(toml, message):
    with pytest.raises(CatalodeError, match=message):
        Space.from_toml(toml)


def test_endless_sql_is_stopped(monkeypatch):
    monkeypatch.setattr("catalode.util.limits.QUERY_SECONDS", 0.1)
    space, endless = Space.load({"vary": {"x": [1]}}), "SELECT sum(range) FROM range(1e15::BIGINT)"
    with pytest.raises(CatalodeError, match="A constraint took more than"):
        sql.evaluate(space, endless, pl.DataFrame({sql.ID: [0]}), [], "A constraint")


def test_the_manual_shows_the_demos_space():
    root = Path(__file__).parents[3]
    shipped = (root / "catalode/demo/spaces/tife.toml").read_text(encoding="utf-8")
    assert shipped in (root / "docs/screening.md").read_text(encoding="utf-8")
