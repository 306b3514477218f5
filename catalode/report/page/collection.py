"""A collection's section: its sources, completeness, distributions, coverage and faults."""

from typing import Any

import numpy as np
import polars as pl

from catalode.db.browse.elements import periodic_table
from catalode.db.reader import ReadSession
from catalode.db.tasks.take_snapshot import is_simulated
from catalode.report.page.blocks import PageBlock, Section, table
from catalode.report.page.records import record_browser
from catalode.schema.collection import Collection
from catalode.schema.field import Field
from catalode.util.sql_sandbox import quote

_BINS, _TERMS, _CHARTS = 24, 6, 24


def collection_section(reader: ReadSession, name: str) -> Section:
    collection = reader.collection(name)
    records = reader.frame(f"FROM {quote(name)}")
    sources = reader.frame(
        "SELECT name AS file, sheet, revision, read, accepted, quarantined, duplicates, skipped "
        "FROM sources WHERE collection = ?",
        name,
    )
    findings = reader.frame(
        """SELECT severity, cause, count(*) AS findings, count(waived) AS waived,
                  arg_min(message, finding_id) AS "such as"
           FROM _store.findings WHERE collection = ? AND rev_to IS NULL GROUP BY severity, cause
           ORDER BY list_position(['error', 'warning', 'note'], severity), findings DESC, cause""",
        name,
    )
    warnings = findings.filter(pl.col("severity") != "note")
    return Section(
        "collection",
        name,
        collection.description,
        {
            "records": records.height,
            "sources": sources.height,
            "in quarantine": sources["quarantined"].sum(),
            "open warnings": (warnings["findings"] - warnings["waived"]).sum(),
            "revision": reader.latest,
        },
        [
            table("Sources", sources),
            _completeness(collection, records),
            _distributions(collection, records),
            _coverage(reader, collection),
            table("Findings by cause", findings),
            _outliers(reader, collection),
            record_browser(reader, collection, records),
        ],
        ["This collection holds simulated data."] * is_simulated(records, sources["file"]),
    )


def _completeness(collection: Collection, records: pl.DataFrame) -> PageBlock | None:
    shares = {name: records[name].count() / (records.height or 1) for name in collection.given}
    filled = {name: share for name, share in shares.items() if share}
    empty = ", ".join(name for name in shares if name not in filled)
    note = f"Always empty: {empty}." if empty else ""
    return PageBlock("shares", "Completeness", filled, note) if filled else None


def _distributions(collection: Collection, records: pl.DataFrame) -> PageBlock | None:
    """Outcomes first, and what sources gave before what was derived."""
    names = [
        name
        for name, field in collection.columns.items()
        if (field.numeric or field.type == "category") and records[name].drop_nulls().n_unique() > 1
    ]
    names.sort(key=lambda n: (collection.columns[n].role != "outcome", n not in collection.given))
    charts = [_chart(collection.columns[n], records[n].drop_nulls()) for n in names[:_CHARTS]]
    return PageBlock("charts", "Distributions", charts) if charts else None


def _chart(field: Field, values: pl.Series) -> dict[str, Any]:
    chart: dict[str, Any] = {"name": values.name, "unit": field.unit, "count": values.len()}
    if not field.numeric:
        counts = values.alias("term").value_counts().sort("count", "term", descending=[True, False])
        return chart | {"terms": counts.head(_TERMS).rows(), "more": max(counts.height - _TERMS, 0)}
    numbers = values.cast(pl.Float64).to_numpy()
    log = numbers.min() > 0 and numbers.max() > 30 * np.median(numbers)
    scaled = np.log10(numbers) if log else numbers
    # One mistyped value must not squeeze all the others into a single bar.
    low, high = np.quantile(scaled, [0.01, 0.99], method="nearest")
    usual = scaled[abs(scaled - (low + high) / 2) <= high - low] if high > low else scaled
    heights, edges = np.histogram(usual, _BINS)
    chart["beyond"] = scaled.size - usual.size
    ends = [float(f"{edge:.3g}") for edge in (10**edges if log else edges)]
    return chart | {"bins": list(zip(heights.tolist(), ends, ends[1:], strict=False)), "log": log}


def _coverage(reader: ReadSession, collection: Collection) -> PageBlock | None:
    cells = periodic_table(reader, collection.columns, f"FROM {quote(collection.name)}")
    if sum(it.records > 0 for it in cells) < 2:
        return None
    return PageBlock("elements", "Coverage", cells, "The number of records that hold each element.")


def _outliers(reader: ReadSession, collection: Collection) -> PageBlock | None:
    if not collection.tasks:
        return None
    task = collection.name if collection.name in collection.tasks else min(collection.tasks)
    label = "".join(f", r.{quote(name)}" for name in list(collection.given)[:1])
    rows = reader.frame(
        f"""SELECT record_id{label}, o.* EXCLUDE (record_id)
            FROM {task}_outliers o JOIN {quote(collection.name)} r USING (record_id)
            ORDER BY greatest(low_fence - o.value, o.value - high_fence) DESC, record_id"""
    )
    return table("Outliers", rows, f"Beyond the fences of the task {task}. They stay in the store.")
