"""The open findings by cause, a page at a time, and one finding with its row."""

from dataclasses import dataclass
from typing import Any, Literal

import polars as pl

from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError, unknown
from catalode.ingest.repair_cells import ROW, SHEET_PREFIX
from catalode.readers.table import CELL_SEPARATOR

Among = Literal["records", "quarantine"]
_AMONG = {
    "records": "record_id IS NOT NULL",
    "quarantine": "record_id IS NULL AND severity = 'error'",
}
_PLACE = ["source_id", "source_row"]
_MISALIGNED = (
    "A row with too many or too few cells cannot be waived: its values may stand under the "
    "wrong headers. Put them right with `catalode repair`."
)
NOT_WAIVED = {
    "conflict": "A conflict cannot be waived, since a field holds one value. Correct the row with "
    "`catalode repair`, or the record with `catalode curate` and retry.",
    "too many cells": _MISALIGNED,
    "too few cells": _MISALIGNED,
}
"""By cause, why a row cannot leave quarantine as it is."""


@dataclass(frozen=True, eq=False)
class Finding:
    """An open finding, with the row of the file in which it was found."""

    line: dict[str, Any]
    """Its line of the `findings` view."""
    cells: pl.DataFrame
    """The row's cells: `column_letter`, `header`, `as_typed`, and `text` as repairs have left it.
    Private columns are left out."""
    alike: pl.DataFrame
    """The open findings of this cause that have the same text under the same header, itself too."""
    others: pl.DataFrame
    """The `header` and `message` of the row's other open findings."""

    @property
    def waivable(self) -> bool:
        return self.line["record_id"] is not None or self.line["cause"] not in NOT_WAIVED


def open_among(among: Among | None) -> str:
    """The condition on an open finding."""
    if among is not None and among not in _AMONG:
        raise unknown("kind of finding", among, _AMONG)
    return f"waived IS NULL AND {_AMONG[among] if among else 'true'}"


def no_such_finding() -> CatalodeError:
    return CatalodeError(
        "There is no such open finding. Someone may have mended or waived it, or tried its row "
        "again. `catalode findings list` and `catalode quarantine list` show the open ones."
    )


def causes(reader: ReadSession, among: Among, collection: str | None) -> pl.DataFrame:
    return reader.frame(
        f"""SELECT collection, severity, cause, count(*) AS count FROM _store.findings
            WHERE rev_to IS NULL AND {open_among(among)} AND collection = coalesce(?, collection)
            GROUP BY 1, 2, 3 ORDER BY collection,
                list_position(['error', 'warning', 'note'], severity), count DESC, cause""",
        collection,
    )


def page(
    reader: ReadSession, among: Among, collection: str, cause: str, skip: int, limit: int
) -> pl.DataFrame:
    """In the order of the files' rows, each with its cell's `text` as repairs have left it."""
    ids = reader.frame(
        f"""SELECT finding_id FROM _store.findings
            WHERE rev_to IS NULL AND {open_among(among)} AND collection = ? AND cause = ?
            ORDER BY source_id, source_row, finding_id LIMIT ? OFFSET ?""",
        *(collection, cause, limit, skip),
    )
    found = reader.frame("FROM findings WHERE finding_id IN ?::BIGINT[]", ids[:, 0].to_list())
    return _with_text(reader, found).sort(*_PLACE, "finding_id", nulls_last=True)


def finding(reader: ReadSession, finding_id: int) -> Finding:
    sql = "FROM findings WHERE finding_id::VARCHAR = ? AND waived IS NULL"
    if (found := _with_text(reader, reader.frame(sql, str(finding_id)))).is_empty():
        raise no_such_finding()
    line = found.row(0, named=True)
    same_side = f"waived IS NULL AND (record_id IS NULL) = {line['record_id'] is None}"
    alike = reader.frame(
        f"FROM findings WHERE {same_side} AND collection = ? AND cause = ? AND header = ?",
        *(line[name] for name in ("collection", "cause", "header")),
    )
    alike = _with_text(reader, alike).filter(pl.col("text").eq_missing(line["text"]))
    others = reader.frame(
        f"""SELECT DISTINCT header, message FROM findings WHERE {same_side} AND severity <> 'note'
            AND source_id = ? AND source_row = ? AND message <> ? ORDER BY ALL""",
        *(line[name] for name in (*_PLACE, "message")),
    )
    cells = reader.frame(
        """SELECT source_id, source_row, letter AS column_letter, header,
                  nullif(string_split(cells, ?)[ordinal], '') AS as_typed
           FROM _store.source_rows JOIN _store.source_columns USING (source_id)
           WHERE source_id = ? AND source_row = ? ORDER BY ordinal""",
        *(CELL_SEPARATOR, line["source_id"], line["source_row"]),
    ).with_columns(record_id=pl.lit(line["record_id"], pl.Int64))
    private = filter(reader.collection(line["collection"]).is_private, cells["header"])
    cells = _with_text(reader, cells.remove(pl.col("header").is_in(list(private))))
    return Finding(line, cells.drop(*_PLACE, "record_id"), alike if alike.height else found, others)


def repaired_cells(reader: ReadSession, rows: pl.DataFrame) -> pl.DataFrame:
    """By source_id, source_row and header, the `text` that earlier repairs have put in `rows`.

    A row in quarantine is as its last repair left it. A record has the repairs of its `field`s
    that no later correction has replaced.
    """
    cell = f"nullif(string_split(cells, '{CELL_SEPARATOR}')[c.ordinal], '')"
    return reader.frame(
        f"""WITH sheets AS (SELECT source_id, sheet FROM sources WHERE kind = 'repair'),
            repairs AS (
                SELECT source_id AS sheet_id, sheet, source_row AS sheet_row, position, header,
                       TRY_CAST(string_split(cells, '{CELL_SEPARATOR}')[(
                           SELECT ordinal FROM _store.source_columns n
                           WHERE n.source_id = c.source_id AND n.header = '{ROW}'
                       )] AS DOUBLE) AS names_row, {cell} AS text
                FROM _store.source_rows JOIN sheets USING (source_id)
                JOIN _store.source_columns c USING (source_id)
            )
            SELECT r.source_id, r.source_row, header, arg_max_null(text, sheet_id) AS text,
                   NULL::VARCHAR AS field
            FROM _rows r JOIN repairs ON sheet = '{SHEET_PREFIX}' || r.source_id
                AND names_row = source_row
            WHERE record_id IS NULL GROUP BY ALL
            UNION ALL
            SELECT DISTINCT r.source_id, r.source_row, header, text, o.field
            FROM _rows r JOIN _store.origins o USING (record_id) JOIN repairs p
                ON sheet_id = o.source_id AND sheet_row = o.source_row AND p.position = o.position
            WHERE o.rev_to IS NULL""",
        _rows=rows.select(*_PLACE, "record_id").unique(),
    )


def _with_text(reader: ReadSession, cells: pl.DataFrame) -> pl.DataFrame:
    key = [*_PLACE, "header"]
    repaired = repaired_cells(reader, cells).drop("field").unique(key)
    cells = cells.with_columns(text="as_typed")
    return cells.update(repaired, key, include_nulls=True, maintain_order="left")
