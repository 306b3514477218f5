"""An axis whose two ticks a person is still placing and naming."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from catalode.errors import CatalodeError
from catalode.readers.figures.axes import Scale, between, spans
from catalode.readers.figures.calibration import AxisGiven, AxisReader
from catalode.readers.figures.digitise import Scene
from catalode.readers.figures.panels import Panel
from catalode.readers.figures.rulers import Side
from catalode.readers.figures.vector.text import UNKNOWN

Place = tuple[float, float]
"""In an image's pixels or a page's points."""


@dataclass(frozen=True)
class AxisDraft:
    scene: Scene = field(repr=False)
    panel: Panel = field(repr=False)
    name: str
    """x or y."""
    side: Side | None = None
    places: tuple[Place | None, ...] = (None, None)
    values: tuple[float | None, ...] = (None, None)
    title: str = ""
    chosen_scale: Scale | None = None
    moved: bool = False
    """Whether the ticks are no longer those that were found."""
    typed: bool = False
    """Whether the values are no longer those that were read."""
    notices: tuple[str, ...] = ()
    """On how the ticks were found."""

    @classmethod
    def found(cls, scene: Scene, panel: Panel, name: str, side: Side | None = None) -> AxisDraft:
        """With its first and last labelled tick, and what the figure's text says of them."""
        draft = cls(scene, panel, name, side)
        reader = draft._reader(AxisGiven(title="", side=side))
        read = None
        with suppress(CatalodeError):
            read = reader.calibrated()
        title = "" if UNKNOWN in reader.title else reader.title
        draft = replace(draft, title=title, notices=tuple(reader.notices))
        if read:
            ticks = (read.axis.first, read.axis.last)
            places = tuple(draft._place(it.x, it.y) for it in ticks)
            return replace(draft, places=places, values=tuple(it.value for it in ticks))
        labels = draft._labels
        return replace(draft, places=(labels[0], labels[-1])) if labels else draft

    def with_place(self, tick: int, place: Place) -> AxisDraft:
        places = (place, self.places[1]) if tick == 0 else (self.places[0], place)
        shown = self.chosen_scale or self.scale
        return replace(self, places=places, moved=True, chosen_scale=shown, notices=())

    def with_value(self, tick: int, value: float | None) -> AxisDraft:
        values = (value, self.values[1]) if tick == 0 else (self.values[0], value)
        return replace(self, values=values, typed=True)

    def with_title(self, title: str) -> AxisDraft:
        return replace(self, title=title.strip())

    def with_scale(self, scale: Scale | None) -> AxisDraft:
        return replace(self, chosen_scale=scale)

    @cached_property
    def scale(self) -> Scale | None:
        """The chosen one, or else the one that the labels show. None if they leave it open."""
        if self.chosen_scale or not self._is_filled:
            return self.chosen_scale
        return self._shown_scale(self.given())

    @cached_property
    def lacks(self) -> str | None:
        """What has to be done next, as a sentence."""
        if None in self.places:
            return f"Click two ticks on the {self.name} axis, far apart."
        if not self._is_filled:
            return f"Type the values of the two ticks on the {self.name} axis."
        if self.values[0] == self.values[1] or np.ptp(self._along(self.places)) == 0:
            return f"The two ticks on the {self.name} axis must differ in value and in place."
        if self.scale is None:
            return f"Choose the scale of the {self.name} axis, which its ticks do not show."
        if not spans(self.scale, *np.array(self.values)):
            return f"A {self.scale} {self.name} axis cannot reach zero. Give the values as printed."
        return None

    @property
    def doubt(self) -> str | None:
        if self.moved or self.lacks or self._fits_labels:
            return None
        return (
            f"With these values, the other labels on the {self.name} axis would not be round "
            "numbers. Check the values and the scale against the picture."
        )

    @cached_property
    def readings(self) -> list[tuple[Place, float]]:
        """The other labelled ticks, each with the value that it now has, to check it by."""
        if self.lacks or not self.scale:
            return []
        (start, end), labels = self._along(self.places), self._labels
        shares = (self._along(labels) - start) / (end - start)
        first, last = np.array(self.values, dtype=float)
        values = between(self.scale, first, last, shares)
        if self.scale == "linear":  # A tick is not placed better than this.
            values = values.round(2 - int(np.floor(np.log10(abs(last - first)))))
        digits = {"linear": 6, "log": 2, "reciprocal": 3}[self.scale]
        others = np.minimum(abs(shares), abs(shares - 1)) > 0.02
        return [
            (labels[at], float(f"{values[at]:.{digits}g}") + 0) for at in np.flatnonzero(others)
        ]

    def given(self, placed: bool = False, skewed: bool = False) -> AxisGiven:
        """As little as gives these ticks again. They must have their places and values."""
        given = AxisGiven(None, self.chosen_scale, None, self.side)
        if self.title != self._reader(given).title:
            given = replace(given, title=self.title)
        values = np.array(self.values, dtype=float)
        if placed or skewed or self.moved or not self._fits_labels:
            places = np.array(self.places) if skewed else self._along(self.places)
            return replace(given, ticks=np.column_stack([values, places]).tolist())
        return replace(given, ticks=values.tolist()) if self.typed else given

    @property
    def _is_filled(self) -> bool:
        return None not in (*self.places, *self.values)

    @cached_property
    def _fits_labels(self) -> bool:
        ticks = np.array(self.values, dtype=float).tolist() if self.typed else None
        return bool(self._shown_scale(AxisGiven(ticks, self.chosen_scale, "", self.side)))

    def _shown_scale(self, given: AxisGiven) -> Scale | None:
        with suppress(CatalodeError):
            if found := self._reader(given).calibrated():
                return found.axis.scale
        return None

    @cached_property
    def _labels(self) -> list[Place]:
        reader = self._reader(AxisGiven(side=self.side))
        pairs = ((at, reader.edge) if reader.level else (reader.edge, at) for at in reader.places)
        return [self._place(*pair) for pair in pairs]

    def _reader(self, given: AxisGiven) -> AxisReader:
        return AxisReader(self.scene.picture, self.panel, self.scene.panels, self.name, given)

    def _along(self, places: object) -> np.ndarray:
        return np.array(places, dtype=float).reshape(-1, 2)[:, "xy".index(self.name)]

    def _place(self, x: float, y: float) -> Place:
        zoom = self.scene.picture.zoom
        return round(float(x) / zoom, 2), round(float(y) / zoom, 2)
