"""Every row of a file is answered for."""

import io

import polars as pl
import pytest

from catalode import CatalodeError
from catalode.demo.hydrides import simulate
from catalode.ingest.pipeline import Refused
from catalode.mapping.prediction_rows import read_new_rows
from catalode.readers import read_bytes
from catalode.readers.notation.number import read_number
from catalode.readers.table import REMARKS
from catalode.schema.collection import Collection
from catalode.schema.mapping import Mapping

RAGGED = ("a.csv", b"formula,notes\nTiFe,a\nLaNi5,annealed, milled\nMg2Ni,c\n")


def test_a_row_with_too_many_cells_goes_to_quarantine(store):
    with pytest.raises(Refused, match="row 3: The row has more cells than the header's 2"):
        store.ingest("hydrides", RAGGED, strict=True)
    summary = store.ingest("hydrides", RAGGED)
    assert (summary.accepted, summary.quarantined, summary.skipped) == (2, 1, 0)


def test_a_row_that_gives_no_value_is_no_record(store):
    text = b"formula,capacity (wt%),Checked by\nn.a.,-,Ann\nTiFe,3-5,\n,,Bo\n,1.5,\nPd,lost,\n"
    summary = store.ingest("hydrides", ("a.csv", text))
    assert (summary.read, summary.accepted, summary.quarantined, summary.skipped) == (5, 2, 1, 2)
    assert store.sql("SELECT source_row FROM hydrides ORDER BY 1").rows() == [(3,), (6,)]
    assert store.sql("SELECT source_row FROM findings ORDER BY 1").rows() == [(5,), (6,)]


def test_a_readers_remarks_and_constants_reach_the_store(store):
    table = read_bytes("a.csv", b"formula,capacity (wt%),x\nTiFe,1.8,1\nLaNi5,1.4,2\nPd,0.6,3\n")
    remarks = [
        (2, 1, "warning", "faint", "It is faint."),
        (3, 1, "error", "cut off", "It is cut off."),
        (4, 2, "error", "cut off", "No field reads this cell."),
    ]
    table.remarks = pl.DataFrame(remarks, REMARKS, orient="row")
    table.constants = {"doi": "10.1000/a", "formula": "V", "absent": "x"}
    store.ingest("hydrides", table)
    found = store.sql("SELECT formula, doi FROM hydrides ORDER BY source_row")
    assert found.rows() == [("TiFe", "10.1000/a"), ("Pd", "10.1000/a")]
    found = store.sql("SELECT source_row, field, cause FROM findings ORDER BY 1")
    assert found.rows() == [(2, "capacity_wt_pct", "faint"), (3, "capacity_wt_pct", "cut off")]


def test_an_export_is_read_as_it_stands(store):
    text = (
        "record_id,formula,capacity_wt_pct,notes,reference,source_row\n"
        '1,TiFe,1.234,NA,"1,5",2\n2,LaNi5,1.456,7ᵃ,"2,5",3\n3,Pd,,-,"3,5",4\n'
    )
    store.ingest("hydrides", ("export.csv", text.encode()))
    found = store.sql("SELECT capacity_wt_pct, notes FROM hydrides ORDER BY source_row")
    assert found.rows() == [(1.234, "NA"), (1.456, "7ᵃ"), (None, "-")]


def test_values_in_mev_under_an_ev_header_are_named_as_such(store):
    rows = "".join(f"Pt,H,{value}\n" for value in (-330, -380, -510, 210))
    with pytest.raises(CatalodeError, match="look like meV"):
        store.ingest("adsorption", ("a.csv", f"surface,adsorbate,delta_e (eV)\n{rows}".encode()))


def test_more_than_a_thousand_columns_are_kept(store):
    text = "formula" + "".join(f",c{n}" for n in range(1000)) + "\nTiFe" + "," * 999 + ",1\n"
    assert store.ingest("hydrides", ("a.csv", text.encode())).accepted == 1


def test_standard_input_is_a_source(store, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"formula;notes\nTiFe;a\n")))
    assert store.ingest("hydrides", "-").accepted == 1
    assert store.sources()["name"].to_list() == ["stdin"]


def test_a_row_with_too_many_cells_gets_a_line_to_predict(store, tmp_path):
    store.ingest("hydrides", simulate())
    (tmp_path / "a.csv").write_bytes(RAGGED[1])
    new = read_new_rows(store.snapshot("hydrides").task, tmp_path / "a.csv")
    assert new.hopeless.to_list() == [False, True, False]
    assert "more cells" in new.problems[1]


def test_a_new_field_reaches_the_right_records_past_a_row_without_values(store):
    def runs(*names):
        return Collection.from_dict({"name": "runs", "fields": {name: {} for name in names}})

    store.add_collection(runs("x"))
    store.ingest("runs", ("a.csv", b"x,y\n1,10\n,20\n3,30\n"))
    store.update_collection(runs("x", "y"), why="y matters too")
    found = store.sql("SELECT x, y FROM runs WHERE x IS NOT NULL ORDER BY x")
    assert found.rows() == [(1, 10), (3, 30)]


@pytest.mark.parametrize(
    ("text", "value", "uncertainty", "aside"),
    [
        ("5.02837 (12)", 5.02837, 0.00012, None),
        ("55.0 (52)", 55, None, "(52)"),
        ("95.31% [28]", 95.31, None, "[28]"),
        ("−31.3 (3%)", -31.3, None, "(3%)"),
    ],
)
def test_brackets_after_a_number(text, value, uncertainty, aside):
    number = read_number(text)
    assert (number.value, number.uncertainty, number.aside) == (value, uncertainty, aside)


def test_a_slipped_cell_is_not_filled_down(store):
    text = "Alloy,note,T (°C),capacity (wt%)\nMg,a,300,7\n"
    text += "TiFe,batch 1,2,40,1.8\nZrV2,b,,2\nPd,c,25,1\nV,d,,2\n"
    fields = {
        "formula": {"column": "Alloy"},
        "temperature_c": {"column": "T (°C)", "fill_down": True},
    }
    store.ingest("hydrides", ("a.csv", text.encode()), mapping=Mapping(name="lab", fields=fields))
    held = store.sql("SELECT formula, temperature_c FROM hydrides ORDER BY source_row")
    assert held.rows() == [("Mg", 300), ("Pd", 25), ("V", 25)]
    assert "row 3" in store.quarantine(cause="filled from a misaligned row")["message"].item()
