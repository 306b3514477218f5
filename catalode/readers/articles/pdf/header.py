"""A table's header: which lines it has, and which columns each of its labels spans."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from catalode.readers.articles.pdf.blocks import Block
from catalode.readers.articles.pdf.columns import Columns, Piece
from catalode.readers.articles.pdf.region import Region
from catalode.readers.articles.pdf.rules import Rule
from catalode.readers.articles.pdf.sheet import Line, Phrase

_MOST_LINES = 12


def header_lines(region: Region) -> int:
    """Those above the first rule across the table, or else those above the first numbers."""
    lines, width = region.lines, region.right - region.left
    covered: Counter[int] = Counter()
    for rule in region.rules:
        covered[sum(line.base - 0.3 * line.size < rule.at for line in lines)] += round(
            rule.end - rule.start
        )
    ends = sorted(count for count, length in covered.items() if length > 0.93 * width)
    first_record = next((at for at, line in enumerate(lines) if at and _is_record(line)), None)
    if ends and ends[0] <= _MOST_LINES and sum(map(_is_record, lines[: ends[0]])) < 3:
        end = ends[0]
        for later in ends[1:3]:  # A full rule may also stand under the spanning labels.
            band = lines[end:later]
            wider = max(len(line.phrases) for line in band) > max(
                len(line.phrases) for line in lines[:end]
            )
            if wider and first_record is not None and later <= first_record and len(band) < 5:
                end = later
        return end
    end = first_record if first_record is not None and first_record <= _MOST_LINES // 2 else 1
    while (
        end > 1
        and len(lines[end - 1].phrases) == 1
        and lines[end - 1].x0 < lines[end].phrases[0].x1
    ):
        end -= 1  # the first section's heading
    return end


def underline(phrase: Phrase, region: Region, count: int) -> Rule | None:
    """The rule under a label that has further labels below, unless others share that rule."""
    header = region.lines[:count]
    for rule in region.rules:
        if (
            phrase.base < rule.at < header[-1].base - 0.3 * phrase.size
            and rule.start < phrase.middle < rule.end
        ):
            over = [
                p
                for line in header
                for p in line.phrases
                if phrase.base - 0.5 * phrase.size < p.base < rule.at
                and rule.start < p.middle < rule.end
            ]
            return (
                rule
                if all(p.overlap(phrase.x0, phrase.x1) > 0 for p in over)
                else Rule(rule.at, phrase.x0, phrase.x1)
            )
    return None


def header_blocks(region: Region, count: int, columns: Columns) -> list[Block]:
    """The header's cells. A wrapped label is one cell, and spanning labels have rows of their own."""
    blocks: list[Block] = []
    lines = region.lines[:count]
    by_line = [columns.pieces(line, spanning=True) for line in lines]
    floors: dict[int, float] = {}
    for at, pieces in enumerate(by_line):
        heads = at + 1 < count and _heads_repeats(pieces, by_line[at + 1 :])
        for piece in pieces:
            rule = underline(piece.phrase, region, count)
            if rule and rule.end - rule.start < 0.97 * (region.right - region.left):
                first, last = columns.place(rule.start, rule.end)
                piece = replace(piece, first=min(first, piece.first), last=max(last, piece.last))
            over = next(
                (b for b in reversed(blocks) if b.first <= piece.last and piece.first <= b.last),
                None,
            )
            if over and _continues(over, piece, floors.get(id(over)), pieces):
                over.pieces.append(piece)
                block = over
            else:
                blocks.append(block := Block([piece]))
            if rule or heads:
                floors[id(block)] = rule.at if rule else piece.phrase.base
    _stack(blocks, columns)
    return blocks


def _is_record(line: Line) -> bool:
    values = sum(phrase.is_value for phrase in line.phrases)
    return len(line.phrases) > 1 and values * 2 >= len(line.phrases) - 1 and values > 0


def _heads_repeats(pieces: list[Piece], under: list[list[Piece]]) -> bool:
    """Whether the next line repeats its labels, under fewer of them in this one."""
    texts = [piece.phrase.text for piece in under[0]]
    repeated = [text for text in texts if texts.count(text) > 1 and not text.startswith(("(", "["))]
    covered = {column for piece in pieces for column in range(piece.first, piece.last + 1)}
    bare = [
        piece for piece in under[0] if piece.first not in covered and piece.phrase.text in repeated
    ]
    return len(pieces) < len(texts) and len(bare) * 2 >= len(repeated) > 0


def _continues(block: Block, piece: Piece, floor: float | None, line: list[Piece]) -> bool:
    """Whether a piece is the next line of the label above it."""
    if floor is not None and floor < piece.phrase.base:
        return False
    return sum(block.first <= other.last and other.first <= block.last for other in line) == 1 and (
        block.first == block.last
        or piece.first < piece.last
        or piece.phrase.overlap(block.box[0], block.box[2]) > 0
    )


def _stack(blocks: list[Block], columns: Columns) -> None:
    """Give each label its row, and widen those above others to the columns that they stand over."""

    def is_over(upper: Block, lower: Block) -> bool:
        return upper.base < lower.base and upper.first <= lower.last and lower.first <= upper.last

    for block in sorted(blocks, key=lambda block: -block.base):
        leaves = [
            other
            for other in blocks
            if other.base > block.pieces[-1].phrase.base + 0.5 * block.size
        ]
        is_bare = not any(is_over(block, other) for other in leaves)
        if not is_bare or block.pieces[0].phrase.overlap(*columns.extents[block.first]) < 0:
            beside = [
                other
                for other in blocks
                if other is not block
                and other.box[1] < block.box[3]
                and block.box[1] < other.box[3]
            ]
            _widen(block, columns, beside, leaves)
    for block in blocks:
        block.row = max((other.row + 1 for other in blocks if is_over(other, block)), default=0)
    for block in blocks:
        if not any(is_over(block, other) for other in blocks):
            level = [
                other.row
                for other in blocks
                if other.row > block.row and other.base < block.base + 0.3 * block.size
            ]
            is_alone = block.row == 0 and block.first > 0
            block.row = max(level, default=block.row) if is_alone or block.row == 0 else block.row


def _widen(block: Block, columns: Columns, beside: list[Block], leaves: list[Block]) -> None:
    """To the free columns on whose middle it stands, or else to the right of where it starts."""
    free = {c for leaf in leaves for c in range(leaf.first, leaf.last + 1)}
    free -= {c for other in beside for c in range(other.first, other.last + 1)}
    if any(
        piece.last - piece.first
        > columns.place(piece.phrase.x0, piece.phrase.x1)[1]
        - columns.place(piece.phrase.x0, piece.phrase.x1)[0]
        for piece in block.pieces
    ):
        return  # A rule has settled it.
    low, high = block.first, block.last
    while low - 1 in free and low > 1:
        low -= 1
    while high + 1 in free:
        high += 1
    left, _, right, _ = block.box
    spans = [
        (first, last)
        for first in range(low, block.first + 1)
        for last in range(block.last, high + 1)
    ]
    offset = {
        span: abs(columns.extents[span[0]][0] + columns.extents[span[1]][1] - left - right) / 2
        for span in spans
    }
    centred = [span for span in spans if offset[span] < 1.2 * block.size and span[0] < span[1]]
    if abs(left - columns.extents[block.first][0]) < 1 or not centred:
        block.span = block.first, high
    else:
        peers = 1 + sum(
            any(other.first <= leaf.first <= other.last for leaf in leaves) for other in beside
        )
        share = len(leaves) / peers
        block.span = min(centred, key=lambda span: abs(span[1] - span[0] + 1 - share))
