"""An edited version of a stored file never doubles its rows, and moves no correction."""

import pytest

from catalode import CatalodeError

ROWS = [f"Pt,{n}00,1,{n}" for n in range(1, 8)]
EDITED = ["Pt,100,1,1.5", *ROWS[1:]]


def test_a_file_of_the_same_name_takes_its_older_versions_place(lab, csv, column):
    lab.ingest("runs", csv(*ROWS[:2]))
    grown = lab.ingest("runs", csv(*ROWS[:3]))
    assert grown.headline == "3 rows read, 1 accepted, 2 duplicates"
    assert "newer version of source 2" in str(grown)
    lab.ingest("runs", csv(*EDITED[:3]))
    assert (column("record_id"), column("rate")) == ([3, 4, 5], [1.5, 2, 3])
    lab.revert(6)
    lab.ingest("runs", csv(*EDITED[:3]), replace=3)
    assert column("rate") == [1.5, 2, 3]


@pytest.mark.parametrize(
    ("name", "rows"),
    [("runs.csv", EDITED[:-1]), ("runs (1).csv", EDITED[:5]), ("sent back.csv", EDITED)],
)
def test_where_in_doubt_the_user_chooses(lab, csv, column, name, rows):
    lab.ingest("runs", csv(*ROWS))
    with pytest.raises(CatalodeError, match=r"1 changed.*--replace 2.*--add"):
        lab.ingest("runs", csv(*rows, name=name))
    assert lab.log().height == 4
    lab.ingest("runs", csv(*rows, name=name), add=True)
    assert len(column("rate")) == 8


def test_other_rows_under_the_same_name_are_added(lab, csv, column):
    lab.ingest("runs", csv(*ROWS[:3]))
    lab.ingest("runs", csv(*ROWS[2:5]))
    assert column("rate") == [1, 2, 3, 4, 5]
    repeated = lab.ingest("runs", csv("Pt,300,1,3.1", "Pt,400,1,4.1", "Pt,500,1,5.1"))
    assert repeated.accepted == 3 and "--replace 3" in repeated.notices[-1]


@pytest.mark.parametrize(
    ("header", "old", "new"),
    [
        ("metal,rate,reference", "Pt,1.8,Lee", "Au,1.8,Lee"),
        ("metal,rate,Sample", "Pt,1.8,S1", "Pt,1.8,S9"),
        ("metal,rate,Sample", "Pt,1.8,S1", "Pt,2.4,S9"),
        ("metal,rate,Sample", "Pt,1.8,Li", "Pt,2.4,S9"),
    ],
)
def test_a_correction_never_moves_to_another_sample(lab, csv, column, header, old, new):
    lab.ingest("runs", csv(old, "Ni,1.4,Li", header=header))
    lab.curate("UPDATE runs SET mass_g = 28 WHERE rate = 1.8", "paper")
    result = lab.ingest("runs", csv("Ni,1.4,Li", new, header=header), replace=2)
    assert column("mass_g") == [None, None]
    assert "Record 3 had a corrected mass_g" in result.replaced["conflicts"][0]


def test_equal_rows_keep_their_corrections_by_an_unused_column(lab, csv, column):
    header = "metal,rate,Cycle"
    lab.ingest("runs", csv("Pt,1,10", "Pt,1,500", header=header))
    lab.curate("UPDATE runs SET mass_g = 2 WHERE source_row = 3", "weighed")
    lab.ingest("runs", csv("Pt,1,500", "Pt,1,10", header=header), replace=2)
    assert (column("source_row"), column("mass_g")) == ([3, 2], [None, 2])


def test_a_file_that_takes_over_a_corrected_name_keeps_its_record(lab, csv, column):
    lab.ingest("runs", csv("Pt,100,1,1"))
    lab.curate("UPDATE runs SET metal = 'Au'", "mislabelled")
    assert not lab.ingest("runs", csv("Au,100,1,1"), replace=2).replaced["conflicts"]
    assert column("record_id") == [3]


def test_a_file_that_would_lose_values_or_double_a_row_is_not_taken_unasked(lab, csv):
    lab.ingest("runs", csv(*ROWS[:2]))
    renamed = csv("Au,100,1,1", ROWS[1]).read_bytes()
    repeated = csv(ROWS[1], "Pt,100,1,1.1").read_bytes()
    narrower = csv("Pt,100,1", "Pt,200,2", header="metal,T (°C),rate").read_bytes()
    for content in (renamed, repeated, narrower):
        with pytest.raises(CatalodeError, match="edited version of source 2"):
            lab.ingest("runs", ("runs.csv", content))
    assert "1 rows of the earlier runs.csv" in lab.ingest("runs", csv(ROWS[1])).notices[-1]


def test_a_keyed_file_of_the_same_name_may_fill_in_other_fields(lab, csv, column):
    lab.ingest("metals", csv("Pt,foil", "Au,wire", header="metal,note", name="metals.csv"))
    assert (column("work_ev", "metals"), column("note", "metals")) == (
        [5.65, 5.1],
        ["foil", "wire"],
    )


def test_an_edited_comment_keeps_a_correction_and_a_new_column_may_dispute_it(lab, csv, column):
    lab.ingest("runs", csv("Pt,1,ok", "Au,2,bad", header="metal,rate,Comment"))
    lab.curate("UPDATE runs SET mass_g = 2", "weighed")
    newer = csv("Pt,1,good,2", "Au,2,bad,3", header="metal,rate,Comment,mass_g")
    (conflict,) = lab.ingest("runs", newer, replace=2).replaced["conflicts"]
    assert "Record 4 keeps its correction" in conflict
    assert (column("record_id"), column("mass_g")) == ([3, 4], [2, 2])
