"""Matching the reports of two compilations, to the digits that were typed.

The first source has simulated runs on 500 catalysts, in °C and atm. The second repeats half of them
in K and bar, each rounded to its own digits, and has as many others. The time is that of the query
`FROM runs_duplicates`. HyStor is ingested after the HYDPARK export; its column Dataset says which
of its rows were taken from HYDPARK.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import catalode
from benchmarks.harness import Figure, data_folder, seconds
from catalode.schema.collection_folder import Bundle

DEFINITION = """name = "runs"
[fields]
catalyst = { type = "category", role = "recipe" }
t = { unit = "°C", role = "condition" }
p = { unit = "atm", role = "condition" }
rate = { role = "outcome" }
"""
COPIED = """SELECT record_id FROM hydrides JOIN source_cells USING (source_id, source_row)
            WHERE header = 'Dataset' AND as_typed = 'HydPark'"""


def matching(rows: int, folder: str) -> tuple[float, float]:
    """The seconds, and the share of the repeats that is found."""
    random, count = np.random.default_rng(0), rows * 3 // 2
    runs = pl.DataFrame(
        {
            "catalyst": [f"M{n}" for n in random.integers(500, size=count)],
            "t (°C)": random.integers(20, 900, count),
            "p (atm)": random.uniform(1, 90, count).round(1),
            "rate": random.uniform(1, 100, count).round(2),
        }
    )
    converted = {"t (K)": pl.col("t (°C)") + 273, "p (bar)": (pl.col("p (atm)") * 1.01325).round(2)}
    store = catalode.open(Path(folder) / f"{rows}.duckdb")
    store.add_collection(Bundle(DEFINITION))
    store.ingest("runs", runs.head(rows))
    store.ingest("runs", runs.tail(rows).select("catalyst", "rate", **converted))
    took = seconds(lambda: store.sql("FROM runs_duplicates"), repeats=2)
    return took, store.repeats("runs").pairs.height / (rows / 2)


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        (small, _), (large, share) = matching(25_000, folder), matching(100_000, folder)
        store = catalode.open(Path(folder) / "hydrides.duckdb")
        store.ingest("hydrides", data_folder() / "hydrides/Sandia_Hydride_Database_final.csv")
        store.ingest("hydrides", *(data_folder().parent / "tables/hystor_hydrides").glob("*.xlsx"))
        copied = store.sql(COPIED)
        found = copied.join(store.repeats("hydrides").pairs, "record_id").height
    return [
        Figure("Matching two sources of 100,000 rows", large, "s", goal="seconds"),
        Figure("That time over the time for 25,000", large / small, goal="about 4"),
        Figure("Simulated repeats found", 100 * share, "%"),
        Figure(f"Found of HyStor's {len(copied)} rows from HYDPARK", found, goal="at least 700"),
    ]
