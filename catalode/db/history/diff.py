"""The difference between two revisions, and the effect of one that is being made."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from catalode.db.reader import ReadSession
from catalode.db.tables import held_at, records_table
from catalode.db.transaction import Transaction
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote
from catalode.util.tabulate import tabulate

_SHOWN = 20
_CHANGES = pl.Schema(
    {"collection": pl.String(), "record_id": pl.Int64()}
    | dict.fromkeys(("change", "field", "before", "after"), pl.String())
)


def diff(reader: ReadSession, start: int, end: int, among: str = "true") -> pl.DataFrame:
    """What turns revision `start` into `end`: records, their fields, and definitions.

    `among` is a condition on `record_id`.
    """
    parts = [_definitions(reader, start, end)]
    for collection in _touched(reader, start, end):
        parts += (
            part.with_columns(collection=pl.lit(collection.name))
            for part in _records(reader, collection, start, end, among)
            if part.height
        )
    changes = pl.concat([_CHANGES.to_frame(), *parts], how="diagonal")
    if changes["record_id"].is_sorted() and len(parts) <= 2:
        return changes
    return changes.sort("record_id", "collection", "field", maintain_order=True)


def _touched(reader: ReadSession, start: int, end: int) -> list[Collection]:
    """The collections that may differ. One query finds them, where comparing each takes three."""
    collections, differs = reader.collections(), f"({held_at(start)}) <> ({held_at(end)})"
    for name, body in reader.rows(
        """SELECT name, arg_max(body, rev_from) FROM _store.definitions
           WHERE kind = 'collection' AND name NOT IN ?::VARCHAR[] GROUP BY name ORDER BY name""",
        list(collections),
    ):
        collections[name] = Collection.from_toml(body)  # An undo has dropped it, with its records.
    if not collections:
        return []
    if reader.rows(f"SELECT 1 FROM _store.qualifiers WHERE {differs} LIMIT 1"):
        differs += f" OR record_id IN (SELECT record_id FROM _store.qualifiers WHERE {differs})"
    tests = (f"EXISTS (FROM _store.{records_table(it)} WHERE {differs})" for it in collections)
    (found,) = reader.rows(f"SELECT {', '.join(tests)}")
    return [it for it, is_touched in zip(collections.values(), found, strict=True) if is_touched]


def _definitions(reader: ReadSession, start: int, end: int) -> pl.DataFrame:
    return reader.frame(
        f"""SELECT name AS collection, CASE WHEN before IS NULL THEN 'defined'
                   WHEN after IS NULL THEN 'dropped' ELSE 'redefined' END || ' ' || kind AS change
            FROM (
                SELECT kind, name, min(body) FILTER ({held_at(start)}) AS before,
                       min(body) FILTER ({held_at(end)}) AS after
                FROM _store.definitions WHERE kind <> 'generated' GROUP BY ALL
            ) WHERE before IS DISTINCT FROM after ORDER BY ALL"""
    )


def _records(
    reader: ReadSession, collection: Collection, start: int, end: int, among: str
) -> Iterator[pl.DataFrame]:
    """Only the versions that one revision has and the other lacks are compared."""
    table = f"(FROM _store.{records_table(collection.name)} WHERE {among})"
    old, new = _versions(table, start, end)
    olds, news = (reader.frame(f"SELECT record_id {it}").sort("record_id") for it in (old, new))
    if not olds.equals(news):
        for change, one, other in (("removed", olds, news), ("added", news, olds)):
            only = one.join(other, "record_id", "anti", maintain_order="left")
            yield only.with_columns(change=pl.lit(change))
    if olds.height and news.height:
        if not olds.equals(news):
            old, new = (
                f"{one} AND record_id IN (SELECT record_id {other})"
                for one, other in ((old, new), (new, old))
            )
        for name in _differing(reader, list(collection.columns), old, new):
            yield reader.frame(
                f"""SELECT record_id, 'changed' AS change, '{name}' AS field,
                           CAST(before AS VARCHAR) AS before, CAST(after AS VARCHAR) AS after
                    FROM (SELECT record_id, {quote(name)} AS before {old})
                    JOIN (SELECT record_id, {quote(name)} AS after {new}) USING (record_id)
                    WHERE before IS DISTINCT FROM after"""
            ).sort("record_id")
    yield _qualifiers(reader, table, start, end)


def _versions(table: str, start: int, end: int) -> Iterator[str]:
    for one, other in ((start, end), (end, start)):
        yield f"FROM {table} WHERE {held_at(one)} AND NOT ({held_at(other)})"


def changed_records(reader: ReadSession, start: int, end: int) -> pl.DataFrame:
    """The `record_id` and `change` of each record in the diff, without reading out its values."""
    parts = [_CHANGES.to_frame().select("record_id", "change")]
    for collection in _touched(reader, start, end):
        table = f"_store.{records_table(collection.name)}"
        old, new = _versions(table, start, end)
        has_old, has_new = (bool(reader.rows(f"SELECT 1 {it} LIMIT 1")) for it in (old, new))
        said = f"hash({', '.join(map(quote, collection.columns))})" if has_old and has_new else "1"
        sql = f"""SELECT record_id, CASE WHEN before IS NULL THEN 'added'
                      WHEN after IS NULL THEN 'removed' ELSE 'changed' END AS change
                  FROM (SELECT record_id, {said} AS before {old})
                  FULL JOIN (SELECT record_id, {said} AS after {new}) USING (record_id)
                  WHERE before IS DISTINCT FROM after"""
        parts += [reader.frame(sql)] if has_old or has_new else []
        parts.append(_qualifiers(reader, table, start, end).select("record_id", "change"))
    return pl.concat(parts).unique("record_id").sort("record_id")


def _differing(reader: ReadSession, names: list[str], old: str, new: str) -> list[str]:
    """The columns in which two sets of versions differ, by a checksum that needs no join."""
    sums = ", ".join(f"bit_xor(hash(xor(hash(record_id) >> 1, hash({quote(n)}))))" for n in names)
    (before,), (after,) = (reader.rows(f"SELECT {sums} {rows}") for rows in (old, new))
    return [name for name, one, other in zip(names, before, after, strict=True) if one != other]


def _qualifiers(reader: ReadSession, table: str, start: int, end: int) -> pl.DataFrame:
    return reader.frame(
        f"""SELECT record_id, 'changed' AS change, field || ' qualifier' AS field,
                   max(said) FILTER ({held_at(start)}) AS before,
                   max(said) FILTER ({held_at(end)}) AS after
            FROM (
                SELECT *, concat_ws(' ', CASE qualifier WHEN 'range' THEN concat(low, ' to ', high)
                    ELSE qualifier || concat(low, high) END, '± ' || uncertainty) AS said
                FROM _store.qualifiers WHERE ({held_at(start)}) <> ({held_at(end)})
            )
            WHERE record_id IN (SELECT record_id FROM {table} WHERE {held_at(start)})
              AND record_id IN (SELECT record_id FROM {table} WHERE {held_at(end)})
            GROUP BY ALL HAVING before IS DISTINCT FROM after ORDER BY ALL"""
    )


def tally(changes: pl.DataFrame) -> dict[str, int]:
    """How many records were added, changed and removed."""
    kinds = ("added", "changed", "removed")
    ids, change = changes["record_id"], changes["change"]
    return {kind: ids.filter(change == kind).n_unique() for kind in kinds}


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

    @property
    def summary(self) -> list[str]:
        """Sentences on the records and the findings, and then the notices."""
        return [*in_words(tally(self.diff), self.findings), *self.notices]

    @property
    def outcome(self) -> str:
        if self.dry_run:
            return "Dry run: nothing was stored."
        return f"Stored as revision {self.revision}." if self.revision else "Nothing changed."

    def __str__(self) -> str:
        lines = (
            [tabulate(self.diff.columns, self.diff.head(_SHOWN).rows())] if self.diff.height else []
        )
        if self.diff.height > _SHOWN:
            lines.append(f"... and {self.diff.height - _SHOWN:,} more")
        return "\n".join([*lines, *self.summary, self.outcome])


def in_words(records: dict[str, int], findings: pl.DataFrame) -> list[str]:
    counts = ", ".join(f"{count:,} {kind}" for kind, count in records.items() if count)
    return [f"Records: {counts}."] * bool(counts) + [
        f"Findings, {severity}, {cause}: {new:,} new, {closed:,} closed."
        for severity, cause, new, closed in findings.rows()
    ]


def changed_findings(reader: ReadSession, revision: int) -> pl.DataFrame:
    """By severity and cause, how many open findings a revision made `new`, and `closed`."""
    return reader.frame(
        """SELECT severity, cause, count(*) FILTER (net > 0) AS new,
                  count(*) FILTER (net < 0) AS closed
           FROM (
               SELECT finding_id, severity, cause, sum(if(rev_from = $1, 1, -1)) AS net
               FROM _store.findings WHERE $1 IN (rev_from, rev_to) AND waived IS NULL
               GROUP BY ALL HAVING net <> 0
           ) GROUP BY ALL ORDER BY ALL""",
        revision,
    )


def change_of(tx: Transaction, notices: list[str] | None = None) -> Change:
    findings = changed_findings(tx, tx.revision).filter(tx.changed)
    changes = diff(tx, tx.revision - 1, tx.revision)
    made = tx.changed and not tx.dry_run
    return Change(tx.revision if made else None, tx.dry_run, changes, findings, notices or [])
