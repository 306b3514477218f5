"""Which rows are one record, and that this does not depend on the order of the commands."""

import openpyxl
import pytest

from catalode import CatalodeError


def file(name, *rows, header="metal,T (°C),mass_g,rate"):
    return name, "\n".join([header, *rows]).encode()


@pytest.mark.parametrize(
    ("header", "first", "second", "duplicates"),
    [
        ("metal,Cycle,rate", ["Pt,1,2"], ["Pt,500,2"], 0),
        ("metal,Cycle,rate", ["Pt,1,2", "Pt,2,3"], ["Pt,1,3", "Pt,2,4"], 0),
        ("metal,Cycle,rate", ["Pt,1,2", "Pt,9,2"], ["Pt,9.0,2", "Pt,5,2"], 1),
        ("metal,Day,rate", ["Pt,2020-01-05,2"], ["Pt,1/5/2020,2"], 1),
        ("metal,Day,rate", ["Pt,2020-01-05,2"], ["Pt,2020-01-06,2"], 0),
        ("metal,Operator,rate", ["Pt,Li,2"], ["Pt,,2"], 1),
        ("metal,rate,No.", ["Au,1,7", "Pt,2,8"], ["Pt,2,31"], 1),
        ("Lfd,metal,rate", ["1,Au,1", "2,Pt,2"], ["1,Pt,2", "2,Pt,3"], 1),
        (",metal,rate", ["0,Au,1", "1,Pt,2"], ["17,Pt,2", "4,Pt,3"], 1),
        ("Sample,metal,rate", ["1041,Pt,2"], ["2077,Pt,2"], 0),
    ],
)
def test_an_unused_column_tells_rows_apart_unless_it_counts_them(
    lab, header, first, second, duplicates
):
    lab.ingest("runs", file("a.csv", *first, header=header))
    assert lab.ingest("runs", file("b.csv", *second, header=header)).duplicates == duplicates


def test_a_row_must_agree_with_every_row_for_which_a_record_stands(lab, column):
    lab.ingest("runs", file("a.csv", "Pt,2", header="metal,rate"))
    for cycle in (1, 500):
        lab.ingest("runs", file(f"{cycle}.csv", f"Pt,2,{cycle}", header="metal,rate,Cycle"))
    assert column("rate") == [2, 2]


def test_a_copy_that_was_only_saved_again_is_a_duplicate(lab):
    exact = ["Pt,3.532022808462899,0.00123456789012,12.759127258475608", "Au,1,1.234567891e-5,1"]
    lab.ingest("runs", file("a.csv", *exact))
    saved = ["Pt,3.532022808,0.001234568,12.75912726", "Au,1,1.23457E-05,1"]
    assert lab.ingest("runs", file("b.csv", *saved)).duplicates == 2
    other = ["Pt,3.5320229,0.001234568,12.75912726", "Au,1.0000001,1.23457E-05,1"]
    assert lab.ingest("runs", file("c.csv", *other)).accepted == 2


def test_a_duplicate_returns_when_its_twin_changes(lab, column):
    lab.ingest("runs", file("a.csv", "Au,1,1,1", "Pt,25,1,30.8"))
    lab.ingest("runs", file("b.csv", "Pt,25,1,30.8"))
    lab.ingest("runs", file("a2.csv", "Au,1,1,1", "Pt,25,1,45"), replace="a.csv")
    assert column("rate") == [1, 45, 30.8]


def test_a_record_passes_to_its_duplicate_with_its_correction(lab):
    lab.ingest("runs", file("a.csv", "Au,1,1,1", "Pt,25,1,30.8"))
    lab.ingest("runs", file("b.csv", "Pt,25,1,30.8"))
    lab.curate("UPDATE runs SET mass_g = 2 WHERE metal = 'Pt'", "weighed")
    lab.revert(4)
    assert lab.sql("SELECT record_id, source_id, mass_g FROM runs").rows() == [(4, 3, 2)]


def test_a_mended_typo_makes_a_duplicate(lab, column):
    lab.ingest("runs", file("a.csv", "Au,1,1,1", "Pt,25,1,38.0"))
    lab.ingest("runs", file("b.csv", "Pt,25,1,30.8"))
    lab.curate("UPDATE runs SET mass_g = 2 WHERE rate = 38", "weighed")
    lab.ingest("runs", file("a2.csv", "Au,1,1,1", "Pt,25,1,30.8"), replace="a.csv")
    assert (column("rate"), column("mass_g")) == ([1, 30.8], [1, 2])
    assert lab.sql("SELECT file FROM set_aside").rows() == [("b.csv",)]


def test_reverting_an_old_revert_twice_doubles_nothing(lab, column):
    lab.ingest("runs", file("b.csv", "Pt,25,1,30.8"))
    lab.ingest("runs", file("c.csv", "Au,1,1,1"))
    lab.revert(4)
    lab.revert(6)
    lab.ingest("runs", file("c2.csv", "Au,1,1,1", "Pt,25,1,30.8"), replace="c.csv")
    lab.revert(4)
    lab.revert(6)
    assert sorted(column("rate")) == [1, 30.8]
    assert lab.sources()["duplicates"].sum() == 1


def test_a_row_that_repeated_a_correction_returns_when_that_is_reverted(lab, column):
    lab.ingest("runs", file("a.csv", "Pt,25,1,38"))
    lab.curate("UPDATE runs SET rate = 30.8", "typo")
    assert lab.ingest("runs", file("b.csv", "Pt,25,1,30.8")).duplicates == 1
    lab.revert(5)
    assert column("rate") == [38, 30.8]


def test_keyed_rows_follow_from_the_current_sources(lab, column):
    header = "metal,note,work_ev"
    lab.ingest("metals", file("a.csv", "Pt,foil,", header=header))
    assert lab.ingest("metals", file("b.csv", "Pt,foil,", "Au,wire,", header=header)).accepted == 1
    assert lab.ingest("metals", file("c.csv", "Au,gauze,", header=header)).quarantined == 1
    lab.revert(4)
    assert column("note", "metals") == ["foil", "wire"]
    lab.ingest("metals", file("b2.csv", "Pt,foil,", header=header), replace="b.csv")
    assert column("note", "metals") == ["foil", "gauze"]
    lab.revert(3)
    assert lab.sql("SELECT metal, note, work_ev FROM metals ORDER BY ALL").rows() == [
        ("Au", "gauze", None),
        ("Pt", "foil", None),
    ]
    assert lab.check() == []


@pytest.mark.parametrize("listed", [False, True])
def test_a_retracted_paper_stays_out_until_that_is_reverted(lab, column, listed):
    header = "metal,rate,doi"
    if listed:
        lab.ingest("publications", file("p.csv", "10.1000/a,On runs", header="doi,title"))
    lab.ingest("runs", file("a.csv", "Pt,1,10.1000/a", header=header))
    retraction = lab.retract("10.1000/a", "retracted").revision
    lab.ingest("runs", file("b.csv", "Au,2,https://doi.org/10.1000/A", "Au,3,", header=header))
    assert (column("rate"), lab.quarantine()["cause"].to_list()) == ([3], ["retracted paper"])
    with pytest.raises(CatalodeError, match="has been retracted"):
        lab.curate("UPDATE runs SET doi = '10.1000/a'", "cite")
    lab.revert(retraction)
    assert sorted(column("rate")) == [1, 2, 3]


def test_a_paper_marked_as_retracted_later_leaves_training(lab):
    lab.ingest("runs", file("a.csv", "Pt,1,10.1000/a", "Pt,2,10.1000/b", header="metal,rate,doi"))
    lab.ingest("publications", file("p.csv", "10.1000/a,yes", header="doi,retracted"))
    excluded = lab.sql("SELECT excluded FROM runs_rows ORDER BY record_id")["excluded"]
    assert excluded.to_list() == ["retracted paper", None]


def test_a_repair_that_makes_two_records_equal_leaves_one(lab, column, tmp_path):
    lab.ingest("runs", file("a.csv", "Pt,25,1,5-Mar"))
    lab.ingest("runs", file("b.csv", "Pt,25,1,3.5"))
    lab.export_for_repair(lab.findings(), tmp_path / "repair.xlsx")
    book = openpyxl.load_workbook(tmp_path / "repair.xlsx")
    book.active["G2"] = "3.5"
    book.save(tmp_path / "repair.xlsx")
    lab.repair(tmp_path / "repair.xlsx")
    assert column("rate") == [3.5]
    lab.ingest("runs", file("b2.csv", "Pt,25,1,3.5", "Au,1,1,1"), replace="b.csv")
    lab.revert(6)
    assert column("rate") == [None, 1, 3.5]
