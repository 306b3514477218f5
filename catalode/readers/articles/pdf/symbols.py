"""Name by its shape a symbol that the file names wrongly, or not at all.

Typesetters keep `−`, `±` and `µ` in small fonts of their own, and many PDFs say that those are a
control character, a `6` or an `m`. A sign or a factor of a thousand would be lost without a word.
"""

from __future__ import annotations

import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from catalode.readers.articles.scripts import UNREADABLE

if TYPE_CHECKING:
    from PIL.Image import Image

_SYMBOLS = "±×+=<>≤≥~≈°′*·()[]/%†‡→μαβγδεηθλνπρστφχωΔΣΦΩ"
_FONTS = ("STIXGeneral", "STIXGeneralItalic", "STIXGeneralBol", "DejaVuSans", "DejaVuSans-Oblique")
_GRID, _EM = 10, 48
_ALIKE = 0.22
_CLEARLY = 1.35


class Shape(NamedTuple):
    ink: bytes
    """How dark each square of a grid over the glyph is."""
    width: float
    top: float
    bottom: float
    """In ems, the last two above the baseline."""

    @classmethod
    def of(cls, glyph: Image, width: float, top: float, bottom: float) -> Shape:
        """`glyph` is light on dark, and cut to its ink."""
        from PIL import Image, ImageFilter, ImageOps

        small = glyph.resize((_GRID, _GRID), Image.Resampling.BOX).filter(
            ImageFilter.GaussianBlur(0.6)
        )
        return cls(ImageOps.autocontrast(small).tobytes(), width, top, bottom)

    def distance(self, other: Shape) -> float:
        ink = sum(map(abs, map(int.__sub__, self.ink, other.ink))) / (255 * _GRID**2)
        return ink + 0.2 * sum(abs(a - b) for a, b in zip(self[1:], other[1:], strict=True))


def is_nameless(char: str) -> bool:
    return unicodedata.category(char) in ("Cc", "Co", "Cn") or char == UNREADABLE


def is_minus(width: float, top: float, bottom: float) -> bool:
    return top - bottom < 0.13 and width > 0.3 and 0.1 < bottom < 0.45


def identify(shape: Shape, claimed: str) -> str:
    """The symbol that a glyph looks like, if that is clearly not the character that is claimed."""

    def distance(char: str) -> float:
        return min((shape.distance(known) for known in _shapes(char)), default=1.0)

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
def _shapes(char: str) -> list[Shape]:
    from PIL import Image, ImageDraw

    shapes = []
    for font in _fonts():
        image = Image.new("L", (2 * _EM, 2 * _EM))
        ImageDraw.Draw(image).text((_EM / 2, 1.5 * _EM), char, 255, font, "ls")
        if box := image.getbbox():
            left, top, right, bottom = (edge / _EM for edge in box)
            shapes.append(Shape.of(image.crop(box), right - left, 1.5 - top, 1.5 - bottom))
    return shapes


@cache
def _fonts() -> list:
    """Those that come with matplotlib, which is slow to import."""
    from PIL import ImageFont

    spec = find_spec("matplotlib")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"
    return [ImageFont.truetype(folder / f"{name}.ttf", _EM) for name in _FONTS]
