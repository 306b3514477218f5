import numpy as np
import pytest
from pytest import approx

from catalode.science.instruments.xrd import analyse_pattern
from tests.support import simulated_signals as simulated


@pytest.mark.parametrize("share", [0, 0.05, 0.2, 0.6, 1])
@pytest.mark.parametrize("sizes", [(20, 35), (8, 40)])
def test_shares_and_sizes(share, sizes):
    pattern = simulated.anatase_pattern(
        sizes[0], np.random.default_rng(1), rutile=(share, sizes[1])
    )
    found = analyse_pattern(*pattern, instrument_width_deg=0.1).values
    assert found["rutile_pct"] == approx(100 * share, abs=2.5)
    assert found["anatase_pct"] + found["rutile_pct"] == approx(100)
    if 0.1 < share < 1:
        assert (found["anatase_size_nm"], found["rutile_size_nm"]) == approx(sizes, rel=0.1)


def test_carbon_nitrides_peak_is_not_taken_for_rutile():
    angle, counts = simulated.anatase_pattern(20, np.random.default_rng(1))
    found = analyse_pattern(angle, counts + 500 * np.exp(-(((angle - 27.4) / 0.6) ** 2)))
    assert "without rutile (101)" in found.withheld["rutile_pct"]


def test_the_shares_are_against_an_independent_structure_calculation():
    """Spurr and Myers' 0.8 against the two phases' scattering, from pymatgen."""
    from pymatgen.analysis.diffraction.xrd import XRDCalculator
    from pymatgen.core import Lattice, Structure

    from catalode.science.instruments.crystals.phases import ANATASE_WEIGHT

    def per_gram(group, cell, oxygen):
        lattice = Lattice.tetragonal(*cell)
        crystal = Structure.from_spacegroup(group, lattice, ["Ti", "O"], [[0, 0, 0], oxygen])
        pattern = XRDCalculator().get_pattern(crystal, scaled=False)
        return pattern.y.max() / (crystal.composition.weight * crystal.volume)

    anatase = per_gram("I4_1/amd", (3.7852, 9.5139), [0, 0, 0.208])
    rutile = per_gram("P4_2/mnm", (4.5933, 2.9592), [0.305, 0.305, 0])
    assert rutile / anatase == approx(ANATASE_WEIGHT, rel=0.15)


def test_two_needles_are_not_sized_as_one_peak():
    angle = np.arange(65.4, 66.7, 0.002)
    needles = sum(h * 0.5 ** ((angle - at) / 0.005) ** 2 for at, h in [(65.9, 7e4), (66.06, 6e4)])
    found = analyse_pattern(angle, np.random.default_rng(0).poisson(20 + needles)).values
    assert found["peak_width_deg"] == approx(0.01, rel=0.1)
