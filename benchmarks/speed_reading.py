"""Reading a file into a table, with its header found and its junk rows set aside.

The CSV is a million rows drawn from SCR.csv. It is compared with polars' and pandas' own
`read_csv`, which are told the layout. The workbook is WGS.xlsx, compared with `pandas.read_excel`
given the sheet and the header row. Each time is the best of three.
"""

import tempfile
from pathlib import Path

import pandas as pd
import polars as pl

from benchmarks.harness import Figure, data_folder, seconds
from catalode.readers import read


def measure() -> list[Figure]:
    points = pl.read_csv(data_folder() / "scr" / "SCR.csv")
    numbers = points.select(pl.col(pl.Float64)).columns
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "million.csv"
        points.sample(1_000_000, with_replacement=True, seed=0).write_csv(path)
        ours = seconds(lambda: read(path, numbers=numbers))
        by_polars = seconds(lambda: pl.read_csv(path))
        by_pandas = seconds(lambda: pd.read_csv(path))
    book = data_folder() / "other" / "WGS.xlsx"
    sheet = seconds(lambda: read(book, sheet="Sheet1"))
    sheet_by_pandas = seconds(lambda: pd.read_excel(book, header=8))
    return [
        Figure("Read a CSV of 1,000,000 rows", ours, "s", by_polars, "polars.read_csv"),
        Figure("Read a CSV of 1,000,000 rows", ours, "s", by_pandas, "pandas.read_csv"),
        Figure(
            "Read a workbook of 366,000 cells", sheet, "s", sheet_by_pandas, "pandas.read_excel"
        ),
    ]
