"""Slips of the keyboard and habits of naming that leave a valid formula of the wrong substance."""

import re

from catalode.science.elements import NON_METALS, OXIDATION_STATES
from catalode.science.formula.reading import Cause, FormulaError

_MORPHOLOGY = r"(?:NCs|SAs)$"
_OXIDES_WITH_STOP = r"O\d?\.\d[A-Z][a-z]?\d?O\d?$"
_SALTS_WITH_STOP = r"[HO]\d?\)\d\.\d\d?[A-Z][A-Za-z\d]*[A-Z]\d?$"
_LAST_IN_BRACKETS = r"\([A-Z][a-z]?\)$"
_LISTED_OXIDE = r"^((?:[A-Z][a-z]?){2,})O(\d?)$"
_BRACKET_SHARE = r"[)\]}](?:\d\d|0?\.\d)"
# A bracket, among amounts that could add up to 100 or to 1.
_SHARES = (
    r"\)[1-9]\d|[A-Za-z][1-9]\d.*\)0?\.|\)0?\..*[A-Za-z][1-9]\d"
    r"|^(?:[A-Za-z]+0?\.\d+)*\([^()]*\)0?\.\d+(?:(?:[A-Z][a-z]?|\([^()]*\))0?\.\d+)*$"
)

#: Matches every well-formed compound that `refuse_doubtful` might refuse. Valid in polars too.
SUSPECT = (
    r"[A-Z][A-Z](?:[^a-z]|$)|^Ti6Al4V$|\(Ac\)|OAc|Oi?Pr|^[A-Z][a-z]?\d+$"
    r"|[a-zA-Z]0?\.\d\d?[A-Z][a-z]?\d\d(?:[A-Z]|$)"
    rf"|{_MORPHOLOGY}|{_OXIDES_WITH_STOP}|{_LAST_IN_BRACKETS}|{_LISTED_OXIDE}|{_SHARES}"
    rf"|{_SALTS_WITH_STOP}"
)

_CAPITALS = re.compile(r"(?:NI|CU|SI|BI|IN|PB|SB|NB|SN|PU)(?![a-z])")
# The formulas that are spelled in three or more capitals alone. Any other is an abbreviation.
_IN_CAPITALS = r"[CHO]*H[CHO]*K?|K[OS]H|KHS|[HK][OS]?CN|H[CO]NO|HNC|NOH|HNO|COS|OCS|[VYW]O[FHIS]"
_HABITS = {
    r"CI(?![a-z])": "{} may be Cl, or C and I. Write Cl or C1I.",
    rf"^(?!(?:{_IN_CAPITALS})$)[A-Z]{{3,}}$": "{} may be an abbreviation. Write the amounts out.",
    _MORPHOLOGY: "{} may be elements, or nanoclusters or single atoms. Write the formula alone.",
    r"^(?:Mn|Fe|Co|Ni|Cu|Zn)NC$": "{} may be a formula or a doped carbon. Write the amounts out.",
    _OXIDES_WITH_STOP: "the stop in {} may be a decimal point or may part oxides. Use a · there.",
    _SALTS_WITH_STOP: "the stop in {} may be a decimal point or may part salts. Use a · there.",
    rf"(?<=\w){_LAST_IN_BRACKETS}": "{} may be an element or a label. Remove it, or its brackets.",
    r"^Ti6Al4V$": "{} may count atoms or be the alloy in wt%. Write Ti-6Al-4V (wt%) or Ti6Al4V1.",
}
# Carbonates, carbonyls, carboxylates and the oxides of carbon are written with CO too.
_COBALT = re.compile(r"^(?!.*H).*[a-z].*(?<!\()CO(?![a-z3O])|^CO(?:[\d.]*[A-Z][a-z]|\dO\d)")
_LIGAND = re.compile(r"\(Ac\)|OAc|\(Oi?Pr\)")
_ZERO_FOR_OXYGEN = re.compile(r"[A-Z][a-z]?0\d(?![\d.]*\.)|^(?:H20|[A-Z][a-z]?[1-9]0[1-9])$")
_LOST_POINT = re.compile(r"(?<=[a-zA-Z])(0?\.\d\d?)([A-Z][a-z]?)(\d\d)(?=[A-Z]|$)")


def refuse_doubtful(text: str) -> None:
    if capitals := _CAPITALS.search(text):
        _refuse_capitals(capitals[0])
    if _COBALT.search(text):
        _refuse_capitals("CO")
    if ligand := _LIGAND.search(text):
        raise FormulaError(
            Cause.TWO_READINGS,
            f"{ligand[0]} may hold an element or an organic group. Write it out.",
        )
    if zero := _ZERO_FOR_OXYGEN.search(text):
        raise FormulaError(
            Cause.TWO_READINGS,
            f"the 0 in {zero[0]} may be the letter O, or may lack a decimal point.",
        )
    for pattern, message in _HABITS.items():
        if habit := re.search(pattern, text):
            raise FormulaError(Cause.TWO_READINGS, message.format(habit[0]))
    for before, symbol, digits in _LOST_POINT.findall(text):
        if _is_whole(float(before) + int(digits) / 100) and not _adds_up(text):
            raise FormulaError(
                Cause.TWO_READINGS,
                f"{symbol}{digits} may be {symbol}0.{digits} with its decimal point lost. "
                f"Write {symbol}0.{digits} or {symbol}{digits}.0.",
            )


def only_lists_metals(text: str) -> bool:
    """True of `CeZrO2` and `NiMgAlO`, which have too little oxygen for one atom of each metal."""
    oxide = re.match(_LISTED_OXIDE, text)
    metals = re.findall("[A-Z][a-z]?", oxide[1]) if oxide else []
    if oxide is None or any(m in NON_METALS - {"Si"} or m not in OXIDATION_STATES for m in metals):
        return False
    charge = sum(min((n for n in OXIDATION_STATES[m] if n > 0), default=0) for m in metals)
    return charge >= 2 * int(oxide[2] or 1) + 2


def refuse_bracket_shares(text: str, terms: list[tuple[dict[str, float], float]]) -> None:
    """The 85 of `(TiVNb)85Cr15` is mostly meant as at% of the three, but may multiply each."""
    atoms = [sum(part.values()) for part, _ in terms]
    total = sum(amount for _, amount in terms)
    alloy = not any(NON_METALS.intersection(part) - {"B", "Si"} for part, _ in terms)
    shares = min(abs(total - 1), abs(total - 100)) < 1e-6
    if alloy and shares and max(atoms) > 1.02 * min(atoms) and re.search(_BRACKET_SHARE, text):
        raise FormulaError(
            Cause.TWO_READINGS,
            "the number after a bracket may be its share of the atoms, or multiply each amount. "
            "Write amounts in it that add up to 1, as in (Ti0.5V0.5)85Cr15.",
        )


def _refuse_capitals(pair: str) -> None:
    raise FormulaError(
        Cause.TWO_READINGS,
        f"{pair} may be {pair.title()}, or {pair[0]} and {pair[1]}. "
        f"Write {pair.title()} or {pair[0]}1{pair[1]}.",
    )


def _adds_up(text: str) -> bool:
    """Whether the amounts as typed already make a whole number of atoms."""
    return _is_whole(sum(map(float, re.findall(r"\d*\.?\d+", text))))


def _is_whole(number: float) -> bool:
    return abs(number - round(number)) < 1e-9
