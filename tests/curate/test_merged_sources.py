"""What becomes of a merge when one of its files changes, or one of its papers is retracted."""

import pytest

from catalode import CatalodeError

HEADER = "metal,T (°C),mass_g,rate,doi"
A, B, C = (f"10.1000/{name}" for name in "abc")


@pytest.fixture
def ingest(lab, csv):
    def run(name, *rows, **options):
        others = (f"Au,{ord(name)},1,{n}," for n in range(3))
        return lab.ingest("runs", csv(*rows, *others, name=f"{name}.csv", header=HEADER), **options)

    return run


@pytest.fixture
def merged(lab, ingest, once):
    """Record 3, of paper A, has taken its mass from record 7, of paper B."""

    def make():
        ingest("a", f"Pt,300,,5,{A}")
        ingest("b", f"Pt,300,2,5.1,{B}")
        lab.merge("runs", 3, 7, why="one run", combine=True)

    return once(make)


def platinum(store):
    sql = "SELECT record_id, mass_g, rate, doi FROM runs WHERE metal = 'Pt' ORDER BY 1"
    return store.sql(sql).rows()


def mass(store):
    sql = "SELECT source_id, as_typed FROM provenance WHERE record_id = 3 AND field = 'mass_g'"
    return store.sql(sql).row(0)


def test_a_taken_value_follows_each_edit_of_its_file(merged, ingest):
    ingest("b", f"Pt,300,2.5,5.1,{B}")
    assert (platinum(merged), mass(merged)) == ([(3, 2.5, 5, A)], (4, "2.5"))
    ingest("b", "Au,1,1,1,", f"Pt,300,3 ± 1,5.1,{B}")
    assert (platinum(merged), mass(merged)) == ([(3, 3, 5, A)], (5, "3 ± 1"))
    merged.revert(8)
    assert (platinum(merged), mass(merged)) == ([(3, 2.5, 5, A)], (4, "2.5"))
    ingest("b", f"Pt,300,2,5.1,{B}", "Au,2,1,1,")
    merged.revert(6)
    assert platinum(merged) == [(3, None, 5, A), (7, 2, 5.1, B)]


@pytest.mark.parametrize("how", ["row", "file"])
def test_a_taken_value_goes_with_its_row(merged, ingest, how):
    said = ingest("b", replace=3) if how == "row" else merged.revert(5)
    assert "mass_g of record 3" in str(said)
    assert (platinum(merged), mass(merged)) == ([(3, None, 5, A)], (2, None))
    merged.revert(7)
    assert platinum(merged) == [(3, 2, 5, A)]


def test_a_value_is_followed_through_two_merges_and_never_into_an_error(lab, ingest):
    for name, rate in zip("abc", (5, 6, 7), strict=True):
        ingest(name, f"Pt,300,1,{rate},")
    lab.merge("runs", 7, 11, why="one run", take={"rate": 11})
    lab.merge("runs", 3, 7, why="one run", take={"rate": 7})
    ingest("c", "Pt,300,1,8,")
    assert platinum(lab) == [(3, 1, 8, None)]
    ingest("c", "Pt,300,1,-8,")
    assert platinum(lab) == [(3, 1, 5, None)]


def test_a_taken_cell_is_repaired_in_the_record_that_took_it(lab, ingest):
    ingest("a", "Pt,,1,5,")
    ingest("b", "Pt,950,1,5,")
    lab.merge("runs", 3, 7, why="one run", combine=True)
    lab.repair_finding(lab.findings()["finding_id"].item(), {"T (°C)": "95"})
    assert lab.sql("SELECT temperature_c FROM runs WHERE metal = 'Pt'").item() == 95


@pytest.mark.parametrize(("paper", "left"), [(A, (7, 2.5, 5.1, B)), (B, (3, None, 5, A))])
def test_a_retraction_takes_only_its_own_paper_out_of_a_merge(merged, ingest, paper, left):
    ingest("b", f"Pt,300,2.5,5.1,{B}")
    before = platinum(merged)
    revision = merged.retract(paper, "retracted").revision
    assert platinum(merged) == [left]
    merged.retract(B if paper == A else A, "retracted")
    assert platinum(merged) == []
    merged.revert(revision + 1)
    merged.revert(revision)
    assert platinum(merged) == before


def test_marking_a_publication_by_hand_retracts_it(merged, ingest):
    merged.ingest("publications", ("papers.csv", f"doi,title\n{B},T\n".encode()))
    merged.curate("UPDATE publications SET retracted = true", "see the notice")
    assert platinum(merged) == [(3, None, 5, A)]
    with pytest.raises(CatalodeError, match="revision 8 has retracted"):
        merged.curate("UPDATE publications SET retracted = false", "a slip")
    merged.revert(8)
    merged.add_record("publications", {"doi": A, "retracted": "yes"}, "see the notice")
    assert platinum(merged) == [(7, 2, 5.1, B)]


def test_a_copy_without_a_doi_goes_with_the_paper_and_a_taken_doi_hides_none(lab, ingest):
    for name, rest in zip("abcd", ("5,", f"6,{B}", f"7,{A}", f"8,{C}"), strict=True):
        ingest(name, f"Pt,300,1,{rest}")
    lab.curate("UPDATE runs SET mass_g = 4 WHERE record_id = 15", "checked")
    lab.merge("runs", 3, 7, why="a copy")
    lab.merge("runs", 11, 15, why="one run", take={"doi": 15})
    lab.retract(B, "retracted")
    lab.retract(A, "retracted")
    assert platinum(lab) == [(15, 4, 8, C)]
