"""A field, and the two things that tie fields together: derived values and rules."""

from typing import Literal, Self

import polars as pl
from pydantic import model_validator

from catalode.schema.base import Definition, Name

FieldType = Literal[
    "number",
    "integer",
    "boolean",
    "date",
    "text",
    "category",
    "formula",
    "composition",
    "amounts",
    "doi",
]
Role = Literal["recipe", "condition", "property", "outcome", "meta"]
FEATURE_ROLES = ("recipe", "condition", "property")

_STORED_AS: dict[str, tuple[str, pl.DataType]] = {
    "number": ("DOUBLE", pl.Float64()),
    "integer": ("BIGINT", pl.Int64()),
    "boolean": ("BOOLEAN", pl.Boolean()),
    "date": ("DATE", pl.Date()),
}
_TEXT = ("VARCHAR", pl.String())


class Field(Definition):
    type: FieldType = "number"
    unit: str | None = None
    role: Role = "meta"
    description: str = ""
    aliases: list[str] = []
    """Other headers for this field. The header, the cell or a mapping must give the unit."""
    bare_aliases: list[str] = []
    """Headers that are known to be in this field's unit without saying so."""
    alternatives: list[Name] = []
    """Fields that take a value whose unit has another dimension, such as a rate per gram."""
    required: bool = False
    range: tuple[float, float] | None = None
    """What is physically possible. A row outside it goes to quarantine."""
    plausible: tuple[float, float] | None = None
    """What is usual. A value outside it is stored, with a finding."""
    vocabulary: dict[str, list[str]] = {}
    """Each term of a category, with its synonyms."""
    closed: bool = False
    """Whether a term outside the vocabulary sends the row to quarantine."""

    @property
    def sql_type(self) -> str:
        return _STORED_AS.get(self.type, _TEXT)[0]

    @property
    def dtype(self) -> pl.DataType:
        return _STORED_AS.get(self.type, _TEXT)[1]

    @property
    def numeric(self) -> bool:
        return self.type in ("number", "integer")

    @property
    def comment(self) -> str:
        """The column's comment in the store."""
        return f"{self.description} [{self.unit}]".strip() if self.unit else self.description

    @model_validator(mode="after")
    def _settings_fit_type(self) -> Self:
        for limits in (self.range, self.plausible):
            if limits and not self.numeric:
                raise ValueError("only a number can have a range.")
            if limits and not limits[0] <= limits[1]:
                raise ValueError("a range is [lowest, highest].")
        if (self.vocabulary or self.closed) and self.type != "category":
            raise ValueError('a vocabulary needs type = "category".')
        if self.closed and not self.vocabulary:
            raise ValueError("a closed category needs a vocabulary.")
        return self


class Derive(Definition):
    """One step that computes fields: a SQL expression, or a function of `catalode.science`."""

    field: Name | None = None
    sql: str | None = None
    function: str | None = None
    inputs: list[Name] = []
    lookups: list[Name] = []
    outputs: dict[Name, str] = {}
    """Each field that the function computes, and the column of its result that holds it."""
    fill: bool = False
    """Whether a source may give these fields, so that the step only fills the gaps."""

    @property
    def fields(self) -> list[str]:
        return [self.field] if self.field else list(self.outputs)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        as_sql = (self.field, self.sql)
        as_function = (self.function, self.inputs, self.outputs)
        if not ((all(as_sql) and not any(as_function)) or (all(as_function) and not any(as_sql))):
            raise ValueError("give either field and sql, or function, inputs and outputs.")
        return self


class Rule(Definition):
    """A condition that holds for every good row. NULL passes, as in a SQL CHECK."""

    name: Name
    check: str
    message: str
    field: Name | None = None
    severity: Literal["error", "warning", "note"] = "error"
