"""Where a caption's table stands: from the rules around it, and from where the prose resumes."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from catalode.readers.articles.labels import CONTINUED, FOOTNOTE
from catalode.readers.articles.pdf.document import Box
from catalode.readers.articles.pdf.finding.captions import Caption, is_caption
from catalode.readers.articles.pdf.finding.walk import Walk
from catalode.readers.articles.pdf.page.rules import Rule
from catalode.readers.articles.pdf.page.sheet import Line, Phrase, Sheet, usual_size

_NARROWEST = 60


@dataclass
class Region:
    sheet: Sheet
    left: float
    right: float
    lines: list[Line]
    notes: list[Line] = field(default_factory=list)
    """The lines of its footnotes."""

    @property
    def box(self) -> Box:
        return self.left, self.lines[0].top - 1, self.right, self.lines[-1].bottom + 1

    @property
    def size(self) -> float:
        return usual_size(phrase for line in self.lines for phrase in line.phrases)

    @cached_property
    def rules(self) -> list[Rule]:
        """Those between its first line and its last."""
        top, bottom = self.lines[0].base, self.lines[-1].base - 0.4 * self.lines[-1].size
        return [
            rule
            for rule in self.sheet.rules
            if top < rule.at < bottom and rule.start < self.right and rule.end > self.left
        ]

    def overlaps(self, other: Region) -> bool:
        one, two = self.box, other.box
        return self.sheet is other.sheet and all(
            one[at] < two[at + 2] and two[at] < one[at + 2] for at in (0, 1)
        )

    @property
    def footnotes(self) -> list[str]:
        """A new one starts with a mark, or after a line that ends short."""
        notes: list[list[str]] = []
        end = max((line.x1 for line in self.notes), default=0)
        for above, line in pairwise([None, *self.notes]):
            assert line
            if above is None or FOOTNOTE.match(line.text) or above.x1 < end - 8 * above.size:
                notes.append([])
            notes[-1].append(line.text)
        return [text for text in map(self.sheet.run_on, notes) if not CONTINUED.match(text)]


def below(caption: Caption, reach: float = 0, fewest: int = 2) -> Region | None:
    """With `reach`, in ems, the table may start that far to the right of a short caption."""
    sheet, (left, _, right, top), size = caption.sheet, caption.box, caption.size
    right += reach * size
    scheme = _end_of_scheme(sheet, left, max(right, left + 20 * size), top, size)
    start = scheme or top - 0.3 * size
    near = _rules_at(sheet, left, right, start, start + 7 * size)
    if not near:
        return None
    first = near[0].at
    _, left, right = max(
        near, key=lambda rule: (rule.at < first + 3.5 * size, round(rule.end - rule.start))
    )
    between = sheet.lines(left, scheme or top, right, first)
    rows = [line for line in between if Walk(sheet, left, right).is_row(line)]
    if any(map(is_caption, between)) or len(between) - len(rows) > 4:
        return None
    region = under(sheet, left, right, first, fewest=fewest)
    if rows and (not scheme or not region or any(p.is_value for p in region.lines[0].phrases)):
        return under(sheet, left, right, rows[-1].top if scheme else top)  # no rule over the header
    if region and not scheme:
        caption.lines += [chunk for line in between for chunk in line.chunks()]
    return region


def _end_of_scheme(
    sheet: Sheet, left: float, right: float, top: float, size: float
) -> float | None:
    """The foot of the drawing, such as a reaction, that stands between a caption and its header."""
    boxes = (sheet.frame.box(*picture) for picture in sheet.drawing.images + sheet.drawing.sketches)
    spans = sorted(
        (y0, y1) for x0, y0, x1, y1 in boxes if y0 > top - size and x0 < right and x1 > left
    )
    if not spans or spans[0][0] > top + 5 * size:
        return None
    if any(
        len(line.chunks()) > 2 for line in sheet.lines(left, top, right, spans[0][0] - 1.5 * size)
    ):
        return None
    end = spans[0][1]
    for y0, y1 in spans:
        if y0 > end + 3 * size or _rules_at(sheet, left, right, end, y0):
            break
        end = max(end, y1)
    return end - 1 if end - spans[0][0] > 2 * size else None


def beside(caption: Caption) -> Region | None:
    """The table of a caption in the margin."""
    sheet, (left, top, right, _), size = caption.sheet, caption.box, caption.size
    for rule in _rules_at(sheet, 0, sheet.frame.size[0], top - 1.5 * size, top + 1.5 * size):
        if 0 < max(rule.start - right, left - rule.end) < 15 * size:
            return under(sheet, rule.start, rule.end, rule.at)
    return None


def above(caption: Caption) -> Region | None:
    sheet, (left, top, right, _), size = caption.sheet, caption.box, caption.size
    near = _rules_at(sheet, left, right, top - 6 * size, top)
    return ending_at(sheet, near[-1], top) if near else None


def ending_at(sheet: Sheet, last: Rule, limit: float) -> Region | None:
    """The ruled table whose bottom rule is `last`."""
    like = [
        rule for rule in sheet.rules if rule.at <= last.at and _spans(rule, last.start, last.end)
    ]
    top = last
    for rule in reversed(like[:-1]):
        band = sheet.lines(last.start, rule.at, last.end, top.at)
        if not Walk(sheet, last.start, last.end).is_band(band, rule.at, top.at):
            break
        top = rule
    return under(sheet, last.start, last.end, top.at, limit) if top != last else None


def unruled(caption: Caption) -> Region | None:
    """A table with no rules, across the page or else in the caption's half of it."""
    sheet, (left, _, right, bottom) = caption.sheet, caption.box
    width = sheet.frame.size[0]
    halves = [(0.0, width / 2)] if right < width / 2 else [(width / 2, width)] * (left > width / 2)
    for start, end in [(0.0, width), *halves]:
        region = under(sheet, start, end, bottom)
        if (
            region
            and len(region.lines) > 2
            and sum(p.is_value for line in region.lines for p in line.phrases[1:]) > 1
        ):
            region.left = min(line.x0 for line in region.lines)
            region.right = max(line.x1 for line in region.lines)
            return region
    return None


def ruled(sheet: Sheet) -> list[Region]:
    """Every table that starts with a rule, with or without a caption."""
    found: list[Region] = []
    for rule in _rules_at(sheet, 0, sheet.frame.size[0], 0, sheet.frame.size[1]):
        region = under(sheet, rule.start, rule.end, rule.at)
        if region and not any(map(region.overlaps, found)):
            found.append(region)
    return found


def under(
    sheet: Sheet, left: float, right: float, top: float, limit: float | None = None, fewest: int = 2
) -> Region | None:
    """The table that starts at `top`, if one does that has `fewest` lines with columns."""
    walk = Walk(sheet, left, right)
    bottom = limit or sheet.frame.size[1]
    lines = sheet.lines(left + 1, top, right - 1, bottom)
    rules = [
        rule.at for rule in sheet.rules if top + 1 < rule.at < bottom and _spans(rule, left, right)
    ]
    rest = walk.take(lines, top, rules)
    if sum(len(line.phrases) > 1 for line in walk.taken) < fewest:
        return None
    return Region(sheet, left, right, walk.taken, walk.notes(rest))


def within(sheet: Sheet, box: Box) -> Region | None:
    """The words in a curator's region."""
    left, _, right, bottom = box
    inside = (
        [word for word in phrase.words if left < (word.x0 + word.x1) / 2 < right]
        for line in sheet.lines(*box)
        for phrase in line.phrases
    )
    lines = sheet.lines_of(Phrase(words) for words in inside if words)
    if not lines:
        return None
    rest = sheet.lines(left, bottom, right, sheet.frame.size[1])
    return Region(sheet, left, right, lines, Walk(sheet, left, right, lines).notes(rest))


def _rules_at(sheet: Sheet, left: float, right: float, top: float, bottom: float) -> list[Rule]:
    return [
        rule
        for rule in sheet.rules
        if top < rule.at < bottom
        and rule.end - rule.start > _NARROWEST
        and rule.start < right
        and rule.end > left
    ]


def _spans(rule: Rule, left: float, right: float) -> bool:
    return max(abs(rule.start - left), abs(rule.end - right)) < 4 + 0.025 * (right - left)
