import math
from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalode.mapping.cells.amounts import read_amounts
from catalode.mapping.cells.categories import read_words
from catalode.mapping.cells.numbers import Measure, read_numbers
from catalode.mapping.cells.result import ColumnFault
from catalode.readers.notation.decimals import Ambiguous, Decimals
from catalode.readers.notation.missing import Unreadable
from catalode.readers.notation.number import Number, read_number
from catalode.schema.field import Field

FINITE = st.floats(allow_nan=False, allow_infinity=False)


def numbers(cells, unit=None, decimal=None, beside=None, **settings):
    frame = pl.DataFrame({"x": cells} | ({"y": beside} if beside else {}))
    field = Field(unit=unit, **settings)
    return read_numbers(frame["x"], Measure({"x": field}, "X", unit), Decimals(frame, decimal))


def words(cells, **settings):
    return read_words(pl.Series(cells), "x", Field(**settings))


def values(reading):
    return reading.values["x"].to_list()


def causes(reading):
    return [cause for frame in reading.findings for cause in frame["cause"]]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("−1.5", Number(-1.5)),
        (".5", Number(0.5)),
        ("1.2×10^5", Number(1.2e5)),
        ("1.2 x 10⁻⁵", Number(1.2e-5)),
        ("1.2×10−5", Number(1.2e-5)),
        ("10⁵", Number(1e5)),
        ("1,234e5", Number(1.234e5)),
        ("12 500", Number(12500.0)),
        ("1,234,567.5", Number(1234567.5)),
        ("45%", Number(45.0, "%")),
        ("573 K", Number(573.0, "K")),
        ("5 h-1", Number(5.0, "h-1")),
        ("760 Torr", Number(760.0, "Torr")),
        ("RT", Number(25.0, "°C", "~")),
        ("~3", Number(3.0, qualifier="~")),
        ("ca. 3", Number(3.0, qualifier="~")),
        ("1.2 ± 0.1", Number(1.2, uncertainty=0.1)),
        ("1.2+/-0.1 eV", Number(1.2, "eV", uncertainty=0.1)),
        ("(1.2 ± 0.1)×10^5", Number(1.2e5, uncertainty=1e4)),
        ("200 K ± 5%", Number(200.0, "K", uncertainty=10.0)),
        ("3.615(2)", Number(3.615, uncertainty=0.002)),
        ("<0.5", Number(qualifier="<", high=0.5)),
        ("≥ 90 %", Number(unit="%", qualifier=">=", low=90.0)),
        ("3-5", Number(qualifier="range", low=3.0, high=5.0)),
        ("80 - 71", Number(qualifier="range", low=71.0, high=80.0)),
        ("-5 to -3", Number(qualifier="range", low=-5.0, high=-3.0)),
        ("1e-5–2e-5", Number(qualifier="range", low=1e-5, high=2e-5)),
        ("1-2×10^5", Number(qualifier="range", low=1e5, high=2e5)),
        ("2h-4h", Number(unit="h", qualifier="range", low=2.0, high=4.0)),
        ("n.d.", None),
        ("–", None),
    ],
)
def test_notation(text, number):
    assert read_number(text) == number


@pytest.mark.parametrize(
    "text",
    ["5-Mar", "Jan-60", "2020-03-05", "2020-03-05 00:00:00", "3/5/2020", "5.3.2020", "05. Mrz"],
)
def test_a_date_is_never_a_number(text):
    reading = numbers([text, "1"])
    assert values(reading) == [None, 1.0]
    assert causes(reading) == ["date in a number column"]


@pytest.mark.parametrize(
    "text", ["inf", "1e999", "1_000", "0x10", "5-", "1.2.3", "1/2", "½", "5²", "1.2x105", "=A1*2"]
)
def test_near_numbers_are_findings(text):
    reading = numbers([text])
    assert (values(reading), causes(reading)) == ([None], ["not a number"])


def test_typed_columns_hold_only_finite_numbers():
    reading = numbers([1.234, math.inf, math.nan])
    assert (values(reading), causes(reading)) == ([1.234, None, None], ["not a number"])


def test_an_unreadable_required_cell_is_an_error():
    severities = [
        numbers(["#DIV/0!"], required=r).findings[0]["severity"][0] for r in (False, True)
    ]
    assert severities == ["warning", "error"]


def test_uncertainties_convert_as_differences():
    reading = numbers(["573.15 ± 2 K", "300-400 K", "20"], "degC")
    assert values(reading) == [300.0, None, 20.0]
    qualifiers = pl.concat(reading.qualifiers).select("low", "high", "uncertainty")
    assert qualifiers.rows() == [(None, None, 2.0), (26.85, 126.85, None)]


def test_whole_numbers():
    reading = numbers(["3", "4.0", "2.5", "1e30"], type="integer")
    assert values(reading) == [3, 4, None, None]
    assert causes(reading) == ["not a whole number"] * 2


@pytest.mark.parametrize(
    ("cells", "beside", "decimal", "expected"),
    [
        (["1.234", "2.500"], None, None, [1.234, 2.5]),
        (["1,234", "2,5"], None, None, [1.234, 2.5]),
        (["1,234", "2.5"], None, None, [1234, 2.5]),
        (["1,234", "0,125"], None, None, [1.234, 0.125]),
        (["1.234", "1.234,5"], None, None, [1234, 1234.5]),
        (["1,234"], ["0,5"], None, [1.234]),
        (["1,234"], ["0.5"], None, [1234]),
        (["1,234 %", "1.234 %"], None, ",", [0.01234, 12.34]),
        (["1,234"], None, ".", [1234]),
        (["1.234", "1.5"], None, ",", [1234, 1.5]),
    ],
)
def test_decimal_mark_is_settled_by_evidence(cells, beside, decimal, expected):
    assert values(numbers(cells, decimal=decimal, beside=beside)) == expected


@pytest.mark.parametrize(
    "cells", [["7", "1,234"], ["2,5", "1.234", "1.235"], ["1,5", "1.5", "1,234"]]
)
def test_true_ambiguity_names_the_option(cells):
    with pytest.raises(ColumnFault, match="--decimal"):
        numbers(cells)


@given(st.lists(FINITE, min_size=1, max_size=5))
def test_every_float_is_read_exactly(floats):
    assert values(numbers([repr(x) for x in floats])) == floats
    assert values(numbers([repr(x).replace(".", ",") for x in floats], decimal=",")) == floats
    assert [read_number(repr(x)).value for x in floats] == floats


@given(st.floats(0, 1e9), st.floats(0, 1e9), st.sampled_from(["-", " - ", "–", " to "]))
def test_a_range_keeps_both_ends_and_is_no_point(one, other, mark):
    number = read_number(f"{one!r}{mark}{other!r}")
    assert (number.value, number.low, number.high) == (None, min(one, other), max(one, other))


@given(st.text("0123456789.,-+e×^±<~ %K()⁵", max_size=10))
def test_any_text_is_finite_or_refused(text):
    try:
        number = read_number(text, None)
    except (Unreadable, Ambiguous) as refusal:
        assert str(refusal)
    else:
        assert all(math.isfinite(part) for part in number or () if isinstance(part, float))


@pytest.mark.parametrize(
    ("cells", "unit", "usual", "likelier"),
    [
        ([423.0, 523.5, 723.0, 773.0, 873.0], "degC", (50, 700), "K"),
        ([298.0, 323.0, 373.0, 473.15, 573.0], "degC", (-100, 1000), "K"),
        ([25.0, 100.0, 150.0], "K", (250, 1200), "°C"),
        ([0.12, 0.5, 0.5, 0.93, 1.0], "%", (0, 100), "fraction"),
        ([30500.0, 74000.0, 28000.0], "kJ/mol", (5, 250), "J/mol"),
        ([12.0, 50.0, 93.0], None, (0, 1), "%"),
    ],
)
def test_a_column_in_another_unit_is_caught(cells, unit, usual, likelier):
    with pytest.raises(ColumnFault, match=f'--unit "X={likelier}"'):
        numbers(cells, unit, plausible=usual)


@pytest.mark.parametrize(
    ("cells", "unit", "usual"),
    [
        ([750.0, 800.0], "degC", (50, 700)),
        ([100.0, 200.0, 750.0, 800.0, 850.0], "degC", (50, 700)),
        ([0.5, 0.9], "%", (0, 100)),
        ([0.1, 0.2, 0.3, 0.5, 1.0], "wt%", (0, 20)),
        ([0.1, 0.2, 0.3, 0.5, 12.0], "%", (0, 100)),
    ],
)
def test_honest_columns_raise_no_alarm(cells, unit, usual):
    assert values(numbers(cells, unit, plausible=usual)) == cells


def test_text_keeps_words_that_look_like_missing_marks():
    cells = ["None", "Na", "No", "Nd", "NA", "n/a", "-", " a\u00a0 b\ufeff", "#REF!"]
    reading = words(cells, type="text")
    assert values(reading) == ["None", "Na", "No", "Nd", None, None, None, "a b", None]
    assert causes(reading) == ["spreadsheet error"]
    assert values(words([111.0, None], type="text")) == ["111", None]


def test_vocabulary():
    vocabulary = {"methanol": ["MeOH", "methyl alcohol"], "Co": [], "CO": [], "Na": []}
    cells = ["meoh", "Methyl  Alcohol", "METHANOL", "Co", "CO", "co", "NA", "glycerol"]
    expected = ["methanol"] * 3 + ["Co", "CO", "co", "Na", "glycerol"]
    assert values(words(cells, type="category", vocabulary=vocabulary)) == expected


def test_dois_have_one_spelling():
    cells = [
        "DOI: 10.1039/D3EY00246B",
        "https://doi.org/10.1039%2Fd3ey00246b",
        "(10.1039/d3ey00246b).",
    ]
    assert set(values(words(cells, type="doi"))) == {"10.1039/d3ey00246b"}
    assert causes(words(["in press"], type="doi")) == ["not a DOI"]


def test_booleans():
    reading = words(["Yes", "no", "TRUE", "0", "maybe", "-"], type="boolean")
    assert values(reading) == [True, False, True, False, None, None]
    assert causes(reading) == ["not yes or no"]


def test_dates():
    may = date(2020, 5, 3)
    cells = ["2020-05-03", "2020-05-03 14:00:00", "3 May 2020", "May 3, 2020", "3.5.2020"]
    assert set(values(words(cells, type="date"))) == {may}
    assert values(words(["3/5/2020", "25/5/2020"], type="date"))[0] == may
    assert values(words(["5/3/2020", "5/25/2020"], type="date"))[0] == may
    assert causes(words(["3/5/2020", "2020-02-30"], type="date")) == [
        "ambiguous date",
        "not a date",
    ]


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("Rb=1, Mo=0.7", "Mo=0.7, Rb=1"),
        ("Mo: 0,7; Rb: 1", "Mo=0.7, Rb=1"),
        ("0.7 wt% Mo + 1% Rb", "Mo=0.7, Rb=1"),
        ("Mo(0.7), Rb 1", "Mo=0.7, Rb=1"),
        ("500 ppm Al2O3", "Al2O3=0.05"),
        ("Mo=1, Mo=2, V=0", "Mo=3"),
        ("None", "none"),
        ("MO=1, Ｍｏ.=2, CO=1", "CO=1, Mo=3"),
        ("Mo", None),
        ("Al2O3", None),
        ("Mo=1-2", None),
        ("5 at% Mo", None),
    ],
)
def test_amounts(text, stored):
    measure = Measure({"x": Field(type="amounts", unit="wt%")}, "X", "wt%")
    reading = read_amounts(pl.Series([text]), measure, None)
    assert values(reading) == [stored]
    assert bool(causes(reading)) == (stored is None)


def test_a_percentage_among_plain_numbers_is_a_fraction_only_beside_fractions(lab, csv, column):
    lab.ingest("runs", csv("Pt,300,1,0.12", "Pt,310,1,15%"))
    lab.ingest("runs", csv("Au,400,2,12", "Au,410,2,15%", name="other.csv"), add=True)
    assert column("rate") == [0.12, 0.15, 12, None]
    assert lab.findings()["cause"].to_list() == ["wrong unit"]
