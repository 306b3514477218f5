"""A snapshot's folds. They follow from its content alone, so they are the same on any machine."""

import hashlib
from pathlib import Path

import polars as pl

from catalode.errors import CatalodeError

FOLDS = 10


def with_folds(rows: pl.DataFrame) -> pl.DataFrame:
    """`rows`, which are in content order, with a random and a grouped fold each."""
    shuffled = pl.Series([_digest(str(i)) for i in range(rows.height)], dtype=pl.Binary)
    sizes = [0] * FOLDS
    fold_of = {}
    groups = rows["group"].value_counts().rows()
    for group, size in sorted(groups, key=lambda it: (-it[1], _digest(it[0]))):
        fold_of[group] = smallest = sizes.index(min(sizes))
        sizes[smallest] += size
    return rows.with_columns(
        fold_random=shuffled.arg_sort().arg_sort().cast(pl.Int64) % FOLDS,
        fold_grouped=pl.col("group").replace_strict(fold_of, return_dtype=pl.Int64),
    )


def read_folds(path: str | Path) -> pl.DataFrame:
    """A CSV file that gives each `source_row` a `random` and a `grouped` fold."""
    columns = ["source_row", "random", "grouped"]
    try:
        folds = pl.read_csv(Path(path).read_bytes(), columns=columns).cast(pl.Int64)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise CatalodeError(
            f"{path} must be a CSV file of whole numbers under the headers {', '.join(columns)}: "
            f"{str(error).splitlines()[0]}"
        ) from None
    if folds["source_row"].is_duplicated().any() or folds.drop_nulls().height < folds.height:
        raise CatalodeError(f"{path} must list each source_row once, with both of its folds.")
    return folds.rename({"random": "fold_random", "grouped": "fold_grouped"})


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:8]
