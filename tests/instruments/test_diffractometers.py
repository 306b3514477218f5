"""Vendors' diffraction files, with anodes other than copper."""

import zipfile

import numpy as np
import pytest
from pytest import approx

from catalode.errors import CatalodeError
from tests.support import simulated_signals as simulated
from tests.support.exports import anatase_peak, measure, rows


def spaced(values):
    return " ".join(f"{value:g}" for value in values)


def ras(angle, counts, nm, axis="TwoThetaTheta", scans=1):
    factor = np.where(counts > 1000, 10, 1)
    scan = (
        f'*RAS_HEADER_START\n*FILE_SAMPLE "S7"\n*HW_XG_WAVE_LENGTH_ALPHA2 "{10.03 * nm}"\n'
        f'*HW_XG_WAVE_LENGTH_ALPHA1 "{10 * nm}"\n*MEAS_COND_AXIS_NAME-0 "Omega"\n'
        f'*MEAS_SCAN_AXIS_X "{axis}"\n*RAS_HEADER_END\n*RAS_INT_START\n'
        f"{rows(angle, counts / factor, factor, separator=' ')}\n*RAS_INT_END\n"
    )
    return f"*RAS_DATA_START\n{scan * scans}*RAS_DATA_END\n"


def asc(angle, counts, nm, axis="2theta/theta", scans=1):
    readings = spaced(counts).replace(" ", ", ")
    scan = f"*BEGIN\n*GROUP = 0\n*START = {angle[0]}\n*STEP = 0.02\n{readings}\n*END\n"
    return f"*SAMPLE = S7\n*SCAN_AXIS = {axis}\n*WAVE_LENGTH1 = {10 * nm}\n{scan * scans}*EOF\n"


def uxd(angle, counts, nm, axis="COUPLED", scans=1):
    scan = f";\n_DRIVE='{axis}'\n_STEPSIZE=0.02\n_START={angle[0]}\n_COUNTS\n{spaced(counts)}\n"
    return f"_FILEVERSION=2\n_SAMPLE='S7'\n_WL1={10 * nm}\n_WL2=9\n{scan * scans}"


def paired_uxd(angle, counts, nm, axis="COUPLED", scans=1):
    scan = f"_DRIVE = {axis}\n_2THETACPS\n{rows(angle, counts)}\n"
    return f"_FILEVERSION = 2\n_SAMPLE = S7\n_WL1 = {10 * nm}\n{scan * scans}"


def xrdml(angle, counts, nm, axis="Gonio", scans=1, kind="Scan"):
    ends = f"<startPosition>{angle[0]}</startPosition><endPosition>{angle[-1]}</endPosition>"
    ends = "<commonPosition>25</commonPosition>" if axis == "Omega" else ends
    scan = (
        f'<scan scanAxis="{axis}"><dataPoints><positions axis="2Theta">{ends}</positions>'
        f"<intensities>{spaced(counts)}</intensities></dataPoints></scan>"
    )
    return (
        '<xrdMeasurements xmlns="http://www.xrdml.com/XRDMeasurement/1.5"><sample><id>S7</id>'
        f'</sample><xrdMeasurement measurementType="{kind}"><usedWavelength><kAlpha1>{10 * nm}'
        f"</kAlpha1></usedWavelength>{scan * scans}</xrdMeasurement></xrdMeasurements>"
    )


def rasx(angle, counts, nm, axis="TwoTheta", scans=1):
    conditions = (
        "<MeasurementConditions><GeneralInformation><SampleName>S7</SampleName>"
        f"</GeneralInformation><XrayGenerator><WavelengthKalpha1>{10 * nm}</WavelengthKalpha1>"
        f"</XrayGenerator><ScanInformation><AxisName>{axis}</AxisName></ScanInformation>"
        "</MeasurementConditions>"
    )
    profile = "\ufeff" + rows(angle, counts, counts * 0 + 1)
    members = {f"Data{n}/Profile{n}.txt": profile for n in range(scans)}
    return members | {f"Data{n}/MesurementConditions{n}.xml": conditions for n in range(scans)}


def brml(angle, counts, nm, axis="TwoTheta", scans=1):
    data = "".join(f"<Datum>1,{x},{y}</Datum>" for x, y in zip(angle, counts, strict=True))
    raw = (
        f'<RawData><DataRoutes><DataRoute>{data}<DataViews><RawDataView Start="1" Length="1">'
        f'<Varying><FieldDefinitions AxisId="{axis}"/></Varying></RawDataView>'
        '<RawDataView Start="2" Length="1"><Recording/></RawDataView></DataViews></DataRoute>'
        f'</DataRoutes><InfoItem Name="SampleName" Value="S7"/>'
        f'<WaveLengthAlpha1 Value="{10 * nm}"/>'
        "</RawData>"
    )
    return {f"Experiment0/RawData{n}.xml": raw for n in range(scans)}


FORMATS = [ras, asc, uxd, paired_uxd, xrdml, rasx, brml]


@pytest.fixture
def save(tmp_path):
    def write(content):
        if isinstance(content, str):
            (tmp_path / "scan").write_text(content)
        else:
            with zipfile.ZipFile(tmp_path / "scan", "w") as archive:
                for name, text in content.items():
                    archive.writestr(name, text)
        return [tmp_path / "scan"]

    return write


@pytest.mark.parametrize("layout", FORMATS)
@pytest.mark.parametrize("nm", [0.070932, 0.178897])
def test_the_files_wavelength_gives_the_size(save, layout, nm):
    file = save(layout(*anatase_peak(nm), nm))
    found = measure("xrd", file)
    assert found.values["crystal_size_nm"] == approx(20, rel=0.02)
    assert found.stated == {"sample": "S7", "wavelength_nm": nm}
    with pytest.raises(CatalodeError, match="--wavelength says otherwise"):
        measure("xrd", file, wavelength_nm=0.15406)


@pytest.mark.parametrize("layout", FORMATS)
def test_a_map_or_a_rocking_curve_is_refused_by_name(save, layout):
    with pytest.raises(CatalodeError, match="is a map"):
        measure("xrd", save(layout(*anatase_peak(), 0.15406, scans=12)))
    with pytest.raises(CatalodeError, match="is a rocking curve"):
        measure("xrd", save(layout(*anatase_peak(), 0.15406, axis="Omega")))


def test_repeated_scans_are_added_and_others_are_samples(save, store):
    scan = (*anatase_peak(), 0.15406)
    added = measure("xrd", save(xrdml(*scan, scans=12, kind="Repeated scan")))
    assert added.values["crystal_size_nm"] == approx(20, rel=0.02)
    table = store.measure_each("xrd", *save(ras(*scan, scans=2))).table
    assert table["sample"].to_list() == ["S7 #1", "S7 #2"]


@pytest.mark.parametrize("layout", [ras, xrdml])
def test_a_file_that_is_cut_short(save, layout):
    with pytest.raises(CatalodeError, match="is damaged"):
        measure("xrd", save(layout(*anatase_peak(), 0.15406)[:-600]))


def test_xml_entities_are_not_expanded(save, tmp_path):
    (tmp_path / "other.txt").write_text("private")
    entity = f'<!DOCTYPE x [<!ENTITY name SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    text = entity + xrdml(*anatase_peak(), 0.15406).replace("S7", "&name;")
    assert "sample" not in measure("xrd", save(text)).stated


def test_copper_is_assumed_aloud_unless_the_pattern_is_of_another_anode(export, rng):
    angle, counts = simulated.anatase_pattern(20, rng, instrument_deg=0)
    assert "Assumed: Cu Kα" in str(measure("xrd", [export("", [angle, counts])]))
    cobalt = 2 * np.degrees(np.arcsin(np.sin(np.radians(angle / 2)) * 0.1789 / 0.15406))
    file = export("", [cobalt, counts])
    with pytest.raises(CatalodeError, match="--anode Co"):
        measure("xrd", [file])
    assert measure("xrd", [file], anode="co").values["crystal_size_nm"] == approx(20, rel=0.03)


def test_a_rigaku_file_with_japanese_names(tmp_path):
    text = ras(*anatase_peak(), 0.15406).replace(
        "*MEAS", '*HW_NAME "検出器モノクロメータ"\n*MEAS', 1
    )
    (tmp_path / "scan.ras").write_bytes(text.encode("shift_jis"))
    assert measure("xrd", [tmp_path / "scan.ras"]).values["crystal_size_nm"] == approx(20, rel=0.02)


@pytest.mark.parametrize("errors", [0, 1])
def test_counts_in_rows_under_their_range(export, errors):
    angle, counts = anatase_peak(0.17890)
    lines = [f"lambda= 1.78900\n{angle[0]:8.2f}   0.020{angle[-1]:8.2f} sample"]
    for block in [counts, counts**0.5][: 1 + errors]:
        lines += ["".join(f"{it:8.1f}" for it in block[n : n + 10]) for n in range(0, 401, 10)]
    found = measure("xrd", [export("\n".join(lines), name="scan.dat")])
    assert found.values["crystal_size_nm"] == approx(20, rel=0.02)
    with pytest.raises(CatalodeError, match="damaged"):
        measure("xrd", [export("\n".join(lines[:30]), name="scan.dat")])


def test_a_beams_energy_gives_the_wavelength(export):
    found = measure("xrd", [export("# Energy: 17.48 keV\n2theta,I", anatase_peak(0.07093))])
    assert found.values["crystal_size_nm"] == approx(20, rel=0.02)


def test_an_anode_and_another_anodes_wavelength(export):
    with pytest.raises(CatalodeError, match="states both"):
        measure("xrd", [export("Anode: Co\nWavelength: 1.5406\n2theta,I", anatase_peak())])


def test_air_scatter_at_the_start_hides_no_peak(export, rng):
    angle = np.arange(2, 40, 0.02)
    counts = rng.poisson(500 + 4000 / (angle - 1) ** 2 + 800 * 0.5 ** ((angle - 31) / 0.1) ** 2)
    found = measure("xrd", [export("2theta,I", [angle, counts])])
    assert found.values["peak_two_theta_deg"] == approx(31, abs=0.01)


def test_another_phase_has_no_texture_of_anatase(export, rng):
    angle = np.arange(15, 80, 0.02)
    lines = {20.5: 900, 29.2: 700, 37.9: 800, 47.9: 1000}
    counts = 50 + sum(top * 0.5 ** ((angle - at) / 0.2) ** 2 for at, top in lines.items())
    found = measure("xrd", [export("2theta,I", [angle, rng.poisson(counts)])])
    assert "not of anatase" in found.withheld["texture_200"]


def test_a_little_rutile_beside_broad_anatase_lines(export, rng):
    angle = np.arange(20, 52, 0.02)
    anatase = {25.3: 100, 36.95: 7, 37.8: 20, 38.57: 8, 48.05: 30}
    lines = anatase | {27.44: 3, 36.08: 1.5}
    counts = 300 + sum(200 * top / (1 + ((angle - at) / 0.3) ** 2) for at, top in lines.items())
    found = measure("xrd", [export("2theta,I", [angle, rng.poisson(counts)])])
    assert found.values["rutile_pct"] == approx(100 / (1 + 0.8 * 100 / 3), abs=0.3)
