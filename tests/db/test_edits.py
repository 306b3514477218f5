def test_a_computed_value_that_differs_only_by_rounding_is_no_change(lab, csv, redefine, column):
    lab.ingest("runs", csv("Pt,300,3,1", "Pt,310,3,2"))
    before = column("specific_rate")
    assert redefine("rate / mass_g", "rate / mass_g * (1 + 1e-15)").diff["record_id"].count() == 0
    changed = lab.curate("UPDATE runs SET temperature_c = 20 WHERE record_id = 3", "typo")
    assert (changed.diff["field"].to_list(), column("specific_rate")) == (["temperature_c"], before)
    assert redefine("rate / mass_g", "rate / mass_g * (1 + 1e-9)").diff["record_id"].count() == 2
