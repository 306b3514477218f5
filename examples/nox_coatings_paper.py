"""The screening of Lin et al. (J. Mater. Chem. A, 2024, doi:10.1039/d4ta01319k).

    python examples/nox_coatings_paper.py [STORE] [--out recipes.csv]

Three models predict NO conversion, NO2 selectivity and visible transmittance for 27,378 recipes.
Those of at least 70% transmittance are ranked by glazing score. The paper's data are unpublished,
so with no STORE of your own this runs on 56 SIMULATED ones.
"""

import argparse
import tempfile
from pathlib import Path

import polars as pl

import catalode
from catalode.demo.nox_coatings import SPACE, simulate
from catalode.report import as_text, write_table

RECIPE = ["deposition_c", "bubbler_c", "time_min"]
TASKS = ["nox_coatings", "nox_coatings_selectivity", "nox_coatings_vlt"]


def rank_recipes(store, model=None):
    models = [store.train(task, model=model) for task in TASKS]
    screen = store.screen(models[0], SPACE, others=models[1:], top=27_378, trust_all=True)
    print(f"{screen.feasible:,} of {screen.evaluated:,} recipes are transparent enough.")

    # The grid is the same for every precursor, but each was tested over a range of its own.
    tested = (
        store.sql("FROM nox_coatings WHERE no_conversion_pct IS NOT NULL")
        .group_by("precursor")
        .agg(pl.col(RECIPE).min().name.prefix("min_"), pl.col(RECIPE).max().name.prefix("max_"))
    )
    within = pl.all_horizontal(
        pl.col(name).is_between(f"min_{name}", f"max_{name}") for name in RECIPE
    )
    return screen.candidates.join(tested, "precursor", "left", maintain_order="left").select(
        *screen.candidates.columns, outside_tested_range=~within.fill_null(False)
    )


def best(ranked):
    details = ["^nearest_.*$", "^.+_(lower|upper)$", "distance", "domain_reason"]
    return as_text(ranked.head(5).select(pl.exclude(details)))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("store", nargs="?", type=Path)
    parser.add_argument("--out", type=Path, help="a file for all the transparent recipes")
    parser.add_argument("--model", help="a model's name, in place of the tasks' default")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store = catalode.open(options.store or Path(folder) / "simulated.duckdb")
        if not options.store:
            print("These results are of SIMULATED samples.")
            store.ingest("nox_coatings", simulate())
        ranked = rank_recipes(store, options.model)

    counts = ranked.group_by("precursor").agg(
        transparent=pl.len(), outside_tested_range=pl.col("outside_tested_range").sum()
    )
    print(as_text(counts.sort("precursor")))
    print("\nThe best:", best(ranked), sep="\n")
    print("\nThe best within a tested range:")
    print(best(ranked.filter(outside_tested_range=False)))
    if options.out:
        write_table(ranked, options.out)


if __name__ == "__main__":
    main()
