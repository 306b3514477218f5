import pickle
import re

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from catalode.errors import CatalodeError
from catalode.science import FormulaError, parse_formula, read_formula
from catalode.science.composition import describe
from catalode.science.elements import SYMBOLS


def fractions(**amounts):
    total = sum(amounts.values())
    return pytest.approx({symbol: n / total for symbol, n in amounts.items()}, rel=1e-4)


def refusal(text):
    with pytest.raises(FormulaError) as caught:
        parse_formula(text)
    return caught.value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("TiFe.9Mn.1", fractions(Ti=1, Fe=0.9, Mn=0.1)),
        ("Zr(Fe.75Cr.25)2", fractions(Zr=1, Fe=1.5, Cr=0.5)),
        ("K4[Fe(CN)6]·3H2O", fractions(K=4, Fe=1, C=6, N=6, H=6, O=3)),
        ("CaSO4.0.5H2O", fractions(Ca=1, S=1, O=4.5, H=1)),
        ("LaNi₄.₇Al₀.₃", fractions(La=1, Ni=4.7, Al=0.3)),
        ("LaNi$_{4.7}$Al<sub>0.3</sub>", fractions(La=1, Ni=4.7, Al=0.3)),
        ("\ufeff Ti0,5\u00a0Fe0,5 ", fractions(Ti=1, Fe=1)),
        ("LiNi1/3Co1/3Mn1/3O2", fractions(Li=3, Ni=1, Co=1, Mn=1, O=6)),
        ("Ti.5Zr.5V.5Ni1.3Zr.2", fractions(Ti=0.5, Zr=0.7, V=0.5, Ni=1.3)),
        ("TiFe1Mn0", fractions(Ti=1, Fe=1)),
        ("Ti1-xZrxFe (x = 0.2)", fractions(Ti=0.8, Zr=0.2, Fe=1)),
        ("Dy1-2xYxLaxFe2, x=0.1", fractions(Dy=0.8, Y=0.1, La=0.1, Fe=2)),
        ("Mg-1 at% V", fractions(Mg=99, V=1)),
        ("Ti-6Al-4V (at.%)", fractions(Ti=90, Al=6, V=4)),
        ("MgH2 + 5 mol% Nb2O5", fractions(Mg=95, H=190, Nb=10, O=25)),
        ("Mg90Ni10 (wt%)", fractions(Mg=90 / 24.305, Ni=10 / 58.693)),
        ("TiFe (+4.5 w/o La)", fractions(Ti=95.5 / 103.712, Fe=95.5 / 103.712, La=4.5 / 138.905)),
        ("5 wt% Ni/CeO2", fractions(Ni=5 / 58.693, Ce=95 / 172.115, O=190 / 172.115)),
        ("Ni(5 wt.%)/CeO2", fractions(Ni=5 / 58.693, Ce=95 / 172.115, O=190 / 172.115)),
        ("Ni 5 wt%/CeO2", fractions(Ni=5 / 58.693, Ce=95 / 172.115, O=190 / 172.115)),
        ("MgH2+10wt%Ni", fractions(Mg=90 / 26.321, H=180 / 26.321, Ni=10 / 58.693)),
        ("CO2", fractions(C=1, O=2)),
        ("CH3COONa", fractions(C=2, H=3, O=2, Na=1)),
        ("Ni(CO)4", fractions(Ni=1, C=4, O=4)),
        ("La.88Ce.12Mg12", fractions(La=0.88, Ce=0.12, Mg=12)),
    ],
)
def test_reads_without_assumption(text, expected):
    assert read_formula(text) == (expected, ())


@pytest.mark.parametrize(
    ("text", "expected", "cause"),
    [
        ("Mg2Ni (M)", fractions(Mg=2, Ni=1), "phase note"),
        ("ZrMn2(C14)", fractions(Zr=1, Mn=2), "phase note"),
        ("g-C3N4", fractions(C=3, N=4), "phase note"),
        ("2H-MoS2", fractions(Mo=1, S=2), "phase note"),
        ("γ-Al2O3 (calcined)", fractions(Al=2, O=3), "phase note"),
        ("CuSO4.5H2O", fractions(Cu=1, S=1, O=9, H=10), "hydrate assumed"),
        ("Mg(BH4)2.2NH3", fractions(Mg=1, B=2, N=2, H=14), "adduct assumed"),
        ("CaCl2.2NH3.H2O", fractions(Ca=1, Cl=2, N=2, H=8, O=1), "adduct assumed"),
        ("MmNi5", fractions(La=0.28, Ce=0.52, Pr=0.05, Nd=0.15, Ni=5), "mischmetal assumed"),
        ("CFMmNi5", fractions(La=0.58, Pr=0.11, Nd=0.31, Ni=5), "mischmetal assumed"),
        ("LaNi5D6", fractions(La=1, Ni=5, H=6), "deuterium"),
        ("P25", fractions(Ti=1, O=2), "named material"),
        # The Mg-Mg2Ni eutectic, at 23.5 wt% or 11.3 at% nickel.
        (
            "Mg-23.5Ni",
            pytest.approx({"Mg": 0.887, "Ni": 0.113}, abs=5e-4),
            "weight percent assumed",
        ),
        ("73Mg-27Nd", fractions(Mg=73 / 24.305, Nd=27 / 144.242), "weight percent assumed"),
        ("Mg-5 at% VC", fractions(Mg=95, V=5, C=5), "mole percent assumed"),
        ("2LiBH4 + MgH2", fractions(Li=2, B=2, H=10, Mg=1), "molar ratio assumed"),
    ],
)
def test_states_its_assumption(text, expected, cause):
    reading = read_formula(text)
    assert reading.fractions == expected
    assert [remark.cause for remark in reading.remarks] == [cause]


@pytest.mark.parametrize(
    ("text", "cause", "system"),
    [
        ("Mg2Ni1-yBey", "is a series", "Be Mg Ni"),
        ("Ti1-xZrxFe (x = 0-0.2)", "is a series", "Fe Ti Zr"),
        ("Fe0.4Mn0.15Ni0.45Ox", "is a series", "Fe Mn Ni O"),
        ("La0.6Sr0.4CoO3-δ", "is a series", "Co La O Sr"),
        ("Ti.19-.35V.20-.50", "is a series", "Ti V"),
        ("MgH2 + x wt% Ni", "is a series", "H Mg Ni"),
        ("Ni(NO3)2·xH2O", "is a series", "H N Ni O"),
        ("Pt@TiO2", "without amounts", "O Pt Ti"),
        ("Pt/CNT", "without amounts", "C Pt"),
        ("Mg-Ca-Ni", "without amounts", "Ca Mg Ni"),
        ("(Gd,Dy)Mn12", "without amounts", "Dy Gd Mn"),
        ("5 wt% Ni/CeO2-ZrO2", "without amounts", "Ce Ni O Zr"),
        ("MgH2 + 5 vol% Ni", "without amounts", "H Mg Ni"),
        ("75Mg-6.0Ca-44.0Ni", "do not add up", "Ca Mg Ni"),
        ("Cu-SSZ-13", "no formula", ""),
        ("3 wt% Cu/USY", "no formula", ""),
        ("NaN", "no formula", ""),
        ("Na3RUH7", "unknown symbol", ""),
        ("LnMg12", "unknown symbol", ""),
        ("Mg2Ni.75Co25", "two readings", ""),
        ("M1Ni5", "two readings", ""),
        ("Mg(BH4)2.2LiH", "two readings", ""),
        ("Mg-5Tm", "two readings", ""),
        ("LaNI5", "two readings", ""),
        ("LaNi4CO", "two readings", ""),
        ("Ti02", "two readings", ""),
        ("Al203", "two readings", ""),
        ("Zn(OAc)2", "two readings", ""),
        ("Mg(NH2)2-2LiH", "two readings", ""),
        ("LaNi5-0.3Al0.3", "two readings", ""),
        ("Pt TiO2", "two readings", ""),
        ("MgH2 TiF3", "two readings", ""),
        ("Mg 10Ni", "two readings", ""),
        ("Pt/TiO2 (1 wt%)", "two readings", ""),
        ("Pt/C 20%", "two readings", ""),
        ("20Ni5Co/Al2O3", "two readings", ""),
        ("3% Cu/Y", "two readings", ""),
        ("5 wt% PtRu/C", "without amounts", "C Pt Ru"),
        ("Ti(Fe", "unreadable", ""),
        ("TiFe0.9.1", "unreadable", ""),
        ("Fe³⁺", "unreadable", ""),
        ("Fe0", "unreadable", ""),
        ("", "unreadable", ""),
        ("Fe" * 10**6, "too long", ""),
        ("(" * 200 + "Fe" + ")" * 200, "too deep", ""),
    ],
    ids=lambda value: value[:24],
)
def test_makes_up_no_composition(text, cause, system):
    error = refusal(text)
    assert cause in error.cause
    assert sorted(error.elements) == system.split()
    assert len(str(error)) < 250


@pytest.mark.parametrize(
    "text",
    [
        "(TiVNb)85Cr15",
        "(TiZr)0.9Mg0.1",
        "Mg99.5(TiV)0.5",
        "TiO2(B)",
        "Al2O3.2SiO2",
        "TiCI3",
        "BSCF",
        "AuNCs",
        "FeNC",
        "Ti6Al4V",
        "CeZrO2",
    ],
)
def test_names_that_look_like_plain_formulas_are_refused_in_a_column_too(text):
    assert describe(pl.Series([text])).row(0, named=True)["cause"] == refusal(text).cause


@pytest.mark.parametrize(
    "text",
    [
        *("(Ti0.5V0.5)85Cr15", "(ZrO2)0.92(Y2O3)0.08", "(TiZr)50(FeNi)50", "CuAlO2", "LaFeAsO"),
        *("KOH", "HCOOH", "Ti6Al4V1", "5 wt% Pt1Ru1/C", "TiO2/Pt (1 wt%)", "5 wt% Pt + Ti"),
        *("Degussa P25", "P25 TiO2", "S1"),
    ],
)
def test_their_clear_relatives_are_read(text):
    assert sum(parse_formula(text).values()) == pytest.approx(1)


def test_remedies_work():
    assert "Co25.0" in str(refusal("Mg2Ni.75Co25"))
    assert parse_formula("Mg2Ni.75Co25.0") == fractions(Mg=2, Ni=0.75, Co=25)
    assert "B1I" in str(refusal("BI3"))
    assert parse_formula("B1I3") == fractions(B=1, I=3)
    assert "Did you mean Ru?" in str(refusal("Na3RUH7"))


def test_error_is_a_value_error_that_crosses_processes():
    error = pickle.loads(pickle.dumps(refusal("Pt@TiO2")))
    assert isinstance(error, CatalodeError) and isinstance(error, ValueError)
    assert error.elements == {"O", "Pt", "Ti"}


PIECES = "Ti|Fe|Mm|O|C|H2O|x|y|0|1|5|.5|100|(|)|[|]|-|+|/|@|:|·|,|.|%|wt%|at%|(M)|x=|₂| "


@given(
    st.lists(st.sampled_from(PIECES.split("|")), max_size=10).map("".join) | st.text(max_size=12)
)
@example("0Mg-0Ni")
@example("Mg-٥Ni")
def test_any_text_gives_fractions_or_a_formula_error(text):
    try:
        parsed = parse_formula(text)
    except FormulaError:
        return
    assert sum(parsed.values()) == pytest.approx(1)
    assert set(parsed) <= set(SYMBOLS)


def test_export_agrees_with_pymatgen_and_has_no_invented_element(data):
    from pymatgen.core import Composition

    export = pl.read_csv(data / "hydrides/Sandia_Hydride_Database_final.csv", infer_schema=False)
    definite = 0
    for text in export["Composition_Formula"].drop_nulls():
        try:
            parsed, remarks = read_formula(text)
        except FormulaError:
            continue
        definite += 1
        written = set(re.findall("[A-Z][a-z]?", re.sub(r"CFMm|MmCF|MM", "Mm", text)))
        if written & {"Mm", "Lm", "Ml"}:
            written |= {"La", "Ce", "Pr", "Nd"}
        assert set(parsed) <= written, text
        if not remarks and "%" not in text:
            expected = Composition(text).fractional_composition.get_el_amt_dict()
            assert parsed == pytest.approx(expected), text
    assert definite / 2722 >= 0.83
