"""Superscript formatting in a workbook, as raised characters: else 10⁵ would be read as 105.

calamine joins a cell's runs of text and drops their fonts. So it is given a copy of an xlsx or
an ods in which the raised runs are spelled out. Subscripts are read as the plain digits they are.
"""

from __future__ import annotations

import html
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from catalode.readers.notation.marks import DIGITS, raised
from catalode.readers.raw_file import unique_headers
from catalode.readers.table import Table

_XLSX_RUN = re.compile(
    rb"""(val=["']superscript["'][^<>]*>(?:\s*<[^<>]*>){0,12}?\s*<(?:\w+:)?t(?: [^<>]*)?>)([^<]*)"""
)
_ODS_STYLE = re.compile(
    rb'<style:style [^<>]*?style:name="([^"]+)"[^<>]*>\s*'
    rb'<style:text-properties [^<>]*?style:text-position="(?:super|[1-9])'
)


class Superscripts:
    """The raised runs of one workbook."""

    def __init__(self) -> None:
        self.typed: dict[str, str] = {}
        """For each raised run that was met, the characters that were typed."""

    def spelled_out(self, content: bytes, parts: dict[str, bytes]) -> bytes:
        """An xlsx or an ods, given its `parts` that hold text or styles."""
        changed = {path: new for path, xml in parts.items() if (new := self._in_xml(xml)) != xml}
        if not changed:
            return content
        copy = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(content)) as book, zipfile.ZipFile(copy, "w") as archive:
            for path in dict.fromkeys(book.namelist()):
                archive.writestr(path, changed.get(path) or book.read(path))
        return copy.getvalue()

    def in_xls(self, book: Any, sheet: Any) -> Iterator[tuple[int, int, str]]:
        """Row, column and text of each cell of an xlrd sheet that has a raised run."""
        for (row, column), runs in sheet.rich_text_runlist_map.items():
            text = str(sheet.cell_value(row, column))
            own = book.xf_list[sheet.cell_xf_index(row, column)].font_index
            pieces = [
                (text[start:end], book.font_list[font].escapement == 1)
                for (start, font), (end, _) in pairwise([(0, own), *runs, (len(text), own)])
            ]
            if any(piece and up for piece, up in pieces):
                yield row, column, "".join(self._raise(it) if up else it for it, up in pieces)

    def with_headers_as_typed(self, table: Table) -> Table:
        """`h-1` is what a user types to name the column. Only a power of ten must stay raised."""
        runs = sorted((run for run, text in self.typed.items() if run != text), key=len)[::-1]
        if not runs:
            return table
        pattern = re.compile(rf"10[⁻⁺]?[{DIGITS}]+|" + "|".join(map(re.escape, runs)))
        typed = (pattern.sub(lambda m: self.typed.get(m[0], m[0]), c.header) for c in table.columns)
        headers = unique_headers(typed, (column.position for column in table.columns))
        columns = [replace(c, header=h) for c, h in zip(table.columns, headers, strict=True)]
        frame = table.frame.rename(dict(zip(table.frame.columns, headers, strict=True)))
        return replace(table, frame=frame, columns=columns)

    def _raise(self, text: str) -> str:
        self.typed[raised(text).strip()] = text.strip()
        return raised(text)

    def _in_xml(self, xml: bytes) -> bytes:
        def spell(run: re.Match[bytes]) -> bytes:
            text = html.unescape(run[2].decode(errors="replace"))
            return run[1] + html.escape(self._raise(text)).encode()

        if b"superscript" in xml:
            xml = _XLSX_RUN.sub(spell, xml)
        if b"text-position" in xml and (styles := _ODS_STYLE.findall(xml)):
            names = b"|".join(map(re.escape, styles))
            xml = re.sub(rb'(<text:span text:style-name="(?:%b)">)([^<]*)' % names, spell, xml)
        return xml
