"""A PDF's pages as sheets of text and rules, each read when it is first needed."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any


from catalode.readers.articles.pdf.document import POINTS_PER_INCH, Pdf
from catalode.readers.articles.pdf.frames import Frame
from catalode.readers.articles.pdf.rules import Drawing
from catalode.readers.articles.pdf.sheet import Sheet
from catalode.readers.articles.pdf.symbols import Shape, identify, is_minus, is_nameless
from catalode.readers.articles.pdf.words import Samples, Style, Word, read_words
from catalode.readers.articles.scripts import UNREADABLE, in_symbol_font
from catalode.util import limits

_FEWEST_CHARACTERS = 200
"""A scan may have a line of text stamped on it."""
_MOST_CHARACTERS = 100_000
_MOST_SYMBOLS = 300
_GLYPH_PIXELS = 48


class Pages:
    def __init__(self, pdf: Pdf) -> None:
        self.pdf = pdf
        self._last_text: tuple[int, Any] = (0, None)
        self._texts: dict[int, str] = {}
        self._sheets: dict[int, list[Sheet]] = {}
        self._symbols: dict[tuple[str, int], str] = {}

    def __len__(self) -> int:
        return len(self.pdf)

    def text(self, number: int) -> str:
        """Quickly, and with no layout."""
        if number not in self._texts:
            self._texts[number] = self._text_page(number).get_text_range()
        return self._texts[number]

    def spells(self, word: str) -> bool:
        """Whether a page that has been read has the word, in one piece."""
        whole = re.compile(rf"(?i)(?<![\x02\ufffe])(?<![-‐‑]\r\n)\b{re.escape(word)}\b")
        return any(word in text.lower() and whole.search(text) for text in self._texts.values())

    def is_scanned(self, number: int) -> bool:
        """Whether it is a picture with no text."""
        page, is_bare = self.pdf.page(number), len(self.text(number).strip()) < _FEWEST_CHARACTERS
        return is_bare and Drawing.of(page).is_scan(Frame.of(page))

    def is_recognised(self, number: int) -> bool:
        """Whether its text lies over a picture of the page, and so was read from that."""
        return any(sheet.drawing.is_scan(sheet.frame) for sheet in self.sheets(number)[:1])

    def sheets(self, number: int) -> list[Sheet]:
        """One for each way that its text runs, the one with most text first."""
        if number not in self._sheets:
            page, text_page = self.pdf.page(number), self._text_page(number)
            where = f"{self.pdf.name}, page {number}"
            limits.check(
                where,
                "characters",
                text_page.count_chars(),
                _MOST_CHARACTERS,
                "Save the table's pages alone.",
            )
            frame, drawing = Frame.of(page), Drawing.of(page)
            words, samples = read_words(text_page, frame, drawing.hidden)
            self._name_symbols(number, [word for some in words.values() for word in some], samples)
            sheets = [
                Sheet(number, frame._replace(turn=turn), some, drawing, self.spells)
                for turn, some in words.items()
            ]
            self._sheets[number] = sorted(sheets, key=lambda sheet: -len(sheet.words))
        return self._sheets[number]

    def _text_page(self, number: int) -> Any:
        if self._last_text[0] != number:
            self._last_text = number, self.pdf.page(number).get_textpage()
        return self._last_text[1]

    def _name_symbols(self, number: int, words: list[Word], samples: Samples) -> None:
        """Look at each nameless glyph, and at all those of a font that spells no word."""
        spelling = {
            word.font for word in words if len(word.text) > 2 and not is_nameless(word.text[0])
        }
        names: dict[str, dict[int, str]] = defaultdict(dict)
        for (font, code), (index, style) in samples.items():
            char = chr(min(code, 0x10FFFF))
            if is_nameless(char) or (font not in spelling and code < 0x100 and char not in "±×°µ·"):
                if (font, code) not in self._symbols:
                    self._symbols[font, code] = self._look_at(number, index, style, char)
                names[font][code] = self._symbols[font, code]
        for word in words:
            if word.font in names:
                word.text = word.text.translate(names[word.font])

    def _look_at(self, number: int, index: int, style: Style, char: str) -> str:
        from PIL import ImageOps

        if "\uf020" <= char <= "\uf0ff" and "symbol" in style.font.lower():
            return in_symbol_font(char)
        frame, text_page = style.frame, self._text_page(number)
        assert frame
        box = left, top, right, bottom = frame.box(*text_page.get_charbox(index))
        size = [
            length / style.size for length in (right - left, style.base - top, style.base - bottom)
        ]
        if is_minus(*size):
            return char if char == "-" else "−"
        unknown = UNREADABLE if is_nameless(char) else char
        width, height = frame.size
        seen = (
            min(left, top, width - right, height - bottom) > 0
            and min(size[0], size[1] - size[2]) > 0.1
            and max(map(abs, size)) < 1.5
        )
        if not seen or len(self._symbols) > _MOST_SYMBOLS:
            return unknown
        image = self.pdf.render(
            number, _GLYPH_PIXELS * POINTS_PER_INCH / style.size, frame.shown(box)
        )
        upright = image.convert("L").rotate(90 * (frame.shown_turn - frame.turn), expand=True)
        return identify(Shape.of(ImageOps.invert(upright), *size), char)
