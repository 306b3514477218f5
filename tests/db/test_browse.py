import operator
import random
import re
from collections import Counter

import pytest

import catalode
from catalode import CatalodeError
from catalode.db.browse import export, page, points
from catalode.db.browse.points import Plot
from catalode.readers import read
from catalode.schema.collection_folder import Bundle

ALLOYS = """
name = "alloys"
[fields]
formula = { type = "formula", role = "recipe" }
phase = { type = "category", role = "property" }
dopants = { type = "amounts", role = "recipe" }
temperature_c = { unit = "degC", role = "condition", plausible = [-50, 500] }
made = { type = "date" }
aged = { type = "boolean" }
order = { type = "integer" }
never = { role = "outcome" }
"""
ROWS = b"""formula,phase,dopants,temperature_c,made,aged,order,reference
LaNi5,hex,Ce=2,20,2020-01-05,yes,1,O'Neil 100%
NbN,cubic,CuO=1,30 to 40,2021-01-05,no,2,Lupu
Mg2Ni1-yBey,hex,,<10,,,3,Lupu
TiFe,,,900,,,4,Simulated by DFT
ZrV2,cubic,,25 +/- 2,,,5,
PdAg,cubic,,,,,6,
"""


@pytest.fixture(scope="module")
def alloys(tmp_path_factory):
    store = catalode.open(tmp_path_factory.mktemp("alloys") / "alloys.duckdb")
    store.add_collection(Bundle(ALLOYS))
    store.ingest("alloys", ("alloys.csv", ROWS))
    store.add_view("warm", 'SELECT phase, avg(temperature_c) AS "mean (C)" FROM alloys GROUP BY 1')
    store.add_view("last", "SELECT record_id, temperature_c, [1] AS l FROM alloys ORDER BY 1 DESC")
    store.add_view("bytes", "SELECT sha256, bytes FROM _store.files")
    return store


def ids(shown):
    return shown.rows["record_id"].to_list() if shown.total else []


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"where": ["temperature_c > 295,5 K"]}, [2, 4, 5]),
        ({"where": ["temperature_c > 35"]}, [4]),
        ({"where": ["temperature_c<10"]}, [3]),
        ({"where": ["temperature_c is empty"]}, [6]),
        ({"where": ["temperature_c is a range"]}, [2, 3]),
        ({"where": ["temperature_c is not empty", "phase != hex"]}, [2, 4, 5]),
        ({"where": ["phase = hex", "phase is empty", "order >= 2.5"]}, [3, 4]),
        ({"where": ["reference contains o'neil 100%"]}, [1]),
        ({"where": ["reference = x' OR true --"]}, []),
        ({"where": ["made > 2020-06-01", "aged = no"]}, [2]),
        ({"where": ["has N"]}, [2]),
        ({"where": ["has Ni", "has Be"]}, [3]),
        ({"where": ["has Ce"]}, [1]),
        ({"where": ["has O"]}, []),
        ({"where": ["has findings"]}, [3, 4]),
        ({"search": "LUPU hex"}, [3]),
        ({"search": "4"}, [4]),
        ({"sort": "-temperature_c"}, [4, 2, 5, 1, 3, 6]),
    ],
)
def test_a_selection_and_its_query_give_the_same_records(alloys, asked, expected):
    shown = alloys.browse("alloys", **asked)
    assert ids(shown) == expected
    assert alloys.sql(shown.query)["record_id"].to_list() == expected


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"where": ["temperatur_c > 1"]}, 'Did you mean "temperature_c"'),
        ({"where": ["temperature_c > 3 kg"]}, "kg"),
        ({"where": ["temperature_c > 1,234"]}, "may be 1.234 or 1234"),
        ({"where": ["temperature_c > 1 to 2"]}, "not a single value"),
        ({"where": ["phase like hex"]}, "is not a filter"),
        ({"where": ["has Xx"]}, "no element"),
        ({"sort": "1; DROP"}, "no column"),
        ({"page": 0}, "count from 1"),
        ({"plot": Plot("phase", "order", log_x=True)}, "holds no numbers"),
    ],
)
def test_a_mistake_is_named(alloys, asked, message):
    with pytest.raises(CatalodeError, match=message):
        alloys.browse("alloys", **asked)


def test_a_page_says_what_its_cells_cannot(alloys):
    shown = alloys.browse("alloys", elements=True, plot=Plot("order", "temperature_c", "phase"))
    assert shown.qualified == {
        (2, "temperature_c"): "30 to 40",
        (3, "temperature_c"): "<10",
        (5, "temperature_c"): "25 ± 2",
    }
    assert shown.findings["record_id", "field"].rows() == [(3, "formula"), (4, "temperature_c")]
    assert shown.simulated == {3}
    assert shown.empty_columns == ["never", "doi", "figure", "digitised"]
    counts = {it.symbol: it.records for it in shown.elements if it.records}
    assert counts == Counter(re.findall("[A-Z][a-z]?", "LaNi Ce NbN MgNiBe TiFe ZrV PdAg"))
    places = {"H": (1, 1), "He": (1, 18), "B": (2, 13), "Mg": (3, 2), "Pd": (5, 10)}
    places |= {"La": (9, 3), "Hf": (6, 4), "U": (10, 6)}
    assert places.items() < {(it.symbol, (it.row, it.column)) for it in shown.elements}
    assert sorted(shown.points.rows.rows()) == [
        (1, 20, 1, "hex"),
        (4, 900, 4, None),
        (5, 25, 5, "cubic"),
    ]
    assert shown.points.note == "3 points. Left out: 3 without a single value on both axes."

    only_a_range = alloys.browse("alloys", ["order = 2"])
    assert "temperature_c" in only_a_range.rows and not only_a_range.holds_simulated
    assert alloys.browse("alloys", size=1).holds_simulated
    assert alloys.browse("alloys", as_of=1).total == 0


def test_a_view_keeps_its_order_its_units_and_its_mark(alloys):
    last = alloys.browse("last", ["l contains 1"], size=4)
    assert ids(last) == [6, 5, 4, 3] and last.simulated == {2}
    assert last.relation.columns["temperature_c"].unit == "degC"
    warm = alloys.browse("warm", ["mean (C) < 100"], sort="-mean (C)")
    assert warm.rows.rows() == [("cubic", 25), ("hex", 20)] and warm.holds_simulated


def test_a_view_gives_a_reader_no_way_to_the_kept_files(alloys, tmp_path):
    reader = catalode.open(alloys.path, catalode.User("rea", "reader"))
    assert reader.browse("warm").total == 3
    for look in (
        lambda: reader.browse("bytes"),
        lambda: reader.export("Bytes", tmp_path / "b.csv"),
    ):
        with pytest.raises(catalode.Forbidden):
            look()


def test_pages_facets_and_points_agree_with_plain_python(lab, csv, monkeypatch):
    dice = random.Random(0)
    rows = [
        (dice.choice(["Pt", "Au"]), dice.randrange(5), n + 1, dice.randrange(9)) for n in range(60)
    ]
    lab.ingest("runs", csv(*(",".join(map(str, row)) for row in rows)))
    monkeypatch.setattr(points, "MOST_POINTS", 10)
    monkeypatch.setattr(page, "_MOST_TERMS", 20)
    for sign, passes in {">": operator.gt, "<=": operator.le, "!=": operator.ne}.items():
        passing = [row for row in rows if passes(row[3], 3)]
        kept = sorted((row for row in passing if row[0] == "Pt"), key=lambda row: -row[1])
        asked = {"where": [f"rate {sign} 3", "metal = Pt"], "sort": "-temperature_c", "size": 9}
        first = lab.browse("runs", **asked, facets=["metal", "temperature_c"])
        later = [lab.browse("runs", **asked, page=n + 1) for n in range(1, first.pages)]
        assert [m for it in (first, *later) for m in it.rows["mass_g"]] == [it[2] for it in kept]
        assert first.facets[0].counts == Counter(row[0] for row in passing)
        assert first.facets[1].counts == Counter(f"{row[1]}.0" for row in kept)
    shown = lab.browse("runs", page=9, facets=["mass_g"], plot=Plot("mass_g", "rate", log_y=True))
    zeros = sum(row[3] == 0 for row in rows)
    assert (shown.number, shown.facets[0].values) == (1, None)
    assert shown.points.note == (
        f"A random sample of 10 of the {60 - zeros} points. "
        f"Left out: {zeros} at zero or below on a log axis."
    )
    assert set(shown.points.rows["x", "y"].rows()) < {row[2:] for row in rows if row[3]}


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".json", ".xlsx"])
def test_an_export_in_slices_is_the_same_as_in_one(alloys, tmp_path, monkeypatch, suffix):
    def written(name):
        path = tmp_path / f"{name}{suffix}"
        assert alloys.export("alloys", path, where=["order > 1"], sort="-order") == 5
        return read(path).frame.cast({"record_id": int})

    whole = written("whole")
    monkeypatch.setattr(export, "_SLICE_CELLS", 20)
    assert written("sliced").equals(whole)
    assert whole["record_id"].to_list() == [6, 5, 4, 3, 2]
    assert whole["catalode_qualifiers"][-1] == "temperature_c: 30.0 to 40.0"
