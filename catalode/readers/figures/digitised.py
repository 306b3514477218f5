"""A digitised figure: its picture, its calibration and the places of its points."""

from __future__ import annotations

import colorsys
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.readers.figures.axes import Axes, Axis
from catalode.readers.raw_file import unique_headers
from catalode.util.tabulate import tabulate

Colour = tuple[int, int, int]
CLICKED = 1.0
"""The uncertainty, in pixels, of a point that a person placed."""
_HUES = (
    *(("red", 14), ("orange", 40), ("yellow", 70), ("green", 165), ("cyan", 195)),
    *(("blue", 255), ("purple", 295), ("magenta", 340), ("red", 360)),
)


@dataclass(eq=False)
class Series:
    places: np.ndarray
    """A row of x and y for each point, in pixels."""
    spread: np.ndarray | float = CLICKED
    """The uncertainty of each place, or of all, in pixels."""
    colour: Colour = (0, 0, 0)
    drawn_as: str = "markers"
    """Or "open markers", "line" or "bars"."""
    name: str = ""
    labels: dict[str, list[str | None]] = field(default_factory=dict)
    """More columns, with a cell for each point, such as the names of bars."""
    by_hand: np.ndarray | bool = False
    """Whether a person placed each point, or all, where the search did not."""

    def take(self, which: np.ndarray) -> Series:
        """The points that a mask or their positions choose. It must have no `labels`."""

        def chosen(values: Any) -> Any:
            return values[which] if np.ndim(values) else values

        spread, by_hand = chosen(self.spread), chosen(self.by_hand)
        return replace(self, places=self.places[which], spread=spread, by_hand=by_hand)

    def path(self) -> np.ndarray:
        """Places close together on the straight lines from each point to the next."""
        steps = 4 + 8000 // len(self.places)
        return np.linspace(self.places[:-1], self.places[1:], steps).reshape(-1, 2)


@dataclass(eq=False)
class Digitised:
    axes: Axes
    series: list[Series]
    picture: bytes | None = field(default=None, repr=False)
    """A PNG or a JPEG."""
    legend_title: str = ""
    """What the series' names are, such as `formula`: the header of a column that repeats them."""
    constants: dict[str, str] = field(default_factory=dict)
    """More columns, each with one cell for all points, such as `doi` and `figure`."""
    origin: dict[str, Any] = field(default_factory=dict)
    """The file that the picture is from: `file`, `sha256`, and for a PDF `page` and `region`."""
    notices: list[str] = field(default_factory=list)

    @property
    def points(self) -> pl.DataFrame:
        """The columns `series`, `x`, `y`, `x_error` and `y_error`, with numbers as numbers."""
        return pl.concat(map(self._points, self.series))

    @property
    def by_hand(self) -> np.ndarray:
        """For each of the `points`, whether a person placed it where the search did not."""
        return np.concatenate([np.broadcast_to(it.by_hand, len(it.places)) for it in self.series])

    @property
    def read_axes(self) -> dict[str, Axis]:
        """By name. Along a row of bars there is nothing to read."""
        has_x = any(series.drawn_as != "bars" for series in self.series)
        return {"x": self.axes.x, "y": self.axes.y} if has_x else {"y": self.axes.y}

    def in_origin(self, places: np.ndarray, width: int) -> np.ndarray:
        """From the pixels of a picture of that `width` to the units of the file that it is from."""
        left, top, right, _ = self.origin.get("region", (0, 0, width, 0))
        return places * (right - left) / width + (left, top)

    def titled(self, x: str | None, y: str | None) -> Digitised:
        axes = zip((self.axes.x, self.axes.y), (x, y), strict=True)
        return replace(self, axes=Axes(*(replace(it, title=new or it.title) for it, new in axes)))

    def with_series(self, keep: Sequence[int] = (), names: Sequence[str] = ()) -> Digitised:
        """Only the series with these numbers, in this order, and under these names."""
        for number in keep:
            if not 1 <= number <= len(self.series):
                raise CatalodeError(f"There is no series {number}.\n\n{self}")
        series = [self.series[number - 1] for number in dict.fromkeys(keep)] or self.series
        series = [it for it in series if len(it.places)]
        if not series:
            raise CatalodeError("No point is left in the figure. Place some with --add.")
        if names and len(names) != len(series):
            raise CatalodeError(
                f"There are {len(series)} series and {len(names)} names. Give a name for each, or "
                f"choose series with --keep.\n\n{self}"
            )
        named = [replace(it, name=name) for it, name in zip(series, names, strict=False)]
        return replace(self, series=named or series)

    def cells(self) -> pl.DataFrame:
        """The table as it is ingested, with cells such as `1.203 ± 0.004`."""
        points = self.points
        columns = [(it, points["series"].to_list()) for it in ("series", self.legend_title) if it]
        for name, axis in self.read_axes.items():
            cells = map(with_error, points[name], points[f"{name}_error"])
            columns.append((axis.title or name, list(cells)))
        for name in dict.fromkeys(name for series in self.series for name in series.labels):
            parts = (s.labels.get(name, [None] * len(s.places)) for s in self.series)
            columns.append((name, [cell for part in parts for cell in part]))
        if (by_hand := self.by_hand).any():
            columns.append(("placed", ["by hand" if it else "by search" for it in by_hand]))
        for name, text in (self.constants | {"digitised": "true"}).items():
            columns.append((name, [text] * points.height))
        headers = unique_headers((name for name, _ in columns), range(len(columns)))
        return pl.DataFrame(
            pl.Series(header, cells, pl.String)
            for header, (_, cells) in zip(headers, columns, strict=True)
        )

    def to_dict(self) -> dict[str, Any]:
        def axis(it: Axis) -> dict[str, Any]:
            ticks = [it.first._asdict(), it.last._asdict()]
            return {"title": it.title, "scale": it.scale, "ticks": ticks}

        series = [
            {"name": it.name, "colour": hex_colour(it.colour), "drawn_as": it.drawn_as}
            | self._points(it).drop("series").to_dict(as_series=False)
            | {"by_hand": np.broadcast_to(it.by_hand, len(it.places)).tolist()}
            for it in self.series
        ]
        axes = {"x": axis(self.axes.x), "y": axis(self.axes.y)}
        return self.origin | axes | {"series": series, "notices": self.notices}

    def __str__(self) -> str:
        axes = [
            (name, it.title, it.scale, f"{it.first.value:g} to {it.last.value:g}")
            for name, it in self.read_axes.items()
        ]
        series = [
            (
                number,
                it.name,
                f"{hex_colour(it.colour)} {colour_word(it.colour)}",
                it.drawn_as,
                len(it.places),
            )
            for number, it in enumerate(self.series, 1)
        ]
        tables = [
            tabulate(["axis", "title", "scale", "ticks"], axes),
            tabulate(["series", "name", "colour", "drawn as", "points"], series),
        ]
        count = self.by_hand.sum()
        notices = [f"Placed by hand: {count:,} of the points."] * bool(count) + self.notices
        return "\n\n".join([*tables, "\n".join(notices)]).rstrip()

    def _points(self, series: Series) -> pl.DataFrame:
        values = self.axes.values(series.places)
        errors = self.axes.errors(series.places, series.spread)
        points = pl.DataFrame(
            np.hstack([values, errors]), ["x", "y", "x_error", "y_error"], orient="row"
        )
        return points.insert_column(0, pl.Series("series", [series.name] * len(values), pl.String))


def hex_colour(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


def colour_word(colour: Colour) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*colour)
    if saturation < 0.2 or value < 50:
        return "black" if value < 60 else "grey"
    return next(word for word, end in _HUES if 360 * hue <= end)


def with_error(value: float, error: float) -> str:
    """The uncertainty to two figures, and the value to the same decimal place."""
    if not (math.isfinite(value) and 0 < error < math.inf):
        return str(value)
    places = 1 - math.floor(math.log10(error))
    return " ± ".join(f"{round(it, places) + 0.0:.{max(places, 0)}f}" for it in (value, error))
