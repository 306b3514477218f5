"""What was found in a figure, drawn over the figure itself, to be checked by eye."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke
from PIL import Image

from catalode.readers.figures.picture import open_image
from catalode.report.plots.colours import RED
from catalode.report.plots.style import label, panels

if TYPE_CHECKING:
    from catalode.readers.figures.digitised import Digitised
    from catalode.readers.figures.panels import Panel
    from catalode.readers.figures.picture import Picture

_OUTLINED = [withStroke(linewidth=2.5, foreground="white")]


def plot_digitised(digitised: Digitised) -> Figure:
    """On the left the points on the picture, and on the right their values."""
    has_picture = digitised.picture is not None and not digitised.picture.startswith(b"%PDF")
    figure, axes = panels(1 + has_picture, size=(7, 5.6))
    values, x, y = axes[-1], digitised.axes.x, digitised.axes.y
    for number, series in enumerate(digitised.series, 1):
        is_line, colour = series.drawn_as == "line", tuple(np.divide(series.colour, 255))
        face = "none" if series.drawn_as == "open markers" else colour
        points = digitised.axes.values(series.places).T
        name = label(f"{number}: {series.name}".removesuffix(f": series {number}"))
        values.plot(
            *points,
            "." if is_line else "o",
            ms=2 if is_line else 4,
            color=colour,
            mfc=face,
            label=name,
        )
    values.set(xlabel=label(x.title or "x"), ylabel=label(y.title or "y"))
    for axis, set_scale in ((x, values.set_xscale), (y, values.set_yscale)):
        set_scale("log" if axis.scale == "log" and axis.first.value > 0 else "linear")
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    if has_picture:
        _overlay(axes[0], digitised)
    return figure


def plot_panels(picture: Picture, found: Sequence[Panel]) -> Figure:
    """The plots that were found, by number, with their labelled ticks."""
    width, height = picture.image.size
    figure, (axes,) = panels(size=(9, 9 * min(max(height / width, 0.4), 1.5)))
    _show(axes, picture.image, np.divide(picture.box, picture.zoom))
    for number, panel in enumerate(found, 1):
        box = panel.box.moved(0, 0, 1 / picture.zoom)
        axes.add_patch(Rectangle(box[:2], box.width, box.height, fill=False, color=RED))
        axes.text(*box.centre, str(number), color=RED, size=28, ha="center", path_effects=_OUTLINED)
        for side, ruler in panel.rulers.items():
            along = [it.at / picture.zoom for it in ruler.labels]
            places = [along, [getattr(box, side)] * len(along)]
            axes.plot(*places[:: 1 if side in ("bottom", "top") else -1], "o", color=RED, ms=4)
    return figure


def _overlay(axes: Axes, digitised: Digitised) -> None:
    image, _ = open_image("The project's picture", digitised.picture or b"")
    region = np.array(digitised.origin.get("region", (0, 0, *image.size)), dtype=float)
    _show(axes, image, region)

    def shown(places: np.ndarray) -> np.ndarray:
        return digitised.in_origin(places, image.width).T

    for number, series in enumerate(digitised.series, 1):
        places = shown(np.reshape(series.places, (-1, 2)))
        if series.drawn_as == "line":
            axes.plot(*places, ".", color="black", ms=1, mew=0.3)
        else:
            axes.plot(*places, "+", color="black", ms=5, mew=0.9)
        by_hand = np.broadcast_to(series.by_hand, len(series.places))
        axes.plot(*places[:, by_hand], "o", color="black", mfc="none", ms=7, mew=0.9)
        for place in places.T[-1:]:
            axes.annotate(
                str(number), place, (6, 3), textcoords="offset points", path_effects=_OUTLINED
            )
    for axis in (digitised.axes.x, digitised.axes.y):
        for tick in (axis.first, axis.last):
            place = tuple(shown(np.array(tick[1:])))
            axes.plot(*place, "o", color=RED, mfc="none")
            axes.annotate(
                f"{tick.value:g}",
                place,
                (5, 4),
                textcoords="offset points",
                color=RED,
                path_effects=_OUTLINED,
            )


def _show(axes: Axes, image: Image.Image, region: np.ndarray) -> None:
    """Paled, so that marks stand out, and on a scale of the places that options take."""
    left, top, right, bottom = region
    small = image.reduce(max(1, max(image.size) // 1500))
    axes.imshow(small, extent=(left, right, bottom, top), alpha=0.5)
    axes.minorticks_on()
    axes.tick_params(labelsize=7, colors="grey")
