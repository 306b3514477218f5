"""Which records repeat one report: the same experiment in another source, with the same results."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import polars as pl

from catalode.db.reader import ReadSession
from catalode.db.repeats.views import NEAREST, can_repeat, reports_sql
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote

_PAIRS = {"record_id": pl.Int64, "first": pl.Int64}
_NEIGHBOURS = 8


class _Report(NamedTuple):
    record_id: int
    source_id: int
    doi: str | None
    setting: int
    near: list[int]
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


def from_several_sources(reader: ReadSession, collection: Collection) -> bool:
    sql = f"SELECT min(source_id) < max(source_id) FROM {quote(collection.name)}"
    return bool(reader.value(sql))


def find_repeats(reader: ReadSession, collection: Collection) -> pl.DataFrame:
    """Each `record_id` that repeats a report, with that report's `first` record.

    Records pair off one to one, so a source's own replicates stay apart. Two different DOIs are
    two reports.
    """
    name = quote(collection.name)
    if not can_repeat(collection) or not from_several_sources(reader, collection):
        return pl.DataFrame(schema=_PAIRS)
    doi = "doi" if "doi" in collection.columns else "NULL"
    rows = reader.rows(
        f"""{reports_sql(collection)}
        SELECT record_id, source_id, doi, setting, near, list((field, (value, leeway, bound)))
        FROM _results JOIN (SELECT record_id, {doi} AS doi FROM {name}) USING (record_id)
        WHERE NOT derived AND setting IN (
            SELECT setting FROM _reports GROUP BY ALL HAVING count(DISTINCT source_id) > 1
            UNION SELECT unnest(list_append(near, setting)) FROM _reports WHERE len(near) > 0
        ) GROUP BY ALL ORDER BY source_id, record_id"""
    )
    reports = [_Report._make([*row[:-1], dict(row[-1])]) for row in rows]
    return pl.DataFrame(list(_paired(reports)), _PAIRS, orient="row")


def find_disputes(reader: ReadSession, collection: Collection) -> pl.DataFrame:
    """The same for experiments that each source reports once, whatever their results."""
    if not can_repeat(collection):
        return pl.DataFrame(schema=_PAIRS)
    return reader.frame(
        "SELECT unnest(record_ids[2:]) AS record_id, record_ids[1] AS first "
        f"FROM {quote(f'{collection.name}_duplicates')} WHERE len(record_ids) = len(source_ids)"
    )


def with_firsts(pairs: pl.DataFrame) -> pl.DataFrame:
    """With a line for each `first` record too, so that every set is whole."""
    return pl.concat([pairs, pairs.select(record_id="first", first="first").unique()])


def _paired(reports: list[_Report]) -> Iterator[tuple[int, int]]:
    """Of reports in the order of their sources. Results decide among the settings that match."""
    later: dict[int, list[int]] = defaultdict(list)
    for setting, near in {it.setting: it.near for it in reports}.items():
        for other in near:
            later[other].append(setting)
    firsts: dict[int, _Report] = {}
    for _, of_source in groupby(reports, lambda it: it.source_id):
        free: dict[tuple[int, str], list[tuple[float, int]]] = defaultdict(list)
        for first in firsts.values():
            for name, (value, *_) in first.results.items():
                insort(free[first.setting, name], (value, first.record_id))
        for report in of_source:
            settings = report.setting, *report.near, *later.get(report.setting, ())[:NEAREST]
            fitting = [
                (distance, rank, record)
                for rank, setting in enumerate(settings)
                for name, (value, *_) in report.results.items()
                for _, record in _around(free.get((setting, name), []), value)
                if (distance := report.distance(firsts[record]))
            ]
            if not fitting:
                firsts[report.record_id] = report
                continue
            first = firsts[min(fitting)[2]]
            for name, (value, *_) in first.results.items():
                values = free[first.setting, name]
                del values[bisect_left(values, (value, first.record_id))]
            firsts[first.record_id] = first.with_repeat(report)
            yield report.record_id, first.record_id


def _around(values: list[tuple[float, int]], value: float) -> list[tuple[float, int]]:
    place = bisect_left(values, (value, -1))
    return values[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]
