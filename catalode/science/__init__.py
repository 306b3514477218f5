"""Pure functions of the field: formulas, elements, photon flux, adsorption sites, thin films."""

from __future__ import annotations

from typing import TYPE_CHECKING

from catalode.util.lazy import lazy

if TYPE_CHECKING:
    from catalode.science.elements import element_table
    from catalode.science.formula import FormulaError, parse_formula, read_formula

__all__ = ["FormulaError", "element_table", "parse_formula", "read_formula"]
__getattr__, __dir__ = lazy(
    __name__,
    FormulaError="formula",
    element_table="elements",
    parse_formula="formula",
    read_formula="formula",
)
