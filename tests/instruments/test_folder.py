"""A folder of files in one command."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx

from catalode.instruments.folder import Sample
from catalode.instruments.matching import match
from catalode.science.instruments.measurement import Measurement
from tests.support.exports import NM, absorption, reflectance_pct


@pytest.fixture
def powder(export):
    def write(name, gap=3.2, title=""):
        return export(f"{title}\nnm,%R", [NM, reflectance_pct(gap)], name=f"drs/{name}").parent

    return write


def gaps(store, collection="nox_coatings", name="sample"):
    query = f"SELECT {name}, round(band_gap_ev, 1) FROM {collection} WHERE band_gap_ev > 0"
    return dict(store.sql(query).rows())


def test_previews_then_attaches_as_one_revision(cli, store, export, powder, tmp_path):
    names = ["S1", "S10", "S2", "Pt 0.5", "TiO2", "full", "twice", "S3", "7"]
    filled = [2.5 if name == "full" else "" for name in names]
    store.ingest("nox_coatings", export("sample,band_gap_ev", [names, filled], name="samples.csv"))
    powder("s-1_DRS.txt", 3.0)
    powder("2024-05-01 S10.txt", 3.1)
    powder("scan0007.txt", 2.9, title="Sample name: Pt_0.5")
    powder("twice.txt", 3.0)
    powder("twice.csv", 3.1)
    powder("S2.txt", title="Sample name: S3")
    for name in ("Pt-TiO2.txt", "S1_2.txt", "full.txt", "TiO2-H2.txt", "scan7.txt", ".hidden.txt"):
        folder = powder(name)
    (folder / "notes.txt").write_text("The lamp was changed on Monday.")
    command, start = ("measure", "uvvis", folder, "--into", "nox_coatings"), store.log().height

    assert "3 of 11 samples would be attached" in cli(*command, "--dry-run").stdout
    assert gaps(store) == {"full": 2.5}
    results = ("--plot", folder / "fits.png", "--out", tmp_path / "gaps.csv", "--json")
    printed = json.loads(cli(*command, *results).stdout)

    assert gaps(store) == {"full": 2.5, "S1": 3.0, "S10": 3.1, "Pt 0.5": 2.9}
    assert store.log().height == start + 1
    assert list(printed["failed"]) == ["notes.txt"]
    reasons = {it["file"]: it["unattached"] for it in printed["samples"]}
    assert "no record is named" in reasons["Pt-TiO2.txt"] and "no record" in reasons["S1_2.txt"]
    assert "curate" in reasons["full.txt"]
    assert "different band_gap_ev" in reasons["twice.csv"]
    assert "Correct one" in reasons["S2.txt"]
    assert (folder / "fits.png").read_bytes().startswith(b"\x89PNG")
    assert pl.read_csv(tmp_path / "gaps.csv")["band_gap_ev"][0] == approx(3.1, abs=0.02)
    assert "Nothing changed" in cli(*command).stdout


def test_runs_that_share_a_sample_are_filled_in_only_on_request(store, export, powder):
    runs = [["r1", "r2", "r3"], ["P25", "P25", "other"], [10, 20, 30]]
    store.ingest("photo_her", export("run_id,sample,rate_umol_h", runs, name="runs.csv"))
    powder("r3.txt", 3.0)
    folder = powder("P25.txt")
    found = store.measure_each("uvvis", folder, into="photo_her")
    assert "--by" in found.samples[0].unattached
    store.measure_each("uvvis", folder, into="photo_her", by="sample")
    assert gaps(store, "photo_her", "run_id") == {"r1": 3.2, "r2": 3.2, "r3": 3.0}


def test_the_samples_of_one_file_go_to_their_own_records(store, export):
    store.ingest("nox_coatings", export("sample,vlt_pct\nA1,50\nB2,60\nall,70", name="s.csv"))
    columns = [NM, reflectance_pct(3.0), reflectance_pct(3.2)]
    file = export("nm,A1 (%R),B2 (%R)", columns, name="all.csv")
    store.measure_each("uvvis", file, into="nox_coatings")
    assert gaps(store) == {"A1": 3.0, "B2": 3.2}


def test_mistakes_name_their_remedy(cli, powder):
    folder = powder("a.txt")
    assert "--into" in cli("measure", "uvvis", folder, "--attach", "S1", ok=False).output
    assert "a.txt" in cli("measure", "xrd", folder, ok=False).output


@pytest.mark.parametrize(
    ("records", "file", "stated", "expected"),
    [
        (["S1", "S10"], "S10_DRS", "", "S10"),
        (["Pt 15", "Pt 1-5"], "Pt 1.5", "", None),
        (["S1-2"], "S1 (2)", "", None),
        (["S1-2"], "scan", "S1 #2", None),
        (["S1"], "S1'", "", None),
        (["S1"], "S10", "S1", None),
        (["S1"], "S1", "S2", None),
        (["S1"], "S1", "Monday's powder", "S1"),
        (["7-2"], "scan 7_2", "", None),
        (["Co-TiO2", "CO-TiO2"], "Co-TiO2_DRS", "", "Co-TiO2"),
        (["Co-TiO2", "CO-TiO2"], "co_tio2", "", None),
    ],
)
def test_a_name_that_resembles_another_is_not_it(records, file, stated, expected):
    result = Measurement(stated={"sample": stated}, settings={"kind": "uvvis"})
    sample = Sample([], file, file, None, result)
    match([sample], [list(enumerate(records))], shared=True)
    assert [records[number] for number in sample.records] == [expected] * bool(expected)
    assert bool(sample.unattached) == (expected is None)


def test_a_file_does_not_name_the_one_sample_of_it_that_was_read(store, export):
    store.ingest("nox_coatings", export("sample,vlt_pct\nS1,50", name="s.csv"))
    file = export(
        "nm,glass (%R),film (%R)", [NM, reflectance_pct(), [*NM[1:], "lost"]], name="S1.csv"
    )
    found = store.measure_each("uvvis", file, into="nox_coatings")
    assert (len(found.samples), gaps(store)) == (1, {})


def test_each_value_has_its_own_file_and_no_other_file_is_kept(store, export, powder):
    store.ingest("nox_coatings", export("sample,band_gap_ev\nA1,\nB2,2\nC3,\nD4,", name="s.csv"))
    store.measure_each("uvvis", powder("C3.txt", 3.1), into="nox_coatings")
    for name in ("A1.txt", "B2.txt", "D4.txt"):
        folder = powder(name)
    store.measure_each("uvvis", folder, into="nox_coatings")
    kept = store.sql("SELECT name FROM sources WHERE kind = 'attachment' ORDER BY source_id")
    assert kept["name"].to_list() == ["C3.txt", "A1.txt", "D4.txt"]
    assert "D4.txt" in str(store.show("D4")) and "A1.txt" not in str(store.show("D4"))


def test_a_films_transmittance_and_reflectance_are_one_sample(store, export):
    store.ingest("nox_coatings", export("sample,roughness_nm\nF1,5\nF2,5", name="s.csv"))
    reflected = 15 + 8 * np.cos(6000 / NM)
    through = (100 - reflected) * 10 ** -(absorption(3.2) / 4)
    pair = [
        export(f"nm,%{signal}", [NM, readings], name=f"films/F1_{signal}.txt")
        for signal, readings in (("T", through), ("R", reflected))
    ]
    export("nm,%R", [NM, reflectance_pct(3.0)], name="films/F2_R.txt")
    found = store.measure_each("uvvis", pair[0].parent, into="nox_coatings")
    assert [it.file for it in found.samples] == ["F1_T.txt + F1_R.txt", "F2_R.txt"]
    assert found.samples[0].measurement.values == store.measure("uvvis", *pair).values
    assert gaps(store) == {"F1": 3.2}
