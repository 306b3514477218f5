"""What one revision did, a page of records at a time."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from catalode.db.history.diff import changed_findings, changed_records, diff, in_words, tally
from catalode.db.reader import ReadSession


@dataclass(frozen=True, eq=False)
class Revision:
    entry: dict[str, Any]
    """Its line of the log."""
    records: dict[str, int]
    """How many were added, changed and removed."""
    findings: pl.DataFrame
    """By severity and cause, how many findings are `new`, and how many `closed`."""
    diff: pl.DataFrame
    """The changes of definitions, and those of the records that were asked for."""
    undone_by: int | None
    """The revision that has reverted it, unless that has been reverted too."""

    @property
    def summary(self) -> list[str]:
        """Sentences on the records and the findings."""
        return in_words(self.records, self.findings)


def revision(reader: ReadSession, number: int, skip: int, limit: int) -> Revision:
    reader.check_revision(number)
    records = changed_records(reader, number - 1, number)
    ids = records["record_id"].slice(skip, limit)
    among = f"record_id BETWEEN {ids[0]} AND {ids[-1]}" if ids.len() else "false"
    return Revision(
        reader.frame("FROM revisions WHERE revision = ?", number).row(0, named=True),
        tally(records),
        changed_findings(reader, number),
        diff(reader, number - 1, number, among),
        _undone_by(reader, number),
    )


def _undone_by(reader: ReadSession, number: int) -> int | None:
    sql = "SELECT revision, detail FROM revisions WHERE action = 'revert' AND revision > ?"
    undone: dict[int, int] = {}
    for later, detail in sorted(reader.rows(sql, number), reverse=True):
        if later not in undone:
            undone[int(detail.rpartition(" ")[2])] = later
    return undone.get(number)
