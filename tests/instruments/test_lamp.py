import json

import pytest
from pytest import approx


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
