"""The part of a page or the figure in which values were printed, with their places marked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from catalode.readers import archives
from catalode.readers.articles.pdf.document import POINTS_PER_INCH, Box, is_pdf, open_pdf, union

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

    name, content = archives.gunzip(name, content)
    if is_pdf(content):
        left, top, right, bottom = union([*cells, *around])
        left, top, scale = max(left - _MARGIN, 0), max(top - _MARGIN, 0), _DPI / POINTS_PER_INCH
        with open_pdf(name, content) as pdf:
            image = pdf.render(page, _DPI, (left, top, right + _MARGIN, bottom + _MARGIN))
    else:
        image, left, top, scale = _figure(name, content)
    pen = ImageDraw.Draw(image, "RGBA")
    for x0, y0, x1, y1 in cells:
        corners = [x0 - left - _PADDING, y0 - top - _PADDING]
        corners += [x1 - left + _PADDING, y1 - top + _PADDING]
        pen.rectangle([at * scale for at in corners], (*_MARK, 30), _MARK, width=3)
    return image


def _figure(name: str, content: bytes) -> tuple[Image, float, float, float]:
    """A project's picture, where its left and top were in the original, and how it is enlarged."""
    from catalode.readers.figures.picture import open_image
    from catalode.readers.figures.project import load_figure

    figure = load_figure(name, content, None)
    image, _ = open_image(name, figure.picture or b"")
    left, top, right, _bottom = figure.origin.get("region", (0, 0, *image.size))
    return image, left, top, image.width / (right - left)
