"""From conversion curves to their light-off figures, and to zeolites with a wide window."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from catalode.util.tabulate import tabulate

if TYPE_CHECKING:
    from catalode.api.store import Store

PUBLIC_FILES = ["scr/SCR.csv"]
SPACE = Path(__file__).parent / "spaces" / "scr.toml"
QUICK_MODEL = {
    "name": "lightgbm",
    "parameters": {"n_estimators": 300, "learning_rate": 0.12, "extra_trees": True},
}

# Made-up activities, and the share of each that survives ageing.
_ZEOLITES = {"SSZ-13": (1.0, 0.8), "ZSM-5": (0.7, 0.3), "Beta": (0.6, 0.5)}


def simulate() -> pl.DataFrame:
    """Fresh and aged zeolites: first-order reduction, less what ammonia's oxidation takes."""
    random = np.random.default_rng(0)
    celsius = np.arange(150.0, 551, 50)
    warmth = 1 / 523.15 - 1 / (celsius + 273.15)
    curves = []
    for support in 10 * list(_ZEOLITES):
        cu, fe = random.integers(0, 9) / 2, random.integers(1, 6) / 2
        si_al, ghsv = float(random.choice([6, 12, 25])), random.integers(1, 4) * 1e5
        activity, surviving = _ZEOLITES[support]
        rate = activity * (2 * cu * np.exp(6000 * warmth) + 0.3 * fe * np.exp(7000 * warmth))
        burnt = 1 - 1 / (1 + 0.001 * (cu + 0.2 * fe) * np.exp(6500 * warmth))
        for aged in (False, True):
            reduced = 1 - np.exp(
                -rate * (surviving if aged else 1) * 2e5 / ghsv * (12 / si_al) ** 0.3
            )
            conversion = 100 * reduced * (1 - burnt) + random.normal(0, 0.7, len(celsius))
            curve = {
                "support": support,
                "si_al": si_al,
                "cu_wt_pct": cu,
                "fe_wt_pct": fe,
                "calcination_c": 550.0,
                "calcination_h": 5.0,
                "ageing_c": 750.0 if aged else None,
                "ageing_h": 16.0 * aged,
                "ageing_h2o_vol_pct": 10.0 * aged,
                "no_ppm": 500.0,
                "nh3_ppm": 500.0,
                "o2_vol_pct": 5.0,
                "h2o_vol_pct": 5.0,
                "ghsv_per_h": ghsv,
                "temperature_c": celsius,
                "conversion_pct": conversion.clip(0, 100).round(1),
                "reference": "simulated",
            }
            curves.append(pl.DataFrame(curve))
    return pl.concat(curves, how="vertical_relaxed")


def run(store: Store, out: Path) -> None:
    print("\nThe widest measured windows above 90%, from the scr_curves view:")
    widest = store.rows(
        "SELECT catalyst_key, round(t50_c) AS t50_c, round(t90_c) AS t90_c, "
        "round(window_90_c) AS window_90_c, window_open "
        "FROM scr_curves ORDER BY scr_curves.window_90_c DESC, curve LIMIT 4"
    )
    print(tabulate(*widest), end="\n\n")
    print("Training a quick model. `catalode train scr` takes longer and is more accurate.")
    model = store.train("scr", store.models_folder / "scr", model=QUICK_MODEL)
    print(model, end="\n\n")
    print("For each zeolite, the loadings that convert over 90% in most of 150-500 °C:")
    print(store.screen(model, SPACE, out / "candidates.csv", top=1))
