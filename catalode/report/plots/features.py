"""The studies of a task's features."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl
from matplotlib.figure import Figure

from catalode.report.plots.colours import BLUE, GREEN, GREY, RED
from catalode.report.plots.layout import listing, ticks
from catalode.report.plots.studies import mae_label
from catalode.report.plots.style import label, panels

if TYPE_CHECKING:
    from catalode.ml.studies.study import Study

_MOST = 25
_EFFECTS = {"worse": RED, "better": GREEN, "unclear": GREY}


def ranking(study: Study) -> Figure:
    table = study.table.head(_MOST)
    figure, panel = listing(table["term"].to_list())
    bars = panel.barh(range(table.height), table["importance"], color=BLUE)
    panel.bar_label(bars, [f"r = {r:+.2f}" for r in table["pearson"]], padding=3, fontsize=8)
    panel.margins(x=0.15)
    panel.set_xlabel(label(f"Tree importance, and correlation with {study.target.name}"))
    return figure


def correlations(study: Study) -> Figure:
    """Pearson's correlation between the most important terms."""
    names, square = study.table["term"].head(_MOST).to_list(), study.details["correlations"]
    order = [square.columns.index(name) - 1 for name in names]
    figure, (panel,) = panels(size=(10, 8.5))
    image = panel.imshow(square[order].select(names).to_numpy(), cmap="RdBu_r", vmin=-1, vmax=1)
    panel.set_xticks(range(len(names)), ticks(names), rotation=50, ha="right", fontsize=8)
    panel.set_yticks(range(len(names)), ticks(names), fontsize=8)
    figure.colorbar(image, label="Pearson's correlation", shrink=0.7)
    return figure


def selection(study: Study) -> Figure:
    table = study.table.head(_MOST)
    figure, panel = listing(table["term"].to_list())
    panel.barh(
        range(table.height), table["folds"], color=[BLUE if k else GREY for k in table["kept"]]
    )
    panel.set_xlabel("Share of the folds that kept it (blue: kept when all rows choose)")
    return figure


def changes(study: Study) -> Figure:
    """The change in MAE, with its 95% interval, for each ablation or reduction."""
    table = study.table
    reduced = pl.format("{}, {} components", "method", "components")
    names = table.select(reduced if "method" in table else pl.format("without {}", "without"))
    figure, panel = listing(names.to_series().to_list())
    colours = [_EFFECTS[effect] for effect in table["effect"]]
    panel.barh(range(table.height), table["change"], xerr=table["margin"], color=colours)
    panel.axvline(0, color=GREY, linewidth=0.8)
    panel.set_xlabel(
        f"Change in the {mae_label(study.target)}, from {study.figures['mae_all']:.3g}"
    )
    return figure


def maps(study: Study) -> Figure:
    """All rows on two principal components and on a t-SNE map, coloured by the target."""
    rows, methods = study.details["maps"], study.table["method"].unique(maintain_order=True)
    figure, axes = panels(len(methods), size=(5, 4.2))
    for panel, method in zip(axes, methods, strict=True):
        dots = panel.scatter(
            rows[f"{method}1"], rows[f"{method}2"], 9, rows["measured"], linewidths=0
        )
        name = {"pca": "Principal component", "tsne": "t-SNE"}[method]
        panel.set(xlabel=f"{name} 1", ylabel=f"{name} 2")
    figure.colorbar(dots, ax=axes, label=label(study.target.name, study.target.unit))
    return figure
