"""When two rows say the same: equal, but for the digits that saving a file again drops."""

from collections.abc import Sequence

import polars as pl

GROUP = "_group"


def close(one: pl.Expr, other: pl.Expr) -> pl.Expr:
    """A spreadsheet saves ten digits, at most nine decimals, and six digits with an exponent."""
    size = pl.max_horizontal(one.abs(), other.abs())
    six_digits = 5e-6 * size
    lost = pl.when(size < 1e11).then(six_digits.clip(upper_bound=5e-10)).otherwise(six_digits)
    return ((one - other).abs() <= 2e-9 * size + lost).fill_null(one.eq_missing(other))


def alike(rows: pl.DataFrame, columns: Sequence[str], side: str) -> pl.DataFrame:
    """`rows` with a `GROUP` that those share which are alike in `columns`.

    Only groups with several values of `side` are kept. Numbers split the groups one column at a
    time, so that rows which have nothing in common cost one pass.
    """
    filled = [it for it in map(rows.get_column, columns) if it.null_count() < len(it)]
    numbers = [
        it for it in filled if it.dtype.is_float() and (it.has_nulls() or it.min() != it.max())
    ]
    exact = [it.name for it in filled if not it.dtype.is_float()]
    group, value = pl.col(GROUP), pl.col("_value")
    mixed = pl.col(side).min().over(GROUP) != pl.col(side).max().over(GROUP)
    first = pl.col("_at").min()
    left = (
        rows.select(side, *exact)
        .with_row_index("_at")
        .select("_at", side, (first.over(exact) if exact else first).alias(GROUP))
        .filter(mixed)
        .sort(GROUP)
    )
    for column in numbers:
        if left.is_empty():
            break
        left = left.with_columns(_value=column.gather(left["_at"]))
        starts = group.ne_missing(group.shift())
        differs = ~close(value, value.shift())
        if left.select((differs & ~starts).any()).item():
            left = left.sort(GROUP, "_value").with_columns(
                (starts | differs).cum_sum().alias(GROUP)
            )
            left = left.filter(mixed)
    left = left.sort("_at")
    return rows[left["_at"]].with_columns(left[GROUP])


def pair_off(
    ours: pl.DataFrame, theirs: pl.DataFrame, columns: Sequence[str], evenly: bool = False
) -> pl.DataFrame:
    """The first column of both frames, for rows that are alike. They pair one to one, in order.

    `evenly` leaves out rows that have more or fewer counterparts than equals.
    """
    sides = (ours, theirs)
    rows = pl.concat(
        (it.select(*columns, _id=pl.first(), _side=pl.lit(n)) for n, it in enumerate(sides)),
        how="vertical_relaxed",
    )
    rows = alike(rows, columns, "_side").select("_id", "_side", GROUP)
    if evenly:
        rows = rows.filter(2 * pl.col("_side").sum().over(GROUP) == pl.len().over(GROUP))
    ranked = rows.with_columns(_rank=pl.int_range(pl.len()).over(GROUP, "_side"))
    one, other = (
        ranked.filter(_side=n).select(GROUP, "_rank", pl.col("_id").alias(it.columns[0]))
        for n, it in enumerate(sides)
    )
    return one.join(other, [GROUP, "_rank"], maintain_order="left").drop(GROUP, "_rank")
