"""One verb after another: no row is lost or doubled, and no correction vanishes."""

import openpyxl
import polars as pl
import pytest

from catalode import CatalodeError
from catalode.db.check import faults
from catalode.schema.collection_folder import Bundle
from catalode.schema.mapping import Mapping

WIDE = """name = "wide"
[fields.metal]
column = "metal"
[unpivot]
columns = ["100", "200"]
header = "temperature_c"
header_unit = "degC"
value = "rate"
"""


@pytest.fixture(autouse=True)
def stays_whole(lab):
    yield
    with lab.database.read() as reader:
        assert list(faults(reader)) == []


@pytest.fixture
def mend(lab, tmp_path):
    """Export findings, type into cells, and take the workbook back."""

    def repair(findings, **cells):
        out = tmp_path / f"repair{lab.log().height}.xlsx"
        lab.export_for_repair(findings, out)
        book = openpyxl.load_workbook(out)
        for place, text in cells.items():
            book.active[place] = text
        book.save(out)
        return lab.repair(out)

    return repair


def origin(store, record, field):
    line = store.show(record).fields.filter(field=field)
    return line.select("file", "as_typed").row(0)


def test_an_update_from_the_field_itself_keeps_ranges_and_computed_values(lab, csv, column):
    lab.ingest("runs", csv("Pt,3-5,1,10", "Pt,200 ± 2,1,20", "Pt,100,1,30"))
    change = lab.curate(
        "UPDATE runs SET temperature_c = if(rate = 30, 2, 1) * temperature_c, "
        "specific_rate = 1 * specific_rate",
        "scale",
    )
    assert change.diff.select("record_id", "field").rows() == [(5, "temperature_c")]
    assert change.notices == ["1 ranges or bounds of temperature_c stay as they are."]
    assert lab.sql("FROM qualifiers").height == 2
    lab.curate("UPDATE runs SET mass_g = 2", "weighed")
    assert column("specific_rate") == [5, 10, 15]


def test_a_changed_range_is_in_the_history_and_blocks_a_revert(lab, csv):
    lab.ingest("runs", csv("Pt,3-5,1,10"))
    change = lab.curate("UPDATE runs SET temperature_c = '4-6'", "misread")
    assert change.diff.select("field", "before", "after").rows() == [
        ("temperature_c qualifier", "3.0 to 5.0", "4.0 to 6.0")
    ]
    lab.curate("UPDATE runs SET temperature_c = 4", "exact")
    with pytest.raises(CatalodeError, match="revision 6 has changed record 3"):
        lab.revert(5)


def test_corrected_and_deleted_rows_stay_so_after_two_replacements(lab, csv, column):
    rows = ["Pt,100,1,1", "Pt,200,2,2", "Au,300,3,3"]
    lab.ingest("runs", csv(*rows))
    lab.curate("UPDATE runs SET rate = 1.5 WHERE rate = 1", "misread")
    lab.curate("DELETE FROM runs WHERE rate = 2", "bad run")
    lab.ingest("runs", csv(*reversed(rows)), replace="runs.csv")
    assert lab.ingest("runs", csv(*rows[:2], name="copy.csv")).duplicates == 2
    newest = lab.ingest("runs", csv(rows[0], "Pt,200,2,9", rows[2]), replace="runs.csv")
    assert "record 4, which was deleted" in newest.replaced["conflicts"][0]
    assert column("rate") == [1.5, 3]


def test_a_reverted_correction_gives_way_to_the_present_file(lab, csv, column):
    lab.ingest("runs", csv("Pt,100,1,1"))
    lab.curate("UPDATE runs SET rate = 1.5", "misread")
    lab.ingest("runs", csv("Pt,100,1,2", name="v2.csv"), replace="runs.csv")
    lab.revert(5)
    assert (column("rate"), origin(lab, 3, "rate")) == ([2], ("v2.csv", "2"))
    assert lab.findings().is_empty()
    assert not lab.ingest("runs", csv("Pt,100,1,3"), replace="v2.csv").replaced["conflicts"]
    assert (column("rate"), origin(lab, 3, "rate")) == ([3], ("runs.csv", "3"))


def test_a_changed_result_is_no_changed_experiment(lab, csv, column):
    lab.ingest("runs", csv("Pt,100,1,1"))
    lab.ingest("runs", csv("Pt,50,1,1", "Pt,100,1,2"), replace="runs.csv")
    assert column("temperature_c") == [100, 50]


def test_a_file_cannot_replace_a_source_beside_which_it_stands(lab, csv):
    lab.ingest("runs", csv("Pt,100,1,1"), csv("Pt,100,1,2", name="v2.csv"))
    with pytest.raises(CatalodeError, match="already stored beside"):
        lab.ingest("runs", csv("Pt,100,1,2", name="v2.csv"), replace="runs.csv")


def test_a_reverted_ingest_returns_as_a_duplicate_of_its_second_coming(lab, csv, column):
    lab.ingest("runs", csv("Pt,100,1,1"))
    lab.revert(4)
    lab.ingest("runs", csv("Pt,100,1,1"))
    lab.revert(5)
    assert column("record_id") == [3]
    lab.revert(4)
    assert lab.sql("SELECT source_id, rate FROM runs").rows() == [(3, 1)]


def test_reverting_a_waiver_brings_no_finding_back_to_a_deleted_record(lab, csv):
    lab.ingest("runs", csv("Pt,1000,1,1"))
    lab.waive(cause="implausible value", why="hot")
    lab.curate("DELETE FROM runs", "too hot")
    assert lab.revert(5).revision is None


def test_a_keyed_file_does_not_undo_curation(lab, csv, column):
    lab.ingest("metals", csv("Pt,foil", header="metal,note", name="notes.csv"))
    lab.curate("UPDATE metals SET work_ev = 5.7, note = NULL WHERE metal = 'Pt'", "newer")
    lab.curate("DELETE FROM metals WHERE metal = 'Au'", "unused")
    again = csv("Pt,5.65,foil", "Au,5.1,", "Ag,4.3,", header="metal,work_ev,note")
    assert lab.ingest("metals", again).headline == "3 rows read, 1 accepted, 2 duplicates"
    assert (column("work_ev", "metals"), column("note", "metals")) == ([5.7, 4.3], [None, None])


def test_a_finding_on_a_merged_value_leads_to_its_file(lab, csv, mend, column, redefine):
    redefine("note.type", "mass.plausible = [1, 300], note.type")
    lab.ingest("metals", csv("Au,1970", header="metal,mass", name="masses.csv"))
    assert lab.findings().select("file", "source_row", "as_typed").rows() == [
        ("masses.csv", 2, "1970")
    ]
    mend(lab.findings(), E2="197")
    assert column("mass", "metals") == [None, 197]


def test_emptying_a_cell_of_a_wide_table_shifts_no_other_point(lab, csv, mend, column):
    wide = csv("Pt,2000,2", "Au,3,4000", "Au,5,6", header="metal,100,200")
    lab.ingest("runs", wide, mapping=Mapping.from_toml(WIDE))
    mend(lab.quarantine(), E2=None, F3="4")
    points = lab.sql("SELECT source_row, temperature_c, rate FROM runs ORDER BY ALL").rows()
    assert points == [(2, 200, 2), (3, 100, 3), (3, 200, 4), (4, 100, 5), (4, 200, 6)]
    assert lab.quarantine().is_empty()
    assert origin(lab, 7, "rate") == ("repair4.xlsx", "4")


def test_half_a_repair_is_kept_for_the_next_export_and_for_a_retry(lab, csv, mend, column):
    lab.ingest("runs", csv("Pt,-500,1,2000", "Pt,-600,2,3000"))
    assert "stays in quarantine" in mend(lab.quarantine(), E2="500", E3="600").notices[0]
    mend(lab.quarantine(), G2="20")
    lab.waive(cause="impossible value", why="it is that fast")
    lab.retry()
    assert (column("temperature_c"), column("rate")) == ([500, 600], [20, 3000])


def test_a_repair_survives_a_replacement_or_is_reported(lab, csv, mend, column):
    rows = {"metal": ["Pt", "Au"], "temperature_c": [100, 200], "mass_g": [1.0, 1e-7]}
    lab.ingest("runs", pl.DataFrame(rows | {"rate": [2000.0, 3000.0]}))
    mend(lab.quarantine(), G2="20", G3="30")
    result = lab.ingest("runs", csv("Pt,100,1,2000"), replace="frame.parquet")
    assert column("rate") == [20]
    assert len(result.replaced["conflicts"]) == 1
    assert "4  removed" in str(result) and "Record 4 had a corrected rate" in str(result)
    with pytest.raises(CatalodeError, match="no table of records"):
        lab.ingest("runs", csv("Pt,1,1,1"), replace="repair4.xlsx")


def test_a_field_returns_with_its_values(lab, csv, column, redefine):
    lab.ingest("runs", csv("Pt,1,7", header="metal,rate,pH"))
    redefine("[fields.rate]", "[fields.ph]\n[fields.rate]")
    lab.revert(5)
    lab.curate("UPDATE runs SET rate = 2", "while ph is away")
    lab.revert(6)
    assert (column("ph"), column("rate")) == ([7], [2])


def test_a_new_field_tells_a_duplicate_from_its_record(lab, csv, column, redefine):
    lab.ingest("runs", csv("Pt,1,7", "Pt,2,7", header="metal,rate,pH"))
    other = csv("Pt,1,9", "Pt,2,7", header="metal,rate,acidity", name="other.csv")
    assert lab.ingest("runs", other).duplicates == 2
    redefine("[fields.rate]", '[fields.ph]\naliases = ["acidity"]\n[fields.rate]')
    assert (column("rate"), column("ph")) == ([1, 2, 1], [7, 7, 9])


def test_a_computed_value_never_passes_for_a_given_one(lab, csv, column, redefine):
    lab.ingest("runs", csv("Pt,100,2,10"))
    redefine(
        'field = "specific_rate"\nsql = "rate / mass_g"\nfill = true\n\n[[derive]]', "fill = true"
    )
    lab.curate("UPDATE runs SET metal = 'Au'", "misread")
    assert (column("specific_rate"), column("work_ev")) == ([None], [5.1])


def test_an_update_cannot_break_keys_or_close_a_circle(lab, csv, redefine):
    lab.ingest("runs", csv("Pt,100,1,1", "Pt,200,1,2"))
    with pytest.raises(CatalodeError, match="same metal"):
        redefine("lookups =", 'key = ["metal"]\nlookups =')
    with pytest.raises(CatalodeError, match="its own lookup"):
        redefine("key =", 'lookups = ["runs"]\nkey =')


def test_fields_may_bear_the_names_of_the_stores_own_columns(lab, csv, column):
    names = ["value", "field", "position", "held", "old_line", "change", "order", "message"]
    fields = "".join(f'[fields.{name}]\nrole = "condition"\n' for name in names)
    task = '[tasks.select]\ntarget = "value"'
    lab.add_collection(Bundle(f'name = "select"\n{fields}{task}'))
    header = ",".join(names)
    lab.ingest("select", csv("1,1,1,1,1,1,1,1", "2,2,2,2,2,2,2,2", header=header))
    lab.curate('UPDATE "select" SET field = 3, value = 3 WHERE value = 1', "test")
    lab.ingest("select", csv("1,1,1,1,1,1,1,4", header=header), replace="runs.csv")
    assert lab.sql('SELECT value, field, message FROM "select"').rows() == [(3, 3, 4)]
    assert lab.snapshot("select").diff(lab.snapshot("select", as_of=5)).height == 3
