"""A table's header: which lines it has, and which columns each of its labels spans."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

from catalode.readers.articles.pdf.finding.region import Region
from catalode.readers.articles.pdf.grid.blocks import Block
from catalode.readers.articles.pdf.grid.columns import Columns, Piece
from catalode.readers.articles.pdf.page.rules import Rule
from catalode.readers.articles.pdf.page.sheet import Line, Phrase

_MOST_LINES = 12
_GOES_ON = re.compile(r"[a-z(\[/%]")


def header_lines(region: Region) -> int:
    """Those above the first rule across the table, or else those above the first numbers."""
    lines, ends = region.lines, _ruled_off(region)
    record = next((at for at, line in enumerate(lines) if at and _is_record(line)), None)
    if ends and ends[0] <= _MOST_LINES and sum(map(_is_record, lines[: ends[0]])) < 3:
        end = ends[0]
        for later in ends[1:3]:  # A full rule may also stand under the spanning labels.
            wider = _most_phrases(lines[end:later]) > _most_phrases(lines[:end])
            if wider and record is not None and later <= record and later - end < 5:
                end = later
        return end
    end = record if record is not None and record <= _MOST_LINES // 2 else 1
    while (
        end > 1
        and _most_phrases([lines[end - 1]]) == 1
        and lines[end - 1].x0 < region.left + lines[end].size * 2
        and lines[end].x0 < lines[end - 1].x1
        and lines[end - 1].base - lines[end - 2].base > 1.25 * lines[end].size
    ):
        end -= 1  # the first section's heading
    return end


def is_header_alone(region: Region) -> bool:
    """Whether it has a few lines, with no numbers and no rule across the table among them."""
    lines = region.lines
    return len(lines) <= _MOST_LINES // 3 and not (
        _ruled_off(region) or any(map(_is_record, lines))
    )


def _ruled_off(region: Region) -> list[int]:
    """For each rule across the table, how many lines stand above it."""
    lengths: Counter[int] = Counter()
    for rule in region.rules:
        lengths[sum(line.middle < rule.at for line in region.lines)] += round(rule.end - rule.start)
    width = region.right - region.left
    return sorted(at for at, length in lengths.items() if length > 0.93 * width)


def underline(phrase: Phrase, region: Region, count: int) -> Rule | None:
    """The rule under a label with others below it. One that is shared is cut to the label."""
    header = region.lines[:count]
    for rule in region.rules:
        if phrase.base < rule.at < header[-1].middle and rule.start < phrase.middle < rule.end:
            walls = [at for at, top, bottom in region.sheet.uprights if top < phrase.base < bottom]
            start = max([rule.start, *(at for at in walls if at < phrase.x0)])
            end = min([rule.end, *(at for at in walls if at > phrase.x1)])
            shared = any(
                start < other.middle < end and other.overlap(phrase.x0, phrase.x1) < 0
                for line in header
                if phrase.base - 0.5 * phrase.size < line.base < rule.at
                for other in line.phrases
            )
            if shared or end - start > 0.97 * (region.right - region.left):
                return Rule(rule.at, phrase.x0, phrase.x1)
            return Rule(rule.at, start, end)
    return None


def header_blocks(region: Region, count: int, columns: Columns) -> list[Block]:
    """The header's cells. A wrapped label is one, and spanning labels have rows of their own."""
    by_line = [
        columns.pieces(line, spanning=True, lowest=at == count)
        for at, line in enumerate(region.lines[:count], 1)
    ]
    by_line[:-1] = [[_bridging(piece, line, columns) for piece in line] for line in by_line[:-1]]
    blocks: list[Block] = []
    floors: dict[Block, float] = {}
    settled: set[Block] = set()
    for at, pieces in enumerate(by_line):
        under = [piece for line in by_line[at + 1 :] for piece in line]
        grouped = _over_groups(pieces, under)
        pieces = [grouped.get(piece, piece) for piece in pieces]
        spanning = [
            *grouped.values(),
            *(pieces if _heads_repeats(pieces, under) else [] if at else _flanked(pieces, under)),
        ]
        for piece in pieces:
            rule = underline(piece.phrase, region, count)
            first, last = columns.place(rule.start, rule.end) if rule else (piece.first, piece.last)
            wide = replace(piece, first=min(first, piece.first), last=max(last, piece.last))
            block = next((block for block in reversed(blocks) if _share(block, wide)), None)
            if (
                block
                and floors.get(block, wide.phrase.base) >= wide.phrase.base
                and _continues(block, wide, pieces)
            ):
                block.pieces.append(wide)
            else:
                blocks.append(block := Block([wide]))
            if rule or piece in spanning:
                floors[block] = rule.at if rule else piece.phrase.base
            if piece in grouped.values() or (
                rule and (rule.start, rule.end) != (piece.phrase.x0, piece.phrase.x1)
            ):
                settled.add(block)
    for block in sorted(set(blocks) - settled, key=lambda block: (-block.base, block.first)):
        _widen(block, blocks, columns)
    for block in blocks:
        over = [other for other in blocks if other.base < block.base and _share(other, block)]
        block.row = max((other.row + 1 for other in over), default=0)
    return blocks


def _bridging(piece: Piece, line: list[Piece], columns: Columns) -> Piece:
    """A label whose middle is over the gap between two free columns spans both, unless it is flush
    with its own, and only longer than the cells."""
    start, end = columns.extents[piece.first]
    if min(abs(piece.phrase.x0 - start), abs(piece.phrase.x1 - end)) < 0.5:
        return piece
    for at, (left, right) in enumerate(pairwise(columns.extents)):
        wide = replace(piece, first=min(at, piece.first), last=max(at + 1, piece.last))
        if (
            left[1] < piece.phrase.middle < right[0]
            and sum(_share(wide, other) for other in line) == 1
        ):
            return wide
    return piece


def _most_phrases(lines: list[Line]) -> int:
    return max(len(line.phrases) for line in lines)


def _is_record(line: Line) -> bool:
    values = sum(phrase.is_value for phrase in line.phrases)
    return len(line.phrases) > 1 and values * 2 >= len(line.phrases) - 1 and values > 0


def _share(one: Block | Piece, other: Block | Piece) -> bool:
    """Whether they have a column in common."""
    return one.first <= other.last and other.first <= one.last


def _over_groups(pieces: list[Piece], under: list[Piece]) -> dict[Piece, Piece]:
    """Where the same labels repeat in groups, with one piece over each, that piece made as wide."""
    counts = Counter(piece.phrase.text for piece in under)
    repeated = sorted(
        (piece for piece in under if counts[piece.phrase.text] > 1), key=lambda piece: piece.first
    )
    texts = [piece.phrase.text for piece in repeated]
    size = len(set(texts))
    if size < 2 or texts != texts[:size] * (len(texts) // size):
        return {}
    widened = {}
    for at in range(0, len(repeated), size):
        group = replace(repeated[at], last=repeated[at + size - 1].last)
        over = [piece for piece in pieces if _share(piece, group)]
        if len(over) != 1 or over[0] in widened or group.last - group.first != size - 1:
            return {}
        widened[over[0]] = replace(
            over[0], first=min(group.first, over[0].first), last=max(group.last, over[0].last)
        )
    return widened


def _heads_repeats(pieces: list[Piece], labels: list[Piece]) -> bool:
    """Whether a few labels stand over more, which repeat in as many groups."""
    counts = Counter(piece.phrase.text for piece in labels)
    repeated = [
        piece
        for piece in labels
        if counts[piece.phrase.text] > 1 and piece.phrase.text[0] not in "([/"
    ]
    bare = [piece for piece in repeated if not any(_share(piece, upper) for upper in pieces)]
    texts = [piece.phrase.text for piece in pieces]
    return len(set(texts)) == len(texts) > 1 and len(bare) * 2 >= len(repeated) > 3


def _flanked(pieces: list[Piece], under: list[Piece]) -> list[Piece]:
    """The labels of the first line that span with no rule to show it: each stands over one of
    three labels that are level, and does not run on into it."""
    stacks: dict[int, list[Phrase]] = defaultdict(list)
    for piece in under:
        stacks[piece.first].append(piece.phrase)
    shapes = {column: [round(phrase.base) for phrase in stack] for column, stack in stacks.items()}
    taken = {column for piece in pieces for column in range(piece.first, piece.last + 1)}
    over = [piece for piece in pieces if piece.first > 0 and piece.first in stacks]
    found = [
        piece
        for piece in over
        if all(
            at not in taken | {0} and shapes.get(at) == shapes[piece.first]
            for at in (piece.first - 1, piece.last + 1)
        )
        and not _GOES_ON.match(stacks[piece.first][0].text)
    ]
    # Where all labels end on the last line, one that starts higher may only be longer.
    flush = len({shape[-1] for shape in shapes.values()}) == 1 and taken <= shapes.keys()
    return [] if flush and len(found) < len(over) else found


def _continues(block: Block, piece: Piece, line: list[Piece]) -> bool:
    """Whether a piece is the next line of the label above it."""
    alone = sum(_share(block, other) for other in line) == 1
    left, _, right, _ = block.box
    phrase = piece.phrase
    offset = min(
        abs(phrase.x0 - left), abs(phrase.x1 - right), abs(phrase.middle - (left + right) / 2)
    )
    near = phrase.base - block.pieces[-1].phrase.base < 1.9 * phrase.size
    return alone and ((near and offset < 1.5 * phrase.size) or bool(_GOES_ON.match(phrase.text)))


def _widen(block: Block, blocks: list[Block], columns: Columns) -> None:
    """A label over others spans the free columns in whose middle it stands, or else those to
    its right."""
    left, top, right, bottom = block.box
    leaves = [other for other in blocks if other.box[1] > bottom - 0.3 * block.size]
    if not any(_share(block, leaf) for leaf in leaves):
        return
    beside = [
        other
        for other in blocks
        if other is not block and other.box[1] < bottom and top < other.box[3]
    ]
    free = {at for leaf in leaves for at in range(leaf.first, leaf.last + 1)}
    free -= {at for other in beside for at in range(other.first, other.last + 1)}
    low, high = block.first, block.last
    while low - 1 in free:
        low -= 1
    while high + 1 in free:
        high += 1
    centred = [
        (first, last)
        for first in range(low, block.first + 1)
        for last in range(max(block.last, first + 1), high + 1)
        if abs(columns.extents[first][0] + columns.extents[last][1] - left - right) < 3 * block.size
    ]
    if centred and abs(left - columns.extents[block.first][0]) > 1:
        peers = 1 + sum(any(_share(other, leaf) for leaf in leaves) for other in beside)
        share = len({leaf.first for leaf in leaves}) / peers
        texts = [leaf.pieces[0].phrase.text for leaf in leaves]
        wanted = share if len(set(texts)) < len(texts) else len(columns)
        block.span = min(
            centred,
            key=lambda span: (
                not span[0] and not peers > 1,
                abs(span[1] - span[0] + 1 - wanted),
                -span[0],
            ),
        )
    else:
        block.span = block.first, high
