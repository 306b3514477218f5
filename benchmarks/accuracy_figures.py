"""`digitise` with its defaults, on figures whose data are known.

A point counts if it is in its own series and within 0.5% of each axis; a traced line counts where
it is that near the true curve. A refusal counts as nothing found. Images are given only the values
of their first and last labels, and vector figures nothing. The seeded plots are of simulated data,
with two to four crossing series, a legend, and at random a grid, inward ticks, and a logarithmic or
a reciprocal axis, at 130 to 300 dpi. The published figures are M. Witman's three isotherms and a
plot of lamp spectra.
"""

import tempfile
from pathlib import Path

import numpy as np

import catalode
from benchmarks.harness import Figure, Influence, data_folder
from tests.support.plots import LINES, MARKERS, draw, published_isotherms, score

INFLUENCE = Influence(
    "partly",
    "The published figures did. The seeds of the simulated plots did not.",
)
SEEDS = range(100, 104)
FORMS = {"png": "PNG", "jpeg": "JPEG of quality 70", "pdf": "vector PDF"}


def seeded(kind: str, seed: int, form: str, folder: Path) -> tuple[float, float]:
    plot, path = draw(kind, seed, form), folder / f"plot.{form}"
    path.write_bytes(plot.content)
    try:
        found = catalode.open().digitise(path, *(() if form == "pdf" else (plot.x, plot.y)))
    except catalode.CatalodeError:
        return 0, 0
    return score(plot, found, kind in LINES)


def shares(what: str, scores: tuple[float, float], goal: str = "") -> list[Figure]:
    return [
        Figure(f"{what}: true points found", 100 * scores[0], "%", goal=goal),
        Figure(f"{what}: found points that are true", 100 * scores[1], "%"),
    ]


def lamp_error(folder: Path) -> float:
    """The first curve's greatest distance from its data, as a share of the y axis."""
    lines = (folder / "20120613_Lumatec2_Spektren.txt").read_text(encoding="utf-8").splitlines()
    data = np.array([it.replace(",", ".").split("\t")[:4] for it in lines[2:]], dtype=float)
    points = catalode.open().digitise(folder / "Lumatec_Spectra.pdf", keep=[1]).points
    return abs(points["y"].to_numpy() - np.interp(points["x"], data[:, 0], data[:, 2])).max() / 3000


def measure() -> list[Figure]:
    folder, figures = data_folder().parent / "articles" / "figures", []
    isotherms = published_isotherms(folder)
    for form, ticks, goal in (("png", (isotherms.x, isotherms.y), "90%"), ("pdf", (), "100%")):
        found = catalode.open().digitise(folder / f"final_expt_PCT.{form}", *ticks)
        figures += shares(f"Three isotherms, {FORMS[form]}", score(isotherms, found), goal)
    figures.append(
        Figure("Lamp spectrum, vector PDF: largest error", 100 * lamp_error(folder), "%")
    )
    with tempfile.TemporaryDirectory() as scratch:
        for form, label in FORMS.items():
            for name, kinds in (("markers", MARKERS), ("lines", LINES)):
                scores = [seeded(it, seed, form, Path(scratch)) for it in kinds for seed in SEEDS]
                what = f"{len(scores)} seeded plots of {name}, {label}"
                figures += shares(what, np.mean(scores, axis=0).tolist())
    return figures
