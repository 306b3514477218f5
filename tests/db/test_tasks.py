import json

import numpy as np
import polars as pl
import pytest

from catalode import CatalodeError
from catalode.mapping.prediction_rows import read_new_rows
from catalode.snapshot.snapshot import Snapshot
from catalode.snapshot.task import prepare

HEADER = "metal,T (°C),mass_g,rate,reference"
ROWS = [
    f"{'Pt' if n % 2 else 'Au'},{10 * n},1,{n * 7 % 19 + 1},paper {n % 4}" for n in range(1, 20)
]
ROWS += ["Pt,5,1,900,paper 0", "Pt,6,1,,paper 0"]


@pytest.fixture
def runs(lab, csv):
    lab.ingest("runs", csv(*ROWS, header=HEADER))
    return lab


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": ["specific_rate"]}, "leak"),
        ({"features": "SELECT ln(x) AS f FROM (SELECT rate + 1 AS x FROM runs)"}, "f <- runs.rate"),
        (
            {"features": "SELECT m.work_ev FROM runs r LEFT JOIN metals m ON m.work_ev > r.rate"},
            "leak",
        ),
        (
            {"features": "SELECT (SELECT 1 FROM metals m WHERE m.work_ev > rate) AS f FROM runs"},
            "leak",
        ),
        ({"features": "SELECT list_transform([1], lambda x: x + rate)[1] AS f FROM runs"}, "leak"),
        (
            {"population": "SELECT record_id, rate AS mass_g FROM runs"},
            "t_rows.mass_g <- runs.rate",
        ),
        (
            {
                "population": "SELECT record_id, 1 AS mass_g FROM runs WHERE rate > 5 "
                "UNION ALL SELECT record_id, 0 FROM runs WHERE rate <= 5"
            },
            "does not come from runs.mass_g",
        ),
        (
            {"target": "y", "population": "SELECT record_id, ln(mass_g) AS y FROM runs"},
            "mass_g <- runs.mass_g",
        ),
        (
            {"population": "SELECT record_id, mass_g FROM runs r(record_id, a, b, c, mass_g)"},
            "position",
        ),
        (
            {
                "population": "SELECT record_id, mass_g + (SELECT count(*) FROM runs_outliers o "
                "WHERE o.record_id = r.record_id) AS mass_g FROM runs r"
            },
            "runs_outliers",
        ),
        ({"features": "SELECT mass_g AS reason FROM runs"}, "of its own"),
        ({"target": "work_ev", "features": ["work_ev"]}, "leak"),
        ({"features": "SELECT rate.ln() AS f FROM runs"}, "cannot be traced|leak"),
        ({"features": "SELECT COLUMNS('^r.te') FROM runs"}, "cannot be traced"),
        ({"features": "SELECT r::VARCHAR AS f FROM runs r"}, "cannot be traced"),
        ({"features": "SELECT mass_g FROM runs WHERE mass_g > 0"}, "WHERE"),
        ({"features": "SELECT mass_g - avg(mass_g) OVER () AS f FROM runs"}, "one row out"),
        ({"features": "SELECT (SELECT max(mass_g) FROM runs) AS f FROM runs"}, "exactly once"),
        ({"features": "SELECT random() AS f FROM runs"}, "varies"),
        ({"features": "SELECT source_row AS f FROM runs"}, "new rows have none"),
        ({"population": "SELECT rate FROM runs"}, "record_id"),
    ],
)
def test_a_task_that_leaks_or_is_not_row_wise_is_refused(lab, settings, message):
    with pytest.raises(CatalodeError, match=message):
        lab.add_task("t", "runs", **{"target": "rate"} | settings)


def test_new_rows_get_the_very_features_of_training(runs, cli, csv, tmp_path):
    runs.add_view("kelvin", "SELECT *, temperature_c + 273.15 AS t_k FROM runs")
    features = """SELECT 1000 / t_k AS inverse, m.work_ev * k.work_ev AS w
        FROM kelvin k LEFT JOIN metals m USING (metal)"""
    cli("task", "add", "t", "--collection", "runs", "--target", "rate", "--features", features)
    runs.snapshot("t", tmp_path / "t")
    runs.path.unlink()
    snapshot = Snapshot.load(tmp_path / "t")
    assert snapshot.task.inputs == ["metal", "temperature_c"]
    assert prepare(snapshot.task, snapshot.inputs.select(snapshot.task.inputs)).equals(
        snapshot.rows["inverse", "w"]
    )
    new = read_new_rows(
        snapshot.task, csv("gold,500", "Pt,3-5", "Pt,hot", "Pt,9000", header="Metal,T (K)")
    )
    assert new.features.row(0) == pytest.approx((2, 5.1**2))
    assert new.problems.is_null().to_list() == [True, False, False, False]
    with pytest.raises(CatalodeError, match="no column for temperature_c"):
        read_new_rows(snapshot.task, csv("Pt", header="metal"))


def test_the_id_follows_the_content_alone(runs, csv, blank_lab, tmp_path):
    other = type(runs)(tmp_path / "other.duckdb")
    other.path.write_bytes(blank_lab)
    other.ingest(
        "runs",
        *(csv(*rows, name=f"{len(rows)}.csv", header=HEADER) for rows in (ROWS[:7:-1], ROWS[:8])),
    )
    first = runs.snapshot("runs")
    assert other.snapshot("runs").id == first.id
    runs.curate("UPDATE runs SET rate = 9 WHERE rate = 900", "typo")
    second = runs.snapshot("runs")
    assert second.id != first.id == runs.snapshot("runs", as_of=4).id
    assert first.diff(second).select("change", "rate").rows() == [("removed", 900), ("added", 9)]
    assert (
        first.rows.group_by("group").agg(pl.col("fold_grouped").n_unique())["fold_grouped"].max()
        == 1
    )


def test_outliers_are_flagged_listed_and_fenced_within_a_fold(runs, cli, tmp_path):
    q1, q3 = np.percentile([*range(1, 20), 900], [25, 75])
    flagged = runs.sql("SELECT value, high_fence FROM runs_outliers")
    assert flagged.rows() == [(900, q3 + 1.5 * (q3 - q1))]
    assert runs.snapshot("runs").data.height == 20
    cli("snapshot", "runs", "--out", tmp_path / "s", "--drop-outliers")
    assert pl.read_parquet(tmp_path / "s/data.parquet").height == 19
    assert sorted(pl.read_parquet(tmp_path / "s/excluded.parquet")["reason"]) == [
        "no rate",
        "outlier",
    ]
    snapshot = Snapshot.verify(tmp_path / "s")
    rates = snapshot.rows["rate"].to_numpy()
    fold = np.flatnonzero(np.isin(rates, [1, 2, 3, 4, 19]))
    assert rates[fold][snapshot.outlying(fold)].tolist() == [19]


def test_fences_on_a_log_scale_and_per_group(lab, csv):
    rates = {"Pt": [1, 3, 10, 30, 100, 300, 0], "Au": [1, 1.1, 1.2, 1.3, 30]}
    lab.ingest("runs", csv(*(f"{metal},1,1,{rate}" for metal in rates for rate in rates[metal])))
    lab.add_task("t", "runs", target="rate", outliers={"log": True, "per": "metal"})
    found = lab.sql("SELECT metal, value FROM t_outliers JOIN runs USING (record_id) ORDER BY 1")
    assert found.rows() == [("Au", 30), ("Pt", 0)]
    assert lab.snapshot("t", drop_outliers=True).exclusions == {"outlier": 2}


def test_a_snapshot_describes_itself_and_shows_tampering(runs, cli, tmp_path):
    import bibtexparser
    import mlcroissant

    folder = tmp_path / "s"
    cli("snapshot", "runs", "--out", folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    assert manifest["columns"]["temperature_c"] == {
        "type": "number",
        "unit": "degC",
        "role": "condition",
    }
    assert len(bibtexparser.loads((folder / "sources.bib").read_text()).entries) == 5
    records = list(mlcroissant.Dataset(folder / "croissant.json").records("rows"))
    assert sum(record["rows/rate"] for record in records) == 190 + 900
    assert manifest["id"] in cli("snapshot", "verify", folder).stdout
    pl.read_parquet(folder / "data.parquet").head(3).write_parquet(folder / "data.parquet")
    assert "data.parquet" in cli("snapshot", "verify", folder, ok=False).output


def test_a_default_task_cannot_leak_through_a_derived_field_or_a_lookup(redefine):
    with pytest.raises(CatalodeError, match=r"runs.work_ev <- runs.rate"):
        redefine("SELECT m.work_ev FROM", "SELECT m.work_ev + rate FROM")
    with pytest.raises(CatalodeError, match=r"runs.work_ev <- metals.work_ev"):
        redefine('work_ev.unit = "eV"', 'work_ev.unit = "eV", work_ev.role = "outcome"')
