"""The block of numbers in an instrument's text export, between its settings and its footer."""

from __future__ import annotations

import re
from collections import Counter
from itertools import groupby, islice

import polars as pl

from catalode.errors import CatalodeError
from catalode.readers.raw_file import SPACES, RawFile, trimmed, unique_headers
from catalode.readers.table import Column, Table
from catalode.readers.tables.delimited import rows_of, sniff
from catalode.schema.units.parse import parse_unit

_NUMERIC = re.compile(
    r"[-+−–]?(?:\d{1,3}(?:[.,'’\s]\d{3})+|\d+|(?=[.,]\d))(?:[.,]\d+|\.)?(?:[eE][-+−]?\d+)? ?%?"
    r"(?: ?± ?[\d.,eE+-]+)?"
    r"|(?:\d+[-/.]\w+[-/.]\d+[ T]?)?(?:\d+:\d\d[\d:.]*(?: ?[AP]M|Z|[-+][\d:]+)?)?(?<=\w)"
)
NO_READING = re.compile(r"(?i)[-+]?inf(inity)?|nan|n/a|over\w*|ovf|under\w*|\*+|#[\w/]+[!?A]")
_SEPARATORS = ("\t", ";", "|", ", ", " ", ",")
_UNSPLIT = re.compile(r"[^\d\s],[-\d.]+(,|$)|,\d*\.\d+,|\d[\t;]-?\d")
_LABEL = re.compile(r'"([^"]*)"|<\s*([^<>]*?)\s*>|(\S+(?: [(\[][^)\]]*[)\]])?)')
_UNITLESS = ("", "a.u.", "abs", "counts", "cps", "deg", "od", "mod")
_LONGEST_BREAK = 5
"""Lines of other text that may interrupt the numbers, such as a repeated header."""


def read_blocks(source: RawFile, text: str) -> list[tuple[Table, str]]:
    """Each block of numbers under its headers, if it has any, and the text that goes with it."""
    lines = [line.strip(SPACES.replace("\t", "")) for line in text.splitlines()]
    starts = range(0, len(lines), max(len(lines) // 30, 5))
    sample = "\n".join(line[:2000] for start in starts for line in lines[start : start + 5])
    sample = sample.replace('"', "")  # One quoted line would change how all the others are split.
    separator = sniff(sample, _SEPARATORS, lambda rows: sum(map(_is_split, rows)), 0.8) or "\t"
    filled = {n: _cells(line, separator) for n, line in enumerate(lines) if line.strip(';,\t|" ')}
    blocks = _blocks(filled)
    if not blocks:
        raise CatalodeError(
            f"{source.name} holds no columns of numbers. Export the readings as text or CSV."
        )
    tables, start = [], 0
    for rows in blocks:
        above = [n for n in range(start, rows[0]) if n in filled]
        table = _table(source, lines, filled, separator, rows, above)
        footer = lines[rows[-1] + 1 :] if len(blocks) == 1 else []
        tables.append((table, "\n".join(lines[start : rows[0]] + footer)))
        start = rows[-1] + 1
    return tables


def _table(
    source: RawFile,
    lines: list[str],
    filled: dict[int, list[str]],
    separator: str,
    rows: list[int],
    above: list[int],
) -> Table:
    width = _usual_width([filled[n] for n in rows])
    # The first readings may be overloads, errors or empty, and the header stands above them.
    while above and _is_spoilt(filled[above[-1]]):
        if len(filled[above[-1]]) != width and not lines[above[-1]].endswith(separator[0]):
            break
        rows.insert(0, above.pop())
    names = _headers([lines[n] for n in above[-3:]], separator, width)
    whole = all(lines[n].replace(",", "", 1).isdecimal() for n in rows)
    if whole and above and not names and source.decimal != ".":
        raise CatalodeError(
            f'{source.name}, row {rows[0] + 1}: "{lines[rows[0]]}" may be one number or two. '
            'If they are two, give --decimal ".".'
        )
    width = max(width, len(names))
    headers = unique_headers(names + [""] * (width - len(names)), range(width))
    for n in rows:
        ragged = separator == " " and len(filled[n]) < width and n != rows[-1]
        if ragged or len(filled[n]) > width:
            raise CatalodeError(
                f"{source.name}, row {n + 1} has {len(filled[n])} cells where most have {width}. "
                "Mend it, or export the readings with tabs between them."
            )
    padded = (filled[n] + [""] * (width - len(filled[n])) for n in rows)
    frame = pl.DataFrame(dict(zip(headers, zip(*padded, strict=True), strict=True)))
    return Table(
        source.name,
        source.content,
        frame.select(trimmed(pl.all())),
        pl.Series([n + 1 for n in rows]),
        [Column(header, position) for position, header in enumerate(headers)],
        decimal=source.decimal,
    )


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.replace('"', "").split()
    plain = len(separator) == 1 and '"' not in line
    (cells,) = [line.split(separator)] if plain else rows_of(line or " ", separator, 1)
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _is_reading(cells: list[str]) -> bool:
    """Some of the first cells are numbers, and the line does not start with a remark."""
    first = "".join(cells[:1]).strip(SPACES)
    if first.startswith(("#", "//")):
        return False
    return _two_numbers(cells) or (len(cells) <= 3 and bool(_NUMERIC.fullmatch(first)))


def _usual_width(rows: list[list[str]]) -> int:
    return max([2, *(width for width, _ in Counter(map(len, rows)).most_common(1))])


def _is_spoilt(cells: list[str]) -> bool:
    return all(
        _NUMERIC.fullmatch(cell) or NO_READING.fullmatch(cell)
        for cell in filter(None, map(str.strip, cells))
    )


def _is_split(cells: list[str]) -> bool:
    """Unlike `Pt 1 at 25 °C,0.5,3` split at its spaces, or `1,5;2,5` at its commas."""
    return _two_numbers(cells) and not any(map(_UNSPLIT.search, cells[:12]))


def _two_numbers(cells: list[str]) -> bool:
    filled = islice(filter(None, cells), 6)  # Of samples side by side, the first may end early.
    numbers = (cell for cell in filled if _NUMERIC.fullmatch(cell.strip(SPACES)))
    return len(list(islice(numbers, 2))) == 2


def _blocks(lines: dict[int, list[str]]) -> list[list[int]]:
    """The line numbers of the longest run of readings, and of any other runs like it."""
    runs: list[list[int]] = [[]]
    for reading, run in groupby(lines, key=lambda n: _is_reading(lines[n])):
        numbers = list(run)
        if reading:
            runs[-1] += numbers
        elif len(numbers) > _LONGEST_BREAK or len(runs[-1]) < 3:
            runs.append([])
    longest = max(runs, key=len)
    width = _usual_width([lines[n] for n in longest])

    def is_alike(run: list[int]) -> bool:
        return len(run) >= max(20, len(longest) / 4) and all(len(lines[n]) == width for n in run)

    blocks = [_trimmed(run, lines, width) for run in runs if run is longest or is_alike(run)]
    return [block for block in blocks if len(block) >= 3]


def _trimmed(run: list[int], lines: dict[int, list[str]], width: int) -> list[int]:
    """Without the lone numbers at either end, or named rows such as `Start, 0, 0`."""

    def is_named(n: int) -> bool:
        return lines[n][0].strip()[:1].isalpha() and not NO_READING.fullmatch(lines[n][0].strip())

    numbered = 2 * sum(map(is_named, run)) < len(run)

    def is_full(n: int) -> bool:
        return (_two_numbers(lines[n]) or len(lines[n]) == width) and not (numbered and is_named(n))

    first, last = (next(filter(is_full, order), None) for order in (run, run[::-1]))
    return [] if first is None or last is None else run[run.index(first) : run.index(last) + 1]


def _headers(above: list[str], separator: str, width: int) -> list[str]:
    """The names over the numbers, with the units of a row between the two."""
    rows: list[list[str]] = []
    for line in reversed(above):
        line = line.lstrip("#/ ")
        if not any(map(str.isalnum, line)) and "%" not in line:
            continue
        options = [_cells(line, separator[0])]
        if separator == " ":
            labels = ["".join(groups) for groups in _LABEL.findall(line)]
            options = [
                cells for cells in (labels, re.split(r"\s{2,}", line)) if len(cells) == width
            ]
        if not options or len(options[0]) < min(width, 3) - (0 if rows else width > 2):
            break
        cells = [cell.strip(SPACES + '"') for cell in options[0]]
        if cells[0].endswith((":", "=")) or _is_reading(cells) or any(c[:1] == "=" for c in cells):
            break
        rows.append(cells)
        if not all(map(_is_unit, cells)):
            break
    if len(rows) < 2:
        return rows[0] if rows else []
    units = [*(cell.strip("()[]") for cell in rows[0]), *[""] * len(rows[1])]
    pairs = zip(rows[1], units, strict=False)
    return [
        f"{name} ({unit})" if unit.strip("-") and not name.endswith((")", "]")) else name
        for name, unit in pairs
    ]


def _is_unit(cell: str) -> bool:
    bare = cell.strip("()[]-")
    return cell[:1] in "([" or bare.lower() in _UNITLESS or parse_unit(bare) is not None
