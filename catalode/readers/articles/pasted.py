"""A table that was copied as text. From a PDF viewer, one space parts both its words and its cells.

The rows then show which columns hold numbers, and each row is fitted to that pattern.
"""

from __future__ import annotations

import re
from collections import Counter
from itertools import groupby, pairwise

from catalode.errors import CatalodeError
from catalode.readers.articles.article import Article, Cell, PrintedTable
from catalode.readers.articles.labels import FOOTNOTE, is_value, opens_caption, split_caption
from catalode.readers.raw_file import RawFile
from catalode.schema.units.parse import parse_unit
from catalode.util import limits

_WORD = re.compile(r"(?:[(\[][^()\[\]]{0,80}(?:\([^()]{0,40}\)[^()\[\]]{0,40})?[)\]]|\S)+")
_JOINS = ("±", "×", "+/-", "+/−")
_JOINS_NEXT = (*_JOINS, "<", ">", "≤", "≥", "~", "∼", "≈")
_WIDE_GAP = re.compile(r"\t| {2,}")
_NO_TRACE = "has too few or too many cells, and an empty cell leaves no trace among spaces"
_MOST_WORDS = 200
_NUMBER, _TEXT = "0", "a"


def read_pasted(source: RawFile) -> Article:
    text = re.sub(r"[^\S\t\r\n]", " ", source.text())
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    starts = [at for at, line in enumerate(lines) if at == 0 or opens_caption(line.strip())]
    tables = []
    for start, end in pairwise([*starts, len(lines)]):
        label, caption, rest = _caption(lines[start:end])
        parted = sum(bool(_WIDE_GAP.search(line.strip(" "))) for line in rest) * 2 > len(rest)
        cells, used = (_parted if parted else _fitted)(source.name, rest)
        if cells:
            tables.append(
                PrintedTable(label, caption, cells, None if parted else 1, _notes(rest[used:]))
            )
    return Article(source.name, tables)


def _caption(lines: list[str]) -> tuple[str | None, str, list[str]]:
    """The label, the caption, which may be wrapped, and the other lines."""
    if not opens_caption(lines[0].strip()):
        return None, "", lines
    label, caption = split_caption(" ".join(lines[0].split()))
    end = 1
    for line, following in pairwise(lines[1:]):
        goes_on = not caption or (re.match(r"[a-z]{2,}\b", line) and not caption.endswith("."))
        if not goes_on or _WIDE_GAP.search(line.strip()) or any(map(_is_number, _words(following))):
            break
        caption, end = f"{caption} {line.strip()}".strip(), end + 1
    return label, caption, lines[end:]


def _parted(name: str, lines: list[str]) -> tuple[list[Cell], int]:
    """The cells of lines with tabs or wide gaps, and how many of the lines are rows."""
    rows = [line.split("\t") if "\t" in line else _WIDE_GAP.split(line.strip()) for line in lines]
    end = max(at for at, row in enumerate(rows, 1) if len(row) > 1)
    limits.check(name, "columns", max(map(len, rows)), limits.COLUMNS)
    width = Counter(map(len, rows[:end])).most_common(1)[0][0]
    cells = []
    for down, row in enumerate(rows[:end]):
        if down and "\t" not in lines[down] and len(row) not in (1, width):
            cells.append(Cell(" ".join(row), down, 0, doubt=_NO_TRACE, unusable=True))
        else:
            cells += [Cell(text.strip(), down, at) for at, text in enumerate(row) if text.strip()]
    return cells, end


def _fitted(name: str, lines: list[str]) -> tuple[list[Cell], int]:
    """The same for single spaces. A unit is a cell only if the header has a label for it."""
    longest = max((line.count(" ") for line in lines), default=0)
    limits.check(name, "words in a line", longest, _MOST_WORDS, "Paste the table alone.")
    for with_units in (False, True):
        rows = [_words(line, with_units and at > 0) for at, line in enumerate(lines)]
        counts = Counter(_pattern(row) for row in rows[1:] if len(row) > 1 and _numbers(row))
        if not counts:
            return [], 0
        pattern = max((count, len(each), each) for each, count in counts.items())[-1]
        first = next(
            at for at, row in enumerate(rows) if at and _numbers(row) * 2 > pattern.count(_NUMBER)
        )
        header = [word for row in rows[:first] for word in row]
        if len(pattern) <= len(_starts(header)) + 1:
            break
    end = max(at for at, row in enumerate(rows, 1) if _pattern(row) == pattern)
    while end < len(rows) and _numbers(rows[end]) and not _is_note(lines[end]):
        end += 1
    pattern = _widened(pattern, rows[first:end], len(_starts(header)) + 1)
    if len(header) < len(pattern):
        raise CatalodeError(
            f"{name}: the rows have {len(pattern)} cells, and the header has fewer words. Put tabs "
            "between the cells, or give the PDF itself."
        )
    records = (_record(row, pattern, down) for down, row in enumerate(rows[first:end], 1))
    return _header(header, len(pattern)) + [cell for record in records for cell in record], end


def _words(line: str, with_units: bool = False) -> list[str]:
    """Brackets stay whole and with what they follow, and so do `1.2 ± 0.1` and `< 5`."""
    words: list[str] = []
    for word in _WORD.findall(line):
        last = words[-1] if words else ""
        bound = word.startswith((*_JOINS, "(")) or word == "%" or last.endswith(_JOINS_NEXT)
        if last and (
            bound or (with_units and is_value(last) and not is_value(word) and parse_unit(word))
        ):
            words[-1] += f" {word}"
        else:
            words.append(word)
    return words


def _is_number(word: str) -> bool:
    number, _, unit = word.rpartition(" ")
    return is_value(word) or (is_value(number) and parse_unit(unit) is not None)


def _numbers(row: list[str]) -> int:
    return sum(map(_is_number, row))


def _runs(row: list[str]) -> list[tuple[bool, int]]:
    return [(numeric, len(list(run))) for numeric, run in groupby(row, _is_number)]


def _pattern(row: list[str]) -> str:
    """A sign for each number, and one for each run of other words."""
    return "".join(_NUMBER * length if numeric else _TEXT for numeric, length in _runs(row))


def _is_note(line: str) -> bool:
    return bool(FOOTNOTE.match(line.strip()) or re.search(r"(?: [a-z]{2,}){3}|[a-z]{3}[.:]$", line))


def _widened(pattern: str, body: list[list[str]], labels: int) -> str:
    """Words side by side are columns of their own, if the header has labels for them and no row
    has fewer."""
    usual = (_runs(row) for row in body if _pattern(row) == pattern)
    lengths = ([length for numeric, length in runs if not numeric] for runs in usual)
    fewest = map(min, zip(*lengths, strict=True))
    spare, widened = max(labels - len(pattern), 0), ""
    for kind in pattern:
        more = min(next(fewest) - 1, spare) if kind == _TEXT else 0
        widened, spare = widened + kind * (1 + more), spare - more
    return widened


def _starts(header: list[str]) -> list[int]:
    """The words with which a label may start."""
    return [at for at in range(1, len(header)) if _start_rank(header[at - 1], header[at]) > 0]


def _start_rank(before: str, word: str) -> int:
    """Highest after a unit, which ends a label, and lowest before one."""
    is_unit = word.startswith("/") or (word.startswith("[") and parse_unit(word.strip("[]")))
    if is_unit or before.endswith(("/", ",")):
        return -1
    if re.search(r"[)\]%][a-z*]?$", before):
        return 3
    if re.match(r"[a-z]{2,}\b", word) or before in ("of", "at", "in", "per", "to"):
        return 0
    return 1 if re.fullmatch(r"[A-Z][A-Z\d]+", before) else 2


def _header(words: list[str], width: int) -> list[Cell]:
    ranked = sorted(range(1, len(words)), key=lambda at: -_start_rank(words[at - 1], words[at]))
    cuts = sorted(ranked[: width - 1])
    sure = cuts == _starts(words) or len(words) == width
    doubt = None if sure else "is a guess at where one header ends and the next starts"
    spans = enumerate(pairwise([0, *cuts, len(words)]))
    return [Cell(" ".join(words[start:end]), 0, at, doubt=doubt) for at, (start, end) in spans]


def _record(words: list[str], pattern: str, row: int) -> list[Cell]:
    """A number may be part of a name, but fills a number's cell alone."""
    ways: dict[int, list[list[int]]] = {0: [[0]]}
    for kind in pattern:
        reached: dict[int, list[list[int]]] = {}
        for start, paths in ways.items():
            alone = start < len(words) and _is_number(words[start])
            for end in range(start + 1, (len(words) if kind == _TEXT else start + alone) + 1):
                reached[end] = [*reached.get(end, []), *([*path, end] for path in paths)][:2]
        ways = reached
    if not (found := ways.get(len(words))):
        if _numbers(words):
            return [Cell(" ".join(words), row, 0, doubt=_NO_TRACE, unusable=True)]
        return [Cell(" ".join(words), row, 0, columns=len(pattern))]
    doubt = "may share its words otherwise with the cell beside it"
    spans = enumerate(zip(pairwise(found[0]), pairwise(found[-1]), strict=True))
    return [
        Cell(" ".join(words[slice(*span)]), row, at, doubt=None if span == other else doubt)
        for at, (span, other) in spans
    ]


def _notes(lines: list[str]) -> list[str]:
    notes: list[str] = []
    for line in map(str.strip, lines):
        if notes and not FOOTNOTE.match(line):
            notes[-1] += f" {line}"
        else:
            notes.append(line)
    return notes
