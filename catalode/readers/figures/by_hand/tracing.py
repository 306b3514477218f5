"""A figure that a person digitises step by step.

Each step gives a new `Tracing`, so that any can be undone. All of them come down to the `options`
of one call of `Store.digitise`, which gives the same points again.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from catalode.errors import CatalodeError
from catalode.readers.articles.pdf.view import PageView
from catalode.readers.figures.boxes import Box
from catalode.readers.figures.by_hand.axis_draft import AxisDraft, Place
from catalode.readers.figures.by_hand.mending import Spot, without
from catalode.readers.figures.calibration import has_second_y
from catalode.readers.figures.digitise import (
    Find,
    Scene,
    Search,
    chosen_panel,
    panels_in,
    surroundings,
)
from catalode.readers.figures.digitised import Series, hex_colour
from catalode.readers.figures.panels import Panel
from catalode.readers.figures.rulers import Side

_PAPER = 240
"""What is lighter in red, green and blue is no ink."""


@dataclass(frozen=True)
class SeriesDraft:
    name: str
    colour: str = "#000000"
    found: Series | None = None
    """What is left of the series that the search gave."""
    number: int | None = None
    """Its number among those."""
    dropped: tuple[Spot, ...] = ()
    added: tuple[Place, ...] = ()

    @property
    def is_line(self) -> bool:
        return bool(self.found and self.found.drawn_as == "line")

    def __len__(self) -> int:
        return len(self.added) + (len(self.found.places) if self.found else 0)


@dataclass(frozen=True)
class Tracing:
    scene: Scene
    search: Search | None = None
    """None until a plot has been chosen."""
    axes: tuple[AxisDraft, ...] = ()
    series: tuple[SeriesDraft, ...] = ()
    skewed: bool = False
    """Whether the axes run through the ticks' places, and not along the picture's edges."""
    notices: tuple[str, ...] = ()
    """What the last search had to say."""

    def view(self) -> PageView:
        return PageView.of(self.scene.picture.image, self.scene.picture.size)

    @property
    def plots(self) -> list[Box]:
        """The frames that were found."""
        return [self._shown(it.box) for it in self.scene.panels]

    @property
    def extent(self) -> Box:
        """The chosen plot, or else all that were found, with labels and titles."""
        panels, whole = [self._panel] if self.search else self.scene.panels, self.scene.picture.box
        return self._shown(Box.around(map(surroundings, panels)).within(whole) if panels else whole)

    @property
    def has_second_y(self) -> bool:
        return has_second_y(self._panel)

    @property
    def bars(self) -> bool:
        return bool(self.search and self.search.bars)

    @property
    def read_axes(self) -> tuple[AxisDraft, ...]:
        """A bar chart has only its y axis."""
        return self.axes[self.bars :]

    @property
    def lacks(self) -> str | None:
        """What has to be done next, as a sentence."""
        wanted = [axis.lacks for axis in self.read_axes] or ["Choose the plot."]
        if not any(map(len, self.series)):
            wanted.append(f"Click {'the top of each bar' if self.bars else 'the points'}.")
        return next(filter(None, wanted), None)

    @property
    def next_tick(self) -> tuple[int, int] | None:
        """The axis and the tick, each counted from 0, of the first that has no place."""
        return next((tick for tick, place in self._ticks.items() if place is None), None)

    def nearest_tick(self, place: Place) -> tuple[int, int]:
        placed = {tick: math.dist(at, place) for tick, at in self._ticks.items() if at}
        return min(placed, key=placed.__getitem__)

    def plot_at(self, place: Sequence[float]) -> int | None:
        """The number of the smallest plot that holds the place."""
        areas = {at: box.area for at, box in enumerate(self.plots, 1) if box.holds(place)}
        return min(areas, key=areas.__getitem__, default=None)

    def in_plot(self, number: int) -> Tracing:
        """Begin with one of the `plots`, counted from 1."""
        return self._begun(Search(panel=number))

    def in_region(self, region: Sequence[float] | None = None) -> Tracing:
        """Begin with the plot in a frame. Without one, nothing is looked for in the picture."""
        if region is None:
            return self._begun(Search(region=(0, 0, *self.scene.picture.size), automatic=False))
        if inside := panels_in(self.scene, region):
            largest = max(inside, key=lambda it: it.box.area)
            return self.in_plot(self.scene.panels.index(largest) + 1)
        return self._begun(Search(region=tuple(region)))

    def with_axis(self, axis: AxisDraft) -> Tracing:
        return replace(self, axes=tuple(axis if it.name == axis.name else it for it in self.axes))

    def with_tick(self, axis: int, tick: int, place: Place) -> Tracing:
        return self.with_axis(self.axes[axis].with_place(tick, place))

    def with_skew(self, skewed: bool) -> Tracing:
        return replace(self, skewed=skewed)

    def on_side(self, side: Side) -> Tracing:
        """With the left or the right y axis."""
        return self.with_axis(AxisDraft.found(self.scene, self._panel, "y", side))

    def searched(self, find: Find) -> Tracing:
        """With the series that a new search gives, and the points that were placed by hand."""
        bare = self.without_found()
        assert bare.search
        search = replace(bare.search, find=find, automatic=True, bars=False)
        try:
            return bare._with_found(search, 0)
        except CatalodeError as error:
            return replace(bare, search=replace(search, automatic=False), notices=(str(error),))

    def without_found(self, bars: bool = False) -> Tracing:
        """With only the points that were placed by hand, as a plot or as a chart of `bars`."""
        assert self.search
        left = (SeriesDraft(it.name, it.colour, added=it.added) for it in self.series if it.added)
        search = replace(self.search, automatic=False, also=(), bars=bars)
        bare = replace(self, search=search, series=tuple(left), notices=())
        return bare if bare.series else bare.with_new_series()

    def with_colour_at(self, place: Place) -> Tracing:
        """With the series that have the colour of the ink there."""
        assert self.search
        colour, before = self._colour_at(place), len(self.scene.series(self._panel, self.search)[0])
        if self.bars or min(bytes.fromhex(colour[1:])) > _PAPER:
            raise CatalodeError("There is no marker or line at that place. Click right on one.")
        search = replace(self.search, also=(*self.search.also, colour))
        return self._with_found(search, before)

    def with_new_series(self) -> Tracing:
        return replace(self, series=(*self.series, SeriesDraft(self._unused_names(1)[0])))

    def without_series(self, at: int) -> Tracing:
        left = replace(self, series=self.series[:at] + self.series[at + 1 :])
        return left if left.series else left.with_new_series()

    def renamed(self, at: int, name: str) -> Tracing:
        return self._with(at, name=name)

    def with_point(self, at: int, place: Place) -> Tracing:
        series, colour = self.series[at], self._colour_at(place)
        return self._with(
            at, added=(*series.added, place), colour=series.colour if len(series) else colour
        )

    def without_points(self, at: int, spot: Spot) -> Tracing:
        """Without a series' point at a place, or all of its points in a box."""
        series, added = self.series[at], list(self.series[at].added)
        if len(spot) == 4:
            added = [it for it in added if not Box(*spot).holds(it)]
        elif (place := (spot[0], spot[1])) in added:
            added.remove(place)
            return self._with(at, added=tuple(added))
        found = series.found and without(series.found, [spot], self.scene.picture)
        if found and series.found and len(found.places) < len(series.found.places):
            return self._with(at, added=tuple(added), found=found, dropped=(*series.dropped, spot))
        return self._with(at, added=tuple(added))

    def found_places(self, at: int) -> list[list[float]]:
        found = self.series[at].found
        places = found.places if found else np.empty((0, 2))
        return (places / self.scene.picture.zoom).round(2).tolist()  # type: ignore[no-any-return]

    @property
    def options(self) -> dict[str, Any]:
        """The arguments of `Store.digitise` that differ from their defaults."""
        if self.search is None or self.lacks:
            raise CatalodeError(str(self.lacks))
        search, count = self.search, len(self.scene.series(self._panel, self.search)[0])
        panel = search.panel if self.scene.panels[1:] else None
        options: dict[str, Any] = {"panel": panel, "region": search.region, "bars": search.bars}
        for axis in self.read_axes:
            given = axis.given(search.region is not None, self.skewed)
            options |= {axis.name: given.ticks, f"{axis.name}_scale": given.scale}
            options |= {f"{axis.name}_title": given.title, f"{axis.name}_axis": given.side}
        new = iter(range(count + 1, count + len(self.series) + 1))
        kept = {it.number or next(new): it for it in self.series if len(it)}
        options |= {
            "find": None if search.find == "auto" else search.find,
            "also": list(search.also),
            "drop": {number: list(it.dropped) for number, it in kept.items() if it.dropped},
            "add": {number: list(it.added) for number, it in kept.items() if it.added},
            "keep": list(kept) if list(kept) != [*range(1, max(count, *kept) + 1)] else None,
            "names": [it.name.strip() or f"series {at}" for at, it in enumerate(kept.values(), 1)],
        }
        options = {name: value for name, value in options.items() if value or value == ""}
        return options if search.automatic or search.bars else options | {"search": False}

    @property
    def _ticks(self) -> dict[tuple[int, int], Place | None]:
        axes = enumerate(self.read_axes, self.bars)
        return {(at, tick): place for at, axis in axes for tick, place in enumerate(axis.places)}

    @property
    def _panel(self) -> Panel:
        assert self.search
        return chosen_panel(self.scene, self.search, placed=True)

    def _begun(self, search: Search) -> Tracing:
        begun = Tracing(self.scene, search)
        sides: dict[str, Side | None] = {"x": None, "y": "left" if begun.has_second_y else None}
        axes = (AxisDraft.found(self.scene, begun._panel, *it) for it in sides.items())
        begun = replace(begun, axes=tuple(axes))
        return begun.searched("auto") if search.automatic else begun.with_new_series()

    def _with_found(self, search: Search, known: int) -> Tracing:
        """With the series that `search` gives after the `known` ones."""
        found, notices = self.scene.series(self._panel, search)
        filled = replace(self, series=tuple(filter(len, self.series)))
        names = filled._unused_names(len(found) - known)
        new = (
            SeriesDraft(it.name or name, hex_colour(it.colour), it, number)
            for number, (it, name) in enumerate(zip(found[known:], names, strict=True), known + 1)
        )
        return replace(self, search=search, series=(*filled.series, *new), notices=tuple(notices))

    def _unused_names(self, count: int) -> list[str]:
        names = (f"series {number + 1}" for number in range(len(self.series) + count))
        return [name for name in names if all(name != it.name for it in self.series)][:count]

    def _with(self, at: int, **changes: Any) -> Tracing:
        changed = replace(self.series[at], **changes)
        return replace(self, series=(*self.series[:at], changed, *self.series[at + 1 :]))

    def _colour_at(self, place: Place) -> str:
        return hex_colour(
            self.scene.picture.colour_at(*np.multiply(place, self.scene.picture.zoom))
        )

    def _shown(self, box: Box) -> Box:
        return Box(*(round(float(edge) / self.scene.picture.zoom, 2) for edge in box))
