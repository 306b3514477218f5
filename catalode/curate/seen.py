"""Refusing a change that would end, or rest on, something which its author has not seen."""

from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError


def refuse_unseen(tx: Transaction, seen: int | None) -> None:
    """Call this once the work is done. `seen` is the revision at which its author looked."""
    if seen is None or seen >= tx.revision - 1:
        return
    involved = """record_id IN (
        SELECT record_id FROM record_versions WHERE rev_to = $2
        UNION ALL SELECT record_id FROM _store.origins WHERE $2 IN (rev_from, rev_to)
        UNION ALL SELECT merged_into FROM _store.deletions WHERE rev_from = $2)"""
    changes = " UNION ALL ".join(
        f"SELECT record_id, unnest([rev_from, rev_to]) AS revision FROM {table} WHERE {involved}"
        for table in ("record_versions", "_store.origins", "_store.qualifiers")
    )
    ended = "rev_to = $2 AND rev_from > $1"
    for what, revision, who, detail in tx.rows(
        f"""SELECT what, revision, who, detail FROM (
                SELECT 1 AS rank, 'record ' || record_id AS what, revision FROM ({changes})
                UNION ALL SELECT 2, 'the findings', rev_from FROM _store.findings WHERE {ended}
                UNION ALL SELECT 3, 'the definition of ' || name, rev_from FROM _store.definitions
                WHERE {ended} AND kind <> 'generated'
                UNION ALL SELECT 3, 'the definition of ' || name, rev_from FROM _store.definitions
                WHERE kind = 'collection' AND rev_from < $2 AND name IN (
                    SELECT collection FROM record_versions WHERE $2 IN (rev_from, rev_to))
            ) JOIN revisions USING (revision) WHERE revision > $1
            ORDER BY rank, revision LIMIT 1""",
        *(seen, tx.revision),
    ):
        raise CatalodeError(
            f"Nothing was stored: {who} has changed {what} since you looked, in revision "
            f"{revision} ({detail}). Look again, and then decide."
        )
