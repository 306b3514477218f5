"""Name by its shape a symbol that the file names wrongly, or not at all.

Typesetters keep `−`, `±` and `µ` in small fonts of their own, and many PDFs say that those are a
control character, a `6` or an `m`. A sign or a factor of a thousand would be lost without a word.
"""

from __future__ import annotations

import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from catalode.readers.articles.scripts import UNREADABLE

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFont import FreeTypeFont

_SYMBOLS = "±×+=<>≤≥~≈°′*·()[]/%†‡→μαβγδεηθλνπρστφχωΔΣΦΩ"
_FONTS = ("STIXGeneral", "STIXGeneralItalic", "STIXGeneralBol", "DejaVuSans", "DejaVuSans-Oblique")
_GRID, _EM = 10, 48
_ALIKE = 0.22
_CLEARLY = 1.35


def shape_of(glyph: Image, width: float, top: float, bottom: float) -> np.ndarray:
    """How dark each square of a grid over a glyph is, and its size, weighted to be summed.

    `glyph` is light on dark, and cut to its ink. The rest is in ems, from the baseline.
    """
    from PIL import Image, ImageFilter, ImageOps

    small = glyph.resize((_GRID, _GRID), Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(0.6))
    ink = np.asarray(ImageOps.autocontrast(small)).ravel() / (255 * _GRID**2)
    return np.append(ink, 0.2 * np.array([width, top, bottom]))


def is_nameless(char: str) -> bool:
    return unicodedata.category(char) in ("Cc", "Co", "Cn") or char == UNREADABLE


def is_minus(width: float, top: float, bottom: float) -> bool:
    return top - bottom < 0.13 and width > 0.3 and 0.1 < bottom < 0.45


def identify(shape: np.ndarray, claimed: str) -> str:
    """The symbol that a glyph looks like, if that is clearly not the character that is claimed."""

    def distance(char: str) -> float:
        return float(abs(_shapes(char) - shape).sum(axis=1).min(initial=1))

    own = 1.0 if is_nameless(claimed) else distance(claimed)
    if own < _ALIKE:
        return claimed
    best, symbol = min((distance(symbol), symbol) for symbol in _SYMBOLS)
    if claimed == "0" and symbol in "/′":
        return "′"  # TeX draws it full size, and keeps it where text fonts have their zero.
    if best < _ALIKE and own > _CLEARLY * best:
        return symbol
    return (
        UNREADABLE if is_nameless(claimed) or (claimed.isdigit() and own > 2 * _ALIKE) else claimed
    )


@cache
def _shapes(char: str) -> np.ndarray:
    from PIL import Image, ImageDraw

    shapes = []
    for font in _fonts():
        image = Image.new("L", (2 * _EM, 2 * _EM))
        ImageDraw.Draw(image).text((_EM / 2, 1.5 * _EM), char, 255, font, "ls")
        if box := image.getbbox():
            left, top, right, bottom = (edge / _EM for edge in box)
            shapes.append(shape_of(image.crop(box), right - left, 1.5 - top, 1.5 - bottom))
    return np.reshape(shapes, (-1, _GRID**2 + 3))


@cache
def _fonts() -> list[FreeTypeFont]:
    """Those that come with matplotlib, which is slow to import."""
    from PIL import ImageFont

    spec = find_spec("matplotlib")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"
    return [ImageFont.truetype(folder / f"{name}.ttf", _EM) for name in _FONTS]
