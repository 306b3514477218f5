"""Parse XML and HTML with entities and the network off, and read the text of their elements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html.entities import html5
from typing import TypeAlias

from lxml import etree

from catalode.errors import CatalodeError
from catalode.readers.articles.scripts import BREAK, UNREADABLE, Run, flatten

Element: TypeAlias = etree._Element

_LEVELS = {"sup": 1, "superscript": 1, "sub": -1, "subscript": -1, "inf": -1}
_MATH_LEVELS = {"msup": (0, 1), "msub": (0, -1), "msubsup": (0, -1, 1)}
_BLOCKS = {"br", "break", "p", "div", "li", "list-item", "para", "simple-para", "note-para"}
_BLOCKS |= {"title", "def", "def-item", "dd", "dt", "td", "tr", "vsp", "figcaption"}
_UNSEEN = {"script", "style", "button", "annotation", "annotation-xml", "alt-text", "object-id"}
_UNSEEN |= {"s", "strike", "del"}
_LINKS = ("a", "xref", "cross-ref", "cross-refs")
_AROUND = {"msqrt": ("√(", ")"), "mroot": ("root(", ")"), "mfenced": ("(", ")"), "mfrac": (" ", "")}
"""What a formula's element shows besides its children, and which keeps their digits apart."""
_BETWEEN = {"mfrac": "/", "mroot": ", ", "mfenced": ", "}
_PICTURES = {"img", "graphic", "inline-graphic", "inline-figure", "svg"}
_HIDDEN = re.compile(r"display: *none|visibility: *hidden")
_FOR_SCREEN_READERS = re.compile(r"(?i)\b(?:sr-only|visually-?hidden|screen-?reader)")
_ENTITY = re.compile(rb"&([a-zA-Z][a-zA-Z\d]*;)")
_ALIGNED = re.compile(r"vertical-align: *(super|sub)\b")
_BONDS = {"sbnd": "–", "dbnd": "=", "tbnd": "≡", "rad": "•"}
"""Elsevier's `glyph` elements."""


def parse_xml(name: str, content: bytes) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(_ENTITY.sub(_as_numbers, content.lstrip()), parser)
    except etree.XMLSyntaxError as error:
        raise CatalodeError(f"{name} is damaged XML: {error.msg}. Get a whole copy.") from error


def _as_numbers(entity: re.Match[bytes]) -> bytes:
    """The standard characters are known by name, with no DTD. No other entity is expanded."""
    return b"".join(b"&#%d;" % ord(char) for char in html5.get(entity[1].decode(), "")) or entity[0]


def parse_html(name: str, utf8: bytes) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", no_network=True, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(utf8, parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise CatalodeError(f"{name} is damaged HTML: {fatal[0].message.strip()}. Save it again.")
    return etree.Element("html") if root is None else root


def tag(element: Element) -> str:
    """Without its namespace or prefix, and empty for an entity."""
    name = element.tag
    return name.rpartition("}")[2].rpartition(":")[2] if isinstance(name, str) else ""


def children(element: Element, *names: str) -> list[Element]:
    return [child for child in element if tag(child) in names]


def find_all(element: Element | None, *names: str) -> list[Element]:
    """At any depth, in any namespace."""
    return [] if element is None else list(element.iter(*(f"{{*}}{name}" for name in names)))


def find(element: Element | None, *names: str) -> Element | None:
    """The first element with the earliest of `names` that occurs."""
    return next((found for name in names for found in find_all(element, name)), None)


def text_of(element: Element | None) -> str:
    return "" if element is None else flatten(runs_of(element))


def has_picture(element: Element) -> bool:
    """Whether part of what it shows is an image, with no text to stand for it."""
    return any(tag(each.getparent()) != "alternatives" for each in find_all(element, *_PICTURES))


def is_hidden(element: Element) -> bool:
    return element.get("hidden") is not None or bool(
        _HIDDEN.search(element.get("style", ""))
        or (tag(element) == "span" and _FOR_SCREEN_READERS.search(element.get("class", "")))
    )


def runs_of(element: Element, level: int = 0) -> Iterator[Run]:
    name = tag(element)
    if not name:  # an entity
        yield UNREADABLE, level
        return
    if name in _UNSEEN or is_hidden(element):
        return
    if name == "alternatives" and (forms := children(element, "math", "textual-form")):
        yield from runs_of(forms[0], level)
        return
    if name == "tex-math":
        yield (
            re.sub(r"(?s).*\\begin\{document\}|\\end\{document\}|\$", "", element.text or ""),
            level,
        )
        return
    level = level or _level(element)
    edge = BREAK if name in _BLOCKS else " " if name in ("hsp", "mspace") else ""
    yield _BONDS.get(element.get("name", ""), UNREADABLE) if name == "glyph" else edge, level
    opening, closing = (
        (" [", "]") if _touches_a_number(element, level) else _AROUND.get(name, ("", ""))
    )
    yield opening, level
    text = element.text
    for at, child in enumerate(element):
        yield _unindented(text, level or _opens_with_script(child) or name.startswith("m")), level
        yield (_BETWEEN.get(name, "") if at else ""), level
        shifts = _MATH_LEVELS.get(name, ())
        yield from runs_of(child, level or (shifts[at] if at < len(shifts) else 0))
        text = child.tail
    yield _unindented(text, level or name.startswith("m")) + closing + edge, level


def _touches_a_number(element: Element, level: int) -> bool:
    """Whether it is a link, such as a citation, that only a style sheet parts from a number."""
    if level or tag(element) not in _LINKS or not (element.text or "")[:1].isdigit():
        return False
    previous = element.getprevious()
    before = element.getparent().text if previous is None else previous.tail or previous.text
    return (before or "")[-1:].isdigit()


def _level(element: Element) -> int:
    if not (name := tag(element)):
        return 0
    if aligned := _ALIGNED.search(element.get("style", "")):
        return 1 if aligned[1] == "super" else -1
    if name == "xref" and element.get("ref-type") in ("table-fn", "fn"):
        return int(len("".join(element.itertext()).strip()) < 4)
    classes = element.get("class", "").split() if name == "span" else []
    return next((_LEVELS[each] for each in (name, *classes) if each in _LEVELS), 0)


def _opens_with_script(element: Element) -> bool:
    wraps = len(element) and not (element.text or "").strip()
    return bool(_level(element) or (wraps and _opens_with_script(element[0])))


def _unindented(text: str | None, tight: int) -> str:
    """The line breaks that only lay out the file are no spaces in a formula or before a script."""
    return "" if not text or (tight and "\n" in text and text.isspace()) else text
