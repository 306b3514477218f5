import openpyxl
import pytest

from catalode import CatalodeError


@pytest.fixture
def runs(lab, csv):
    """Records 3 to 5, at revision 4."""
    lab.ingest("runs", csv("Pt,200,2,10", "Au,300,1,20", "Pt,3-5,1,30"))
    return lab


def test_update_is_read_like_a_cell_and_recomputes(runs, cli, column):
    statement = "UPDATE runs SET metal = 'gold', temperature_c = '573.15 K', rate = 20"
    assert "Dry run" in cli("curate", statement, "--why", "typo", "--dry-run").stdout
    assert column("rate")[0] == 10
    cli("curate", statement, "--why", "typo")
    first = runs.sql(
        "SELECT metal, temperature_c, specific_rate, work_ev FROM runs WHERE record_id = 3"
    )
    assert first.row(0) == ("Au", 300, 10, 5.1)
    assert column("rate", as_of=4) == [10, 20, 30]
    assert ("rate", "10.0", "20.0", "typo") in runs.show(3).history.select(
        "field", "before", "after", "why"
    ).rows()
    assert runs.show(3).fields.filter(field="rate")["origin"].item() == "curated"


def test_a_point_replaces_a_range_and_a_given_value_a_computed_one(runs, column):
    runs.curate("UPDATE runs SET temperature_c = 4, specific_rate = 7 WHERE record_id = 5", "read")
    runs.curate("UPDATE runs SET rate = 1", "all")
    assert runs.sql("FROM qualifiers").is_empty()
    assert column("specific_rate") == [0.5, 1, 7]


def test_update_may_join_other_rows(runs, column):
    runs.curate(
        "UPDATE runs r SET rate = v.x FROM (VALUES (3, 1.5), (4, 2.5)) v(id, x) "
        "WHERE r.record_id = v.id",
        "list",
    )
    assert column("rate") == [1.5, 2.5, 30]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("UPDATE runs SET rate = -1", "impossible"),
        ("UPDATE runs SET temperature_c = 1100", "Gold melts"),
        ("UPDATE runs SET metal = NULL", "required"),
        ("UPDATE runs SET rate = 'fast'", "not a number"),
        ("UPDATE runs SET rate = 1 / 0", "record 3"),
        ("UPDATE runs SET work_ev = 1", "derived from metal"),
        ("UPDATE runs SET rte = 1", 'mean "rate"'),
        ("UPDATE runs SET record_id = 1", "no runs field"),
        ("UPDATE metals SET metal = 'Pt'", "same metal"),
        ("UPDATE runs SET figure = (SELECT content FROM read_text('runs.csv'))", "disabled"),
        ("DELETE FROM runs; DROP VIEW runs", "one UPDATE or DELETE"),
        ("DROP VIEW runs", "one UPDATE or DELETE"),
    ],
)
def test_a_bad_statement_changes_nothing(runs, statement, message):
    with pytest.raises(CatalodeError, match=message):
        runs.curate(statement, "test")
    assert runs.log().height == 4


def test_revert_keeps_later_changes_to_other_fields(runs, column):
    runs.curate("UPDATE runs SET temperature_c = 4 WHERE record_id = 5", "first")
    runs.curate("UPDATE runs SET rate = 31 WHERE record_id = 5", "second")
    assert runs.revert(5).revision == 7
    assert (column("temperature_c")[2], column("rate")[2]) == (None, 31)
    assert runs.sql("SELECT low, high FROM qualifiers").rows() == [(3, 5)]
    assert runs.diff(4, 7).select("field", "after").rows() == [
        ("rate", "31.0"),
        ("specific_rate", "31.0"),
    ]
    with pytest.raises(CatalodeError, match="revision 6 has changed record 5"):
        runs.revert(4)


def test_reverting_an_ingest_keeps_what_another_file_also_gave(runs, csv, column):
    runs.ingest("runs", csv("Au,300,1,20", name="other.csv"))
    runs.revert(4)
    assert column("rate") == [20]
    assert runs.sources().filter(collection="runs").select("name", "accepted").rows() == [
        ("other.csv", 1)
    ]


def test_a_retracted_paper_goes_in_one_command(lab, csv, cli, column):
    rows = ("Pt,1,10.1000/A,", "Pt,2,doi:10.1000/b,", "Pt,3,,Li 2019")
    lab.ingest("runs", csv(*rows, header="metal,rate,doi,reference"))
    cli("retract", "Li 2019", "--why", "retracted")
    lab.ingest("publications", csv("10.1000/a,On runs", name="papers.csv", header="doi,title"))
    cli("retract", "https://doi.org/10.1000/a", "--why", "retracted")
    assert (column("rate"), column("retracted", "publications")) == ([2], [True])


def test_the_repair_workbook_goes_out_marked_and_comes_back(lab, csv, cli, column, tmp_path):
    lab.ingest("runs", csv("Pt,200,1,5-Mar", "Pt,200,1,2000", "Au,1100,1,=1+1"))
    for kind, mended in (("quarantine", "20"), ("findings", "4")):
        out = tmp_path / f"{kind}.xlsx"
        cli(kind, "export", "--out", out)
        book = openpyxl.load_workbook(out)
        cell = book.active["G2"]
        assert cell.fill.fgColor.rgb != book.active["F2"].fill.fgColor.rgb
        assert all(c.data_type != "f" for row in book.active.rows for c in row)
        cell.value = mended
        book.save(out)
        cli("repair", out)
        assert "Nothing changed" in cli("repair", out).stdout
    assert (column("rate"), column("source_row")) == ([4, 20], [2, 3])
    rate = lab.show(4).fields.filter(field="rate")
    assert rate.select("file", "source_row", "column_letter", "as_typed").row(0) == (
        "quarantine.xlsx",
        2,
        "G",
        "20",
    )
    assert (lab.quarantine()["source_row"].to_list(), lab.findings().height) == ([4], 0)


def test_retry_after_a_waiver_or_a_looser_rule(lab, csv, cli, column, redefine):
    lab.ingest("runs", csv("Pt,200,1,2000", "Au,1100,1,1"))
    assert lab.retry().revision is None
    cli("findings", "waive", "--cause", "gold melts", "--why", "molten on purpose")
    cli("quarantine", "retry")
    assert column("rate") == [1]
    redefine("range = [0, 1000]", "range = [0, 5000]")
    lab.retry()
    assert (column("rate"), lab.quarantine().height) == ([1, 2000], 0)
    assert (
        lab.sql("SELECT waived FROM findings WHERE severity = 'error'").item()
        == "molten on purpose"
    )


def test_replace_keeps_ids_and_corrections_and_reports_conflicts(lab, csv, column):
    lab.ingest("runs", csv(*(f"Pt,{100 * n},1,{n}" for n in range(1, 7))))
    lab.curate("UPDATE runs SET rate = rate + 0.5 WHERE rate IN (1, 2)", "misread")
    lab.curate("DELETE FROM runs WHERE rate = 6", "bad run")
    newer = csv(
        "Au,50,3,9", "Pt,100,1,1", "Pt,200,1,2.2", "Pt,300,1,3.3", "Pt,500,1,5", "Pt,600,1,6"
    )
    result = lab.ingest("runs", newer, replace="runs.csv")
    assert column("(record_id, source_row, rate)::VARCHAR") == [
        "(3, 3, 1.5)", "(4, 4, 2.5)", "(5, 5, 3.3)", "(7, 6, 5.0)", "(9, 2, 9.0)"
    ]  # fmt: skip
    assert [result.replaced[n] for n in ("added", "changed", "removed")] == [1, 1, 1]
    assert "Record 4 keeps its correction, 2.5" in result.replaced["conflicts"][0]
    assert (result.accepted, result.duplicates) == (5, 1)
    assert lab.revert(result.revision).findings.rows() == [("warning", "conflict", 0, 1)]
    assert lab.diff(result.revision - 1, result.revision + 1).is_empty()


def test_replace_withdraws_what_the_old_file_filled_in(lab, csv, column):
    lab.ingest("metals", csv("Pt,foil", "Au,wire", header="metal,note"))
    lab.ingest("metals", csv("Pt,gauze", header="metal,note"), replace="runs.csv")
    assert column("note", "metals") == ["gauze", None]


def test_a_new_field_is_filled_from_kept_sources(lab, csv, column, redefine):
    lab.ingest("runs", csv("Pt,1,7", header="metal,rate,pH"))
    redefine("[fields.rate]", "[fields.ph]\n[fields.rate]")
    assert column("ph") == [7]
    assert "ph" not in lab.sql("FROM runs", as_of=4).columns
    lab.revert(5)
    assert "ph" not in lab.sql("FROM runs").columns
    assert column("ph", as_of=5) == [7]


def test_a_tighter_rule_shows_its_effect_and_loses_nothing(runs, column, redefine):
    preview = redefine("range = [0, 1000]", "range = [0, 25]", dry_run=True)
    assert (preview.revision, preview.findings.rows()) == (
        None,
        [("error", "impossible value", 1, 0)],
    )
    redefine("range = [0, 1000]", "range = [0, 25]")
    assert column("rate") == [10, 20, 30]
    assert runs.snapshot("runs").exclusions == {"impossible value": 1}
    with pytest.raises(CatalodeError, match="another type or unit"):
        redefine('unit = "g"', 'unit = "mg"')


def test_attach_keeps_the_file_and_never_overwrites(lab):
    lab.attach("Pt", {"note": "pure"}, ("scan.txt", b"1 2"), {"window": 3})
    note = lab.show("Pt").fields.filter(field="note")
    assert note.select("value", "file", "conversion").row(0) == (
        "pure",
        "scan.txt",
        '{"window": 3}',
    )
    with pytest.raises(CatalodeError, match="same key"):
        lab.attach(1, {"work_ev": 4.0}, ("other.txt", b"3"))
    lab.curate("UPDATE metals SET note = NULL", "doubtful")
    assert lab.attach("Pt", {"note": "pure"}, ("again.txt", b"1 2")).revision == 6


def test_a_slip_gets_a_message(lab, csv, cli, tmp_path):
    for words, message in {
        ("quarantine", "retry", "rnus"): 'mean "runs"',
        ("collection", "export", "rnus", "--out", tmp_path / "x"): 'mean "runs"',
        ("task", "add", "t", "--collection", "runs", "--target", "rte"): 'mean "rate"',
        ("ingest", "runs", csv("10.1000/a,3", header="doi,pages")): "none of its columns",
    }.items():
        assert message in cli(*words, ok=False).output


def test_an_address_stays_private_in_any_column(lab, csv, redefine):
    redefine("lookups =", 'private = ["user"]\nlookups =')
    lab.ingest("runs", csv("Pt,1,a@example.org,Pt@TiO2", header="metal,rate,Uploader,made of"))
    typed = lab.sql("SELECT as_typed FROM source_cells WHERE contains(as_typed, '@')")
    assert typed.rows() == [("Pt@TiO2",)]


@pytest.mark.parametrize("why", [None, "", " "])
def test_a_correction_needs_its_reason(runs, why):
    with pytest.raises(CatalodeError, match="Say why"):
        runs.curate("UPDATE runs SET rate = 1", why=why)
    assert runs.log().height == 4
