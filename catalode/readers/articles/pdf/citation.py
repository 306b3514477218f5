"""An article's DOI, title, authors and year, from its first page and the file's metadata."""

from __future__ import annotations

import html
import re
import unicodedata
from collections import Counter
from itertools import pairwise

from catalode.readers.articles.article import Citation
from catalode.readers.articles.labels import DOI, find_doi
from catalode.readers.articles.pdf.page.pages import Pages
from catalode.readers.articles.pdf.page.sheet import Line, Phrase, Sheet, usual_size

_YEAR = r"((?:19|20)\d\d)\b"
_DAY = r"\D{0,25}(?:\d\d?\D{1,12})?"
_YEARS = (
    rf"\({_YEAR}\),? ?\d",  # 12 (2017) 345
    rf"\b{_YEAR}[,;] ?(?:Vol\w*\.? )?\d+ ?[,:(]",  # 2017, 12, 345
    rf"\b{_YEAR}[ ,;]+(?:[A-Z][a-z]{{2,8}}[-;, ]+){{1,2}}\d+\(",  # 2017 May; 12(3)
    rf"\b(?:Vol|Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*[ ,.-]+{_YEAR}",
    rf"(?i:published|available online|©|copyright){_DAY}{_YEAR}",
)
_PARTICLE = re.compile(r"v[ao]n|de[lnr]?|d[aio]s?|du|l[ae]|bin|[ae]l|te[nr]|[ey]")
_INSTITUTION = re.compile(
    r"(?i)universi|institut|department|laborator|college|school|facult|cent(?:er|re)\b|academy"
    r"|division|abstract|receiv|@"
)
_DEGREE = re.compile(r"(?:[A-Z][a-z]?\.?){2,4}")
_KIND = re.compile(
    r"(?i)(?:\w+ ){0,2}(?:article|communication|paper|review|letter|report|research)"
)
_SUPPLEMENT = re.compile(
    r"(?i)^(?:electronic )?supp\w+ (?:information|materials?|data)(?: for)?:? ?"
)


def read_citation(pages: Pages) -> Citation:
    metadata = pages.pdf.document.get_metadata_dict()
    subject, title = (
        " ".join(html.unescape(metadata[key]).split()) for key in ("Subject", "Title")
    )
    text = pages.text(1)
    citation = Citation(
        find_doi(f"{subject} {title}") or _doi(text), year=_year(f"{subject}\n{text}")
    )
    for sheet in pages.sheets(1)[:1]:
        if lines := _title(sheet, title):
            printed = sheet.run_on(line.text for line in lines)
            citation.title = _SUPPLEMENT.sub(
                "", title if _letters(title) == _letters(printed) else printed
            )
            citation.authors = _authors(sheet, lines)
    return citation


def _doi(text: str) -> str | None:
    """The one that the page prints most often. Of several that it prints once, none is taken."""
    text = re.sub(r"(10\.\d{4,9}) ?/\s+", r"\1/", re.sub("[\ufffe\x02]", "-", text))
    text = re.sub(r"(10\.\d{4,9}/\S*[-.])\r\n(?=[\da-z]\S*\d)", r"\1", text)
    found = Counter(filter(None, (find_doi(match[0]) for match in DOI.finditer(text))))
    ranked = [doi for doi, _ in found.most_common(10)]
    if ranked and all(doi.startswith(shortest := min(ranked, key=len)) for doi in ranked):
        longest = max(ranked, key=len)  # One was cut at a line's end, or one leads to a supplement.
        return shortest if longest.startswith(f"{shortest}/") else longest
    return ranked[0] if ranked and found[ranked[0]] > found[ranked[1]] else None


def _year(text: str) -> int | None:
    """The latest that the page gives as a date of publication, since it also cites earlier work."""
    text = re.sub(rf"(?i)(?:received|revised|accepted|downloaded){_DAY}{_YEAR}", "", text)
    return max((int(year) for form in _YEARS for year in re.findall(form, text)), default=None)


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", text).casefold())


def _title(sheet: Sheet, stated: str) -> list[Line]:
    """The large lines that the metadata quotes, or else the largest that have names under them."""
    body, height = usual_size(sheet.phrases), sheet.frame.size[1]
    large = [p for p in sheet.phrases if p.size > 1.05 * body and p.base < 0.6 * height]
    blocks: list[list[Line]] = []
    for size in sorted({round(phrase.size) for phrase in large}, reverse=True):
        lines = sheet.lines_of(phrase for phrase in large if round(phrase.size) == size)
        for above, line in pairwise([None, *(ln for ln in lines if not _KIND.fullmatch(ln.text))]):
            assert line
            if above is None or line.base - above.base > 2.1 * size:
                blocks.append([])
            blocks[-1].append(line)
    texts = [(block, " ".join(line.text for line in block)) for block in blocks]
    start = _letters(stated)[:25]
    quoted = (block for block, text in texts if len(start) > 15 and start in _letters(text))
    worded = [block for block, text in texts if len(text.split()) > 3]
    signed = (block for block in worded if _authors(sheet, block))
    return next(quoted, None) or next(signed, None) or next((b for b in worded if len(b) > 1), [])


def _authors(sheet: Sheet, title: list[Line]) -> list[str]:
    """The names in the lines under the title. None, if anything among them is no name."""
    last, left = title[-1], min(line.x0 for line in title)
    texts: list[str] = []
    for line in sheet.lines(left, last.bottom, sheet.frame.size[0], last.bottom + 200):
        alike = (
            abs(line.size - last.size) < 0.05 * last.size and line.base - last.base < 2 * last.size
        )
        if not line.text.strip("*∗,⁎ "):
            continue
        if texts and (not alike or _INSTITUTION.search(line.text)):
            break
        texts.append(" ".join(map(_without_marks, line.phrases)))
        last = line
    parts = re.split(r"[,;|·•&]| \. |\b(?:and|AND)\b", sheet.run_on(texts))
    names = [
        name for part in parts if len(name := part.strip(" .")) > 3 and not _DEGREE.fullmatch(name)
    ]
    return names if all(map(_is_name, names)) else []


def _without_marks(phrase: Phrase) -> str:
    """With a comma for each mark of an affiliation."""
    text, end = "", phrase.x0
    for word in phrase.words:
        spaced = word.spaced or word.x0 - end > 0.1 * word.size
        text, end = text + ("," if word.level > 0 else " " * spaced + word.text), word.x1
    text = re.sub(r"\.(?=[A-Z][a-z])", ". ", re.sub(r"[\d*∗⁎†‡§¶#✉\ufffd]+", ",", text))
    return unicodedata.normalize("NFKC", text)


def _is_name(name: str) -> bool:
    words = name.split()
    capitals = all(word.lstrip("-‐")[:1].isupper() or _PARTICLE.fullmatch(word) for word in words)
    return 1 < len(words) < 8 and capitals and not _INSTITUTION.search(name)
