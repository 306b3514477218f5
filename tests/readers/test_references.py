"""A workbook's sheet of numbered references."""

import openpyxl
import pytest

from catalode.readers import read

RECORDS = [["Alloy", "capacity (wt%)", "Ref."], ["TiFe", 1.8, 2], ["LaNi5", 1.4, "[1]"]]
RECORDS += [["Pd", 0.6, "1, 2"], ["V", 2.0, "This work"]]
FIRST, SECOND = "J. Alloys 73 (1982) 9", "Hydrides 5 (1990) 1, doi:10.1000/abc."


def workbook(tmp_path, records, **sheets):
    book = openpyxl.Workbook()
    for sheet, rows in [
        (book.active, records),
        *((book.create_sheet(n), r) for n, r in sheets.items()),
    ]:
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


@pytest.mark.parametrize(
    "sheets",
    [
        {"Sheet2": [["No", "Authors", "Citation"], [1, "A. Lee", FIRST], [2, "B. Kim", SECOND]]},
        {"References": [[1, FIRST], [], [2, SECOND]]},
        {"Literature": [["Cited works"], [f"[1] {FIRST}"], [f"2. {SECOND}"]]},
    ],
)
def test_numbers_become_the_papers_that_they_cite(tmp_path, store, sheets):
    summary = store.ingest("hydrides", workbook(tmp_path, RECORDS, **sheets))
    assert "lists 2 publications" in str(summary)
    assert "--sheet" not in str(summary)
    assert FIRST not in summary.mappings[0]
    assert store.sql("SELECT reference, doi FROM hydrides ORDER BY source_row").rows() == [
        (SECOND, "10.1000/abc"),
        (FIRST, None),
        (f"{FIRST}; {SECOND}", None),
        ("This work", None),
    ]
    found = store.sql("SELECT reference, doi FROM publications ORDER BY source_row")
    assert found.rows() == [(FIRST, None), (SECOND, "10.1000/abc")]


@pytest.mark.parametrize(
    "sheets",
    [
        {"Methods": [["No", "Method"], [1, "arc melting"], [2, "ball milling"]]},
        {"References": [[7, FIRST], [8, SECOND]]},
        {"References": [[1, FIRST], [1, SECOND], [2, FIRST]]},
    ],
)
def test_another_numbered_list_is_only_named(tmp_path, sheets):
    table = read(workbook(tmp_path, RECORDS, **sheets), known=RECORDS[0])
    assert (table.related, table.citations) == ({}, None)
    assert f'not "{next(iter(sheets))}"' in table.notices[0]


def test_the_references_of_the_methane_coupling_compilation(data):
    table = read(data.parent / "tables" / "ocm_literature" / "OCM.xlsx")
    assert table.related["publications"].frame.height == 543
    assert "kept as numbers: 231, 232." in table.notices[0]
    assert table.citations.papers["1"] == ("J. Catal., 73 (1982) 9.", None)


@pytest.mark.parametrize(
    ("typed", "listed"),
    [
        ("G.E. Keller,M.Baerns, & W. Hinsen", "G.E. Keller and M.Baerns and W. Hinsen"),
        ("Lee, A., Kim, B. C. and Ng, D.", "Lee, A. and Kim, B. C. and Ng, D."),
        ("Lee, Ann; Kim, Bo", "Lee, Ann and Kim, Bo"),
        ("Lee, Ann and Kim, Bo", "Lee, Ann and Kim, Bo"),
    ],
)
def test_authors_are_parted_as_in_bibtex(tmp_path, typed, listed):
    papers = [["No", "Authors", "Citation"], [1, typed, FIRST], [2, typed, SECOND]]
    table = read(workbook(tmp_path, RECORDS, refs=papers), known=RECORDS[0])
    assert table.related["publications"].frame["authors"][0] == listed


def test_each_paper_of_a_range_reaches_the_bibliography(tmp_path, store):
    papers = [
        ["No", "Authors", "Title"],
        *([n, "Lee, A.; Kim, B.", f"Part {n}"] for n in range(1, 6)),
    ]
    records = [RECORDS[0], ["TiFe", 1.8, "[1–3]"], ["LaNi5", 1.4, "3, 5"]]
    store.ingest("hydrides", workbook(tmp_path, records, Papers=papers))
    store.add_task("c", "hydrides", target="capacity_wt_pct", features=["composition"])
    bibliography = store.snapshot("c").bibliography
    assert [n for n in range(1, 6) if f"title = {{Part {n}}}" in bibliography] == [1, 2, 3, 5]
