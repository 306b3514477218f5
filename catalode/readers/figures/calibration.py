"""A plot's axes, from what its user gives and what the figure itself shows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from catalode.errors import CatalodeError, unknown
from catalode.readers.figures.axes import SCALES, Axis, Scale, Tick
from catalode.readers.figures.panels import Panel
from catalode.readers.figures.picture import Picture
from catalode.readers.figures.rulers import Ruler, Side, is_level
from catalode.readers.figures.scales import fit_labels, infer_scale, scale_between
from catalode.readers.figures.vector import text
from catalode.readers.figures.vector.series import snapped

TickGiven = float | Sequence[float]
"""A value; a value and its place along the axis; or a value, and its place's x and y."""


@dataclass(frozen=True)
class AxisGiven:
    ticks: Sequence[TickGiven] | None = None
    """Two. Values without places are those of the first and the last label."""
    scale: Scale | None = None
    title: str | None = None
    side: Side | None = None

    @property
    def is_placed(self) -> bool:
        return self.ticks is not None and all(np.size(tick) > 1 for tick in self.ticks)


class Calibrated(NamedTuple):
    axis: Axis
    spread: float
    """The uncertainty of the ticks' places, in pixels."""
    notices: list[str]


def calibrate(
    picture: Picture, panel: Panel, panels: list[Panel], x: AxisGiven, y: AxisGiven
) -> tuple[Calibrated, Calibrated]:
    for name, given, sides in (("x", x, ("bottom", "top")), ("y", y, ("left", "right"))):
        if given.scale not in (None, *SCALES):
            raise unknown("scale", str(given.scale), SCALES)
        if given.side not in (None, *sides):
            raise unknown(f"side for the {name} axis", str(given.side), sides)
        if given.ticks is not None and (
            len(given.ticks) != 2 or {np.size(it) for it in given.ticks} not in ({1}, {2}, {3})
        ):
            raise CatalodeError(
                f"Give two ticks of the {name} axis, both with their places or both without."
            )
    if y.side is None and not y.is_placed and has_second_y(panel):
        raise CatalodeError(
            "The plot has a second y axis on the right. Choose one with --y-axis left or --y-axis "
            "right, and the series that belong to it with --keep."
        )
    axes = [AxisReader(picture, panel, panels, *it) for it in (("x", x), ("y", y))]
    found = [axis.calibrated() for axis in axes]
    if found[0] and found[1]:
        return found[0], found[1]
    wanted = [axis for axis, it in zip(axes, found, strict=True) if it is None]
    counts = " and ".join(f"{len(it.ruler.labels)} on the {it.name} axis" for it in wanted)
    options = " ".join(f"--{it.name} FIRST LAST" for it in wanted)
    raise CatalodeError(
        f"The ticks' labels cannot be read as text. There are {counts}. Give the values of the "
        f"first and the last, from the left and from the bottom: {options}"
    )


def has_second_y(panel: Panel) -> bool:
    left, right = (panel.rulers.get(side, Ruler()) for side in ("left", "right"))
    return bool(left.labels and right.ticked and right.is_even)


def _labelled_y(panel: Panel) -> Side:
    left, right = (panel.rulers.get(side, Ruler()) for side in ("left", "right"))
    return "right" if right.ticked and not left.labels else "left"


class AxisReader:
    def __init__(
        self, picture: Picture, panel: Panel, panels: list[Panel], name: str, given: AxisGiven
    ) -> None:
        side = given.side or ("bottom" if name == "x" else _labelled_y(panel))
        self.picture, self.name, self.given, self.side = picture, name, given, side
        self.edge, self.level = getattr(panel.box, side), is_level(side)
        owner = _labelled(panel, panels, side)
        self.notices = []
        if owner is not panel and not given.is_placed:
            self.notices.append(
                f"The {name} axis is taken to be that of panel {panels.index(owner) + 1}."
            )
        self.plot, self.ruler = owner.box, owner.rulers.get(side, Ruler())
        self.places = np.array([label.at for label in self.ruler.labels])
        self.glyphs = text.glyphs_around(picture.drawing, self.plot)
        self.grain = picture.grain(self.plot)
        self.spread = self.grain * (0.5 if self.ruler.ticked else 2)
        if len(self.places) and not picture.has_image(self.plot):
            edge = getattr(self.plot, side)
            self.places = snapped(picture.drawing, self.places, self.plot, self.level, edge)

    @property
    def title(self) -> str:
        """As the figure's text has it."""
        return text.axis_title(self.glyphs, self.ruler, self.plot, self.side)

    def calibrated(self) -> Calibrated | None:
        """None if it takes the user to read the labels."""
        given = self.given
        if given.is_placed:
            return self._placed()
        if len(self.places) < 2:
            ends = self.plot[::2] if self.level else self.plot[::-2]
            low, high = (round(it / self.picture.zoom, 1) for it in ends)
            raise CatalodeError(
                f"No labelled ticks were found on the {self.name} axis. Give two values with their "
                f"places, which --plot shows. For arbitrary units from one end of the axis to the "
                f"other, that is --{self.name} 0@{low:g} 1@{high:g}."
            )
        if not self.ruler.ticked:
            self.notices.append(
                f"The {self.name} axis shows no tick marks, so the middles of its labels were used."
            )
        if given.ticks is None:
            return self._read()
        ends = np.ravel(given.ticks).astype(float).tolist()
        ticks = self._ticks(ends, self.places[[0, -1]])
        Axis(*ticks, given.scale or "linear")
        scale = infer_scale(self.name, ends, self.ruler, given.scale, self.grain, self.picture.zoom)
        return self._result(ticks, scale, self.spread)

    def _read(self) -> Calibrated | None:
        values = text.tick_values(self.glyphs, self.ruler, self.plot, self.side)
        read = ~np.isnan(values)
        if read.sum() < max(2, 0.6 * len(values)):
            return None
        slack = max(3 * self.spread, 0.6 * self.picture.zoom, 0.002 * self.plot.size)
        fit = fit_labels(self.places[read], values[read], self.ruler, self.given.scale, slack)
        for odd in np.flatnonzero(read) if fit is None and read.sum() >= 6 else ():
            rest = read & (np.arange(len(read)) != odd)
            if fit := fit_labels(
                self.places[rest], values[rest], self.ruler, self.given.scale, slack
            ):
                self.notices.append(
                    f"The {self.name} axis's label {values[odd]:g} is out of step, and was "
                    "passed over."
                )
                read = rest
                break
        if fit is None:
            labels = ", ".join(f"{value:g}" for value in values[read])
            raise CatalodeError(
                f"The labels of the {self.name} axis ({labels}) do not settle its scale. If they "
                f"are right, give --{self.name}-scale. If the axis is broken or they are misread, "
                f"give two ticks with their places, as in --{self.name} 0@120 100@860."
            )
        scale, ends, scatter = fit
        spread = scatter if self.ruler.ticked else self.spread
        return self._result(self._ticks(values[read][[0, -1]].tolist(), ends), scale, spread)

    def _placed(self) -> Calibrated:
        given = np.array(self.given.ticks, dtype=float)
        values, places = given[:, 0].tolist(), given[:, 1:] * self.picture.zoom
        if places.shape[1] == 2:
            first, last = (
                Tick(value, *at) for value, at in zip(values, places.tolist(), strict=True)
            )
        else:
            first, last = self._ticks(values, places[:, 0])
        Axis(first, last)
        along = places[:, 0 if self.level else -1]
        scale = self.given.scale or scale_between(
            self.name, along, values[0], values[1], self.ruler
        )
        return self._result((first, last), scale, self.grain)

    def _ticks(self, values: Sequence[float], places: np.ndarray) -> tuple[Tick, Tick]:
        first, last = (
            Tick(value, at, self.edge) if self.level else Tick(value, self.edge, at)
            for value, at in zip(values, places.tolist(), strict=True)
        )
        return first, last

    def _result(self, ticks: tuple[Tick, Tick], scale: Scale, spread: float) -> Calibrated:
        title, notices = self.given.title, self.notices
        if title is None:
            title = self.title
            if not title or text.UNKNOWN in title:
                state = "is partly drawn as shapes" if title else "was not read"
                notices.append(
                    f"The {self.name} axis's title {state}. "
                    f"Give it, with its unit, as --{self.name}-title."
                )
        return Calibrated(Axis(*ticks, scale, title), spread, notices)


def _labelled(panel: Panel, panels: list[Panel], side: Side) -> Panel:
    """The panel itself or, where it shares an axis, the nearest one in line that has the labels.

    It shares one only if it has the same ticks, and no room for labels of its own.
    """
    along, own = int(not is_level(side)), panel.rulers.get(side)
    if own is None or own.labels:
        return panel
    marks = np.array([mark.at for mark in own.marks] + list(panel.box[along::2]))
    length = panel.box[3 - along] - panel.box[1 - along]

    def distance(other: Panel) -> float:
        return abs(other.box[1 - along] - panel.box[1 - along])

    in_line = [it for it in panels if abs(np.subtract(it.box, panel.box)[along::2]).max() < 3]
    for count, other in enumerate(sorted(in_line, key=distance)):
        places = [label.at for label in other.rulers[side].labels]
        if places and distance(other) < 1.2 * count * length:
            return other if abs(marks[:, None] - places).min(axis=0).max() < 2 else panel
    return panel
