"""The tables of a store. docs/store.md describes them for readers of the file.

A versioned row holds from revision `rev_from` up to, but not including, `rev_to`.
"""

FORMAT = 2
STORAGE_VERSION = "v1.2.0"  # The oldest DuckDB that can open the file.

VERSIONED = {
    "definitions": "kind VARCHAR, name VARCHAR, body VARCHAR",
    "sources": """source_id BIGINT, collection VARCHAR, name VARCHAR, sheet VARCHAR,
        kind VARCHAR, sha256 VARCHAR, size BIGINT, rows BIGINT, replaces BIGINT""",
    "readings": "source_id BIGINT, settings VARCHAR",
    "column_uses": "source_id BIGINT, field VARCHAR, position BIGINT, conversion VARCHAR",
    "set_aside": """source_id BIGINT, source_row BIGINT, line BIGINT, fate VARCHAR,
        cause VARCHAR, record_id BIGINT""",
    "origins": """record_id BIGINT, field VARCHAR,
        source_id BIGINT, source_row BIGINT, position BIGINT, by_hand BOOLEAN, as_read VARCHAR""",
    "deletions": "record_id BIGINT, merged_into BIGINT, merged_at BIGINT",
    "retractions": "paper VARCHAR",
    "qualifiers": """record_id BIGINT, field VARCHAR, qualifier VARCHAR,
        low DOUBLE, high DOUBLE, uncertainty DOUBLE""",
    "findings": """finding_id BIGINT, collection VARCHAR, record_id BIGINT, source_id BIGINT,
        source_row BIGINT, line BIGINT, field VARCHAR, position BIGINT, stage VARCHAR,
        severity VARCHAR, cause VARCHAR, message VARCHAR, waived VARCHAR""",
}
PERMANENT = {
    "meta": "key VARCHAR, value VARCHAR",
    "revisions": """revision BIGINT, time_utc TIMESTAMP, who VARCHAR, action VARCHAR,
        why VARCHAR, detail VARCHAR""",
    "files": "sha256 VARCHAR, part BIGINT, bytes BLOB USING COMPRESSION uncompressed",
    "source_columns": """source_id BIGINT, ordinal BIGINT, position BIGINT,
        letter VARCHAR, header VARCHAR""",
    "source_rows": """source_id BIGINT, source_row BIGINT,
        cells VARCHAR USING COMPRESSION uncompressed""",
    "source_places": """source_id BIGINT, source_row BIGINT, position BIGINT, page BIGINT,
        x0 DOUBLE, top DOUBLE, x1 DOUBLE, bottom DOUBLE""",
}
VERSION_COLUMNS = "rev_from BIGINT NOT NULL, rev_to BIGINT"

RECORD_COLUMNS = {
    "record_id": "BIGINT NOT NULL",
    "source_id": "BIGINT",
    "source_row": "BIGINT",
    "_line": "BIGINT",  # Its place in the source's batch, by which a later reading finds it.
    "_bounds": "VARCHAR",  # Its ranges as they came, which tell it from an otherwise equal row.
    "_computed": "VARCHAR",
}

PUBLICATIONS = "publications"
"""The lookup that every store has."""
CURRENT_SOURCES = "SELECT source_id FROM _store.sources WHERE rev_to IS NULL"


def records_table(collection: str) -> str:
    return f"records_{collection}"


def held_at(revision: int) -> str:
    """The condition on a versioned row that it held once this revision had been made."""
    return f"rev_from <= {revision} AND coalesce(rev_to > {revision}, true)"


def creation(table: str) -> str:
    columns = PERMANENT.get(table) or f"{VERSIONED[table]}, {VERSION_COLUMNS}"
    return f"CREATE TABLE _store.{table} ({columns})"


def creation_script() -> str:
    return ";".join(
        [
            "CREATE SCHEMA _store",
            *map(creation, PERMANENT | VERSIONED),
            f"INSERT INTO _store.meta VALUES ('format', '{FORMAT}')",
        ]
    )
