import json

import polars as pl
import pytest

from catalode import CatalodeError
from catalode.schema.collection_folder import Bundle

MESSY = [
    "Pt,200,2,10",
    "gold,1100,1,5",
    "Pt,3-5,1,5-Mar",
    ",100,1,1",
    "Au,950,0,2000",
    "Pt,950,0,1",
]


def test_every_row_is_accounted_for_by_cause(lab, csv, cli):
    result = json.loads(cli("ingest", "runs", csv(*MESSY), "--json").stdout)
    counts = [result[name] for name in ("read", "accepted", "quarantined", "duplicates", "skipped")]
    assert (counts, result["revision"]) == ([6, 3, 3, 0, 0], 4)
    assert set(lab.quarantine().select("source_row", "cause", "as_typed").rows()) == {
        (3, "gold melts", "1100"),
        (5, "required value missing", None),
        (6, "impossible value", "2000"),
    }
    assert set(lab.findings("runs")["cause"]) == {"date in a number column", "implausible value"}


def test_ranges_and_infinities_are_never_points(lab, csv, column):
    lab.ingest("runs", csv(*MESSY))
    assert column("temperature_c") == [200, None, 950]
    assert column("specific_rate") == [5, None, None]
    assert lab.sql("SELECT field, low, high FROM qualifiers").rows() == [("temperature_c", 3, 5)]


def test_a_value_leads_back_to_its_cell_and_its_file(lab, csv, cli, tmp_path):
    file = csv("platinum,473.150,2,10,x", header="metal,T (K),mass_g,rate,Operator")
    lab.ingest("runs", file)
    fields = {row["field"]: row for row in json.loads(cli("show", 3, "--json").stdout)["fields"]}
    cell = [
        fields["temperature_c"][n]
        for n in ("value", "as_typed", "file", "source_row", "column_letter")
    ]
    assert cell == ["200.0", "473.150", "runs.csv", 2, "B"]
    assert fields["work_ev"]["origin"] == fields["specific_rate"]["origin"] == "derived"
    assert 'runs.csv, row 2, column A "metal"' in cli("show", 3).stdout
    assert lab.sql("SELECT as_typed FROM source_cells WHERE header = 'Operator'").item() == "x"
    cli("extract", "runs.csv", "--out", tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == file.read_bytes()


def test_the_same_file_twice_changes_nothing(lab, csv):
    first, second = (lab.ingest("runs", csv(*MESSY)) for _ in range(2))
    assert (second.revision, second.accepted, second.duplicates) == (first.revision, 0, 6)
    assert lab.log().height == first.revision


def test_replicates_stay_and_stored_rows_are_not_doubled(lab, csv, column):
    lab.ingest("runs", csv("Pt,200,1,10", "Pt,200,1,10", "Pt,3-5,1,1"))
    again = lab.ingest("runs", csv(*["Pt,200,1,10"] * 3, "Pt,3-5,1,1", "Pt,4-6,1,1"))
    assert (again.accepted, again.duplicates) == (2, 3)
    assert sorted(column("rate")) == [1, 1, 10, 10, 10]


def test_a_resaved_file_undoes_no_curation(lab, csv, column):
    lab.ingest("runs", csv("Pt,200,1,10", "Au,200,1,20"))
    lab.curate("UPDATE runs SET rate = 11 WHERE rate = 10", "typo")
    lab.curate("DELETE FROM runs WHERE rate = 20", "bad run")
    lab.ingest("runs", csv("Au,200.0,1,20", "Pt,200,1,10"))
    assert column("rate") == [11]


@pytest.mark.parametrize("flag", ["--strict", "--dry-run"])
def test_strict_and_dry_runs_create_no_store(store, csv, cli, flag):
    file = csv("LaNi5,30", ",31", header="formula,enthalpy_kj_mol")
    result = cli("ingest", "hydrides", file, flag, ok=flag == "--dry-run")
    assert "row 3" in result.output
    assert not store.path.exists()


def test_one_bad_file_stores_none_of_them(lab, csv):
    with pytest.raises(CatalodeError, match="none of its columns"):
        lab.ingest("runs", csv("Pt,1,1,1"), csv("1,2", name="other.csv", header="a,b"))
    assert lab.log().height == 3


def test_changing_a_lookup_recomputes_in_the_same_revision(lab, csv, column):
    lab.ingest("runs", csv("Pt,200,1,10", "Ni,200,1,10"))
    revision = lab.ingest("metals", pl.DataFrame({"metal": ["Ni"], "work_ev": [5.15]})).revision
    assert column("work_ev") == [5.65, 5.15]
    assert column("work_ev", as_of=revision - 1) == [5.65, None]


def test_a_later_file_fills_in_by_key_and_never_overwrites(lab, csv, column):
    rows = ["Pt,,foil", "Au,4.0,wire", "Ni,5.15,", "Ni,,powder", "Ni,5.15,"]
    summary = lab.ingest("metals", csv(*rows, header="metal,work_ev,note"))
    assert (summary.accepted, summary.quarantined, summary.duplicates) == (3, 1, 1)
    assert column("note", "metals") == ["foil", None, "powder"]
    assert column("work_ev", "metals") == [5.65, 5.1, 5.15]
    assert lab.quarantine().select("cause", "header").rows() == [("conflict", "work_ev")]
    assert set(lab.show("Pt").fields["file"]) == {"metals.csv", "runs.csv"}


def test_private_columns_stay_in_the_file_alone(store, csv):
    store.add_collection(Bundle('name = "p"\nprivate = ["E-mail"]\n[fields.x]'))
    store.ingest("p", csv("1,a@example.org", header="x,e-mail"))
    assert store.sql("SELECT as_typed FROM source_cells ORDER BY 1")[:, 0].to_list() == ["1", None]


def test_review_views_find_repeats_and_disagreements(lab, csv):
    lab.ingest("runs", csv("Pt,200,1,10", "Au,200,1,7"))
    lab.ingest("runs", csv("Pt,473.15,1,30", "Au,473.15,1,7.1", header="metal,T (K),mass_g,rate"))
    assert lab.sql("FROM runs_duplicates").height == 2
    found = lab.sql("SELECT metal, lowest, highest FROM runs_disagreements WHERE field = 'rate'")
    assert found.rows() == [("Pt", 10, 30)]


def test_pandera_schema_refuses_what_ingest_refuses(lab):
    from pandera.errors import SchemaError

    from catalode.validation.contract import pandera_schema

    schema = pandera_schema(lab.definition("runs"))
    assert schema.validate(pl.DataFrame({"metal": ["Pt"] * 2, "rate": [1.0, None]})).height == 2
    with pytest.raises(SchemaError, match="impossible value"):
        schema.validate(pl.DataFrame({"metal": ["Pt"], "rate": [2000.0]}))
