"""Telling instruments' files from tables of records, and finding their records."""

import numpy as np
import pytest

from tests.support.exports import NM, absorption, anatase_peak, rows
from tests.support.pdf_writer import Page, pdf

STEPS, FEW = np.arange(60.0), np.arange(8.0)
READINGS = {
    "xrd": ["", "2Theta\tCounts"],
    "uvvis": ["", "Wavelength (nm)\tAbs", "YUNITS ABSORBANCE"],
    "lamp": ["nm\tIrradiance (W/m2/nm)", "Xenon lamp, 10 cm\nWavelength\tIntensity"],
    "hydrogen": ["Time (min)\tH2 (µmol)"],
    "nox": ["Time (min)\tNO (ppm)"],
    "tas": ["Delay (us)\tΔOD"],
    "pct": ["Pressure (bar)\tH (wt%)"],
}


def test_each_kind_is_told_by_its_headers_or_its_range(store, export):
    for kind, headers in READINGS.items():
        spectrum = (NM, absorption()) if kind in ("uvvis", "lamp") else (FEW, FEW**2)
        for header in headers:
            file = export(header, anatase_peak() if kind == "xrd" else spectrum, "\t")
            assert (store.file_kind(file), store.measurement_kind(file)) == ("instrument", kind)
    assert store.measurement_kind(export(rows(*np.eye(40)))) == "afm"


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("Catalyst,Lamp,Time (h),H2 (µmol)", (list("abcdefgh"), list("stuvwxyz"), FEW, FEW)),
        ("Time (h),H2 (µmol)", ([3, 1, 4, 1, 5, 9, 2, 6], FEW)),
        ("Run,Temperature,Mass,Rate", (STEPS, STEPS % 7, STEPS % 3, STEPS % 11)),
        ("Run,Rate", (STEPS + 5, STEPS % 11)),
        ("Formula,Pressure (bar),Capacity (wt%)", ([f"Mg{n}Ni" for n in range(8)], FEW, FEW)),
        ("Sample,Wavelength (nm),AQY (%)", (list("abcdefgh"), 365 + 20 * FEW, FEW)),
        ("only a header", ()),
    ],
)
def test_records_stay_a_table(store, export, header, columns):
    assert store.file_kind(export(header, columns)) == "table"


def test_a_pdf_is_an_article_unless_it_is_one_drawing(store, tmp_path):
    captions = Page().text(50, 400, "Fig. 2 shows that").text(50, 420, "Figure S1. Rates of runs")
    (article := tmp_path / "a.pdf").write_bytes(pdf(Page().prose(50, 60, 5), captions))
    (figure := tmp_path / "b.pdf").write_bytes(pdf(Page().text(50, 60, "Time (h)")))
    assert [store.file_kind(it) for it in (article, figure)] == ["article", "figure"]
    assert store.figures(article).pages == {"Fig. S1": 2}
    assert (store.pages(article), store.page(article, 2).size) == (2, (595, 842))


def test_an_outline_has_the_kinds_settings_and_the_files_samples(store, export):
    file = export("nm,A1 (Abs),B2 (Abs)", (NM, absorption(), absorption(2.8)))
    outline = store.outline("uvvis", file, {"sample": "A1"})
    assert (outline.samples, outline.columns[0]) == (["A1", "B2"], "nm")
    assert "direct" in outline.settings
    assert store.outline("xrd", file).samples == []


def test_records_are_found_by_id_name_or_words(store, export):
    assert store.collections_for("band_gap_ev") == {}
    names = ["S10", "S1", "it's 100%"]
    store.ingest("nox_coatings", export("sample,precursor", (names, ["TTIP", "TTIP", "TiEt"])))
    assert list(store.collections_for(["vlt_pct", "other"])) == ["nox_coatings"]

    def found(text):
        return [
            (it.split(",")[0], named) for *_, it, named in store.records_for("vlt_pct", text).rows()
        ]

    assert found("s1") == [("S1", True), ("S10", False)]
    assert found("tiet 'S") == found("%") == [("it's 100%", False)]
    record = store.sql("SELECT record_id FROM nox_coatings WHERE sample = 'S1'").item()
    assert found(str(record))[0] == ("S1", True)
    assert store.records_for("no_such_value").is_empty()
