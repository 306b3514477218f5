"""Where a caption's table stands: from the rules around it, and from where the prose resumes."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from catalode.readers.articles.labels import CONTINUED, FOOTNOTE
from catalode.readers.articles.pdf.captions import Caption, is_caption
from catalode.readers.articles.pdf.document import Box
from catalode.readers.articles.pdf.rules import Rule
from catalode.readers.articles.pdf.sheet import Line, Phrase, Sheet, usual_size

_NARROWEST = 60
_WIDE_GAP = 3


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

    @property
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


def below(caption: Caption, reach: float = 0) -> Region | None:
    """With `reach`, in ems, the table may start that far to the right of a short caption."""
    sheet, (left, _, right, bottom), size = caption.sheet, caption.box, caption.size
    near = _rules_at(sheet, left, right + reach * size, bottom - 0.3 * size, bottom + 7 * size)
    if near:
        widest = max(
            near, key=lambda rule: (rule.at < near[0].at + 3.5 * size, round(rule.end - rule.start))
        )
        between = sheet.lines(widest.start, bottom, widest.end, near[0].at)
        if not any(len(line.chunks()) > 1 for line in between) and len(between) < 3:
            if region := under(sheet, widest.start, widest.end, near[0].at):
                caption.lines += [line.chunks()[0] for line in between]
                return region
        elif region := under(sheet, widest.start, widest.end, bottom):
            return region
    return None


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
        if not _Walk(sheet, last.start, last.end).is_band(band, rule.at, top.at):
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
            and sum(p.is_value for line in region.lines for p in line.phrases) > 1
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
    sheet: Sheet, left: float, right: float, top: float, limit: float | None = None
) -> Region | None:
    """The table that starts at `top`, if one does."""
    walk = _Walk(sheet, left, right)
    bottom = limit or sheet.frame.size[1]
    lines = sheet.lines(left + 1, top, right - 1, bottom)
    rules = [
        rule.at for rule in sheet.rules if top + 1 < rule.at < bottom and _spans(rule, left, right)
    ]
    rest = walk.take(lines, top, rules)
    if sum(len(line.phrases) > 1 for line in walk.taken) < 2:
        return None
    return Region(sheet, left, right, walk.taken, walk.notes(rest))


def within(sheet: Sheet, box: Box) -> Region | None:
    """The words in a curator's region."""
    left, top, right, bottom = box
    inside = (
        [word for word in phrase.words if left < (word.x0 + word.x1) / 2 < right]
        for line in sheet.lines(*box)
        for phrase in line.phrases
    )
    lines = sheet.lines_of(Phrase(words) for words in inside if words)
    if not lines:
        return None
    rest = sheet.lines(left, bottom, right, sheet.frame.size[1])
    return Region(sheet, left, right, lines, _Walk(sheet, left, right, lines).notes(rest))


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


@dataclass
class _Walk:
    """Takes a table's lines from the top down, between its left and right edges."""

    sheet: Sheet
    left: float
    right: float
    taken: list[Line] = field(default_factory=list)

    @property
    def size(self) -> float | None:
        phrases = [phrase for line in self.taken[-12:] for phrase in line.phrases]
        return usual_size(phrases) if phrases else None

    def take(self, lines: list[Line], top: float, rules: list[float]) -> list[Line]:
        """Take each band between two rules, and then any rows with no rule under them."""
        last_rows = 0
        for rule in rules:
            band = [line for line in lines[len(self.taken) :] if line.base - 0.3 * line.size < rule]
            if not self.is_band(band, top, rule):
                break
            self.taken += band
            top = rule
            if (
                any(len(line.chunks()) > 1 or line.phrases[0].is_value for line in band)
                and not FOOTNOTE.match(band[0].text)
            ) or any(len(line.phrases) > 2 for line in band):
                last_rows = len(self.taken)
        closed = len(self.taken)
        for line in lines[closed:]:
            if not self._follows(line, top, first=len(self.taken) == closed):
                break
            self.taken.append(line)
            top = line.bottom
            if (
                len(line.chunks()) > 1
                or (len(line.phrases) > 1 and line.phrases[-1].is_value)
                or (last_rows == len(self.taken) - 1 > closed and self._is_wrapped(line))
            ):
                last_rows = len(self.taken)
        del self.taken[last_rows:]
        return lines[last_rows:]

    def is_band(self, band: list[Line], top: float, bottom: float) -> bool:
        """Whether the lines between two rules are part of the table."""
        if not band:
            return bottom - top < 20
        if any(self._is_foreign(line) for line in band):
            return False
        size = self.size or band[0].size
        prose = sum(map(self._is_prose, band))
        rows = sum(
            len(line.phrases) > 2 or (len(line.chunks()) > 1 and not self._is_prose(line))
            for line in band
        )
        edges = [top, *(y for line in band for y in (line.top, line.bottom)), bottom]
        gaps = [lower - upper for upper, lower in zip(edges[::2], edges[1::2], strict=True)]
        if max(gaps) > _WIDE_GAP * size:  # as around a drawn structure
            alike = all(
                abs(line.size - size) < 0.15 * size for line in band if len(line.phrases) > 1
            )
            return alike and not prose and rows * 2 >= len(band) and self._lines_up(band)
        return prose <= max(1, 0.4 * len(band)) or (
            rows >= 2 and prose < rows * 2 and not self._is_prose(band[-1])
        )

    def notes(self, lines: list[Line]) -> list[Line]:
        """The footnotes among the lines that follow the table."""
        size, last = self.size or 0, self.taken[-1]
        notes: list[Line] = []
        for line in lines:
            marked = bool(FOOTNOTE.match(line.text))
            gap = (line.top - last.bottom) / size
            if notes:
                fits = gap < (1.2 if marked else 0.7) and abs(line.size - last.size) < 0.06 * size
            else:
                fits = (gap < 2.8 and (marked or line.size < 0.97 * size)) or (
                    gap < 1.7 and line.size < 1.05 * size
                )
            if not fits or is_caption(line) or len(line.chunks(3)) > 2:
                break
            notes.append(last := line)
        return notes

    def _follows(self, line: Line, top: float, first: bool) -> bool:
        """Whether a line that no rule closes is still a row."""
        size = self.size or line.size
        if self._is_foreign(line) or self._is_prose(line) or abs(line.size - size) > 0.15 * size:
            return False
        if line.top - top > (1.5 if first and self.taken else 2.2) * size or CONTINUED.match(
            line.text
        ):
            return False
        if FOOTNOTE.match(line.text) and len(line.phrases) < 3 and not line.phrases[-1].is_value:
            return False
        return not first or self._lines_up([line]) or len(line.phrases) == 1

    def _lines_up(self, band: list[Line]) -> bool:
        """Whether the lines have about as many cells as those above."""
        counts = [len(line.phrases) for line in self.taken if len(line.phrases) > 1]
        return not counts or max(len(line.phrases) for line in band) * 2 > median(counts)

    def _is_wrapped(self, line: Line) -> bool:
        """Whether a lone phrase ends a cell of the last row."""
        phrase, row = line.phrases[0], self.taken[-2]
        over = [other for other in row.phrases if phrase.overlap(other.x0, other.x1) > 0]
        return len(over) == 1 and line.base - row.base < 1.35 * line.size

    def _is_foreign(self, line: Line) -> bool:
        slack = 2 * line.size
        return line.x0 < self.left - slack or line.x1 > self.right + slack or is_caption(line)

    def _is_prose(self, line: Line) -> bool:
        """Whether it is a line of a paragraph, in one column of text or in two."""
        chunks = line.chunks()
        width = min(0.7 * (self.right - self.left), 0.3 * self.sheet.frame.size[0])
        long = [
            chunk
            for chunk in chunks
            if chunk.x1 - chunk.x0 > width
            and sum(word.text[:2].isalpha() and word.text[1:2].islower() for word in chunk.words)
            > 3
            and (len(line.phrases) < 3 or sum(p.is_value for p in line.phrases) < 2)
        ]
        if not long or len(chunks) > 3:
            return False
        if (size := self.size) and long[0].size > 1.04 * size:
            return True
        return len(long) == len(chunks) and line.x0 < self.left + 0.15 * (self.right - self.left)
