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
    "conflict": "A conflict cannot be waived, since a field holds one value. Mend the row with "
    "`catalode repair`, or correct the record with `catalode curate` and try again.",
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
    headers: list[str]
    """The columns that its field is read from, such as a number's and its unit's."""
    alike: pl.DataFrame
    """The open findings of this cause that have the same text under those headers, itself too."""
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
    cells = _cells(reader, found)
    private = filter(reader.collection(line["collection"]).is_private, cells["header"])
    cells = cells.remove(pl.col("header").is_in(list(private))).drop(*_PLACE, "record_id")
    used = reader.frame(
        """SELECT header FROM _store.findings f JOIN _store.column_uses u USING (source_id, field)
           JOIN _store.source_columns c ON (c.source_id, c.position) = (u.source_id, u.position)
           WHERE finding_id = ? AND f.position IS NULL AND f.rev_to IS NULL AND u.rev_to IS NULL""",
        finding_id,
    )
    own = cells.filter(pl.col("header").is_in([line["header"], *used["header"]]))
    alike = _alike(reader, line, own) if own.height else found
    others = reader.frame(
        f"""SELECT DISTINCT header, message FROM findings WHERE {_same_side(line)}
            AND severity <> 'note' AND source_id = ? AND source_row = ? AND message <> ?
            ORDER BY ALL""",
        *(line[name] for name in (*_PLACE, "message")),
    )
    return Finding(line, cells, own["header"].to_list(), alike, others)


def _same_side(line: dict[str, Any]) -> str:
    return f"waived IS NULL AND (record_id IS NULL) = {line['record_id'] is None}"


def _alike(reader: ReadSession, line: dict[str, Any], own: pl.DataFrame) -> pl.DataFrame:
    found = reader.frame(
        f"FROM findings WHERE {_same_side(line)} AND collection = ? AND cause = ? AND header = ?",
        *(line[name] for name in ("collection", "cause", "header")),
    )
    found = _with_text(reader, found).filter(pl.col("text").eq_missing(line["text"]))
    if own.height == 1:
        return found
    same = _cells(reader, found, own["header"].to_list())
    same = same.join(own, ["header", "text"], "semi", nulls_equal=True)
    return found.join(
        same.filter(pl.col("header").n_unique().over(_PLACE) == own.height), _PLACE, "semi"
    )


def _cells(
    reader: ReadSession, findings: pl.DataFrame, headers: list[str] | None = None
) -> pl.DataFrame:
    """The cells in the rows of these findings: all, or those under `headers`."""
    cells = reader.frame(
        """SELECT source_id, source_row, record_id, letter AS column_letter, header,
                  nullif(string_split(cells, $1)[ordinal], '') AS as_typed
           FROM _rows JOIN _store.source_rows USING (source_id, source_row)
           JOIN _store.source_columns USING (source_id)
           WHERE coalesce(header IN $2::VARCHAR[], true) ORDER BY ordinal""",
        *(CELL_SEPARATOR, headers),
        _rows=findings.select(*_PLACE, "record_id").unique(),
    )
    return _with_text(reader, cells)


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
