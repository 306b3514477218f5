"""Bring a formula to one plain spelling, and take off the notes that say nothing of composition."""

import re

from catalode.science.formula.reading import Cause, FormulaError, Remark

MAX_LENGTH = 500

NUMBER = r"(?:\d+\.\d+|\.\d+|\d+)"
#: The letters that stand for an amount in a series.
VARIABLES = "xyzwδ"
PERCENT = (
    r"(?i:(?:wt|weight|mass|at|atom|atomic|mole?|vol)\.? ?%|% ?(?:wt|at|mol|vol)\b\.?"
    r"|[wa]/o\b|%(?: ?w/w)?)"
)

_CHARACTERS = str.maketrans(
    dict(zip("₀₁₂₃₄₅₆₇₈₉ₓᵧ₊₋₍₎（）％", "0123456789xy+-()()%", strict=True))
    | dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("•∙⋅・*", "·")
    | dict.fromkeys("\ufeff\u200b\u200c\u200d\u2060\u00ad$")
)
_MARKUP = re.compile(r"_\{([^{}]*)\}|<sub>([^<>]*)</sub>|_(?=\d)")

_PHASE = (
    r"(?:[αβγδεζηθκλσχω]'?|(?i:alpha|beta|gamma|delta|[bf]cc|bct|hcp|hex|amorp(?:hous)?|cubic|hexagonal"
    r"|tetragonal|monoclinic|orthorhombic|anatase|rutile|brookite|laves|nano(?:crystalline)?"
    r"|mesoporous|as[- ]cast|annealed|ball[- ]milled|melt[- ]spun|activated|calcined|reduced|bulk"
    r"|powder|film|foil|alloy|phase|NPs|nanoparticles))"
)
# (M) is a mark of HYDPARK's. Then states, structure types, Miller indices and oxidation numbers.
_CODE = r"(?:M\??|[slg]|aq|cr|C1[45]|C36|A15|L1[02]|P25|\d{3,4}|I{2,3}|IV|VI{1,2})"
_PHASE_NOTES = re.compile(
    rf" ?\((?:{_PHASE}|{_CODE})(?:[ ,+/]+(?:{_PHASE}|{_CODE}))*\)(?![\d.])"
    rf"| \(B2\)|(?: {_PHASE})+$"
    rf"|(?<![^ /@+%-])(?:{_PHASE}[- ]|(?:[acghmot]|1T'?|2H|3R|[46]H|C1[45]|C36)-)(?=[A-Z(])"
)
_P25 = re.compile(r"(?:(?i:degussa|evonik|aeroxide) )?(?:TiO2[- ])?P25(?:[- ]TiO2)?(?![\w.])")
_VALUE = rf"([{VARIABLES}]) ?= ?({NUMBER})"
_VALUES = re.compile(rf"(?: ?\(|[,;]? )([{VARIABLES}] ?=[-=.,;& \d{VARIABLES}]+)\)?$")
_FRACTION = re.compile(r"(?<=[A-Za-z)])([1-9])/([2-9]|1[02])(?=[A-Z()]|$)")
#: The molecules that solvate a salt. Valid in polars too.
SOLVATE = r"(?:H2O2?|D2O|N[HD]3(?:BH3)?|BH3NH3|N2H4|HCl|CH3OH|C2H5OH|CH3NH2)"
_FULL_STOP_ADDUCT = re.compile(
    rf"(?<![A-Za-z)]0)\.(?P<amount>(?:{NUMBER}|[xn])? ?)(?P<molecule>{SOLVATE})(?![\w(])"
)
_VARIABLE = rf"(?!wt|w/o|weight|(?<=D)y)[{VARIABLES}]"
_TERM = rf"(?:{NUMBER}?{_VARIABLE}|{NUMBER})"
#: An amount that holds a variable, such as `1-x`, `.5y` or `2-x-y`.
EXPRESSION = rf"(?:{NUMBER}[-+±])*[-+±]?{NUMBER}?{_VARIABLE}(?:[-+±]{_TERM})*"


def tidy(text: str, remarks: list[Remark]) -> str:
    if len(text) > MAX_LENGTH:
        raise FormulaError(
            "formula too long", f"it has {len(text):,} characters, and the limit is {MAX_LENGTH}."
        )
    text = " ".join(text.translate(_CHARACTERS).split())
    text = _MARKUP.sub(lambda match: match[1] or match[2] or "", text)
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    if not text:
        raise FormulaError(Cause.UNREADABLE, "it is empty.")
    text = _P25.sub("P25", text)
    if notes := [note.strip(" -") for note in _PHASE_NOTES.findall(text)]:
        remarks.append(Remark("phase note", f"{', '.join(notes)} is not part of the composition."))
        text = _PHASE_NOTES.sub("", text)
    return _dot_adducts(_decimal_fractions(_substitute_values(text)), remarks)


def _substitute_values(text: str) -> str:
    """`Ti1-xZrxFe (x = 0.2)` is one member of a series. A range of x leaves it a series."""
    given = _VALUES.search(text)
    if given is None:
        return text
    text = text[: given.start()]
    if not re.fullmatch(rf"{_VALUE}(?:[ ,;]+{_VALUE})*", given[1]):
        return text
    values = {name: float(value) for name, value in re.findall(_VALUE, given[1])}

    def evaluate(match: re.Match[str]) -> str:
        terms = re.findall(rf"([-+]?)({NUMBER})?([{VARIABLES}])?", match[0])
        if match[0][0] in "-+" or "±" in match[0] or {t[2] for t in terms} - {"", *values}:
            return match[0]
        amount = sum(
            float(f"{sign}{factor or 1}") * values.get(name, 1)
            for sign, factor, name in terms
            if factor or name
        )
        if amount < -1e-9:
            raise FormulaError(Cause.UNREADABLE, f"the amount {match[0]} comes out negative.")
        return f"{abs(amount):.12f}"

    return re.sub(EXPRESSION, evaluate, text)


def _decimal_fractions(text: str) -> str:
    """`Ni1/3Co2/3` holds fractions, while the slash of `TiO2/5Ni` parts two components."""
    found = _FRACTION.findall(text)
    if len(found) > 1 or (found and found[0][0] == "1"):
        return _FRACTION.sub(lambda match: f"{int(match[1]) / int(match[2]):.16f}", text)
    return text


def _dot_adducts(text: str, remarks: list[Remark]) -> str:
    """Turn the full stop of `CuSO4.5H2O` or `MgCl2.6NH3` into the raised dot that it stands for."""
    adduct = _FULL_STOP_ADDUCT.sub(r"·\g<amount>\g<molecule>", text)
    for stop in _FULL_STOP_ADDUCT.finditer(text):
        if stop["amount"].isdigit():
            kind = "hydrate" if stop["molecule"] == "H2O" else "adduct"
            message = f"read as the {kind} {adduct}, though the stop could be a decimal point."
            remarks.append(Remark(f"{kind} assumed", message))
    return adduct
