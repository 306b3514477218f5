"""A filled sheet's way back, through the usual ingest."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import polars as pl

from catalode.campaign.sheets import EXPERIMENT, FAILED, PURPOSE
from catalode.campaign.state import LINK, Campaign
from catalode.db.database import Database
from catalode.errors import CatalodeError
from catalode.ingest.install_collection import look_up
from catalode.ingest.pipeline import ingest
from catalode.ingest.summary import Summary
from catalode.mapping.cells.categories import read_boolean
from catalode.mapping.parsed_file import ParsedFile, ReadOptions
from catalode.ml.search.candidate_key import keys
from catalode.readers.notation.missing import Unreadable, as_text, tidy
from catalode.readers.table import Table
from catalode.schema.mapping import FieldSource, Mapping, Skip, header_key
from catalode.util.sql_sandbox import literal, quote


def record(database: Database, name: str, source: Any, options: ReadOptions) -> Summary:
    """Ingest the rows that have a result. Note the failed ones, and leave the rest pending."""
    with database.read() as reader:
        campaign = Campaign.load(reader, name)
    collection, mappings = look_up(database, campaign.collection)
    reading = ParsedFile.of(source, collection, mappings, options)
    table, headers = reading.table, _own_headers(reading.table)
    failures = _failures(campaign, table, headers)
    outcomes = {
        *collection.with_role("outcome"),
        *(collection.tasks[t].target for t in campaign.tasks),
    }
    places = {use.position for use in reading.batch.uses if use.field in outcomes}
    results = [column.header for column in table.columns if column.position in places]
    mapping = _mapping(reading, headers, results, failures)

    reading = ParsedFile.of(table, collection, mappings, replace(options, mapping=mapping))
    older = _older_version(database, campaign, reading, failures)
    why = f"results for campaign {name}"
    summary = ingest(
        database,
        collection.name,
        [table],
        replace(options, mapping=mapping),
        replace=older,
        why=why,
    )
    # A sheet takes back a failure by bringing a result, never by an empty cell.
    failed = dict.fromkeys(reading.batch.values[LINK].drop_nulls(), False)
    failed |= dict.fromkeys(failures, True)
    with database.write("campaign") as tx:
        Campaign.load(tx, name).with_failures(failed).save(tx)
        tx.detail = f"{name}: {sum(failed.values())} failed experiments"
    return summary


def _own_headers(table: Table) -> dict[str, str]:
    present = {header_key(header): header for header in table.frame.columns}
    if header_key(EXPERIMENT) not in present:
        raise CatalodeError(
            f'{table.where()} has no column "{EXPERIMENT}". Record the sheet that `campaign '
            "suggest` wrote. Other results go in by `catalode ingest`."
        )
    return {
        it: present[header_key(it)]
        for it in (EXPERIMENT, FAILED, PURPOSE)
        if header_key(it) in present
    }


def _failures(campaign: Campaign, table: Table, headers: dict[str, str]) -> list[str]:
    """The experiments that any of their rows marks as failed."""
    known, found = {it.id for it in campaign.experiments}, set()
    ids = as_text(table.frame[headers[EXPERIMENT]])
    marks = (
        tidy(as_text(table.frame[headers[FAILED]])) if FAILED in headers else ids.clear(len(ids))
    )
    for row, experiment, mark in zip(table.rows, tidy(ids), marks, strict=True):
        if experiment and experiment not in known:
            raise CatalodeError(
                f'{table.where(row, headers[EXPERIMENT])}: "{experiment}" is no experiment of '
                f"campaign {campaign.name}. Correct it, or leave it empty for a run of your own."
            )
        try:
            failed = bool(mark) and (mark.casefold() == "failed" or bool(read_boolean(mark)))
        except Unreadable as fault:
            raise CatalodeError(f"{table.where(row, headers[FAILED])}: {fault}") from None
        found |= {experiment} if experiment and failed else set()
    return sorted(found)


def _mapping(
    reading: ParsedFile, headers: dict[str, str], results: list[str], failed: list[str]
) -> Mapping:
    """The sheet's usual mapping, which also links each row and skips those with no result."""
    mapping = reading.mapping
    experiment = f"trim(CAST({quote(headers[EXPERIMENT])} AS VARCHAR))"
    skip = [
        Skip(
            when=" AND ".join(f"{quote(h)} IS NULL" for h in results) or "true", why="no result yet"
        )
    ]
    if failed:
        skip.insert(
            0, Skip(when=f"{experiment} IN ({', '.join(map(literal, failed))})", why="failed")
        )
    unused = [*(mapping.fields[LINK].columns if LINK in mapping.fields else []), *headers.values()]
    return mapping.model_copy(
        update={
            "fields": mapping.fields | {LINK: FieldSource(column=headers[EXPERIMENT])},
            "ignore": [*mapping.ignore, *(h for h in unused if h != headers[EXPERIMENT])],
            "skip": [*mapping.skip, *skip],
        }
    )


def _older_version(
    database: Database, campaign: Campaign, reading: ParsedFile, failures: list[str]
) -> int | None:
    """The source that this sheet brings up to date, so that a corrected result is not doubled."""
    collection, swept = reading.collection, campaign.current_space().swept
    lines = reading.batch.values
    fields = {name: collection.columns[name] for name in (LINK, *swept) if name in lines}

    def brought(records: pl.DataFrame) -> pl.Series:
        given = keys(records, fields).is_in(keys(lines, fields).implode())
        return given | records[LINK].is_in(failures)

    with database.read() as reader:
        stored = campaign.records(reader)
        again = stored.filter(brought(stored))
        if again.is_empty():
            return None
        source = again["source_id"][0]
        whole = reader.frame(f"FROM {quote(collection.name)} WHERE source_id = ?", source)
    if again["source_id"].n_unique() > 1 or not brought(whole).all(ignore_nulls=False):
        raise CatalodeError(
            f"{reading.table.where()} repeats {again[LINK][0]}, which source {source} has given, "
            "but is not a newer version of that one sheet. Record it whole, or only new rows."
        )
    return int(source)
