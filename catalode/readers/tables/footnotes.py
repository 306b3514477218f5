"""Take footnote marks off a table's cells and headers, and keep each one as a note."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from catalode.readers.notation.marks import CITED, DIGITS, LETTERS, PRINTED, SYMBOLS, marks_in
from catalode.readers.notation.missing import shown
from catalode.readers.table import REMARKS, Column, Table, written_unit
from catalode.schema.mapping import header_key
from catalode.schema.units.parse import parse_unit, plain

_CAUSE, _DOUBT = "footnote mark", "exponent or footnote mark"
_LONGEST = 200
# Few tables have marks, so no pattern is compiled before it is needed.
_TYPED = r"[a-z](?:, ?[a-z])*\)?"
_NUMBER = r"[<>≤≥~≈]? ?[-+−–]?[.,]?\d(?:[\d.,±×xeE+−–() -]*[\d)])? ?%?"
_MARKED_NUMBER = rf"({_NUMBER}|[-–—]|n\.[ad]\.) ?({CITED}(?:,? ?{PRINTED})?)"
_CITED_NAME = rf"([A-Z(].*?)(?:(?<=\d)(?<!10)| ?(?=[\[⁽]))({CITED})"
_MARKED = rf"(.+?) ?({PRINTED})"
_LETTERED = rf"({_NUMBER}[⁻{DIGITS}]*) ?({_TYPED})"
_QUANTITY = rf"{_NUMBER}[⁻{DIGITS}]* ?(.*)"
_SPECIES = r"\d ?[CHNOS][A-Z\d]*"
_ENDING = rf"[{DIGITS}{LETTERS}{SYMBOLS}][)\]⁾]?$|[\[,] ?[a-z]\]$"
_SIGN = r"[^ -~°µΔ]|\*|\[[a-z][],]|[])][A-Za-z]"
_IN_HEADER = (
    rf" ?(?:(?P<printed>{PRINTED})|(?P<cited>{CITED})|{_TYPED}|(?<=[])）])[A-Z])(?=$| ?[(（\[/,])"
)
_TEN = r"(?<![\d.,])10$|[eE]$"
_NO_MARK = r"(?:\d(?:ˢᵗ|ⁿᵈ|ʳᵈ|ᵗʰ)|\dᵒ)$"


def lift_marks(
    table: Table, footnotes: dict[str, str], known: Collection[str] = (), in_cells: bool = True
) -> Table:
    """A plain letter is a mark only if it has a footnote. A `known` header keeps its spelling."""
    ending = _ENDING + (rf"|[\d%){DIGITS}] ?{_TYPED}$" if footnotes else "")
    frame, notes = table.frame, []
    suspect = frame.select(pl.col(pl.String).str.contains(ending).any() if in_cells else [])
    for column in table.columns:
        if column.header in suspect.columns and suspect[column.header].item():
            cells, found = _lift_from_cells(frame[column.header], ending, footnotes)
            frame = frame.with_columns(cells)
            placed = pl.DataFrame({"source_row": table.rows, "text": table.frame[column.header]})
            notes.append(placed.join(found, "text").with_columns(position=column.position))
    columns, on_headers = _lift_from_headers(table.columns, footnotes, known)
    if columns != table.columns:
        frame = frame.rename(dict(zip(frame.columns, (c.header for c in columns), strict=True)))
    parts = (each.select(REMARKS.names()).cast(REMARKS) for each in (table.remarks, *notes))
    return replace(table, frame=frame, columns=columns, remarks=pl.concat([*parts, on_headers]))


def _lift_from_cells(
    cells: pl.Series, ending: str, footnotes: dict[str, str]
) -> tuple[pl.Series, pl.DataFrame]:
    """The cells without their marks, and a remark for each distinct `text` that had any."""
    counts = cells.filter(cells.str.contains(ending)).to_frame("text")["text"].value_counts()
    texts = {text: count for text, count in counts.iter_rows() if len(text) <= _LONGEST}
    parted = {text: parts for text in texts if (parts := _part_cell(text, footnotes))}
    lettered = {
        text: (match[1].rstrip(), marks_in(match[2]))
        for text in texts.keys() - parted.keys()
        if (match := re.fullmatch(_LETTERED, text))
        and not _is_unit(text[len(match[1].rstrip()) :])
        and set(marks_in(match[2])) <= footnotes.keys()
    }
    if lettered and not _are_names(cells, {text: bare for text, (bare, _) in lettered.items()}):
        parted |= lettered
    remarks = [
        (text, "note", _CAUSE, _message(text, marks, footnotes))
        for text, (_, marks) in parted.items()
    ]
    remarks += [
        (text, "warning", _DOUBT, f"{shown(text)} is read as {bare}. Write a power of ten with ×.")
        for text, (bare, _) in parted.items()
        if re.fullmatch(rf"\d[.,]10[{DIGITS}]+", text)
    ]
    cites = any(mark.isdigit() for _, marks in parted.values() for mark in marks)
    for text in texts.keys() - parted.keys():
        power = re.fullmatch(rf"10([{DIGITS}]+)", text)
        if power and (cites or marks_in(power[1])[0] in footnotes):
            message = f"{shown(text)} is read as a power of ten. If it is 10 with a mark, write 10."
            remarks.append((text, "warning", _DOUBT, message))
    schema = dict.fromkeys(("text", "severity", "cause", "message"), pl.String)
    bare = pl.Series([parts[0] for parts in parted.values()], dtype=pl.String)
    cells = cells.replace(pl.Series(list(parted), dtype=pl.String), bare)
    return cells, pl.DataFrame(remarks, schema, orient="row")


def _are_names(cells: pl.Series, bare: dict[str, str]) -> bool:
    """Compounds 1a and 2b have a letter on most rows, and only their letters tell 3a from 3b."""
    known = cells.drop_nulls()
    numbered = all(map(str.isdecimal, bare.values())) and known.is_unique().all()
    confused = numbered and not known.replace(bare).is_unique().all()
    return confused or 2 * known.is_in(list(bare)).sum() > len(known)


def _part_cell(text: str, footnotes: dict[str, str]) -> tuple[str, list[str]] | None:
    """What a cell says, and its marks. Raised digits are an exponent on 10, or else a mark."""
    if (match := re.fullmatch(_MARKED_NUMBER, text)) and not (
        re.search(_TEN, match[1]) and re.fullmatch(rf"[{DIGITS}]+,? ?(?:{PRINTED})?", match[2])
    ):
        return match[1].rstrip(), marks_in(match[2])
    if match := re.fullmatch(_CITED_NAME, text):  # In MoS² a subscript may have been meant.
        return match[1], marks_in(match[2])
    if not (match := re.fullmatch(_MARKED, text)) or re.search(_NO_MARK, text):
        return None
    value, marks = match[1], marks_in(match[2])
    if not value.strip(f"{SYMBOLS}{LETTERS}, "):
        return None
    quantity = re.fullmatch(_QUANTITY, value)
    if (
        quantity
        and (not quantity[1] or parse_unit(quantity[1]))
        and not re.fullmatch(_SPECIES, value)
    ):
        return value, marks
    # On a name, a star is an adsorption site (CO*), and letters may be part of it (NOˣ, Buᵗ, P[a]).
    starred = any("*" in mark for mark in marks)
    raised = len(marks) == 1 and "a" <= marks[0] <= "h" and "[" not in match[2]
    return (value, marks) if not starred and (raised or set(marks) <= footnotes.keys()) else None


def _lift_from_headers(
    columns: list[Column], footnotes: dict[str, str], known: Collection[str]
) -> tuple[list[Column], pl.DataFrame]:
    parted = [_part_header(column.header, footnotes) for column in columns]
    repeats = Counter(label for label, _ in parted)
    named = set(map(header_key, known)) if any(marks for _, marks in parted) else set()
    lifted, notes = [], []
    for column, (label, marks) in zip(columns, parted, strict=True):
        unit, unit_marks = _part_header(column.unit or "", footnotes)
        bare = replace(column, header=label, unit=unit or None)
        if marks and (repeats[label] > 1 or header_key(column.header) in named):
            bare = replace(column, unit=written_unit(bare))
        lifted.append(bare)
        if marks := marks + unit_marks:
            message = _message(column.header, marks, footnotes)
            notes.append((None, column.position, "note", _CAUSE, message))
    return lifted, pl.DataFrame(notes, REMARKS, orient="row")


def _part_header(header: str, footnotes: dict[str, str]) -> tuple[str, list[str]]:
    """A mark ends the header, or the name before its unit."""
    if len(header) > _LONGEST or not (footnotes or re.search(_SIGN, header)):
        return header, []
    for match in re.finditer(_IN_HEADER, header):
        before, marks = header[: match.start()], marks_in(match[0].lower())
        explained = set(marks) <= footnotes.keys() and not _is_unit(match[0])
        closed = before[-1:] not in "/," and before.count("(") == before.count(")")
        if closed and _is_header_mark(match, before, explained):
            label, more = _part_header(before + header[match.end() :], footnotes)
            return label, marks + more
    return header, []


def _is_header_mark(match: re.Match[str], before: str, explained: bool) -> bool:
    bracket = re.search(r"[(\[]([^()\[\]]+)[)\]]$", plain(before))
    bracketed_unit = bool(bracket and parse_unit(bracket[1]))
    after_unit = bracketed_unit or before.endswith("%")
    if match["printed"]:  # H* is adsorbed, [h] is hours, and Eᵃ and ΔHᵒ are symbols
        after_word = bool(re.search(r"[a-z]{3}$", before)) and "[" not in match[0]
        return after_unit or explained or after_word
    if match["cited"]:  # R² and cm³ are powers
        word = re.search(r"[^\W\d_]{4,}$", before)
        return after_unit or bool(word and not parse_unit(word[0]))
    if match[0].startswith(" "):
        return explained
    return bracketed_unit or (explained and after_unit)


def _is_unit(mark: str) -> bool:
    """The h of `5 h` and `t [h]` is an hour, even under a footnote h."""
    return bool(re.fullmatch(r" [a-z]| ?\[[a-z]\]", mark) and parse_unit(mark.strip(" []")))


def _message(text: str, marks: list[str], footnotes: dict[str, str]) -> str:
    told = (f'{mark}: "{footnotes[mark]}"' if mark in footnotes else mark for mark in marks)
    return f"{shown(text)} has the footnote mark {', '.join(told)}"
