"""Changing records. Each verb is one revision, and gives a `Change` that says what it did."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from catalode.api.base import StoreBase, reason

if TYPE_CHECKING:
    import polars as pl

    from catalode.db.history.diff import Change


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
