"""What a space can vary, one field at a time: a list of values, a grid or a range."""

import math
from typing import Any, Self

import numpy as np
import polars as pl
from pydantic import Field, FiniteFloat, model_validator

from catalode.ml.search.space.lattice import whole_numbers
from catalode.schema.base import Definition

_MOST = 1e9
_FINEST = 500

Value = bool | int | FiniteFloat | str


class Dimension(Definition):
    """Exhaustive search addresses its values by number. The other strategies use the unit cube."""

    @property
    def size(self) -> int | None:
        """How many values there are. A range has no such number."""
        raise NotImplementedError

    @property
    def width(self) -> int:
        """How many coordinates of the unit cube it takes."""
        return 1

    def columns(self, name: str) -> list[str]:
        """The fields that it sets, when it stands under this name."""
        return [name]

    def at(self, name: str, index: np.ndarray) -> pl.DataFrame:
        raise NotImplementedError

    def decode(self, name: str, unit: np.ndarray) -> pl.DataFrame:
        """A value for each row of `unit`, or null where the limits allow none."""
        return self.at(name, whole_numbers(unit[:, 0], 0, (self.size or 1) - 1))

    def nudge(self, unit: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Each row of `unit` after one random move. Here, to any value."""
        return random.random(unit.shape)


class Choices(Dimension):
    """`cocatalyst = ["Pt", "Au"]`"""

    values: list[Value] = Field(min_length=1)

    @property
    def size(self) -> int:
        return len(self.values)

    def at(self, name: str, index: np.ndarray) -> pl.DataFrame:
        return pl.Series(name, self.values, strict=False).gather(index).to_frame()

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, given: Any) -> Any:
        return {"values": given} if isinstance(given, list) else given

    @model_validator(mode="after")
    def _alike_and_distinct(self) -> Self:
        if len({isinstance(value, str) for value in self.values}) > 1:
            raise ValueError("give all numbers or all text.")
        if len(set(self.values)) < len(self.values):
            raise ValueError("a value stands twice.")
        return self


class Span(Dimension):
    """`{ from = 1, to = 5 }` is a range. With `step` or `count` it is a grid."""

    start: FiniteFloat = Field(alias="from")
    to: FiniteFloat
    step: FiniteFloat | None = Field(None, gt=0)
    count: int | None = Field(None, ge=2)
    log: bool = False
    """Whether values are evenly spaced in their logarithm."""

    @property
    def size(self) -> int | None:
        if self.step:
            return math.floor((self.to - self.start) / self.step + 1e-9) + 1
        return self.count

    def at(self, name: str, index: np.ndarray) -> pl.DataFrame:
        if self.step:
            values = pl.Series(name, self.start + index * self.step)
            return values.round(max(12 - self._magnitude, 0)).to_frame()
        return self._along(name, index / ((self.count or 2) - 1))

    def decode(self, name: str, unit: np.ndarray) -> pl.DataFrame:
        return super().decode(name, unit) if self.size else self._along(name, unit[:, 0])

    def nudge(self, unit: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """By a stride of any size, from one step of a grid to the whole span."""
        strides = (1 / min(self.size or _FINEST, _FINEST)) ** random.random(unit.shape)
        return np.clip(unit + strides * random.choice([-1, 1], unit.shape), 0, 1)

    def _along(self, name: str, share: np.ndarray) -> pl.DataFrame:
        """Values this far along, with no more digits than a lab could set."""
        if self.log:
            values = pl.Series(name, self.start * (self.to / self.start) ** share)
        else:
            values = pl.Series(name, self.start + (self.to - self.start) * share)
        narrowness = self._magnitude - math.floor(math.log10(self.to - self.start))
        digits = 3 + narrowness + len(str(self.count or 1))
        return values.round_sig_figs(digits).clip(self.start, self.to).to_frame()

    @property
    def _magnitude(self) -> int:
        return math.floor(math.log10(max(abs(self.start), abs(self.to))))

    @model_validator(mode="before")
    @classmethod
    def _has_ends(cls, given: Any) -> Any:
        if isinstance(given, dict) and not {"from", "to"} <= set(given):
            raise ValueError("write a range or a grid as { from = 1, to = 10, step = 1 }.")
        return given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.start >= self.to:
            raise ValueError('"from" must be less than "to".')
        if self.step and (self.count or self.log):
            raise ValueError("step goes with neither count nor log.")
        if (self.count or 0) > _MOST or (self.step and (self.to - self.start) / self.step > _MOST):
            raise ValueError("this grid is too fine. Without step and count, it is a range.")
        if self.log and self.start <= 0:
            raise ValueError("a log scale must start above zero.")
        return self


def product_at(dimensions: dict[str, Dimension], index: np.ndarray) -> pl.DataFrame:
    """The combinations with these numbers. The last dimension changes fastest."""
    digits = np.unravel_index(index, [each.size or 0 for each in dimensions.values()])
    pairs = zip(dimensions.items(), digits, strict=True)
    return pl.concat((each.at(name, digit) for (name, each), digit in pairs), how="horizontal")


def product_decode(dimensions: dict[str, Dimension], unit: np.ndarray) -> pl.DataFrame:
    ends = np.cumsum([each.width for each in dimensions.values()])
    pairs = zip(dimensions.items(), np.split(unit, ends[:-1], axis=1), strict=True)
    return pl.concat((each.decode(name, part) for (name, each), part in pairs), how="horizontal")


def product_nudge(
    dimensions: dict[str, Dimension], unit: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Each row with one of its dimensions moved. One with more coordinates moves more often."""
    widths = np.array([each.width for each in dimensions.values()])
    chosen = random.choice(len(widths), len(unit), p=widths / widths.sum())
    parts = np.split(unit.copy(), widths.cumsum()[:-1], axis=1)
    for number, (each, part) in enumerate(zip(dimensions.values(), parts, strict=True)):
        part[chosen == number] = each.nudge(part[chosen == number], random)
    return np.hstack(parts)
