"""Looking after the store: copies, integrity, and the audit of a collection."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from catalode.api.base import StoreBase
from catalode.errors import CatalodeError
from catalode.util.sql_sandbox import sql_errors

if TYPE_CHECKING:
    from catalode.db.history.diff import Change
    from catalode.validation.audit import Audit


class Upkeep(StoreBase):
    def backup(self, out: str | Path) -> None:
        """Write a consistent copy, which a GUI can hold open without locking anybody out."""
        self.database.backup(Path(out))

    def check(self) -> list[str]:
        """What is wrong with the store: its files, history, views or values. Empty if nothing."""
        from catalode.curate.mend import ACTION, last_old_revision, mend
        from catalode.db.check import faults, stale_values

        with self.database.read() as reader, sql_errors(f"{self.path} is damaged"):
            broken, stale = list(faults(reader)), list(stale_values(reader))
            if broken or not last_old_revision(reader):
                return broken + stale
        with self.database.writable_or_copy() as trial, trial.write(ACTION, dry_run=True) as tx:
            left = mend(tx)
        remedy = "`catalode check --mend` puts this right, and with --dry-run shows how."
        return [*stale, *left, remedy] if left else stale

    def mend(self, why: str | None = None, dry_run: bool = False) -> Change:
        """Put right the doubled, frozen and lost records that the first release left."""
        from catalode.curate.mend import ACTION, mend

        return self._change(ACTION, why, dry_run, mend)

    def audit(self, collection: str, out: str | Path) -> Audit:
        """Judge a collection as a whole, and write Great Expectations' HTML docs into `out`."""
        from catalode.db.edits import stored
        from catalode.util.safe_write import output_folder
        from catalode.validation.audit import audit
        from catalode.validation.derive import as_given

        with self.database.read() as reader:
            definition = reader.collection(collection)
            records = stored(reader, definition)
        if records.is_empty():
            raise CatalodeError(f"{collection} has no records to audit.")
        with output_folder(out, "index.html") as draft:
            return audit(definition, records, as_given(definition, records), draft)
