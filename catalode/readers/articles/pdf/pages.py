"""A PDF's pages as sheets of text and rules, each read when it is first needed."""

from __future__ import annotations

import re

from typing import Any


import numpy as np

from catalode.readers.articles.pdf.characters import Characters
from catalode.readers.articles.pdf.document import POINTS_PER_INCH, Pdf
from catalode.readers.articles.pdf.frames import Frame
from catalode.readers.articles.pdf.rules import Drawing
from catalode.readers.articles.pdf.sheet import Sheet
from catalode.readers.articles.pdf.symbols import identify, is_minus, is_nameless, shape_of
from catalode.readers.articles.pdf.words import find_words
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
        self._symbols: dict[tuple[str, str], str] = {}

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
            characters = Characters(text_page, frame, drawing.hidden)
            self._name_symbols(number, characters)
            characters.raise_superiors()
            words = find_words(characters)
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

    def _name_symbols(self, number: int, characters: Characters) -> None:
        """Look at each nameless glyph, and at all those of a font that spells no word."""
        fonts, codes = characters.table["font"].astype(np.int64), characters.codes
        joined = (fonts[1:] == fonts[:-1]) & ~characters.table["parted"][1:] & (codes[1:] > 32)
        spelling = set(fonts[2:][joined[1:] & joined[:-1]].tolist())
        kinds, firsts, each = np.unique(fonts << 21 | codes, return_index=True, return_inverse=True)
        for at, (kind, row) in enumerate(zip(kinds.tolist(), firsts.tolist(), strict=True)):
            font, char = kind >> 21, chr(kind & 0x1FFFFF)
            if is_nameless(char) or (
                font not in spelling and char < "\u0100" and char not in "±×°µ·"
            ):
                key = characters.fonts[font], char
                if key not in self._symbols:
                    self._symbols[key] = self._look_at(number, characters, row, *key)
                for same in np.flatnonzero(each == at).tolist():
                    characters.texts[same] = characters.texts[same].replace(
                        char, self._symbols[key]
                    )

    def _look_at(self, number: int, characters: Characters, row: int, font: str, char: str) -> str:
        from PIL import ImageOps

        if "symbol" in font.lower() and "\uf020" <= char <= "\uf0ff":
            return in_symbol_font(char)
        turn, base, size = characters.table[["turn", "base", "size"]][row].tolist()
        frame = characters.frames[turn]
        box = left, top, right, bottom = characters.ink([row])[0]
        wide, high, low = (length / size for length in (right - left, base - top, base - bottom))
        if is_minus(wide, high, low):
            return char if char == "-" else "−"
        width, height = frame.size
        on_page = min(left, top, width - right, height - bottom) > 0
        if (
            not (on_page and 0.1 < wide < 1.5 and 0.1 < high - low < 1.5)
            or len(self._symbols) > _MOST_SYMBOLS
        ):
            return UNREADABLE if is_nameless(char) else char
        image = self.pdf.render(number, _GLYPH_PIXELS * POINTS_PER_INCH / size, frame.shown(box))
        upright = image.convert("L").rotate(90 * (frame.shown_turn - turn), expand=True)
        return identify(shape_of(ImageOps.invert(upright), wide, high, low), char)
