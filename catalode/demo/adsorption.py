"""From Catalysis-hub's labelled sites to a ranking of every binary alloy, with no DFT."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from catalode.util.tabulate import tabulate

if TYPE_CHECKING:
    from catalode.api.store import Store

PUBLIC_FILES = ["adsorption/h.csv"]
PRECIOUS = ["Ru", "Rh", "Pd", "Os", "Ir", "Pt", "Au"]
QUICK_MODEL = {
    "name": "lightgbm",
    "parameters": {"n_estimators": 200, "learning_rate": 0.12, "colsample_bytree": 0.3},
}
"""The task's own blend is more accurate, and takes minutes."""

# Made-up binding energies of H in a hollow, in eV, and what each other kind of site adds.
_BINDING = {"Ag": 0.35, "Cu": 0.0, "Zn": 0.6, "Ni": -0.35, "Co": -0.3, "Mo": -0.65, "W": -0.7}
_BINDING |= {"Pt": -0.25, "Pd": -0.3, "Fe": -0.5}
_SITE_COST = {"hollow": 0.0, "bridge": 0.12, "top": 0.5}


def simulate() -> pl.DataFrame:
    """Half the sites of ten metals' binaries. H binds as the mean of its site atoms does."""
    from catalode.science.surfaces.alloys import binaries
    from catalode.science.surfaces.labels import spell_facet

    random = np.random.default_rng(0)
    rows = []
    for alloy in binaries(list(_BINDING)):
        binding = {"A": _BINDING[alloy.a], "B": _BINDING[alloy.b]}
        for label in alloy.site_labels(alloy.close_packed):
            kind, atoms, *_ = label.split("|")
            energy = np.mean([binding[role] for role in atoms.split("_")]) + _SITE_COST[kind]
            site = alloy.name, spell_facet(alloy.close_packed), label
            rows.append((*site, round(energy + random.normal(0, 0.03), 3)))
    sites = pl.DataFrame(rows, ["surface", "facet", "site", "delta_e_ev"], orient="row")
    half = sites.filter(random.random(sites.height) < 0.5)
    return half.with_columns(adsorbate=pl.lit("H"), reference=pl.lit("simulated"))


def run(store: Store, out: Path) -> None:
    print("What becomes of the records, from the adsorption_training view:")
    fates = store.sql(
        "SELECT coalesce(excluded, 'trained on') AS fate, sum(len(record_ids)) AS records, "
        "count(*) AS structures FROM adsorption_training GROUP BY ALL ORDER BY records DESC"
    )
    print(tabulate(fates.columns, fates.rows()), end="\n\n")

    model = store.train("adsorption", store.models_folder / "adsorption", QUICK_MODEL)
    print(model, end="\n\n")
    ranked = store.screen_surfaces(
        model, exclude=PRECIOUS, out=out / "candidates.csv", plot=out / "volcano.png"
    )
    print(f"Of {ranked.height:,} surfaces with no precious metal, those nearest to ΔG(H) = 0 eV:")
    energies = pl.col("prediction", "lower", "upper", "measured").round(2)
    best = ranked.head(6).select("surface", "facet", "site", energies, "measured_site")
    print(tabulate(best.columns, best.rows()))
