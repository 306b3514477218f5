"""Seeded plots of simulated data, and how well a digitised figure matches their data."""

import io
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from PIL import Image
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

PALETTES = (
    ("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728"),
    ("#000000", "#ff0000", "#0000ff", "#008000"),
    ("#515151", "#f14040", "#1a6fdf", "#37ad6b"),
    ("#0072bd", "#d95319", "#edb120", "#7e2f8e"),
)
NAMES = ("Ni/CeO2", "300 K", "Sample B", "Pt-Al2O3 (aged)")
MARKERS = ("filled", "joined", "open", "black", "error bars", "edged", "crowded")
LINES = ("curves", "dashed", "black curves", "spectra")
_STRAIGHT = {"linear": np.positive, "log": np.log, "reciprocal": np.reciprocal}


@dataclass
class Plot:
    content: bytes
    x: tuple
    """The first and the last label."""
    y: tuple
    scales: tuple
    limits: np.ndarray
    series: list
    """For each, a row of x and y for each point."""

    def shares(self, points):
        """Places as shares of each axis."""
        columns = []
        for values, scale, ends in zip(np.transpose(points), self.scales, self.limits, strict=True):
            low, high = _STRAIGHT[scale](ends)
            columns.append((_STRAIGHT[scale](values) - low) / (high - low))
        return np.column_stack(columns)


def draw(kind, seed, form="png"):
    """A plot of a kind in `MARKERS` or `LINES`, as png, jpeg (quality 70) or pdf."""
    random = np.random.default_rng([seed, (MARKERS + LINES).index(kind)])
    style = {
        "font.family": random.choice(["DejaVu Sans", "DejaVu Serif", "STIXGeneral"]),
        "font.size": random.integers(9, 13),
        "axes.linewidth": random.choice([0.8, 1.3]),
        "pdf.fonttype": int(random.choice([3, 42])),
    }
    with matplotlib.rc_context(style):
        figure = Figure(figsize=(5, 3.9), layout="constrained")
        axes = figure.subplots()
        plot = _frame(axes, random)
        (_lines if kind in LINES else _markers)(axes, plot, kind, random)
        axes.legend(loc="upper left", frameon=random.random() < 0.5, ncols=random.choice([1, 1, 2]))
        plot.content = saved(figure, form, random.choice([130, 200, 300]))
    return plot


def saved(figure, form="png", dpi=150):
    buffer = io.BytesIO()
    figure.savefig(buffer, format="pdf" if form == "pdf" else "png", dpi=dpi)
    if form == "jpeg":
        image, buffer = Image.open(buffer).convert("RGB"), io.BytesIO()
        image.save(buffer, "JPEG", quality=70)
    return buffer.getvalue()


def _frame(axes, random):
    scales = (random.choice(["linear"] * 3 + ["reciprocal"]), random.choice(["linear", "log"]))
    if scales[0] == "reciprocal":
        axes.set_xscale("function", functions=(lambda t: -1 / np.maximum(t, 1), lambda u: -1 / u))
        x, x_limits = [300, 350, 400, 500, 700], (290, 750)
    else:
        x, x_limits = np.arange(100, 601, 100), [(100, 600), (70, 640)][random.integers(2)]
    if scales[1] == "log":
        axes.set_yscale("log")
        y, y_limits = [0.01, 0.1, 1, 10], (0.01, 30)
    else:
        y, y_limits = np.arange(0, 101, 20), [(0, 100), (-5, 110)][random.integers(2)]
    axes.set(xticks=x, yticks=y, xlim=x_limits, ylim=y_limits, xlabel="T (K)", ylabel="P (bar)")
    if random.random() < 0.5:
        axes.minorticks_on()
    if scales[0] == "reciprocal":
        axes.xaxis.set_minor_locator(NullLocator())
    if random.random() < 0.4:
        axes.tick_params(which="both", direction="in", top=True, right=True)
    elif random.random() < 0.4:
        axes.spines[["top", "right"]].set_visible(False)
    if random.random() < 0.4:
        axes.set_axisbelow(True)
        axes.grid(linestyle=random.choice(["-", "--", ":"]))
    limits = np.array([x_limits, y_limits], dtype=float)
    return Plot(b"", (x[0], x[-1]), (y[0], y[-1]), scales, limits, [])


def _values(axes, shares):
    return (axes.transLimits.inverted() + axes.transScale.inverted()).transform(shares)


def _rising(x, number, random):
    """Light-off curves that cross, and that leave room for the legend."""
    middle, width = random.uniform(0.45, 0.7), random.uniform(0.05, 0.16)
    foot, top = (
        0.05 + 0.09 * number,
        random.uniform(0.5, 0.68) if number % 2 else random.uniform(0.6, 0.72),
    )
    return foot + (top - foot) / (1 + np.exp((middle - x) / width))


def _markers(axes, plot, kind, random):
    colours = ("#000000",) * 4 if kind == "black" else PALETTES[random.integers(len(PALETTES))]
    shapes, size = random.permutation(list("os^Dv")), random.uniform(5, 7.5)
    for number in range(random.integers(2, 5)):
        count = 45 if kind == "crowded" else random.integers(8, 16)
        x = np.linspace(0.04, 0.96, count) + random.uniform(-0.2, 0.2, count) / count
        y = _rising(x, number, random) + random.normal(0, 0.006, count)
        points = _values(axes, np.column_stack([x, y]))
        joined = kind == "joined" or (kind != "filled" and random.random() < 0.5)
        look = {"color": colours[number], "marker": shapes[number], "ms": size, "lw": 1.1}
        look |= {"ls": random.choice(["-", "--"]) if joined else "", "label": NAMES[number]}
        if kind == "open" or (kind == "black" and number % 2):
            look["mfc"] = random.choice(["white", "none"])
        if kind == "edged":
            look |= {"mec": "black", "mew": 0.7}
        if kind == "error bars":
            ends = [_values(axes, np.column_stack([x, y + it]))[:, 1] for it in (-0.035, 0.035)]
            axes.errorbar(*points.T, abs(ends - points[:, 1]), capsize=2.5, **look)
        else:
            axes.plot(*points.T, **look)
        plot.series.append(points)


def _lines(axes, plot, kind, random):
    black = kind == "black curves"
    colours = ("#000000",) * 4 if black else PALETTES[random.integers(len(PALETTES))]
    x, width = np.linspace(0.03, 0.97, 600), random.uniform(1, 2)
    for number in range(2 if black else random.integers(2, 5)):
        y = _rising(x, number, random)
        if black and number:
            y = 0.68 - y * 0.8
        if kind == "spectra":
            peaks = np.exp(-(((x[:, None] - random.uniform(0.1, 0.9, 4)) / 0.012) ** 2))
            y = (
                0.04
                + 0.14 * number
                + peaks @ random.uniform(0.03, 0.15, 4)
                + random.normal(0, 0.002, 600)
            )
        points = _values(axes, np.column_stack([x, y]))
        style = random.choice(["--", "-."]) if kind == "dashed" else "-"
        axes.plot(*points.T, style, color=colours[number], lw=width, label=NAMES[number])
        plot.series.append(points)


def score(plot, found, lines=False, within=0.005):
    """The share of the true points that were found, each in its own series and within a share of
    each axis, and the share of the points found that are true. Lines are compared by distance."""
    true = [plot.shares(points) for points in plot.series]
    ours = [plot.shares(found.axes.values(series.places)) for series in found.series]
    hits = np.array([[_hits(a, b, lines, within) for b in ours] for a in true])
    pairs = linear_sum_assignment(hits[..., 0], maximize=True)
    recalled, right = hits[pairs].sum(axis=0)
    return recalled / sum(map(len, true)), right / sum(map(len, ours))


def _hits(true, ours, lines, within):
    if not lines:
        near = abs(true[:, None] - ours).max(axis=2) < within
        return [near[linear_sum_assignment(near, maximize=True)].sum()] * 2

    def on(points, curve):
        path = np.linspace(curve[:-1], curve[1:], 2 + 6000 // len(curve)).reshape(-1, 2)
        return (KDTree(path).query(points, p=np.inf)[0] < within).sum()

    return [on(true, ours), on(ours, true)] if len(ours) > 1 else [0, 0]


def published_isotherms(folder):
    """The data of M. Witman's figure of three isotherms, in the order of its legend."""
    series = [
        np.loadtxt(
            folder / f"{name}_PCT.csv", delimiter=",", skiprows=1, usecols=(0, 1), encoding="utf-8"
        )
        for name in ("AlTiVCr", "AlTiVNbTa", "TiVZrNbHf")
    ]
    limits = np.array([(0, 2.2), (0.01, 200)])
    return Plot(b"", (0, 2.2), (0.01, 100), ("linear", "log"), limits, series)


TEMPERATURES, RATES = [150, 220, 300, 380, 450], [0.4, 8, 20, 90, 300]


def rate_plot(form="png"):
    """Red markers of `RATES`, on a log axis, in which `place_of` finds any value."""
    figure = Figure(figsize=(5, 4))
    axes = figure.add_axes((0.2, 0.2, 0.7, 0.7), xlim=(100, 500), ylim=(0.1, 1000), yscale="log")
    axes.plot(TEMPERATURES, RATES, "o", color="red")
    axes.set(xticks=range(100, 501, 100), xlabel="T (K)", ylabel="rate")
    return saved(figure, form, 100)


def place_of(temperature, rate, dpi=100):
    """From the top left, in the image's pixels or, at 72 dpi, in the page's points."""
    across, up = (temperature - 100) / 400, float(np.log10(rate / 0.1)) / 4
    return round((1 + 3.5 * across) * dpi, 1), round((3.2 - 2.8 * up) * dpi, 1)
