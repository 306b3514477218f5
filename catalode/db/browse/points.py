"""Two columns of the selected rows as points, with a third for their colour."""

from dataclasses import dataclass

import polars as pl

from catalode.db.browse.filters import Selection
from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError

MOST_POINTS = 5_000


@dataclass(frozen=True)
class Plot:
    """What to plot. An axis can be a column of numbers or of words."""

    x: str
    y: str
    colour: str | None = None
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Points:
    plot: Plot
    rows: pl.DataFrame
    """`x`, `y`, `record_id` and `colour`. The last two may be empty."""
    plottable: int
    """How many rows have a point. Where there are too many, `rows` is a random sample."""
    incomplete: int
    """How many lack a single value for an axis."""
    not_positive: int
    """How many have no place on a logarithmic axis."""

    @property
    def note(self) -> str:
        drawn = f"{self.plottable:,} point{'s' * (self.plottable != 1)}."
        if self.rows.height < self.plottable:
            drawn = f"A random sample of {self.rows.height:,} of the {drawn}"
        left_out = {
            "without a single value on both axes": self.incomplete,
            "at zero or below on a log axis": self.not_positive,
        }
        reasons = " and ".join(f"{count:,} {why}" for why, count in left_out.items() if count)
        return f"{drawn} Left out: {reasons}." if reasons else drawn


def points(reader: ReadSession, selection: Selection, plot: Plot) -> Points:
    relation, present, positive = selection.relation, [], ["true"]
    for name, log in ((plot.x, plot.log_x), (plot.y, plot.log_y)):
        column, numeric = relation.sql(name), relation.field(name).numeric
        if log and not numeric:
            raise CatalodeError(f"{name} holds no numbers, so its axis cannot be logarithmic.")
        present.append(f"isfinite({column})" if numeric else f"{column} IS NOT NULL")
        positive += [f"{column} > 0"] * log
    whole = " AND ".join(present)
    drawn = " AND ".join([whole, *positive])
    ((total, complete, plottable),) = reader.rows(
        f"SELECT count(*), count(*) FILTER ({whole}), count(*) FILTER ({drawn}) {selection.rows()}"
    )

    def value(name: str) -> str:
        return relation.sql(name) + ("" if relation.field(name).numeric else "::VARCHAR")

    record = "record_id" if relation.has_records else "NULL::BIGINT"
    colour = value(plot.colour) if plot.colour else "NULL::VARCHAR"
    rows = reader.frame(
        f"""FROM (SELECT {value(plot.x)} AS x, {value(plot.y)} AS y, {record} AS record_id,
                         {colour} AS colour {selection.rows(drawn)})
            ORDER BY hash(hash(record_id, x, y)) LIMIT {MOST_POINTS}"""
    )
    return Points(plot, rows, plottable, total - complete, complete - plottable)
