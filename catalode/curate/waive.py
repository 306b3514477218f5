"""Accepting findings as they are, with a reason."""

import polars as pl

from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError


def waive(
    tx: Transaction, reason: str, ids: list[int], cause: str | None, collection: str | None
) -> list[str]:
    """Accept findings as they are. A row whose errors are all waived can leave quarantine."""
    findings = tx.frame(
        """SELECT * EXCLUDE (rev_from, rev_to, waived) FROM _store.findings
           WHERE rev_to IS NULL AND waived IS NULL
             AND (finding_id::VARCHAR IN ?::VARCHAR[] OR cause = ?)
             AND collection = coalesce(?, collection)""",
        *([str(it) for it in ids], cause, collection),
    )
    if findings.is_empty() or set(ids) - set(findings["finding_id"]):
        raise CatalodeError("There is no such open finding. `catalode findings list` shows them.")
    tx.retire("findings", findings.select("finding_id"))
    tx.add("findings", findings, waived=reason)
    tx.detail = f"waived {findings.height} findings"
    holding = findings.filter(pl.col("record_id").is_null(), severity="error")["cause"]
    if (holding == "conflict").any():
        raise CatalodeError(
            "A conflict cannot be waived, since a field holds one value. Correct the row with "
            "`catalode repair`, or the record with `catalode curate` and retry."
        )
    if holding.is_in(["too many cells", "too few cells"]).any():
        raise CatalodeError(
            "A row with too many or too few cells cannot be waived: its values may stand under the "
            "wrong headers. Put them right in the workbook of `catalode quarantine export`."
        )
    return ["`catalode quarantine retry` now takes their rows in."] if holding.len() else []
