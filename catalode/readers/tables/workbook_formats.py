"""What calamine does not tell about a workbook: percent formats, formulas and superscripts.

A cell shown as 45% holds 0.45, and a formula that no spreadsheet program has calculated looks
empty. The libraries that know are slow, so they run only on workbooks that have such cells.
"""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from xml.etree import ElementTree

from catalode.errors import CatalodeError
from catalode.readers import archives
from catalode.readers.raw_file import RawFile
from catalode.readers.tables.superscripts import Superscripts
from catalode.util import limits

Mark = tuple[int, int, str | None]
"""Row and column from 0, and the cell's formula, or None for a percent format."""

_PERCENT_STYLE = re.compile(rb'<(?:\w+:)?xf [^>]*numFmtId="(?:9|10)"|formatCode="[^"]*%')
_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_LITERAL = re.compile(r'"[^"]*"|\\.|_.')
_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def kind(name: str, content: bytes) -> str | None:
    """The workbook format that the content has, whatever the file is called."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return "xls"
    if not archives.is_zip(content):
        return None
    if b"opendocument.spreadsheet" in content[:200] or name.lower().endswith(".ods"):
        return "ods"
    return "xlsx" if b"xl/workbook.xml" in content or name.lower().endswith(".xlsx") else None


def unreadable(source: RawFile, error: BaseException) -> CatalodeError:
    return CatalodeError(
        f"{source.name} cannot be opened as a workbook ({error}). "
        "Open it in a spreadsheet program and save it as xlsx, with no password."
    )


class Formats:
    def __init__(self, source: RawFile) -> None:
        self.source, self.kind = source, kind(source.name, source.content)
        self.superscripts = Superscripts()
        self.parts: dict[str, bytes] = {}
        if self.kind != "xls":
            self.parts = archives.unpack(source.name, source.content, _is_needed)
        self.sheets = [xml for path, xml in self.parts.items() if "worksheets/" in path]
        for xml in self.sheets:
            remedy = "Delete stray cells far from the table, or save it as CSV."
            limits.check(source.name, "cells in a sheet", _area(xml), limits.SHEET_CELLS, remedy)

    def content(self) -> bytes:
        """The workbook for calamine."""
        if self.source.first_rules:
            return self.source.content
        with archives.damage_reported(self.source.name):
            return self.superscripts.spelled_out(self.source.content, self.parts)

    def formulas_and_percentages(self, sheet: str) -> list[Mark]:
        marks = {"xlsx": self._xlsx, "xls": self._xls, "ods": self._ods}[str(self.kind)]
        try:
            return list(marks(sheet))
        except Exception as error:  # These libraries raise whatever a damaged file leads them to.
            raise unreadable(self.source, error) from error

    @cached_property
    def _openpyxl_book(self) -> Any:
        styles = self.parts.get("xl/styles.xml", b"")
        if not _PERCENT_STYLE.search(styles) and not any(map(_NO_RESULT.search, self.sheets)):
            return None
        import openpyxl

        with warnings.catch_warnings(action="ignore"):  # about features that it would not save
            return openpyxl.load_workbook(io.BytesIO(self.source.content), read_only=True)

    def _xlsx(self, sheet: str) -> Iterator[Mark]:
        if self._openpyxl_book is None:
            return
        cells = self._openpyxl_book[sheet]
        cells.reset_dimensions()
        with warnings.catch_warnings(action="ignore"):
            filled = [cell for row in cells.iter_rows() for cell in row if cell.value is not None]
        for cell in filled:
            if _is_percent(cell.number_format):
                yield cell.row - 1, cell.column - 1, None
            if cell.data_type == "f":
                yield cell.row - 1, cell.column - 1, str(getattr(cell.value, "text", cell.value))

    @cached_property
    def _xlrd_book(self) -> Any:
        import xlrd

        return xlrd.open_workbook(
            file_contents=self.source.content,
            formatting_info=True,
            on_demand=True,
            logfile=io.StringIO(),
        )

    def raised_texts(self, sheet: str) -> Iterator[tuple[int, int, str]]:
        """What `content` could not spell out, since an xls is no archive of XML."""
        if self.kind == "xls" and not self.source.first_rules:
            book = self._xlrd_book
            yield from self.superscripts.in_xls(book, book.sheet_by_name(sheet))

    def _xls(self, sheet: str) -> Iterator[Mark]:
        book = self._xlrd_book
        codes = [book.format_map[style.format_key].format_str for style in book.xf_list]
        styles = {index for index, code in enumerate(codes) if _is_percent(code)}
        cells = book.sheet_by_name(sheet)
        for row in range(cells.nrows):
            for column, cell in enumerate(cells.row(row)):
                if cell.xf_index in styles:
                    yield row, column, None

    def _ods(self, sheet: str) -> Iterator[Mark]:
        xml = self.parts.get("content.xml", b"")
        if b'"percentage"' not in xml:
            return
        for table in ElementTree.fromstring(xml).iter(f"{_TABLE}table"):
            if table.get(f"{_TABLE}name") != sheet:
                continue
            for rows, row in _repeated(table.iter(f"{_TABLE}table-row"), "rows"):
                for columns, cell in _repeated(iter(row), "columns"):
                    if cell.get(f"{_OFFICE}value-type") == "percentage":
                        yield from ((down, across, None) for down in rows for across in columns)


def _is_needed(path: str) -> bool:
    return bool(
        re.search(r"^(?:xl/styles|content)\.xml$|(?i:sharedstrings)|worksheets/[^/]+$", path)
    )


def _is_percent(format_code: str | None) -> bool:
    """A quoted or escaped % is only a label: it does not multiply by 100."""
    return "%" in (format_code or "") and "%" in _LITERAL.sub("", format_code or "")


def _area(xml: bytes) -> int:
    """The cells from A1 to the last filled row and column, which calamine holds in memory."""

    def spanned(corners: list[tuple[bytes, bytes]]) -> int:
        letters = max({column for column, _ in corners}, key=lambda text: (len(text), text))
        width = sum((code - 64) * 26**place for place, code in enumerate(reversed(letters)))
        return width * int(corners[-1][1])

    declared = _DIMENSION.findall(xml[:4096])
    if declared and spanned(declared) <= limits.SHEET_CELLS:
        return spanned(declared)
    return spanned(_FILLED_CELL.findall(xml) or [(b"A", b"1")])


def _repeated(
    elements: Iterator[ElementTree.Element], what: str
) -> Iterator[tuple[range, ElementTree.Element]]:
    start = 0
    for element in elements:
        count = int(element.get(f"{_TABLE}number-{what}-repeated", 1))
        yield range(start, start + count), element
        start += count
