"""Formulas of alloys and catalysts, as people write them.

A text is cleaned (`spelling`), cut into components (`mixture`), and each component is read
(`compound`, `names`). Nothing is guessed: `doubts` refuses what could be read in two ways, and each
convention that is applied leaves a remark.
"""

from catalode.science.formula.mixture import read_mixture
from catalode.science.formula.reading import FormulaError, ParsedFormula, Remark
from catalode.science.formula.spelling import MAX_LENGTH, tidy

__all__ = ["MAX_LENGTH", "FormulaError", "ParsedFormula", "Remark", "parse_formula", "read_formula"]


def read_formula(text: str) -> ParsedFormula:
    """The composition that `text` names, with remarks on each assumption made in reading it."""
    remarks: list[Remark] = []
    try:
        amounts = read_mixture(tidy(text, remarks), remarks)
    except FormulaError as error:
        shown = text if len(text) <= 80 else f"{text[:60]}..."
        raise FormulaError(error.cause, f'"{shown}": {error}', error.elements) from None
    total = sum(amounts.values())
    fractions = {symbol: amount / total for symbol, amount in amounts.items() if amount}
    return ParsedFormula(fractions, tuple(dict.fromkeys(remarks)))


def parse_formula(text: str) -> dict[str, float]:
    """Element to atomic fraction. Raises `FormulaError` where no definite composition is named.

    >>> parse_formula("TiFe.5Mn.5")
    {'Ti': 0.5, 'Fe': 0.25, 'Mn': 0.25}
    """
    return read_formula(text).fractions
