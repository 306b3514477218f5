"""A page's visible characters, with their places and fonts.

A page has thousands, so PDFium is asked for them in bulk, and they are held in arrays.
"""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterable
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from catalode.readers.articles.pdf.document import Box
from catalode.readers.articles.pdf.page.frames import Frame
from catalode.readers.notation.marks import raised

_SPACES = [9, 10, 13, 32, 0xA0, *range(0x2000, 0x200B)]
_LINE_END_HYPHEN, _SOFT_HYPHEN = 2, 0xAD
_PRIVATE = 0x100000
"""Where the characters start that Unicode leaves without a meaning."""
_ACCENTS = dict(
    zip("`´ˆ˜~¨˚ˇ¸", "\u0300\u0301\u0302\u0303\u0303\u0308\u030a\u030c\u0327", strict=True)
)
_STYLE = [("turn", "i1"), ("base", "f8"), ("size", "f8"), ("font", "i4")]
_COLUMNS = [*_STYLE, ("index", "i4"), ("x0", "f8"), ("x1", "f8"), ("parted", "?"), ("spaced", "?")]


class Characters:
    """`table` has a row for each, in the file's order, and `texts` says what it shows.

    Places are those of the frame in which the character stands upright. `parted` says that a
    space stands before it, and `spaced` that the file itself holds that space.
    """

    def __init__(self, text_page: Any, frame: Frame, hidden: set[int]) -> None:
        self.frames = [frame._replace(turn=turn) for turn in range(4)]
        self.fonts: list[str] = []
        self._page = ctypes.addressof(text_page.raw.contents)
        codes = self._ask("GetUnicode", range(text_page.count_chars())).clip(0, 0x10FFFF)
        spaces, held = self._spaces(codes)
        shown = np.flatnonzero(~spaces)
        table = np.zeros(len(shown), _COLUMNS)
        table["index"] = shown
        for name, marks in (("parted", held | (spaces & (codes == 32))), ("spaced", held)):
            table[name] = np.diff(marks.cumsum()[shown], prepend=0) > 0
        self._add_styles(table, hidden)
        self.table = table = table[table["size"] > 1]
        boxes = self._fill("GetLooseCharBox", table["index"], np.float32, 4)[:, [0, 3, 2, 1]]
        for upright in self.frames:
            turned = table["turn"] == upright.turn
            table["x0"][turned], _, table["x1"][turned], _ = upright.box(*boxes[turned].T)
        self.codes = codes[table["index"]]
        self.texts = list(map(chr, self.codes.tolist()))
        self._show_hyphens()
        self._join_pairs()

    def ink(self, rows: Any) -> list[Box]:
        """The boxes that those rows' glyphs fill."""
        turns, edges = self.table["turn"][rows].tolist(), self._ink(self.table["index"][rows])
        return [
            self.frames[turn].box(*box) for turn, box in zip(turns, edges.tolist(), strict=True)
        ]

    def raise_superiors(self) -> None:
        """Some fonts have raised digits and letters, which the file sets on the line like any."""
        at, codes = self.table, self.codes
        digits, letters = (codes >= 48) & (codes <= 57), (codes >= 97) & (codes <= 122)
        after = np.roll(digits, 1)
        rows = np.flatnonzero(
            ~at["parted"] & ((digits & ~np.roll(codes == 46, 1)) | (letters & after))
        )
        _, top, _, bottom = np.reshape(self.ink(rows), (-1, 4)).T
        base, size = at["base"][rows], at["size"][rows]
        for row in rows[(base - bottom > 0.22 * size) & (bottom - top > 0.2 * size)].tolist():
            for each in (row, row - 1) if row and self.texts[row - 1] in "-−–" else (row,):
                self.texts[each] = raised(self.texts[each])

    def _spaces(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which are spaces, and which of those the file holds, as PDFium also makes some up.

        A font may have a digit where others have a space. Such a glyph is kept, as a nameless one.
        """
        spaces, held = np.isin(codes, _SPACES), np.zeros(len(codes), bool)
        held[spaces] = self._ask("IsGenerated", np.flatnonzero(spaces).tolist()) == 0
        in_number = np.roll((codes >= 46) & (codes <= 57), 1)
        odd = np.flatnonzero(held & ((codes < 32) | (in_number & (codes == 32))))
        left, bottom, right, top = self._ink(odd).T
        # Where the file gives a text for a run of glyphs, PDFium shares their box out evenly.
        shared = abs(self._ink(odd + 1)[:, 0] - right) < 0.001
        inked = odd[(np.minimum(right - left, top - bottom) > 0.2) & ~shared]
        spaces[inked] = held[inked] = False
        codes[inked] += _PRIVATE
        return spaces, held

    def _add_styles(self, table: np.ndarray, hidden: set[int]) -> None:
        """The characters of one text object share their style. Hidden ones get no size."""
        owners = self._ask("GetTextObject", table["index"].tolist())
        objects, firsts, each = np.unique(owners, return_index=True, return_inverse=True)
        indices = table["index"][firsts]
        sizes = self._ask("GetFontSize", indices.tolist())
        matrices, origins = (
            self._fill("GetMatrix", indices, np.float32, 6),
            self._fill("GetCharOrigin", indices, np.float64, 2, 2),
        )
        fonts: dict[int, int] = {}
        styles = []
        for owner, size, (a, b, c, d, _, _), (x, y) in zip(
            objects.tolist(), sizes.tolist(), matrices.tolist(), origins.tolist(), strict=True
        ):
            quarters = math.atan2(b, a) / (math.pi / 2)
            if not owner or owner in hidden or not abs(quarters - round(quarters)) < 0.03:
                styles.append((0, 0.0, 0.0, 0))  # Slanted text is a watermark or an axis's label.
                continue
            font = _function("FPDFTextObj_GetFont")(owner)
            if font not in fonts:
                fonts[font] = self._font_number(font)
            turn = round(quarters) % 4
            styles.append(
                (
                    turn,
                    self.frames[turn].box(x, y, x, y)[1],
                    abs(size * (c if turn % 2 else d)),
                    fonts[font],
                )
            )
        shared = np.array(styles, _STYLE)[each]
        for name, _ in _STYLE:
            table[name] = shared[name]

    def _font_number(self, font: int) -> int:
        buffer = ctypes.create_string_buffer(256)
        _function("FPDFFont_GetBaseFontName")(font, ctypes.addressof(buffer), len(buffer))
        name = buffer.value.decode("latin-1") or f"#{font}"
        if name not in self.fonts:
            self.fonts.append(name)
        return self.fonts.index(name)

    def _show_hyphens(self) -> None:
        """PDFium hides those that end a line. Some fonts call theirs soft, even as a minus sign."""
        at, codes = self.table, self.codes
        last, soft = (np.flatnonzero(codes == code) for code in (_LINE_END_HYPHEN, _SOFT_HYPHEN))
        left, top, right, bottom = np.reshape(self.ink(soft), (-1, 4)).T
        drawn = soft[right - left > 2 * (bottom - top)]
        for row in (*last[self._ask("IsHyphen", at["index"][last].tolist()) == 1], *drawn):
            self.texts[row], codes[row] = "-", ord("-")

    def _join_pairs(self) -> None:
        """Mend what PDFium gives in two parts: UTF-16's pairs, and a letter under its accent."""
        at, texts, codes = self.table, self.texts, self.codes
        for row in np.flatnonzero(codes >> 11 == 0xD800 >> 11).tolist():
            if texts[row]:
                pair = "".join(texts[row : row + 2]).encode("utf-16", "surrogatepass")
                whole = pair.decode("utf-16", "replace")
                texts[row : row + 2] = [*whole, ""][: len(texts[row : row + 2])]
        for row in np.flatnonzero(np.isin(codes, list(map(ord, _ACCENTS)))).tolist():
            middle = (at["x0"][row] + at["x1"][row]) / 2
            for letter in (row - 1, (row + 1) % len(at)):
                if (
                    texts[row]
                    and texts[letter].isalpha()
                    and at["x0"][letter] < middle < at["x1"][letter]
                ):
                    texts[letter], texts[row] = texts[letter] + _ACCENTS[texts[row]], ""
                    at[row], codes[row] = at[letter], codes[letter]
                    at["parted"][max(row, letter)] = False

    def _ink(self, indices: np.ndarray) -> np.ndarray:
        return self._fill("GetCharBox", indices, np.float64, 4, 4)[:, [0, 2, 1, 3]]

    def _ask(self, name: str, indices: Iterable[int]) -> np.ndarray:
        """What one of PDFium's functions returns for each character."""
        function = _function(f"FPDFText_{name}")
        return np.fromiter(map(function, repeat(self._page), indices), function.restype)

    def _fill(
        self, name: str, indices: np.ndarray, kind: Any, width: int, pointers: int = 1
    ) -> np.ndarray:
        """What one writes for each: `width` numbers, through one pointer or through as many."""
        values = np.zeros((len(indices), width), kind)
        start, step = values.ctypes.data, width * values.itemsize
        places = (
            range(start + at * values.itemsize, start + values.nbytes, step)
            for at in range(pointers)
        )
        sum(map(_function(f"FPDFText_{name}"), repeat(self._page), indices.tolist(), *places))
        return values


@cache
def _function(name: str) -> Any:
    """One of PDFium's functions, with integers for its pointers, which is several times quicker."""
    typed = getattr(pdfium, name)
    kinds = (typed.restype, *typed.argtypes)
    plain = [ctypes.c_size_t if hasattr(kind, "contents") else kind for kind in kinds]
    return ctypes.PYFUNCTYPE(*plain)(ctypes.cast(typed, ctypes.c_void_p).value or 0)
