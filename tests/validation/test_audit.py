import json
import socket

import numpy as np
import polars as pl
import pytest

from catalode.validation.spreadsheet_damage import damage


@pytest.fixture
def sound():
    """Twelve papers of five rows, each with a sweep of temperature."""
    random = np.random.default_rng(0)
    return pl.DataFrame(
        {
            "metal": ["Pt"] * 60,
            "temperature_c": [100.0, 150, 200, 250, 300] * 12,
            "mass_g": [1.0] * 60,
            "rate": random.uniform(1, 99, 60).round(1),
            "doi": [f"10.1000/x{7 * (n // 5)}" for n in range(60)],
        }
    )


@pytest.mark.parametrize(
    ("harm", "expected"),
    [
        (lambda rows: rows, []),
        (lambda rows: rows.sort("rate"), []),
        (
            lambda rows: rows.with_columns(pl.col("rate").sort()),
            [("sorted on its own", "rate", 2, 61)],
        ),
        (lambda rows: rows.with_columns(mass_g=0.065), [("pasted across papers", "mass_g", 2, 61)]),
        (
            lambda rows: rows.with_columns(
                rows["rate"].scatter(range(10, 18), np.arange(8) + 40.3)
            ),
            [("drag-filled series", "rate", 12, 19)],
        ),
        (
            lambda rows: rows.with_columns(
                rows["doi"].scatter(range(7), [f"10.1000/y{n}" for n in range(8, 15)])
            ),
            [("drag-filled series", "doi", 2, 8)],
        ),
    ],
)
def test_damage_is_found_and_a_sound_table_passes(lab, sound, harm, expected):
    collection = lab.definition("runs")
    rows = pl.concat([collection.schema_of_values.to_frame(), harm(sound)], how="diagonal")
    rows = rows.with_columns(
        record_id=pl.int_range(60), source_id=pl.lit(1, pl.Int64), source_row=pl.int_range(2, 62)
    )
    assert (
        damage(collection, rows).select("sign", "field", "first_row", "last_row").rows() == expected
    )


def test_the_doubtful_intensities_of_the_photocatalysis_table_are_found(store, data):
    store.ingest("photo_her", data / "photo_her" / "all_lit_data.xlsx")
    signs = damage(store.definition("photo_her"), store.sql("FROM photo_her"))
    found = dict(signs.filter(field="intensity_mw_cm2").select("sign", "detail").rows())
    assert found["pasted across papers"].startswith("611 of 806 values are 6.5")
    assert "sorted on its own" in found


def test_audit_finds_drift_offline_and_keeps_text_as_text(lab, sound, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the audit went online"))
    lab.ingest("runs", sound)
    lab.ingest(
        "runs",
        sound.head(12).with_columns(pl.col("rate") + 500, metal=pl.lit("<script>x()</script>")),
    )
    result = json.loads(cli("audit", "runs", "--out", tmp_path / "audit", "--json").stdout)
    failed = {(it["batch"], it["column"]) for it in result["expectations"] if not it["holds"]}
    assert failed == {
        ("all records", "metal"),
        *(("source 3", n) for n in ("metal", "rate", "specific_rate")),
    }
    pages = "".join(page.read_text() for page in (tmp_path / "audit").rglob("*.html"))
    assert "x()" in pages and "<script>x()" not in pages
    assert (tmp_path / "audit" / "index.html").exists()
