"""The method of the HER paper that introduced φ = Nd0² / ψ0, on relaxed H structures.

    python examples/adsorption_paper.py [SOURCE...] [--out FOLDER]

Six tree models, an MLP and an SVR are compared on the 23 site features. SHAP then ranks these for
extra trees, pruning keeps up to ten, and φ is tried alone and with L_bond. Lacking the paper's own
table, with no SOURCE this runs on the 154 H structures of Deimel et al. in CATALODE_DATA.
CatBench's copy of MamunHighT2019 is the nearest source to the paper's.
"""

import argparse
import tempfile
from pathlib import Path

import polars as pl

import catalode
from catalode.ml import Dataset, compare, cross_validate
from catalode.ml.studies import select
from catalode.report import as_text

TREES = [
    "decision_tree",
    "gradient_boosting",
    "random_forest",
    "xgboost",
    "lightgbm",
    "extra_trees",
]
BEST = "extra_trees"


def show(title, table):
    table = table.with_columns(pl.col(pl.Float64).round(3))
    print(title, as_text(table), sep="\n", end="\n\n")


def scores(data, features=None):
    """On random folds, as in the paper, and on unseen chemical systems."""
    found = {}
    for split in ("random", "grouped"):
        result = cross_validate(data, {"name": BEST, "features": features}, split).scores
        found |= {f"{name}_{split}": result[name] for name in ("mae", "r2")}
    return found


def study(store, out=None):
    snapshot = store.snapshot("adsorption_relaxed")
    whole, ten = Dataset.of(snapshot), Dataset.of(store.snapshot("adsorption_relaxed_ten"))
    ranking = compare(whole, [*TREES, "mlp", "svr"], "random")
    title = f"ΔG(H) in eV of {len(whole)} structures, from 23 features, on random folds:"
    show(title, ranking.select("model", "mae", "rmse", "r2"))

    explanation = store.explain(store.train(snapshot, model=BEST), out=out)
    importance = explanation.importance().select("feature", "mean_abs_shap", "direction")
    show("The ten that move extra trees most, by SHAP:", importance.head(10))

    pruned = select(whole, BEST, "random", method="prune", keep=10)
    print(f"Pruning by correlation and importance keeps {', '.join(pruned.figures['kept'])}.")
    print(pruned.verdict, end="\n\n")

    sets = {
        "all 23": (whole, None),
        "the paper's ten": (ten, None),
        "φ and L_bond": (ten, ["phi", "l_bond_angstrom"]),
        "φ alone": (ten, ["phi"]),
    }
    table = pl.DataFrame({"features": name} | scores(*chosen) for name, chosen in sets.items())
    show("Extra trees on fewer features:", table)
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sources", nargs="*", type=Path, help="anything that ingest reads")
    parser.add_argument("--out", type=Path, help="a folder for the SHAP plots")
    options = parser.parse_args()
    sources = options.sources or [catalode.data_folder() / "adsorption" / "simple_adsorbate_db.zip"]
    with tempfile.TemporaryDirectory() as folder:
        store = catalode.open(Path(folder) / "structures.duckdb")
        try:
            store.ingest("adsorption", *sources)
            study(store, options.out)
        except catalode.CatalodeError as error:
            raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
