"""Reviewing, correcting and merging records. Each change is one revision, and gives a `Change`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from catalode.api.base import StoreBase, reason

if TYPE_CHECKING:
    import polars as pl

    from catalode.curate.findings.listing import Among, Finding
    from catalode.db.history.diff import Change
    from catalode.db.history.revision import Revision
    from catalode.db.repeats.review import Repeats
    from catalode.db.transaction import Transaction


class Curation(StoreBase):
    def curate(self, statement: str, why: str, dry_run: bool = False) -> Change:
        """Run an UPDATE or DELETE, validated like an ingest."""
        from catalode.curate.statement import curate

        return self._change("curate", reason(why), dry_run, lambda tx: curate(tx, statement))

    def revision(
        self, number: int, skip: int = 0, limit: int = 100, as_of: int | None = None
    ) -> Revision:
        """What one revision did, with the changes of `limit` records after the first `skip`."""
        from catalode.db.history.revision import revision

        with self.database.read(as_of) as reader:
            return revision(reader, number, skip, limit)

    def revert(
        self, revision: int, why: str | None = None, dry_run: bool = False, seen: int | None = None
    ) -> Change:
        """Undo a revision by a new one.

        Here and in other verbs, `seen` is the revision at which you looked. The change is then
        refused if it would alter anything that has changed since.
        """
        from catalode.curate.revert import revert

        return self._decide("revert", why, dry_run, seen, lambda tx: revert(tx, revision))

    def retract(
        self, paper: str, why: str, dry_run: bool = False, seen: int | None = None
    ) -> Change:
        """Remove a paper's records from every collection, by its DOI or its exact reference."""
        from catalode.curate.retract import retract

        return self._decide("retract", reason(why), dry_run, seen, lambda tx: retract(tx, paper))

    def retry(
        self,
        collection: str | None = None,
        why: str | None = None,
        dry_run: bool = False,
        seen: int | None = None,
    ) -> Change:
        """Try the rows in quarantine again, after a rule has changed or a finding was waived."""
        from catalode.curate.retry import retry

        return self._decide("retry", why, dry_run, seen, lambda tx: retry(tx, collection))

    def causes(
        self, among: Among, collection: str | None = None, as_of: int | None = None
    ) -> pl.DataFrame:
        """The open findings on `records`, or the errors in `quarantine`, counted by cause."""
        from catalode.curate.findings.listing import causes

        if collection:
            self.definition(collection)
        with self.database.read(as_of) as reader:
            return causes(reader, among, collection)

    def findings_of_cause(
        self,
        among: Among,
        collection: str,
        cause: str,
        skip: int = 0,
        limit: int = 100,
        as_of: int | None = None,
    ) -> pl.DataFrame:
        """Some findings of one of the `causes`, in the order of their files' rows.

        `text` is each one's cell as earlier repairs have left it.
        """
        from catalode.curate.findings.listing import page

        with self.database.read(as_of) as reader:
            return page(reader, among, collection, cause, skip, limit)

    def finding(self, finding_id: int, as_of: int | None = None) -> Finding:
        """An open finding with its row, and the others that have the same cell."""
        from catalode.curate.findings.listing import finding

        with self.database.read(as_of) as reader:
            return finding(reader, finding_id)

    def repair_finding(
        self,
        finding_id: int,
        cells: dict[str, str],
        alike: bool = False,
        why: str | None = None,
        dry_run: bool = False,
        seen: int | None = None,
    ) -> Change:
        """Read a finding's row as if these `cells`, by header, had been typed in its file.

        `alike` does so in every row with that finding and the same text under the same header.
        """
        from catalode.curate.findings.repair_in_place import repair_in_place

        return self._decide(
            "repair", why, dry_run, seen, lambda tx: repair_in_place(tx, finding_id, cells, alike)
        )

    def export_for_repair(self, findings: pl.DataFrame, out: str | Path) -> int:
        """Write the source rows behind `findings` or `quarantine` as a workbook for `repair`."""
        from catalode.curate.findings.repair_export import export_for_repair

        with self.database.read() as reader:
            return export_for_repair(reader, findings, out)

    def repair(
        self,
        file: str | Path,
        why: str | None = None,
        dry_run: bool = False,
        seen: int | None = None,
    ) -> Change:
        """Take back a workbook from `export_for_repair`."""
        from catalode.curate.findings.repair_import import repair

        return self._decide("repair", why, dry_run, seen, lambda tx: repair(tx, file))

    def waive(
        self,
        *finding_ids: int,
        why: str,
        cause: str | None = None,
        collection: str | None = None,
        among: Among | None = None,
        retry: bool = False,
        dry_run: bool = False,
        seen: int | None = None,
    ) -> Change:
        """Accept findings as they are: those with these ids, or all of one cause.

        `among` keeps to the `records` or to `quarantine`. `retry` takes the rows in at once.
        """
        from catalode.curate.findings.waive import waive

        def work(tx: Transaction) -> list[str]:
            return waive(tx, why, list(finding_ids), cause, collection, among, retry)

        return self._decide("waive", reason(why), dry_run, seen, work)

    def leave_out(
        self, *finding_ids: int, why: str, dry_run: bool = False, seen: int | None = None
    ) -> Change:
        """Give up the rows that these errors hold in quarantine. They then count as skipped."""
        from catalode.curate.findings.waive import leave_out

        ids = list(finding_ids)
        return self._decide("skip", reason(why), dry_run, seen, lambda tx: leave_out(tx, ids))

    def repeats(
        self,
        collection: str,
        *records: int,
        shown: int = 5,
        skip: int = 0,
        as_of: int | None = None,
    ) -> Repeats:
        """The experiments that several sources report, or these `records`, side by side."""
        from catalode.db.repeats.review import review

        with self.database.read(as_of) as reader:
            return review(reader, reader.collection(collection), records, shown, skip)

    def merge(
        self,
        collection: str,
        *records: int,
        why: str,
        keep: str | int = "first",
        combine: bool = False,
        take: dict[str, int] | None = None,
        disagreeing: bool = False,
        dry_run: bool = False,
        seen: int | None = None,
    ) -> Change:
        """Make one record of these `records`, or else of each report that sources repeat.

        `keep` is a record's id, or `first`, `last`, `fullest` or `source:ID`. `combine` fills its
        gaps from the others, and `take` names the record to give a field. `disagreeing` also merges
        experiments that each source reports once, with different results.
        """
        from catalode.curate.merge import merge

        def work(tx: Transaction) -> list[str]:
            held = tx.collection(collection)
            return merge(tx, held, records, keep, combine, take or {}, disagreeing)

        return self._decide("merge", reason(why), dry_run, seen, work)

    def spellings(
        self, collection: str, field: str | None = None, as_of: int | None = None
    ) -> pl.DataFrame:
        """Every `spelling` of each category `field`, with the number of its `records`."""
        from catalode.curate.synonyms import spellings

        with self.database.read(as_of) as reader:
            return spellings(reader, reader.collection(collection), field)

    def synonyms(
        self, collection: str, field: str | None = None, as_of: int | None = None
    ) -> pl.DataFrame:
        """The spellings of a category that may be variants of a commoner one."""
        from catalode.curate.synonyms import variant_spellings

        with self.database.read(as_of) as reader:
            return variant_spellings(reader, reader.collection(collection), field)

    def join_synonyms(
        self,
        collection: str,
        field: str | None = None,
        joins: dict[str, str] | None = None,
        why: str | None = None,
        dry_run: bool = False,
        seen: int | None = None,
    ) -> Change:
        """Make each variant in `joins` a synonym of its term, in the records and in later files.

        By default, those are all the variants that differ only in case, spaces or hyphens.
        """
        from catalode.curate.synonyms import join_synonyms

        def work(tx: Transaction) -> list[str]:
            return join_synonyms(tx, tx.collection(collection), field, joins or {})

        return self._decide("define", why, dry_run, seen, work)

    def _decide(
        self,
        action: str,
        why: str | None,
        dry_run: bool,
        seen: int | None,
        work: Callable[[Transaction], list[str]],
    ) -> Change:
        """A change that rests on what its author saw at revision `seen`."""
        from catalode.curate.seen import refuse_unseen

        def checked(tx: Transaction) -> list[str]:
            notices = work(tx)
            refuse_unseen(tx, seen)
            return notices

        return self._change(action, why, dry_run, checked)
