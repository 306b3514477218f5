import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalode.schema.units.convert import (
    UnitError,
    conversion,
    convert,
    from_suffix,
    same_unit,
    split_header,
    suffix,
)
from catalode.schema.units.parse import parse_unit

AVOGADRO = 6.02214076e23
FARADAY_KJ = 96.48533212331


@pytest.mark.parametrize(
    ("unit", "spellings"),
    [
        ("mW/cm2", ["mW cm−2", "mW cm⁻²", "mW/cm²", "mW·cm^-2", "mWcm-2", "MW/CM2", "mW/cm**2"]),
        ("umol/g/h", ["µmol g-1 h-1", "μmol h−1 gcat−1", "umol/(g*h)", "µmol/g.h", "umolH2/g/hr"]),
        ("mL/g/h", ["mL/(g·h)", "ml/g h", "mL g_cat^-1 h^-1", "mL per g per h"]),
        ("degC", ["°C", "oC", "℃", "ºC", "˚C", "C", "deg C", "° C", "°c", "Celsius"]),
        ("wt%", ["wt.%", "wt %", "% wt", "mass%", "% w/w", "wt-%", "WT%", "weight percent"]),
        ("kJ/mol", ["kJ/mol H2", "kJ mol-1", "kJmol-1", "KJ/mol", "kJ/mol H₂", "kJ (mol H2)-1"]),
        ("J/mol/K", ["J/mol K", "J/(K·mol H2)", "J/molK", "J mol-1 K-1", "J/mol H2/K"]),
        ("1/h", ["h-1", "/h", "h⁻¹", "hr^-1", "per hour"]),
        ("MPa", ["Mpa", "MPA"]),
        ("µeinstein/m2/s", ["µE m-2 s-1", "uE/m2/s"]),
    ],
)
def test_spellings_of_one_unit(unit, spellings):
    assert [text for text in spellings if not same_unit(text, unit)] == []


@pytest.mark.parametrize(
    "word",
    [
        "/" + "m" * 58 + "!",
        "Na",
        "NA",
        "UV",
        "Pt",
        "at",
        "mass",
        "sample",
        "mean",
        "gas",
        "FOM",
        "S/(m/s)",
    ],
)
def test_words_are_not_units(word):
    assert parse_unit(word) is None


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (773.15, "K", "degC", 500.0),
        (250, "µV", "mV", 0.25),
        (40, "nA", "uA", 0.04),
        (500, "pA", "nA", 0.5),
        (2500, "pa", "kPa", 2.5),
        (273.16, "K", "°C", 0.01),
        (212, "°F", "°C", 100.0),
        (760, "Torr", "atm", 1.0),
        (1.01325, "bar", "atm", 1.0),
        (500, "ppm", "vol%", 0.05),
        (0.07, "fraction", "wt%", 7.0),
        (2, "suns", "mW/cm2", 200.0),
        (1000, "W/m2", "mW/cm2", 100.0),
        (1, "mmol min-1 gcat-1", "umol/g/h", 60000.0),
        (5, "K/min", "°C/h", 300.0),
        (12, "mg/g", "wt%", 1.2),
    ],
)
def test_conversions_are_exact(value, source, target, expected):
    assert convert(value, source, target) == expected


def test_particles_are_counted_singly_or_by_the_mole():
    assert convert(1, "eV", "kJ/mol") == pytest.approx(FARADAY_KJ, rel=1e-10)
    assert convert(1, "µeinstein/m2/s", "1/cm2/s") == pytest.approx(AVOGADRO * 1e-10)
    assert convert(AVOGADRO, "molecules s-1", "mol/h") == pytest.approx(3600)


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("at%", "wt%", "a share by atoms"),
        ("wt%", "vol%", "a share by weight"),
        ("mL/L", "wt%", "a share by volume"),
        ("kJ/mol H", "kJ/mol", "per H"),
        ("mol/gPt/h", "mol/g/h", "per Pt"),
        ("mL/(g·h)", "1/h", "a volume per mass and time"),
        ("furlongs", "m", "not known"),
    ],
)
def test_different_quantities_are_refused(source, target, reason):
    with pytest.raises(UnitError, match=reason):
        conversion(source, target)


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("T (K)", "T", "K"),
        ("T / K", "T", "K"),
        ("T [K]", "T", "K"),
        ("T in K", "T", "K"),
        ("temperature_k", "temperature", "K"),
        ("GHSV (mL/(g·h))", "GHSV", "mL/(g·h)"),
        ("H2 vol.%", "H2", "vol.%"),
        ("CO Yield_%", "CO Yield", "%"),
        ("F/W (mg.min/ml)", "F/W", "mg.min/ml"),
        ("entropy_j_mol_k", "entropy", "J/mol/K"),
    ],
)
def test_header_with_a_unit(header, name, unit):
    assert split_header(header) == (name, unit)


@pytest.mark.parametrize(
    "header",
    ["Si/Al", "F/W", "Promoter K", "Support 1", "AVT (380-780 nm)", "Item_No", "GHSV / 10^5 h-1"],
)
def test_header_without_a_unit(header):
    assert split_header(header) == (header, None)


@pytest.mark.parametrize(
    ("unit", "ending"),
    [
        ("°C", "c"),
        ("kJ mol-1", "kj_mol"),
        ("h-1", "per_h"),
        ("wt.%", "wt_pct"),
        ("%", "pct"),
        ("mW cm−2", "mw_cm2"),
        ("µmol g-1 h-1", "umol_g_h"),
        ("MPa", "mpa"),
    ],
)
def test_suffix_and_back(unit, ending):
    assert suffix(unit) == ending
    assert same_unit(from_suffix(ending), unit)


@given(st.integers(-27315, 500000))
def test_hundredths_of_a_degree_survive_kelvin(hundredths):
    assert convert((hundredths + 27315) / 100, "K", "°C") == hundredths / 100


@given(st.integers(1, 10**9), st.integers(-12, 9))
def test_a_prefix_only_moves_the_point(digits, power):
    assert convert(float(f"{digits}e{power}"), "mmol", "µmol") == pytest.approx(
        float(f"{digits}e{power + 3}"), rel=3e-16
    )


@given(st.text("mgkKhHsLl2-1/()^ .%°Ccat_", max_size=14))
def test_any_text_converts_or_is_refused(text):
    name, unit = split_header(f"x ({text})")
    assert name.startswith("x")
    if unit:
        try:
            assert conversion(unit, "mL/g/h").factor > 0
        except UnitError as error:
            assert "mL/g/h" in str(error)


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (12, "Nm3/kg/h", "mL/g/h", 12_000),
        (2, "NL/min", "mL/min", 2000),
        (3, "Ncm3 g-1", "mL/g", 3),
        (1e21, "nm3", "mL", 1),
        (1, "min-1", "rpm", 1),
        (2, "Hz", "rpm", 120),
        (760, "mm Hg", "mmHg", 760),
        (2, "Atmospheres Absolute", "atm", 2),
        (2, "bar(a)", "kPa", 200),
        (5, "Celcius degree", "K", 278.15),
        (1, "mM/Hr", "µM/h", 1000),
        (1, "mS/CM", "S/m", 0.1),
        (1, "M2/G", "m2/g", 1),
    ],
)
def test_each_spelling_keeps_its_meaning(value, source, target, expected):
    assert convert(value, source, target) == pytest.approx(expected)


@pytest.mark.parametrize("text", ["MeV", "Mbar", "MW", "MW/cm2", "ML", "NM3/H", "Nm", "GC", "barg"])
def test_letter_case_never_makes_another_unit(text):
    assert parse_unit(text) is None


def test_an_angle_is_no_share():
    with pytest.raises(UnitError, match="an angle"):
        conversion("°", "%")


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("Overpotential mV @10 mA cm-2", "Overpotential @10 mA cm-2", "mV"),
        ("Overpotential (mV @10 mA cm-2)", "Overpotential @10 mA cm-2", "mV"),
        ("Capacity (wt%) after 100 cycles", "Capacity after 100 cycles", "wt%"),
        ("Current at 1.8 V (A cm-2)", "Current at 1.8 V", "A cm-2"),
        ("Onset (V vs. RHE)", "Onset vs. RHE", "V"),
        ("Yield (%) of ethylene", "Yield of ethylene", "%"),
        ("Cation 1 mol%", "Cation 1", "mol%"),
        ("Current at 1.8 V", "Current at 1.8 V", None),
        ("Overpotential@10 mA cm-2", "Overpotential@10 mA cm-2", None),
        ("Calcined in Inert Atmosphere", "Calcined in Inert Atmosphere", None),
        ("annealing_atmosphere", "annealing_atmosphere", None),
        ("moles sent to GC", "moles sent to GC", None),
    ],
)
def test_the_unit_comes_from_the_right_part_of_a_header(header, name, unit):
    assert split_header(header) == (name, unit)
