"""A page as a picture to look at."""

from __future__ import annotations

import io
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from catalode.readers.articles.pdf.document import POINTS_PER_INCH, open_pdf

if TYPE_CHECKING:
    from PIL.Image import Image

_PAGE_PIXELS = 2200
_MOST_PIXELS = 4000
"""Along the longer side."""


@dataclass(frozen=True)
class PageView:
    png: bytes = field(repr=False)
    size: tuple[float, float]
    """In the units in which places are given: a page's points, or an image's pixels."""
    pages: int = 1
    """How many the file has."""

    @classmethod
    def of(cls, image: Image, size: tuple[float, float], pages: int = 1) -> PageView:
        buffer = io.BytesIO()
        image.reduce(1 + max(image.size) // _MOST_PIXELS).save(buffer, "PNG", compress_level=1)
        return cls(buffer.getvalue(), size, pages)


def view_page(name: str, content: bytes, number: int) -> PageView:
    with open_pdf(name, content) as pdf:
        size, pages = pdf.page(number).get_size(), len(pdf)
        image = pdf.render(number, POINTS_PER_INCH * _PAGE_PIXELS / max(*size, 1))
    return PageView.of(image, size, pages)
