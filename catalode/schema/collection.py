"""A collection: the one definition from which its table, checks, template and docs are made."""

from functools import cached_property
from typing import Self

import polars as pl
from pydantic import model_validator

from catalode.errors import unknown
from catalode.schema.base import Definition, Name
from catalode.schema.field import Derive, Field, Rule
from catalode.schema.mapping import is_among
from catalode.schema.task import Task

SYSTEM_COLUMNS = ("record_id", "source_id", "source_row")
RESERVED = (*SYSTEM_COLUMNS, "line", "rev_from", "rev_to", "record_ids", "excluded")

CITATION = {
    "doi": Field(type="doi", description="DOI of the paper"),
    "reference": Field(
        type="text",
        description="The paper or notebook, as the source names it",
        aliases=["ref", "citation"],
    ),
    "figure": Field(
        type="text", description="Figure or table of the paper", aliases=["figure or table", "fig"]
    ),
    "digitised": Field(
        type="boolean", description="Whether values were read off a plot", aliases=["digitized"]
    ),
}


class Wide(Definition):
    """A file may have a column for each value of `header`, whose cells hold `value`."""

    header: Name
    value: Name


class Collection(Definition):
    name: Name
    description: str = ""
    lookup: bool = False
    """Whether this is a table of reference data for other collections."""
    travels: bool = True
    """Whether snapshots and models carry this lookup's rows, or new rows bring their own."""
    lookups: list[Name] = []
    key: list[Name] = []
    """Rows that agree on these fields are one record, which later rows fill in."""
    identity: list[Name] = []
    """What makes two records reports of one experiment. By default, recipe and conditions."""
    private: list[str] = []
    """Headers whose cells stay in the kept file, and go nowhere else."""
    wide: Wide | None = None
    fields: dict[Name, Field]
    derive: list[Derive] = []
    rules: list[Rule] = []
    tasks: dict[Name, Task] = {}

    @cached_property
    def columns(self) -> dict[str, Field]:
        """Every stored field: the declared ones, each formula's companions, and the citation."""
        columns = {}
        for name, field in self.fields.items():
            columns[name] = field
            if field.type == "formula":
                key, system = companions(name)
                columns[key] = Field(
                    type="composition", role=field.role, description=f"Atomic fractions of {name}"
                )
                columns[system] = Field(type="text", description=f"The elements of {name}")
        citation = {} if self.lookup else CITATION
        return columns | {name: field for name, field in citation.items() if name not in columns}

    @cached_property
    def steps(self) -> list[Derive]:
        """Every derive step in order. A formula is parsed as soon as it is known."""
        steps = list(self.derive)
        for name, field in self.fields.items():
            if field.type == "formula":
                after = max((i + 1 for i, s in enumerate(steps) if name in s.fields), default=0)
                outputs = dict(zip(companions(name), ("key", "system"), strict=True))
                parse = Derive(function="composition.describe", inputs=[name], outputs=outputs)
                steps.insert(after, parse)
        return steps

    @cached_property
    def given(self) -> dict[str, Field]:
        """The fields that a source or a curator may set."""
        derived = {name for step in self.steps if not step.fill for name in step.fields}
        return {name: field for name, field in self.columns.items() if name not in derived}

    @cached_property
    def alternatives(self) -> dict[str, list[str]]:
        """Of the given fields that have any."""
        return {name: it.alternatives for name, it in self.given.items() if it.alternatives}

    @cached_property
    def fillable(self) -> list[str]:
        """The given fields that are computed where a source leaves them empty."""
        filled = {name for step in self.steps for name in step.fields}
        return [name for name in self.given if name in filled]

    @property
    def schema_of_values(self) -> pl.Schema:
        return pl.Schema({name: field.dtype for name, field in self.columns.items()})

    def field(self, name: str) -> Field:
        if name not in self.columns:
            raise unknown(f"{self.name} field", name, self.columns)
        return self.columns[name]

    def is_private(self, header: str) -> bool:
        return is_among(header, self.private)

    def composition_of(self, formula: str) -> str:
        """The column that holds a formula field's atomic fractions."""
        return companions(formula)[0]

    def with_role(self, *roles: str) -> list[str]:
        """The fields that describe a record in these roles: a composition, not its spelling."""
        return [
            name
            for name, field in self.columns.items()
            if field.role in roles and field.type != "formula"
        ]

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        faults = [f'"{name}" is reserved' for name in self.fields if name in RESERVED]
        named = {
            "key": self.key,
            "identity": self.identity,
            "wide": [self.wide.header, self.wide.value] if self.wide else [],
            "derive": [name for step in self.derive for name in (*step.fields, *step.inputs)],
            "rules": [rule.field for rule in self.rules if rule.field],
            "alternatives": [n for field in self.fields.values() for n in field.alternatives],
        }
        faults += [
            f'{place} names "{name}", which is not a field'
            for place, names in named.items()
            for name in names
            if name not in self.columns
        ]
        faults += [
            f'derive reads "{name}", which is not among lookups'
            for step in self.derive
            for name in step.lookups
            if name not in self.lookups
        ]
        if faults:
            raise ValueError("; ".join(faults) + ".")
        return self


def companions(formula: str) -> tuple[str, str]:
    if formula == "formula":
        return "composition", "chemical_system"
    return f"{formula}_composition", f"{formula}_system"
