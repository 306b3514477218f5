"""The look that all plots share. Nothing here touches pyplot's global state."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from catalode.report.plots.colours import COLOURS
from catalode.util.safe_write import check_plot_file, output_file


def panels(
    columns: int = 1, rows: int = 1, size: tuple[float, float] = (5.2, 3.8)
) -> tuple[Figure, list[Axes]]:
    """A figure and its axes, row by row. `size` is one panel's, in inches."""
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), dpi=130, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in axes:
        panel.set_prop_cycle(color=COLOURS)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def label(name: str, unit: str | None = None) -> str:
    """An axis label. A dollar sign in a user's text stays text, and starts no mathematics."""
    return (f"{name} ({unit})" if unit else name).replace("$", r"\$")


def save(figure: Figure, path: str | Path) -> None:
    check_plot_file(path)
    with output_file(path, "plot") as draft:
        figure.savefig(draft)
