import pytest

from catalode import CatalodeError
from catalode.readers import read
from catalode.schema.collection_folder import Bundle
from catalode.schema.mapping import Mapping


def first(store, cause=None):
    sql = "SELECT min(finding_id) FROM findings WHERE waived IS NULL AND cause = coalesce(?, cause)"
    return store.sql(sql, cause).item()


def test_a_typed_cell_is_read_like_the_file_and_leads_back_to_its_repair(lab, csv, cli, column):
    lab.ingest("runs", csv("Pt,300,1,5", "Pt,9000,2,6"))
    said = cli(
        "repair", "--finding", first(lab), "--set", "T (°C)", "900 K", "--why", "typo"
    ).stdout
    assert 'runs.csv, row 3: mended T (°C) "9000" to "900 K"' in said
    assert "Record 4 has temperature_c = 626.85 degC" in said
    assert column("temperature_c") == [300, pytest.approx(626.85)]
    origins = "SELECT field, file, as_typed FROM provenance WHERE record_id = 4 AND field IN ? "
    assert lab.sql(f"{origins} ORDER BY 1", ["rate", "temperature_c"]).rows() == [
        ("rate", "runs.csv", "6"),
        ("temperature_c", "repair-5.xlsx", "900 K"),
    ]
    lab.revert(5)
    assert lab.quarantine()["as_typed"].to_list() == ["9000"]


def test_all_rows_alike_are_mended_in_every_file(lab, csv, column):
    lab.ingest("runs", csv("Pt,1,1,-1", "Pt,2,1,-2", "Pt,3,-1,-1"))
    lab.ingest("runs", csv("Au,4,1,-1", name="more.csv"))
    assert lab.finding(first(lab)).alike.height == 3
    with pytest.raises(CatalodeError, match="own cell"):
        lab.repair_finding(first(lab), {"mass_g": "2"}, alike=True)
    lab.repair_finding(first(lab), {"rate": "1"}, alike=True)
    assert (column("temperature_c"), column("mass_g")) == ([1, 3, 4], [1, -1, 1])
    assert lab.causes("quarantine").rows() == [("runs", "error", "impossible value", 1)]


def test_a_row_is_mended_cell_by_cell_and_then_waived(lab, csv, column, tmp_path):
    lab.ingest("runs", csv(",9000,1,-1"))
    assert "stays in quarantine" in str(lab.repair_finding(first(lab), {"metal": "gold"}))
    lab.repair_finding(first(lab), {"T (°C)": "90", "rate": "-2"})
    found = lab.finding(first(lab))
    assert found.cells["text"].to_list() == ["gold", "90", "1", "-2"]
    assert (found.line["as_typed"], found.line["text"]) == ("-1", "-2")
    lab.export_for_repair(lab.quarantine(), tmp_path / "repair.xlsx")
    assert read(tmp_path / "repair.xlsx").frame.row(0)[3:] == ("gold", "90", "1", "-2")
    lab.waive(first(lab), why="a sink", retry=True)
    assert lab.sql("SELECT metal, temperature_c, rate FROM runs").rows() == [("Au", 90, -2)]


def test_a_record_keeps_its_later_corrections(lab, csv):
    lab.ingest("runs", csv("Pt,950,x,5"))
    lab.repair_finding(first(lab, "not a number"), {"mass_g": "2"})
    lab.curate("UPDATE runs SET mass_g = 3, rate = 6", "checked")
    lab.repair_finding(first(lab), {"T (°C)": "95"})
    assert lab.sql("SELECT temperature_c, mass_g, rate FROM runs").rows() == [(95, 3, 6)]


def test_the_cells_of_one_value_are_mended_together(lab, csv, column):
    how = 'name = "m"\nfields = { metal = "metal", temperature_c.sql = "bath + rise" }'
    rows = csv("Pt,9000,1", "Au,9000,1", "Pt,9000,2", header="metal,bath,rise")
    lab.ingest("runs", rows, mapping=Mapping.from_toml(how))
    found = lab.finding(first(lab))
    assert (found.headers, found.alike.height) == (["bath", "rise"], 2)
    lab.repair_finding(found.line["finding_id"], {"bath": "950"}, alike=True)
    lab.repair_finding(first(lab, "implausible value"), {"rise": "-100"})
    assert column("temperature_c") == [850, 951]


def test_a_repair_that_mends_nothing_stores_nothing(lab, csv):
    lab.ingest("runs", csv("Pt,950,5,ok", header="metal,T (°C),rate,remark"))
    for header, text, refusal in [
        ("T (°C)", " 950 ", "No cell has been changed"),
        ("T", "1", "column of runs.csv"),
        ("T (°C)", "9500", "is unchanged.*impossible"),
        ("remark", "fine", "No field is read"),
    ]:
        with pytest.raises(CatalodeError, match=refusal):
            lab.repair_finding(1, {header: text})
    assert lab.log().height == 4


def test_text_comes_through_as_it_was_typed_and_private_cells_stay_hidden(store):
    texts = dict(zip("abcdefg", ["Total", "=1+1", "3-5", "007", "a*", "(K)", "'x"], strict=True))
    fields = "".join(f'fields.{name} = {{ type = "text", required = true }}\n' for name in texts)
    store.add_collection(Bundle(f'name = "t"\nprivate = ["mail"]\n{fields}'))
    store.ingest("t", ("a.csv", b"a,b,c,d,e,f,g,mail\nx,x,x,x,x,x,x,me\n,x,x,x,x,x,x,you\n"))
    assert store.finding(1).cells["header"].to_list() == list(texts)
    store.repair_finding(1, texts)
    assert store.sql("FROM t WHERE b <> 'x'").select(list(texts)).to_dicts() == [texts]


def test_a_row_that_is_left_out_counts_as_skipped_until_that_is_undone(lab, csv, cli):
    lab.ingest("runs", csv("Pt,9000,1,-1", "Pt,2,1,-2"))
    cli("quarantine", "leave-out", first(lab), "--why", "a blank")
    assert lab.sources().select("accepted", "quarantined", "skipped").row(-1) == (0, 1, 1)
    assert lab.quarantine()["source_row"].to_list() == [3]
    lab.revert(5)
    assert lab.quarantine()["source_row"].to_list() == [2, 2, 3]


def test_a_waiver_by_cause_can_keep_to_one_side(lab, csv, cli, redefine, column):
    lab.ingest("runs", csv("Pt,1,1,900", "Pt,2,1,2000"))
    redefine("range = [0, 1000]", "range = [0, 100]")
    waive = ["findings", "waive", "--cause", "impossible value", "--why", "right", "--among"]
    cli(*waive, "records")
    cli(*waive, "quarantine", "--retry", "--dry-run")
    assert (lab.findings().height, lab.quarantine().height) == (0, 1)
    cli(*waive, "quarantine", "--retry")
    assert column("rate") == [900, 2000]
