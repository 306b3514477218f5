"""Keeping the cells of private columns out of the store's tables, whenever they were named."""

from catalode.db.private_cells import hide_private
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.ingest.sources import read_again, typed_rows
from catalode.schema.collection import Collection


def follow_private(tx: Transaction, old: Collection | None, new: Collection) -> None:
    """Hide the cells of headers that have become private, and show those that no longer are."""
    if old is None or set(old.private) == set(new.private):
        return
    _refuse_stored(tx, old, new)
    if not all(map(new.is_private, old.private)):
        sql = "SELECT source_id FROM sources WHERE collection = ? AND kind IN ('file', 'seed')"
        for (source_id,) in tx.rows(sql, new.name):
            tx.rows("DELETE FROM _store.source_rows WHERE source_id = ?", source_id)
            for rows in typed_rows(read_again(tx, source_id).reading):
                tx.add("source_rows", rows, source_id=source_id)
    hide_private(tx, new)


def _refuse_stored(tx: Transaction, old: Collection, new: Collection) -> None:
    for header, name in tx.rows(
        """SELECT header, field FROM _store.column_uses JOIN _store.source_columns
           USING (source_id, position) JOIN sources USING (source_id)
           WHERE rev_to IS NULL AND collection = ? ORDER BY ALL""",
        new.name,
    ):
        if new.is_private(header) and not old.is_private(header) and name in new.columns:
            raise CatalodeError(
                f'The column "{header}" fills the field {name}, whose values would stay in view. '
                "To make the column private, remove that field in the same update."
            )
