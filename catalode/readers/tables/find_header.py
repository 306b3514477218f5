"""Find the header among a sheet's first rows: under titles and notes, on up to three rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from catalode.readers.raw_file import RawFile, unique_headers
from catalode.readers.table import Column
from catalode.schema.units.parse import parse_unit

Row = Sequence[str | None]

SAMPLE_ROWS = 300
COMMENT = re.compile(r"#+\s+[^\d\s]|##|```|sep=.?$")
_NO_NUMBER = r"\s*/\s*[^\d\s]|[^\W\d_eE]{3}|0\^|st|nd|rd|th|θ|-[a-z]{4}"
"""What follows the first digit in 1/h, 10^5 Pa, 1st run or 2-theta."""
_NUMBER = re.compile(rf"[<>≤≥~≈(]?\s*[-+−–]?\s*[.,]?\d(?!{_NO_NUMBER})")
_MISSING = re.compile(r"[-–—?]+|n\.?/?[ad]\.?|nan|null|none|#.*[!?A]", re.IGNORECASE)
_NO_UNIT = re.compile(r"[\[(]?([-–—/]*|units?:?|none|n/a)[\])]?", re.IGNORECASE)
_BRACKETED = re.compile(r"\[[^\[\]]*\]|\([^()]*\)")


@dataclass(frozen=True)
class Header:
    first: int
    """Index of the header's first row."""
    end: int
    """Index of the first row under it."""
    columns: list[Column]
    """One for each position of the sheet."""
    named: frozenset[int]
    """The positions that have a header."""
    records_above: tuple[int, ...] = ()
    """Indices of rows above the header that look like records."""


def find_header(
    rows: list[Row], source: RawFile, ends: dict[tuple[int, int], int]
) -> Header | None:
    """`ends` gives the last column of each merged cell, by its first row and column."""
    blank: Row = [None] * len(rows[0])
    if source.header_row == 0:
        return _header(0, 0, blank, blank, blank, source)
    at = source.header_row - 1 if source.header_row else _names_row(rows, source)
    if at is None:
        return None
    rows = [*rows, blank, blank]
    if _is_second_row(rows[at], rows[at + 1], rows[at + 2 :], source):
        at, first = at + 1, at
    else:
        first = at - 1 if at and _is_group_row(rows[at - 1]) else at
    groups = _spread(rows[first], first, rows[at], ends) if first < at else blank
    named = [name or group for name, group in zip(rows[at], groups, strict=True)]
    under = next((index for index in range(at + 1, len(rows)) if any(rows[index])), at + 1)
    if _is_units_row(named, rows[under], rows[under + 1 :]):
        header = _header(first, under + 1, groups, rows[at], rows[under], source)
    else:
        header = _header(first, at + 1, groups, rows[at], blank, source)
    wide = max(len(header.named) // 2 + 1, 3)
    above = tuple(index for index in range(first) if _is_record(rows, index, wide))
    return replace(header, records_above=above)


def stated_header(groups: Row, names: Row, end: int, rows: list[Row], source: RawFile) -> Header:
    """The header of a format that says where it ends. A row of units may still follow it."""
    named = [name or group for name, group in zip(names, groups, strict=True)]
    if end < len(rows) and _is_units_row(named, rows[end], rows[end + 1 :]):
        return _header(0, end + 1, groups, names, rows[end], source)
    return _header(0, end, groups, names, [None] * len(names), source)


def _filled(row: Row) -> set[int]:
    return {position for position, cell in enumerate(row) if cell}


def _numbers(row: Row) -> set[int]:
    return {position for position, cell in enumerate(row) if cell and _NUMBER.match(cell)}


def _words(row: Row) -> set[int]:
    """Positions that hold neither a number nor a mark for a missing one."""
    return {at for at in _filled(row) - _numbers(row) if not _MISSING.fullmatch(row[at] or "")}


def _number_columns(body: list[Row]) -> set[int]:
    numbers = Counter(position for row in body[:30] for position in _numbers(row))
    words = Counter(position for row in body[:30] for position in _words(row))
    return {position for position, count in numbers.items() if count > words[position]}


def _names_row(rows: list[Row], source: RawFile) -> int | None:
    """The row that is known best, or else the first row of words about as wide as the table."""
    filled = [index for index, row in enumerate(rows) if any(row) and not _is_remark(rows, index)]
    if not filled:
        return None
    widths = sorted(len(_filled(rows[index])) for index in filled)
    usual = widths[len(widths) * 3 // 4]
    first_record = next((index for index in filled if _is_record(rows, index, usual)), len(rows))
    above = [index for index in filled if index <= first_record]
    wordy = (i for i in filled if not any(_NUMBER.match(cell) for cell in rows[i] if cell))
    candidates = [*above, *wordy]
    best = max(candidates, key=lambda index: source.count_known(rows[index]))
    if source.count_known(rows[best]) >= min(2, usual):
        return best
    for index in above:
        count = len(_filled(rows[index]))
        set_apart = count < usual and not any(map(any, rows[index + 1 : index + 2]))
        wide = count >= min(2, usual) and count > usual / 2
        if wide and not set_apart and (index < first_record or source.count_known(rows[index])):
            return index
    sparse = [index for index in above if index < first_record and len(_words(rows[index])) > 1]
    return sparse[-1] if sparse else None


def _is_remark(rows: list[Row], index: int) -> bool:
    """A comment or a `Label:` line. `# of runs` right above the records is a header."""
    start, following = rows[index][0] or "", rows[index + 1 : index + 2]
    if not (COMMENT.match(start) or start.endswith(":")):
        return False
    heads_numbers = any(_numbers(row) and not (row[0] or "").endswith(":") for row in following)
    return len(_words(rows[index])) < 2 or not heads_numbers


def _is_record(rows: list[Row], index: int, usual: int) -> bool:
    """As wide as the table, and mostly numbers or with numbers just where the next rows have."""
    row = rows[index]
    if len(_filled(row)) < usual or not (numbers := _numbers(row)):
        return False
    next_row = next((below for below in rows[index + 1 :] if any(below)), row)
    if len(numbers) > 1 and all(_has_unit(row[at]) > _has_unit(next_row[at]) for at in numbers):
        return False  # 150 °C, 200 °C, over plain numbers
    return len(numbers) >= len(_words(row)) or numbers == _number_columns(rows[index + 1 :])


def _has_unit(number: str | None) -> bool:
    return _is_unit((number or "").lstrip("-0123456789., "))


def _is_unit(cell: str | None) -> bool:
    return bool(cell and (_BRACKETED.fullmatch(cell) or parse_unit(cell)))


def _is_units_row(names: Row, row: Row, body: list[Row]) -> bool:
    """Units over the number columns, and dashes or labels over the others."""
    stated = {at for at in _filled(row) if not _NO_UNIT.fullmatch(row[at] or "")}
    if not stated or not _filled(row) <= _filled(names) or _numbers(row):
        return False
    units = {at for at in stated if _is_unit(row[at])}
    numeric = _number_columns(body) if any(map(any, body)) else units
    return len(units & numeric) > len(stated - units)


def _is_second_row(upper: Row, row: Row, body: list[Row], source: RawFile) -> bool:
    """Whether `row` goes on naming the columns, and is not the first record."""
    words = _words(row)
    if not words or _numbers(row) or _is_units_row(upper, row, body):
        return False
    if source.count_known(row) > source.count_known(upper):
        return True
    numeric = _number_columns(body)
    fills_gaps = bool((words & numeric) - _filled(upper))
    all_named = words == numeric or (numeric <= words and len({row[at] for at in numeric}) > 2)
    return fills_gaps or all_named


def _is_group_row(row: Row) -> bool:
    """Several labels, or one that does not start at the left edge as a title does."""
    filled = _filled(row)
    if not filled or _numbers(row) or COMMENT.match(row[0] or "") or (row[0] or "").endswith(":"):
        return False
    return len(filled) > 1 or min(filled) > 0


def _spread(upper: Row, index: int, lower: Row, ends: dict[tuple[int, int], int]) -> Row:
    """Each label over the columns that it spans: as merged, or else up to the next label."""
    merged = any(row == index for row, _ in ends)
    groups: list[str | None] = []
    label, last = None, -1
    for position, cell in enumerate(upper):
        if cell:
            alone = merged or not lower[position]
            label, last = cell, ends.get((index, position), position if alone else len(upper))
        elif not lower[position]:
            last = -1
        groups.append(label if position <= last else None)
    return groups


def _header(first: int, end: int, groups: Row, names: Row, units: Row, source: RawFile) -> Header:
    repeats = Counter(name.casefold() for name in names if name)
    partial = bool(_filled(groups) - _filled(names))
    headers = []
    for group, name in zip(groups, names, strict=True):
        joined = " ".join(filter(None, (group, name)))
        # "abs" or "K" under a label of its own is only the rest of that label.
        continues = groups.count(group) == 1 and (_is_unit(name) or partial)
        needs_group = (
            not name
            or repeats[name.casefold()] > 1
            or source.knows(joined)
            or (continues and not source.knows(name))
        )
        headers.append(joined if needs_group else name)
    columns = [
        Column(header, position, _unit(units[position]), groups[position])
        for position, header in enumerate(unique_headers(headers, range(len(headers))))
    ]
    return Header(first, end, columns, frozenset(_filled(headers)))


def _unit(cell: str | None) -> str | None:
    if cell is None or _NO_UNIT.fullmatch(cell):
        return None
    return cell[1:-1].strip() if _BRACKETED.fullmatch(cell) else cell
