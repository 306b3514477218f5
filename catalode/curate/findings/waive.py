"""Closing findings without a repair: accepting them as they are, or giving their rows up."""

import polars as pl

from catalode.curate.findings.listing import NOT_WAIVED, Among, no_such_finding, open_among
from catalode.curate.retry import land_lines
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.ingest.insert import quarantined


def waive(
    tx: Transaction,
    reason: str,
    ids: list[int],
    cause: str | None,
    collection: str | None,
    among: Among | None = None,
    retry: bool = False,
) -> list[str]:
    """Accept findings as they are. A row whose errors are all waived can leave quarantine."""
    findings = tx.frame(
        f"""SELECT * EXCLUDE (rev_from, rev_to, waived) FROM _store.findings
            WHERE rev_to IS NULL AND {open_among(among)}
              AND (finding_id::VARCHAR IN ?::VARCHAR[] OR cause = ?)
              AND collection = coalesce(?, collection)""",
        *([str(it) for it in ids], cause, collection),
    )
    if findings.is_empty() or set(ids) - set(findings["finding_id"]):
        raise no_such_finding()
    holding = findings.filter(pl.col("record_id").is_null(), severity="error")
    for refused in sorted(NOT_WAIVED.keys() & set(holding["cause"].unique())):
        raise CatalodeError(NOT_WAIVED[refused])
    tx.retire("findings", findings.select("finding_id"))
    tx.add("findings", findings, waived=reason)
    causes = ", ".join(findings["cause"].unique().sort())
    tx.detail = f"waived {findings.height:,} finding{'s' * (findings.height > 1)}: {causes}"
    if holding.is_empty():
        return []
    if not retry:
        return ["`catalode quarantine retry` now takes their rows in."]
    lines = quarantined(tx).join(holding, ["source_id", "line"], "semi")
    land_lines(tx, lines)
    left = quarantined(tx).join(lines, ["source_id", "line"], "semi").height
    return [f"Rows that stay in quarantine for another cause: {left:,}."] * bool(left)


def leave_out(tx: Transaction, ids: list[int]) -> list[str]:
    """The rows that these errors hold in quarantine count as skipped."""
    errors = tx.frame(
        f"""SELECT finding_id, source_id, line FROM _store.findings
            WHERE rev_to IS NULL AND {open_among("quarantine")}
              AND finding_id::VARCHAR IN ?::VARCHAR[]""",
        [str(it) for it in ids],
    )
    if not ids or set(ids) - set(errors["finding_id"]):
        raise no_such_finding()
    lines = quarantined(tx).join(errors, ["source_id", "line"], "semi")
    tx.retire("set_aside", lines)
    tx.retire("findings", lines.select("source_id", "line", record_id=pl.lit(None, pl.Int64)))
    tx.add("set_aside", lines, fate="skipped", cause="left out by a curator")
    name = tx.value("SELECT name FROM sources WHERE source_id = ?", lines[0, "source_id"])
    more = f" and {lines.height - 1:,} more" * (lines.height > 1)
    tx.detail = f"{name}, row {lines[0, 'source_row']}{more}: left out"
    return [f"{tx.detail}."]
