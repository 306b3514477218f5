import math

import polars as pl
import pytest

import catalode
from tests.support.published_hydrides import against_published

EXPORT = "Sandia_Hydride_Database_final.csv"


@pytest.fixture(scope="module")
def export(data, tmp_path_factory):
    store = catalode.open(tmp_path_factory.mktemp("hydrides") / "export.duckdb")
    store.ingest("hydrides", data / "hydrides" / EXPORT)
    return store


@pytest.fixture
def ingest(store, tmp_path):
    def run(*lines):
        path = tmp_path / f"lab{len(list(tmp_path.iterdir()))}.csv"
        path.write_text("\n".join(lines), encoding="utf-8")
        store.ingest("hydrides", path)
        return store

    return run


def test_van_t_hoff_fills_whichever_value_is_missing(ingest):
    # dH = 30.8 kJ/mol and dS = 108 J/(mol K) give 4.66 bar at 50 °C, and 1.76 atm at 25 °C.
    store = ingest(
        "Alloy,dH (kJ/mol),dS (J/mol/K),T (K),P (bar),ln_p_25c",
        "LaNi5,30.8,108,,,",
        "LaNi5,30.8,,323.15,4.660,",
        "LaNi5,,108,323.15,4.660,",
        "LaNi5,30.8,,,,0.5648",
    )
    filled = store.sql("SELECT enthalpy_kj_mol, entropy_j_mol_k, exp(ln_p_25c) FROM hydrides")
    assert filled.rows() == [pytest.approx((30.8, 108, 1.759), rel=1e-3)] * 4


def test_both_branches_in_one_row(ingest):
    store = ingest(
        "formula,T (°C),P abs (MPa),P des (MPa),ΔH abs (kJ/mol H2),ΔH des (kJ/mol H2),H/M",
        "TiFe,40,1.4,0.7,-24.3,28.1,0.975",
    )
    row = store.sql("FROM hydrides").row(0, named=True)
    assert row["hysteresis"] == pytest.approx(math.log(2))
    assert (row["pressure_atm"], row["enthalpy_kj_mol"]) == pytest.approx((6.908, 28.1), rel=1e-3)
    assert row["capacity_wt_pct"] == pytest.approx(1.86, abs=0.005)  # TiFeH1.95


def test_formation_values_are_refused_with_the_remedy(ingest):
    store = ingest("formula,dH (kJ/mol),dS (J/mol/K)", "TiFe,28,106", "LaNi5,-30,-108", "Pd,41,-97")
    assert store.sql("SELECT formula FROM hydrides").rows() == [("TiFe",)]
    assert store.sql("FROM quarantine WHERE contains(message, 'scale = -1')").height == 2


def test_training_takes_the_median_of_the_reports_that_pass(ingest):
    store = ingest(
        "formula,class,enthalpy_kj_mol,temperature_c,pressure_atm,branch,notes",
        "TiFe,AB,28,25,4,,",
        "FeTi,AB,27,25,5,des,",
        "Ti50Fe50,AB,26,25,8,,",
        "TiFe,MIC,28,25,4,,",
        "TiFe,AB,24,25,11,abs,",
        "TiFe,AB,29,25,3,,Deuterium",
        "TiFe,AB,30,25,2,,No plateau",
        "TiFe,AB,,25,6,,",
        "TiCo,AB,,25,0.01,,",
        "Hf2Cu,A2B,,20,1500,,",
        "NaAlH4,Complex,37,25,0.7,,",
        "Zr2Ni,A2B,183,604,0.003,,",
        "Ti1-xVx,SS,40,25,1,,",
    )
    rows = store.sql("FROM hydrides_training WHERE quantity = 'ln_p_25c' ORDER BY record_id")
    assert rows["excluded"].to_list() == [
        None,
        "repeats another report",
        "absorption branch",
        "measured with deuterium",
        "no plateau",
        "no dH, while another report has one",
        None,
        "may be a charging pressure",
        "complex hydride",
        "ln P below -20",
        "no definite composition",
    ]
    kept = rows.filter(pl.col("excluded").is_null())
    assert kept.select("value", "reports", "spread", "near_25c_only").rows() == [
        (pytest.approx(math.log(5)), 3, pytest.approx(math.log(2)), False),
        (pytest.approx(math.log(0.01)), 1, 0, True),
    ]


def test_a_copy_inherits_the_notes_of_its_original(ingest):
    ingest("formula,dH (kJ/mol),T (K),P (atm)", "TiFe,28,303.15,5")
    store = ingest("formula,dH (kJ/mol),T (°C),P (atm),notes", "FeTi,28,30,5,Deuterium")
    assert store.sql("FROM hydrides_rows WHERE excluded IS NULL").is_empty()


def test_every_record_of_the_export_is_accounted_for(export):
    counts = export.sql("SELECT accepted + duplicates, quarantined FROM sources").row(0)
    assert counts == (2722, 0)


def test_the_exports_mistyped_values_are_flagged(export):
    flagged = export.sql(
        "SELECT as_typed FROM findings WHERE severity <> 'note' "
        "AND field IN ('capacity_wt_pct', 'enthalpy_kj_mol')"
    )
    assert {"85", "92.1", "413", "1.03"} <= set(flagged["as_typed"])


def test_the_export_yields_more_than_the_published_cleaning(export):
    assert export.sql("SELECT count(ln_p_25c) FROM hydrides_compositions").item() >= 420
    assert (
        export.sql("FROM hydrides_rows WHERE excluded IS NULL AND NOT near_25c_only").height >= 400
    )


def test_van_t_hoff_agrees_with_the_published_table(export, data):
    differences = against_published(export, data / "hydrides")
    assert len(differences.drop_nulls()) > 390
    assert max(differences.max().row(0)) < 0.01


@pytest.mark.parametrize("task", ["hydrides_enthalpy", "hydrides_entropy", "hydrides_capacity"])
def test_each_task_has_one_row_per_composition(export, task):
    snapshot = export.snapshot(task)
    assert snapshot.rows["composition"].n_unique() == len(snapshot.rows) > 400
    assert snapshot.rows[snapshot.task.target.name].max() < {"hydrides_capacity": 26}.get(task, 300)
    assert "material_class" in snapshot.inputs


def test_reports_that_stand_in_several_files_count_once(store, data):
    files = [EXPORT, "ML-HYDPARK_v0.0.5.csv", "HYDPARK_ML_ready.csv"]
    for name in files:
        store.ingest("hydrides", data / "hydrides" / name)
    new = store.sql(
        """SELECT count(*) FROM (
               SELECT min(source_id) AS first_source FROM hydrides_reports GROUP BY report_id
           ) WHERE first_source > (SELECT min(source_id) FROM hydrides)"""
    )
    # ML-HYDPARK has 772 rows: 397 from the export, and three that it holds twice.
    assert new.item() == 772 - 397 - 3
