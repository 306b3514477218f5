"""Compositions that a space can vary: a mixture, or a mixture on each of several sublattices."""

import math
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
import polars as pl
from pydantic import Field, FiniteFloat, field_validator, model_validator

from catalode.ml.search.space.dimensions import Dimension, product_at, product_decode, product_nudge
from catalode.ml.search.space.lattice import Lattice

_MOST_STEPS, _MOST_COMPONENTS, MOST_STATES = 10_000, 120, 5_000_000

Amount = Annotated[FiniteFloat, Field(ge=0)]
Limits = tuple[Amount, Amount]


class Mixture(Dimension):
    """Components in multiples of `step`. The name of their list says how they are written."""

    elements: list[str] = []
    """As a formula: `Fe0.4Mn0.6`."""
    amounts: list[str] = []
    """As a field of amounts: `Mo=0.7, Rb=1`."""
    fields: list[str] = []
    """As one number field each."""
    step: FiniteFloat = Field(gt=0)
    total: Limits = (1, 1)
    each: Limits | None = None
    """The limits of every component that has none in `limits`."""
    limits: dict[str, Limits] = {}
    min_elements: int = Field(1, ge=0)
    max_elements: int | None = Field(None, ge=1)

    @property
    def components(self) -> list[str]:
        return self.elements or sorted(self.amounts) or self.fields

    @cached_property
    def lattice(self) -> Lattice:
        total = self._in_steps(self.total)
        limits = (
            self.limits.get(name, self.each or (0, self.total[1])) for name in self.components
        )
        present = (self.min_elements, min(self.max_elements or total[1], len(self.components)))
        return Lattice(tuple(map(self._in_steps, limits)), total, present)

    @property
    def size(self) -> int:
        return self.lattice.size

    @property
    def width(self) -> int:
        return self.lattice.width

    @property
    def states(self) -> int:
        """What counting its compositions costs, in time and in memory."""
        return len(self.lattice.limits) * self.lattice.total[1] * self.lattice.present[1]

    def columns(self, name: str) -> list[str]:
        return self.fields or [name]

    def at(self, name: str, index: np.ndarray) -> pl.DataFrame:
        distinct, place = np.unique(index, return_inverse=True)
        return self._written(name, self.lattice.at(distinct))[place]

    def decode(self, name: str, unit: np.ndarray) -> pl.DataFrame:
        points, valid = self.lattice.decode(unit)
        return self._written(name, points).select(pl.when(pl.Series(valid)).then(pl.all()))

    def nudge(self, unit: np.ndarray, random: np.random.Generator) -> np.ndarray:
        points, valid = self.lattice.decode(unit)
        moved = self.lattice.encode(self.lattice.nudge(points, random))
        return np.where(valid[:, None], moved, unit)

    def _written(self, name: str, points: np.ndarray) -> pl.DataFrame:
        if self.fields:
            return pl.DataFrame(np.round(points * self.step, 12), self.fields, orient="row")
        terms = []
        for component, steps in zip(self.components, points.T, strict=True):
            distinct, place = np.unique(steps, return_inverse=True)
            terms.append(pl.Series(component, [self._term(component, n) for n in distinct])[place])
        separator = ", " if self.amounts else ""
        text = pl.concat_str(pl.all().cast(pl.String), separator=separator, ignore_nulls=True)
        return pl.DataFrame(terms).select(text.alias(name))

    def _term(self, component: str, steps: int) -> str | None:
        if not steps:
            return None
        amount = np.format_float_positional(steps * self.step, precision=12, trim="-")
        if self.amounts:
            return f"{component}={amount}"
        return component if amount == "1" else component + amount

    def _in_steps(self, limits: Limits) -> tuple[int, int]:
        low, high = (min(limit / self.step, _MOST_STEPS + 1) for limit in limits)
        return math.ceil(low - 1e-6), math.floor(high + 1e-6)

    @field_validator("total", mode="before")
    @classmethod
    def _exact_total(cls, given: Any) -> Any:
        return given if isinstance(given, list | tuple) else (given, given)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = self.components
        if sum(map(bool, (self.elements, self.amounts, self.fields))) != 1:
            raise ValueError("give one list of elements, amounts or fields, not all excluded.")
        if len(set(names)) < len(names):
            raise ValueError("a component stands twice.")
        if any(mark in name for name in self.amounts for mark in "=,"):
            raise ValueError('the name of an amount can hold neither "=" nor ",".')
        if strangers := [name for name in self.limits if name not in names]:
            raise ValueError(f'limits names "{strangers[0]}", which is not a component.')
        if self.min_elements == 0 and self.total[0] == 0 and self.elements:
            raise ValueError("a formula needs at least one element.")
        return self

    @model_validator(mode="after")
    def _countable(self) -> Self:
        lattice = self.lattice
        if len(lattice.limits) > _MOST_COMPONENTS:
            raise ValueError(f"a mixture has at most {_MOST_COMPONENTS} components.")
        if lattice.total[1] > _MOST_STEPS or self.states > MOST_STATES:
            raise ValueError("the step is too fine. Take a coarser one, or lower max_elements.")
        if any(low > high for low, high in (lattice.total, *lattice.limits)):
            raise ValueError(
                f"total and each [lowest, highest] must hold a multiple of {self.step}."
            )
        return self


class Sublattices(Dimension):
    """A formula made of one mixture for each site, such as the A and B of an AB2 alloy."""

    sites: dict[str, Mixture] = Field(min_length=1)

    @property
    def size(self) -> int:
        return math.prod(site.size for site in self.sites.values())

    @property
    def width(self) -> int:
        return sum(site.width for site in self.sites.values())

    def at(self, name: str, index: np.ndarray) -> pl.DataFrame:
        return self._joined(name, product_at(dict(self.sites), index))

    def decode(self, name: str, unit: np.ndarray) -> pl.DataFrame:
        return self._joined(name, product_decode(dict(self.sites), unit))

    def nudge(self, unit: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return product_nudge(dict(self.sites), unit, random)

    def _joined(self, name: str, sites: pl.DataFrame) -> pl.DataFrame:
        return sites.select(pl.concat_str(pl.all()).alias(name))

    @model_validator(mode="after")
    def _hold_elements(self) -> Self:
        if not all(site.elements for site in self.sites.values()):
            raise ValueError("every site needs a list of elements.")
        return self
