"""Predicted against measured."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from catalode.ml.evaluation.metrics import score
from catalode.report.plots.colours import COLOURS, GREY
from catalode.report.plots.style import label, panels
from catalode.report.scores import long_tailed

if TYPE_CHECKING:
    from catalode.snapshot.task import Variable


def parity(
    out_of_fold: pl.DataFrame, target: Variable, kinds: Sequence[str] = ("random", "grouped")
) -> Figure:
    """A panel for each kind of folds, on the same scale. `out_of_fold` is as a model holds it."""
    figure, axes = panels(len(kinds), size=(4.6, 4.6))
    every = out_of_fold.select("measured", *kinds).to_numpy()
    low, high = np.nanmin(every), np.nanmax(every)
    scale = "log" if long_tailed(every) else "linear"
    for panel, kind, colour in zip(axes, kinds, COLOURS, strict=False):
        measured, predicted = out_of_fold.select("measured", kind).drop_nans().to_numpy().T
        faint = float(np.clip(300 / len(measured), 0.2, 0.8))
        panel.scatter(measured, predicted, s=11, color=colour, alpha=faint, linewidths=0)
        panel.plot([low, high], [low, high], color=GREY, linewidth=0.8)
        scores = score(measured, predicted)
        panel.set(
            title=label(f"{kind} folds: MAE {scores['mae']:.3g}, R² {scores['r2']:.2f}"),
            xlabel=label(f"Measured {target.name}", target.unit),
            ylabel=label(f"Predicted {target.name}", target.unit),
            xscale=scale,
            yscale=scale,
        )
    return figure
