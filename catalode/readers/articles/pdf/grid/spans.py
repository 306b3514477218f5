"""Cells that stand for several rows, such as one catalyst's name beside its three runs."""

from __future__ import annotations

from collections import defaultdict
from statistics import median

from catalode.readers.articles.pdf.grid.blocks import Block
from catalode.readers.articles.pdf.grid.columns import Columns
from catalode.readers.articles.pdf.grid.rows import GOES_ON
from catalode.readers.articles.pdf.page.rules import Rule

_Span = tuple[Block, int, int]
"""A cell, with its first row and its last."""


def span_rows(blocks: list[Block], columns: Columns, rules: list[Rule]) -> list[Block]:
    """The cells, with `row` and `rows` set where the rules or their place show a span."""
    by_row: dict[int, list[Block]] = defaultdict(list)
    for block in blocks:
        by_row[block.row].append(block)
    records = {row: some for row, some in by_row.items() if len(some) > 1 or some[0].first > 0}
    middles = {row: median(map(_middle, some)) for row, some in records.items()}
    by_column: dict[int, list[Block]] = defaultdict(list)
    for block in (block for some in records.values() for block in some):
        for column in range(block.first, block.last + 1):
            by_column[column].append(block)
    for column, (left, right) in enumerate(columns.extents):
        own = {block.row: block for block in by_column[column] if block.pieces}
        if len(own) == len(records):
            continue
        bands = _bands(
            middles, [rule.at for rule in rules if rule.start < (left + right) / 2 < rule.end]
        )
        for band in bands:
            inside = [own[row] for row in band if row in own]
            inside = _unwrapped(inside, records)
            if not inside or len(inside) == len(band):
                continue
            inner = {round(r.at) for r in rules if middles[band[0]] < r.at < middles[band[-1]]}
            spans = _centred(inside, band, middles, sure=column == 0 or len(bands) > 1)
            if len(inside) == 1 and (
                len(inner) >= len(band) - 1 or inside[0].box[3] > middles[band[-1]]
            ):
                spans = [(inside[0], band[0], band[-1])]
            elif column == 0 and inside[0].row == band[0] and not _between_rows(spans):
                spans = _from_top(inside, band, spans)
            for block, first, last in spans:
                block.row, block.rows = first, last - first + 1
    return [block for block in blocks if block.pieces]


def _unwrapped(blocks: list[Block], records: dict[int, list[Block]]) -> list[Block]:
    """A label that wraps beside its rows as one cell. Its further lines are left empty."""
    kept = blocks[:1]
    for block in blocks[1:]:
        first, above, below = (
            b.pieces[at].phrase for b, at in ((kept[-1], 0), (kept[-1], -1), (block, 0))
        )
        others = [other for other in records[block.row] if other is not block and other.pieces]
        if (
            others
            and all(len(other.pieces) == 1 and other.first > 0 for other in others)
            and first.text[0].isupper()
            and not (above.is_value or below.is_value)
            and below.base - above.base < 1.7 * below.size
            and (
                GOES_ON.match(below.text)
                or all(o.base - below.base > 0.15 * o.size for o in others)
            )
            and block.row - 1 in records
        ):
            kept[-1].pieces += block.pieces
            block.pieces = []
        else:
            kept.append(block)
    return kept


def _middle(block: Block) -> float:
    _, top, _, bottom = block.box
    return (top + bottom) / 2


def _bands(middles: dict[int, float], rules: list[float]) -> list[list[int]]:
    """The runs of rows with no rule and no heading between them."""
    bands: list[list[int]] = []
    for row, middle in middles.items():
        if row - 1 not in middles or any(middles[row - 1] < at < middle for at in rules):
            bands.append([])
        bands[-1].append(row)
    return bands


def _centred(
    blocks: list[Block], band: list[int], middles: dict[int, float], sure: bool
) -> list[_Span]:
    """Spans that fill the band, each with its text in its middle, if there are such."""
    spans, first = [], band[0]
    for block in blocks:
        ends = range(max(block.row, first), band[-1] + 1)
        last = min(
            ends,
            key=lambda last: abs(middles[first] + middles[last] - 2 * _middle(block)),
            default=None,
        )
        if (
            last is None
            or abs((middles[first] + middles[last]) / 2 - _middle(block)) > 0.45 * block.size
        ):
            return []
        spans.append((block, first, last))
        first = last + 1
    sure = _between_rows(spans) or (sure and (len(spans) == 1 or blocks[0].first == 0))
    return spans if first > band[-1] and sure else []


def _between_rows(spans: list[_Span]) -> bool:
    """Whether a label stands between two rows, as only a centred one can."""
    return any((last - first) % 2 for _, first, last in spans)


def _from_top(blocks: list[Block], band: list[int], centred: list[_Span]) -> list[_Span]:
    """An empty cell in the first column repeats the one above. Once alone, it may just be empty.

    The labels may also fit as `centred` ones, which is likelier unless the groups are alike.
    """
    ends = [*(block.row for block in blocks[1:]), band[-1] + 1]
    spans = [(block, block.row, end - 1) for block, end in zip(blocks, ends, strict=True)]
    if centred and len({last - first for _, first, last in spans}) > 1:
        for block, first, last in centred:
            block.doubt = "is taken to stand in the middle of its rows" if last > first else None
        return centred
    longer = [block for block, first, last in spans if last > first]
    if len(longer) == 1 and len(blocks) > 2:
        if longer[0].pieces[0].phrase.is_value:  # the last entry's number, over the totals
            return []
        longer[0].doubt = "is taken to hold for the empty cell under it too"
    return spans
