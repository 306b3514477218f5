"""A table copied out of a PDF viewer, where the same single space parts both words and cells.

The rows show which columns hold numbers, and each row is then fitted to that pattern.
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

_WORD = re.compile(r"(?:[^\s(\[]|[(\[][^()\[\]]*(?:\([^()]*\)[^()\[\]]*)?[)\]]|[(\[])+")
_JOINS = ("±", "×", "+/-", "+/−")
_JOINS_NEXT = (*_JOINS, "<", ">", "≤", "≥", "~", "∼", "≈")
_WIDE_GAP = re.compile(r"\t| {2,}")
_MOST_WORDS = 200


def read_pasted(source: RawFile) -> Article:
    lines = [line.rstrip() for line in source.text().splitlines() if line.strip()]
    starts = [at for at, line in enumerate(lines) if at == 0 or opens_caption(line.strip())]
    parts = (lines[start:end] for start, end in pairwise([*starts, len(lines)]))
    return Article(source.name, [table for part in parts if (table := _table(source.name, part))])


def _table(name: str, lines: list[str]) -> PrintedTable | None:
    label, caption = None, ""
    if opens_caption(lines[0].strip()):
        label, caption = split_caption(" ".join(lines.pop(0).split()))
        while (
            lines
            and not _WIDE_GAP.search(lines[0].strip())
            and (
                not caption
                or (
                    re.match(r"[a-z]{2,}\b", lines[0])
                    and not caption.endswith(".")
                    and len(lines) > 1
                    and not _is_record(_words(lines[1]))
                )
            )
        ):
            caption = f"{caption} {lines.pop(0)}".strip()
    if sum(bool(_WIDE_GAP.search(line.strip(" "))) for line in lines) * 2 > len(lines):
        rows = [
            line.split("\t") if "\t" in line else _WIDE_GAP.split(line.strip()) for line in lines
        ]
        end = max(at for at, row in enumerate(rows, 1) if len(row) > 1)
        limits.check(name, "columns", max(map(len, rows)), limits.COLUMNS)
        cells = [
            Cell(text.strip(), down, across)
            for down, row in enumerate(rows[:end])
            for across, text in enumerate(row)
            if text.strip()
        ]
        return PrintedTable(label, caption, cells, None, _notes(lines[end:]))
    rows = [_words(line) for line in lines]
    limits.check(
        name,
        "words in a line",
        max(map(len, rows), default=0),
        _MOST_WORDS,
        "Paste the table alone.",
    )
    patterns = Counter(_pattern(row) for row in rows[1:] if _is_record(row))
    if not patterns:
        return None
    pattern = max(patterns, key=lambda each: (patterns[each], len(each)))
    fitting = [
        at
        for at, row in enumerate(rows)
        if at
        and (
            _pattern(row) == pattern
            or (sum(map(is_value, row)) * 2 > pattern.count("0") and not _is_note(lines[at], row))
        )
    ]
    header = [word for row in rows[: fitting[0]] for word in row]
    body = rows[fitting[0] : fitting[-1] + 1]
    pattern = _widened(pattern, body, len(_starts(header)) + 1)
    if len(header) < len(pattern):
        raise CatalodeError(
            f"{name}: the rows have {len(pattern)} cells, and the header has fewer words. Put tabs between the cells, or give the PDF itself."
        )
    cells = _header(header, len(pattern))
    for down, row in enumerate(body, 1):
        cells += _record(row, pattern, down)
    return PrintedTable(label, caption, cells, 1, _notes(lines[fitting[-1] + 1 :]))


def _words(line: str) -> list[str]:
    """Brackets stay whole and with what they follow, and so do `1.2 ± 0.1` and `< 5`."""
    words: list[str] = []
    for word in _WORD.findall(line):
        if words and (
            word.startswith((*_JOINS, "(")) or word == "%" or words[-1].endswith(_JOINS_NEXT)
        ):
            words[-1] += f" {word}"
        else:
            words.append(word)
    return words


def _pattern(row: list[str]) -> str:
    """`0` for each number, and `a` for each run of other words."""
    return "".join(
        "0" * len(list(run)) if numeric else "a" for numeric, run in groupby(row, is_value)
    )


def _is_record(row: list[str]) -> bool:
    return len(row) > 1 and any(map(is_value, row))


def _is_note(line: str, row: list[str]) -> bool:
    return bool(FOOTNOTE.match(line.strip())) and sum(map(is_value, row)) * 2 < len(row)


def _widened(pattern: str, body: list[list[str]], labels: int) -> str:
    """Words side by side are columns of their own if the header has labels for them, and if no
    row has fewer."""
    runs = [
        [len(list(run)) for numeric, run in groupby(row, is_value) if not numeric]
        for row in body
        if _pattern(row) == pattern
    ]
    fewest = iter(map(min, zip(*runs, strict=True)))
    spare, widened = labels - len(pattern), ""
    for kind in pattern:
        more = min(next(fewest) - 1, max(spare, 0)) if kind == "a" else 0
        widened, spare = widened + kind * (1 + more), spare - more
    return widened


def _starts(header: list[str]) -> list[int]:
    """The words with which a label may start."""
    return [at for at in range(1, len(header)) if _start_rank(header, at) > 0]


def _start_rank(header: list[str], at: int) -> int:
    before, word = header[at - 1], header[at]
    if (
        (word.startswith(("[", "/")) and parse_unit(word.strip("[]/")))
        or before.endswith(("/", ","))
        or word == "/"
    ):
        return -1
    if re.search(r"[)\]%][a-z*]?$", before):
        return 3
    if re.match(r"[a-z]{2,}\b", word) or before in ("of", "at", "in", "per", "to"):
        return 0
    return 1 if re.fullmatch(r"[A-Z][A-Z\d]+", before) else 2


def _header(words: list[str], width: int) -> list[Cell]:
    ranked = sorted(range(1, len(words)), key=lambda at: -_start_rank(words, at))
    cuts = sorted(ranked[: width - 1])
    sure = cuts == _starts(words) or len(words) == width
    doubt = None if sure else "is a guess at where one header ends and the next starts"
    spans = pairwise([0, *cuts, len(words)])
    return [
        Cell(" ".join(words[start:end]), 0, at, doubt=doubt)
        for at, (start, end) in enumerate(spans)
    ]


def _record(words: list[str], pattern: str, row: int) -> list[Cell]:
    """The only way to fit the pattern. A number may be part of a name, but fills a cell alone."""
    ways: dict[int, list[list[int]]] = {0: [[0]]}
    for kind in pattern:
        reached: dict[int, list[list[int]]] = {}
        for start, paths in ways.items():
            ends = range(start + 1, len(words) + 1)
            for end in (
                ends
                if kind == "a"
                else [
                    end
                    for end in ends[:1]
                    if is_value(words[start]) or not start or words[start] in ("trace", "tr")
                ]
            ):
                reached[end] = [*reached.get(end, []), *([*path, end] for path in paths)][:2]
        ways = reached
    found = ways.get(len(words), [])
    if not found:
        if not any(map(is_value, words)):
            return [Cell(" ".join(words), row, 0, columns=len(pattern))]
        doubt = f"cannot be parted into {len(pattern)} cells, since an empty cell leaves no trace in pasted text"
        return [Cell(" ".join(words), row, 0, doubt=doubt, unusable=True)]
    first, other = (list(pairwise(path)) for path in (found[0], found[-1]))
    return [
        Cell(
            " ".join(words[start:end]),
            row,
            at,
            doubt=None
            if (start, end) == other[at]
            else "may share its words otherwise with the next cell",
        )
        for at, (start, end) in enumerate(first)
    ]


def _notes(lines: list[str]) -> list[str]:
    notes: list[str] = []
    for line in map(str.strip, lines):
        if notes and not FOOTNOTE.match(line):
            notes[-1] += f" {line}"
        else:
            notes.append(line)
    return notes
