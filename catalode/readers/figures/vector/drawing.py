"""What a PDF's page draws: strokes, glyphs and images, placed in the pixels of its picture."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from catalode.readers.figures.boxes import Box
from catalode.readers.figures.digitised import Colour
from catalode.util import limits

if TYPE_CHECKING:
    from pypdfium2 import PdfPage

_DEEPEST_FORM = 15
_T = np.linspace(0, 1, 7)[1:, None]
_BEZIER = np.hstack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


@dataclass(frozen=True, eq=False)
class Stroke:
    """What the pen draws without being lifted."""

    places: np.ndarray
    fill: Colour | None
    line: Colour | None
    path: int
    """Strokes of one path share its number."""
    dashes: tuple[float, ...] = ()

    @cached_property
    def box(self) -> Box:
        return Box.of_places(self.places)

    @cached_property
    def closed(self) -> bool:
        returns = len(self.places) > 3 and np.hypot(*(self.places[0] - self.places[-1])) < 0.3
        return self.fill is not None or bool(returns)


class Glyph(NamedTuple):
    text: str
    box: Box
    """As wide as its advance."""
    origin: tuple[float, float]
    size: float
    turns: int
    """Quarter turns from level, against the clock."""


@dataclass
class Drawing:
    strokes: list[Stroke] = field(default_factory=list)
    glyphs: list[Glyph] = field(default_factory=list)
    images: list[tuple[Box, float]] = field(default_factory=list)
    """Each one's place, and the width of its pixels."""


def read_drawing(where: str, page: PdfPage, size: tuple[int, int]) -> Drawing:
    from pypdfium2 import raw

    drawing, count = Drawing(), 0
    to_picture = _page_matrix(page, size)
    matrices = {0: to_picture}
    for number, item in enumerate(page.get_objects(max_depth=_DEEPEST_FORM)):
        if item.type not in (raw.FPDF_PAGEOBJ_FORM, raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            continue
        a, b, c, d, e, f = item.get_matrix().get()
        matrix = np.array([[a, b, 0], [c, d, 0], [e, f, 1]]) @ matrices[item.level]
        if item.type == raw.FPDF_PAGEOBJ_FORM:
            matrices[item.level + 1] = matrix
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE:
            box = Box.of_places(_through(matrix, [(0, 0), (1, 1)]))
            drawing.images.append((box, box.size / max(*item.get_px_size(), 1)))
        else:
            count += raw.FPDFPath_CountSegments(item)
            remedy = "Save the plot as an image."
            limits.check(where, "drawn points", count, limits.DRAWN_POINTS, remedy)
            drawing.strokes += _strokes(item.raw, matrix, number)
    drawing.glyphs += _glyphs(page, to_picture)
    return drawing


def _page_matrix(page: PdfPage, size: tuple[int, int]) -> np.ndarray:
    """From the page's own coordinates, whatever its crop box and rotation, to pixels."""
    from pypdfium2 import raw

    corners = np.array([(0, 0, 1), (size[0], 0, 1), (0, size[1], 1)])
    on_page = []
    for column, row, _ in corners.tolist():
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDF_DeviceToPage(page, 0, 0, *size, 0, column, row, x, y)
        on_page.append((x.value, y.value, 1))
    return np.linalg.solve(on_page, corners)


def _through(matrix: np.ndarray, places: Any) -> np.ndarray:
    return np.asarray(places, dtype=float) @ matrix[:2, :2] + matrix[2, :2]


def _strokes(path: Any, matrix: np.ndarray, number: int) -> Iterator[Stroke]:
    from pypdfium2 import raw

    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    fill = _colour(raw.FPDFPageObj_GetFillColor, path) if filled.value else None
    line = _colour(raw.FPDFPageObj_GetStrokeColor, path) if stroked.value else None
    if fill is None and line is None:
        return
    dashes = (ctypes.c_float * max(raw.FPDFPageObj_GetDashCount(path), 0))()
    raw.FPDFPageObj_GetDashArray(path, dashes, len(dashes))
    pieces: list[list[Any]] = []
    controls = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO or not pieces:
            pieces.append([(x.value, y.value)])
        elif kind == raw.FPDF_SEGMENT_LINETO:
            pieces[-1].append((x.value, y.value))
        else:
            controls.append((x.value, y.value))
            if len(controls) == 3:
                pieces[-1] += (_BEZIER @ [pieces[-1][-1], *controls]).tolist()
                controls = []
    for piece in pieces:
        if len(piece) > (1 if line else 2):
            yield Stroke(
                _through(matrix, piece),
                fill if len(piece) > 2 else None,
                line,
                number,
                tuple(dashes),
            )


def _colour(getter: Any, path: Any) -> Colour | None:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    if not (getter(path, red, green, blue, alpha) and alpha.value):
        return None
    return red.value, green.value, blue.value


def _glyphs(page: PdfPage, to_picture: np.ndarray) -> Iterator[Glyph]:
    from pypdfium2 import raw

    text = page.get_textpage()
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        letter = chr(code) if 0 <= code < 0x110000 else "?"
        if letter.isspace() or raw.FPDFText_IsGenerated(text, index):
            continue
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetMatrix(text, index, matrix)
        along, up = np.array([(matrix.a, matrix.b), (matrix.c, matrix.d)]) @ to_picture[:2, :2]
        corners = np.reshape(text.get_charbox(index, loose=True), (2, 2))
        is_hyphen = letter in "\x02\xad"  # PDFium's own at the end of a line, and a soft one
        yield Glyph(
            "-" if is_hyphen else letter if letter.isprintable() else "?",
            Box.of_places(_through(to_picture, corners)),
            tuple(_through(to_picture, (x.value, y.value))),
            abs(raw.FPDFText_GetFontSize(text, index)) * float(np.hypot(*up)),
            round(np.arctan2(-along[1], along[0]) / (np.pi / 2)) % 4,
        )
