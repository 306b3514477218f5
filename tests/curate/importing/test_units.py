"""A unit that is stated for one file reaches no file that it may be wrong for."""

import pytest

from catalode import CatalodeError


def temperatures(store):
    return store.sql("SELECT temperature_c FROM runs ORDER BY record_id").to_series().to_list()


def sheet(name, header, *rows):
    return f"{name}.csv", "\n".join([f"metal,{header},rate", *rows]).encode()


@pytest.mark.parametrize("named", ["T", "temperature_c"])
def test_it_is_for_those_of_several_files_that_state_none(lab, named):
    files = sheet("a", "T", "Pt,300,1"), sheet("b", "T", ",°C,", "Pt,280,2")
    lab.ingest("runs", *files, units={named: "K"})
    assert temperatures(lab) == [26.85, 280]


def test_the_correction_of_a_header_is_not_kept(lab):
    wrong, right = sheet("a", "T (K)", "Pt,250,1", "Au,260,2"), sheet("b", "T (K)", "Pt,300,3")
    lab.ingest("runs", wrong, units={"T (K)": "°C"}, keep_mapping=True)
    lab.ingest("runs", right)
    assert temperatures(lab) == [250, 260, 26.85]
    lab.ingest("drafted", wrong, units={"T (K)": "°C"}, new=True)
    lab.ingest("drafted", right)
    assert lab.sql("FROM drafted ORDER BY record_id")["t_c"].to_list() == [250, 260, 26.85]


def test_a_kept_unit_is_pointed_out_and_forgotten_once_a_file_has_another(lab):
    lab.ingest("runs", sheet("a", "T", "Pt,300,1"), units={"T": "K"}, keep_mapping=True)
    plan = lab.destinations(sheet("b", "T", "Au,280,2"))[0].plan
    assert "K is taken from an earlier file" in lab.preview(plan).files[0].columns[1].check
    lab.ingest_plan(plan.with_unit("T", "°C").changed(keep_mapping=True))
    assert temperatures(lab) == [26.85, 280]
    with pytest.raises(CatalodeError, match="the unit is not stated"):
        lab.ingest("runs", sheet("c", "T", "Pt,290,3"))
