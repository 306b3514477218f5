"""A PDF's pages as sheets of text and rules, each read when it is first needed."""

from __future__ import annotations

import re
from typing import Any

from catalode.readers.articles.pdf.document import Pdf
from catalode.readers.articles.pdf.page.characters import Characters
from catalode.readers.articles.pdf.page.frames import Frame
from catalode.readers.articles.pdf.page.rules import Drawing
from catalode.readers.articles.pdf.page.sheet import Sheet
from catalode.readers.articles.pdf.page.symbols import Symbols
from catalode.readers.articles.pdf.page.words import find_words
from catalode.util import limits

_FEWEST_CHARACTERS = 200
"""A scan may have a line of text stamped on it."""
_MOST_CHARACTERS = 100_000


class Pages:
    def __init__(self, pdf: Pdf) -> None:
        self.pdf = pdf
        self._last_text: tuple[int, Any] = (0, None)
        self._texts: dict[int, str] = {}
        self._sheets: dict[int, list[Sheet]] = {}
        self._symbols = Symbols(pdf)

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
            self._symbols.rename(number, characters)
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
