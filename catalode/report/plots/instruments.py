"""The signal behind a measurement, with the fit that gave its values."""

import math
import textwrap
from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from catalode.report.plots.colours import COLOURS, GREY, RED
from catalode.report.plots.style import label, panels
from catalode.science.instruments.measurement import Measurement, Panel

_STYLES: dict[str, dict[str, Any]] = {
    "signal": {"linewidth": 0.9},
    "points": {"marker": "o", "markersize": 3, "linestyle": "none"},
    "fit": {"color": RED, "linewidth": 1.1},
    "guide": {"color": "black", "linewidth": 0.8, "linestyle": "--"},
}
_CELL = (3.0, 2.3)
"""A sample's part of the sheet, in inches."""
_MOST_PIXELS = 8000


def plot_measurement(measurement: Measurement, titled: bool = True) -> Figure:
    """The title lists the values."""
    figure, axes = panels(len(measurement.panels))
    for panel, into in zip(measurement.panels, axes, strict=True):
        _draw(panel, into)
    if not titled:
        return figure
    values = [f"{name} = {value:.4g}" for name, value in measurement.values.items()]
    step = 2 * len(axes)
    lines = [",  ".join(values[at : at + step]) for at in range(0, len(values), step)]
    figure.suptitle("\n".join(lines) or "The data support no value", fontsize=9)
    return figure


def plot_sheet(measurements: Mapping[str, Measurement]) -> Figure:
    """Each sample's main fit under its name and values. The layout is fixed, which is quick."""
    across = math.ceil(math.sqrt(len(measurements)))
    down = math.ceil(len(measurements) / across)
    dpi = min(110, _MOST_PIXELS / (across * _CELL[0]))
    figure = Figure(figsize=(across * _CELL[0], down * _CELL[1]), dpi=dpi)
    for number, (name, measurement) in enumerate(measurements.items()):
        row, column = divmod(number, across)
        place = ((column + 0.2) / across, (down - row - 0.84) / down, 0.75 / across, 0.57 / down)
        axes = figure.add_axes(place)
        axes.set_prop_cycle(color=COLOURS)
        axes.spines[["top", "right"]].set_visible(False)
        fitted = [it for it in measurement.panels if any(c.style == "fit" for c in it.curves)]
        for panel in (fitted or measurement.panels)[:1]:
            _draw(panel, axes, small=True)
        texts = [f"{field}={value:.4g}" for field, value in measurement.values.items()]
        values = textwrap.wrap("  ".join(texts) or "no value", 46, max_lines=3, placeholder=" …")
        title = "\n".join([label(name if len(name) < 50 else f"…{name[-48:]}"), *values])
        axes.set_title(title, fontsize=6.5, y=1, color="black" if texts else RED)
    return figure


def _draw(panel: Panel, axes: Axes, small: bool = False) -> None:
    if panel.height_map:
        heights, width, length = panel.height_map
        image = axes.imshow(heights, extent=(0, width, length, 0), cmap="afmhot")
        if not small:
            axes.figure.colorbar(image, label="Height (nm)")
    if panel.band:
        axes.axvspan(*panel.band, color=GREY, alpha=0.15, linewidth=0)
    for curve in panel.curves:
        axes.plot(curve.x, curve.y, label=curve.label, **_STYLES[curve.style])
    offset, size = ((4, -2), 6) if small else ((5, 5), 8)
    for text, point in panel.marks.items():
        axes.plot(*point, "k.")
        axes.annotate(text, point, xytext=offset, textcoords="offset points", fontsize=size)
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
    if panel.log_x:
        axes.set_xscale("log")
    if panel.log_y:
        axes.set_yscale("log")
    if small:
        for axis in (axes.xaxis, axes.yaxis):
            axis.label.set_fontsize(7)
            if axis.get_scale() == "linear":
                axis.set_major_locator(MaxNLocator(4))
                axis.set_major_formatter("{x:.4g}")
        axes.tick_params(labelsize=6)
    elif len(panel.curves) > 1:
        axes.legend(frameon=False, fontsize=8)
