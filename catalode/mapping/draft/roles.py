"""What each column is for: the target, the paper, a feature, or something to keep out of them."""

from __future__ import annotations

import re

import polars as pl

from catalode.mapping.draft.guess import Guess
from catalode.schema.field import Role
from catalode.science.elements import SYMBOLS

_OUTCOME = (
    r"yields?|conv(ersions?)?|sel(ectivit(y|ies))?|rates?|tof|ton|sty|activity|productivity"
    r"|efficiency|faradaic|aq[ye]|overpotential|eta|tafel|t\d0"
    r"|fom|merit|resist(ance|ivity)"
    r"|conductivity|transmittance|avt|vlt|capacity|uptake|enthalpy|entropy|score|performance"
    r"|heat of|equilibrium|plateau"
    r"|removal|degradation|deactivation|stability|evolution|produced|output|outlet|result|response"
    r"|target|predict(ed|ions?)|residual|(delta |d)[hsg]|^[xsy] (co2?|ch4|nox?|h2|nh3|meoh)"
)
_SPREAD = r"err(or)?|std|sd|stdev|sigma|uncertainty|deviation"
_SET_RATE = r"(heating|cooling|ramp|flow|feed|scan|sweep|stirring|deposition|spin|addition) rate"
_PROPERTY = (
    r"s? ?bet|ssa|surface area|pore \w+|porosity|crystallite|crystallinity|dispersion|thickness"
    r"|(particle|crystal|grain) (size|diameter)|band ?gap|roughness|acidity|basicity"
)
_RECIPE = (
    r"load(ing)?|calc\w*|support\d?|promoter\d?|precursor|synth\w*|prep\w*|dop\w+|metal|content"
    r"|anneal\w*|reduction|drying|ag(e?ing)|deposition|method|catalyst|cocatalyst|additive"
)
_CONDITION = (
    r"temp\w*|t|p|pressure|time|tos|duration|[gwl]hsv|velocity|flow|feed|ph|ratio|conc\w*|mass"
    r"|volume|potential|voltage|intensity|power|wavelength|inlet|cycles?"
)
_COUNTER = (
    r"(id|no|nr|number|index|idx|code|entry|item|row|run|exp|experiment|trial|sample|label|batch"
    r"|set|group|repeat|rep|replicate|iteration|round|fold|dataset|split|order)$"
    r"|^column [a-z]+$|^unnamed"
)
_REMARK = r"(notes?|comments?|remarks?)\d?|operator|user\w*|title|description|url|file|year|date"
_PAPER = r"ref|references?|papers?|citation|publication|study|literature|authors?|^source$|pub id"
_SPECIMEN = r"sample|catalyst|set|batch"
_TIED = 0.98
FEW_GROUPS = 5


def choose_target(guesses: list[Guess]) -> Guess | None:
    """The last of the fullest columns that are named like an outcome, or else the last number."""
    numbers = [
        g for g in guesses if g.type == "number" and not _is_counter(g) and not g.says(_REMARK)
    ]
    if not numbers:
        return None
    measured = [g for g in numbers if not g.says(_SPREAD)] or numbers
    outcomes = [g for g in measured if _named_as_outcome(g) and not g.says("predict\\w+")]
    fullest = max((guess.values.count() for guess in outcomes), default=0)
    return [g for g in outcomes or measured if g.values.count() >= 0.9 * fullest][-1]


def is_paper(guess: Guess) -> bool:
    named = guess.says(_PAPER) and not guess.says("electrode|catalyst|value")
    return guess.type == "doi" or (named and guess.unit is None and guess.type != "amounts")


def is_specimen(guess: Guess) -> bool:
    """Whether it names a sample that several rows share."""
    repeated = FEW_GROUPS <= guess.distinct <= 0.7 * len(guess.values)
    return repeated and bool(re.fullmatch(rf"({_SPECIMEN})( id| name| no| code)?", guess.words))


def set_group(guess: Guess) -> None:
    """A group is only a label, unless it says what the catalyst is or how it was tested."""
    if not (guess.type == "formula" or guess.unit or guess.says(f"{_RECIPE}|{_CONDITION}")):
        guess.role, guess.remark = "meta", "not a feature: it is the group"


def set_names_aside(guesses: list[Guess]) -> None:
    """`5 wt% Ru/MgO` beside a metal and a support adds nothing, but makes each new one unseen."""
    terms = [guess for guess in guesses if guess.type == "category" and guess.role == "recipe"]
    for name in terms:
        parts = [
            part.label
            for part in terms
            if 1 < part.distinct < name.distinct and _spells_out(name.values, part.values)
        ]
        if len(parts) > 1:
            name.type, name.role, name.settings = "text", "meta", {}
            name.remark = f"not a feature: it spells out {' and '.join(parts)}"


def _spells_out(names: pl.Series, parts: pl.Series) -> bool:
    holds = pl.lit(names).str.contains(pl.lit(parts), literal=True)
    return bool(pl.select(holds.sum()).item() >= 0.8 * len(names))


def assign_role(guess: Guess, target: Guess | None) -> None:
    if guess.role is None:
        guess.role, reason = _role(guess, target)
        guess.remark = f"not a feature: {reason}" if reason else guess.remark


def _role(guess: Guess, target: Guess | None) -> tuple[Role, str]:
    """The role, and the reason if that keeps it out of the features."""
    if guess.values.count() == 0 and len(guess.values):
        return "meta", "the column is empty"
    if guess.type == "formula":
        return "recipe", ""
    if is_paper(guess):
        return "meta", "it names the paper"
    if _is_counter(guess):
        return "meta", "it looks like a label or a row number"
    if guess.type in ("text", "date") or (guess.says(_REMARK) and not guess.unit):
        return "meta", "it looks like a note"
    if _named_as_outcome(guess) or (guess.type == "number" and guess.says(_SPREAD)):
        return "outcome", "it looks like another outcome"
    if target and guess.type == "number" and (tie := _tie(guess, target)):
        return "outcome", tie
    if guess.says(_PROPERTY):
        return "property", ""
    is_metal = len(guess.label) == 2 and guess.label in SYMBOLS
    if is_metal or guess.says(_RECIPE) or (guess.type == "category" and not guess.says(_CONDITION)):
        return "recipe", ""
    return "condition", ""


def _named_as_outcome(guess: Guess) -> bool:
    return guess.says(_OUTCOME) and not guess.says(_SET_RATE)


def _is_counter(guess: Guess) -> bool:
    if guess.unit or guess.label == "NO":
        return False
    if guess.says(_COUNTER) and not guess.says(r"(atomic|coordination|cycle|mass|space|wave) \w+"):
        return True
    if guess.type != "number" or guess.says(_CONDITION) or guess.distinct < 8:
        return False
    return (guess.values.diff() == 1).sum() >= 0.8 * len(guess.values)


def _tie(guess: Guess, target: Guess) -> str:
    """Why a column seems to be the target in another form, if it does."""
    transformed = r"\b(ln|log|log10|mean|avg|average|norm\w*|max|min|raw|reported)\b|\W"
    if re.sub(transformed, "", guess.words) == re.sub(transformed, "", target.words):
        return "it is named like the target"
    pairs = pl.DataFrame({"x": guess.values, "y": target.values}).drop_nulls()
    # Something that the experimenter set may well decide the outcome alone.
    chosen = guess.says(f"{_RECIPE}|{_CONDITION}|{_PROPERTY}")
    if pairs["x"].n_unique() >= 8:
        x, y = pl.col("x"), pl.col("y")
        ranks = pairs.select(pl.corr(x, y, method="spearman")).item()
        forms = pairs.select(plain=pl.corr(x, y), ln=pl.corr(x.log(), y), exp=pl.corr(x, y.log()))
        exact = any(abs(correlation) > 1 - 1e-6 for correlation in forms.row(0))
        if exact or (not chosen and abs(ranks) >= _TIED):
            return f"it follows the target too closely (rank correlation {ranks:.3f})"
    if not chosen and guess.unit and guess.unit == target.unit and "%" not in guess.unit:
        return "it has the target's unit"
    return ""
