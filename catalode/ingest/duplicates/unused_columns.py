"""The columns of a source that no field takes. Rows that differ in one are different rows."""

import re
import tomllib
from dataclasses import dataclass, field

import polars as pl

from catalode.db.reader import ReadSession
from catalode.readers.table import CELL_SEPARATOR
from catalode.schema.mapping import header_key

_NAMELESS = re.compile(r"column [A-Z]+|Unnamed: \d+")
_COUNTS = re.compile(
    r"(?i)\W*(#|№|序号|index|idx|s/n|row|line|item|entry"
    r"|(row|line|item|entry|record|serial|s|sl|sr)?[\W_]*(no|nr|num|number|#))\W*"
)
_DATE = r"^([0-9]{1,4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,4})(?:[ t]0?0:00(?::00)?)?$"


@dataclass
class UnusedColumns:
    """Reads each source's unused columns once, and only when they are asked for."""

    reader: ReadSession
    _ordinals: dict[int, dict[str, tuple[int, str]]] = field(default_factory=dict)
    _cells: dict[tuple[int, str], pl.Series] = field(default_factory=dict)

    def shared(self, one: int, other: int) -> list[str]:
        """The columns that both sources have and fill, unless both only count rows in them."""
        names = sorted(self._columns(one).keys() & self._columns(other).keys())
        for source_id in (one, other) if names else ():
            self._load(source_id, names)
        return [
            name
            for name in names
            if self._cells[one, name].count()
            and self._cells[other, name].count()
            and not (self._counts_rows(one, name) and self._counts_rows(other, name))
        ]

    def cells(self, source_id: int, names: list[str], rows: pl.DataFrame) -> pl.DataFrame:
        """`rows`, by their `source_row`, with each of these columns as `compared` names it."""
        if not names:
            return rows
        places = self._cells[source_id, ""].to_frame().with_row_index("at")
        at = rows.select("source_row").join(places, "source_row", "left", maintain_order="left")
        parts = _comparable(pl.concat(self._cells[source_id, n].gather(at["at"]) for n in names))
        columns = (
            part.slice(i * rows.height, rows.height) for i in range(len(names)) for part in parts
        )
        return rows.hstack([it.alias(n) for it, n in zip(columns, compared(names), strict=True)])

    def _columns(self, source_id: int) -> dict[str, tuple[int, str]]:
        if source_id not in self._ordinals:
            columns = self.reader.rows(
                """SELECT ordinal, header, position IN (
                       SELECT position FROM _store.column_uses
                       WHERE source_id = $1 AND rev_to IS NULL AND position IS NOT NULL)
                   FROM _store.source_columns WHERE source_id = $1""",
                source_id,
            )
            settings = "SELECT settings FROM _store.readings WHERE source_id = ? AND rev_to IS NULL"
            wide = tomllib.loads(self.reader.value(settings, source_id) or "").get("unpivot", {})
            points = set(map(header_key, wide.get("columns", ())))
            exported = {"record_id", "source_row"} <= {header for _, header, _ in columns}
            self._ordinals[source_id] = {
                header_key(header) or header: (ordinal, header)
                for ordinal, header, used in columns
                if not (used or exported or header_key(header) in points)
            }
        return self._ordinals[source_id]

    def _load(self, source_id: int, names: list[str]) -> None:
        if names := [name for name in names if (source_id, name) not in self._cells]:
            sql = "SELECT source_row, cells FROM _store.source_rows WHERE source_id = ?"
            rows = self.reader.frame(sql, source_id).sort("source_row")
            split = rows["cells"].str.split(CELL_SEPARATOR).to_frame()
            picked = (
                pl.col("cells").list.get(self._columns(source_id)[name][0] - 1).alias(str(i))
                for i, name in enumerate(names)
            )
            self._cells[source_id, ""] = rows["source_row"]
            for name, cells in zip(
                names, split.select(picked).select(pl.all().replace("", None)), strict=True
            ):
                self._cells[source_id, name] = cells.alias("text")

    def _counts_rows(self, source_id: int, name: str) -> bool:
        """Whole numbers under a header that says so, or a first column that runs 1, 2, 3."""
        (ordinal, header), cells = self._columns(source_id)[name], self._cells[source_id, name]
        if ordinal > 1 and not _COUNTS.fullmatch(header):
            return False
        numbers = cells.drop_nulls().str.strip_suffix(".").cast(pl.Float64, strict=False)
        if numbers.has_nulls() or (numbers % 1 != 0).any():
            return False
        if _NAMELESS.fullmatch(header):
            return True
        if _COUNTS.fullmatch(header):
            return bool(numbers.is_unique().all())
        return numbers[0] in (0, 1) and bool((numbers.diff() == 1).all())


def compared(names: list[str]) -> list[str]:
    """Each column is compared as two: the numbers in it, and the texts."""
    return [f" {kind} {name}" for name in names for kind in ("number", "text")]


def _comparable(cells: pl.Series) -> pl.DataFrame:
    """What saving again leaves of a cell, whatever the decimal mark and the spelling of dates."""
    text = pl.col("text")
    number = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    parts = pl.col("^[123]$").cast(pl.Int64) % 100
    ends = (pl.min_horizontal(parts), pl.max_horizontal(parts), pl.sum_horizontal(parts))
    return (
        cells.to_frame()
        .select(text.str.to_lowercase().str.replace_all(r"\s+", " "))
        .with_columns(text.str.extract_groups(_DATE).struct.unnest(), number=number)
        .with_columns(number=pl.when(pl.col("number").is_finite()).then("number"))
        .select(
            "number",
            pl.when(pl.col("number").is_null())
            .then(pl.concat_str(*ends, separator="/").fill_null(text))
            .alias("text"),
        )
    )
