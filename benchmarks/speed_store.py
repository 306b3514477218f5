"""Whole processes, imports included, best of three. The file is simulated: 18 columns, of which 14
are numbers with ranges, two are categories and two are text. Catalode validates it and keeps the
bytes, every cell as typed and the records. The baseline reads it with pandas, checks the same
types, ranges and vocabularies with pandera, and writes it to SQLite. Memory is the peak resident
size. The correction halves one field of every record. The first release is measured if
CATALODE_FIRST_RELEASE names the folder that holds its package."""

import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import catalode
from benchmarks.harness import Figure, process
from catalode.schema.collection import Collection

NUMBERS = [f"x{n}" for n in range(14)]
TERMS = {"metal": ["Pt", "Pd", "Ni", "Cu"], "support": ["TiO2", "CeO2", "Al2O3"]}
FIELDS = {
    "sample": {"type": "text"},
    **{name: {"range": [0, 1000], "plausible": [0, 999.99]} for name in NUMBERS},
    **{
        name: {"type": "category", "closed": True, "vocabulary": {term: [] for term in terms}}
        for name, terms in TERMS.items()
    },
}
BASELINE = f"""
import sqlite3, sys, pandas, pandera.pandas as pa
columns = {{name: pa.Column(float, pa.Check.in_range(0, 1000)) for name in {NUMBERS}}}
columns |= {{name: pa.Column(str, pa.Check.isin(terms)) for name, terms in {TERMS}.items()}}
columns |= {{name: pa.Column(str) for name in ("sample", "reference")}}
frame = pa.DataFrameSchema(columns).validate(pandas.read_csv(sys.argv[1]), lazy=True)
with sqlite3.connect(sys.argv[2]) as connection:
    frame.to_sql("runs", connection, index=False, if_exists="replace")
"""
CORRECTION = "UPDATE runs SET x0 = x0 / 2"
QUERY = "SELECT metal, count(*) FROM runs GROUP BY ALL"
BARE_QUERY = f"""
import sys, duckdb
print(duckdb.connect(sys.argv[1], read_only=True).sql({QUERY!r}).fetchall())
"""


def write_runs(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    with path.open("wb") as stream:
        for start in range(0, rows, 250_000):
            n = min(250_000, rows - start)
            frame = pl.DataFrame(
                {name: random.uniform(0, 1000, n).round(2) for name in NUMBERS}
                | {
                    name: pl.Series(terms)[random.integers(len(terms), size=n)]
                    for name, terms in TERMS.items()
                }
            )
            number = pl.int_range(start, start + n)
            labels = {
                "sample": pl.format("S{}", number),
                "reference": pl.format("simulated {}", number // 1000),
            }
            frame.with_columns(**labels).write_csv(stream, include_header=not start)


def first_release(package: str, file: Path) -> float:
    """The seconds that the release in that folder takes to ingest the file into its own store."""
    start = f"import sys; sys.path.insert(0, {package!r}); import catalode; "
    blank, store = file.with_name("first blank.duckdb"), file.with_name("first.duckdb")
    definition = file.with_name("runs.toml")
    definition.write_text(Collection.from_dict({"name": "runs", "fields": FIELDS}).to_toml())
    command = ("-c", start + "from catalode.cli import main; main()", "--db")
    process(*command, blank, "collection", "add", definition)
    return min(
        process(*command, shutil.copy(blank, store), "ingest", "runs", file)[0] for _ in range(9)
    )


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        blank, store, file = folder / "blank.duckdb", folder / "store.duckdb", folder / "runs.csv"
        catalode.open(blank).add_collection(
            Collection.from_dict({"name": "runs", "fields": FIELDS})
        )

        def ingest(rows: int, repeats: int = 3) -> tuple[float, float]:
            write_runs(file, rows)
            return min(
                process("-m", "catalode", "--db", shutil.copy(blank, store), "ingest", "runs", file)
                for _ in range(repeats)
            )

        def best(*arguments: object, repeats: int = 3) -> float:
            return min(process(*arguments)[0] for _ in range(repeats))

        def command(*words: object) -> tuple[float, float]:
            return process("-m", "catalode", "--db", store, *words)

        large, large_memory = ingest(10_000_000, repeats=1)
        million, memory = ingest(1_000_000)
        pandas = best("-c", BASELINE, file, folder / "runs.sqlite")
        changes = {
            "Correct all 1,000,000 rows": command("curate", CORRECTION, "--why", "benchmark"),
            "Its diff": command("diff", 2, 3),
            "Its revert": command("revert", 3),
        }
        small, _ = ingest(100, repeats=9)
        imports = best("-c", "import duckdb, polars, pydantic.main", repeats=9)
        query = best("-m", "catalode", "--db", store, "sql", QUERY, repeats=9)
        bare = best("-c", BARE_QUERY, store, repeats=9)
        usage = best("-m", "catalode", "--help", repeats=9)
        first = [
            Figure(
                "Ingest 100 rows", small, "s", first_release(path, file), "first release", "half"
            )
            for path in filter(None, [os.environ.get("CATALODE_FIRST_RELEASE")])
        ]
    return [
        Figure("Ingest 1,000,000 rows", million, "s", pandas, "pandas, pandera, SQLite", "a third"),
        Figure("Its memory", memory, "GB", goal="under 2"),
        *(
            figure
            for what, (took, peak) in changes.items()
            for figure in (
                Figure(what, took, "s", million, "their ingest", "at most twice"),
                Figure("Its memory", peak, "GB", goal="under 2"),
            )
        ),
        Figure("Ingest 10,000,000 rows", large, "s", million, "1,000,000 rows", "at most 12 times"),
        Figure("Its memory", large_memory, "GB", goal="under 6"),
        Figure("Ingest 100 rows", small, "s", imports, "imports alone", "at most 1 s more"),
        *first,
        Figure(
            "A small `catalode sql`", query, "s", bare, "Python with duckdb", "at most 2.5 times"
        ),
        Figure("`catalode --help`", usage, "s", goal="under 0.2"),
    ]
