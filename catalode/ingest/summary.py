"""What happened to every row of an ingest, grouped by cause."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from catalode.util.tabulate import tabulate

if TYPE_CHECKING:
    from catalode.db.reader import ReadSession

SHOWN_CHANGES = 50
_FATES = {"quarantined": "quarantined", "duplicate": "duplicates", "skipped": "skipped"}


@dataclass(frozen=True)
class FindingGroup:
    what: str
    """A row's fate, or the severity of a finding on rows that were accepted."""
    cause: str
    count: int
    example: str


@dataclass
class Summary:
    """`accepted`, `quarantined`, `duplicates` and `skipped` add up to `read`."""

    collection: str
    read: int = 0
    accepted: int = 0
    quarantined: int = 0
    duplicates: int = 0
    skipped: int = 0
    revision: int | None = None
    """The store's revision afterwards. None after a dry run."""
    changed: bool = False
    causes: list[FindingGroup] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    mappings: list[str] = field(default_factory=list)
    """For each file, the mapping that read it, as TOML."""
    replaced: dict[str, Any] | None = None
    """After `replace`: records `added`, `changed` and `removed`, `conflicts`, and `changes`."""
    resembles: int | None = None
    """A stored source of which a file may be the newer version, where the user has not said."""

    @property
    def headline(self) -> str:
        counts = ((getattr(self, fate), fate) for fate in ("accepted", *_FATES.values()))
        return f"{self.read:,} rows read, " + ", ".join(f"{n:,} {fate}" for n, fate in counts if n)

    def __getitem__(self, name: str) -> Any:
        return self.to_dict()[name]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def count(self, reader: ReadSession, source_ids: list[int]) -> None:
        """Add what the store says became of these sources."""
        counts = ("read", "accepted", *_FATES.values())
        for row in reader.rows(
            f"SELECT {', '.join(counts)} FROM sources WHERE source_id IN ?", source_ids
        ):
            for name, count in zip(counts, row, strict=True):
                setattr(self, name, getattr(self, name) + count)
        groups = reader.rows(
            """SELECT fate, split_part(cause, ': ', 1), count(*), min(source_id),
                      arg_min(source_row, (source_id, source_row))
               FROM set_aside WHERE source_id IN $1 GROUP BY ALL
               UNION ALL
               SELECT severity, cause, count(*), arg_min(source_id, finding_id),
                   arg_min(source_row, finding_id)
               FROM _store.findings
               WHERE source_id IN $1 AND record_id IS NOT NULL AND rev_to IS NULL GROUP BY ALL
               ORDER BY 3 DESC, 2""",
            source_ids,
        )
        examples = _examples(reader, groups)
        order = [*_FATES, "error", "warning", "note"]
        for what, cause, count, source_id, row in sorted(groups, key=lambda g: order.index(g[0])):
            example = examples.get((source_id, row, cause), f"row {row}")
            self.causes.append(FindingGroup(_FATES.get(what, what), cause, count, example))

    def __str__(self) -> str:
        lines = [f"{self.collection}: {self.read:,} rows read"]
        for fate in ("accepted", *_FATES.values()):
            lines.append(f"{getattr(self, fate):>9,} {fate}")
            lines += [f"{'':>10}{_line(cause)}" for cause in self.causes if cause.what == fate]
        if found := [cause for cause in self.causes if cause.what not in _FATES.values()]:
            lines += ["Findings on accepted rows:", *(f"  {c.what}: {_line(c)}" for c in found)]
        if self.replaced:
            lines += _replacement(self.replaced)
        lines += self.notices
        if self.quarantined:
            lines.append(
                "To repair rows in quarantine: catalode quarantine export --out repair.xlsx"
            )
        if self.revision is None:
            return "\n".join([*lines, "Dry run: nothing was stored."])
        ending = (
            "Stored as revision" if self.changed else "Nothing changed. The store is at revision"
        )
        return "\n".join([*lines, f"{ending} {self.revision}."])


def _replacement(replaced: dict[str, Any]) -> list[str]:
    tally = ", ".join(f"{replaced[n]:,} {n}" for n in ("added", "changed", "removed"))
    lines = [f"Against the source that it replaces: {tally}."]
    if changes := replaced["changes"]:
        lines.append(tabulate(list(changes[0]), [tuple(it.values()) for it in changes]))
    if len(changes) == SHOWN_CHANGES:
        lines.append("... `catalode diff` lists every change of a revision.")
    conflicts = replaced["conflicts"]
    lines += [f"Conflict: {text}" for text in conflicts[:SHOWN_CHANGES]]
    if len(conflicts) > SHOWN_CHANGES:
        lines.append(f"... and {len(conflicts) - SHOWN_CHANGES:,} more, which --json lists.")
    return lines


def _line(cause: FindingGroup) -> str:
    return f"{cause.count:,} x {cause.cause}, such as {cause.example}"


def _examples(
    reader: ReadSession, groups: list[tuple[Any, ...]]
) -> dict[tuple[int, int, str], str]:
    if not groups:
        return {}
    found = reader.rows(
        """SELECT source_id, source_row, split_part(cause, ': ', 1), split_part(cause, ': ', 2)
           FROM set_aside WHERE source_id IN $1 AND source_row IN $2 AND contains(cause, ': ')
           UNION ALL
           (SELECT source_id, source_row, cause,
                  concat_ws(', ', file, 'sheet "' || sheet || '"', 'row ' || source_row,
                            'column "' || header || '"') || ': ' || message
           FROM findings WHERE source_id IN $1 AND source_row IN $2 ORDER BY finding_id DESC)""",
        [group[3] for group in groups],
        [group[4] for group in groups],
    )
    return {(source_id, row, cause): text for source_id, row, cause, text in found}
