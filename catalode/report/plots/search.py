"""Plots of screens, campaigns and replays."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from catalode.report.plots.colours import BLUE, GREEN, GREY, ORANGE
from catalode.report.plots.style import label, panels

if TYPE_CHECKING:
    from catalode.ml.search.replay import Replay
    from catalode.ml.search.screening import Screen

_SHOWN = 20
# A marker in a legend that lies on the panel would pass for a point.
_ABOVE: dict = {"loc": "lower left", "bbox_to_anchor": (0, 1), "frameon": False, "fontsize": 8}
_VERDICTS = ((True, BLUE, "in domain"), (False, GREY, "out of domain"))


def screen_figure(screen: Screen) -> Figure:
    """The Pareto front, or the best candidates with their intervals."""
    labels = {name: label(*screen.problem.described(name)) for name in screen.objectives}
    if len(labels) > 1:
        return pareto_front(screen.candidates, labels)
    ((name, text),) = labels.items()
    window = screen.problem.judge.windows.get(name)
    return best_candidates(screen.candidates, screen.problem.space.varied, name, text, window)


def pareto_front(candidates: pl.DataFrame, labels: dict[str, str]) -> Figure:
    """A panel for each pair of the objectives, which `labels` names by column."""
    pairs = list(combinations(labels, 2))[:3]
    figure, axes = panels(len(pairs))
    for panel, (x, y) in zip(axes, pairs, strict=True):
        for verdict, colour, text in _VERDICTS:
            if (rows := candidates.filter(in_domain=verdict)).height:
                bars = _bars(rows, y), _bars(rows, x)
                panel.errorbar(rows[x], rows[y], *bars, fmt="none", color=colour, alpha=0.15)
                panel.scatter(rows[x], rows[y], s=22, color=colour, label=text, zorder=3)
        panel.set(xlabel=labels[x], ylabel=labels[y])
    axes[0].legend(ncols=2, **_ABOVE)
    figure.suptitle("Pareto front, with 90% intervals")
    return figure


def best_candidates(
    candidates: pl.DataFrame,
    varied: list[str],
    objective: str,
    axis: str,
    window: tuple[float, float] | None = None,
) -> Figure:
    shown = candidates.head(_SHOWN).with_row_index("_place")
    figure, (panel,) = panels(size=(7.5, 1.3 + 0.24 * shown.height))
    if window:
        panel.axvspan(*window, color=GREEN, alpha=0.12, linewidth=0, label="window")
    for verdict, colour, text in _VERDICTS:
        if (rows := shown.filter(in_domain=verdict)).height:
            bars = _bars(rows, objective)
            panel.errorbar(
                rows[objective], rows["_place"], xerr=bars, fmt="o", color=colour, label=text
            )
    names = [label(", ".join(map(str, row))[:60]) for row in shown.select(varied).rows()]
    panel.set_yticks(range(shown.height), names, fontsize=8)
    panel.set(xlabel=f"{axis}, with its 90% interval", ylim=(shown.height - 0.4, -0.6))
    figure.legend(frameon=False, loc="outside upper right", ncols=3)
    return figure


def campaign_figure(
    experiments: pl.DataFrame, points: pl.DataFrame, objective: str, target: str, unit: str | None
) -> Figure:
    """The best so far, and the predicted against the measured, from a campaign's status."""
    figure, (left, right) = panels(2)
    _progress(left, experiments, label(objective, unit if objective == target else None))
    _parity(right, points, label(target, unit))
    return figure


def replay_figure(replay: Replay) -> Figure:
    """How soon a goal turns up, beside random choice."""
    figure, (panel,) = panels()
    runs = replay.runs
    reached = runs.filter("reached")["experiments"].to_numpy()
    last = min(max(runs["spent"].to_numpy().max(), 2 * replay.at_random), replay.pool)
    counts = np.arange(int(last) + 1)
    missing = np.cumprod(np.maximum(1 - replay.goals / (replay.pool - counts[:-1]), 0))
    share = (reached <= counts[:, None]).sum(axis=1) / runs.height
    panel.step(counts, 100 * share, where="post", label=f"{replay.strategy}, {runs.height} seeds")
    panel.plot(counts[1:], 100 * (1 - missing), color=GREY, label="random choice")
    panel.set(xlabel="Experiments", ylabel=f"Has found one of the {replay.goals} best (%)")
    panel.legend(frameon=False)
    return figure


def _progress(panel: Axes, experiments: pl.DataFrame, axis: str) -> None:
    rounds, results = experiments["round"].to_numpy(), experiments["result"].to_numpy()
    place = experiments.select((pl.int_range(pl.len()) / pl.len()).over("round")).to_series()
    x = rounds - 0.2 + 0.4 * place.to_numpy()
    control = (experiments["purpose"] == "reference").to_numpy()
    panel.scatter(x[~control], results[~control], s=22, color=BLUE, label="experiment")
    if control.any():
        panel.scatter(x[control], results[control], s=26, marker="s", color=GREY, label="reference")
    panel.step(x, experiments["best_so_far"], where="post", color=ORANGE, label="best so far")
    panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    panel.set(xlabel="Round", ylabel=axis)
    panel.legend(ncols=3, **_ABOVE)


def _parity(panel: Axes, points: pl.DataFrame, axis: str) -> None:
    panel.set(xlabel=f"Measured {axis}", ylabel="Predicted beforehand, with 90% interval")
    if points.is_empty():
        panel.text(0.5, 0.5, "No predicted experiment is back yet", ha="center", color=GREY)
        return
    for (number,), rows in points.group_by("round", maintain_order=True):
        (dots,) = panel.plot(
            rows["measured"], rows["prediction"], "o", ms=4, label=f"round {number}"
        )
        panel.vlines(rows["measured"], rows["lower"], rows["upper"], dots.get_color(), alpha=0.2)
    ends = points.select("measured", "prediction").to_numpy()
    panel.plot(*[[ends.min(), ends.max()]] * 2, color=GREY, linewidth=0.8)
    panel.legend(ncols=4, **_ABOVE)


def _bars(rows: pl.DataFrame, name: str) -> np.ndarray | None:
    ends = ["lower", "upper"] if name == "prediction" else [f"{name}_lower", f"{name}_upper"]
    return abs(rows[ends].to_numpy().T - rows[name].to_numpy()) if ends[0] in rows else None
