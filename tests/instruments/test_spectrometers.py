"""What a spectrometer's file states is used, and what it leaves open is asked."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

from catalode.errors import CatalodeError
from catalode.instruments.stated import Stated, quantity_of
from tests.support.exports import NM, absorption, measure, reflectance_pct, rows

FLAT = np.ones(len(NM))
PERKIN_ELMER = (
    "PE UV       SUBTECH     SPECTRUM    ASCII       PEDS\n   -1\npowder7.Sample.Raw.asc"
    "\n3350/2.4 860.8/2.05\n1800.8 860.8\n#HDR\n-1\n-1\n#GR\nnm\n{}\n1.0\n0.0\n800.0\n-2.0\n#DATA"
)


@pytest.mark.parametrize(
    "settings",
    [
        PERKIN_ELMER.format("%R"),
        "Feather 5\nReflectance\nSciMode:IT1=448.99ms:NS1=10",
        "TITLE\tpowder\nXUNITS\tNANOMETERS\nYUNITS\t%R\nXYDATA",
        "Photometric mode: Reflectance\nSlit width: 2 nm\n",
        "Mode/Unit-->,Reflectance[%]",
        "##TITLE=powder\n##JCAMP-DX=4.24\n##YUNITS=REFLECTANCE\n##XYPOINTS=(XY..XY)",
    ],
)
def test_the_settings_say_reflectance(export, settings):
    file = export(settings, [NM, reflectance_pct()], "\t")
    found = measure("uvvis", [file])
    assert found.values == approx({"band_gap_ev": 3.2}, abs=0.02)
    assert found.stated["signal"] == "reflectance"
    with pytest.raises(CatalodeError, match=r"states reflectance.*--signal transmittance"):
        measure("uvvis", [file], signal="transmittance")


@pytest.mark.parametrize("settings", [PERKIN_ELMER.format("A"), "YUNITS\tABSORBANCE\nXYDATA"])
def test_the_settings_say_absorbance(export, settings):
    found = measure("uvvis", [export(settings, [NM, 0.1 * FLAT], "\t")])
    assert found.values["vlt_pct"] == approx(79.43, abs=0.01)


def test_a_spectrum_that_does_not_say_is_asked_about_unless_its_name_or_title_does(export):
    columns = [NM, 80 * FLAT]
    for title in ("Reference Spectrum Present: Yes", "anti-reflection coating"):
        with pytest.raises(CatalodeError, match="does not say what it measures"):
            measure("uvvis", [export(title, columns)])
    for file in (export("", columns, name="T_film.txt"), export("Film in transmission", columns)):
        found = measure("uvvis", [file])
        assert found.values["vlt_pct"] == 80
        assert "Assumed: transmittance" in str(found)


@pytest.mark.parametrize(
    ("header", "readings"),
    [
        ("F(R)", absorption()),
        ("K-M", absorption()),
        ("Log(1/R)", -np.log10(reflectance_pct() / 100)),
    ],
)
def test_a_powders_other_columns(export, header, readings):
    found = measure("uvvis", [export(f"Wavelength (nm),{header}", [NM, readings])])
    assert found.values == approx({"band_gap_ev": 3.2}, abs=0.02)


@pytest.mark.parametrize("scale", [1, 3.5, 5, 9])
def test_the_gap_does_not_depend_on_the_height_of_a_smooth_absorbance(export, scale):
    readings = scale * absorption(3.4, direct=True)
    file = export("Wavelength (nm),Absorbance", [NM, readings])
    assert measure("uvvis", [file], direct=True).values["band_gap_ev"] == approx(3.4, abs=0.02)


def test_names_padded_with_nuls(export):
    header = f"unit-1\nSpectrometer: unit-1{chr(0) * 40}\nWave ;Transmittance\n[nm] ;[%]"
    assert measure("uvvis", [export(header, [NM, 80 * FLAT], ";")]).values["vlt_pct"] == 80


def test_the_processed_column_beside_dark_and_reference(export):
    file = export(
        "Jaz Data File\nW\tD\tR\tS\tP", [NM, FLAT, 900 * FLAT, 720 * FLAT, 80 * FLAT], "\t"
    )
    assert measure("uvvis", [file], signal="transmittance").values["vlt_pct"] == 80


def test_compressed_jcamp(export):
    header = (
        "##TITLE=film\n##JCAMP-DX=4.24\n##XUNITS=NANOMETERS\n##YUNITS=TRANSMITTANCE\n##XFACTOR=1\n"
        "##YFACTOR=0.01\n##FIRSTX=380\n##LASTX=760\n##NPOINTS={}\n##XYDATA=(X++(Y..Y))\n"
    )
    table = "380G0JJJJJJJJJ\n560G9JJJJJJJJJJ\n##END="  # 70, 71, ... 89
    found = measure("uvvis", [export(header.format(20) + table)])
    assert found.values["vlt_pct"] == approx(79)
    with pytest.raises(CatalodeError, match="20 of 30 readings"):
        measure("uvvis", [export(header.format(30) + table)])


def test_settings_above_a_workbooks_header(tmp_path):
    cells = [("Sample name", "S7"), ("Y mode", "%R"), (None, None), ("nm", "Reading")]
    cells += [(str(x), str(y)) for x, y in zip(NM, reflectance_pct(), strict=True)]
    pl.DataFrame(cells, orient="row").write_excel(tmp_path / "a.xlsx", include_header=False)
    found = measure("uvvis", [tmp_path / "a.xlsx"])
    assert found.stated == {"sample": "S7", "signal": "reflectance"}


def test_cary_samples_of_different_lengths(store, export):
    pairs = [(NM[:20], FLAT[:20])] * 3 + [(NM, absorption(3.0)), (NM[50:], reflectance_pct()[50:])]
    columns = [[*each, *[""] * (len(NM) - len(each))] for pair in pairs for each in pair]
    header = "Baseline 100%T,,a,,b,,film,,powder,,\n" + "Wavelength (nm),Abs," * 4
    file = export(f"{header}Wavelength (nm),%R,", [*columns, [""] * len(NM)])
    file.write_text(file.read_text() + "\n\nfilm,\nY Mode            Abs\n<Current> , 225.0\n")
    table = store.measure_each("uvvis", file).table
    assert table["sample"].to_list() == ["a", "b", "film", "powder"]
    assert table["band_gap_ev"][2:].to_list() == approx([3.0, 3.2], abs=0.02)
    one = measure("uvvis", [file], sample="powder")
    assert one.values == measure("uvvis", [file], columns={"signal": "10"}).values


@pytest.mark.parametrize("layout", ["wide", "series", "end to end", "blocks"])
def test_several_samples_in_one_file(store, export, layout):
    first, second = reflectance_pct(3.0), reflectance_pct(3.2)
    both = [np.r_[NM, NM], np.r_[first, second]]
    if layout == "wide":
        file = export("Wavelength (nm),R-TiO2,A-TiO2", [NM, first, second])
    elif layout == "series":
        file = export("series,Wavelength (nm),y", [np.repeat(["one", "two"], len(NM)), *both])
    elif layout == "end to end":
        file = export("nm,y", both)
    else:
        settings = "".join(f"Setting {letter}: on\n" for letter in "ABCDEF")
        file = export("\n".join(settings + rows(NM, each) for each in (first, second)))
    found = store.measure_each("uvvis", file, settings={"signal": "reflectance"})
    assert found.table["band_gap_ev"].to_list() == approx([3.0, 3.2], abs=0.02)


def test_a_second_file_of_absorbance_is_another_sample(cli, export):
    header = '"Wavelength nm." "Abs."'
    files = [export(header, [NM, absorption(gap, True)], " ", f"{gap}.txt") for gap in (3.0, 2.6)]
    with pytest.raises(CatalodeError, match="different samples"):
        measure("uvvis", files, direct=True)
    printed = cli("measure", "uvvis", *files, "--direct").stdout.splitlines()
    gaps = [float(line.split()[2]) for line in printed[2:4]]
    assert gaps == approx([3.0, 2.6], abs=0.03)


def test_two_unlabelled_spectra_that_add_up_to_too_much_are_no_pair(export):
    files = [export("", [NM, 80 * FLAT], name=f"{n}.txt") for n in (1, 2)]
    with pytest.raises(CatalodeError, match="add up to 160%"):
        measure("uvvis", files, signal="transmittance")


def test_transient_scans_under_rows_of_numeric_settings(store, export):
    time = np.arange(0, 1000, 5)
    header = (
        "decay 1\n\nLabels,500 nm,600 nm,\nStart,0.00,0.00,\nStop,995.0,995.0,\nStep,5.0,5.0,\n"
        "XAxis,Time,Time,\nYAxis,{0},{0},\n"
    )
    columns = [time, 2e-3 * np.exp(-time / 200), 1e-3 * np.exp(-time / 200)]
    file, units = export(header.format("OD"), columns), {"time": "us", "signal": "OD"}
    found = measure("tas", [file], units=units, columns={"time": "1", "signal": "2"})
    assert list(found.values.values()) == approx([1.902, 0.1386], rel=0.005)
    assert len(store.measure_each("tas", file, settings={"units": {"time": "us"}}).samples) == 2
    with pytest.raises(CatalodeError, match="detector's voltage"):
        measure("tas", [export(header.format("Volts"), columns)], units=units)


@pytest.mark.parametrize(
    ("kind", "header", "settings", "message"),
    [
        ("uvvis", "Wavelength (nm),%T", {"units": {"wavelength": "eV"}}, "says otherwise"),
        ("uvvis", "YUNITS\tLogarithm epsilon\n", {}, "absorption coefficient"),
        ("uvvis", "nm,(F(R)hv)^2", {}, "Tauc plot"),
        ("uvvis", "nm,%T", {"anode": "Cu"}, 'no uvvis setting "anode"'),
        ("uvvis", "\x01\x00\x02\x00\x00\x03", {}, "binary file"),
        ("hydrogen", "Time (min),H2 (umol)", {"units": {"time": "h"}}, "says otherwise"),
    ],
)
def test_refusals(export, kind, header, settings, message):
    with pytest.raises(CatalodeError, match=message):
        measure(kind, [export(header, [NM, 80 * FLAT])], **settings)


@pytest.mark.parametrize("label", ["R-TiO2", "T 500", "Reference", "Absolute", "Tb", "A549"])
def test_a_samples_name_is_no_quantity(label):
    assert quantity_of(label) is None


@pytest.mark.parametrize(
    ("text", "anode", "nm"),
    [
        ("Anode material,Co\nK-Alpha2 wavelength,1.7929\nK-Alpha1 wavelength,1.7890", "Co", 0.1789),
        ('\'Id: "x" Comment: "" Anode: "Mo" Scantype: "Coupled TwoTheta/Theta"', "Mo", None),
        ("  target              = Fe ", "Fe", None),
        ("# Wavelength = 0,71073", None, 0.071073),
        ("Wavelength 0.15418", None, 0.15418),
        ("lambda (nm): 0.05", None, 0.05),
        ("Measured with Co Kα radiation", "Co", None),
        ("Sample: Co3O4\nTarget: Coating 2\nK-Beta wavelength: 1.39", None, None),
    ],
)
def test_x_ray_settings_by_their_kind(text, anode, nm):
    stated = Stated.of(text)
    assert (stated.anode, stated.wavelength_nm) == (anode, nm)


def test_a_shimadzu_file_with_every_other_reading_empty(export):
    readings = ["80.0" if n % 2 else " " for n in range(401)]
    header = '"film 2.spc - RawData"\n"Wavelength nm.","T%"'
    found = measure("uvvis", [export(header, [np.arange(360.0, 761), readings])])
    assert (found.values["vlt_pct"], found.stated["sample"]) == (80, "film 2")


def test_decimal_commas_above_a_list_of_lone_numbers(export):
    text = "nm\t%T\n" + rows(NM + 0.5, 80.5 * FLAT) + "\nCalibration\n" + rows(7.5e-5 * FLAT)
    assert measure("uvvis", [export(text.replace(".", ","))]).values["vlt_pct"] == 80.5


@pytest.mark.parametrize("names", ["A,B,C", "P25,T_400,R_500"])
def test_letters_that_name_samples_state_no_signal(store, export, names):
    file = export(f"nm,{names}", [NM, *[reflectance_pct()] * 3])
    table = store.measure_each("uvvis", file, settings={"signal": "reflectance"}).table
    assert table["sample"].to_list() == names.split(",")
    assert table["band_gap_ev"].to_list() == approx([3.2] * 3, abs=0.02)


@pytest.mark.parametrize(
    ("header", "name", "cause"),
    [
        ("nm,Absorption (%)", "a.txt", "absorptance"),
        ("nm,A", "a.txt", "no absorbance"),
        ("nm,y", "TiO2_T_500.txt", "--signal"),
    ],
)
def test_percentages_are_not_taken_for_another_signal(export, header, name, cause):
    with pytest.raises(CatalodeError, match=cause):
        measure("uvvis", [export(header, [NM, reflectance_pct()], name=name)])
