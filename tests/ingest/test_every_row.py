"""Rows and columns that are out of the ordinary are answered for, and private ones hidden."""

import openpyxl
import pytest

from catalode import CatalodeError
from catalode.util import limits

TYPED = "SELECT as_typed FROM source_cells WHERE header = 'Client'"


def test_a_row_with_too_many_cells_waits_for_its_repair(lab, csv, column, tmp_path):
    file = csv("Pt,1,a", "Au,2,Li, 2019", "Pt,3,c", header="metal,rate,reference")
    with pytest.raises(CatalodeError, match="strict ingest stored nothing"):
        lab.ingest("runs", file, strict=True)
    assert lab.ingest("runs", file).quarantined == 1
    with pytest.raises(CatalodeError, match="cannot be waived"):
        lab.waive(cause="too many cells", why="fine")
    lab.export_for_repair(lab.quarantine(), tmp_path / "repair.xlsx")
    book = openpyxl.load_workbook(tmp_path / "repair.xlsx")
    book.active["F2"] = "Li, 2019"
    book.save(tmp_path / "repair.xlsx")
    lab.repair(tmp_path / "repair.xlsx")
    assert (column("reference"), lab.quarantine().height) == (["a", "c", "Li, 2019"], 0)
    newer = csv("Pt,1,b", "Au,2,Li, 2019", "Pt,3,c", header="metal,rate,reference")
    lab.ingest("runs", newer, replace="runs.csv")
    assert column("reference") == ["b", "c", "Li, 2019"]


def test_a_file_may_have_as_many_columns_as_the_limit_says(lab, csv):
    others = range(limits.COLUMNS - 2)
    header = ",".join(["metal", "rate", *(f"c{n}" for n in others)])
    rows = [f"Pt,{rate}" + ",1" * len(others) for rate in (1, 2)]
    assert lab.ingest("runs", csv(*rows, header=header)).accepted == 2
    assert lab.ingest("runs", csv(rows[0], header=header, name="b.csv")).duplicates == 1
    assert lab.sql("SELECT count(*) FROM source_cells WHERE source_id = 2").item() == 4000


def test_several_sheets_are_one_revision(lab, tmp_path):
    book = openpyxl.Workbook()
    for name, rate in (("May", 1), ("June", 2)):
        sheet = book.create_sheet(name)
        for row in (["metal", "rate"], ["Pt", rate], ["Au", 5]):
            sheet.append(row)
    book.save(tmp_path / "runs.xlsx")
    summary = lab.ingest("runs", tmp_path / "runs.xlsx", sheet=["May", "June"])
    assert (summary.accepted, summary.duplicates, summary.revision) == (3, 1, 4)


def test_a_header_made_private_later_is_hidden_everywhere(lab, csv, redefine, tmp_path):
    lab.ingest(
        "runs", csv("Pt,1,ACME,x", "Pt,2000,ACME,a@example.org", header="metal,rate,Client,By")
    )
    redefine("lookups =", 'private = ["client"]\nlookups =')
    assert lab.sql(TYPED)["as_typed"].count() == lab.sql(TYPED, as_of=4)["as_typed"].count() == 0
    assert not lab.sql("FROM _store.source_rows WHERE regexp_matches(cells, 'ACME|@')").height
    lab.export_for_repair(lab.quarantine(), tmp_path / "repair.xlsx")
    cells = {
        cell
        for row in openpyxl.load_workbook(tmp_path / "repair.xlsx").active.values
        for cell in row
    }
    assert "2000" in cells and "ACME" not in cells
    lab.revert(5)
    assert lab.sql(TYPED)["as_typed"].to_list() == ["ACME", "ACME"]
    with pytest.raises(CatalodeError, match='"rate" fills the field rate'):
        redefine("lookups =", 'private = ["rate"]\nlookups =')
