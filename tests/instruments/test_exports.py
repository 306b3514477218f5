"""Exports as instruments and people save them."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from catalode.errors import CatalodeError
from catalode.instruments.columns import Signals
from catalode.readers.raw_file import RawFile
from catalode.readers.tables.instrument_text import read_blocks
from tests.support import simulated_signals as simulated
from tests.support.exports import measure


def test_tio2_film(data):
    found = measure("uvvis", [data / "instruments/T_TNT_1h.txt"]).values
    assert round(found["vlt_pct"], 1) == 47.4
    assert found["band_gap_ev"] == approx(3.2, abs=0.1)  # anatase
    with pytest.raises(CatalodeError, match="--signal"):
        measure("uvvis", [data / "instruments/R_TNT_1h.txt"])


def test_fringe_repeats_agree(data):
    first, second = (
        measure("uvvis", [data / f"instruments/Square1_SpotA_Rep{n}.csv"], film_index=1.6).values
        for n in (1, 2)
    )
    assert first["thickness_nm"] == approx(second["thickness_nm"], rel=0.03)
    assert first["optical_thickness_nm"] == approx(28000, rel=0.03)


def test_direct_gap_is_its_authors(data):
    found = measure("uvvis", [data / "instruments/spectrum_1.txt"], direct=True)
    assert found.values["band_gap_ev"] == approx(2.859, abs=0.05)
    assert "thickness_nm" in found.withheld


def test_anatase_powder(data):
    found = measure("xrd", list((data / "instruments").glob("sample_01*"))).values
    assert found["peak_two_theta_deg"] == approx(25.3, abs=0.05)


@pytest.mark.parametrize(("sheet", "rate"), [("Cond 1", 65.2), ("Cond 3", 493.5)])
def test_hydrogen_runs_give_the_papers_rates(data, sheet, rate):
    runs = data / "photo_her/kinetic_data_of_exp_validations.xlsx"
    assert measure("hydrogen", [runs], sheet=sheet).values["rate_umol_h"] == approx(rate, rel=0.02)


@given(
    rows=st.lists(st.lists(st.floats(-1e4, 1e4), min_size=3, max_size=3), min_size=5, max_size=20),
    layout=st.sampled_from(["\t.", "\t,", ";.", ";,", ",.", ", .", " .", "   ,"]),
    preamble=st.sampled_from(
        ["", "Scan 12\nDate: 7 Dec 2020\nRange = 10 - 80\n\n", "# 1 2 3\n", '"A title"\n']
    ),
    footer=st.sampled_from(["", "\n", "\n>>>>>End<<<<<\n", "\n\nOperator: A\n"]),
)
def test_numbers_survive_any_layout(rows, layout, preamble, footer):
    separator, mark = layout[:-1], layout[-1]
    lines = [separator.join(f"{x:.4f}".replace(".", mark) for x in row) for row in rows]
    text = preamble + "\r\n".join([separator.join(["a", "b", "c"]), *lines]) + footer
    file = Signals(read_blocks(RawFile("scan.txt", b""), text)[0][0])
    assert file.table.frame.columns == ["a", "b", "c"]
    assert file.grid() == approx(np.array(rows), abs=1e-4)


def test_nox_log_with_clock_times_ppb_and_total_nox(export, rng):
    time, no, no2 = simulated.nox_trace(12, 60, rng)
    seconds = (np.round(60 * time).astype(int) + 85000) % 86400  # past midnight
    clock = [f"01/02/2024 {s // 3600}:{s // 60 % 60:02}:{s % 60:02}" for s in seconds]
    log = export("Date/Time,NO,NOx\n,ppb,ppb", [clock, 1e3 * no, 1e3 * (no + no2)])
    found = measure("nox", [log]).values
    assert [
        found[name] for name in ("no_conversion_pct", "no2_selectivity_pct", "inlet_no_ppm")
    ] == approx([12, 60, 3], rel=0.02)


@pytest.mark.parametrize(("header", "scale"), [("ΔOD", 1e-3), ("dA (mOD)", 1), ("mΔO.D.", 1)])
def test_decay_units(export, header, scale):
    time = np.geomspace(1, 1e5, 200)
    found = measure("tas", [export(f"Time (µs),{header}", [time, scale * np.exp(-time / 1e3)])])
    assert list(found.values.values()) == approx([np.exp(-0.01), np.log(2)], rel=0.01)


def test_height_map_as_a_matrix_and_as_points(export, rng):
    heights, roughness, area = simulated.rippled_surface(20, 2.5, rng, pixels=40)
    settings = "# Channel: Height\n# Width: 5000 nm\n# Height: 5.00 µm\n# Value units: m"
    matrix = measure("afm", [export(settings, 1e-9 * heights.T, "\t")]).values
    y, x = np.indices(heights.shape).reshape(2, -1) / 8
    points = measure("afm", [export("x (um) y (um) z (nm)", [x, y, heights.ravel()], " ")]).values
    assert matrix == approx(points)
    assert [matrix["roughness_nm"], matrix["surface_area_um2"]] == approx(
        [roughness, area], rel=0.01
    )


def test_isotherms_in_a_workbook_or_a_file_each(export, rng, tmp_path):
    celsius, atm, content = simulated.isotherms(30.8, 108, rng)
    table = pl.DataFrame({"T (K)": celsius + 273.15, "P (MPa)": atm * 0.101325, "H/M": content})
    table.write_excel(tmp_path / "pct.xlsx")
    whole = measure("pct", [tmp_path / "pct.xlsx"]).values
    parts = np.split(np.array([atm * 1.01325, content]), 3, axis=1)
    files = [export("P (bar),wt%", part, name=f"{n}.csv") for n, part in enumerate(parts)]
    apart = measure("pct", files, temperature_c=[25, 50, 75]).values
    assert whole["entropy_j_mol_k"] == approx(apart["entropy_j_mol_k"], rel=0.005)
    assert whole["capacity_h_per_m"] == apart["capacity_wt_pct"]


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("xrd", "no numbers\nat all", "no columns of numbers"),
        ("xrd", "2theta,counts\n10,1\n11,2\n12,1O\n13,4\n14,4", 'row 4, column "counts"'),
        ("xrd", "10 1\n11 2\n12 3 7\n13 4\n14 5", "row 3 has 3 cells"),
        ("uvvis", "400,0.1\n500,0.2\n600,0.3", "--signal"),
        ("uvvis", "nm,T1 (%T),T2 (%T)\n400,80,70\n500,80,70\n600,80,70", "--column"),
        ("uvvis", "Wavelength,%T\n1.5,80\n2,80\n3,80", "--unit wavelength"),
        ("tas", "time,dOD\n1,1\n2,1\n3,1", "--unit time"),
        ("hydrogen", "Time (h),H2 (mV)\n0,0\n1,5\n2,9", "--unit amount"),
        ("afm", "1 2 3 4\n1 2 3 4\n1 2 3 4\n1 2 3 4", "--unit height"),
    ],
)
def test_what_cannot_be_read_names_its_remedy(export, kind, text, message):
    with pytest.raises(CatalodeError, match=message):
        measure(kind, [export(text, [])])
