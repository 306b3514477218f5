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
from itertools import pairwise
from typing import Any

from catalode.readers.notation.marks import raised
from catalode.readers.raw_file import RawFile

_XLSX_RUN = re.compile(
    rb"""(val=["']superscript["'][^<>]*>(?:\s*<[^<>]*>){0,12}?\s*<(?:\w+:)?t(?: [^<>]*)?>)([^<]*)"""
)
_ODS_STYLE = re.compile(
    rb'<style:style [^<>]*?style:name="([^"]+)"[^<>]*>\s*'
    rb'<style:text-properties [^<>]*?style:text-position="(?:super|[1-9])'
)


def spelled_out(source: RawFile, parts: dict[str, bytes]) -> bytes:
    """The workbook, given its `parts` that hold text or styles."""
    changed = {path: text for path, xml in parts.items() if (text := _raise_runs(xml)) != xml}
    if not changed:
        return source.content
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(source.content)) as old, zipfile.ZipFile(copy, "w") as new:
        for path in dict.fromkeys(old.namelist()):
            new.writestr(path, changed.get(path) or old.read(path))
    return copy.getvalue()


def _raise_runs(xml: bytes) -> bytes:
    def spell(run: re.Match[bytes]) -> bytes:
        text = html.unescape(run[2].decode(errors="replace"))
        return run[1] + html.escape(raised(text)).encode()

    if b"superscript" in xml:
        xml = _XLSX_RUN.sub(spell, xml)
    if b"text-position" in xml and (styles := _ODS_STYLE.findall(xml)):
        names = b"|".join(map(re.escape, styles))
        xml = re.sub(rb'(<text:span text:style-name="(?:%b)">)([^<]*)' % names, spell, xml)
    return xml


def raised_cells(book: Any, sheet: Any) -> Iterator[tuple[int, int, str]]:
    """Row, column and text of each cell of an xlrd sheet that has a raised run."""
    for (row, column), runs in sheet.rich_text_runlist_map.items():
        text = str(sheet.cell_value(row, column))
        own = book.xf_list[sheet.cell_xf_index(row, column)].font_index
        pieces = [
            (text[start:end], book.font_list[font].escapement == 1)
            for (start, font), (end, _) in pairwise([(0, own), *runs, (len(text), own)])
        ]
        if any(piece and up for piece, up in pieces):
            yield row, column, "".join(raised(piece) if up else piece for piece, up in pieces)
