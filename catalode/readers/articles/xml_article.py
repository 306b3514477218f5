"""Articles in JATS, and in Elsevier's XML."""

from __future__ import annotations

from catalode.readers.articles.article import Article, Citation, PrintedTable
from catalode.readers.articles.grids import Grid
from catalode.readers.articles.labels import find_doi, find_year, split_caption
from catalode.readers.articles.markup import (
    Element,
    children,
    find,
    find_all,
    parse_xml,
    runs_of,
    tag,
    text_of,
)
from catalode.readers.articles.scripts import flatten
from catalode.readers.notation.marks import raised
from catalode.readers.raw_file import RawFile

_FEET = ("table-wrap-foot", "table-footnote", "legend", "source")


def read_xml(source: RawFile) -> Article:
    root = parse_xml(source.name, source.content)
    wrappers = [
        element
        for element in find_all(root, "table-wrap", "table")
        if not any(tag(outer) in ("table-wrap", "table") for outer in element.iterancestors())
    ]
    front = find(root, "article-meta")
    citation = _elsevier_citation(root) if front is None else _jats_citation(root, front)
    return Article(source.name, [_table(source.name, each) for each in wrappers], citation)


def _table(name: str, wrapper: Element) -> PrintedTable:
    grid = Grid(name)
    grid.add_tables(wrapper)
    label, caption = (
        " ".join(map(text_of, children(wrapper, part))) for part in ("label", "caption")
    )
    if label.rstrip(".").isdecimal():
        label = f"Table {label}"
    found, caption = (label.rstrip(" .:"), caption) if label else split_caption(caption)
    notes = (note for foot in children(wrapper, *_FEET) for note in _notes(foot))
    return grid.table(found, caption, notes)


def _notes(foot: Element) -> list[str]:
    if tag(foot) in ("table-wrap-foot", "fn-group") and len(foot):
        return [note for part in foot if tag(part) for note in _notes(part)]
    labels = children(foot, "label")
    if not labels:
        return [text_of(foot)]
    text = flatten(run for part in foot if part not in labels for run in runs_of(part))
    return [f"{raised(text_of(labels[0]))} {text}"]


def _jats_citation(root: Element, front: Element) -> Citation:
    ids = (each for each in children(front, "article-id") if each.get("pub-id-type") == "doi")
    authors = [
        _name(person, "given-names") or text_of(find(person, "collab", "string-name"))
        for group in children(front, "contrib-group")
        for person in children(group, "contrib")
        if person.get("contrib-type", group.get("content-type", "author")).startswith("author")
    ]
    dates = children(front, "pub-date")
    dates.sort(
        key=lambda date: date.get("pub-type", date.get("date-type")) not in ("ppub", "collection")
    )
    return Citation(
        find_doi(text_of(next(ids, None))),
        text_of(find(front, "article-title")) or None,
        list(filter(None, authors)),
        find_year(" ".join(text_of(find(date, "year")) for date in dates)),
        text_of(find(find(root, "journal-meta"), "journal-title")) or None,
    )


def _elsevier_citation(root: Element) -> Citation:
    """From the article's own head, and from the `coredata` that the publisher's API puts first."""
    core, head = find(root, "coredata", "item-info"), find(root, "head", "simple-head")
    authors = [_name(person, "given-name") for person in find_all(head, "author")]
    copyright_year = "".join(each.get("year", "") for each in find_all(core, "copyright"))
    return Citation(
        find_doi(text_of(find(core, "doi"))),
        text_of(find(head, "title")) or text_of(find(core, "title")) or None,
        list(filter(None, authors)) or list(map(text_of, find_all(core, "creator"))),
        find_year(text_of(find(core, "coverDate")) or copyright_year),
        text_of(find(core, "publicationName")) or None,
    )


def _name(person: Element, given: str) -> str:
    return ", ".join(filter(None, (text_of(find(person, part)) for part in ("surname", given))))
