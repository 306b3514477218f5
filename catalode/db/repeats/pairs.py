"""Which records repeat one report: the same experiment in another source, with the same results."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import polars as pl

from catalode.db.reader import ReadSession
from catalode.db.repeats.views import can_repeat, reports_sql
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote

_PAIRS = {"record_id": pl.Int64, "first": pl.Int64}
_NEIGHBOURS = 8


class _Report(NamedTuple):
    record_id: int
    source_id: int
    doi: str | None
    results: dict[str, tuple[float, float, str]]
    """Each outcome that its source gives, the leeway that the digits leave, and any < or >."""

    def distance(self, other: "_Report") -> tuple[int, float] | None:
        """None if the two differ, or have no outcome in common."""
        if self.doi and other.doi and self.doi != other.doi:
            return None
        gaps = []
        for name in self.results.keys() & other.results.keys():
            (one, leeway, bound), (two, others, its) = self.results[name], other.results[name]
            if abs(one - two) > max(leeway, others) or bound != its:
                return None
            gaps.append(abs(one - two))
        return (-len(gaps), sum(gaps)) if gaps else None

    def with_repeat(self, other: "_Report") -> "_Report":
        """All that the two say, to the finer digits. A further repeat must agree with it."""
        both = sorted([*self.results.items(), *other.results.items()], key=lambda it: -it[1][1])
        return self._replace(doi=self.doi or other.doi, results=dict(both))


def find_repeats(reader: ReadSession, collection: Collection) -> pl.DataFrame:
    """Each `record_id` that repeats a report, with that report's `first` record.

    Records pair off one to one, so a source's own replicates stay apart. Two different DOIs are
    two reports.
    """
    name = quote(collection.name)
    if not can_repeat(collection) or reader.value(
        f"SELECT count(DISTINCT source_id) < 2 FROM {name}"
    ):
        return pl.DataFrame(schema=_PAIRS)
    doi = "doi" if "doi" in collection.columns else "NULL"
    rows = reader.rows(
        f"""{reports_sql(collection)}
        SELECT experiment, record_id, source_id, doi, list((field, (value, leeway, bound)))
        FROM _results JOIN (SELECT record_id, {doi} AS doi FROM {name}) USING (record_id)
        WHERE NOT derived AND experiment IN (
            SELECT experiment FROM _reports GROUP BY ALL HAVING count(DISTINCT source_id) > 1
        ) GROUP BY ALL ORDER BY experiment, source_id, record_id"""
    )
    pairs = (
        pair
        for _, lines in groupby(rows, lambda row: row[0])
        for pair in _paired(_Report(*it[1:4], dict(it[4])) for it in lines)
    )
    return pl.DataFrame(list(pairs), _PAIRS, orient="row")


def find_disputes(reader: ReadSession, collection: Collection) -> pl.DataFrame:
    """The same for experiments that each source reports once, whatever their results."""
    if not can_repeat(collection):
        return pl.DataFrame(schema=_PAIRS)
    return reader.frame(
        "SELECT unnest(record_ids[2:]) AS record_id, record_ids[1] AS first "
        f"FROM {quote(f'{collection.name}_duplicates')} WHERE len(record_ids) = len(source_ids)"
    )


def _paired(reports: Iterable[_Report]) -> Iterator[tuple[int, int]]:
    """Of one experiment's reports, in the order of their sources."""
    firsts: list[_Report] = []
    for _, of_source in groupby(reports, lambda it: it.source_id):
        free: dict[str, list[tuple[float, int]]] = defaultdict(list)
        earlier = dict(enumerate(firsts))
        for place, first in earlier.items():
            for name, (value, *_) in first.results.items():
                insort(free[name], (value, place))
        for report in of_source:
            near = {
                place: distance
                for name, (value, *_) in report.results.items()
                for _, place in _around(free[name], value)
                if (distance := report.distance(earlier[place]))
            }
            if not near:
                firsts.append(report)
                continue
            place = min(near, key=lambda it: (near[it], it))
            for name, (value, *_) in earlier[place].results.items():
                del free[name][bisect_left(free[name], (value, place))]
            firsts[place] = earlier[place].with_repeat(report)
            yield report.record_id, earlier[place].record_id


def _around(values: list[tuple[float, int]], value: float) -> list[tuple[float, int]]:
    place = bisect_left(values, (value, -1))
    return values[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]
