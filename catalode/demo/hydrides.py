"""From the raw HYDPARK export to ranked TiFe alloys."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from catalode.util.tabulate import tabulate

if TYPE_CHECKING:
    from catalode.api.store import Store

PUBLIC_FILES = [
    "hydrides/Sandia_Hydride_Database_final.csv",
    "hydrides/ML-HYDPARK_v0.0.5.csv",
]
SPACE = Path(__file__).parent / "spaces" / "tife.toml"

# Made-up changes of dH, in kJ/mol, if the element took the whole of its site.
_A_SITE = {"Zr": 45, "Nb": 12, "V": 8}
_B_SITE = {"Mn": 14, "Cr": 28, "Co": 26, "Ni": 42, "Cu": 20, "Al": 18, "Mo": 10}


def simulate() -> pl.DataFrame:
    """Substituted TiFe, with dH linear in each substituent and dS near 106 J/(mol K)."""
    random = np.random.default_rng(0)
    rows = []
    for _ in range(140):
        on_a = {str(random.choice(list(_A_SITE))): random.integers(0, 5) / 20}
        on_b = {str(e): random.integers(0, 5) / 20 for e in random.permutation(list(_B_SITE))[:2]}
        sites = {"Ti": 1 - sum(on_a.values()), **on_a, "Fe": 1 - sum(on_b.values()), **on_b}
        shift = sum((_A_SITE | _B_SITE)[e] * share for e, share in (on_a | on_b).items())
        rows.append(
            {
                "formula": "".join(f"{e}{share:.2f}" for e, share in sites.items() if share),
                "material_class": "AB",
                "enthalpy_kj_mol": round(27.5 + shift + random.normal(0, 0.4), 1),
                "entropy_j_mol_k": round(random.normal(106, 1), 1),
                "capacity_wt_pct": round(1.85 - 0.02 * shift + random.normal(0, 0.05), 2),
                "reference": "simulated",
            }
        )
    return pl.DataFrame(rows)


def run(store: Store, out: Path) -> None:
    print(
        "The compositions with the most reports of a plateau, from the hydrides_compositions view:"
    )
    reported = store.sql(
        "SELECT formula, ln_p_reports AS reports, exp(ln_p_25c) AS plateau_25c_atm, ln_p_spread "
        "FROM hydrides_compositions ORDER BY ln_p_reports DESC, composition LIMIT 4"
    )
    _show(reported)

    model = store.train("hydrides", store.models_folder / "hydrides")
    print(model, end="\n\n")
    plots = store.model("hydrides").explanation
    explanation = store.explain(model, out=plots, sample=200)
    print(f"What moves ln P most, by SHAP. The plots are in {plots}.")
    _show(explanation.importance().drop("feature").head(5))
    print("Substituted TiFe alloys, by their chance of a plateau of 1-30 atm at 25 °C:")
    print(store.screen(model, SPACE, out / "candidates.csv"))


def _show(frame: pl.DataFrame) -> None:
    frame = frame.with_columns(pl.col(pl.Float64).round_sig_figs(3))
    print(tabulate(frame.columns, frame.rows()), end="\n\n")
