"""The volcano of hydrogen evolution, and the surfaces at its top."""

import polars as pl
from matplotlib.figure import Figure

from catalode.report.plots.colours import BLUE, GREY, ORANGE
from catalode.report.plots.style import label, panels

_SHOWN = 20
_ENERGY = "ΔG(H) at the most stable site"


def volcano(surfaces: pl.DataFrame, simulated: bool = False) -> Figure:
    """Of a ranking. Left, every surface and where the best lie. Right, their 90% intervals."""
    figure, (slopes, summit) = panels(2, size=(5.4, 4.8))
    best = surfaces.head(_SHOWN)
    inside, outside = (surfaces.filter(in_domain=verdict) for verdict in (True, False))
    for rows, colour, size, name in (
        (outside, GREY, 10, "outside the domain"),
        (inside, BLUE, 10, "inside the domain"),
        (best, ORANGE, 22, f"the best {best.height}"),
    ):
        if rows.height:
            slopes.scatter(rows["prediction"], -rows["overpotential_v"], size, colour, label=name)
    for row in (
        surfaces.filter(pl.col("surface").is_in(["Pt", "Ni", "Au", "W"]))
        .unique("surface")
        .to_dicts()
    ):
        place = row["prediction"], -row["overpotential_v"]
        side = 1 if place[0] > 0 else -1
        slopes.annotate(
            row["surface"], place, (26 * side, 4), textcoords="offset points", ha="center",
            arrowprops={"arrowstyle": "-", "color": GREY},
        )  # fmt: skip
    slopes.set(xlabel=label(_ENERGY, "eV"), ylabel=label("−(theoretical overpotential)", "V"))
    slopes.legend(loc="lower center", frameon=False)

    places, colours = range(best.height), [BLUE if known else GREY for known in best["in_domain"]]
    summit.axvline(0, color=GREY, linewidth=0.8)
    summit.hlines(places, best["lower"], best["upper"], colours)
    summit.scatter(best["prediction"], places, 18, colours, zorder=3, label="predicted, 90%")
    if "measured" in best and best["measured"].count():
        stored = best["measured"].to_numpy()
        summit.scatter(stored, places, 30, ORANGE, marker="|", zorder=4, label="lowest in training")
        sites = summit.secondary_yaxis("right")
        names = (label(site or "") for site in best["measured_site"])
        sites.set_yticks(places, names, fontsize=7, color=ORANGE)
        sites.tick_params(length=0)
        sites.spines["right"].set_visible(False)
    summit.set_yticks(places, [_name(row) for row in best.to_dicts()], fontsize=8)
    summit.set(xlabel=label(_ENERGY, "eV"), ylim=(best.height - 0.4, -0.6))
    summit.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    if simulated:
        figure.suptitle("From simulated data")
    return figure


def _name(row: dict) -> str:
    facet = f" ({row['facet']})" if row["facet"] else ""
    termination = f" #{row['termination']}" * (row["termination"] > 1)
    return label(f"{row['surface']}{facet}{termination}  {row['site']}")
