"""Correcting and merging records. Each change is one revision, and gives a `Change`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from catalode.api.base import StoreBase, reason

if TYPE_CHECKING:
    import polars as pl

    from catalode.db.history.diff import Change
    from catalode.db.repeats.review import Repeats
    from catalode.db.transaction import Transaction


class Curation(StoreBase):
    def curate(self, statement: str, why: str, dry_run: bool = False) -> Change:
        """Run an UPDATE or DELETE, validated like an ingest."""
        from catalode.curate.statement import curate

        return self._change("curate", reason(why), dry_run, lambda tx: curate(tx, statement))

    def revert(self, revision: int, why: str | None = None, dry_run: bool = False) -> Change:
        """Undo a revision by a new one."""
        from catalode.curate.revert import revert

        return self._change("revert", why, dry_run, lambda tx: revert(tx, revision))

    def retract(self, paper: str, why: str, dry_run: bool = False) -> Change:
        """Remove a paper's records from every collection, by its DOI or its exact reference."""
        from catalode.curate.statement import retract

        return self._change("retract", reason(why), dry_run, lambda tx: retract(tx, paper))

    def retry(
        self, collection: str | None = None, why: str | None = None, dry_run: bool = False
    ) -> Change:
        """Try the rows in quarantine again, after a rule has changed or a finding was waived."""
        from catalode.curate.retry import retry

        return self._change("retry", why, dry_run, lambda tx: retry(tx, collection))

    def export_for_repair(self, findings: pl.DataFrame, out: str | Path) -> int:
        """Write the source rows behind `findings` or `quarantine` as a workbook for `repair`."""
        from catalode.curate.repair_export import export_for_repair

        with self.database.read() as reader:
            return export_for_repair(reader, findings, out)

    def repair(self, file: str | Path, why: str | None = None, dry_run: bool = False) -> Change:
        """Take back a workbook from `export_for_repair`."""
        from catalode.curate.repair_import import repair

        return self._change("repair", why, dry_run, lambda tx: repair(tx, file))

    def waive(
        self, *finding_ids: int, why: str, cause: str | None = None, collection: str | None = None
    ) -> Change:
        """Accept findings as they are: those with these ids, or all of one cause."""
        from catalode.curate.waive import waive

        ids = list(finding_ids)
        return self._change(
            "waive", reason(why), False, lambda tx: waive(tx, why, ids, cause, collection)
        )

    def repeats(self, collection: str, *records: int, shown: int = 5) -> Repeats:
        """The experiments that several sources report, or these `records`, side by side."""
        from catalode.db.repeats.review import review

        with self.database.read() as reader:
            return review(reader, reader.collection(collection), records, shown)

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

        return self._change("merge", reason(why), dry_run, work)

    def synonyms(self, collection: str, field: str | None = None) -> pl.DataFrame:
        """The spellings of a category that may be variants of a commoner one."""
        from catalode.curate.synonyms import variant_spellings

        with self.database.read() as reader:
            return variant_spellings(reader, reader.collection(collection), field)

    def join_synonyms(
        self,
        collection: str,
        field: str | None = None,
        joins: dict[str, str] | None = None,
        why: str | None = None,
        dry_run: bool = False,
    ) -> Change:
        """Make each variant in `joins` a synonym of its term, in the records and in later files.

        By default, those are all the variants that differ only in case, spaces or hyphens.
        """
        from catalode.curate.synonyms import join_synonyms

        def work(tx: Transaction) -> list[str]:
            return join_synonyms(tx, tx.collection(collection), field, joins or {})

        return self._change("define", why, dry_run, work)
