"""Find the captions of a page's tables, and tell them from mentions in the text."""

from __future__ import annotations

import re
from dataclasses import dataclass

from catalode.readers.articles.labels import CONTINUED, FIGURE, opens_caption, split_caption
from catalode.readers.articles.pdf.document import Box, union
from catalode.readers.articles.pdf.page.sheet import Line, Phrase, Sheet

_MOST_LINES = 25
_MAY_OPEN = re.compile(r"(?:[SEAC]\S{0,24})?T[Aa][Bb]")


@dataclass
class Caption:
    sheet: Sheet
    lines: list[Phrase]

    @property
    def label(self) -> str:
        return split_caption(self.lines[0].text)[0] or ""

    @property
    def text(self) -> str:
        return split_caption(self.sheet.run_on(line.text for line in self.lines))[1]

    @property
    def size(self) -> float:
        return self.lines[0].size

    @property
    def box(self) -> Box:
        return union(line.box for line in self.lines)

    @property
    def continues(self) -> bool:
        return bool(CONTINUED.search(self.text))


def find_captions(sheet: Sheet) -> list[Caption]:
    captions = []
    for phrase in sheet.phrases:
        if _MAY_OPEN.match("".join(word.text for word in phrase.words[:6])):
            first = _whole_line(sheet, phrase)
            if opens_caption(first.text) and not _is_in_paragraph(sheet, first):
                captions.append(Caption(sheet, _paragraph(sheet, first)))
    return captions


def is_caption(line: Line) -> bool:
    """Of a table or a figure."""
    return any(opens_caption(chunk.text) or FIGURE.match(chunk.text) for chunk in line.chunks()[:1])


def _whole_line(sheet: Sheet, start: Phrase) -> Phrase:
    """`start` with what follows it, which may stand a tab away from a bare label."""
    reach = 0.4 * start.size
    middle = start.base - 0.3 * start.size
    beside = [
        p for p in sheet.phrases if abs(p.base - 0.3 * p.size - middle) < reach and p.x0 > start.x0
    ]
    whole = start
    for phrase in sorted(beside, key=lambda phrase: phrase.x0):
        bare = len(split_caption(whole.text)[1]) < 2 or len(whole.text) < 10
        if phrase.x0 - whole.x1 > (4 if bare else 1.05) * start.size:
            break
        whole = Phrase([*whole.words, *phrase.words])
    return whole


def _is_in_paragraph(sheet: Sheet, first: Phrase) -> bool:
    """Whether a line of the same type stands right above, and runs on into this one."""
    size = first.size
    above = sheet.lines(first.x0, first.base - 2.5 * size, first.x0 + 8 * size, first.base - size)
    if not above or any(
        above[-1].base < rule.at < first.base and first.overlap(rule.start, rule.end) > 0
        for rule in sheet.rules
    ):
        return False
    last = above[-1].phrases[0]
    return (
        abs(last.size - size) < 0.03 * size
        and first.base - last.base < 1.6 * size
        and last.font == first.words[0].font
        and last.x1 - last.x0 > 12 * size
        and not last.text.endswith(".")
    )


def _paragraph(sheet: Sheet, first: Phrase) -> list[Phrase]:
    """The caption's lines, down to a rule, a gap, or a line that has columns."""
    lines, left, right = [first], first.x0, first.x1
    while len(lines) < _MOST_LINES:
        last, size = lines[-1], lines[-1].size
        bare = len(lines) == 1 and len(split_caption(first.text)[1]) < 2
        reach = last.base + (2.4 if bare else 1.9) * size
        below = sheet.lines(left, last.base + 0.2 * size, right, reach)
        if not below:
            break
        chunks = below[0].chunks(1.05)
        ruled = any(
            last.base + 0.25 * size < at < below[0].base - 0.5 * size
            and last.overlap(start, end) > 0
            for at, start, end in sheet.rules
        )
        if ruled or len(chunks) > 1 or chunks[0].size > 1.15 * size or is_caption(below[0]):
            break
        lines.append(_whole_line(sheet, chunks[0]))
        left, right = min(left, lines[-1].x0), max(right, lines[-1].x1)
    return lines
