"""An image, or a PDF's page, as pixels within the stated limits."""

from __future__ import annotations

import hashlib
import io
import math
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from catalode.errors import CatalodeError
from catalode.readers.articles.pdf.document import POINTS_PER_INCH, is_pdf, open_pdf
from catalode.readers.figures.boxes import Box
from catalode.readers.figures.captions import list_figures
from catalode.readers.figures.vector.drawing import Drawing, read_drawing
from catalode.util import limits

_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP")
_DPI = 300
_PAGE_PIXELS = 12_000_000
"""A poster is drawn at a lower resolution."""


@dataclass(eq=False)
class Picture:
    where: str
    image: Image.Image
    """In RGB."""
    origin: dict[str, Any]
    content: bytes | None = field(default=None, repr=False)
    """The file itself, if a browser shows it as `image`."""
    zoom: float = 1.0
    """Pixels for each unit in which a user gives places: an image's pixel or a page's point."""
    drawing: Drawing = field(default_factory=Drawing, repr=False)

    @property
    def box(self) -> Box:
        return Box(0, 0, *self.image.size)

    @property
    def size(self) -> tuple[float, float]:
        """In the units in which a user gives places."""
        width, height = (math.floor(100 * it / self.zoom) / 100 for it in self.image.size)
        return width, height

    def colour_at(self, x: float, y: float) -> tuple[int, int, int]:
        """Of the ink at a pixel or just beside it, since a thin line is hard to hit."""
        reach = max(2, self.box.size // 700)
        x, y = np.clip((x, y), 0, np.subtract(self.image.size, 1)).astype(int).tolist()
        near = Box(x, y, x + 1, y + 1).grown(reach).within(self.box)
        pixels = np.asarray(self.image.crop(near)).reshape(-1, 3).astype(int)
        # A marker's colour says more than its black edge does.
        ink = 2 * np.ptp(pixels, axis=1) + (255 - pixels.min(axis=1)) / 2
        red, green, blue = np.median(pixels[ink >= 0.9 * ink.max()], axis=0).astype(int).tolist()
        return red, green, blue

    def grain(self, box: Box) -> float:
        """The width of the figure's own pixels: a page's image may be coarser than the page."""
        return max([1.0, *self._images_in(box)])

    def has_image(self, box: Box) -> bool:
        return bool(self._images_in(box))

    def _images_in(self, box: Box) -> list[float]:
        """The pixel widths of a page's images, if together they fill most of the box."""
        parts = [(place.within(box).area, size) for place, size in self.drawing.images]
        return (
            [size for area, size in parts if area]
            if sum(it[0] for it in parts) > 0.7 * box.area
            else []
        )

    def png(self, box: Box) -> bytes:
        buffer = io.BytesIO()
        self.image.crop(box).save(buffer, "PNG", compress_level=3)
        return buffer.getvalue()


def open_picture(name: str, content: bytes, page: int | None = None) -> Picture:
    origin: dict[str, Any] = {"file": name, "sha256": hashlib.sha256(content).hexdigest()}
    if not is_pdf(content):
        if page not in (None, 1):
            raise CatalodeError(f"{name} is an image, so it has no page {page}.")
        image, as_it_is = open_image(name, content)
        return Picture(name, image, origin, content if as_it_is else None)
    with open_pdf(name, content) as pdf:
        if page is None and len(pdf) > 1:
            found = "".join(
                f"\n  {label}: page {at}" for label, at in list_figures(pdf).pages.items()
            )
            raise CatalodeError(
                f"{name} has {len(pdf)} pages. Give the figure's with --page.{found}"
            )
        page = 1 if page is None else page
        where, (width, height) = f"{name}, page {page}", pdf.page(page).get_size()
        dpi = min(_DPI, POINTS_PER_INCH * math.sqrt(_PAGE_PIXELS / max(width * height, 1)))
        image = pdf.render(page, dpi)
        drawing = read_drawing(where, pdf.page(page), image.size)
    return Picture(where, image, origin | {"page": page}, None, image.width / width, drawing)


def open_image(name: str, content: bytes) -> tuple[Image.Image, bool]:
    """Upright and on white, and whether a browser shows the file itself so."""
    smaller = "Crop it to the plot, or save it at a lower resolution."
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            opened = Image.open(io.BytesIO(content), formats=_FORMATS)
        limits.check(name, "pixels", opened.width * opened.height, limits.PIXELS, smaller)
        as_it_is = opened.format in ("PNG", "JPEG") and not opened.getexif()
        image = ImageOps.exif_transpose(opened)
        if image.mode.startswith("I"):
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        if image.has_transparency_data:
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA"))
        return image.convert("RGB"), as_it_is
    except Image.DecompressionBombError:
        limits.check(name, "pixels", limits.PIXELS + 1, limits.PIXELS, smaller)
        raise
    except Image.UnidentifiedImageError:
        raise CatalodeError(
            f"{name} is neither a PDF nor an image in one of {', '.join(_FORMATS)}. "
            "Save the figure as one of them."
        ) from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise CatalodeError(f"{name} is a damaged image ({error}). Get a whole copy.") from error
