"""Name by its shape a symbol that the file names wrongly, or not at all.

Typesetters keep `−`, `±` and `µ` in small fonts of their own, and many PDFs say that those are a
control character, a `6` or an `m`. A sign or a factor of a thousand would be lost without a word.
"""

from __future__ import annotations

import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from catalode.readers.articles.pdf.document import POINTS_PER_INCH, Pdf
from catalode.readers.articles.pdf.page.characters import Characters
from catalode.readers.articles.scripts import UNREADABLE, in_symbol_font

_SYMBOLS = "±×+=<>≤≥~≈°′*·()[]/%†‡→μαβγδεηθλνπρστφχωΔΣΦΩ"
_FONTS = ("STIXGeneral", "STIXGeneralItalic", "STIXGeneralBol", "DejaVuSans", "DejaVuSans-Oblique")
_GRID, _EM = 10, 48
_ALIKE = 0.22
"""The distance below which two shapes are the same character."""
_CLEARLY = 1.35
_MOST_GLYPHS = 300
_CODE_BITS = 21


class _Name(NamedTuple):
    sure: str
    likely: str
    """What it is taken for in a font that has other wrong names."""


class Symbols:
    """The glyphs of one PDF that have been looked at."""

    def __init__(self, pdf: Pdf) -> None:
        self.pdf = pdf
        self._names: dict[tuple[str, str], _Name] = {}

    def rename(self, page: int, characters: Characters) -> None:
        """Look at each nameless glyph, and at all those of a font that spells no word."""
        fonts, codes = characters.table["font"].astype(np.int64), characters.codes
        joined = (fonts[1:] == fonts[:-1]) & ~characters.table["parted"][1:] & (codes[1:] > 32)
        spelling = set(fonts[2:][joined[1:] & joined[:-1]].tolist())
        kinds = fonts << _CODE_BITS | codes
        doubted = {}
        for kind, row in zip(
            *(part.tolist() for part in np.unique(kinds, return_index=True)), strict=True
        ):
            number, char = int(fonts[row]), chr(codes[row])
            if _is_nameless(char) or (
                number not in spelling and char <= "ÿ" and char not in "±×°µ·"
            ):
                doubted[kind] = key = characters.fonts[number], char
                if key not in self._names:
                    self._names[key] = self._look_at(page, characters, row, *key)
        suspect = {font for (font, char), name in self._names.items() if name.sure != char}
        for kind, (font, char) in doubted.items():
            sure, likely = self._names[font, char]
            for row in np.flatnonzero(kinds == kind).tolist():
                characters.texts[row] = characters.texts[row].replace(
                    char, likely if font in suspect else sure
                )

    def _look_at(self, page: int, characters: Characters, row: int, font: str, char: str) -> _Name:
        turn, base, size = characters.table[["turn", "base", "size"]][row].tolist()
        frame = characters.frames[turn]
        box = left, top, right, bottom = characters.ink([row])[0]
        wide, high, low = (length / size for length in (right - left, base - top, base - bottom))
        on_page = min(left, top, frame.size[0] - right, frame.size[1] - bottom) > 0
        is_glyph = on_page and 0.1 < wide < 1.5 and 0.1 < high - low < 1.5
        if "symbol" in font.lower() and "\uf020" <= char <= "\uf0ff":
            name = in_symbol_font(char)
        elif high - low < 0.13 and wide > 0.3 and 0.1 < low < 0.45:
            name = char if char == "-" else "−"
        elif not is_glyph or len(self._names) > _MOST_GLYPHS:
            name = UNREADABLE if _is_nameless(char) else char
        else:
            image = self.pdf.render(page, _EM * POINTS_PER_INCH / size, frame.shown(box))
            upright = image.convert("L").rotate(90 * (frame.shown_turn - turn), expand=True)
            return _identify(_shape(ImageOps.invert(upright), wide, high, low), char)
        return _Name(name, name)


def _is_nameless(char: str) -> bool:
    return unicodedata.category(char) in ("Cc", "Co", "Cn") or char == UNREADABLE


def _identify(shape: np.ndarray, claimed: str) -> _Name:
    """The symbol that a glyph looks like, if that is clearly not the character that is claimed."""

    def distance(char: str) -> float:
        return float(abs(_shapes(char) - shape).sum(axis=1).min(initial=1))

    own = 1.0 if _is_nameless(claimed) else distance(claimed)
    if own < _ALIKE:
        return _Name(claimed, claimed)
    best, symbol = min((distance(symbol), symbol) for symbol in _SYMBOLS)
    if claimed == "0" and symbol in "/′":  # TeX's prime is a tall stroke, in the place of a zero.
        return _Name("′", "′")
    if best < _ALIKE and own > _CLEARLY * best:
        return _Name(symbol, symbol)
    if _is_nameless(claimed) or (claimed.isdigit() and own > 2 * _ALIKE):
        return _Name(UNREADABLE, UNREADABLE)
    return _Name(claimed, symbol if best < min(own, _CLEARLY * _ALIKE) else claimed)


def _shape(glyph: Image.Image, width: float, top: float, bottom: float) -> np.ndarray:
    """How dark each square of a grid over a glyph is, and its size, weighted to be summed.

    `glyph` is light on dark, and cut to its ink. The rest is in ems, from the baseline.
    """
    small = glyph.resize((_GRID, _GRID), Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(0.6))
    ink = np.asarray(ImageOps.autocontrast(small)).ravel() / (255 * _GRID**2)
    return np.append(ink, 0.2 * np.array([width, top, bottom]))


@cache
def _shapes(char: str) -> np.ndarray:
    shapes = []
    for font in _fonts():
        image = Image.new("L", (2 * _EM, 2 * _EM))
        ImageDraw.Draw(image).text((_EM / 2, 1.5 * _EM), char, 255, font, "ls")
        if box := image.getbbox():
            left, top, right, bottom = (edge / _EM for edge in box)
            shapes.append(_shape(image.crop(box), right - left, 1.5 - top, 1.5 - bottom))
    return np.reshape(shapes, (-1, _GRID**2 + 3))


@cache
def _fonts() -> list[ImageFont.FreeTypeFont]:
    """Some that come with matplotlib, which itself is slow to import."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"
    return [ImageFont.truetype(folder / f"{name}.ttf", _EM) for name in _FONTS]
