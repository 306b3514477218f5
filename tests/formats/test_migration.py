"""A store that the first release has been used on, as `make_used.py` wrote it, in format 2."""

import shutil
from pathlib import Path

import openpyxl
import pytest

import catalode
from catalode import CatalodeError

MESSY = """Alloy,dH (kJ/mol),T (K),P (bar),capacity (wt%),notes
YNi5,25,300,9,1,é
YCo5,-1,300,9,1,
YFe2,-2,300,9,1,
YMn2,5,300,9,1,"""


@pytest.fixture
def unopened(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format1_used.zip"), tmp_path)
    return catalode.open(tmp_path / "store.duckdb")


def values(store, name, alloy, **options):
    query = f"SELECT {name} FROM hydrides WHERE formula = ? ORDER BY record_id"
    return store.sql(query, alloy, **options)[name].to_list()


def test_history_corrections_and_deletions_go_on_working(unopened, tmp_path):
    store = unopened
    assert (store.log().height, (tmp_path / "store.format1.duckdb").exists()) == (18, True)
    assert values(store, "capacity_wt_pct", "YNi5", as_of=16) == [1]
    assert "a.csv, row 2" in str(store.show(1, as_of=1))
    copy = store.ingest("hydrides", ("copy.csv", MESSY.encode()), dry_run=True)
    assert (copy.accepted, copy.duplicates) == (0, 2)
    late = ("late.csv", b"Alloy,capacity (wt%),doi\nPdCu,1,10.1000/r")
    assert store.ingest("hydrides", late, dry_run=True).quarantined == 1

    store.export_for_repair(store.quarantine(), tmp_path / "repair.xlsx")
    book = openpyxl.load_workbook(tmp_path / "repair.xlsx")
    book.active["E2"] = "32"
    book.save(tmp_path / "repair.xlsx")
    store.repair(tmp_path / "repair.xlsx")
    newer = ("messy.csv", MESSY.replace("YNi5,25", "YNi5,26").encode())
    assert store.ingest("hydrides", newer, replace="messy.csv").replaced["conflicts"] == []
    query = "SELECT formula, enthalpy_kj_mol, capacity_wt_pct FROM hydrides WHERE formula LIKE 'Y%'"
    assert sorted(store.rows(query)[1]) == [("YCo5", 31, 1), ("YFe2", 32, 1), ("YNi5", 26, 1.5)]
    store.revert(17)
    store.revert(18)
    assert (
        values(store, "capacity_wt_pct", "YNi5") == values(store, "capacity_wt_pct", "YMn2") == [1]
    )


def test_check_reports_what_the_first_release_left_and_mends_it(unopened):
    store = unopened
    found = "\n".join(store.check())
    for fault in ("second time", "frozen", "repeat none", "edited", "another source", "retracted"):
        assert fault in found
    assert "catalode check --mend" in found
    change = store.mend()
    assert (change.revision, store.check()) == (19, [])
    counts = store.rows("SELECT formula, count(*) FROM hydrides GROUP BY ALL HAVING count(*) > 1")
    assert counts[1] == [("VTi", 2)]
    assert values(store, "capacity_wt_pct", "ZrMn2") == [1.1]
    assert values(store, "ln_p_25c", "ZrCr2") == [pytest.approx(2.0867, abs=1e-3)]
    assert store.findings(cause="retracted paper")["file"].to_list() == ["back.csv"]


def test_a_store_that_cannot_be_written_is_read_as_it_is(unopened, tmp_path):
    store, before = unopened, unopened.path.read_bytes()
    store.path.chmod(0o444)
    assert values(store, "capacity_wt_pct", "YNi5") == [1.5]
    assert values(store, "capacity_wt_pct", "YNi5", as_of=16) == [1]
    with pytest.raises(CatalodeError, match="is read-only"):
        store.revert(17)
    assert (store.path.read_bytes(), list(tmp_path.iterdir())) == (before, [store.path])
