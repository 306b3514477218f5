"""Rows on their way into the store: typed values, and all that is known about their cells.

Frames are tied together by `line`, a row's position in the batch. It differs from `source_row`,
since one row of a wide table may become several lines. Lines may have gaps.
"""

from dataclasses import astuple, dataclass, field

import polars as pl

QUALIFIERS = pl.Schema(
    {
        "line": pl.Int64(),
        "field": pl.String(),
        "qualifier": pl.String(),  # range, <, <=, >, >=, ~, or null beside an uncertainty
        "low": pl.Float64(),
        "high": pl.Float64(),
        "uncertainty": pl.Float64(),
    }
)
FINDINGS = pl.Schema(
    {
        "line": pl.Int64(),
        "field": pl.String(),
        "severity": pl.String(),  # error (the row goes to quarantine), warning or note
        "cause": pl.String(),  # a short fixed phrase to group by, such as "date in a number column"
        "message": pl.String(),  # what is wrong and the remedy, without file, row or column
    }
)
ORIGINS = pl.Schema(
    {"line": pl.Int64(), "field": pl.String(), "source_row": pl.Int64(), "position": pl.Int64()}
)
SKIPPED = pl.Schema({"source_row": pl.Int64(), "cause": pl.String()})


@dataclass(frozen=True)
class ColumnUse:
    """How a field was made from a file. A field made from several columns has one for each."""

    field: str
    position: int | None  # of the column in the sheet, from 0; None for a constant
    conversion: str | None = None  # such as "K -> degC", "constant 25" or a SQL expression


@dataclass
class Batch:
    values: pl.DataFrame
    """`line`, `source_row` and a column for each mapped field, in the field's type and unit."""
    uses: list[ColumnUse] = field(default_factory=list)
    qualifiers: pl.DataFrame = field(default_factory=QUALIFIERS.to_frame)
    findings: pl.DataFrame = field(default_factory=FINDINGS.to_frame)
    origins: pl.DataFrame = field(default_factory=ORIGINS.to_frame)
    """Values from a cell other than the one that `uses` implies: filled down or unpivoted."""
    skipped: pl.DataFrame = field(default_factory=SKIPPED.to_frame)
    """Rows of the table that hold no record, and so have no line."""
    notices: list[str] = field(default_factory=list)
    """What to tell the user about the file as a whole, such as a column that was not used."""

    @property
    def columns_used(self) -> pl.DataFrame:
        schema = {"field": pl.String, "position": pl.Int64, "conversion": pl.String}
        return pl.DataFrame([astuple(use) for use in self.uses], schema, orient="row")
