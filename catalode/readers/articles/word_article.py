"""A Word document (docx), as most supplements are. Tracked changes are read as accepted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from catalode.errors import CatalodeError
from catalode.readers import archives
from catalode.readers.articles.article import Article, PrintedTable
from catalode.readers.articles.grids import Grid, count
from catalode.readers.articles.labels import FOOTNOTE, opens_caption, split_caption
from catalode.readers.articles.markup import Element, children, find_all, parse_xml, tag
from catalode.readers.articles.scripts import BREAK, UNREADABLE, Run, flatten, in_symbol_font
from catalode.readers.raw_file import RawFile
from catalode.util import limits

_DOCUMENT, _STYLES = "word/document.xml", "word/styles.xml"
_WRAPPERS = ("sdt", "sdtContent", "customXml")
_UNSEEN = ("del", "moveFrom", "pPr", "rPr", "tcPr", "drawing", "pict", "object", "Fallback")
_CHARACTERS = {"tab": " ", "br": BREAK, "cr": BREAK, "noBreakHyphen": "-"}
_AROUND = {"p": ("", BREAK), "num": (" ", "/"), "rad": ("√(", ")"), "d": ("(", ")")}
"""What a paragraph, or a part of a formula, shows besides its text."""
_LEVELS = {"superscript": 1, "subscript": -1, "sup": 1, "sub": -1}


def read_word(source: RawFile) -> Article:
    name = source.name
    if not archives.is_zip(source.content):
        raise CatalodeError(
            f"{name} is encrypted, damaged or in Word's old format. Open it in Word, and save it "
            "as docx with no password."
        )
    parts = archives.unpack(name, source.content, lambda path: path in (_DOCUMENT, _STYLES))
    if _DOCUMENT not in parts:
        raise CatalodeError(f"{name} is no Word document: it lacks {_DOCUMENT}.")
    limits.check(name, "bytes of text", sum(map(len, parts.values())), limits.MARKUP_BYTES)
    styles = find_all(parse_xml(name, parts[_STYLES]), "style") if _STYLES in parts else []
    reader = _Reader(
        name, {_value(style, "styleId"): _level(_child(style, "rPr")) for style in styles}
    )
    bodies = children(parse_xml(name, parts[_DOCUMENT]), "body")
    blocks = [
        block if tag(block) == "tbl" else reader.text(block)
        for body in bodies
        for block in _inside(body, "p", "tbl")
    ]
    return Article(name, list(reader.tables([block for block in blocks if block != ""])))


@dataclass(frozen=True)
class _Reader:
    name: str
    style_levels: dict[str | None, int]

    def tables(self, blocks: list[Element | str]) -> Iterator[PrintedTable]:
        """`blocks` are the document's tables, and the texts of the paragraphs among them."""
        places = [at for at, block in enumerate(blocks) if not isinstance(block, str)]
        edges = list(zip([-1, *places], [*places, len(blocks)], strict=True))
        texts = [list(map(str, blocks[start + 1 : end])) for start, end in edges]
        under = (
            bool(places)
            and not _caption_in(texts[0][-2:])
            and all(opens_caption("".join(after[:1])) for after in texts[1:])
        )
        for at, before, after in zip(places, texts, texts[1:], strict=False):
            grid = self._grid(blocks[at])
            label, caption = split_caption(after[0] if under else _caption_in(before[-2:]))
            if grid.height > 1:
                yield grid.table(label, caption, takewhile(FOOTNOTE.match, after[under:]))

    def text(self, element: Element) -> str:
        return flatten(self._runs(element, 0))

    def _grid(self, table: Element) -> Grid:
        grid = Grid(self.name)
        for row in _inside(table, "tr"):
            settings = _child(row, "trPr")
            if _child(settings, "del") is not None:
                continue
            grid.new_row(_is_on(_child(settings, "tblHeader")))
            grid.add("", count(_value(_child(settings, "gridBefore")), 0))
            for cell in _inside(row, "tc"):
                settings = _child(cell, "tcPr")
                columns, merge = (
                    count(_value(_child(settings, "gridSpan"))),
                    _child(settings, "vMerge"),
                )
                if merge is not None and _value(merge) != "restart":
                    grid.extend_above(columns)
                else:
                    grid.add(
                        self.text(cell),
                        columns,
                        picture=bool(find_all(cell, "drawing", "pict", "object")),
                    )
        return grid

    def _runs(self, element: Element, level: int, symbols: bool = False) -> Iterator[Run]:
        name = tag(element)
        if name == "r":
            settings = _child(element, "rPr")
            if any(_is_on(_child(settings, way)) for way in ("vanish", "strike", "dstrike")):
                return
            styled = self.style_levels.get(_value(_child(settings, "rStyle")), 0)
            level = level or _level(settings, styled)
            symbols = _value(_child(settings, "rFonts"), "ascii") == "Symbol"
        if name == "t":
            text = (element.text or "") + UNREADABLE * len(element)
            yield (
                "".join(
                    in_symbol_font(c)
                    if (c >= "\uf020" and c <= "\uf0ff") or (symbols and c <= "\xff")
                    else c
                    for c in text
                ),
                level,
            )
        elif name == "sym":
            code = (_value(element, "char") or "").lower().removeprefix("f0")
            known = (
                _value(element, "font") == "Symbol"
                and len(code) <= 4
                and code
                and not code.strip("0123456789abcdef")
            )
            yield in_symbol_font(chr(int(code, 16))) if known else UNREADABLE, level
        elif name in _CHARACTERS:
            yield _CHARACTERS[name], level
        elif name not in _UNSEEN:
            opening, closing = _AROUND.get(name, ("", ""))
            yield opening, level
            for child in element:
                yield from self._runs(child, level or _LEVELS.get(name, 0), symbols)
            yield closing, level


def _caption_in(texts: list[str]) -> str:
    """From the last paragraph that starts with a label."""
    starts = [at for at, text in enumerate(texts) if opens_caption(text)]
    return " ".join(texts[starts[-1] :]) if starts else ""


def _inside(element: Element, *names: str) -> Iterator[Element]:
    """Its children of those names, also where a content control holds them."""
    for child in element:
        if tag(child) in names:
            yield child
        elif tag(child) in _WRAPPERS:
            yield from _inside(child, *names)


def _child(element: Element | None, name: str) -> Element | None:
    return None if element is None else element.find(f"{{*}}{name}")


def _value(element: Element | None, name: str = "val") -> str | None:
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), None)


def _is_on(switch: Element | None) -> bool:
    return switch is not None and _value(switch) not in ("0", "false", "off")


def _level(settings: Element | None, otherwise: int = 0) -> int:
    aligned = _value(_child(settings, "vertAlign"))
    return otherwise if aligned is None else _LEVELS.get(aligned, 0)
