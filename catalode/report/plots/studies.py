"""The studies of a model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from catalode.report.plots.colours import BLUE, COLOURS, GREY, ORANGE, RED
from catalode.report.plots.style import label, panels

if TYPE_CHECKING:
    from catalode.ml.studies.study import Study
    from catalode.snapshot.task import Variable


def mae_label(target: Variable) -> str:
    return label(f"MAE of {target.name}", target.unit)


def learning_curves(*studies: Study) -> Figure:
    """One curve or several, each with its standard error. One alone shows its training MAE too."""
    figure, (panel,) = panels(size=(6, 4.2))
    for study, colour in zip(studies, COLOURS, strict=False):
        rows, mae, error = study.table.select("rows", "mae", "mae_error").to_numpy().T
        panel.plot(rows, mae, "o-", color=colour, label=study.figures["model"])
        panel.fill_between(rows, mae - error, mae + error, color=colour, alpha=0.15, linewidth=0)
    table = studies[0].table
    if len(studies) == 1:
        panel.plot(table["rows"], table["training_mae"], ":", color=BLUE, label="on training rows")
    panel.plot(table["rows"], table["baseline_mae"], "--", color=GREY, label="baseline (median)")
    panel.set(xscale="log", xlabel="Training rows", ylabel=mae_label(studies[0].target))
    panel.set_xticks(table["rows"], [f"{count:,}" for count in table["rows"]])
    panel.xaxis.set_minor_locator(NullLocator())
    panel.set_ylim(bottom=0)
    panel.legend(frameon=False, fontsize="small")
    return figure


def error_by_bin(bins: pl.DataFrame, target: Variable) -> Figure:
    """The MAE and the bias of each bin, as `binned` gives them, over its number of rows."""
    figure, (panel,) = panels(size=(6.6, 4.2))
    low, high = bins["low"].to_numpy(), bins["high"].to_numpy()
    counts = panel.twinx()
    counts.bar(low, bins["rows"], high - low, align="edge", color=GREY, alpha=0.2)
    counts.set_ylabel("Rows (bars)")
    counts.spines["top"].set_visible(False)
    panel.plot((low + high) / 2, bins["mae"], "o-", color=BLUE, label="MAE")
    panel.plot(
        (low + high) / 2, bins["bias"], "s:", color=ORANGE, label="mean predicted − measured"
    )
    panel.axhline(0, color=GREY, linewidth=0.8)
    panel.set_xlabel(label(f"Measured {target.name}", target.unit))
    panel.set_ylabel(label("Error", target.unit))
    figure.legend(frameon=False, fontsize="small", ncols=2, loc="outside upper center")
    return figure


def clusters(study: Study) -> Figure:
    """The clusters on the first two principal components, and the error with each left out."""
    figure, (plane, bars) = panels(2)
    rows, table = study.details["rows"], study.table
    palette = colormaps["tab10" if table.height <= 10 else "tab20"]
    colours = [palette(cluster) if cluster >= 0 else "lightgrey" for cluster in rows["cluster"]]
    plane.scatter(rows["pc1"], rows["pc2"], s=9, c=colours, linewidths=0)
    plane.set(xlabel="First principal component", ylabel="Second principal component")
    left_out(bars, table, study.target, [palette(cluster) for cluster in table["cluster"]])
    return figure


def left_out(panel: Axes, table: pl.DataFrame, target: Variable, colours: Any = BLUE) -> None:
    """Draw the MAE of each cluster or class, as `Validation.by_fold` gives them."""
    names = [label(f"{name}\n({count})") for name, count in table.select(pl.nth(0), "rows").rows()]
    places = range(table.height)
    panel.bar(places, table["mae"], color=colours, tick_label=names)
    panel.plot(places, table["baseline_mae"], "k_", markersize=14, label="baseline (median)")
    panel.tick_params(axis="x", labelsize=8)
    panel.set(xlabel="Left out (rows)", ylabel=mae_label(target))
    panel.legend(frameon=False, fontsize="small")


def scramble(study: Study) -> Figure:
    figure, (panel,) = panels(size=(6, 3.8))
    maes = study.table["mae"].to_numpy()
    panel.hist(maes[1:], 40, range=(maes.min(), maes.max()), color=GREY, label="shuffled target")
    panel.axvline(maes[0], color=RED, label="true target")
    panel.set(xlabel=mae_label(study.target), ylabel="Shuffles")
    panel.legend(frameon=False, fontsize="small")
    return figure


def bland_altman(study: Study) -> Figure:
    figure, (panel,) = panels(size=(6, 4))
    pairs, target = study.details["pairs"], study.target
    panel.scatter(pairs["mean"], pairs["difference"], s=9, color=BLUE, alpha=0.5, linewidths=0)
    panel.axhline(study.figures["bias"], color=RED, label="mean difference")
    panel.axhline(
        study.figures["lower"], color=RED, linestyle="--", label="95% limits of agreement"
    )
    panel.axhline(study.figures["upper"], color=RED, linestyle="--")
    panel.set_xlabel(label(f"Mean of two seeds' {target.name}", target.unit))
    panel.set_ylabel(label("Difference between the seeds", target.unit))
    figure.legend(frameon=False, fontsize="small", ncols=2, loc="outside upper center")
    return figure
