"""Walk down a page from a table's top, to where its rows end and its footnotes end."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from statistics import median

from catalode.readers.articles.labels import CONTINUED, FOOTNOTE
from catalode.readers.articles.pdf.finding.captions import is_caption
from catalode.readers.articles.pdf.page.sheet import Line, Phrase, Sheet, usual_size

_WIDE_GAP = 3
_FOOTER = 0.94
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?S?\W?\d+(?: of \d+)?\W*")


@dataclass
class Walk:
    sheet: Sheet
    left: float
    right: float
    taken: list[Line] = field(default_factory=list)

    @property
    def size(self) -> float | None:
        """Of the table's type."""
        phrases = [phrase for line in self.taken[-12:] for phrase in line.phrases]
        return usual_size(phrases) if phrases else None

    def take(self, lines: list[Line], top: float, rules: list[float]) -> list[Line]:
        """Take each band between two rules, and any rows with no rule under them. Give the rest."""
        end, is_shut = 0, False
        for rule in rules:
            band = [line for line in lines[len(self.taken) :] if line.middle < rule]
            if not self.is_band(band, top, rule):
                break
            is_shut = bool(self.taken) and len(band) > 4
            self.taken += band
            top = rule
            if any(self.is_row(line) or line.phrases[0].is_value for line in band):
                end = len(self.taken)
        closed = len(self.taken)
        for at, line in enumerate(lines[closed:], closed):
            if not self._follows(line, top, is_first=at == closed):
                break
            if is_shut and at == closed and len(line.phrases) > 1 and not self._is_aligned(line):
                break  # The rule under a body is its last, unless more of the same follows.
            if self.is_row(line) or (closed < at == end and _ends_cell(line, lines[at - 1])):
                end = at + 1
            self.taken.append(line)
            top = line.bottom
        for at in reversed(range(end)):  # Footnotes may stand above the last rule.
            if self.is_row(lines[at]):
                break
            if self._is_note(lines[at]) or self.is_prose(lines[at]):
                end = at
        del self.taken[end:]
        return lines[end:]

    def is_band(self, band: list[Line], top: float, bottom: float) -> bool:
        """Whether the lines between two rules are part of the table."""
        if not band:
            return bottom - top < 20
        if any(map(self._is_foreign, band)):
            return False
        last_row = max((at for at, line in enumerate(band, 1) if self.is_row(line)), default=0)
        if last_row and any(map(self._is_note, band[last_row : last_row + 2])):
            band, bottom = band[:last_row], band[last_row - 1].bottom
        size = self.size or band[0].size
        prose, rows = sum(map(self.is_prose, band)), sum(map(self.is_row, band))
        edges = [top, *(y for line in band for y in (line.top, line.bottom)), bottom]
        widest = max(lower - upper for upper, lower in zip(edges[::2], edges[1::2], strict=True))
        if widest > _WIDE_GAP * size:  # as around a drawn structure
            alike = sum(abs(line.size - size) < 0.15 * size for line in band if self.is_row(line))
            return not prose and alike > 0.2 * len(band) and self._lines_up(band)
        return prose <= max(1, 0.4 * len(band)) or (
            prose < rows * 2 > 2 and not self.is_prose(band[-1])
        )

    def notes(self, lines: list[Line]) -> list[Line]:
        """The footnotes among the lines that follow the table."""
        size, last = self.size or 0, self.taken[-1]
        notes: list[Line] = []
        for line in lines:
            marked, gap = bool(FOOTNOTE.match(line.text)), (line.top - last.bottom) / size
            if notes:
                leading = (last.top - notes[-2].bottom) / size if len(notes) > 1 else 0.6
                fits = (
                    gap < (1.4 if marked else leading + 0.35)
                    and abs(line.size - last.size) < 0.06 * size
                )
            elif marked or line.size < 0.97 * size:
                fits = gap < 2.8
            else:
                fits = gap < 1.7 and line.size < 1.05 * size
            if (
                not fits
                or is_caption(line)
                or len(line.chunks(3)) > 2
                or _PAGE_NUMBER.fullmatch(line.text)
            ):
                break
            notes.append(last := line)
        return notes

    def is_prose(self, line: Line) -> bool:
        """Whether it is a line of a paragraph, in one column of text or in two."""
        chunks = line.chunks()
        if len(chunks) > 3:
            return False
        long = [chunk for chunk in chunks if self._is_sentence(chunk)]
        if not long or sum(phrase.is_value for phrase in line.phrases) > 2:
            return False
        if (size := self.size) and long[0].size > 1.04 * size:
            return True
        return len(long) == len(chunks) and line.x0 < self.left + 0.15 * (self.right - self.left)

    def _is_sentence(self, chunk: Phrase) -> bool:
        width = min(0.7 * (self.right - self.left), 0.3 * self.sheet.frame.size[0])
        words = (word.text[:2].isalpha() and word.text[1:2].islower() for word in chunk.words)
        return chunk.x1 - chunk.x0 > width and sum(words) > 3

    def is_row(self, line: Line) -> bool:
        if len(line.phrases) < 2 or self._is_note(line) or self.is_prose(line):
            return False
        first = line.chunks()[0]
        if (
            first.x1 - first.x0 > 0.5 * (self.right - self.left)
            and self._is_sentence(first)
            and not self.taken
        ):
            return False
        return len(line.chunks()) > 1 or len(line.phrases) > 2 or line.phrases[-1].is_value

    def _is_note(self, line: Line) -> bool:
        """Whether it opens a footnote. A row, too, may start with a mark."""
        at_left = line.x0 < self.left + 3 * line.size
        is_text = len(line.chunks()) == 1 and not line.phrases[-1].is_value
        return at_left and is_text and bool(FOOTNOTE.match(line.text))

    def _follows(self, line: Line, top: float, is_first: bool) -> bool:
        """Whether a line that no rule closes is still a row."""
        size = self.size or line.size
        if self._is_foreign(line) or self._is_note(line) or self.is_prose(line):
            return False
        if is_first and self.taken and line.base > _FOOTER * self.sheet.frame.size[1]:
            return False
        reach = 4 if not self.taken else 1.7 if is_first else 2.4
        if abs(line.size - size) > 0.15 * size or line.top - top > reach * size:
            return False
        fits = not is_first or len(line.phrases) == 1 or self._lines_up([line])
        return fits and not CONTINUED.match(line.text)

    def _is_aligned(self, line: Line) -> bool:
        """Whether nearly each phrase has its left, middle or right where one above has."""
        above = [phrase for row in self.taken for phrase in row.phrases]
        aligned = [
            any(
                min(abs(p.x0 - a.x0), abs(p.middle - a.middle), abs(p.x1 - a.x1)) < 3 for a in above
            )
            for p in line.phrases
        ]
        return sum(aligned) > 0.7 * len(aligned)

    def _lines_up(self, band: list[Line]) -> bool:
        """Whether the lines have about as many cells as those above."""
        counts = [len(line.phrases) for line in self.taken if len(line.phrases) > 1]
        return not counts or max(len(line.phrases) for line in band) * 2 > median(counts)

    def _is_foreign(self, line: Line) -> bool:
        slack = 2 * line.size
        return line.x0 < self.left - slack or line.x1 > self.right + slack or is_caption(line)


def _ends_cell(line: Line, above: Line) -> bool:
    """Whether a lone phrase is the wrapped end of one cell."""
    over = [phrase for phrase in above.phrases if phrase.overlap(line.x0, line.x1) > 0]
    return len(over) == 1 and line.base - above.base < 1.35 * line.size
