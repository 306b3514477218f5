"""The tables of an article or its supplement: PDF, JATS and Elsevier XML, HTML, docx and text.

Each format gives an `Article` of tables as printed. `records` turns one of them into a `Table`.
"""

from __future__ import annotations

import codecs
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from catalode.errors import CatalodeError
from catalode.readers import archives
from catalode.readers.articles.labels import opens_caption
from catalode.readers.articles.pdf.document import is_pdf
from catalode.util import limits

if TYPE_CHECKING:
    from catalode.readers.articles.article import Article
    from catalode.readers.raw_file import RawFile
    from catalode.readers.table import Table

_PASTED_BYTES = 1_000_000
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[?!a-zA-Z]")
_HTML = re.compile(rb"(?i)<(?:!doctype html|html|meta)\b|\A\W*<(?:table|div|body|p|h\d)\b(?![-:])")
_ARTICLE = re.compile(rb"<(?:\w+:)?(?:table|article|full-text-retrieval-response)\b")
_SEPARATED = re.compile(r"[;|]|,(?![ \d])|,\d+(?:\.\d+)?,|,[\d.]+$")


def accepts(name: str, content: bytes) -> bool:
    return _format(name, content) is not None


def read(source: RawFile) -> Table:
    from catalode.readers.articles.records import as_records
    from catalode.readers.tables import delimited

    if source.header_row is not None and _format(source.name, source.content) == "text":
        return delimited.read(source)  # The user counts the file's own lines.
    label = source.table_label or (source.sheet and source.sheet.partition(", page ")[0])
    source = replace(source, table_label=label)
    return as_records(read_article(source), source)


def read_article(source: RawFile) -> Article:
    from catalode.readers.articles.stacked import doubt_stacked_rows

    article = _read_format(source)
    if (count := source.article.header_rows) and not is_pdf(source.content):
        chosen = article.table(source.table_label)
        chosen.header_rows = min(count, chosen.height)
    for table in article.tables:
        doubt_stacked_rows(table, source)
    return article


def _read_format(source: RawFile) -> Article:
    """Text in no other format is taken to be pasted."""
    kind, settings = _format(source.name, source.content), source.article
    if kind == "pdf":
        from catalode.readers.articles.pdf.tables import read_pdf

        return read_pdf(source)
    if settings.page or settings.region or settings.column_lines:
        raise CatalodeError(f"{source.name} is no PDF, so it has no page, region or column lines.")
    if kind == "docx":
        from catalode.readers.articles.word_article import read_word

        return read_word(source)
    if kind in ("xml", "html"):
        from catalode.readers.articles.html_article import read_html
        from catalode.readers.articles.xml_article import read_xml

        limits.check(source.name, "bytes", len(source.content), limits.MARKUP_BYTES)
        return read_xml(source) if kind == "xml" else read_html(source)
    if b"\0\0" in source.content[:4096] or len(source.content) > _PASTED_BYTES:
        raise CatalodeError(
            f"{source.name} is no article. Give a PDF, XML, HTML or docx file, or a table's text."
        )
    from catalode.readers.articles.pasted import read_pasted

    return read_pasted(source)


def _format(name: str, content: bytes) -> str | None:
    suffix = name.lower().rpartition(".")[2]
    named = suffix in ("html", "htm", "xml", "nxml")
    if named and content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.replace(b"\0", b"")[2:]
    if (named or content[-100:].rstrip().endswith(b">")) and _MARKUP.match(content):
        if _HTML.search(content[:2048]) or suffix in ("html", "htm"):
            return "html"
        return "xml" if _ARTICLE.search(content) else None
    if suffix == "pdf" or is_pdf(content):
        return "pdf"
    is_word = archives.is_zip(content) and b"word/_rels/" in content[-20_000:] and suffix != "zip"
    if is_word or suffix in ("docx", "doc"):
        return "docx"
    pasted = suffix in ("stdin", "txt") and len(content) <= _PASTED_BYTES
    return "text" if pasted and _is_pasted(content, suffix) else None


def _is_pasted(content: bytes, suffix: str) -> bool:
    """Under a caption, or on standard input with nothing but single spaces between its cells."""
    text = content[:20_000].decode(errors="ignore").replace("\xa0", " ")
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) < 2 or sum(bool(_SEPARATED.search(line)) for line in lines) * 2 >= len(lines):
        return False
    spaced = all(
        " " in line.strip() and not re.search(r'\t|  |^[{\[#@"]', line) for line in lines[:3]
    )
    return opens_caption(lines[0].lstrip("\ufeff ")) or (suffix == "stdin" and spaced)
