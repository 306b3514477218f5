"""An article's DOI, title, authors and year, from its first page and the file's metadata."""

from __future__ import annotations

import html
import re
import unicodedata
from collections import Counter

from catalode.readers.articles.article import Citation
from catalode.readers.articles.labels import DOI, find_doi
from catalode.readers.articles.pdf.pages import Pages
from catalode.readers.articles.pdf.sheet import Line, Phrase, Sheet, usual_size

_YEAR = r"((?:19|20)\d\d)\b"
_YEARS = (
    rf"\({_YEAR}\),? ?\d|\b{_YEAR}[,;] ?(?:Vol\w*\.? )?\d+ ?[,:(]|Vol\w*\.? {_YEAR}",  # a journal's own citation
    rf"(?i:published|available online)\D{{0,25}}(?:\d\d?\D{{1,12}})?{_YEAR}",
    rf"\b{_YEAR}[ ,;]+(?:[A-Z][a-z]{{2,8}}[-;, ]+){{1,2}}\d+\(|\b(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*[ ,.-]+{_YEAR}",
    rf"(?:©|Copyright)\D{{0,30}}{_YEAR}",
)
_PARTICLES = {
    "van",
    "von",
    "de",
    "der",
    "den",
    "da",
    "di",
    "del",
    "dos",
    "das",
    "du",
    "la",
    "le",
    "bin",
    "al",
    "el",
    "ter",
    "ten",
}
_INSTITUTION = re.compile(
    r"(?i)universi|institut|department|laborator|college|school|facult|cent(?:er|re)\b|academy|abstract|receiv|division|@"
)
_DEGREE = re.compile(r"(?:[A-Z][a-z]?\.?){2,4}")
_KIND = re.compile(
    r"(?i)(?:\w+ ){0,2}(?:article|communication|paper|review|letter|report|research)"
)
_NOT_A_TITLE = re.compile(
    r"(?i)(?:electronic )?(?:supp\w+|esi) (?:information|materials?|data)(?: for)?:? ?"
)


def read_citation(pages: Pages) -> Citation:
    metadata = {
        key: html.unescape(text) for key, text in pages.pdf.document.get_metadata_dict().items()
    }
    text = pages.text(1)
    citation = Citation(_doi(metadata, text), year=_year(f"{metadata.get('Subject', '')}\n{text}"))
    if sheets := pages.sheets(1):
        title = _title(sheets[0], metadata.get("Title", ""))
        if title:
            printed, stated = (
                sheets[0].run_on(line.text for line in title),
                " ".join(metadata.get("Title", "").split()),
            )
            citation.title = (
                _NOT_A_TITLE.sub("", stated if _letters(stated) == _letters(printed) else printed)
                or None
            )
            citation.authors = _authors(sheets[0], title)
    return citation


def _doi(metadata: dict[str, str], text: str) -> str | None:
    """The metadata's, or the one that the first page prints most often. A list of references
    prints many, and then none is taken."""
    if stated := find_doi(
        " ".join(metadata.get(key, "") for key in ("Subject", "Title", "Keywords"))
    ):
        return stated
    text = re.sub(r"(10\.\d{4,9}) ?/\s+", r"\1/", text.replace("\ufffe", "-").replace("\x02", "-"))
    text = re.sub(r"(10\.\d{4,9}/\S*[-.])\r\n(?=[\da-z]\S*\d)", r"\1", text)
    found = Counter(find_doi(match[0]) for match in DOI.finditer(text))
    whole = [
        doi
        for doi in found
        if doi
        and not any(
            other and other != doi and other.startswith(doi) and other[len(doi)] not in "/"
            for other in found
        )
    ]
    ranked = sorted(whole, key=lambda doi: (-found[doi], len(doi)))
    is_clear = len(ranked) == 1 or (
        ranked
        and (
            found[ranked[0]] > found[ranked[1]] or all(doi.startswith(ranked[0]) for doi in ranked)
        )
    )
    return ranked[0] if is_clear else None


def _year(text: str) -> int | None:
    """The latest that the page gives as a date of publication, since it also cites earlier work."""
    text = re.sub(r"(?i)(?:received|revised|accepted)\D{0,25}(?:\d\d?\D{1,12})?\d{4}", "", text)
    years = [
        int(year)
        for pattern in _YEARS
        for match in re.finditer(pattern, text)
        for year in match.groups()
        if year
    ]
    return max(years, default=None)


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", text).casefold())


def _title(sheet: Sheet, stated: str) -> list[Line]:
    """The lines that the metadata quotes, or else the largest type with enough words for a title."""
    body, height = usual_size(sheet.phrases), sheet.frame.size[1]
    large = [p for p in sheet.phrases if p.size > 1.05 * body and p.base < 0.6 * height]
    blocks: list[list[Line]] = []
    for size in sorted({round(phrase.size) for phrase in large}, reverse=True):
        last = None
        for line in sheet.lines_of(phrase for phrase in large if round(phrase.size) == size):
            if last is None or line.base - last.base > 2.1 * size:
                blocks.append([])
            if not _KIND.fullmatch(line.text):
                blocks[-1].append(last := line)
    texts = [sheet.run_on(line.text for line in block) for block in blocks]
    quoted = [
        b
        for b, text in zip(blocks, texts, strict=True)
        if len(stated) > 20 and _letters(stated)[:25] in _letters(text)
    ]
    worded = [b for b, text in zip(blocks, texts, strict=True) if len(text.split()) > 3]
    signed = [block for block in worded if _authors(sheet, block)]
    return next(iter(quoted or signed or [b for b in worded if len(b) > 1]), [])


def _authors(sheet: Sheet, title: list[Line]) -> list[str]:
    """The names in the lines under the title, without the marks of their affiliations."""
    last = title[-1]
    left, right = min(line.x0 for line in title), max(line.x1 for line in title)
    texts: list[str] = []
    for line in sheet.lines(
        left, last.bottom, sheet.frame.size[0] if right > left + 200 else right, last.bottom + 200
    ):
        if texts and (
            abs(line.size - last.size) > 0.05 * last.size
            or line.base - last.base > 2 * last.size
            or _INSTITUTION.search(line.text)
        ):
            break
        if not line.text.strip("*∗,⁎ "):
            continue
        texts.append(" ".join(map(_without_marks, line.phrases)))
        last = line
    names = [
        name.strip(" .") for name in re.split(r"[,;|·•&]| \. |\band\b|\bAND\b", sheet.run_on(texts))
    ]
    names = [name for name in names if len(name) > 3 and not _DEGREE.fullmatch(name)]
    return names if all(map(_is_name, names)) else []


def _without_marks(phrase: Phrase) -> str:
    text = ""
    for before, word in zip([None, *phrase.words], phrase.words, strict=False):
        spaced = before is not None and word.x0 - before.x1 > 0.1 * word.size
        text += "," if word.level > 0 else " " * spaced + word.text
    return unicodedata.normalize("NFKC", re.sub(r"[\d*∗⁎†‡§¶#✉\ufffd]+", ",", text))


def _is_name(name: str) -> bool:
    words = name.replace(".", ". ").split()
    return (
        1 < len(words) < 7
        and all(word.lstrip("-‐")[:1].isupper() or word in _PARTICLES for word in words)
        and not _INSTITUTION.search(name)
    )
