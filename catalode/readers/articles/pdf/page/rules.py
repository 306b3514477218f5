"""A page's ruled lines, and the edges of its shaded areas, which serve as rules too."""

from __future__ import annotations

import ctypes
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from catalode.readers.articles.pdf.document import Box
from catalode.readers.articles.pdf.page.frames import Frame

_THICKEST = 3.5
_MOST_SEGMENTS = 5_000
_MOST_SHADES = 2_000
_DEEPEST_FORM = 8


class Rule(NamedTuple):
    at: float
    """Its y if it lies along the text, and else its x."""
    start: float
    end: float


@dataclass
class Drawing:
    """In PDF's own coordinates."""

    strokes: list[Box] = field(default_factory=list)
    shades: dict[tuple[int, ...], list[Box]] = field(default_factory=lambda: defaultdict(list))
    """By colour."""
    sketches: list[Box] = field(default_factory=list)
    """Paths with slanted lines, such as bonds."""
    images: list[Box] = field(default_factory=list)
    hidden: set[int] = field(default_factory=set)
    """The addresses of text that is clipped away, as is the page around a figure cut from it."""

    @classmethod
    def of(cls, page: Any) -> Drawing:
        drawing = cls()
        count = pdfium.FPDFPage_CountObjects(page.raw)
        objects = (pdfium.FPDFPage_GetObject(page.raw, at) for at in range(count))
        drawing._add(objects, PdfMatrix(), page.get_bbox())
        return drawing

    def rules(self, frame: Frame) -> tuple[list[Rule], list[Rule]]:
        """Those along the text, from the top, and those across it, from the left."""
        boxes = [frame.box(*stroke) for stroke in self.strokes]
        along = [
            Rule((y0 + y1) / 2, x0, x1)
            for x0, y0, x1, y1 in boxes
            if y1 - y0 < min(_THICKEST, x1 - x0 + 0.5)
        ]
        across = [
            Rule((x0 + x1) / 2, y0, y1)
            for x0, y0, x1, y1 in boxes
            if x1 - x0 < min(_THICKEST, y1 - y0)
        ]
        for shades in self.shades.values():
            along += _outer_edges([frame.box(*shade) for shade in shades[:_MOST_SHADES]])
        return _joined(along), _joined(across)

    def is_scan(self, frame: Frame) -> bool:
        """Whether one image covers most of the page."""
        width, height = frame.size
        return any((x1 - x0) * (y1 - y0) > 0.75 * width * height for x0, y0, x1, y1 in self.images)

    def _add(self, objects: Iterable[Any], outer: PdfMatrix, clip: Box, depth: int = 0) -> None:
        own = pdfium.FS_MATRIX()
        for item in objects:
            kind = pdfium.FPDFPageObj_GetType(item)
            if depth and not _is_seen(item, outer, clip):
                self.hidden.add(ctypes.addressof(item.contents))
                if kind != pdfium.FPDF_PAGEOBJ_FORM:
                    continue
            if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                continue
            pdfium.FPDFPageObj_GetMatrix(item, own)
            matrix = PdfMatrix.from_raw(own).multiply(outer)
            if kind == pdfium.FPDF_PAGEOBJ_PATH:
                self._add_path(item, matrix)
            elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:  # Some rules are one stretched pixel.
                box = matrix.on_rect(0, 0, 1, 1)
                (self.strokes if _is_thin(box) else self.images).append(box)
            elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                count = pdfium.FPDFFormObj_CountObjects(item)
                inner = (pdfium.FPDFFormObj_GetObject(item, at) for at in range(count))
                self._add(inner, matrix, _clipped(item, outer, clip), depth + 1)

    def _add_path(self, path: Any, matrix: PdfMatrix) -> None:
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        pdfium.FPDFPath_GetDrawMode(path, filled, stroked)
        fill = _colour(pdfium.FPDFPageObj_GetFillColor, path) if filled else None
        stroke = _colour(pdfium.FPDFPageObj_GetStrokeColor, path) if stroked else None
        for points in _outlines(path, matrix) if fill or stroke else ():
            sides, box = list(map(_around, pairwise(points))), _around(points)
            if not all(map(_is_thin, sides)):
                self.sketches.append(box)
            elif _is_thin(box):
                self.strokes.append(box)
            elif stroke:
                self.strokes += sides
            elif fill and len(points) <= 6:
                self.shades[fill].append(box)


def _is_seen(item: Any, outer: PdfMatrix, clip: Box) -> bool:
    edges = [ctypes.c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(item, *edges)
    x0, y0, x1, y1 = outer.on_rect(*(edge.value for edge in edges))
    left, bottom, right, top = _clipped(item, outer, clip)
    return bool(max(x0, left) <= min(x1, right) and bottom - 1 < (y0 + y1) / 2 < top + 1)


def _clipped(item: Any, outer: PdfMatrix, clip: Box) -> Box:
    """What is left of `clip` within the object's own clipping paths, if they are rectangles."""
    paths = pdfium.FPDFPageObj_GetClipPath(item)
    for at in range(pdfium.FPDFClipPath_CountPaths(paths)):
        count = pdfium.FPDFClipPath_CountPathSegments(paths, at)
        if 3 < count < 7:
            corners = (pdfium.FPDFClipPath_GetPathSegment(paths, at, each) for each in range(count))
            x0, y0, x1, y1 = _around(_point(corner, outer) for corner in corners)
            clip = max(x0, clip[0]), max(y0, clip[1]), min(x1, clip[2]), min(y1, clip[3])
    return clip


def _point(segment: Any, matrix: PdfMatrix) -> tuple[float, float]:
    x, y = ctypes.c_float(), ctypes.c_float()
    pdfium.FPDFPathSegment_GetPoint(segment, x, y)
    return matrix.on_point(x.value, y.value)


def _colour(getter: Any, path: Any) -> tuple[int, ...] | None:
    """None for what cannot be seen on white paper."""
    parts = [ctypes.c_uint() for _ in "rgba"]
    getter(path, *parts)
    *rgb, alpha = (part.value for part in parts)
    return tuple(rgb) if alpha and min(rgb) < 252 else None


def _outlines(path: Any, matrix: PdfMatrix) -> Iterator[list[tuple[float, float]]]:
    """The corners of each straight-sided part of a path."""
    points: list[tuple[float, float]] = []
    for at in range(min(pdfium.FPDFPath_CountSegments(path), _MOST_SEGMENTS)):
        segment = pdfium.FPDFPath_GetPathSegment(path, at)
        kind = pdfium.FPDFPathSegment_GetType(segment)
        if kind == pdfium.FPDF_SEGMENT_BEZIERTO:
            return
        if kind == pdfium.FPDF_SEGMENT_MOVETO and points:
            yield points
            points = []
        points.append(_point(segment, matrix))
    if points:
        yield points


def _around(points: Iterable[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _is_thin(box: Box) -> bool:
    return min(box[2] - box[0], box[3] - box[1]) < _THICKEST


def _outer_edges(shades: list[Box]) -> Iterator[Rule]:
    """The top and bottom edges at which one colour ends."""
    for x0, y0, x1, y1 in shades:
        middle = (x0 + x1) / 2
        stacked = [(top, bottom) for left, top, right, bottom in shades if left < middle < right]
        for edge, beyond in ((y0, y0 - 0.4), (y1, y1 + 0.4)):
            if not any(top < beyond < bottom for top, bottom in stacked):
                yield Rule(edge, x0, x1)


def _joined(pieces: list[Rule]) -> list[Rule]:
    """Pieces that meet end to end as one rule, since many are drawn cell by cell."""
    levels: list[list[Rule]] = []
    for piece in sorted(pieces):
        if levels and piece.at - levels[-1][0].at < 1.1:
            levels[-1].append(piece)
        else:
            levels.append([piece])
    rules: list[Rule] = []
    for level in levels:
        first, *others = sorted(level, key=lambda piece: piece.start)
        rules.append(first)
        for piece in others:
            if piece.start - rules[-1].end < 2.5:
                rules[-1] = rules[-1]._replace(end=max(piece.end, rules[-1].end))
            else:
                rules.append(piece)
    return sorted(rule for rule in rules if rule.end - rule.start > 5)
