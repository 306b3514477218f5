"""The scale on which a target is fitted, and on which the members of a blend add up."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from catalode.errors import CatalodeError
from catalode.ml.recipe import Recipe
from catalode.schema.units.parse import parse_unit
from catalode.snapshot.task import Variable

# The logistic link reaches this far past each bound, so that a value on the bound stays finite.
_MARGIN = 0.02
_SKEWED = 1.0
# As a share of the span of all readings.
_READING_ERROR = 0.02
# A fitted logarithm may not pass this multiple of the largest training value.
_HEADROOM = 4


@dataclass(frozen=True)
class Link:
    kind: str = "identity"
    """`identity`, `sqrt`, `log` or `logit`."""
    low: float = -np.inf
    high: float = np.inf
    shift: float = 0.0
    ceiling: float = np.inf

    @classmethod
    def choose(cls, y: np.ndarray, target: Variable, recipe: Recipe) -> Self:
        """The link that `recipe` names. For a blend that names none, the one that suits `y`."""
        link, (low, high) = cls._shaped(y, target, recipe), limits(y, target)
        # Values that come down to zero and never pass it, as a yield's do, are held above it.
        if recipe.name == "blend" and 0 <= y.min() < _READING_ERROR * np.ptp(y):
            low = max(low, 0.0)
        return replace(link, low=max(link.low, low), high=min(link.high, high))

    def held_to(self, low: float, high: float) -> Self:
        """The same link, giving no value beyond these. A logistic one has limits of its own."""
        if self.kind == "logit":
            return self
        return replace(self, low=max(self.low, low), high=min(self.high, high))

    def reaching(self, y: np.ndarray) -> Self:
        """The same link, with room for predictions well above these further values."""
        return replace(self, ceiling=max(self.ceiling, 2 * float(y.max())))

    @classmethod
    def _shaped(cls, y: np.ndarray, target: Variable, recipe: Recipe) -> Self:
        low, high = target.range or (-np.inf, np.inf)
        if recipe.bounds:
            return cls("logit", *recipe.bounds)
        if recipe.log_target:
            if y.min() < 0 or y.max() == 0:
                raise CatalodeError(
                    f"{target.name} goes down to {y.min():g}, so it has no logarithm. "
                    "Remove log_target from the task's model, or leave those rows out."
                )
            shift = 0 if y.min() > 0 else float(np.quantile(y[y > 0], 0.05))
            return cls("log", max(low, 0), high, shift, _HEADROOM * float(y.max()))
        plain = cls("identity", low, high)
        if recipe.name != "blend" or np.ptp(y) == 0:
            return plain
        if recipe.bounds is None and (bounds := _bounds(y, low, high)):
            return cls("logit", *bounds)
        if recipe.log_target is None and y.min() >= 0 and _skew(y) > _SKEWED:
            shift, ceiling = float(np.median(y[y > 0])) / 10, _HEADROOM * float(y.max())
            options = cls("sqrt", max(low, 0), high), cls("log", max(low, 0), high, shift, ceiling)
            return min(options, key=lambda link: abs(_skew(link.forward(y))))
        return plain

    def forward(self, y: np.ndarray) -> np.ndarray:
        if self.kind == "identity":
            return y
        y = np.clip(y, self.low, self.high)
        if self.kind == "logit":
            share = (y - self.low) / (self.high - self.low)
            return np.log((share + _MARGIN) / (1 + _MARGIN - share))
        return np.sqrt(y) if self.kind == "sqrt" else np.log(np.maximum(y + self.shift, 1e-300))

    def inverse(self, z: np.ndarray) -> np.ndarray:
        """The prediction that `z` stands for."""
        return np.minimum(self.bound(z), self.ceiling)

    def bound(self, z: np.ndarray) -> np.ndarray:
        """The end of an interval that `z` stands for, which only the target's range limits."""
        if self.kind == "logit":
            share = 0.5 + (0.5 + _MARGIN) * np.tanh(z / 2)
            z = self.low + (self.high - self.low) * share
        elif self.kind == "log":
            z = np.exp(np.minimum(z, 700)) - self.shift
        elif self.kind == "sqrt":
            z = np.maximum(z, 0) ** 2
        return np.clip(z, self.low, self.high)

    def __str__(self) -> str:
        return {
            "identity": "as it is",
            "sqrt": "as its square root",
            "log": "as its logarithm",
            "logit": f"through a logistic link from {self.low:g} to {self.high:g}",
        }[self.kind]


def limits(y: np.ndarray, target: Variable) -> tuple[float, float]:
    """What no prediction may pass: the field's range, and for a share, nothing and the whole.

    A percentage is a share unless `y` leaves 0-100 by more than a reading's error, as a change or
    a relative activity may.
    """
    low, high = target.range or (-np.inf, np.inf)
    unit = parse_unit(target.unit) if target.unit else None
    terms = [(term.symbol, term.power) for term in unit.terms] if unit else []
    whole = 100.0 if terms == [("%", 1)] else 1.0 if terms == [("fraction", 1)] else 0
    if whole and max(-y.min(), y.max() - whole) <= _READING_ERROR * np.ptp(y):
        return max(low, 0.0), min(high, whole)
    return low, high


def _bounds(y: np.ndarray, low: float, high: float) -> tuple[float, float] | None:
    """The limits that the values press against: the field's own, or those of a percentage."""
    if np.isfinite(high - low):
        return (low, high) if np.ptp(y) > 0.8 * (high - low) else None
    for top in (1.0, 100.0):
        fits = y.min() >= max(low, 0) and y.max() <= top <= high and np.ptp(y) > 0.8 * top
        if fits and (y >= 0.97 * top).sum() >= max(10, 0.02 * len(y)):
            return 0.0, top
    return None


def _skew(values: np.ndarray) -> float:
    return float((((values - values.mean()) / values.std()) ** 3).mean())
