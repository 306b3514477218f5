"""How much of the raw HYDPARK export becomes usable, beside pymatgen and the published cleaning.

The export is ingested alone into a new store. pymatgen reads a formula properly if it parses and
names only real elements. An element is invented if it is a dummy species (pymatgen), or one that
the text does not name (Catalode). The published cleaning is HYDPARK_ML_ready.csv,
whose dS and ln P are compared by item number where its dH is the export's.
"""

import re
import tempfile
from pathlib import Path

import polars as pl

import catalode
from benchmarks.harness import Figure, Influence, data_folder
from tests.support.published_hydrides import against_published

INFLUENCE = Influence(
    "yes",
    "The formula reader and the mapping were written with this export at hand.",
)
RECORDS = 2722


def pymatgen_verdict(formula: str) -> str:
    from pymatgen.core import Composition, DummySpecies

    try:
        species = Composition(formula).elements
    except (ValueError, KeyError):
        return "refused"
    return "invented" if any(isinstance(each, DummySpecies) for each in species) else "proper"


def invents(formula: str, composition: str) -> bool:
    """Whether the composition has an element that is neither written nor in a mischmetal."""
    blended = re.sub("CFMm|MmCF|Mm|MM|Lm|Ml", "LaCePrNd", formula)
    symbol = "[A-Z][a-z]?"
    return not set(re.findall(symbol, composition)) <= set(re.findall(symbol, blended))


def measure() -> list[Figure]:
    folder = data_folder() / "hydrides"
    with tempfile.TemporaryDirectory() as scratch:
        store = catalode.open(Path(scratch) / "store.duckdb")
        store.ingest("hydrides", folder / "Sandia_Hydride_Database_final.csv")
        records = store.sql("SELECT formula, composition FROM hydrides")
        set_aside, with_ln_p, trained_on, near = store.sql(
            """SELECT (SELECT count(*) FROM set_aside WHERE fate <> 'skipped'),
                      (SELECT count(ln_p_25c) FROM hydrides_compositions),
                      count(*) FILTER (NOT near_25c_only), count(*) FILTER (near_25c_only)
               FROM hydrides_training WHERE quantity = 'ln_p_25c' AND excluded IS NULL"""
        ).row(0)
        differences = against_published(store, folder)
    definite = records.drop_nulls()
    verdicts = [pymatgen_verdict(formula) for formula in records["formula"]]
    published = len(pl.read_csv(folder / "HYDPARK_ML_ready.csv", infer_schema=False))
    cleaning = "published cleaning"
    return [
        Figure("HYDPARK records accounted for", len(records) + set_aside, goal=f"all {RECORDS:,}"),
        Figure(
            "Records with a definite composition",
            100 * len(definite) / len(records),
            "%",
            100 * verdicts.count("proper") / len(records),
            "pymatgen",
            "at least 83",
        ),
        Figure(
            "Compositions with an invented element",
            sum(invents(*row) for row in definite.rows()),
            "",
            verdicts.count("invented"),
            "pymatgen",
            "none",
        ),
        Figure("Compositions with ln P", with_ln_p, "", published, cleaning, "at least 420"),
        Figure("Of those, passing the training filters", trained_on, goal="at least 400"),
        Figure("Further compositions, from pressures near 25 °C", near),
        Figure(
            f"Largest difference in dS or ln P from {len(differences)} published rows",
            max(differences.max().row(0)),
            goal="at most 0.01",
        ),
    ]
