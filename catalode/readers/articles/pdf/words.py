"""A page's text layer as words, each with its place, size and height above the line."""

from __future__ import annotations

import ctypes
import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from catalode.readers.articles.pdf.document import Box
from catalode.readers.articles.pdf.frames import Frame
from catalode.readers.articles.scripts import UNREADABLE
from catalode.readers.notation.marks import raised

_LINE_END_HYPHEN = 2
_PRIVATE = 0x100000
"""Where the characters start that Unicode leaves without a meaning."""
_SCRIPT_SIZE = 0.9
_ACCENTS = dict(zip("`´ˆ˜¨˚ˇ¸", "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", strict=True))
"""Some typesetters print a letter and its accent one over the other."""


@dataclass(slots=True)
class Word:
    """Characters of one font and size on one baseline, with no space among them."""

    text: str
    x0: float
    x1: float
    base: float
    """Of a subscript or superscript: the baseline of the text that it belongs to."""
    size: float
    font: str
    spaced: bool
    """Whether the file has a space before it, which seldom parts two cells."""
    level: int = 0
    """1 for a superscript, and -1 for a subscript."""


class Style(NamedTuple):
    frame: Frame | None
    """None for slanted text, such as a watermark."""
    base: float
    size: float
    font: str


Samples = dict[tuple[str, int], tuple[int, Style]]
"""By font and code, the index and style of one such character of the page."""


def read_words(
    text_page: Any, frame: Frame, hidden: set[int]
) -> tuple[dict[int, list[Word]], Samples]:
    """In the file's order, by the turn of the page at which they stand upright."""
    handle, rect = text_page.raw, pdfium.FS_RECTF()
    text_object = ctypes.CFUNCTYPE(ctypes.c_void_p, type(handle), ctypes.c_int)(
        ctypes.cast(pdfium.FPDFText_GetTextObject, ctypes.c_void_p).value or 0
    )
    words: dict[int, list[Word]] = defaultdict(list)
    samples: Samples = {}
    word, owner, space, turn = None, None, 0, 0
    style = Style(None, 0, 0, "")
    for index in range(text_page.count_chars()):
        code = pdfium.FPDFText_GetUnicode(handle, index)
        if code in (10, 13, 32, 9, 0xA0) or 0x2000 <= code <= 0x200A:
            if pdfium.FPDFText_IsGenerated(handle, index):
                space = max(space, code == 32)
                continue
            after_digit = word and word.text[-1] in "0123456789."
            if not ((after_digit or code != 32) and _has_ink(handle, index)):
                space = 2
                continue
            code += _PRIVATE
        if (found := text_object(handle, index)) != owner:
            owner, style = found, _style(handle, index, frame)
        upright, base, size, font = style
        if upright is None or owner in hidden:
            continue
        pdfium.FPDFText_GetLooseCharBox(handle, index, rect)
        x0, _, x1, _ = upright.box(rect.left, rect.bottom, rect.right, rect.top)
        if code == _LINE_END_HYPHEN and pdfium.FPDFText_IsHyphen(handle, index):
            code = ord("-")
        text = chr(code) if code < 0x110000 else UNREADABLE
        samples[font, code] = index, style
        if word and text in _ACCENTS and word.x1 - size < (x0 + x1) / 2 < word.x1:
            word.text += _ACCENTS[text]
            continue
        if word and word.text[-1] in _ACCENTS and word.x1 - size < x0 < word.x1 - 0.2 * size:
            word.text, text, word.base = word.text[:-1], text + _ACCENTS[word.text[-1]], base
        if (
            word
            and turn == upright.turn
            and font == word.font
            and abs(base - word.base) < 0.08 * size
            and abs(size - word.size) < 0.1 * size
            and -1.2 * size < x0 - word.x1 < (0.08 if space else 0.18) * size
        ):
            if (
                text.isalnum()
                and (text.isdigit() or word.text[-1].isdigit())
                and _is_superior(handle, index, style)
            ):
                sign = word.text[-1] in "-−–"
                word.text, text = word.text[: len(word.text) - sign], raised("-" * sign + text)
            word.text += text
            word.x1 = max(word.x1, x1)
        else:
            word, turn = Word(text, x0, x1, base, size, font, space == 2), upright.turn
            words[turn].append(word)
        space = 0
    for same_turn in words.values():
        same_turn[:] = [word for word in same_turn if word.text]
        for word in same_turn:  # PDFium gives UTF-16, in which one character may be two.
            word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        _attach_scripts(same_turn)
    return words, samples


def _ink(handle: Any, index: int) -> Box:
    left, right, bottom, top = edges = [ctypes.c_double() for _ in range(4)]
    pdfium.FPDFText_GetCharBox(handle, index, *edges)
    return left.value, bottom.value, right.value, top.value


def _is_superior(handle: Any, index: int, style: Style) -> bool:
    """Some fonts have raised forms of their own, which the file sets on the line like any other."""
    assert style.frame
    _, top, _, bottom = style.frame.box(*_ink(handle, index))
    return style.base - bottom > 0.22 * style.size and bottom - top > 0.2 * style.size


def _has_ink(handle: Any, index: int) -> bool:
    """A font with no names for its glyphs may have a digit or a sign where others have a space."""
    left, bottom, right, top = _ink(handle, index)
    return min(right - left, top - bottom) > 0.2


def _style(handle: Any, index: int, frame: Frame) -> Style:
    matrix, x, y = pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetMatrix(handle, index, matrix)
    quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    upright = frame._replace(turn=round(quarters) % 4)
    size = abs(
        pdfium.FPDFText_GetFontSize(handle, index) * (matrix.c if upright.turn % 2 else matrix.d)
    )
    if not (abs(quarters - round(quarters)) < 0.03 and size > 1):
        return Style(None, 0, 0, "")
    pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
    name = ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    base = upright.box(x.value, y.value, x.value, y.value)[1]
    return Style(upright, base, size, name.value.decode("latin-1"))


def _attach_scripts(words: list[Word]) -> None:
    """Put each small word that touches a larger one, a little off its line, on that line."""
    for ordered in (words, words[::-1]):
        for host, word in pairwise(ordered):
            if word.level or abs(host.base - word.base) < 0.04 * host.size:
                continue
            rise = (host.base - word.base) / host.size
            gap = max(word.x0 - host.x1, host.x0 - word.x1) / host.size
            small = word.size < _SCRIPT_SIZE * host.size and gap < 0.55
            small &= ordered is words or (len(word.text) < 6 and host.text[0] not in "®™©")
            lifted = ordered is words and rise > 0.25 and abs(gap) < 0.15 and len(word.text) < 4
            if (small or lifted) and (0.15 < rise < 0.65 or -0.45 < rise < 0):
                word.level, word.base, word.size = (1 if rise > 0 else -1), host.base, host.size
