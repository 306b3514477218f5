"""Open a PDF within the stated limits, and draw its pages. Scripts and forms are never run."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from catalode.errors import CatalodeError
from catalode.util import limits

if TYPE_CHECKING:
    from PIL.Image import Image
    from pypdfium2 import PdfDocument, PdfPage

POINTS_PER_INCH = 72

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in points from the top left of the page as a viewer shows it."""

_ONE_THREAD = threading.RLock()
"""PDFium is not thread-safe, even across documents."""


@dataclass(frozen=True)
class Pdf:
    name: str
    document: PdfDocument
    _last_page: dict[int, PdfPage] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.document)

    def page(self, number: int) -> PdfPage:
        """Pages count from 1, as a viewer counts them."""
        if not 1 <= number <= len(self):
            raise CatalodeError(f"{self.name} has no page {number}. Its last is {len(self)}.")
        if number not in self._last_page:  # Loading a page takes longer than most work on it.
            self._last_page.clear()
            self._last_page[number] = self.document[number - 1]
        return self._last_page[number]

    def render(self, number: int, dpi: float, box: Box | None = None) -> Image:
        """An RGB image of a page, or of the part of it in `box`."""
        page, scale = self.page(number), dpi / POINTS_PER_INCH
        width, height = page.get_size()
        left, top, right, bottom = box or (0, 0, width, height)
        left, top, right, bottom = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
        where = f"{self.name}, page {number}"
        if min(right - left, bottom - top) * scale < 3:
            raise CatalodeError(
                f"{where}: that region lies outside the page, which is {width:.0f} points wide "
                f"and {height:.0f} high."
            )
        pixels = math.ceil((right - left) * (bottom - top) * scale**2)
        limits.check(
            where, f"pixels at {dpi:g} dpi", pixels, limits.PIXELS, "Choose a smaller region."
        )
        margins = (left, height - bottom, width - right, top)
        return page.render(scale=scale, crop=margins).to_pil().convert("RGB")


def union(boxes: Iterable[Box]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)


def is_pdf(content: bytes) -> bool:
    return content[:1024].lstrip(b"\xef\xbb\xbf\0 \t\r\n").startswith(b"%PDF-")


@contextmanager
def open_pdf(name: str, content: bytes) -> Iterator[Pdf]:
    """Whatever PDFium cannot read inside the block becomes a message that names the file."""
    import pypdfium2
    from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

    try:
        with _ONE_THREAD, closing(pypdfium2.PdfDocument(content)) as document:
            limits.check(
                name, "pages", len(document), limits.PDF_PAGES, "Save the pages that you need."
            )
            yield Pdf(name, document)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise CatalodeError(
                f"{name} is encrypted. Open it with its password, and save a copy without one."
            ) from error
        raise CatalodeError(f"{name} is a damaged PDF. Get a whole copy.") from error
