"""All tables of a PDF, or the one that a curator has marked out."""

from __future__ import annotations

import re
from dataclasses import replace

from catalode.errors import CatalodeError
from catalode.readers.articles.article import Article, PrintedTable
from catalode.readers.articles.labels import label_key
from catalode.readers.articles.pdf import continuation
from catalode.readers.articles.pdf import region as regions
from catalode.readers.articles.pdf.captions import Caption, find_captions
from catalode.readers.articles.pdf.cells import read_cells
from catalode.readers.articles.pdf.citation import read_citation
from catalode.readers.articles.pdf.document import Box, open_pdf
from catalode.readers.articles.pdf.pages import Pages
from catalode.readers.articles.pdf.region import Region
from catalode.readers.raw_file import RawFile
from catalode.schema.mapping import ArticleSettings

_MAY_BE_CAPTION = re.compile(
    r"(?<!\()(?<! in )(?<!see )T ?[aA] ?[bB] ?(?:[lL] ?[eE]|\.|el|la)(?!s| ?\d+(?:[),]| (?!cont)[a-z]{2}))"
)


def read_pdf(source: RawFile) -> Article:
    settings = source.article
    if settings.region and not settings.page:
        raise CatalodeError("A region lies on one page. Name that with --page.")
    with open_pdf(source.name, source.content) as pdf:
        pages = Pages(pdf)
        article = Article(source.name, [], read_citation(pages))
        if settings.page:
            _refuse_scan(pages, [settings.page])
        if settings.region:
            article.tables = [_marked_out(pages, settings, source.table_label or source.sheet)]
            return article
        captions, scanned = _survey(pages)
        found = _locate(pages, captions)
        if not found:
            _refuse_scan(pages, scanned)
        if settings.page:
            found = [
                parts
                for parts in found
                if any(region.sheet.page == settings.page for region in parts[1])
            ]
        if not found and (settings.page or len(pages) == 1):
            found = [
                (None, [region])
                for sheet in pages.sheets(settings.page or 1)
                for region in regions.ruled(sheet)
            ]
        article.tables = [_table(pages, caption, parts, captions) for caption, parts in found]
        if settings.column_lines:
            chosen = article.table(source.table_label or source.sheet)
            caption, parts = found[article.tables.index(chosen)]
            article.tables = [_table(pages, caption, parts, captions, settings.column_lines)]
        if not settings.page:
            article.notices = _left_out(captions, article.tables, scanned)
        return article


def _survey(pages: Pages) -> tuple[list[Caption], list[int]]:
    """The captions, and the pages that are only pictures. Only pages with a label are laid out."""
    captions, scanned = [], []
    for number in range(1, len(pages) + 1):
        text = pages.text(number)
        if _MAY_BE_CAPTION.search(text):
            found = [caption for sheet in pages.sheets(number) for caption in find_captions(sheet)]
            captions += sorted(found, key=lambda c: [int(n) for n in re.findall(r"\d+", c.label)])
        elif pages.is_scanned(number):
            scanned.append(number)
    return captions, scanned


def _refuse_scan(pages: Pages, numbers: list[int]) -> None:
    scans = [n for n in numbers if pages.is_scanned(n)]
    if scans:
        raise CatalodeError(
            f"{pages.pdf.name}: {_scanned(scans)} Get the publisher's PDF, XML or HTML, or type the table."
        )


def _scanned(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:12])) + ", ..." * (len(numbers) > 12)
    subject = f"pages {listed} are" if len(numbers) > 1 else f"page {listed} is"
    return f"{subject} scanned, with no text to read."


def _locate(pages: Pages, captions: list[Caption]) -> list[tuple[Caption | None, list[Region]]]:
    """Each table's first caption, and its parts. Captions stand over or under, the same way for all."""
    sides = [(regions.below(caption), regions.above(caption)) for caption in captions]
    underneath = sum(bool(up) - bool(down) for down, up in sides) > 0
    found: list[tuple[Caption | None, list[Region]]] = []
    for caption, (down, up) in zip(captions, sides, strict=True):
        region = (
            (up if underneath else None)
            or down
            or regions.beside(caption)
            or regions.below(caption, reach=20)
            or regions.unruled(caption)
        )
        region = region or continuation.after(
            pages, caption.sheet, 0, caption.sheet.frame.size[0], caption.box[3]
        )
        if region is None and up and not any(up.overlaps(other) for other, _ in sides if other):
            region = up
        if region is None or any(region.overlaps(other) for _, parts in found for other in parts):
            continue
        same = [
            parts
            for first, parts in found
            if first and label_key(first.label) == label_key(caption.label)
        ]
        if same and region.sheet.page - same[-1][-1].sheet.page < (9 if caption.continues else 2):
            same[-1].append(region)
            continue
        parts = [region]
        while region is up and (earlier := continuation.before(pages, parts[0])):
            if any(earlier.overlaps(other) for _, others in found for other in others):
                break
            parts.insert(0, earlier)
        found.append((caption, parts))
    return found


def _table(
    pages: Pages,
    caption: Caption | None,
    parts: list[Region],
    captions: list[Caption],
    lines: tuple[float, ...] = (),
) -> PrintedTable:
    table = read_cells(parts[0], lines)
    for part in parts[1:]:
        cells = read_cells(part, lines if part.left == parts[0].left else ())
        if part.lines[0].text != parts[0].lines[0].text and any(
            p.is_value for p in part.lines[0].phrases
        ):
            cells = read_cells(part, lines if part.left == parts[0].left else (), headed=False)
        continuation.append(table, cells)
    if caption is None or caption.box[1] < parts[-1].box[3] or caption.sheet is not parts[-1].sheet:
        for part, cells in continuation.uncaptioned_parts(pages, parts[-1], table):
            if any(
                other.sheet is part.sheet and other.box[1] < part.box[1] + 2 * part.size
                for other in captions
            ):
                break
            continuation.append(table, cells)
    _doubt_scans(pages, table)
    return replace(table, label=caption.label, caption=caption.text) if caption else table


def _doubt_scans(pages: Pages, table: PrintedTable) -> None:
    scans = {
        page for page in {cell.page for cell in table.cells} if page and pages.is_recognised(page)
    }
    for cell in table.cells:
        if cell.page in scans:
            cell.doubt = "was recognised from a scanned page by some program"


def _marked_out(pages: Pages, settings: ArticleSettings, label: str | None) -> PrintedTable:
    """The table in a curator's region, under the nearest caption or the label that is given."""
    assert settings.page and settings.region
    inside = [
        regions.within(sheet, sheet.frame.from_shown(settings.region))
        for sheet in pages.sheets(settings.page)
    ]
    region = max(
        filter(None, inside),
        key=lambda region: sum(len(line.text) for line in region.lines),
        default=None,
    )
    if region is None:
        raise CatalodeError(
            f"{pages.pdf.name}, page {settings.page} has no text in that region. Give its left, top, "
            "right and bottom, in points from the page's top left."
        )
    table = read_cells(region, settings.column_lines)
    _doubt_scans(pages, table)
    near = [
        c
        for c in find_captions(region.sheet)
        if not label or label_key(c.label) == label_key(label)
    ]
    caption = min(near, key=lambda caption: _distance(caption.box, region.box), default=None)
    if caption and (label or _distance(caption.box, region.box) < 6 * caption.size):
        return replace(table, label=caption.label, caption=caption.text)
    named = (
        label
        and not label.startswith("#")
        and (label if "tab" in label.lower() else f"Table {label}")
    )
    return replace(table, label=named or None)


def _distance(one: Box, other: Box) -> float:
    return max(one[0] - other[2], other[0] - one[2], one[1] - other[3], other[1] - one[3], 0)


def _left_out(captions: list[Caption], tables: list[PrintedTable], scanned: list[int]) -> list[str]:
    read = {label_key(table.label) for table in tables if table.label}
    missed = {
        f"{c.label} (page {c.sheet.page})": None for c in captions if label_key(c.label) not in read
    }
    notices = []
    if missed:
        notices.append(
            f"No text in columns was found for {', '.join(missed)}. A table that is no picture "
            "can be marked out with --page and --region."
        )
    if not tables and not missed:
        notices.append(
            "No caption starts with a label such as Table 1. --page finds a ruled table without one, and --region any other."
        )
    return notices + ([_scanned(scanned).capitalize()] if scanned else [])
