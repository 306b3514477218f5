"""SHAP values: their sizes, their spread, and how they add up to one prediction."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from catalode.ml.explain.explanation import Explanation, Interactions
from catalode.ml.explain.sampled_shap import some
from catalode.report.plots.colours import BLUE, GREY, PURPLE, RED
from catalode.report.plots.layout import grid, listing, positions, ticks
from catalode.report.plots.style import label, panels
from catalode.snapshot.task import Variable

_LOW_TO_HIGH = LinearSegmentedColormap.from_list("", [BLUE, PURPLE, RED]).with_extremes(bad=GREY)
_MOST_DOTS = 5000


def importance(explanation: Explanation, most: int = 15) -> Figure:
    """A bar for each of the terms that move the prediction most."""
    table = explanation.importance().head(most)
    figure, panel = listing(table["term"].to_list())
    bars = panel.barh(range(table.height), table["mean_abs_shap"], color=BLUE)
    panel.bar_label(bars, [f"{share:.0%}" for share in table["share"]], padding=3, fontsize=8)
    panel.set_xlabel(_of_target("Mean |SHAP value| for", explanation.target))
    return figure


def beeswarm(explanation: Explanation, most: int = 15) -> Figure:
    """A dot for each row and term, coloured by the term's value."""
    values, shown = explanation.values, explanation.shown
    order = np.argsort(-abs(values).mean(axis=0), kind="stable")[:most]
    figure, panel = listing([shown.columns[i] for i in order])
    drawn = some(len(values), _MOST_DOTS)
    values, shown = values[drawn], shown[drawn]
    spaced = values
    if knee := _knee(values[:, order]):
        panel.set_xscale("symlog", linthresh=knee)
        spaced = np.arcsinh(values / knee)
    width = np.ptp(spaced[:, order]) / 120 or 1
    for line, i in enumerate(order):
        colours = _LOW_TO_HIGH(_ranks(shown[:, int(i)]))
        heights = line + _stacked(spaced[:, i], width)
        panel.scatter(values[:, i], heights, s=9, c=colours, linewidths=0, alpha=0.85)
    panel.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    panel.set_xlabel(_of_target("SHAP value for", explanation.target))
    _key(figure, panel, "Value (grey: a category, or missing)")
    return figure


def waterfall(explanation: Explanation, row: int = 0, title: str = "", most: int = 12) -> Figure:
    """The steps from the base to the prediction for the row at that place."""
    values = explanation.values[row]
    order = np.argsort(-abs(values), kind="stable")
    own, rest = (order, order[:0]) if len(order) <= most else np.split(order, [most - 1])
    cells = explanation.shown.row(row)
    names = [f"{explanation.names[i]} = {_text(cells[i])}" for i in own]
    steps = np.append(values[own], [values[rest].sum()] if len(rest) else [])
    figure, panel = listing([*names, f"{len(rest)} others"][: len(steps)])
    starts = explanation.base + np.cumsum(steps[::-1])[::-1] - steps
    bars = panel.barh(range(len(steps)), steps, left=starts, color=np.where(steps > 0, RED, BLUE))
    panel.bar_label(bars, ["+" * int(it > 0) + _text(it) for it in steps], padding=3, fontsize=8)
    for name, x, style in (
        ("base", explanation.base, ":"),
        ("prediction", explanation.prediction[row], "--"),
    ):
        panel.axvline(x, color=GREY, linestyle=style, linewidth=1, label=f"{name} {_text(x)}")
    panel.use_sticky_edges = False
    panel.margins(x=0.16)
    panel.set_ylim(bottom=len(steps) + 0.4)
    panel.legend(ncols=2, loc="lower center", fontsize="small", edgecolor="white", framealpha=1)
    panel.set(xlabel=label(explanation.target.name, explanation.target.unit), title=label(title))
    return figure


def dependence(explanation: Explanation, names: Sequence[str] | None = None) -> Figure:
    """Each term's SHAP value against its value, coloured by the term that explains the scatter."""
    ranked = explanation.ranked
    places = [explanation.place(name) for name in names or ranked[:6]]
    figure, axes = grid(len(places))
    drawn = some(len(explanation), _MOST_DOTS)
    cells = explanation.shown[drawn]
    for panel, i in zip(axes, places, strict=True):
        term, shown, values = explanation.terms[i], cells[:, i], explanation.values[drawn, i]
        others = [cells[name] for name in ranked[:10] if name != term.name]
        if knee := _knee(values[:, None]):
            panel.set_yscale("symlog", linthresh=knee)
        x = positions(panel, shown)
        partner = _partner(x, values, others)
        colours = [BLUE] if partner is None else _LOW_TO_HIGH(_ranks(partner))
        panel.scatter(x, values, s=10, c=colours, linewidths=0, alpha=0.85)
        panel.axhline(0, color=GREY, linewidth=0.8, zorder=0)
        panel.set_xlabel(label(term.name, term.unit))
        panel.set_ylabel(label("SHAP value", explanation.target.unit))
        if partner is not None:
            _key(figure, panel, label(partner.name))
    figure.suptitle(label(f"Effects on {explanation.target.name}"))
    return figure


def interactions(found: Interactions) -> Figure:
    """The mean size of each pair's joint effect, with each term's own effect on the diagonal."""
    size = abs(found.values).mean(axis=0)
    own = np.eye(len(size), dtype=bool)
    size = np.where(own, size, 2 * size)
    figure, (panel,) = panels(size=(8, 6))
    image = panel.imshow(np.where(own, np.nan, size), cmap="Blues", vmin=0)
    for (i, j), value in np.ndenumerate(size):
        dark = i != j and value > 0.6 * size[~own].max()
        colour = "white" if dark else "black"
        panel.text(j, i, _text(value), ha="center", va="center", fontsize=8, color=colour)
    names = ticks(found.names)
    panel.set_xticks(range(len(names)), names, rotation=35, ha="right", fontsize=9)
    panel.set_yticks(range(len(names)), names, fontsize=9)
    figure.colorbar(image, label=_of_target("Mean |joint effect| on", found.target), shrink=0.8)
    return figure


def _knee(values: np.ndarray) -> float | None:
    """Where an axis should turn logarithmic, if a few values would squeeze all the others."""
    usual = np.quantile(abs(values).max(axis=1), 0.9)
    return 10 ** np.round(np.log10(usual)) if 0 < 8 * usual < abs(values).max() else None


def _of_target(words: str, target: Variable) -> str:
    return label(f"{words} {target.name}", target.unit)


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{float(f'{value:.3g}'):g}"
    return "missing" if value is None else str(value)


def _key(figure: Figure, panel: Axes, title: str) -> None:
    bar = figure.colorbar(ScalarMappable(cmap=_LOW_TO_HIGH), ax=panel, aspect=40, pad=0.02)
    bar.set_ticks([0, 1], labels=["low", "high"], fontsize=8)
    bar.set_label(title, fontsize=8, labelpad=-12)


def _ranks(shown: pl.Series) -> np.ndarray:
    """Numbers by rank from 0 to 1, so that an outlier does not take all the colour."""
    if not shown.dtype.is_numeric() or not shown.count():
        return np.full(len(shown), np.nan)
    ranks = shown.rank("dense").cast(pl.Float64).to_numpy() - 1
    return ranks / np.nanmax(ranks) if np.nanmax(ranks) else ranks + 0.5


def _stacked(values: np.ndarray, width: float) -> np.ndarray:
    """Offsets that pile the dots of each narrow bin on both sides of their line."""
    bins = pl.DataFrame({"bin": np.round(values / width)})
    turn = bins.select(pl.int_range(pl.len()).shuffle(seed=0).over("bin")).to_numpy()[:, 0]
    layers = (turn + 1) // 2 * np.where(turn % 2, 1, -1)
    return 0.42 * layers / max(abs(layers).max(), 6)


def _partner(x: np.ndarray, values: np.ndarray, others: list[pl.Series]) -> pl.Series | None:
    """The number that best follows the SHAP values among rows of nearly equal `x`."""
    own = np.nan_to_num(_ranks(pl.Series(x, nan_to_null=True)))
    runs = np.array_split(np.argsort(x), max(min(len(x) // 20, 12), 1))

    def agreement(other: pl.Series) -> float:
        ranks = np.nan_to_num(_ranks(other), nan=0.5)
        pairs = (_detrended(np.column_stack([ranks, values])[run], own[run]).T for run in runs)
        return sum(abs(r @ v) / (np.linalg.norm(r) + 1e-3) for r, v in pairs)

    return max((it for it in others if it.dtype.is_numeric()), key=agreement, default=None)


def _detrended(columns: np.ndarray, x: np.ndarray) -> np.ndarray:
    line = np.column_stack([x, np.ones(len(x))])
    return columns - line @ np.linalg.lstsq(line, columns, rcond=None)[0]
