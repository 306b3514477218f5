"""A folder of files in one command."""

import json

import polars as pl
import pytest
from pytest import approx

from tests.support.exports import NM, reflectance_pct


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
    assert "two records" in reasons["S2.txt"]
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
