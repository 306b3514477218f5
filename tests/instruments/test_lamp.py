import json

import numpy as np
import pytest
from pytest import approx

from catalode.errors import CatalodeError
from catalode.science.light.detector import edge_end_nm


def acp(cli, *arguments):
    return json.loads(cli("acp", *arguments, "--json").stdout)


@pytest.mark.parametrize(
    "intensity", ["100", "1 sun", "1000 W/m2", "0.1 W cm-2", "7.147e-7 einstein cm-2 s-1"]
)
def test_an_intensity_in_any_unit(cli, store, intensity):
    result = acp(cli, "--lamp", "AM 1.5G", "--intensity", intensity, "--band-gap", "387.45 nm")
    assert (result["acp_cm2_s"], result["app_cm2_s"]) == approx((6.60e15, 4.30e17), rel=0.002)
    assert not store.path.exists()


def test_efficiencies_and_a_plot(cli, tmp_path):
    light = ["--lamp", "LED 365 nm", "--intensity", "1e-7 einstein/s", "--band-gap", "3.2"]
    result = cli(
        "acp", *light, "--area", 10, "--rate", "0.036 mmol/h", "--plot", tmp_path / "a.png"
    )
    assert "Photonic efficiency     10 %" in result.stdout
    assert "Apparent quantum yield  20 %" in result.stdout
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["--lamp", "300 W Xe lamp"], "power does not give it"),
        (["--lamp", "Xe", "--intensity", "300 W", "--area", "20"], "is a power"),
        (["--lamp", "Xe", "--intensity", "5-10"], "one number"),
        (["--lamp", "Xe", "--intensity", "3 kg"], "a unit such as mW/cm2"),
        (["--lamp", "Xe", "--intensity", "1e-7 einstein/s"], "Give the area"),
        (["--lamp", "Xe", "--intensity", "5", "--rate", "5"], "area too"),
        (["--lamp", "UV light", "--intensity", "5"], "does not name a spectrum"),
        (["--intensity", "5"], "Give a lamp"),
    ],
)
def test_mistakes_name_their_remedy(cli, arguments, remedy):
    assert remedy in cli("acp", *arguments, "--band-gap", 3.2, ok=False).output


@pytest.mark.parametrize("name", ["TLD-36W-BLB-108.csv", "Q-Panel_UVA-340.csv"])
@pytest.mark.parametrize("gap", [3.0, 3.2, 3.3])
def test_the_blacklight_model_against_measured_tubes(cli, data, name, gap):
    reading = ["--intensity", 1, "--band-gap", gap]
    measured = acp(cli, "--spectrum", data / "spectra" / name, *reading)["acp_cm2_s"]
    assert acp(cli, "--lamp", "blacklight", *reading)["acp_cm2_s"] == approx(measured, rel=0.1)


def test_part_of_a_spectrum_cannot_be_scaled_to_a_total(cli, data):
    arguments = ["--spectrum", data / "spectra/Xe-arc-lamp.csv", "--intensity", 1, "--band-gap", 3]
    assert "still bright where it ends" in cli("acp", *arguments, ok=False).output
    assert "already bright where it starts" in cli("acp", *arguments, "--band", "PAR").stderr


def test_a_file_of_several_spectra_needs_a_column(cli, data):
    file = data / "spectra/ASTMG173.csv"
    arguments = ["--spectrum", file, "--intensity", 100, "--band-gap", 3.2]
    assert "--column" in cli("acp", *arguments, ok=False).output
    assert acp(cli, *arguments, "--column", "global")["acp_cm2_s"] == approx(6.60e15, rel=0.002)


NM = np.arange(180.0, 861, 2)
AMBER = 40 * np.exp(-(((NM - 570) / 50) ** 2))
ULTRAVIOLET = 10 * np.exp(-(((NM - 365) / 8) ** 2))
EDGE = 16 * np.exp(-(NM - 208) / 9) * (NM >= 208)


def active(store, file, **settings):
    return store.acp(None, 10, 3.2, spectrum=file, **settings)["acp_cm2_s"]


@pytest.mark.parametrize(
    ("header", "settings"),
    [
        ('"REM: test tube (QNTM)"\n"LIMS: 180- 860NM"', {}),
        ("Units: µmol/m2/s/nm\n", {}),
        ('"REM: test tube (QNTM)"\r"LIMS: 180- 860NM"', {}),
        ("Readings are in µmol m-2 s-1 nm-1\nWavelength Irradiance", {}),
        ("nm Irradiance[µE/m2/s/nm]", {}),
        ("nm photons", {}),
        ("", {"unit": "photons"}),
    ],
)
def test_a_spectrum_in_photons(store, export, header, settings):
    power = active(store, export("", [NM, AMBER + ULTRAVIOLET]))
    file = export(header, [NM, NM * (AMBER + ULTRAVIOLET)], " ")
    assert active(store, file, **settings) == approx(power)
    if header:
        with pytest.raises(CatalodeError, match="says otherwise"):
            active(store, file, unit="power")


def test_meters_that_write_no_plain_columns(store, export):
    light = AMBER + ULTRAVIOLET
    power = active(store, export("", [NM, light]))
    named = [[f"{nm:.0f}nm" for nm in NM], light]
    li_180 = export("Model Name\tLI-180\nPPFD\t129.8\nLambdaP\t495.0", named, "\t")
    assert active(store, li_180) == approx(power)
    assert active(store, export("@19/5/1997\n@17:44:58\n#", [NM, light], "\n")) == approx(power)


def test_the_detectors_edge_is_no_light_here_or_in_the_store(store, export):
    clean = active(store, export("", [NM, AMBER + ULTRAVIOLET]))
    assert active(store, export("", [NM, AMBER + EDGE])) < 1e-3 * clean
    file = export("", [NM, AMBER + ULTRAVIOLET + EDGE])
    assert active(store, file) == approx(clean, rel=0.001)
    assert active(store, file, range_nm=(300, 800)) == approx(clean, rel=0.001)
    assert active(store, file, range_nm=(200, 800)) > 1.4 * clean
    store.add_lamp("rig", export("", [NM, AMBER], name="earlier.txt"))
    store.add_lamp("rig", file)
    assert store.acp("rig", 10, 3.2)["acp_cm2_s"] == approx(clean, rel=0.001)


@pytest.mark.parametrize(
    "light",
    [
        np.exp(-(((NM - 254) / 3) ** 2)),  # a mercury line
        np.exp(-(((NM - 222) / 4) ** 2)),  # an excimer's
        np.exp(-(NM - 180) / 70),  # deuterium
    ],
)
def test_deep_ultraviolet_lamps_keep_their_light(light):
    assert edge_end_nm(NM, light) is None


def test_uncalibrated_pixels_do_not_hide_that_the_light_goes_on(store, export):
    nm = np.arange(200, 1000, 0.8)
    with pytest.raises(CatalodeError, match="still bright where it ends, at 979"):
        active(store, export("", [nm, (nm - 200) * (nm < 979.5)]))


def test_noise_about_zero_is_no_light(store, export, rng):
    nm = np.arange(200, 860, 0.4)
    clean = np.interp(nm, NM, AMBER + ULTRAVIOLET)
    noisy = clean + rng.normal(0, 0.02 + 2 * np.exp(-(nm - 200) / 40))
    found, true = (active(store, export("", [nm, each])) for each in (noisy, clean))
    assert found == approx(true, rel=0.02)


@pytest.mark.parametrize(("header", "cause"), [("nm,Counts", "raw counts"), ("nm,%T", "no lamp")])
def test_other_readings_are_no_lamp(store, export, header, cause):
    with pytest.raises(CatalodeError, match=cause):
        active(store, export(header, [NM, AMBER]))


@pytest.mark.parametrize(
    ("header", "in_ev", "power_of_nm"),
    [
        ("nm,ph/s/cm2/nm", False, 1),
        ("nm,PFD", False, 1),
        ("nm,Irradiance (1/(s cm2 nm))", False, 1),
        ("Energy (eV),Irradiance (W/m2/eV)", True, 2),
        ("Energy (eV),Irradiance (W/m2/nm)", True, 0),
    ],
)
def test_one_light_in_other_units(store, export, header, in_ev, power_of_nm):
    light = AMBER + ULTRAVIOLET
    power = active(store, export("", [NM, light]))
    file = export(header, [1239.84 / NM if in_ev else NM, light * NM**power_of_nm])
    assert active(store, file) == approx(power, rel=0.001)


def test_a_spectrum_that_is_all_edge_needs_its_range(store, export):
    with pytest.raises(CatalodeError, match="--range"):
        active(store, export("", [NM, EDGE + 1e-9]))


def test_a_white_leds_tail_may_be_cut_off(store, export):
    nm = np.arange(300.0, 1000)
    light = np.exp(-(((nm - 370) / 12) ** 2)) + np.exp(-(((nm - 600) / 100) ** 2))
    whole = active(store, export("", [nm, light]))
    assert active(store, export("", [nm[:481], light[:481]])) == approx(whole, rel=0.01)
