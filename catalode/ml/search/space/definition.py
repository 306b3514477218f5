"""A space: the candidates to consider, the conditions that they share, and what makes one good."""

import math
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import polars as pl
from pydantic import Discriminator, Field, FiniteFloat, Tag, field_validator, model_validator

from catalode.ml.search.space.dimensions import (
    Choices,
    Dimension,
    Span,
    Value,
    product_at,
    product_decode,
    product_nudge,
)
from catalode.ml.search.space.mixtures import MOST_STATES, Mixture, Sublattices
from catalode.ml.search.space.objective import Objective
from catalode.schema.base import Definition, Name
from catalode.science.elements import INDEX

_MOST_SWEPT, _MOST_RANKINGS = 10_000, 1_000


def _kind(given: Any) -> str | None:
    if isinstance(given, Dimension):
        return type(given).__name__.lower()
    if not isinstance(given, dict):
        return "choices" if isinstance(given, list) else None
    if {"elements", "amounts", "fields"} & set(given):
        return "mixture"
    return "sublattices" if "sites" in given else "choices" if "values" in given else "span"


Varied = Annotated[
    Annotated[Choices, Tag("choices")]
    | Annotated[Span, Tag("span")]
    | Annotated[Mixture, Tag("mixture")]
    | Annotated[Sublattices, Tag("sublattices")],
    Discriminator(
        _kind,
        custom_error_type="dimension",
        custom_error_message="give a list, a range or a mixture. One value goes under [fixed].",
    ),
]


class Space(Definition):
    description: str = ""
    exclude: list[str] = []
    """Elements that no candidate may hold."""
    passive: list[Name] = []
    """Fields that follow from the recipe, such as a surface area, and so are never searched."""
    blank: list[Name] = []
    """Fields that the model reads, and that are left unknown on purpose."""
    constraints: list[str] = []
    per: Name | None = None
    """A varied field whose every value gets a ranking of its own."""
    vary: dict[Name, Varied] = Field(min_length=1)
    fixed: dict[Name, Value] = {}
    sweep: dict[Name, Varied] = {}
    """Conditions at all of which each candidate is predicted, for an objective to aggregate."""
    columns: dict[Name, str] = {}
    """Further columns of the result, in SQL. Constraints and objectives can name them."""
    objectives: list[Objective] = Field([], alias="objective")
    elements: dict[Name, dict[str, FiniteFloat]] = {}
    """The user's own columns of the element table, such as prices."""

    @classmethod
    def load(cls, given: "SpaceLike") -> "Space":
        if isinstance(given, Space):
            return given
        return (
            cls.from_dict(given, "The space") if isinstance(given, dict) else cls.from_file(given)
        )

    @property
    def varied(self) -> list[str]:
        return [column for name, each in self.vary.items() for column in each.columns(name)]

    @property
    def swept(self) -> list[str]:
        return [column for name, each in self.sweep.items() for column in each.columns(name)]

    @property
    def named(self) -> list[str]:
        """Every field that the space speaks of."""
        return [*self.varied, *self.fixed, *self.swept, *self.passive, *self.blank]

    @property
    def all_sql(self) -> str:
        objectives = (objective.sql for objective in self.objectives)
        return "\n".join([*self.columns.values(), *self.constraints, *objectives])

    @property
    def mixtures(self) -> list[tuple[str, Mixture]]:
        """Every mixture, with the name under which it or its formula stands."""
        return _mixtures(self.vary)

    @property
    def size(self) -> int | None:
        """How many candidates there are before constraints. With a range, there is no telling."""
        return math.prod(each.size or 0 for each in self.vary.values()) or None

    @property
    def width(self) -> int:
        return sum(each.width for each in self.vary.values())

    def at(self, index: np.ndarray) -> pl.DataFrame:
        """The varied fields of the candidates with these numbers."""
        return product_at(dict(self.vary), index)

    def decode(self, unit: np.ndarray) -> pl.DataFrame:
        """The varied fields for each point of the unit cube. A null marks an impossible point."""
        return product_decode(dict(self.vary), unit)

    def nudge(self, unit: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """For each point of the unit cube, that of a candidate one random move away."""
        return product_nudge(dict(self.vary), unit, random)

    def sweep_points(self) -> pl.DataFrame:
        return product_at(dict(self.sweep), np.arange(self._sweep_size))

    def parts(self) -> list["Space"]:
        """A space for each value of `per`."""
        if not self.per:
            return [self]
        dimension = self.vary[self.per]
        values = dimension.at(self.per, np.arange(dimension.size or 0)).to_series()
        narrowed = ({**self.vary, self.per: Choices(values=[value])} for value in values)
        return [self.model_copy(update={"vary": vary, "per": None}) for vary in narrowed]

    @property
    def _sweep_size(self) -> int:
        return math.prod(each.size or 0 for each in self.sweep.values())

    @model_validator(mode="before")
    @classmethod
    def _without_excluded(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("exclude"), list) and "vary" in given:
            return given | {"vary": _without(given["vary"], given["exclude"])}
        return given

    @field_validator("objectives", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        return [given] if isinstance(given, dict | Objective) else given

    @model_validator(mode="after")
    def _countable(self) -> Self:
        """This comes before anything asks for a size."""
        mixtures = [*self.mixtures, *_mixtures(self.sweep)]
        if sum(it.states for _, it in mixtures) > 2 * MOST_STATES:
            raise ValueError("these mixtures together are too fine. Take coarser steps.")
        for name in (name for name, it in mixtures if not it.size):
            raise ValueError(f"no composition of {name} meets its limits and adds up to the total.")
        return self

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        results = [*self.columns, *(each.name for each in self.objectives if each.name)]
        if twice := [name for name, n in Counter([*self.named, *results]).items() if n > 1]:
            raise ValueError(f'"{twice[0]}" is set in two places.')
        if not 0 < self._sweep_size <= _MOST_SWEPT:
            raise ValueError(f"a sweep is a list or a grid, of at most {_MOST_SWEPT:,} points.")
        ranked = self.vary.get(self.per or "")
        if self.per and not (isinstance(ranked, Choices | Span) and ranked.size):
            raise ValueError("per must name a list or a grid under [vary].")
        if ranked and (ranked.size or 0) > _MOST_RANKINGS:
            raise ValueError(
                f"the field that per names can have {_MOST_RANKINGS:,} values at most."
            )
        return self

    @model_validator(mode="after")
    def _real_elements(self) -> Self:
        named = [
            *(symbol for _, mixture in self.mixtures for symbol in mixture.elements),
            *self.exclude,
            *(symbol for column in self.elements.values() for symbol in column),
        ]
        if strangers := [symbol for symbol in named if symbol not in INDEX]:
            raise ValueError(f'"{strangers[0]}" is not the symbol of an element.')
        return self


SpaceLike = Space | dict[str, Any] | str | Path


def _mixtures(dimensions: dict[str, Varied]) -> list[tuple[str, Mixture]]:
    return [
        (name, part)
        for name, each in dimensions.items()
        for part in (each.sites.values() if isinstance(each, Sublattices) else [each])
        if isinstance(part, Mixture)
    ]


def _without(table: Any, excluded: list[Any]) -> Any:
    """A table of TOML, with these elements struck from every list and set of limits in it."""
    if isinstance(table, list):
        return [value for value in table if value not in excluded]
    if not isinstance(table, dict):
        return table
    return {
        key: _without(value, excluded)
        for key, value in table.items()
        if isinstance(value, dict) or key not in excluded
    }
