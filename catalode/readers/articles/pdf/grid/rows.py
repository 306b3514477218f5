"""The rows of a table's body: which lines are the wrapped ends of cells, and which start a row."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from statistics import median

from catalode.readers.articles.pdf.grid.columns import Columns, Piece
from catalode.readers.articles.pdf.page.rules import Rule
from catalode.readers.articles.pdf.page.sheet import Line, Phrase

GOES_ON = re.compile(r"[a-z]{2,}(?![-\d]|[a-z])|[(\[±×&]")
"""How a line starts if it carries on the one above."""
_RUNS_ON = re.compile(r"(?:[-‐‑,;/±×+&(=]|\S–|\b(?:and|of|or|in|with|the|to|for))$")
_CITATION = re.compile(r"[(\[][\d,–\- ]+[)\]]")
_MEASURE = re.compile(r"[<>~]?[-−]?\d[\d.,]* ?[^\s\d,;]\S{0,7}(?<![,;–-])")
_TIGHTER = 0.94
_JOINED = "has a line that may belong to another row"
_PARTED = "may be the end of the cell above it"
_SECOND_LINE = "is set as a further line of the row above, whose other cells may hold for it too"


class Row:
    """Lines that belong together, with their pieces by column."""

    def __init__(self, line: Line, pieces: list[Piece]) -> None:
        self.top = self.bottom = line.base
        self.size = line.size
        self.doubts: dict[int, str] = {}
        self.cells: dict[int, list[Piece]] = defaultdict(list)
        for piece in pieces:
            self.cells[piece.first].append(piece)

    def take(self, lower: Row) -> None:
        self.bottom = lower.bottom
        self.doubts |= lower.doubts
        for column, pieces in lower.cells.items():
            self.cells[column] += pieces

    @property
    def has_values(self) -> bool:
        return any(pieces[0].phrase.is_value for pieces in self.cells.values())

    @property
    def is_heading(self) -> bool:
        """Whether it could head a section."""
        return list(self.cells) == [0]

    def over(self, lower: Row) -> list[tuple[int, Phrase, Phrase]]:
        """In each column that both fill: this row's last phrase, and the lower one's first."""
        shared = sorted(self.cells.keys() & lower.cells.keys())
        return [(at, self.cells[at][-1].phrase, lower.cells[at][0].phrase) for at in shared]

    def clashes(self, lower: Row) -> bool:
        """Whether a cell would hold two numbers or two citations, if the two were one row."""
        measures = 0
        for at, above, below in self.over(lower):
            numbers = below.is_value and any(piece.phrase.is_value for piece in self.cells[at])
            if numbers and (above.is_value or not _RUNS_ON.search(above.text)):
                return True
            if _CITATION.fullmatch(above.text) and _CITATION.fullmatch(below.text):
                return True
            measures += all(_MEASURE.fullmatch(phrase.text) for phrase in (above, below))
        return measures > 0 and measures * 3 >= max(len(self.cells), len(lower.cells)) > 1


def find_rows(lines: list[Line], columns: Columns, rules: list[Rule]) -> list[Row]:
    rows = [Row(line, columns.pieces(line)) for line in lines]
    layout = _Layout(rows, rules)
    rows = layout.joined(layout.joined(rows, _interleave), layout.wraps)
    ruled = sum(layout.is_ruled(upper, lower) for upper, lower in pairwise(rows))
    if ruled >= max(2, 0.3 * len(rows)):
        rows = layout.joined(rows, layout.share_a_box)
        for row in rows:
            row.doubts.clear()
        return rows
    if _are_centred(rows):
        for upper, lower in pairwise(rows):
            if not layout.is_ruled(upper, lower):
                _centre(upper, lower)
        rows = [row for row in rows if row.cells]
    for upper, lower in pairwise(rows):
        layout.doubt_parting(upper, lower)
    return rows


def _middle(pieces: list[Piece]) -> float:
    return (pieces[0].phrase.base + pieces[-1].phrase.base) / 2


def _are_centred(rows: list[Row]) -> bool:
    """Whether wrapped cells are level with their row at their middle, and not at their top."""
    votes = 0
    for row in rows:
        single = [pieces[0].phrase.base for pieces in row.cells.values() if len(pieces) == 1]
        for pieces in (some for some in row.cells.values() if single and len(some) > 1):
            level = median(single)
            votes += abs(_middle(pieces) - level) < 0.3 * row.size
            votes -= abs(pieces[0].phrase.base - level) < 0.3 * row.size
    return votes > 0


def _centre(upper: Row, lower: Row) -> None:
    """Move lines between two rows of centred cells, until the upper one's cells are centred."""
    is_stray = len(upper.cells) == 1 and len(lower.cells) > 1
    row = lower if is_stray else upper
    if len(row.cells) < 3:
        return
    level = median(map(_middle, row.cells.values()))
    for column in list(upper.cells):
        own, next_ = upper.cells[column], lower.cells.get(column, [])
        pool = own + next_
        if any(piece.phrase.is_value for piece in pool):
            continue
        if is_stray:
            cuts = [0] if next_ and abs(_middle(pool) - level) < 0.3 * row.size else []
        else:
            ends = range(1, len(pool) + (len(lower.cells) == 1 or not next_))
            cuts = [end for end in ends if abs(_middle(pool[:end]) - level) < 0.3 * row.size]
        for cut in cuts[:1]:
            for each, pieces in ((upper, pool[:cut]), (lower, pool[cut:])):
                each.cells[column] = pieces
                if not pieces:
                    del each.cells[column]


def _interleave(upper: Row, lower: Row) -> bool:
    """Cells of different heights, centred in one row, have their lines between each other's."""
    return lower.top - upper.bottom < 0.85 * lower.size


class _Layout:
    """What the whole table shows of its habits, to judge whether two lines are of one row."""

    def __init__(self, rows: list[Row], rules: list[Rule]) -> None:
        self.rules = rules
        self.has_sections = bool(rows) and rows[0].is_heading
        self.widths: dict[int, float] = defaultdict(float)
        for row in (row for row in rows if len(row.cells) > 1):
            for column, (piece, *_) in row.cells.items():
                if piece.first == piece.last:
                    self.widths[column] = max(
                        self.widths[column], piece.phrase.x1 - piece.phrase.x0
                    )
        starts = [
            row.cells[0][0].phrase.text for row in rows if 0 in row.cells and len(row.cells) > 1
        ]
        self.capitals = sum(not GOES_ON.match(text) for text in starts) * 2 > len(starts)
        steps = [
            (lower.top - upper.bottom, upper, lower)
            for upper, lower in pairwise(rows)
            if not _interleave(upper, lower)
        ]
        self.pitch = _row_pitch(steps)
        tight = [
            step
            for step, upper, lower in steps
            if step < _TIGHTER * self.pitch and upper.over(lower) and not upper.clashes(lower)
        ]
        self.widest_wrap = 1.15 * median(tight) if len(tight) > 1 else 1.1 * self.pitch or 99

    def joined(self, rows: list[Row], joins: Callable[[Row, Row], bool]) -> list[Row]:
        kept = rows[:1]
        for row in rows[1:]:
            if not (self.is_ruled(kept[-1], row) or kept[-1].clashes(row)) and joins(kept[-1], row):
                kept[-1].take(row)
            else:
                kept.append(row)
        return kept

    def is_ruled(self, upper: Row, lower: Row) -> bool:
        between = [r for r in self.rules if upper.bottom < r.at < lower.top - 0.3 * lower.size]
        middles = [pieces[0].phrase.middle for pieces in lower.cells.values()]
        return sum(any(r.start < x < r.end for r in between) for x in middles) * 2 >= len(middles)

    def share_a_box(self, upper: Row, lower: Row) -> bool:
        """Where rules part the rows, all between two is one, unless both have names and numbers."""
        return not all(0 in row.cells and row.has_values for row in (upper, lower))

    def wraps(self, upper: Row, lower: Row) -> bool:
        """A cell's lines are closer than rows are. Where they are not, the words must run on, and
        the cells in which they do not are in doubt."""
        step = lower.top - upper.bottom
        pairs = upper.over(lower)
        running = [self._runs_on(*pair) for pair in pairs]
        alike = len(pairs) == len(upper.cells) > 1 and not any(running)
        if step < min((0.85 if alike else _TIGHTER) * self.pitch, 1.7 * lower.size):
            return True
        if not (self._may_wrap(upper, lower) and self._reads_on(upper, lower, running)):
            return False
        if 0 in lower.cells or not any(running):
            lower.doubts |= {
                at: _JOINED for (at, *_), runs in zip(pairs, running, strict=True) if not runs
            }
        return True

    def doubt_parting(self, upper: Row, lower: Row) -> None:
        """Mark the cells of a row that neither a rule, a space nor its numbers set off."""
        pairs = upper.over(lower)
        if not pairs or self.is_ruled(upper, lower) or not self._may_wrap(upper, lower):
            return
        is_short = len(lower.cells) < len(upper.cells)
        if upper.clashes(lower):
            if is_short and lower.top - upper.bottom < 0.85 * self.pitch:
                lower.doubts[min(lower.cells)] = _SECOND_LINE
        elif not (lower.has_values or (self.has_sections and lower.is_heading)):
            if is_short and (not upper.has_values or all(self._is_full(*pair) for pair in pairs)):
                lower.doubts |= dict.fromkeys(lower.cells, _PARTED)
            else:
                running = (pair for pair in pairs if not pair[1].is_value and self._runs_on(*pair))
                lower.doubts |= {at: _PARTED for at, _, _ in running}

    def _may_wrap(self, upper: Row, lower: Row) -> bool:
        return lower.top - upper.bottom <= min(self.widest_wrap, 2 * lower.size)

    def _reads_on(self, upper: Row, lower: Row, running: list[bool]) -> bool:
        """`running` says of each column that both fill whether its words run on."""
        pairs = upper.over(lower)
        if not pairs:
            return (
                upper.has_values != lower.has_values
                and 0 not in lower.cells
                and min(len(upper.cells), len(lower.cells)) > 1
            )
        if upper.has_values and lower.has_values and len(pairs) > 1:
            return all(running)
        if pairs[0][0] == 0:
            most = sum(running) * 2 > len(pairs)
            return (running[0] and (most or len(pairs) < 3)) or (
                most and len(lower.cells) < len(upper.cells)
            )
        if 0 in lower.cells:
            return all(running)
        sparse = len(lower.cells) < len(upper.cells) - 1 or len(lower.cells) == 1
        full = all(
            " " in above.text and self._is_full(at, above, below) for at, above, below in pairs
        )
        return sum(running) * 2 >= len(pairs) or (sparse and full and not lower.has_values)

    def _runs_on(self, column: int, above: Phrase, below: Phrase) -> bool:
        unclosed = above.text.count("(") > above.text.count(")")
        if unclosed or (_RUNS_ON.search(above.text) and len(above.text) > 3):
            return True
        if below.text[0] in "([±" and not below.text[-1].isalpha():
            return True
        small = bool(GOES_ON.match(below.text)) and (self.capitals or column > 0)
        return small and above.text != below.text and self._is_full(column, above, below)

    def _is_full(self, column: int, above: Phrase, below: Phrase) -> bool:
        """Whether the next word would not have fitted on the line above."""
        word = below.words[0]
        return above.x1 - above.x0 + word.x1 - word.x0 + 0.5 * above.size > self.widths[column]


def _row_pitch(steps: list[tuple[float, Row, Row]]) -> float:
    """The distance from a row's last line to the next row's first, where that is surest."""
    widest = max((len(lower.cells) for _, _, lower in steps), default=0)
    starts = [
        (step, lower)
        for step, _, lower in steps
        if len(lower.cells) * 2 > widest and 0 in lower.cells
    ]
    sure = (
        [step for step, upper, lower in steps if upper.clashes(lower)]
        or [step for step, lower in starts if lower.has_values]
        or [
            step
            for step, lower in starts
            if not any(GOES_ON.match(first.phrase.text) for first, *_ in lower.cells.values())
        ]
    )
    return sorted(sure)[len(sure) // 3] if sure else 0
