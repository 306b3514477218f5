"""Read a table that may run over pages as one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from catalode.readers.articles.article import PrintedTable
from catalode.readers.articles.pdf.finding import continuation
from catalode.readers.articles.pdf.finding.captions import Caption
from catalode.readers.articles.pdf.finding.locate import Located
from catalode.readers.articles.pdf.finding.region import Region
from catalode.readers.articles.pdf.grid.cells import read_cells
from catalode.readers.articles.pdf.grid.header import is_header_alone
from catalode.readers.articles.pdf.page.pages import Pages

_SHIFT = 40
"""How far, in points, a column line may lie elsewhere because the cells beside it differ."""


def read_parts(
    pages: Pages,
    located: Located,
    captions: list[Caption],
    column_lines: Sequence[float] = (),
    header_count: int | None = None,
) -> PrintedTable:
    """The located parts, and any on the next pages that have the same columns and no caption."""
    caption, (first, *others) = located
    stranded = is_header_alone(first) and continuation.is_last(pages, first.sheet, first.box)
    count = header_count or (len(first.lines) if stranded else None)
    table, last = read_cells(first, column_lines, count), first
    for last in others:
        _append(table, _read_later(last, first, table, bool(column_lines), header_count))
    while not last.footnotes and (part := continuation.after(pages, last.sheet, last.box)):
        cells = _read_later(part, first, table, bool(column_lines), header_count)
        top = part.box[1] + 2 * part.size
        if not _is_alike(cells, table) or any(
            c.sheet is part.sheet and c.box[1] < top for c in captions
        ):
            break
        _append(table, cells)
        last = part
    return replace(table, label=caption.label, caption=caption.text) if caption else table


def _read_later(
    part: Region, first: Region, table: PrintedTable, given: bool, stated: int | None
) -> PrintedTable:
    """A later part may lack the header, and may leave some of the columns empty."""
    words = [set(re.findall(r"\w+", region.lines[0].text)) for region in (first, part)]
    header_count = stated if len(words[0] & words[1]) * 2 > len(words[0]) else 0
    own = read_cells(part, header_count=header_count)
    if max(abs(part.left - first.left), abs(part.right - first.right)) > 3 or not (
        given or own.width < table.width
    ):
        return own
    aligned = read_cells(part, table.column_lines, header_count)
    return aligned if given or len(aligned.cells) == len(own.cells) else own


def _is_alike(part: PrintedTable, table: PrintedTable) -> bool:
    """Whether it has the same columns and fills them, as an equation or a plot's labels do not."""
    if table.height == table.header_rows:
        return True  # A header is not the end of a table.
    if part.width != table.width:
        return False
    shifts = [own - line for own, line in zip(part.column_lines, table.column_lines, strict=False)]
    filled = len(part.cells) / part.height > 0.55 * len(table.cells) / table.height
    return bool(part.header_rows) or (
        filled and max(shifts, default=0) - min(shifts, default=0) < _SHIFT
    )


def _append(table: PrintedTable, part: PrintedTable) -> None:
    """Put `part` under the table, without its header if that only repeats."""
    headers = [
        sorted(re.findall(r"\w", "".join(map("".join, each.rows[: each.header_rows]))))
        for each in (table, part)
    ]
    skipped = (part.header_rows or 0) if headers[0] == headers[1] else 0
    shift = table.height - skipped
    doubt = None if part.width == table.width else "is on a page with other columns than the first"
    table.cells += [
        replace(cell, row=cell.row + shift, doubt=cell.doubt or doubt)
        for cell in part.cells
        if cell.row >= skipped
    ]
    table.footnotes += [note for note in part.footnotes if note not in table.footnotes]
