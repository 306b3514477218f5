"""Candidates in a few lines, for a person."""

import polars as pl

from catalode.util.tabulate import tabulate


def brief(rows: pl.DataFrame, keep: list[str]) -> str:
    """Candidates as a table that fits a terminal. The `keep` columns are not rounded."""
    rows = rows.select(
        pl.exclude("^nearest_.*$", "^.+_(lower|upper)$", "distance", "domain_reason")
    )
    rows = rows.with_columns(pl.col(pl.Float64).exclude(keep).round_sig_figs(4))
    return tabulate(rows.columns, rows.rows())
