"""From a paper's workbooks to checked photon fluxes, and a catalyst for each alcohol."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from catalode.util.tabulate import tabulate

if TYPE_CHECKING:
    from catalode.api.store import Store

PUBLIC_FILES = [
    "photo_her/all_lit_data.xlsx",
    "photo_her/all_exp_data.xlsx",
    "photo_her/main_model_predictions_data.xlsx",
]
SPACE = Path(__file__).parent / "spaces" / "photo_her.toml"

# Made-up activities, and the loading at which each metal does best, in wt%.
_METALS = {
    "Pt": (1.0, 1.0),
    "Pd": (1.1, 0.75),
    "Au": (0.8, 2.0),
    "Ni": (0.5, 0.5),
    "Cu": (0.4, 1.5),
}
_ALCOHOLS = {
    "methanol": 1,
    "ethanol": 0.85,
    "2-propanol": 0.6,
    "ethylene glycol": 1.3,
    "glycerol": 1.7,
}
_LAMPS = [("blacklight 365 nm", 6.5), ("300 W Xe lamp", 250), ("AM 1.5G", 100), ("LED 365 nm", 20)]


def simulate() -> pl.DataFrame:
    """Twelve studies, with rates that follow AcP and have an optimum in the loading."""
    from catalode.science.light import active_flux

    random = np.random.default_rng(0)
    rows = []
    for study in range(12):
        lamp, intensity = _LAMPS[study % len(_LAMPS)]
        rig = (
            random.lognormal(0, 0.1) * (active_flux(lamp, intensity, 3.15).acp_cm2_s / 1e16) ** 0.8
        )
        for _ in range(15):
            metal, alcohol = (str(random.choice(list(names))) for names in (_METALS, _ALCOHOLS))
            loading, percent = random.integers(1, 17) / 4, random.integers(1, 10) * 10
            activity, best = _METALS[metal]
            rate = 150 * rig * activity * _ALCOHOLS[alcohol] * percent / (percent + 10)
            rate *= 2 / (loading / best + best / loading) * random.lognormal(0, 0.05)
            rows.append(
                {
                    "cocatalyst": metal,
                    "loading_wt_pct": loading,
                    "alcohol": alcohol,
                    "alcohol_vol_pct": float(percent),
                    "lamp": lamp,
                    "intensity_mw_cm2": float(intensity),
                    "band_gap_ev": 3.15,
                    "rate_umol_h": round(rate, 1),
                    "reference": f"simulated study {study + 1}",
                }
            )
    return pl.DataFrame(rows)


def run(store: Store, out: Path) -> None:
    print("\nThe commonest lamps, and the spectrum that each was read as:")
    print(tabulate(*store.rows("FROM photo_her_lamps LIMIT 4")), end="\n\n")
    _, [(impossible, ratio)] = store.rows(
        "SELECT count(*), median(reported_over_computed) FROM photo_her_reported_acp "
        "WHERE impossible"
    )
    if impossible:
        print(
            f"{impossible} reported photon fluxes exceed intensity / band gap, which no spectrum "
            f"can. They are typically {ratio:.1f} times the computed ones, which the model uses.\n"
        )
    model = store.train("photo_her", store.models_folder / "photo_her")
    print(model, end="\n\n")
    print("The best catalyst for each alcohol, under 6.5 mW/cm2 at 365 nm:")
    print(store.screen(model, SPACE, out / "candidates.csv", top=1))
