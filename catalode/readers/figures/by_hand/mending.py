"""Points that a person adds to a figure's series, or takes out of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from catalode.errors import CatalodeError
from catalode.readers.figures.boxes import Box
from catalode.readers.figures.digitised import CLICKED, Series
from catalode.readers.figures.picture import Picture

Spot = Sequence[float]
"""A place's x and y or, for all the points in a box, its left, top, right and bottom."""
Spots = Mapping[int, Sequence[Spot]]
"""By the series' number, from 1."""
_REACH = 4
"""How far, in pixels or a page's points, a point may lie from the place that names it."""
_ON_SCREEN = 600
"""The pixels that a plot has where it is clicked on, however many its file has."""


def mended(
    found: list[Series], add: Spots, drop: Spots, picture: Picture, plot: Box
) -> list[Series]:
    """The numbers after those of the `found` series start new ones."""
    spread = CLICKED * max(picture.grain(plot), plot.size / _ON_SCREEN)
    series = list(found)
    for number, spots in drop.items():
        if not 1 <= number <= len(found):
            raise CatalodeError(f"No series {number} was found, so it has no points to drop.")
        series[number - 1] = without(series[number - 1], spots, picture)
    for number, spots in sorted(add.items()):
        if not 1 <= number <= len(series) + 1:
            raise CatalodeError(f"There is no series {number}. A new one is {len(series) + 1}.")
        places = _pixels(spots, picture)
        if number > len(series):
            colour = picture.colour_at(*places[0]) if len(places) else (0, 0, 0)
            series.append(Series(np.empty((0, 2)), colour=colour))
        series[number - 1] = _with(series[number - 1], places, spread)
    return series


def without(series: Series, spots: Sequence[Spot], picture: Picture) -> Series:
    """Each place takes out the nearest point that is left, and each box all that are in it."""
    kept = np.ones(len(series.places), bool)
    for spot in spots:
        pixels = np.multiply(spot, picture.zoom)
        if len(spot) == 4:
            kept &= ~Box(*pixels).holds(series.places)
            continue
        distances = np.hypot(*(series.places - _pixels([spot], picture)).T)
        distances = np.where(kept, distances, np.inf)
        if distances.min(initial=np.inf) > _REACH * picture.zoom:
            raise CatalodeError(f"The series has no point at {_text(spot)} to drop.")
        kept[distances.argmin()] = False
    return series.take(kept)


def _with(series: Series, places: np.ndarray, spread: float) -> Series:
    """From left to right, or where the series turns back, each after its nearest found point."""
    found, count = series.places, len(places)
    joined = replace(
        series,
        places=np.vstack([found, places]),
        spread=np.append(np.broadcast_to(series.spread, len(found)), [spread] * count),
        by_hand=np.arange(len(found) + count) >= len(found),
    )
    if (np.diff(found[:, 0]) >= 0).all():
        ranks = joined.places[:, 0]
    else:
        nearest = np.linalg.norm(places[:, None] - found, axis=2).argmin(axis=1)
        ranks = np.append(np.arange(len(found)), nearest)
    return joined.take(np.argsort(ranks, kind="stable"))


def _pixels(spots: Sequence[Spot], picture: Picture) -> np.ndarray:
    for spot in spots:
        if len(spot) != 2 or not picture.box.holds(np.multiply(spot, picture.zoom)):
            raise CatalodeError(
                f"{_text(spot)} is no place in it. Give X,Y from 0,0 to {_text(picture.size)}."
            )
    return np.reshape(spots, (-1, 2)) * picture.zoom


def _text(spot: Spot) -> str:
    return ",".join(f"{it:g}" for it in spot)
