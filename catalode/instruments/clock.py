"""Times that are written with colons: a clock's, with or without a date, or a stopwatch's."""

from __future__ import annotations

import numpy as np
import polars as pl

CLOCK = r"(?i)(\d{1,4}):(\d\d(?:\.\d+)?)(?::(\d\d(?:[.,]\d+)?))?\s*([AP]M)?"
_DATE = r"(\d{1,4}[-/. ](?:\d\d?|[A-Za-z]{3,9})[-/. ]\d{1,4}|[A-Za-z]{3,9} \d\d?,? \d{4})"
_DATE_ORDERS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%B %d %Y")
_DAY = 86400.0


def elapsed_s(cells: pl.Series, dates: pl.Series | None, in_minutes: bool) -> np.ndarray:
    """From a stopwatch's zero, or a clock's first reading. `in_minutes`, 1:30 is 90 seconds."""
    *parts, half = cells.str.extract_groups(CLOCK).struct.unnest()
    hour, minute, second = (part.str.replace(",", ".").cast(pl.Float64) for part in parts)
    hour = (hour % 12 + 12 * (half.str.to_uppercase() == "PM").cast(pl.Int8)).fill_null(hour)
    clock = 3600 * hour + 60 * minute
    seconds = (clock + second).fill_null(clock / 60 if in_minutes else clock).to_numpy()
    days = _days(cells.str.replace(CLOCK, ""))
    if days is None and dates is not None:
        days = _days(dates)
    read = np.flatnonzero(np.isfinite(seconds))
    stopwatch = in_minutes or seconds[read[0]] < 3600 or seconds[read].max() >= _DAY
    if stopwatch and days is None and not half.count():
        return seconds
    if days is None or not np.ptp(days):
        # A clock that goes back by over an hour has passed midnight.
        days = np.zeros(len(seconds))
        days[read[1:]] = np.cumsum(np.diff(seconds[read]) < -3600)
    seconds = seconds + _DAY * days
    return seconds - np.nanmin(seconds)


def _days(cells: pl.Series) -> np.ndarray | None:
    """Of the ways to read 3/5/24 and 4/5/24, the one that makes the run shortest."""
    texts = cells.str.extract(_DATE).str.replace_all(r"\W+", " ").forward_fill().backward_fill()
    readings = (texts.str.to_date(order, strict=False) for order in _DATE_ORDERS)
    whole = [days.cast(pl.Int64).to_numpy() for days in readings if not days.has_nulls()]
    return min(whole, key=np.ptp, default=None)
