"""A table's columns, from the gaps that run down through its lines."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from catalode.readers.articles.pdf.page.sheet import SPACE, Line, Phrase
from catalode.readers.articles.pdf.page.words import Word

_Rows = list[tuple[list[Phrase], float]]
"""Each line's phrases, and how much it counts against a gap that one of them crosses."""

_HEADER_WEIGHT = 0.45
_LEVEL = 0.9
_SAMPLE = 30
_UNMOVED = 0.51
"""In points. The lines that were found are printed as whole numbers."""
_OPEN_END = re.compile(r"(?:±|\d ?×|\+/?[-−])$")
_OPEN_START = re.compile(r"±|× ?10|\+/?[-−] ?\d")


@dataclass(frozen=True)
class Piece:
    """A phrase, or the part of one, with the first and last column that it stands in."""

    phrase: Phrase
    first: int
    last: int
    cut: bool = False
    """Whether no more than a space parts it from the next column's text."""


@dataclass
class Columns:
    extents: list[tuple[float, float]]
    """How far each column's text reaches."""
    given: frozenset[int] = frozenset()
    """The columns after which a curator drew a line, which cuts any text that crosses it."""

    def __len__(self) -> int:
        return len(self.extents)

    @property
    def lines(self) -> list[float]:
        return [(left[1] + right[0]) / 2 for left, right in pairwise(self.extents)]

    def parted_at(self, lines: Sequence[float], left: float, right: float) -> Columns:
        """By a curator's lines. One that was left where it was found parts the text as before."""
        inside = sorted(x for x in set(lines) if left < x < right)
        gaps = [(one[1], other[0]) for one, other in pairwise(self.extents)]
        edges, given = (
            [self.extents[0][0] if inside and self.extents[0][0] < inside[0] else left],
            set(),
        )
        for column, x in enumerate(inside):
            gap = next((it for it in gaps if abs(sum(it) / 2 - x) < _UNMOVED), None)
            if gap is None or any(gap[0] <= it <= gap[1] for it in inside if it != x):
                gap = (x, x)
                given.add(column)
            edges += gap
        edges.append(self.extents[-1][1] if inside and self.extents[-1][1] > inside[-1] else right)
        return Columns(list(zip(edges[::2], edges[1::2], strict=True)), frozenset(given))

    @classmethod
    def of(cls, header: list[list[Phrase]], body: list[Line]) -> Columns:
        """`header` has the phrases of each line, without those that are known to span."""
        rows = [(row, _HEADER_WEIGHT) for row in header if row]
        for at, line in enumerate(body):
            # A lone phrase may head a section, unless it stands between the lines of others.
            near = (other for other in body[max(at - 1, 0) : at + 2] if other is not line)
            if len(line.phrases) > 1:
                rows.append((line.phrases, 1.0))
            elif any(abs(other.base - line.base) < _LEVEL * line.size for other in near):
                rows.append((line.phrases, _HEADER_WEIGHT))
        foot = max((phrase.base for row in header for phrase in row), default=0.0)
        groups = _rejoined([group for group in _split(rows) if group], foot)
        return cls([_extent(_without_spanning(group, foot)) for group in groups] or [(0, 0)])

    def pieces(self, line: Line, spanning: bool = False, lowest: bool = False) -> list[Piece]:
        """With `spanning`, as in a header, text is cut only at a gap wider than a space, or in the
        header's `lowest` line at a curator's line."""
        if (
            len(line.phrases) == 1
            and self.given.isdisjoint(range(*self.place(line.x0, line.x1)))
            and not line.phrases[0].words[-1].text[-1:].isdigit()
        ):
            spanning = True
        return [piece for phrase in line.phrases for piece in self._cut(phrase, spanning, lowest)]

    def place(self, start: float, end: float) -> tuple[int, int]:
        """The first and last column that a stretch reaches into."""
        under = [
            at
            for at, (left, right) in enumerate(self.extents)
            if min(end, right) - max(start, left) > min(1.5, (end - start) / 2)
        ]
        return (under[0], under[-1]) if under else (bisect(self.lines, (start + end) / 2),) * 2

    def _cut(self, phrase: Phrase, spanning: bool, lowest: bool) -> Iterator[Piece]:
        first, last = self.place(phrase.x0, phrase.x1)
        for column in range(first, last):
            spaces = [
                ((right.x0 - left.x1) / phrase.size, at)
                for at, (left, right) in enumerate(pairwise(phrase.words), 1)
                if self._parts(left, right, column) and not right.level
            ]
            gap, at = max(spaces, default=(0, 0))
            left, right = phrase.words[at - 1], phrase.words[at]
            aligned = abs(right.x0 - self.extents[column + 1][0]) < 0.4 and not right.spaced
            number = right.text[0].isdigit() and (left.text[-1].isdigit() or not right.spaced)
            sure = gap > 0.4 or aligned or (column in self.given and (lowest or not spanning))
            if gap > SPACE and (sure or (number and not spanning)):
                yield Piece(Phrase(phrase.words[:at]), first, column, cut=not sure)
                yield from self._cut(Phrase(phrase.words[at:]), spanning, lowest)
                return
        yield Piece(phrase, first, last)

    def _parts(self, left: Word, right: Word, column: int) -> bool:
        """Whether two words stand on either side of the gap that follows a column."""
        end, start = self.extents[column][1], self.extents[column + 1][0]
        if column in self.given:
            return left.x0 + left.x1 < 2 * end <= right.x0 + right.x1
        return left.x1 < start + 0.5 and right.x0 > end - 0.5


def _extent(phrases: Sequence[Phrase]) -> tuple[float, float]:
    return min(phrase.x0 for phrase in phrases), max(phrase.x1 for phrase in phrases)


def _without_spanning(group: list[Phrase], foot: float) -> list[Phrase]:
    """A label in the header's upper lines that stands beside its column is not part of it."""
    lower = [phrase for phrase in group if phrase.base > foot - 0.5 * phrase.size]
    left, right = _extent(lower or group)
    return [phrase for phrase in group if left <= phrase.middle <= right]


def _split(rows: _Rows) -> Iterator[list[Phrase]]:
    """Each column's phrases, by cutting at the clearest gap again and again."""
    blocks = [rows]
    while blocks:
        block = blocks.pop()
        at = _clearest_gap(block)
        if at is None:
            yield [phrase for row, _ in block for phrase in row]
            continue
        blocks.append([([p for p in row if p.x0 >= at], weight) for row, weight in block])
        blocks.append([([p for p in row if p.x1 <= at], weight) for row, weight in block])


def _clearest_gap(rows: _Rows) -> float | None:
    """The place that fewest phrases cross, if more lines than that have a gap there."""
    crossing: Counter[float] = Counter()
    gaps: Counter[float] = Counter()
    for row, weight in rows:
        for phrase in row:
            crossing[phrase.x0] += round(100 * weight)
            crossing[phrase.x1] -= round(100 * weight)
        for left, right in pairwise(row):
            gaps[left.x1] += 100
            gaps[right.x0] -= 100
    best, crossed, open_ = None, 0, 0
    for start, end in pairwise(sorted(crossing)):
        crossed, open_ = crossed + crossing[start], open_ + gaps[start]
        if (open_ > 1.2 * crossed or not crossed) and end - start > 0.5:
            found = (-crossed, open_, end - start, (start + end) / 2)
            best = max(best or found, found)
    return best[-1] if best else None


def _rejoined(groups: list[list[Phrase]], foot: float) -> list[list[Phrase]]:
    """Join neighbours that are one column: those that never share a line, as a centred header and
    its numbers may not, and the two sides of `±`."""
    while True:
        candidates = [
            (_extent(right)[0] - _extent(left)[1], at)
            for at, (left, right) in enumerate(pairwise(groups))
            if _are_one(left, right, foot)
        ]
        if not candidates:
            return groups
        at = min(candidates)[1]
        groups[at : at + 2] = [groups[at] + groups[at + 1]]


def _are_one(left: list[Phrase], right: list[Phrase], foot: float) -> bool:
    """`foot` is the header's last baseline."""
    if all(
        min(p.base for p in group) <= foot < max(p.base for p in group) for group in (left, right)
    ):
        return False
    bases = sorted(phrase.base for phrase in right)
    paired = [
        (phrase, min(right, key=lambda other: abs(other.base - phrase.base)))
        for phrase in left[:_SAMPLE]
        if bisect(bases, phrase.base - _LEVEL * phrase.size)
        < bisect(bases, phrase.base + _LEVEL * phrase.size)
    ]
    bound = sum(bool(_OPEN_END.search(a.text) or _OPEN_START.match(b.text)) for a, b in paired)
    return bound >= 0.6 * len(paired)
