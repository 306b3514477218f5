import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import constants

from catalode.science.light import (
    LightError,
    Spectrum,
    active_flux,
    efficiencies,
    lamps,
    light_source,
)
from catalode.science.light.records import photon_flux


def photons_per_mj(wavelength_nm):
    return 1e-3 * wavelength_nm * 1e-9 / (constants.h * constants.c)


def test_the_standard_sun():
    assert active_flux("AM 1.5G", 100, 3.2).acp_cm2_s == approx(6.60e15, rel=0.01)
    flux = active_flux("AM 1.5G", 100, 3.0)
    assert (flux.acp_cm2_s, flux.app_cm2_s) == approx((1.160e16, 4.30e17), rel=0.01)
    assert (flux.source.lamp.basis, flux.acp_uncertainty_cm2_s) == ("standard", None)


def test_the_shipped_table_is_pvlibs():
    from importlib.metadata import distribution

    theirs = distribution("pvlib").locate_file("pvlib/data/ASTMG173.csv")
    table = np.loadtxt(theirs, delimiter=",", skiprows=2)
    assert np.array_equal(lamps.library_lamp("AM1.5G").spectrum.irradiance, table[:, 2])


@pytest.mark.parametrize("lamp", ["365 nm", "UV-LED 365 nm", "Xe lamp, 365 nm band-pass filter"])
def test_a_narrow_source_gives_one_photon_for_each_quantum(lamp):
    assert active_flux(lamp, 1, 3.2).acp_cm2_s == approx(photons_per_mj(365), rel=0.002)


def test_the_integral_is_exact_between_coarse_points():
    # E = λ - 300 on 300-500 nm: the integral of λ·E up to b is b³/3 - 150 b² + 4.5e6.
    ramp = {"ramp": Spectrum.measured([500, 300], [200, 0])}
    edge = constants.h * constants.c / constants.e * 1e9 / 3.2
    expected = (edge**3 / 3 - 150 * edge**2 + 4.5e6) / 20000 * photons_per_mj(1)
    flux = active_flux("ramp", 1, 3.2, band="300-500 nm", spectra=ramp)
    assert flux.acp_cm2_s == approx(expected, rel=1e-9)


@given(
    st.dictionaries(st.floats(150, 3000), st.floats(1e-3, 1e6), min_size=2, max_size=30).filter(
        lambda points: max(points) - min(points) > 1e-3
    ),
    st.floats(0.5, 6),
    st.floats(1e-3, 1e3),
)
def test_acp_stays_under_intensity_over_band_gap(points, gap, intensity):
    spectrum = Spectrum.measured(list(points), list(points.values()))
    source = type(light_source("Xe"))(lamps.Lamp("any", spectrum, "standard"))
    flux = active_flux(source, intensity, gap)
    assert 0 <= flux.acp_cm2_s <= intensity * 1e-3 / (gap * constants.e) * (1 + 1e-9)
    assert flux.acp_cm2_s <= flux.app_cm2_s * (1 + 1e-9)


@pytest.mark.parametrize("name", [*lamps.lamp_names()[1:], "LED 385 nm"])
def test_every_model_is_labelled_and_has_an_uncertainty(name):
    flux = active_flux(name, 10, 3.2)
    assert (flux.source.lamp.name, flux.source.lamp.basis) == (name, "modelled")
    assert flux.acp_uncertainty_cm2_s > 0
    assert flux.intensity_mw_cm2 == approx(10)


def test_an_led_is_uncertain_only_near_the_edge():
    clear, near = (active_flux(f"LED {peak} nm", 1, 3.2) for peak in (365, 390))
    assert clear.acp_uncertainty_cm2_s < 0.02 * clear.acp_cm2_s
    assert near.acp_uncertainty_cm2_s > 0.5 * near.acp_cm2_s


def test_a_cut_off_beyond_the_edge_leaves_nothing_active():
    flux = active_flux("300 W Xe lamp, λ > 420 nm", 100, 3.2)
    assert flux.acp_cm2_s == 0
    assert flux.app_cm2_s > 100 * photons_per_mj(420)


def test_glass_and_water():
    def passed(words, wavelength):
        bare, behind = (light_source(f"Xe lamp{text}").spectrum for text in ("", f", {words}"))
        return behind.at(wavelength) / bare.at(wavelength)

    assert passed("Pyrex", 260) < 0.02 and passed("Pyrex", 365) > 0.95
    assert passed("quartz", 260) > 0.95
    # Water absorbs 0.45 per cm at 975 nm (Hale and Querry).
    assert passed("2 cm water filter", 975) == approx(np.exp(-0.9), rel=0.02)
    assert passed("water filter", 1450) < 1e-6 and passed("water filter", 450) > 0.99


def test_a_reading_in_one_band_or_in_photons_sets_the_same_scale():
    whole = active_flux("Xe lamp", 200, 3.2)
    uva = whole.spectrum.power((315, 400))
    assert active_flux("Xe lamp", uva, 3.2, band="UV-A").acp_cm2_s == approx(whole.acp_cm2_s)
    counted = active_flux("Xe lamp", None, 3.2, photons_cm2_s=whole.app_cm2_s)
    assert counted.intensity_mw_cm2 == approx(200)


@pytest.mark.parametrize(
    ("arguments", "band", "cause"),
    [
        (("300 W Xe lamp", None, 3.2), None, "no intensity"),
        (("Xe lamp", -1, 3.2), None, "impossible intensity"),
        (("Xe lamp", 1, 387), None, "impossible band gap"),
        (("Xe lamp, > 420 nm", 1, 3.2), "UVA", "no light in the band"),
        (("Xe lamp", 1, 3.2), "bluish", "unclear meter band"),
    ],
)
def test_what_cannot_be_counted_says_why(arguments, band, cause):
    with pytest.raises(LightError) as raised:
        active_flux(*arguments, band=band)
    assert raised.value.cause == cause


def test_a_measured_spectrum_is_found_by_name_or_replaces_a_model():
    line = Spectrum.measured([349, 350, 351], [0, 1, 0])
    own = {"Rig 2": line, "xenon arc": line}
    for text in ("rig 2", "Rig 2, Pyrex", "300 W Xe lamp"):
        flux = active_flux(text, 1, 3.2, spectra=own)
        assert flux.acp_cm2_s == approx(photons_per_mj(350), rel=1e-4)
    assert light_source("Hg-Xe lamp", own).lamp.basis == "modelled"
    with pytest.raises(LightError):
        light_source("Rig 22", own)


def test_efficiencies():
    photons = 1e-6 * constants.N_A / 3600  # one µmol an hour
    assert efficiencies(1, 2, photons, 10 * photons) == approx(
        {"photonic_efficiency_pct": 50, "apparent_quantum_yield_pct": 10}
    )


def test_records_get_a_value_or_a_reason():
    rows = [
        ("AM 1.5G", 100.0, None, None, 3.2),
        ("300 W Xe lamp", None, None, None, 3.2),
        ("AM 1.5G", 100.0, None, None, None),
        ("UV light", 5.0, None, None, 3.2),
        (None, 5.0, None, None, 3.2),
        (None, None, None, None, None),
    ]
    spectra = pl.DataFrame(schema={"lamp": str, "wavelength_nm": float, "irradiance": float})
    result = photon_flux(*pl.DataFrame(rows, orient="row"), spectra)
    assert result["acp"].to_list() == [approx(6.60e15, rel=0.01), *[None] * 5]
    causes = [None, "no intensity", "no band gap", "vague lamp", "no lamp", None]
    assert result["cause"].to_list() == causes
    assert result["app"][2] == result["app"][0]
