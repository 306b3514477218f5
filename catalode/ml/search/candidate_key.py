"""When two descriptions are of one experiment: `TiFe` and `Fe0.5Ti0.5`, or 0.3 and 0.1 + 0.2."""

from collections.abc import Mapping

import polars as pl

from catalode.schema.field import Field
from catalode.science.composition import describe

KEY = "_key"

_DIGITS = 6


def keys(rows: pl.DataFrame, fields: Mapping[str, Field]) -> pl.Series:
    """A text for each row, which is equal where the rows agree on all of `fields`."""
    parts = [_canonical(rows[name], fields[name]).fill_null("") for name in sorted(fields)]
    joined = pl.concat_str(pl.repeat("", rows.height), *parts, separator="\x1f")
    return pl.select(joined.alias(KEY)).to_series()


def _canonical(column: pl.Series, field: Field) -> pl.Series:
    if field.numeric:
        return (column.cast(pl.Float64).round_sig_figs(_DIGITS) + 0.0).cast(pl.String)
    text = column.cast(pl.String)
    return (
        describe(text)["key"].fill_null(text) if field.type in ("formula", "composition") else text
    )
