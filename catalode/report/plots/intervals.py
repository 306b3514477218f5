"""Whether the 90% intervals hold, where they are narrow and where they are wide."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl
from matplotlib.figure import Figure

from catalode.report.plots.colours import BLUE, GREY, ORANGE
from catalode.report.plots.style import label, panels

if TYPE_CHECKING:
    from catalode.snapshot.task import Variable

_SHOWN, _BINS = 120, 5


def interval_coverage(out_of_fold: pl.DataFrame, target: Variable) -> Figure:
    """Some rows of unseen groups against their intervals, and the coverage by interval width."""
    rows = out_of_fold.with_columns(
        inside=pl.col("measured").is_between("lower", "upper"),
        width=pl.col("upper") - pl.col("lower"),
    )
    figure, (left, right) = panels(2, size=(4.6, 3.6))
    some = rows.sort("grouped").gather_every(-(-rows.height // _SHOWN)).with_row_index("place")
    left.vlines(some["place"], some["lower"], some["upper"], GREY, alpha=0.35)
    for inside, colour, text in ((True, BLUE, "measured, inside"), (False, ORANGE, "outside")):
        points = some.filter(inside=inside)
        left.scatter(points["place"], points["measured"], s=9, color=colour, label=text, zorder=3)
    left.set(xlabel="Rows, in order of prediction", ylabel=label(target.name, target.unit))
    left.legend(frameon=False, fontsize=8)

    fifth = pl.int_range(pl.len()) * _BINS // pl.len()
    bins = (
        rows.sort("width")
        .group_by(fifth, maintain_order=True)
        .agg(pl.mean("inside"), pl.median("width"))
    )
    right.bar(range(bins.height), 100 * bins["inside"], color=BLUE, width=0.6)
    right.axhline(90, color=ORANGE, linewidth=1)
    right.set_xticks(range(bins.height), [f"{width:.3g}" for width in bins["width"]])
    right.set(
        xlabel=label("Median width, by fifth of the rows", target.unit),
        ylabel="Inside the interval (%)",
        ylim=(0, 100),
    )
    return figure
