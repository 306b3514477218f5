"""Plots on a screen: the report's own as pictures, and a scatter whose points lead to records."""

import base64
import io
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import polars as pl
from nicegui import ui

from catalode.report.plots.colours import COLOURS, GREY

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_drawing = threading.Lock()
"""matplotlib's parser of mathematical text, which log axes use, is shared by all threads."""


def as_png(figure: "Figure") -> bytes:
    """Drawing takes a while, so call this inside `Visit.ask`."""
    content = io.BytesIO()
    with _drawing:
        figure.savefig(content, format="png")
    return content.getvalue()


def png_address(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def picture(png: bytes, description: str) -> ui.element:
    image = ui.element("img").classes("picture")
    image.props.update(src=png_address(png), alt=description)
    return image


def scatter(
    points: pl.DataFrame,
    on_click: Callable[[int], object],
    diagonal: bool = False,
    height: int = 420,
) -> ui.echart:
    """The frame's first three columns are x, y and `record_id`. A fourth colours the points."""
    x, y, _, *colour = points.columns
    series = points.partition_by(colour, as_dict=True) if colour else {("",): points}
    drawn: list[dict[str, Any]] = [
        {"type": "scatter", "name": str(name), "symbolSize": 7, "itemStyle": {"opacity": 0.6}}
        | {"data": part[:, :3].rows(), "animation": False}
        for (name,), part in series.items()
    ]
    if diagonal and points.height:
        ends = [[end, end] for end in (points[x].min(), points[x].max())]
        style = {"symbol": "none", "silent": True, "lineStyle": {"color": GREY, "width": 1}}
        drawn.append({"type": "line", "data": ends, "animation": False, **style})
    chart = ui.echart(
        {
            "color": COLOURS,
            "grid": {"left": 64, "right": 24, "top": 36, "bottom": 52},
            "legend": {"show": bool(colour), "type": "scroll", "top": 0},
            # Drawn on the canvas, where no text can be taken for HTML.
            "tooltip": {"renderMode": "richText", ":formatter": "it => `Record ${it.data[2]}`"},
            "dataZoom": [{"type": "inside", f"{axis}AxisIndex": 0} for axis in "xy"],
            "xAxis": _axis(points[x], 32),
            "yAxis": _axis(points[y], 48),
            "series": drawn,
        }
    )
    chart.on("componentClick", lambda it: on_click(int(it.args["data"][2])), ["data"])
    return chart.style(f"height: {height}px")


def _axis(values: pl.Series, gap: int) -> dict[str, Any]:
    kind = "value" if values.dtype.is_numeric() else "category"
    name = {"name": values.name, "nameLocation": "middle", "nameGap": gap}
    return {"type": kind, "scale": True, "splitLine": {"lineStyle": {"opacity": 0.4}}, **name}
