"""Landing a row again once the record that it repeated is gone."""

import polars as pl

from catalode.db.edits import recheck_dependents
from catalode.db.transaction import Transaction
from catalode.ingest.insert import land_again
from catalode.ingest.sources import read_again


def adopt_orphans(tx: Transaction) -> list[str]:
    """Where a record went with its source, land the row of another source that also gave it."""
    orphans = tx.frame(
        """WITH _gone AS (
               SELECT record_id FROM record_versions GROUP BY record_id
               HAVING max(coalesce(rev_to, 0)) = $1 AND count(rev_to) = count(*)
                  AND NOT bool_or(source_id IN (SELECT source_id FROM sources))
           )
           SELECT source_id, source_row, line
           FROM _store.set_aside SEMI JOIN _gone USING (record_id)
           WHERE rev_to IS NULL
           UNION
           SELECT source_id, source_row, NULL FROM _store.origins SEMI JOIN _gone USING (record_id)
           WHERE rev_to = $1 AND source_id IN (SELECT source_id FROM sources WHERE kind = 'file')
           ORDER BY ALL""",
        tx.revision,
    )
    for (source_id,), rows in orphans.partition_by("source_id", as_dict=True).items():
        kept = read_again(tx, source_id)
        merged = kept.reading.batch.values.join(
            rows.filter(pl.col("line").is_null()), "source_row", "semi"
        )
        land_again(tx, kept, pl.concat([rows.select("line").drop_nulls(), merged.select("line")]))
        recheck_dependents(tx, kept.reading.collection.name)
    notice = f"{orphans.height:,} rows of other sources took the place of records that went."
    return [notice] if orphans.height else []
