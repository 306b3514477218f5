"""An article's web page, saved as HTML."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from catalode.readers.articles.article import Article, Citation, PrintedTable
from catalode.readers.articles.grids import Grid
from catalode.readers.articles.labels import (
    FIGURE,
    FOOTNOTE,
    find_doi,
    find_year,
    opens_caption,
    split_caption,
)
from catalode.readers.articles.markup import Element, children, find_all, parse_html, tag, text_of
from catalode.readers.raw_file import RawFile

_WRAPPERS = 5
"""How many elements may lie around a table, inside the one that also holds its caption."""
_NEIGHBOURS = 3
_FOOT = re.compile(r"(?i)foot|legend|note|\bfn\b")


def read_html(source: RawFile) -> Article:
    """Where some tables have labels, those without one only lay out the page."""
    root = parse_html(source.name, source.utf8())
    tables = []
    for element in root.iter("table"):
        if element.find(".//table") is None or element.find("thead") is not None:
            table = _table(source.name, element)
            if table.height > 1 and (table.width > 1 or table.label):
                tables.append(table)
    labelled = [table for table in tables if table.label] or tables
    distinct = {
        (table.label, *(cell.text for cell in table.cells)): table for table in reversed(labelled)
    }
    article = Article(source.name, list(distinct.values())[::-1], _citation(root))
    if not tables and source.name.lower().endswith(".pdf"):
        article.notices.append("It is a web page, such as a login, and no PDF. Download it again.")
    return article


def _table(name: str, element: Element) -> PrintedTable:
    grid = Grid(name)
    grid.add_html(element)
    own = " ".join(map(text_of, children(element, "caption")))
    label, caption = split_caption(own if opens_caption(own) else _caption_near(element) or own)
    return grid.table(label, caption if label else own, _notes(element))


def _caption_near(table: Element) -> str:
    """Its figure's caption, or else the elements before it, back to one with a label."""
    figure = next(table.iterancestors("figure"), None)
    if figure is not None and opens_caption(
        text := " ".join(map(text_of, children(figure, "figcaption")))
    ):
        return text
    texts: list[str] = []
    for neighbour in islice(_neighbours(table, preceding=True), _NEIGHBOURS):
        texts.insert(0, text_of(neighbour))
        if opens_caption(texts[0]):
            return " ".join(texts)
    return ""


def _notes(table: Element) -> Iterator[str]:
    for neighbour in _neighbours(table, preceding=False):
        text = text_of(neighbour)
        named = _FOOT.search(f"{neighbour.get('class', '')} {neighbour.get('id', '')}")
        if opens_caption(text) or FIGURE.match(text) or not (named or FOOTNOTE.match(text)):
            return
        if tag(neighbour) != "footer" or neighbour.getparent().tag != "body":
            parts = children(neighbour, "p", "div", "li", "ul", "ol")
            items = find_all(neighbour, "li") or parts
            whole = not items or "".join(map(text_of, items)).replace(" ", "") != text.replace(
                " ", ""
            )
            yield from [text] if whole else map(text_of, items)


def _neighbours(table: Element, preceding: bool) -> Iterator[Element]:
    """The elements with text on one side, from the nearest, up to another table."""
    for inner in islice([table, *table.iterancestors()], _WRAPPERS):
        for sibling in inner.itersiblings(preceding=preceding):
            if find_all(sibling, "thead") or len(find_all(sibling, "tr")) > 1:
                return
            if text_of(sibling):
                yield sibling


def _citation(root: Element) -> Citation:
    """From the tags that publishers set for search engines: Highwire's, or Dublin Core."""
    tags: dict[str, list[str]] = defaultdict(list)
    for meta in root.iter("meta"):
        if content := " ".join(meta.get("content", "").split()):
            tags[meta.get("name", "").lower()].append(content)

    def first(*names: str) -> list[str]:
        return next((tags[name] for name in names if tags[name]), [])

    return Citation(
        find_doi(" ".join(first("citation_doi", "prism.doi", "dc.identifier"))),
        next(iter(first("citation_title", "dc.title")), None),
        first("citation_author", "dc.creator"),
        find_year(" ".join(first("citation_publication_date", "citation_date", "dc.date"))),
        next(iter(first("citation_journal_title", "prism.publicationname")), None),
    )
