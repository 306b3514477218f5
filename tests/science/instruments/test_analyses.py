"""Each analysis recovers what a simulation put in, and gives nothing where there is nothing."""

import numpy as np
import pytest
from pytest import approx

from catalode.science.instruments.afm import analyse_map
from catalode.science.instruments.crystals.diffraction import (
    ANATASE,
    ANATASE_CELL,
    RUTILE,
    RUTILE_CELL,
)
from catalode.science.instruments.hydrogen import analyse_run
from catalode.science.instruments.isotherms import analyse_isotherms
from catalode.science.instruments.nox import analyse_trace
from catalode.science.instruments.transient import analyse_decay
from catalode.science.instruments.uvvis import analyse_spectrum, visible_transmittance
from catalode.science.instruments.xrd import analyse_pattern
from tests.support import simulated_signals as simulated

WAVELENGTH = np.arange(300.0, 1000.0)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.mark.parametrize("thickness", [150, 260, 700, 2000])
def test_film_gives_its_thickness_and_indirect_gap(thickness, rng):
    found = analyse_spectrum(*simulated.film_spectrum(thickness, rng, haze=0.03)).values
    assert found["thickness_nm"] == approx(thickness, rel=0.03)
    assert found["band_gap_ev"] == approx(3.2, abs=0.05)


@pytest.mark.parametrize("thickness", [50, 80, 110])
def test_a_thin_films_reflection_is_not_taken_for_its_edge(thickness, rng):
    found = analyse_spectrum(*simulated.film_spectrum(thickness, rng))
    assert found.values.get("band_gap_ev", 3.2) == approx(3.2, abs=0.1)


def test_direct_gap_from_absorbance(rng):
    wavelength, transmittance = simulated.film_spectrum(900, rng, 2.6, direct=True, noise=0)
    found = analyse_spectrum(wavelength, 2 - np.log10(transmittance), "absorbance", direct=True)
    assert found.values["band_gap_ev"] == approx(2.6, abs=0.05)


def test_gap_of_a_powder_from_diffuse_reflectance():
    energy = 1239.84 / WAVELENGTH
    absorption = 0.01 + 30 * np.clip(energy - 3.1, 0, None) ** 2 / energy
    reflectance = 100 * (1 + absorption - np.sqrt(absorption**2 + 2 * absorption))
    found = analyse_spectrum(WAVELENGTH, reflectance, "reflectance")
    assert found.values == {"band_gap_ev": approx(3.1, abs=0.02)}


@pytest.mark.parametrize(
    "transmittance",
    [
        np.full_like(WAVELENGTH, 92),
        92 * np.exp(-((400 / WAVELENGTH) ** 4)),
        60 - 30 * np.exp(-(((WAVELENGTH - 550) / 50) ** 2)),
    ],
    ids=["bare glass", "scattering", "dye"],
)
def test_no_edge_and_no_fringes_give_no_values(transmittance, rng):
    found = analyse_spectrum(WAVELENGTH, transmittance + rng.normal(0, 0.3, len(WAVELENGTH)))
    assert list(found.values) == ["vlt_pct"]
    assert "edge" in found.withheld["band_gap_ev"]
    assert "fringes" in found.withheld["thickness_nm"]


def test_visible_transmittance_is_not_tilted_by_uneven_steps():
    wavelength = np.r_[np.arange(370, 450, 0.2), np.arange(450, 761, 5)]
    assert visible_transmittance(wavelength, wavelength / 10).values["vlt_pct"] == approx(56.5)
    assert "cover" in visible_transmittance(WAVELENGTH[150:], WAVELENGTH[150:]).withheld["vlt_pct"]


@pytest.mark.parametrize("size", [8, 30])
def test_pattern_gives_size_and_texture(size, rng):
    pattern = simulated.anatase_pattern(size, rng, {"200": 2, "211": 2, "220": 3})
    found = analyse_pattern(*pattern, instrument_width_deg=0.1).values
    assert found["crystal_size_nm"] == approx(size, rel=0.05)
    textures = [found[f"texture_{plane}"] for plane in ("101", "200", "211", "220")]
    assert textures == approx([0.5, 1, 1, 1.5], abs=0.08)


def test_patterns_that_cannot_be_sized_or_textured(rng):
    assert not analyse_pattern(*simulated.anatase_pattern(20, rng, height=0)).values
    sharp = analyse_pattern(*simulated.anatase_pattern(2000, rng), instrument_width_deg=0.1)
    assert list(sharp.withheld) == ["crystal_size_nm"]
    angle, counts = simulated.anatase_pattern(20, rng)
    assert "not of anatase" in analyse_pattern(angle + 6, counts).withheld["texture_101"]


@pytest.mark.parametrize("substrate", [37.8, 69.1], ids=["tin oxide", "silicon"])
def test_the_film_is_sized_and_not_its_substrate(substrate, rng):
    angle, counts = simulated.anatase_pattern(12, rng)
    counts += 20_000 * np.exp(-(((angle - substrate) / 0.1) ** 2))
    found = analyse_pattern(angle, counts, instrument_width_deg=0.1)
    assert found.values["crystal_size_nm"] == approx(12, rel=0.1)
    assert "another phase" in found.withheld["texture_101"]


@pytest.mark.parametrize(
    ("group", "cell", "oxygen", "lines"),
    [(141, ANATASE_CELL, [0, 0, 0.208], ANATASE), (136, RUTILE_CELL, [0.305, 0.305, 0], RUTILE)],
)
def test_nominal_intensities_follow_from_the_crystal_structure(group, cell, oxygen, lines):
    from pymatgen.analysis.diffraction.xrd import XRDCalculator
    from pymatgen.core import Lattice, Structure

    lattice = Lattice.tetragonal(*10 * np.array(cell))
    crystal = Structure.from_spacegroup(group, lattice, ["Ti", "O"], [[0, 0, 0], oxygen])
    pattern = XRDCalculator().get_pattern(crystal)
    planes = ("".join(map(str, each[0]["hkl"])) for each in pattern.hkls)
    calculated = dict(zip(planes, pattern.y, strict=True))
    assert {plane: calculated[plane] for plane in lines} == approx(lines, abs=7)


def test_nox_traces_of_another_shape_need_the_lamp_times(rng):
    time = np.arange(0, 60, 0.1)
    scatter = rng.normal(0, 0.003, len(time))
    twice = (abs(time - 16) < 6) | (abs(time - 41) < 6)
    for no in (1 - 0.2 * twice, 1 + 0.1 * np.exp(-time / 15), 1 - 0.2 * (time > 15)):
        assert not analyse_trace(time, no + scatter, scatter[::-1]).values
    found = analyse_trace(time, no + scatter, scatter[::-1], light_min=(15, 60))
    assert found.values["no_conversion_pct"] == approx(20, abs=0.2)


def test_nox_errors_match_the_scatter_of_repeats(rng):
    repeats = [analyse_trace(*simulated.nox_trace(2, 60, rng)) for _ in range(60)]
    nox = 100 * 3 * 0.02 * 0.4 / 3.05
    truth = {"no_conversion_pct": 2, "nox_conversion_pct": nox, "no2_selectivity_pct": 60}
    for name, true in truth.items():
        values = [repeat.values[name] for repeat in repeats]
        assert np.mean(values) == approx(true, rel=0.02)
        assert np.mean([repeat.errors[name] for repeat in repeats]) == approx(
            np.std(values), rel=0.3
        )


def test_nox_ignores_drift_and_the_filling_of_the_reactor(rng):
    time, no, no2 = simulated.nox_trace(22, 70, rng, drift=0.03)
    found = analyse_trace(time, no * (1 - np.exp(-time / 0.4)), no2).values
    assert found["no_conversion_pct"] == approx(22, abs=0.2)


def test_inactive_sample_needs_the_lamp_times_and_has_no_selectivity(rng):
    trace = simulated.nox_trace(0, 0, rng)
    assert not analyse_trace(*trace).values
    found = analyse_trace(*trace, light_min=(10, 40))
    assert found.values["no_conversion_pct"] == approx(0, abs=0.1)
    assert list(found.withheld) == ["no2_selectivity_pct"]


def test_decays(rng):
    found = analyse_decay(*simulated.power_law_decay(0.2, 0.25, rng)).values
    assert found["charge_population_mod"] == approx(0.2, rel=0.03)
    assert found["charge_half_life_ms"] == approx(0.25, rel=0.1)
    time = np.geomspace(1e-6, 1, 300)
    found = analyse_decay(time, np.exp(-time / 1e-3)).values
    assert found["charge_half_life_ms"] == approx(np.log(2), rel=0.01)
    assert "not halved" in analyse_decay(time, np.exp(-time / 9)).withheld["charge_half_life_ms"]
    assert not analyse_decay(time, rng.normal(0, 1, 300)).values
    assert not analyse_decay(time, 2.3 * np.exp(-time / 0.1) - 2 * np.exp(-time / 1e-3)).values


def test_height_map(rng):
    heights, roughness, area = simulated.rippled_surface(60, 0.5, rng)
    found = analyse_map(heights, (5, 5)).values
    assert (found["roughness_nm"], found["surface_area_um2"]) == approx(
        (roughness, area), rel=0.005
    )
    stepped = analyse_map(heights + rng.normal(0, 50, (256, 1)), None, level="lines")
    assert stepped.values["roughness_nm"] == approx(roughness, rel=0.005)
    assert "--size" in stepped.withheld["surface_area_um2"]


def test_isotherms_of_lani5(rng):
    found = analyse_isotherms(*simulated.isotherms(30.8, 108, rng)).values
    assert found.pop("plateau_slope") == approx(0.3 / 1.4, abs=0.04)
    assert found == approx(
        {
            "temperature_c": 25,
            "pressure_atm": np.exp((108 - 30800 / 298.15) / 8.3145),
            "capacity_wt_pct": 1.4,
            "hysteresis": 0.3,
            "enthalpy_kj_mol": 30.8,
            "entropy_j_mol_k": 108,
        },
        rel=0.04,
    )


def test_isotherms_that_support_less(rng):
    temperature, pressure, content = simulated.isotherms(30.8, 108, rng, temperatures_c=[25])
    unfinished = analyse_isotherms(temperature[:15], pressure[:15], content[:15])
    assert set(unfinished.values) == {"temperature_c", "absorption_pressure_atm", "plateau_slope"}
    close = analyse_isotherms(*simulated.isotherms(30.8, 108, rng, temperatures_c=[25, 28]))
    assert "apart" in close.withheld["enthalpy_kj_mol"]
    for power in (1, 2):  # Henry's law and Sieverts'
        assert not analyse_isotherms(temperature, 30 * content**power, content).values


def test_hydrogen_run(rng):
    time = np.arange(0, 4, 0.25)
    amount = 80 * (time - 0.3 * (1 - np.exp(-time / 0.3))) + rng.normal(0, 1, len(time))
    assert analyse_run(time, amount).values["rate_umol_h"] == approx(80, rel=0.03)
    assert not analyse_run(time, rng.normal(0, 1, len(time))).values
