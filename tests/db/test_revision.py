import polars as pl


def test_the_pages_of_a_revision_add_up_to_its_diff(lab, csv):
    rows = [f"Pt,{n},1,{n}" for n in range(12)]
    lab.ingest("runs", csv(*rows))
    lab.ingest("runs", csv("Pt,0,1,0 ± 1", *rows[2:-1], "Pt,11,2,11", "Au,950,7,70"), replace=2)
    pages = [lab.revision(5, skip, 3) for skip in (0, 3, 6)]
    assert pl.concat(it.diff for it in pages).equals(lab.diff(4, 5))
    assert pages[2].summary == [
        "Records: 1 added, 2 changed, 1 removed.",
        "Findings, warning, implausible value: 1 new, 0 closed.",
    ]
    lab.revert(5)
    lab.revert(6)
    assert [lab.revision(5, as_of=at).undone_by for at in (5, 6, 7)] == [None, 6, None]


def test_undoing_the_import_that_made_a_collection_shows_its_records_going(store, csv):
    store.ingest("mine", csv("1,2", "2,3", "3,5", header="x,y"), new=True, target="y")
    assert "Records: 3 removed." in store.revert(1).summary
    assert [store.revision(it, as_of=2).summary for it in (1, 2)] == [
        ["Records: 3 added."],
        ["Records: 3 removed."],
    ]
