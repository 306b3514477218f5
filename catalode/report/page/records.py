"""The searchable table of records, with each one's provenance, as data for the page's script."""

import polars as pl

from catalode.db.reader import ReadSession
from catalode.report.page.blocks import PageBlock, shown
from catalode.schema.collection import Collection

_CELLS = 100_000
"""So many values keep a page at a few megabytes, however large the collection."""
_COLUMNS = 7


def record_browser(
    reader: ReadSession, collection: Collection, records: pl.DataFrame
) -> PageBlock | None:
    if records.is_empty():
        return None
    names = [name for name in collection.columns if records[name].count()]
    room = _CELLS * records.height // max(sum(records[name].count() for name in names), 1)
    rows = _chosen(reader, records, room)
    ids = ", ".join(map(str, rows["record_id"]))
    cells = reader.rows(
        f"""SELECT record_id, field, as_typed, source_row, CASE WHEN origin <> 'source' THEN origin
                   ELSE concat_ws(', ', file, 'sheet ' || sheet,
                                  'column ' || column_letter || ' (' || header || ')') END,
                   conversion, concat_ws(' ', nullif(qualifier, 'range'), low,
                                         if(qualifier = 'range', 'to', NULL), high,
                             '± ' || uncertainty)
            FROM provenance WHERE record_id IN ({ids}) AND origin <> 'derived' ORDER BY record_id,
                column_letter"""
    )
    findings = reader.rows(
        "SELECT record_id, severity, message FROM _store.findings "
        f"WHERE rev_to IS NULL AND waived IS NULL AND record_id IN ({ids}) ORDER BY finding_id"
    )

    texts: dict[str, int] = {"": 0}

    def numbered(*values: object) -> list[int]:
        return [texts.setdefault("" if it is None else str(it), len(texts)) for it in values]

    entries = {
        record_id: {
            "id": record_id,
            "values": numbered(*map(shown, values)),
            "cells": [],
            "findings": [],
        }
        for record_id, *values in rows.select("record_id", *names).iter_rows()
    }
    for part, lines in (("cells", cells), ("findings", findings)):
        for record_id, *line in lines:
            entries[record_id][part].append(numbered(*line))
    fields = [
        (name, collection.columns[name].unit, collection.columns[name].numeric) for name in names
    ]
    listed = [names.index(name) for name in _listed(collection, records, names)]
    note = "Choose a record to see where each value came from."
    if rows.height < records.height:
        note += (
            f" This page holds {rows.height:,} of the {records.height:,}: some with warnings, and "
            "an even sample of the rest. `catalode show` traces any other."
        )
    content = {
        "fields": fields,
        "listed": listed,
        "texts": list(texts),
        "records": list(entries.values()),
    }
    return PageBlock("records", "Records", content, note)


def _chosen(reader: ReadSession, records: pl.DataFrame, room: int) -> pl.DataFrame:
    if records.height <= room:
        return records.sort("record_id")
    doubted = reader.frame(
        "SELECT DISTINCT record_id FROM _store.findings WHERE rev_to IS NULL AND severity <> 'note'"
    )
    ids = records.select("record_id").sort("record_id")
    parts = (ids.join(doubted, "record_id", "semi", maintain_order="left"), ids)
    picked = pl.concat(part.gather_every(-(-2 * part.height // room) or 1) for part in parts)
    return records.join(picked, "record_id", "semi").sort("record_id")


def _listed(collection: Collection, records: pl.DataFrame, names: list[str]) -> list[str]:
    """The columns of the list: the targets, and the first given fields that tell records apart."""
    targets = [task.target for task in collection.tasks.values()]
    telling = [
        name
        for name in names
        if name in collection.given
        and records[name].count() > records.height / 4
        and (records.height == 1 or records[name].head(50_000).n_unique() > 1)
    ]
    wanted = list(dict.fromkeys([*targets[:1], *telling]))[:_COLUMNS]
    return [name for name in names if name in wanted] or names[:_COLUMNS]
