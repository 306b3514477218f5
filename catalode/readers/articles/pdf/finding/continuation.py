"""The parts of a table that stand on other pages than its caption."""

from __future__ import annotations

import re

from catalode.readers.articles.labels import CONTINUED
from catalode.readers.articles.pdf.document import Box
from catalode.readers.articles.pdf.finding.captions import Caption
from catalode.readers.articles.pdf.finding.region import Region, below, ending_at, under
from catalode.readers.articles.pdf.page.pages import Pages
from catalode.readers.articles.pdf.page.sheet import Line, Sheet

# Shares of a page's height.
_MARGIN = 0.085
"""At the top and the bottom, where only running heads and page numbers stand."""
_HEAD = 0.15
_LOW = 0.6


def is_last(pages: Pages, sheet: Sheet, box: Box) -> bool:
    """Whether `box` ends its page, but for a running foot, and another page follows."""
    left, _, right, bottom = box
    height = sheet.frame.size[1]
    rest = sheet.lines(left, bottom, right, height)
    rest = [line for line in rest if line.base < (1 - _MARGIN) * height]
    if bottom < _LOW * height or len(rest) > 2 or not (following := _neighbour(pages, sheet, 1)):
        return False
    return all(CONTINUED.match(line.text) or _recurs(line, following) for line in rest)


def stranded_header(pages: Pages, caption: Caption) -> Region | None:
    """A header of one line at the foot of a page, whose rows all stand on the next."""
    sheet, region = caption.sheet, below(caption, fewest=1)
    in_text = region and region.box[1] < (1 - _MARGIN) * sheet.frame.size[1]
    return region if region and in_text and is_last(pages, sheet, region.box) else None


def after(pages: Pages, sheet: Sheet, box: Box) -> Region | None:
    """The table that opens the next page, if `box` is the last thing on this one."""
    if not (is_last(pages, sheet, box) and (following := _neighbour(pages, sheet, 1))):
        return None
    left, top, right, _ = box
    width, height = following.frame.size
    head = 0.0
    for line in following.lines(0, 0, width, height):
        is_head = line.bottom < min(top, _HEAD * height) and _recurs(line, sheet)
        in_margin = line.base < _MARGIN * height and len(line.chunks()) < 3
        ruled = [
            r for r in following.rules if max(head, line.top - 2 * line.size) < r.at < line.base
        ]
        wide = [rule for rule in ruled if rule.end - rule.start > 0.6 * (right - left)]
        if not (is_head or (in_margin and not wide) or CONTINUED.match(line.text)):
            at, left, right = wide[-1] if wide else (line.top, left, right)
            return under(following, left, right, at)
        head = line.bottom
    return None


def before(pages: Pages, region: Region) -> Region | None:
    """The part on the page before, of a table whose caption stands under its end."""
    height, width = region.sheet.frame.size[1], region.right - region.left
    earlier = region.box[1] < _HEAD * height and _neighbour(pages, region.sheet, -1)
    if not earlier:
        return None
    for rule in reversed(earlier.rules):
        if rule.at > _LOW * height and abs(rule.end - rule.start - width) < 0.3 * width:
            part = ending_at(earlier, rule, rule.at + 1)
            if part and part.lines[0].text == region.lines[0].text:
                return part
    return None


def _neighbour(pages: Pages, sheet: Sheet, step: int) -> Sheet | None:
    """The text that runs the same way on the next page, or on the one before."""
    number = sheet.page + step
    others = pages.sheets(number) if 1 <= number <= len(pages) else []
    return next((other for other in others if other.frame.turn == sheet.frame.turn), None)


def _recurs(line: Line, other: Sheet) -> bool:
    """Whether another page has the line at the same height, but for its numbers."""
    twins = other.lines(0, line.top, other.frame.size[0], line.bottom)
    return any(re.sub(r"\d", "", twin.text) == re.sub(r"\d", "", line.text) for twin in twins)
