"""What every analysis gives: values, the reasons for those it cannot give, and the fit to draw."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np


def assumption(what: str, option: str) -> str:
    """A note of something that neither the file nor the user said, and the option that says it."""
    return f"Assumed: {what} ({option})."


@dataclass(frozen=True)
class Trace:
    label: str
    """Empty for a further piece of a curve that the legend has."""
    x: np.ndarray
    y: np.ndarray
    style: Literal["signal", "points", "fit", "guide"] = "signal"


@dataclass(frozen=True)
class Panel:
    """One plot, as data. Axis labels carry their units."""

    x_label: str
    y_label: str
    curves: list[Trace] = field(default_factory=list)
    log_x: bool = False
    log_y: bool = False
    marks: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Labelled points."""
    band: tuple[float, float] | None = None
    """The stretch of x that the value comes from."""
    height_map: tuple[np.ndarray, float, float] | None = None
    """Heights in nm, then the map's width and length in the axes' unit."""


@dataclass
class Measurement:
    """Names end in their unit, and match the fields of the collection that they belong to."""

    values: dict[str, float] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)
    """One standard error, from the scatter of the signal."""
    withheld: dict[str, str] = field(default_factory=dict)
    """Values that the data cannot support, with the reason."""
    notes: list[str] = field(default_factory=list)
    """What had to be assumed, and what else bears on the values."""
    settings: dict[str, Any] = field(default_factory=dict)
    stated: dict[str, Any] = field(default_factory=dict)
    """What the file says of itself, such as its sample and its anode."""
    panels: list[Panel] = field(default_factory=list, repr=False)

    def give(self, name: str, value: float, error: float | None = None) -> None:
        self.values[name] = float(f"{value:.6g}")
        if error is not None and np.isfinite(error):
            self.errors[name] = float(f"{error:.2g}")

    def withhold(self, reason: str, *names: str) -> Measurement:
        self.withheld.update(dict.fromkeys(names, reason))
        return self

    def assume(self, what: str, option: str) -> None:
        self.notes.append(assumption(what, option))

    def __or__(self, other: Measurement) -> Measurement:
        return Measurement(
            self.values | other.values,
            self.errors | other.errors,
            self.withheld | other.withheld,
            self.notes + other.notes,
            self.settings | other.settings,
            self.stated | other.stated,
            self.panels + other.panels,
        )

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "panels"}

    def texts(self) -> dict[str, str]:
        """Each value with its error."""
        return {
            name: f"{value:.{5 if abs(value) >= 1e4 else 4}g}"
            + (f" ± {self.errors[name]:g}" if name in self.errors else "")
            for name, value in self.values.items()
        }

    def __str__(self) -> str:
        texts = self.texts() | {name: f"none: {reason}" for name, reason in self.withheld.items()}
        width = max(map(len, texts), default=0)
        lines = [f"{name:<{width}}  {text}" for name, text in texts.items()]
        if self.stated:
            stated = ", ".join(f"{name} = {value}" for name, value in self.stated.items())
            lines.append(f"The file states: {stated}.")
        return "\n".join([*lines, *self.notes])
