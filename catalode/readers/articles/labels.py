"""How captions and footnotes open, and what a printed number, DOI or year looks like."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_TABLE = r"T ?(?:a ?b ?l ?e|A ?B ?L ?E|ab\.|ab(?:elle|leau|ela|ella|la))"
_SUPPLEMENT = (
    r"(?i:supplementa\w+|supporting(?: information)?|suppl?\.|appendix|extended data|SI|ESI)"
)
_NUMBER = r"(?:(?:[A-Z]|E?SI|SM)[ .\-–]?)?\d{1,3}(?:[.\-]\d{1,2}(?!\d))?[A-Za-z]?|[IVXL]{1,6}"
CAPTION = re.compile(
    r"(?P<continued>(?i:continu\w+(?: of)? ))?"
    rf"(?P<label>(?:{_SUPPLEMENT} )?(?:{_TABLE}[ .–-]{{0,3}}(?:{_NUMBER})|S\d+ Table))(?![\w,;)\]])"
    r"[ .:|–—-]*(?P<caption>.*)",
    re.DOTALL,
)
_MENTION = re.compile(r"(?!cont)[a-z]{2,}\b|[a-z] [a-z]")
FIGURE = re.compile(r"(?i:f ?i ?g(?: ?u ?r ?e|\.)?|scheme|chart) ?S?\d+\b(?![,;)]| [a-z]{2})")
CONTINUED = re.compile(r"(?i)\W*(?:cont(?:inued|inuation|['’]?d)?)\b(?: on .*| from .*)?\W*$")
FOOTNOTE = re.compile(
    r"[\[(]?[ʰ-˿ᴬ-ᶿⁿⁱ⁰-⁹¹²³*∗⁎†‡§¶#]|\^|[\[(][a-z][\])] |[a-z]\)? [A-Z]"
    r"|(?i:notes?|sources?|abbreviations?|legend|key|(?:reaction )?conditions?) ?[:.]"
)
DOI = re.compile(r"\b10\.\d{4,9}/[-\w.;()/:<>+]+", re.ASCII)
_VALUE = re.compile(
    r"[<>≤≥~∼≈]? ?[-+−–]? ?[.·]?\d[\d.,·]*(?:[Ee][-+−–]?\d+)?"
    r"(?: ?(?:[-–−±×x/:]|to) ?[-+−–]?[\d.,]+| ?[(\[][^()\[\]]*[)\]])*"
    r" ?%?(?: ?\[[\d,– -]+\])?[ ,ʰ-˿ᴬ-ᶿⁿⁱ⁰-⁻¹²³*∗†‡]*(?: ?[a-h]{1,3})?"
    r"|[-–—−]+|(?i:n[./]?[ad]\.?)"
)


def opens_caption(text: str) -> bool:
    """Whether it starts with a label, and not as in `Table 2 shows`."""
    match = CAPTION.match(text)
    return bool(match and not _MENTION.match(text[match.end("label") :].lstrip(" ")))


def split_caption(text: str) -> tuple[str | None, str]:
    """`Table 2. Results` as its label and the rest."""
    if not (match := CAPTION.match(text)):
        return None, text
    label = re.sub(r"(?i)(T) ?(a) ?(b) ?(l) ?(e)(?!au)[ .–-]*", r"\1\2\3\4\5 ", match["label"])
    return label.strip(), match["caption"] or match["continued"] or ""


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """What `Table S1`, `TABLE S-1` and `s1` have in common."""
    text = unicodedata.normalize("NFKC", label).casefold().strip(" .:")
    text = re.sub(r"tab(?:[a-z]{2,4}|\.)|(?<!\d)[\W_]+", "", text)
    return re.sub(rf"{_SUPPLEMENT}s?", "s", text).strip()


def is_value(text: str) -> bool:
    """Whether a cell is a whole number with its error and marks, or a sign that there is none."""
    return len(text) < 60 and bool(_VALUE.fullmatch(text))


def find_doi(text: str) -> str | None:
    found = DOI.search(text)
    doi = found[0].rstrip(".,;:") if found else ""
    return (doi[:-1] if doi.count(")") > doi.count("(") and doi.endswith(")") else doi) or None


def find_year(text: str) -> int | None:
    found = re.search(r"(?<!\d)(?:19|20)\d\d(?!\d)", text)
    return int(found[0]) if found else None
