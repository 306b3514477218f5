"""All tables of a PDF, or the one that a curator has marked out."""

from __future__ import annotations

from dataclasses import replace

from catalode.errors import CatalodeError
from catalode.readers.articles.article import Article, PrintedTable
from catalode.readers.articles.labels import label_key
from catalode.readers.articles.pdf.citation import read_citation
from catalode.readers.articles.pdf.document import Box, open_pdf
from catalode.readers.articles.pdf.finding.captions import Caption, find_captions
from catalode.readers.articles.pdf.finding.locate import Located, locate, survey
from catalode.readers.articles.pdf.finding.region import ruled, within
from catalode.readers.articles.pdf.grid.cells import read_cells
from catalode.readers.articles.pdf.page.pages import Pages
from catalode.readers.articles.pdf.parts import read_parts
from catalode.readers.raw_file import RawFile
from catalode.schema.mapping import ArticleSettings

_LISTED_PAGES = 12


def read_pdf(source: RawFile) -> Article:
    settings = source.article
    if settings.region and not settings.page:
        raise CatalodeError("A region lies on one page. Name that with --page.")
    with open_pdf(source.name, source.content) as pdf:
        pages = Pages(pdf)
        article = Article(source.name, [], read_citation(pages))
        if settings.page and pages.is_scanned(settings.page):
            raise _scan_refused(pages, [settings.page])
        if settings.region:
            article.tables = [_marked_out(pages, settings, source.table_label)]
        else:
            _find_tables(pages, article, settings, source.table_label)
        cells = [cell for table in article.tables for cell in table.cells]
        scans = set(filter(pages.is_recognised, {cell.page or 1 for cell in cells}))
        for cell in (cell for cell in cells if cell.page in scans):
            cell.doubt = "was recognised from a scanned page by some program"
    return article


def _find_tables(
    pages: Pages, article: Article, settings: ArticleSettings, label: str | None
) -> None:
    """On a page that is named, or the only one, a ruled table needs no caption."""
    captions, scanned = survey(pages)
    found = locate(pages, captions)
    if scanned and not found and not settings.page:
        raise _scan_refused(pages, scanned)
    if page := settings.page or (len(pages) == 1):
        found = [each for each in found if any(part.sheet.page == page for part in each.parts)]
        regions = (region for sheet in pages.sheets(int(page)) for region in ruled(sheet))
        found = found or [Located(None, [region]) for region in regions]
    article.tables = [read_parts(pages, each, captions) for each in found]
    if not settings.page:
        article.notices = _left_out(captions, article.tables, scanned)
    if settings.column_lines or settings.header_rows:
        at = article.tables.index(article.table(label))
        given = (settings.column_lines, settings.header_rows)
        article.tables[at] = read_parts(pages, found[at], captions, *given)


def _marked_out(pages: Pages, settings: ArticleSettings, label: str | None) -> PrintedTable:
    """The table in a curator's region, with the label that is given or the caption beside it."""
    assert settings.page and settings.region
    sheets = pages.sheets(settings.page)
    regions = list(filter(None, (within(s, s.frame.from_shown(settings.region)) for s in sheets)))
    if not regions:
        raise CatalodeError(
            f"{pages.pdf.name}, page {settings.page} has no text in that region. Give its left, "
            "top, right and bottom, in points from the page's top left."
        )
    region = max(regions, key=lambda each: sum(len(line.text) for line in each.lines))
    table = read_cells(region, settings.column_lines, settings.header_rows)
    captions = sorted(find_captions(region.sheet), key=lambda each: _distance(each.box, region.box))
    if label is None or label.startswith("#"):
        captions = [each for each in captions if _distance(each.box, region.box) < 6 * each.size]
    else:
        captions = [each for each in captions if label_key(each.label) == label_key(label)]
        table.label = label if "tab" in label.lower() else f"Table {label}"
    return replace(table, label=captions[0].label, caption=captions[0].text) if captions else table


def _distance(one: Box, other: Box) -> float:
    return max(one[0] - other[2], other[0] - one[2], one[1] - other[3], other[1] - one[3], 0)


def _left_out(captions: list[Caption], tables: list[PrintedTable], scanned: list[int]) -> list[str]:
    read = {label_key(table.label) for table in tables if table.label}
    missed = [
        f"{c.label} (page {c.sheet.page})" for c in captions if label_key(c.label) not in read
    ]
    notices = [_scanned(scanned).capitalize()] if scanned else []
    if missed:
        notices.append(
            f"No text in columns was found for {', '.join(missed)}. A table that is no picture "
            "can be marked out with --page and --region."
        )
    elif not tables:
        notices.append(
            "No caption starts with a label such as Table 1. --page finds a ruled table without "
            "one, and --region any other."
        )
    return notices


def _scan_refused(pages: Pages, numbers: list[int]) -> CatalodeError:
    remedy = "Get the publisher's PDF, XML or HTML, or type the table."
    return CatalodeError(f"{pages.pdf.name}: {_scanned(numbers)} {remedy}")


def _scanned(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:_LISTED_PAGES])) + ", ..." * (len(numbers) > _LISTED_PAGES)
    subject = f"pages {listed} are" if len(numbers) > 1 else f"page {listed} is"
    return f"{subject} scanned, with no text to read."
