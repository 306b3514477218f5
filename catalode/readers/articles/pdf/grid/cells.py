"""From the lines of a region to cells, with a doubt on those whose reading is unsure."""

from __future__ import annotations

import re
from collections.abc import Sequence

from catalode.errors import CatalodeError
from catalode.readers.articles.article import Cell, PrintedTable
from catalode.readers.articles.pdf.finding.region import Region
from catalode.readers.articles.pdf.grid.blocks import Block
from catalode.readers.articles.pdf.grid.columns import Columns
from catalode.readers.articles.pdf.grid.header import header_blocks, header_lines, underline
from catalode.readers.articles.pdf.grid.rows import find_rows
from catalode.readers.articles.pdf.grid.spans import span_rows

_TWO_NUMBERS = re.compile(r"[-−]?[\d.]+(?: [-−]?[\d.]+)+")
_THOUSANDS = re.compile(r"[-−]?\d{1,3}(?: \d{3})+(?:\.\d+)?")


def read_cells(
    region: Region, column_lines: Sequence[float] = (), header_count: int | None = None
) -> PrintedTable:
    """`column_lines` are a curator's, on the page as it is shown.

    `header_count` says how many lines the header has, where a curator or the other pages say.
    """
    frame = region.sheet.frame
    count = header_lines(region) if header_count is None else header_count
    count = min(count, len(region.lines))
    labels = [
        [p for p in line.phrases if not underline(p, region, count)]
        for line in region.lines[:count]
    ]
    columns = Columns.of(labels, region.lines[count:])
    if column_lines:
        lines = [frame.from_shown((at, at, at, at))[0] for at in column_lines]
        columns = columns.parted_at(lines, region.left, region.right)
        if len(columns) == 1:
            start, end = frame.shown(region.box)[frame.across :: 2]
            raise CatalodeError(
                f"No column line lies in the table on page {region.sheet.page}, which reaches "
                f"from {start:.0f} to {end:.0f} points."
            )
    header = header_blocks(region, count, columns)
    header_rows = max((block.row + 1 for block in header), default=0)
    rows = find_rows(region.lines[count:], columns, region.rules)
    body = [
        Block(pieces, header_rows + at, doubt=row.doubts.get(column))
        for at, row in enumerate(rows)
        for column, pieces in sorted(row.cells.items())
    ]
    body = span_rows(body, columns, region.rules)
    filled = [len(row.cells) for row in rows]
    for block in body:
        block.doubt = _doubt(block, alone=filled[block.row - header_rows] == 1) or block.doubt
    cells: dict[tuple[int, int], Cell] = {}
    for block in header + body:
        cell = Cell(
            region.sheet.run_on(piece.phrase.text for piece in block.pieces),
            block.row,
            block.first,
            block.rows,
            block.last - block.first + 1,
            region.sheet.page,
            frame.shown(block.box),
            block.doubt,
        )
        if (first := cells.setdefault((cell.row, cell.column), cell)) is not cell:
            first.text += f" {cell.text}"
    return PrintedTable(
        None,
        "",
        [cell for _, cell in sorted(cells.items()) if cell.text],
        header_rows,
        region.footnotes,
        region.sheet.page,
        frame.shown(region.box),
        sorted(frame.shown((at, 0, at, 0))[frame.across] for at in columns.lines),
        bool(frame.across),
    )


def _doubt(block: Block, alone: bool) -> str | None:
    texts = [piece.phrase.text for piece in block.pieces]
    if any(piece.cut for piece in block.pieces):
        return "has no more than a space between it and the next column"
    if block.first < block.last and not alone:
        return "runs across more than one column"
    if _TWO_NUMBERS.fullmatch(" ".join(texts)) and not _THOUSANDS.fullmatch(texts[0]):
        return "may be several cells"
    return None
