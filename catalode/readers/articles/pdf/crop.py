"""The part of a page on which values were printed, with their cells marked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from catalode.readers import archives
from catalode.readers.articles.pdf.document import POINTS_PER_INCH, Box, open_pdf, union

if TYPE_CHECKING:
    from PIL.Image import Image

_DPI = 200
_MARGIN = 70
_PADDING = 1.5
_MARK = (213, 94, 0)


def marked_crop(
    name: str, content: bytes, page: int, cells: Sequence[Box], around: Sequence[Box] = ()
) -> Image:
    """`cells` outlined, in a view that also takes in `around`, such as the rest of their table."""
    from PIL import ImageDraw

    left, top, right, bottom = union([*cells, *around])
    left, top = max(left - _MARGIN, 0), max(top - _MARGIN, 0)
    with open_pdf(*archives.gunzip(name, content)) as pdf:
        image = pdf.render(page, _DPI, (left, top, right + _MARGIN, bottom + _MARGIN))
    pen, scale = ImageDraw.Draw(image, "RGBA"), _DPI / POINTS_PER_INCH
    for x0, y0, x1, y1 in cells:
        corners = [x0 - left - _PADDING, y0 - top - _PADDING]
        corners += [x1 - left + _PADDING, y1 - top + _PADDING]
        pen.rectangle([at * scale for at in corners], (*_MARK, 30), _MARK, width=3)
    return image
