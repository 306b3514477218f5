"""The things that a prediction is credited to: a task's features, as a scientist names them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.ml.features.encoder import Encoder
from catalode.snapshot.task import Variable

_DESCRIPTOR_UNITS = {
    "log molar volume": None,
    "molar volume": "cm³/mol",
    "melting point": "K",
    "work function": "V",
    "mixing enthalpy": "kJ/mol",
    "bulk modulus": "GPa",
}


@dataclass(frozen=True)
class Term:
    """A number, a category, one ingredient's amount or one descriptor of a composition."""

    name: str
    feature: str
    """The task's feature that it belongs to."""
    unit: str | None
    columns: list[str]
    """Its encoded columns. A number or a category includes all that is made from it."""
    categories: list[str] | None = None

    def shown(self, features: pl.DataFrame, encoder: Encoder, matrix: np.ndarray) -> pl.Series:
        """Its value in each row, as text for a category."""
        if self.categories is not None:
            return features[self.feature].cast(pl.String)
        column = matrix[:, encoder.index(self.columns[:1])[0]]
        return pl.Series(self.name, column, nan_to_null=True)


def terms_of(encoder: Encoder, variables: Sequence[Variable]) -> list[Term]:
    units = {variable.name: variable.unit for variable in variables}
    terms: dict[str, Term] = {}
    for block in encoder.blocks:
        name, unit = block.feature, units.get(block.feature)
        if block.kind in ("number", "category"):
            categories = block.labels if block.kind == "category" else None
            terms[name] = Term(name, name, unit, list(block.columns), categories)
        elif name in terms and not block.pooled:
            terms[name].columns.extend(block.columns)
        else:
            unit = {"amounts": unit, "fractions": "atomic fraction"}.get(block.kind)
            for column in block.columns:
                known = (it for ending, it in _DESCRIPTOR_UNITS.items() if column.endswith(ending))
                terms[column] = Term(column, name, unit or next(known, None), [column])
    return list(terms.values())


def find(terms: Sequence[Term], name: str) -> Term:
    """The term of that name. `Mn` will do for `composition: Mn`, if it can mean nothing else."""
    exact = [term for term in terms if term.name == name]
    found = exact or [term for term in terms if term.name == f"{term.feature}: {name}"]
    if len(found) == 1:
        return found[0]
    if parts := found or [term for term in terms if term.feature == name]:
        some = ", ".join(f'"{term.name}"' for term in parts[:3])
        raise CatalodeError(f'"{name}" stands for {len(parts)} terms. Name one, such as {some}.')
    raise unknown("feature in use named", name, [term.name for term in terms])
