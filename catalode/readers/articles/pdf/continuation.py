"""Tables that run over pages."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from catalode.readers.articles.article import PrintedTable
from catalode.readers.articles.labels import CONTINUED
from catalode.readers.articles.pdf.cells import read_cells
from catalode.readers.articles.pdf.pages import Pages
from catalode.readers.articles.pdf.region import Region, ending_at, under
from catalode.readers.articles.pdf.sheet import Line, Sheet

_MARGIN = 0.085
"""The share of a page's height, at its top and its bottom, that only running heads stand in."""


def after(pages: Pages, sheet: Sheet, left: float, right: float, bottom: float) -> Region | None:
    """What opens the next page as a table, if nothing stands under `bottom` on this one."""
    height = sheet.frame.size[1]
    rest = [
        line for line in sheet.lines(left, bottom, right, height) if not CONTINUED.match(line.text)
    ]
    if bottom < 0.6 * height or len(rest) > 3 or not (following := _turned_alike(pages, sheet, 1)):
        return None
    if not all(_is_furniture(line, sheet, following) for line in rest):
        return None
    width, height = following.frame.size
    lines = following.lines(0, 0, width, height)
    start = next(
        (
            at
            for at, line in enumerate(lines)
            if not (
                line.top < 0.15 * height
                and (_is_furniture(line, following, sheet, True) or CONTINUED.match(line.text))
            )
        ),
        None,
    )
    if start is None:
        return None
    first = lines[start]
    top = lines[start - 1].bottom if start else 0
    rules = [
        rule
        for rule in following.rules
        if top < rule.at < first.base and rule.end - rule.start > 0.8 * (right - left)
    ]
    if rules and first.top - rules[-1].at < 2 * first.size:
        return under(following, rules[-1].start, rules[-1].end, rules[-1].at)
    return under(following, left, right, first.top)


def before(pages: Pages, region: Region) -> Region | None:
    """The part on the page before, of a table whose caption stands under its end."""
    sheet = region.sheet
    height = sheet.frame.size[1]
    if region.box[1] > 0.15 * height or not (earlier := _turned_alike(pages, sheet, -1)):
        return None
    for rule in reversed(earlier.rules):
        if rule.at > 0.6 * height and abs(
            rule.end - rule.start - region.right + region.left
        ) < 0.3 * (region.right - region.left):
            part = ending_at(earlier, rule, rule.at + 1)
            if part and part.lines[0].text == region.lines[0].text:
                return part
    return None


def uncaptioned_parts(
    pages: Pages, region: Region, table: PrintedTable
) -> Iterator[tuple[Region, PrintedTable]]:
    """The parts on the next pages, for as long as they have the same columns."""
    heading = region.lines[0].text
    while not region.footnotes and (
        part := after(pages, region.sheet, region.left, region.right, region.box[3])
    ):
        cells = read_cells(part, headed=part.lines[0].text == heading)
        if cells.width != table.width:
            return
        yield (region := part), cells


def append(table: PrintedTable, part: PrintedTable) -> None:
    """Put `part` under the table, without its header if that only repeats."""

    def header(of: PrintedTable) -> list[str]:
        return sorted(
            re.findall(r"\w", "".join(text for row in of.rows[: of.header_rows] for text in row))
        )

    skipped = (part.header_rows or 0) if header(part) == header(table) else 0
    shift = table.height - skipped
    doubt = (
        None
        if part.width == table.width
        else "is on a page whose columns differ from the first page's"
    )
    table.cells += [
        replace(cell, row=cell.row + shift, doubt=cell.doubt or doubt)
        for cell in part.cells
        if cell.row >= skipped
    ]
    table.footnotes += [note for note in part.footnotes if note not in table.footnotes]


def _turned_alike(pages: Pages, sheet: Sheet, step: int) -> Sheet | None:
    number = sheet.page + step
    others = pages.sheets(number) if 1 <= number <= len(pages) else []
    return next((other for other in others if other.frame.turn == sheet.frame.turn), None)


def _is_furniture(line: Line, sheet: Sheet, other: Sheet, at_top: bool = False) -> bool:
    """Whether it is a running head or a page number: near the edge, or level with another page's."""
    width, height = sheet.frame.size
    if not at_top and line.base > (1 - _MARGIN) * height:
        return True
    twins = other.lines(0, line.top, width, line.bottom)
    if (
        at_top
        and len(line.chunks()) > 2
        and any(rule.at < line.base and line.top - rule.at < line.size for rule in sheet.rules)
    ):
        return False
    same = any(re.sub(r"\d", "", twin.text) == re.sub(r"\d", "", line.text) for twin in twins)
    return len(line.chunks()) < 4 and (same or (bool(twins) and line.base < _MARGIN * height))
