"""What a reader is given."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from catalode.readers.encoding import decode, detect_encoding
from catalode.readers.table import Column, Table
from catalode.schema.mapping import ArticleSettings
from catalode.util import limits

SPACES = " \t\r\n\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True)
class RawFile:
    name: str
    content: bytes
    sheet: str | None = None
    header_row: int | None = None
    """As a spreadsheet numbers it. 0 says that there is no header."""
    decimal: str | None = None
    known: tuple[str, ...] = ()
    """Headers that the collection knows, which help to find the header row and the sheet."""
    numbers: tuple[str, ...] = ()
    """Known headers of number fields. A large CSV gives such columns as numbers, not as text."""
    encoding: str | None = None
    table_label: str | None = None
    """In an article: the label or the number of the table to read."""
    article: ArticleSettings = field(default_factory=ArticleSettings.model_construct)
    gases: dict[str, float] = field(default_factory=dict)
    """Total energies in eV of gases that a set of calculations lacks."""
    beside: tuple[str, ...] = ()
    """The sheets that the same command reads."""
    first_rules: bool = False
    """Read as for a store of format 1: with no regard to footnotes and superscripts, and with
    misaligned rows skipped."""

    @property
    def where(self) -> str:
        return f'{self.name}, sheet "{self.sheet}"' if self.sheet else self.name

    @cached_property
    def codec(self) -> str:
        """The encoding in which the content is read as text."""
        return self.encoding or detect_encoding(self.content)

    def text(self) -> str:
        """The content of a text file, with no byte-order mark."""
        return decode(self.name, self.content, self.codec)

    def utf8(self) -> bytes:
        """`text` as UTF-8. A large file in plain ASCII is not copied."""
        plain = self.codec == "utf-8" and self.content.isascii()
        return self.content if plain else self.text().encode()

    @property
    def foreign_codec(self) -> str | None:
        """The encoding, if the content was read as text and is not UTF-8."""
        codec = vars(self).get("codec")
        return None if codec == "utf-8" else codec

    def knows(self, header: str | None) -> bool:
        return header is not None and loose(header) in self._known

    def count_known(self, headers: Iterable[str | None]) -> int:
        return len({header for header in headers if self.knows(header)})

    @cached_property
    def _known(self) -> set[str]:
        return {loose(header) for header in self.known} - {""}

    def table(self, frame: pl.DataFrame, rows: Sequence[int] | None = None) -> Table:
        """The table of a format that names its columns. Rows count as under a header in row 1."""
        limits.check(self.name, "columns", frame.width, limits.COLUMNS)
        headers = unique_headers(frame.columns, range(frame.width))
        frame = frame.rename(dict(zip(frame.columns, headers, strict=True)))
        numbers = pl.int_range(2, frame.height + 2, eager=True) if rows is None else rows
        return Table(
            name=self.name,
            content=self.content,
            frame=frame.with_columns(trimmed(pl.col(pl.String))),
            rows=pl.Series("source_row", numbers, dtype=pl.Int64),
            columns=[Column(header, position) for position, header in enumerate(headers)],
            decimal=self.decimal,
        )


def loose(header: str) -> str:
    """A header's letters and digits before any bracketed unit, in lower case."""
    name = header.replace("[", "(").partition("(")[0]
    return "".join(filter(str.isalnum, name.casefold()))


def trimmed(text: pl.Expr) -> pl.Expr:
    """Without the spaces around it, and null if nothing else is there."""
    return text.str.strip_chars(SPACES).replace("", None)


def column_letter(position: int) -> str:
    """A, B, ... Z, AA, from 0."""
    rest, last = divmod(position, 26)
    return (column_letter(rest - 1) if rest else "") + chr(ord("A") + last)


def unique_headers(headers: Iterable[str | None], positions: Iterable[int]) -> list[str]:
    """Headers on one line each. An empty one becomes `column C`, and a second "T" `T #2`."""
    names: dict[str, None] = {}
    for header, position in zip(headers, positions, strict=True):
        stem = " ".join((header or "").strip(SPACES).split()) or f"column {column_letter(position)}"
        if stem == "*" or (stem.startswith("^") and stem.endswith("$")):
            stem = f"'{stem}'"  # polars would take it for a pattern
        name, count = stem, 1
        while name in names:
            count += 1
            name = f"{stem} #{count}"
        names[name] = None
    return list(names)
