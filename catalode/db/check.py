"""Whether a store is whole: its files, its history, its views and its derived values."""

import hashlib
import warnings
from collections.abc import Iterator

import duckdb

from catalode.db import tables
from catalode.db.edits import Edits, propose, stored
from catalode.db.reader import ReadSession
from catalode.schema.collection import Collection
from catalode.snapshot.snapshot import rounded
from catalode.util.progress import track
from catalode.util.sql_sandbox import quote

_CURRENT = "SELECT record_id FROM record_versions WHERE rev_to IS NULL"
_MUST_BE_EMPTY = {
    "gaps in the revisions": """FROM revisions
        QUALIFY revision <> row_number() OVER (ORDER BY revision)""",
    "records with two versions at once": """FROM record_versions QUALIFY
        rev_from < lag(coalesce(rev_to, 1e18)) OVER (PARTITION BY record_id ORDER BY rev_from)""",
    "records of no revision": "FROM record_versions ANTI JOIN revisions ON rev_from = revision",
    "records with no source": """FROM record_versions
        ANTI JOIN sources USING (source_id) WHERE rev_to IS NULL""",
    "records with no source row": """FROM record_versions
        ANTI JOIN _store.source_rows USING (source_id, source_row)""",
    "duplicates of no record": """FROM _store.set_aside WHERE rev_to IS NULL AND fate = 'duplicate'
        AND record_id NOT IN (SELECT record_id FROM record_versions)""",
    "sources with no kept file": "FROM _store.sources ANTI JOIN _store.files USING (sha256)",
    "sources with rows that are not accounted for": """FROM sources s
        WHERE kind = 'file' AND accepted > (
            SELECT count(DISTINCT record_id) FROM record_versions WHERE source_id = s.source_id
        ) + (
            SELECT count(DISTINCT (source_row, record_id)) FROM _store.origins
            WHERE source_id = s.source_id
        )""",
    **{
        f"{table} of no record": f"""FROM _store.{table}
            WHERE rev_to IS NULL AND record_id IS NOT NULL AND record_id NOT IN ({_CURRENT})"""
        for table in ("origins", "qualifiers", "findings")
    },
}


def faults(reader: ReadSession) -> Iterator[str]:
    """What is wrong with the store's structure, if anything."""
    _read_every_block(reader)
    for (sha256,) in reader.rows("SELECT DISTINCT sha256 FROM _store.files"):
        if hashlib.sha256(reader.file(sha256)).hexdigest() != sha256:
            yield f"The kept file {sha256} no longer has that checksum."
    if not reader.latest:
        return
    for what, rows in _MUST_BE_EMPTY.items():
        if count := reader.value(f"SELECT count(*) FROM ({rows})"):
            yield f"There are {count:,} {what}."
    for view in reader.views():
        try:
            reader.rows(f"FROM {quote(view)} LIMIT 0")
        except duckdb.Error as error:
            yield f"The view {view} fails: {error}"


def _read_every_block(reader: ReadSession) -> None:
    """DuckDB verifies a block's checksum when it reads it, which a count or a filter may not."""
    sql = "SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = '_file'"
    for schema, table in reader.rows(sql):
        reader.rows(f"SELECT max(hash(COLUMNS(*))) FROM {quote(schema)}.{quote(table)}")


def stale_values(reader: ReadSession) -> Iterator[str]:
    """Where records are not what their definition makes of them today."""
    for collection in track(reader.collections().values(), "Checking records"):
        yield from _against_definition(reader, collection)


def _against_definition(reader: ReadSession, collection: Collection) -> Iterator[str]:
    from pandera.errors import SchemaErrors

    from catalode.validation.contract import pandera_schema

    records = stored(reader, collection)
    proposal = propose(reader, collection, Edits(records.select("record_id")), before=records)
    fresh = rounded(proposal.records.select(records.columns))
    if stale := fresh.join(rounded(records), records.columns, "anti", nulls_equal=True).height:
        yield (
            f"{stale:,} records of {collection.name} have derived values that differ from today's. "
            "`catalode collection update` computes them again."
        )
    known = reader.frame("SELECT record_id FROM findings WHERE severity = 'error'")
    try:
        with warnings.catch_warnings(action="ignore"):
            sound = records.join(known, "record_id", "anti").drop(tables.RECORD_COLUMNS)
            pandera_schema(collection).validate(sound, lazy=True)
    except SchemaErrors as errors:
        for column, check, count in errors.failure_cases.group_by("column", "check").len().rows():
            yield f"{count:,} values of {collection.name}.{column} fail, with no finding: {check}."
