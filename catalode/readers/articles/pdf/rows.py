"""The rows of a table's body: which lines are the wrapped ends of cells, and which start a row."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import pairwise

from catalode.readers.articles.pdf.columns import Columns, Piece
from catalode.readers.articles.pdf.rules import Rule
from catalode.readers.articles.pdf.sheet import Line, Phrase

_RUNS_ON = re.compile(r"(?:[-‐,;/±×+&(=]|\S–|\b(?:and|of|or|in|with|the|to|for))$")
_GOES_ON = re.compile(r"[a-z]{2,}(?![-\d]|[a-z])|[(\[±×&]")
_TIGHTER = 0.94


class Row:
    """Lines that belong together, with their pieces by column."""

    def __init__(self, line: Line, pieces: list[Piece]) -> None:
        self.top = self.bottom = line.base
        self.size = line.size
        self.doubt: str | None = None
        self.cells: dict[int, list[Piece]] = defaultdict(list)
        for piece in pieces:
            self.cells[piece.first].append(piece)

    def take(self, lower: Row) -> None:
        self.bottom = lower.bottom
        for column, pieces in lower.cells.items():
            self.cells[column] += pieces

    @property
    def values(self) -> int:
        return sum(pieces[0].phrase.is_value for pieces in self.cells.values())

    def over(self, lower: Row) -> list[tuple[int, Phrase, Phrase]]:
        """In each column that both fill: the last phrase of this row and the first of the lower."""
        shared = sorted(self.cells.keys() & lower.cells.keys())
        return [(at, self.cells[at][-1].phrase, lower.cells[at][0].phrase) for at in shared]

    def clashes(self, lower: Row) -> int:
        """How many cells would hold two numbers, if the two were one row."""
        return sum(
            below.is_value
            and any(piece.phrase.is_value for piece in self.cells[at])
            and not _RUNS_ON.search(above.text)
            for at, above, below in self.over(lower)
        )


def find_rows(lines: list[Line], columns: Columns, rules: list[Rule]) -> list[Row]:
    rows = [Row(line, columns.pieces(line)) for line in lines]
    judge = _Judge(rows, rules)
    for joins in (judge.overlap, judge.are_tight, judge.read_on):
        rows = judge.joined(rows, joins)
    ruled = sum(judge.is_ruled(upper, lower) for upper, lower in pairwise(rows))
    if ruled >= max(2, 0.4 * (len(rows) - 1)) or (
        ruled >= 2
        and not any(u.clashes(l) for u, l in pairwise(rows) if not judge.is_ruled(u, l))
        and judge.is_boxed(rows)
    ):
        rows = judge.joined(
            rows,
            lambda upper, lower: (
                not upper.clashes(lower)
                and not (
                    upper.values
                    and lower.values
                    and upper.over(lower)
                    and 0 in lower.cells
                    and 0 in upper.cells
                )
                and not judge.is_heading(upper, lower)
            ),
        )
    return rows


class _Judge:
    """Weighs whether two neighbouring rows are one, by what the whole table shows."""

    def __init__(self, rows: list[Row], rules: list[Rule]) -> None:
        self.rules = rules
        self.widths: dict[int, float] = defaultdict(float)
        for row in rows:
            for column, pieces in row.cells.items():
                if pieces[0].first == pieces[0].last and len(row.cells) > 1:
                    self.widths[column] = max(
                        self.widths[column], pieces[0].phrase.x1 - pieces[0].phrase.x0
                    )
        self.lead = min((min(row.cells) for row in rows), default=0)
        starts = [
            row.cells[self.lead][0].phrase
            for row in rows
            if self.lead in row.cells and len(row.cells) > 1
        ]
        self.capitals = sum(not _GOES_ON.match(phrase.text) for phrase in starts) > len(starts) / 2
        self.pitch = self._row_pitch(rows)
        self.tight = 0

    def joined(self, rows: list[Row], joins) -> list[Row]:  # type: ignore[no-untyped-def]
        kept = rows[:1]
        for row in rows[1:]:
            if not self.is_ruled(kept[-1], row) and joins(kept[-1], row):
                kept[-1].take(row)
            else:
                kept.append(row)
        return kept

    def is_ruled(self, upper: Row, lower: Row) -> bool:
        between = [
            rule for rule in self.rules if upper.bottom < rule.at < lower.top - 0.3 * lower.size
        ]
        phrases = [pieces[0].phrase for pieces in lower.cells.values()]
        crossed = sum(any(r.start < phrase.middle < r.end for r in between) for phrase in phrases)
        return crossed * 2 >= len(phrases)

    def is_boxed(self, rows: list[Row]) -> bool:
        """Whether the first column has one entry between each two rules."""
        return not any(
            self.lead in l.cells
            and self.lead in u.cells
            and not self.is_ruled(u, l)
            and len(l.cells) > 2
            and not _GOES_ON.match(l.cells[self.lead][0].phrase.text)
            for u, l in pairwise(rows)
        )

    def is_heading(self, upper: Row, lower: Row) -> bool:
        return False

    def overlap(self, upper: Row, lower: Row) -> bool:
        """Cells of different heights, centred in one row, have their lines between each other's."""
        return lower.top - upper.bottom < 0.85 * lower.size and not upper.clashes(lower)

    def are_tight(self, upper: Row, lower: Row) -> bool:
        """The lines of a cell are closer than rows are, in most tables."""
        tight = lower.top - upper.bottom < _TIGHTER * self.pitch and not upper.clashes(lower)
        self.tight += tight and bool(upper.over(lower))
        return tight

    def read_on(self, upper: Row, lower: Row) -> bool:
        """Where the spacing says nothing: whether the words run on from one line to the next."""
        step = lower.top - upper.bottom
        if upper.clashes(lower) or step > min(1.1 * self.pitch or 99, 2 * lower.size):
            return False
        if self.tight > 1 and step > 1.3 * lower.size:
            return False
        pairs = upper.over(lower)
        if not pairs:
            return (
                bool(upper.values) != bool(lower.values)
                and self.lead not in lower.cells
                and len(lower.cells) > 1
                and len(upper.cells) > 1
            )
        running = [self._runs_on(*pair) for pair in pairs]
        if upper.values and lower.values and len(pairs) > 1:
            return all(running)
        if pairs[0][0] == self.lead:
            return running[0] and (len(pairs) < 3 or sum(running) * 2 > len(pairs))
        if self.lead in lower.cells:
            return all(running)
        sparse = len(lower.cells) < len(upper.cells) - 1 or len(lower.cells) == 1
        full = all(self._is_full(*pair) for pair in pairs)
        return sum(running) * 2 >= len(pairs) or (sparse and full and not lower.values)

    def _runs_on(self, column: int, above: Phrase, below: Phrase) -> bool:
        if _RUNS_ON.search(above.text) and not above.is_value:
            return True
        if above.text.count("(") > above.text.count(")") or (
            below.text[0] in "([±" and not below.text[-1].isalpha()
        ):
            return True
        lower_case = bool(_GOES_ON.match(below.text)) and (self.capitals or column != self.lead)
        return lower_case and above.text != below.text and self._is_full(column, above, below)

    def _is_full(self, column: int, above: Phrase, below: Phrase) -> bool:
        """Whether the next word would not have fitted on the line above."""
        word = below.words[0]
        return above.x1 - above.x0 + word.x1 - word.x0 + 0.5 * above.size > self.widths[column]

    def _row_pitch(self, rows: list[Row]) -> float:
        """The distance from the last line of a row to the first of the next."""
        steps = [(lower.top - upper.bottom, upper, lower) for upper, lower in pairwise(rows)]
        steps = [step for step in steps if step[0] > 0.85 * step[2].size]
        widest = max((len(row.cells) for row in rows), default=0)
        sure = [
            step
            for step, _, lower in steps
            if lower.values and len(lower.cells) * 2 > widest and self.lead in lower.cells
        ]
        sure = [step for step, upper, lower in steps if upper.clashes(lower)] or sure
        sure = sure or [
            step
            for step, _, lower in steps
            if len(lower.cells) == widest
            and not any(_GOES_ON.match(p[0].phrase.text) for p in lower.cells.values())
        ]
        return sorted(sure)[len(sure) // 3] if sure else 0
