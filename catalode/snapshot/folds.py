"""A snapshot's folds. They follow from its content alone, so they are the same on any machine."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from catalode.errors import CatalodeError

FOLDS = 10
REPORT = "_report"
"""Among a snapshot's inputs where sources repeat each other: the report that each row gives."""
EXPERIMENT = "_experiment"
"""Among a snapshot's inputs where there are replicates: the experiment that each row measures."""


def with_folds(rows: pl.DataFrame, reports: pl.Series) -> pl.DataFrame:
    """`rows`, which are in content order, with a random and a grouped fold each.

    Rows with one number in `reports` repeat one report, and share their random fold.
    """
    shuffled = pl.Series([_digest(str(i)) for i in reports], dtype=pl.Binary)
    sizes = [0] * FOLDS
    fold_of = {}
    groups = rows["group"].value_counts().rows()
    for group, size in sorted(groups, key=lambda it: (-it[1], _digest(it[0]))):
        fold_of[group] = smallest = sizes.index(min(sizes))
        sizes[smallest] += size
    return rows.with_columns(
        fold_random=(shuffled.rank("dense").cast(pl.Int64) - 1) % FOLDS,
        fold_grouped=pl.col("group").replace_strict(fold_of, return_dtype=pl.Int64),
    )


def reports_of(count: int, links: Iterable[tuple[int, int]]) -> pl.Series:
    """For each of `count` rows, the place of the first row to which `links` lead from it."""
    first = list(range(count))

    def find(place: int) -> int:
        while first[place] != place:
            first[place] = first[first[place]]
            place = first[place]
        return place

    for link in links:
        low, high = sorted(map(find, link))
        first[high] = low
    return pl.Series(REPORT, map(find, range(count)), pl.Int64)


def shared_groups(groups: pl.Series, reports: pl.Series, sources: pl.Series) -> pl.Series:
    """`groups`, changed so that a report lies in one: the one that its first source gives it.

    Two compilations name one paper in two ways, so the rest of the later one's group follows. It
    does not where its repeats lead to several groups, as those of "see the handbook" would.
    """
    rows = pl.DataFrame({"group": groups, REPORT: reports, "source": sources})
    home = pl.col("group").sort_by("source", "group").first().over(REPORT)
    rows = rows.with_columns(home=home)
    moves = rows.filter(pl.col("home") != pl.col("group")).unique(["group", "home"])
    whole = moves.filter(pl.col("group").is_unique())
    return rows["home"].replace(whole["group"], whole["home"]).alias("group")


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
