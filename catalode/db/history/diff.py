"""The difference between two revisions, and the effect of one that is being made."""

from dataclasses import dataclass, field

import polars as pl

from catalode.db.reader import ReadSession
from catalode.db.transaction import Transaction
from catalode.util.tabulate import tabulate

_SHOWN = 20


def diff(reader: ReadSession, start: int, end: int) -> pl.DataFrame:
    """What turns revision `start` into `end`: records, their fields, and definitions."""
    forward = start <= end
    added, removed = ("added", "removed") if forward else ("removed", "added")
    before, after = ("oldest", "newest") if forward else ("newest", "oldest")
    return reader.frame(
        f"""WITH _steps AS (
                FROM changes WHERE revision > $1 AND revision <= $2
            ), _moved AS (
                SELECT collection, record_id, sum(if(change = 'added', 1, -1)) AS net,
                       arg_min(change, revision) AS first
                FROM _steps WHERE change <> 'changed' GROUP BY ALL
            ), _fields AS (
                SELECT collection, record_id, field, first(before ORDER BY revision) AS oldest,
                       last(after ORDER BY revision) AS newest
                FROM _steps ANTI JOIN (FROM _moved WHERE net <> 0
                    OR first = 'added') USING (record_id)
                WHERE change = 'changed' GROUP BY ALL
            ), _documents AS (
                SELECT kind, name,
                       min(body) FILTER (rev_from <= $1 AND coalesce(rev_to > $1, true)) AS oldest,
                       min(body) FILTER (rev_from <= $2 AND coalesce(rev_to > $2, true)) AS newest
                FROM _store.definitions WHERE kind <> 'generated' GROUP BY ALL
            )
            SELECT collection, record_id, 'changed' AS change, field, {before} AS before, {after}
                AS after
            FROM _fields WHERE oldest IS DISTINCT FROM newest
            UNION ALL
            SELECT collection, record_id, if(net > 0, '{added}', '{removed}'), NULL, NULL, NULL
            FROM _moved WHERE net <> 0
            UNION ALL
            SELECT name, NULL, CASE WHEN {before} IS NULL THEN 'defined' WHEN {after} IS NULL
                   THEN 'dropped' ELSE 'redefined' END || ' ' || kind, NULL, NULL, NULL
            FROM _documents WHERE oldest IS DISTINCT FROM newest
            ORDER BY record_id NULLS FIRST, collection, field""",
        *sorted((start, end)),
    )


def tally(changes: pl.DataFrame) -> dict[str, int]:
    """How many records were added, changed and removed."""
    kinds = ("added", "changed", "removed")
    return {kind: changes.filter(change=kind)["record_id"].n_unique() for kind in kinds}


@dataclass
class Change:
    """What one command did, or in a dry run would do."""

    revision: int | None
    """The revision that it made, if any."""
    dry_run: bool
    diff: pl.DataFrame
    findings: pl.DataFrame
    """By severity and cause, how many findings are `new`, and how many `closed`."""
    notices: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, object]:
        parts = {"diff": self.diff.to_dicts(), "findings": self.findings.to_dicts()}
        return {"revision": self.revision, **tally(self.diff), **parts, "notices": self.notices}

    def __str__(self) -> str:
        lines = (
            [tabulate(self.diff.columns, self.diff.head(_SHOWN).rows())] if self.diff.height else []
        )
        if self.diff.height > _SHOWN:
            lines.append(f"... and {self.diff.height - _SHOWN:,} more")
        counts = ", ".join(f"{count:,} {kind}" for kind, count in tally(self.diff).items() if count)
        lines += [f"Records: {counts}."] if counts else []
        lines += [
            f"Findings, {severity}, {cause}: {new:,} new, {closed:,} closed."
            for severity, cause, new, closed in self.findings.rows()
        ]
        ending = f"Stored as revision {self.revision}." if self.revision else "Nothing changed."
        return "\n".join(
            [*lines, *self.notices, "Dry run: nothing was stored." if self.dry_run else ending]
        )


def change_of(tx: Transaction, notices: list[str] | None = None) -> Change:
    findings = tx.frame(
        """SELECT severity, cause, count(*) FILTER (net > 0) AS new,
                  count(*) FILTER (net < 0) AS closed
           FROM (
               SELECT finding_id, severity, cause, sum(if(rev_from = $1, 1, -1)) AS net
               FROM _store.findings WHERE $1 IN (rev_from, rev_to) AND waived IS NULL AND $2
               GROUP BY ALL HAVING net <> 0
           ) GROUP BY ALL ORDER BY ALL""",
        *(tx.revision, tx.changed),
    )
    changes = diff(tx, tx.revision - 1, tx.revision)
    made = tx.changed and not tx.dry_run
    return Change(tx.revision if made else None, tx.dry_run, changes, findings, notices or [])
