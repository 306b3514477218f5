"""The step from format 1 to format 2, which works out from the history what that did not record.

Format 2 knows which values a person set and what their sources had said, which records a curator
deleted, which papers are retracted, and where a cell stands on its page.
"""

import re
from contextlib import suppress

from catalode.db import tables
from catalode.db.private_cells import hide_private
from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError
from catalode.mapping.cells.categories import read_doi
from catalode.readers import read_bytes
from catalode.readers.notation.missing import Unreadable
from catalode.util.sql_sandbox import Connection, literal, quote

MIGRATED = "last revision of format 1"
"""A key of the table `meta`."""


def from_format_1(connection: Connection) -> None:
    session = ReadSession(connection)
    for table in ("deletions", "retractions", "source_places"):
        session.rows(tables.creation(table))
    session.rows("ALTER TABLE _store.origins RENAME TO _origins")
    session.rows(tables.creation("origins"))
    session.rows(
        """INSERT INTO _store.origins BY NAME SELECT *, if(source_id IS NULL OR source_id IN (
               SELECT source_id FROM _store.sources WHERE kind IN ('repair', 'attachment')
           ), true, NULL) AS by_hand FROM _store._origins"""
    )
    session.rows("DROP TABLE _store._origins")
    for table, columns in session.rows(
        """SELECT table_name, list(column_name) FROM duckdb_columns()
           WHERE schema_name = '_store' AND starts_with(table_name, 'records_') GROUP BY 1"""
    ):
        _note_values_as_read(session, f"_store.{table}", columns)
        _note_deletions(session, f"_store.{table}")
    _note_retractions(session)
    _pin_readings(session)
    for collection in session.collections().values():
        hide_private(session, collection)
    session.rows("INSERT INTO _store.meta VALUES (?, ?)", MIGRATED, str(session.latest))


def _note_values_as_read(session: ReadSession, table: str, columns: list[str]) -> None:
    """What a cell held before it was first corrected is what its source gave."""
    corrected = (
        f"FROM _store.origins WHERE by_hand AND record_id IN (SELECT record_id FROM {table})"
    )
    for (name,) in session.rows(f"SELECT DISTINCT field {corrected} AND field IN ?", columns):
        session.rows(
            f"""UPDATE _store.origins o SET as_read = earlier.value FROM (
                    SELECT r.record_id, if(contains(r._computed, ',{name},'), NULL,
                                           CAST(r.{quote(name)} AS VARCHAR)) AS value
                    FROM {table} r JOIN (
                        SELECT record_id, min(rev_from) AS since {corrected}
                        AND field = {literal(name)} GROUP BY record_id
                    ) c ON c.record_id = r.record_id
                        AND r.rev_from < c.since AND coalesce(r.rev_to >= c.since, true)
                ) earlier
                WHERE o.record_id = earlier.record_id AND o.by_hand AND o.field = {literal(name)}"""
        )


def _note_deletions(session: ReadSession, table: str) -> None:
    """A record that went, while its source stayed and gave its line no other fate, was deleted."""
    then = "rev_from <= gone.since AND coalesce(rev_to > gone.since, true)"
    session.rows(
        f"""INSERT INTO _store.deletions (record_id, rev_from, rev_to)
            SELECT record_id, since, back FROM (
                SELECT record_id, source_id AS home, _line, rev_to AS since,
                       lead(rev_from) OVER (PARTITION BY record_id ORDER BY rev_from) AS back
                FROM {table}
            ) gone
            WHERE since < coalesce(back, since + 1)
              AND EXISTS (FROM _store.sources WHERE source_id = home AND {then})
              AND NOT EXISTS (
                  FROM _store.set_aside WHERE source_id = home AND line = gone._line AND {then})"""
    )


def _note_retractions(session: ReadSession) -> None:
    """Replay the log: a revert undoes a retraction, and a revert of that revert brings it back."""
    effects: dict[int, tuple[list[str], bool]] = {}
    for revision, action, detail in session.rows(
        "SELECT revision, action, detail FROM _store.revisions ORDER BY revision"
    ):
        undone = re.fullmatch(r"reverted revision (\d+)", detail or "")
        if action == "retract":
            papers = {paper := detail.removeprefix("retracted ")}
            with suppress(Unreadable):
                papers.add(read_doi(paper) or paper)
            effects[revision] = (sorted(papers), True)
        elif action == "revert" and undone and int(undone[1]) in effects:
            earlier, retracted = effects[int(undone[1])]
            effects[revision] = (earlier, not retracted)
    for revision, (named, retracted) in effects.items():
        ended = "UPDATE _store.retractions SET rev_to = ? WHERE rev_to IS NULL AND paper IN ?"
        session.rows(ended, revision, named)
        if retracted:
            session.rows(
                "INSERT INTO _store.retractions SELECT unnest(?), ?, NULL", named, revision
            )


def _pin_readings(session: ReadSession) -> None:
    """A kept file is read again as it was read then: by the first rules, and in Windows-1252."""
    for sha256, name, sheet, source_ids in session.rows(
        "SELECT sha256, min(name), min(sheet), list(source_id) FROM _store.sources GROUP BY sha256"
    ):
        pins = "rules = 1\n" + 'encoding = "cp1252"\n' * _is_legacy(
            name, session.file(sha256), sheet
        )
        sql = "UPDATE _store.readings SET settings = ? || settings WHERE source_id IN ?"
        session.rows(sql, pins, source_ids)


def _is_legacy(name: str, content: bytes, sheet: str | None) -> bool:
    """Whether a file, or the table in an archive, is text in an encoding other than Unicode."""
    with suppress(UnicodeDecodeError):
        content.decode()
        return False
    try:
        encoding = read_bytes(name, content, sheet=sheet, rules=1).encoding
    except CatalodeError:  # It needs its mapping's layout, or is an instrument's file.
        return b"\0" not in content[:4096] and not content.startswith((b"PK", b"\x1f\x8b"))
    return bool(encoding) and "utf" not in str(encoding).lower()
