import numpy as np
import polars as pl
import pytest

from catalode import CatalodeError
from catalode.schema.collection_folder import Bundle

OURS = """formula,T (°C),capacity (wt%),dH (kJ/mol),reference
TiFe0.8Co0.2,40,1.4,31,12
LaNi4.6Sn0.4,25,1.2,,12
ZrMn1.9,100,1.7,,13
LaNi5,41,1.5,,14
"""
THEIRS = """formula,T (K),capacity (wt%),P (bar),doi
Fe0.4Co0.1Ti0.5,313,1.42,2-3,10.1000/b1
LaNi4.6Sn0.4,298,1.2,0.50,10.1000/b2
ZrMn1.9,373,0.7,,10.1000/b3
LaNi5,313,1.5,,10.1000/b4
"""


@pytest.fixture
def both(store):
    store.ingest("hydrides", ("ours.csv", OURS.encode()))
    store.ingest("hydrides", ("theirs.csv", THEIRS.encode()))
    return store


def ids(store):
    """Each alloy's records, ours first."""
    rows = store.sql("SELECT list(record_id) FROM hydrides GROUP BY composition")
    return sorted(sorted(it) for it in rows[:, 0].to_list())


def add(store, *fields):
    settings = "".join(f'[fields.{name}]\nrole = "condition"\n' for name in fields)
    outcome = '[fields.y]\nrole = "outcome"\n[tasks.t]\ntarget = "y"\ngroup = "reference"'
    store.add_collection(Bundle(f'name = "t"\n{settings}{outcome}'))


def test_reports_match_to_the_digits_typed_after_conversion(both):
    found = both.sql("SELECT temperature_c, same_results FROM hydrides_duplicates ORDER BY 1")
    assert found.rows() == [(25, True), (40, True), (100, False)]
    differing = "SELECT lowest, highest FROM hydrides_disagreements WHERE field LIKE 'capacity%'"
    assert both.sql(differing).rows() == [(0.7, 1.7)]


@pytest.mark.parametrize(
    ("one", "two", "same"),
    [
        ("0.33", "0.3333", True),
        ("1.40", "1.42", False),
        ("1", "1.4", False),
        ("1.2e3", "1213", True),
        ("0", "0.3", False),
        ("-25", "-24.85", True),
    ],
)
def test_settings_match_where_one_rounds_to_the_other(store, one, two, same):
    add(store, "x")
    for number, x in enumerate((one, two)):
        store.ingest("t", (f"{number}.csv", f"x,y\n{x},{number + 5}\n".encode()))
    assert store.sql("FROM t_duplicates").height == same


def test_formulas_with_no_composition_are_told_apart_by_their_text(store):
    for name, formula in enumerate(["TiFe1-xMnx", "LaNi5-yAly"]):
        text = f"formula,T (°C),capacity (wt%)\n{formula},25,1.4\n"
        store.ingest("hydrides", (f"{name}.csv", text.encode()))
    assert (store.sql("FROM hydrides").height, store.sql("FROM hydrides_duplicates").height) == (
        2,
        0,
    )


@pytest.mark.parametrize("seed", range(3))
def test_blocking_finds_what_comparing_every_pair_finds(store, seed):
    random = np.random.default_rng(seed)
    add(store, *"abcde")
    fine = random.uniform(30, 33, (300, 5)).round(2)
    coarse = np.unique(random.uniform(30, 33, (300, 5)).round(), axis=0)
    for name, rows in (("coarse", coarse), ("fine", fine)):
        lines = (",".join(f"{it:.{2 * (name == 'fine')}f}" for it in row) + ",1" for row in rows)
        store.ingest("t", (f"{name}.csv", "\n".join(["a,b,c,d,e,y", *lines]).encode()))
    expected = (abs(fine[:, None] - coarse[None]) <= 0.5 + 1e-9).all(axis=2).any(axis=1).sum()
    assert store.sql("SELECT sum(reports - 1)::INT FROM t_duplicates").item() == expected > 50


def test_reports_are_shown_side_by_side(both, cli):
    text = cli("merge", "hydrides").stdout
    assert "99.85 (typed 373)" in text and "theirs.csv, row 4" in text
    assert "3 experiments stand in several sources: 2 with the same results" in text
    reports = both.repeats("hydrides", shown=1).side_by_side()[0]
    assert [it for it in reports.values if reports.differs(it)] == [
        "temperature_c",
        "capacity_wt_pct",
    ]
    assert "2 records repeat a report" in text and both.log().height == 2


def test_combining_is_one_revision_that_keeps_each_fields_provenance(both, cli):
    (cobalt, _), (tin, _), *_ = ids(both)
    before = both.sql("FROM hydrides ORDER BY record_id")
    cli("merge", "hydrides", "--combine", ok=False)
    assert (
        "Merged 2 of the repeats" in cli("merge", "hydrides", "--combine", "--why", "copies").stdout
    )
    query = "SELECT file, as_typed, low FROM provenance WHERE record_id = ? AND field = ?"
    assert both.sql(query, tin, "pressure_atm").rows() == [("theirs.csv", "0.50", None)]
    assert both.sql(query, tin, "temperature_c").rows() == [("ours.csv", "25", None)]
    assert both.sql(query, cobalt, "pressure_atm").row(0) == (
        "theirs.csv",
        "2-3",
        pytest.approx(2 / 1.01325),
    )
    assert both.sql("SELECT count(*), count(doi) FROM hydrides").row(0) == (6, 4)
    assert both.check() == []
    both.revert(3)
    assert both.sql("FROM hydrides ORDER BY record_id").equals(before)


@pytest.mark.parametrize(
    ("settings", "capacities"),
    [
        ({}, [0.7, 1.2, 1.4, 1.5, 1.5, 1.7]),
        ({"keep": "last"}, [0.7, 1.2, 1.42, 1.5, 1.5, 1.7]),
        ({"keep": "source:2", "disagreeing": True}, [0.7, 1.2, 1.42, 1.5, 1.5]),
        ({"keep": "fullest", "disagreeing": True}, [1.2, 1.4, 1.5, 1.5, 1.7]),
    ],
)
def test_a_rule_says_which_report_stays(both, settings, capacities):
    change = both.merge("hydrides", why="one of each", **settings)
    assert sorted(both.sql("FROM hydrides")["capacity_wt_pct"]) == capacities
    assert "stood only in the records that go" in str(change)


def test_named_records_are_merged_with_chosen_values(both):
    ours, theirs = ids(both)[2]
    for wrong in ({"keep": 999}, {"keep": "best"}, {"take": {"composition": theirs}}):
        with pytest.raises(CatalodeError):
            both.merge("hydrides", ours, theirs, why="checked", **wrong)
    both.merge("hydrides", ours, theirs, why="checked", take={"capacity_wt_pct": theirs})
    row = both.sql("FROM hydrides WHERE formula = 'ZrMn1.9'").row(0, named=True)
    assert (row["record_id"], row["capacity_wt_pct"], row["doi"]) == (ours, 0.7, None)


def test_a_merged_report_does_not_return_with_its_file(both):
    both.merge("hydrides", why="copies", combine=True)
    both.ingest("hydrides", ("theirs.csv", f"{THEIRS}Mg2Ni,573,3.6,,\n".encode()), replace=2)
    assert both.sql("SELECT count(*), count(doi) FROM hydrides").row(0) == (7, 4)


def test_two_papers_are_two_reports_and_replicates_pair_off_one_to_one(store):
    add(store, "x")
    store.ingest("t", ("a.csv", b"x,y,doi\n1,5.01,\n1,5.01,\n2,7,10.1000/a\n"))
    store.ingest("t", ("b.csv", b"x,y,doi\n1,5,\n1,5,\n1,5,\n2,7,10.1000/b\n"))
    pairs = store.repeats("t").pairs
    assert pairs.height == pairs["first"].n_unique() == 2


def test_repeats_of_a_report_share_every_fold(store):
    add(store, "x")
    y = np.random.default_rng(0).uniform(1, 9, 80)
    ours = pl.DataFrame(
        {"x": range(80), "y": y.round(3), "reference": [f"r{n // 4}" for n in range(80)]}
    )
    theirs = ours.with_columns(y=y.round(1), reference=pl.format("paper {}", "reference"))
    theirs = theirs.with_columns(
        reference=pl.when(pl.col("x") < 40).then(pl.lit("a handbook")).otherwise("reference")
    )
    store.ingest("t", ours.filter(pl.col("x") != 79))
    store.ingest("t", theirs)
    snapshot = store.snapshot("t")
    rows = snapshot.rows.with_columns(report=snapshot.reports)
    spread = rows.group_by("x").agg(
        pl.col("report", "group", "fold_random", "fold_grouped").n_unique()
    )
    assert (rows.height, rows["group"].n_unique()) == (159, 20)
    assert spread.drop("x").max().row(0) == (1, 1, 1, 1)


def test_hystor_repeats_hydpark(store, data):
    store.ingest("hydrides", data / "hydrides/Sandia_Hydride_Database_final.csv")
    store.ingest("hydrides", next((data.parent / "tables/hystor_hydrides").glob("*.xlsx")))
    copied = store.sql(
        "SELECT record_id FROM hydrides JOIN source_cells USING (source_id, source_row) "
        "WHERE header = 'Dataset' AND as_typed = 'HydPark'"
    )
    assert copied.join(store.repeats("hydrides").pairs, "record_id").height >= 800
    assert store.sql("SELECT count(doi) FROM hydrides").item() == 305


def test_a_third_report_must_agree_with_both_of_the_others(store):
    for name, rest in (
        ("a", "1.4,,"),
        ("b", "1.42,28,"),
        ("c", "1.4,35,"),
        ("d", "1.42,,10.1000/d"),
    ):
        text = f"formula,T (°C),capacity (wt%),dH (kJ/mol),doi\nTiFe,40,{rest}\n"
        store.ingest("hydrides", (f"{name}.csv", text.encode()))
    store.merge("hydrides", why="copies", combine=True)
    held = store.sql("SELECT enthalpy_kj_mol, doi FROM hydrides ORDER BY 1")
    assert held.rows() == [(28, "10.1000/d"), (35, None)]


def test_a_composition_matches_its_atomic_per_cents(store):
    for name, alloys in (("a", "LaNi5 TiFeV0.001"), ("b", "La16.7Ni83.3 TiFeV0.0012")):
        lines = "".join(f"{alloy},25,1.4\n" for alloy in alloys.split())
        store.ingest(
            "hydrides", (f"{name}.csv", f"formula,T (°C),capacity (wt%)\n{lines}".encode())
        )
    assert store.repeats("hydrides").pairs.rows() == [(3, 1)]


def test_fields_may_be_named_like_the_views_own_columns(store):
    add(store, "reports", "lowest", "kind", "experiment", "field", "kept")
    for name, y in (("a", 5), ("b", 5.1)):
        store.ingest(
            "t", (f"{name}.csv", f"reports,lowest,kind,experiment,y\n7,1,1,1,{y}".encode())
        )
    assert store.repeats("t").pairs.rows() == [(2, 1)]
    store.ingest("t", ("c.csv", b"field,kept,y\n8,9,1"))
    store.merge("t", 1, 3, why="one run", combine=True)
    assert store.sql("SELECT field, kept FROM t WHERE record_id = 1").row(0) == (8, 9)


def test_a_bound_agrees_only_with_the_same_bound(store):
    head = "formula,T (°C),capacity (wt%),dH (kJ/mol)\n"
    store.ingest("hydrides", ("a.csv", f"{head}TiFe,25,<1,28\nMg,300,>7,\nPd,25,<1,".encode()))
    store.ingest("hydrides", ("b.csv", f"{head}TiFe,25,1.8,28\nMg,300,>7,74\nPd,25,1,".encode()))
    found = store.repeats("hydrides")
    assert found.pairs.rows() == [(5, 2)]
    assert found.experiments.filter("same_results")["record_ids"].to_list() == [[2, 5]]


@pytest.mark.parametrize("undo", ["replace", "revert"])
def test_a_merged_report_returns_when_the_record_that_was_kept_goes(both, undo):
    both.merge("hydrides", why="copies")
    merged = both.sql("FROM hydrides ORDER BY record_id")
    if undo == "revert":
        both.revert(1)
    else:
        both.ingest(
            "hydrides",
            ("ours.csv", OURS.replace("TiFe0.8Co0.2,40,1.4,31,12\n", "").encode()),
            replace=1,
        )
    assert both.sql("SELECT count(*) FROM hydrides WHERE doi = '10.1000/b1'").item() == 1
    assert both.check() == []
    both.revert(4)
    assert both.sql("FROM hydrides ORDER BY record_id").equals(merged)


def test_results_decide_between_two_settings_that_match(store):
    head = "formula,T (°C),capacity (wt%)\n"
    store.ingest("hydrides", ("a.csv", f"{head}TiFe,25,1.9\nTiFe,298 K,1.42".encode()))
    store.ingest("hydrides", ("b.csv", f"{head}FeTi,25,1.4".encode()))
    assert store.repeats("hydrides").pairs.rows() == [(3, 2)]
    store.merge("hydrides", why="one of each", disagreeing=True)
    assert sorted(store.sql("FROM hydrides")["capacity_wt_pct"]) == [1.42, 1.9]
