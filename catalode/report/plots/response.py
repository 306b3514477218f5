"""The prediction as one or two features are swept."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from catalode.report.plots.colours import BLUE, GREY
from catalode.report.plots.layout import grid
from catalode.report.plots.style import label

if TYPE_CHECKING:
    from catalode.ml.explain.response import Response


def responses(found: Sequence[Response]) -> Figure:
    """A curve for one feature and a map for two. Ticks and dots mark the training rows."""
    figure, axes = grid(len(found))
    for panel, response in zip(axes, found, strict=True):
        places = [_lay_out(panel, response, i) for i in range(len(response.terms))]
        quantity = label(f"Predicted {response.target.name}", response.target.unit)
        if len(places) == 1:
            _curve(panel, response, places[0])
            panel.set_ylabel(quantity)
        else:
            figure.colorbar(_surface(panel, response, *places), label=quantity)
    return figure


def _lay_out(panel: Axes, response: Response, i: int) -> np.ndarray:
    """Label and scale the axis of one term, and give the places of its values along it."""
    term, values = response.terms[i], response.grids[i]
    axis: Axis = (panel.xaxis, panel.yaxis)[i]
    axis.set_label_text(label(term.name, term.unit))
    if term.categories is not None:
        slant: dict = {} if i else {"rotation": 40, "ha": "right"}
        axis.set_ticks(range(len(values)), [label(it[:24]) for it in values], fontsize=8, **slant)
        return np.arange(len(values))
    if 0 < 100 * values.min() < values.max():
        (panel.set_xscale, panel.set_yscale)[i]("log")
    return values


def _curve(panel: Axes, response: Response, x: np.ndarray) -> None:
    band = "middle 80% of rows" if (response.low < response.high).any() else ""
    if response.terms[0].categories is not None:
        panel.vlines(x, response.low, response.high, BLUE, alpha=0.25, linewidth=7, label=band)
        panel.plot(x, response.mean, "o", color=BLUE)
    else:
        panel.fill_between(x, response.low, response.high, alpha=0.15, linewidth=0, label=band)
        panel.plot(x, response.mean, color=BLUE)
        seen = response.seen.to_series().drop_nulls().unique().to_numpy()
        seen = seen[(seen >= x.min()) & (seen <= x.max())]
        panel.plot(seen, 0 * seen + 0.015, "|", color=GREY, transform=panel.get_xaxis_transform())
    if band:
        panel.legend(frameon=False, fontsize="small")


def _surface(panel: Axes, response: Response, x: np.ndarray, y: np.ndarray) -> ScalarMappable:
    if any(term.categories is not None for term in response.terms) or min(len(x), len(y)) < 4:
        return panel.pcolormesh(x, y, response.mean.T, shading="nearest")
    filled = panel.contourf(x, y, response.mean.T, levels=14)
    panel.autoscale(False)
    across, up = response.seen.drop_nulls().unique().to_numpy().T
    panel.scatter(across, up, s=5, color="white", edgecolors="black", linewidths=0.3)
    return filled
