"""A space from a form: one choice for each of a model's inputs, and an aim."""

from __future__ import annotations

import math
from typing import Any, Literal

from pydantic import FiniteFloat

from catalode.errors import CatalodeError
from catalode.ml.inputs import Input, Inputs
from catalode.ml.search.space.definition import Space
from catalode.schema.base import Definition

_VARIED_AT_FIRST, _LISTED_AT_FIRST, _STEPS_AT_FIRST = 3, 6, 10
MOST_LISTED = 200_000
"""Predictions. Past this, a genetic search finds the best candidates sooner than trying all."""


class Site(Definition):
    """Elements that share a site and fill `total` of it, or ingredients that add up to it."""

    components: list[str] = []
    least: FiniteFloat | None = None
    """A lower sum that will also do."""
    total: FiniteFloat | None = 1
    step: FiniteFloat | None = 0.1
    most: int | None = 3


class Choice(Definition):
    """Only the settings of `how` count. The others are kept for when the user turns back."""

    how: Literal["fixed", "range", "list", "mixture"] = "fixed"
    value: str | None = ""
    """An empty one leaves the input unknown."""
    low: FiniteFloat | None = None
    high: FiniteFloat | None = None
    step: FiniteFloat | None = None
    values: list[str] = []
    sites: list[Site] = []


class SpaceForm(Definition):
    inputs: dict[str, Choice]
    aim: Literal["highest", "lowest", "between"] = "highest"
    low: FiniteFloat | None = None
    high: FiniteFloat | None = None

    @classmethod
    def to_start_from(cls, inputs: Inputs) -> SpaceForm:
        """A few parts of the recipe vary as they did in training, around a typical row."""
        varying = [it for it in inputs.fields if len(it.known) > 1 or len(set(it.span or ())) > 1]
        varying.sort(
            key=lambda it: (
                it.field.role != "recipe",
                it.name in inputs.incidental,
                it.typical is None,
            )
        )
        # Free text, such as a surface's label, seldom goes with every value of another input.
        alone = varying and varying[0].field.type == "text"
        varied = [it.name for it in varying[: 1 if alone else _VARIED_AT_FIRST]]
        return cls(inputs={it.name: _first(it, it.name in varied) for it in inputs.fields})

    def space(self, inputs: Inputs) -> Space:
        content: dict[str, Any] = {"vary": {}, "fixed": {}, "blank": []}
        for it in inputs.fields:
            choice = self.inputs.get(it.name, Choice())
            if choice.how != "fixed":
                content["vary"][it.name] = _dimension(it, choice)
            elif choice.value and choice.value.strip():
                content["fixed"][it.name] = _value(it, choice.value)
            else:
                content["blank"].append(it.name)
        if not content["vary"]:
            raise CatalodeError("Let at least one input vary: give it a range or a list.")
        return Space.load(content | {"objective": self._objective()})

    def _objective(self) -> dict[str, Any]:
        if self.aim != "between":
            return {"maximise" if self.aim == "highest" else "minimise": "prediction"}
        if self.low is None or self.high is None or self.low >= self.high:
            raise CatalodeError("Give the lowest and then the highest value that you want.")
        return {"window": [self.low, self.high]}


def ways_to_choose(it: Input) -> list[str]:
    """The values of `Choice.how` that suit this input."""
    return ["fixed", *["range"] * it.field.numeric, "list", *["mixture"] * it.is_mixture]


def strategy_for(space: Space) -> str:
    points = space.sweep_points().height if space.sweep else 1
    return "exhaustive" if space.size and space.size * points <= MOST_LISTED else "genetic"


def _first(it: Input, varied: bool) -> Choice:
    settings: dict[str, Any] = {"value": it.text, "values": [it.text] if it.text else []}
    how = "list"
    if it.field.numeric:
        how, (low, high) = "range", it.bulk or it.field.plausible or (0, 0)
        if 0 < high - low < math.inf:
            step = _round_step(
                (high - low) / _STEPS_AT_FIRST, it.whole or it.field.type == "integer"
            )
            ends = math.ceil(low / step - 1e-9) * step, math.floor(high / step + 1e-9) * step
            low, high = (float(f"{end:.12g}") for end in ends)
            settings |= {"low": low, "high": high, "step": step}
    elif it.is_mixture:
        how, settings["sites"] = "mixture", [_first_site(it)]
    else:
        settings["values"] = it.known[:_LISTED_AT_FIRST]
    return Choice.from_dict(settings | {"how": how if varied else "fixed"})


def _first_site(it: Input) -> Site:
    settings = {"components": it.known[:_LISTED_AT_FIRST], "most": min(max(it.components, 2), 4)}
    if it.bulk and it.bulk[1] > 0:
        step = _round_step(it.bulk[1] / _STEPS_AT_FIRST / 1.01, whole=False)
        least, total = (float(f"{round(end / step) * step:.12g}") for end in it.bulk)
        settings |= {"step": step, "total": total, "least": least if least < total else None}
    return Site.from_dict(settings)


def _round_step(least: float, whole: bool) -> float:
    """1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    step = next(float(f"{n * power:.1g}") for n in (1, 2, 5, 10) if n * power >= least * 0.999)
    return max(step, 1) if whole else step


def _dimension(it: Input, choice: Choice) -> Any:
    if choice.how == "list":
        if not choice.values:
            raise CatalodeError(f"List at least one value of {it.name}.")
        return list(dict.fromkeys(_value(it, text) for text in choice.values))
    if choice.how == "range":
        if choice.low is None or choice.high is None:
            raise CatalodeError(f"Give both ends of the range of {it.name}.")
        return {"from": choice.low, "to": choice.high, "step": choice.step}
    sites = [_mixture(it, site) for site in choice.sites if site.components]
    if not sites:
        raise CatalodeError(f"Choose what {it.name} is to be made of.")
    return sites[0] if len(sites) == 1 else {"sites": dict(zip("ABCDEFGH", sites, strict=False))}


def _mixture(it: Input, site: Site) -> dict[str, Any]:
    if site.total is None or site.step is None:
        raise CatalodeError(f"Give the total and the step of {it.name}.")
    return {
        "amounts" if it.field.type == "amounts" else "elements": site.components,
        "total": site.total if site.least is None else [site.least, site.total],
        "step": site.step,
        "max_elements": site.most,
    }


def _value(it: Input, text: str) -> float | str:
    if not it.field.numeric:
        return text.strip()
    try:
        number = float(text)
    except ValueError:
        unit = f" in {it.field.unit}" if it.field.unit else ""
        raise CatalodeError(
            f'{it.name} takes a plain number{unit}, such as 2.5, not "{text}".'
        ) from None
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
