"""A page's coordinates, for each of the four ways in which text may stand on it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from catalode.readers.articles.pdf.document import Box

if TYPE_CHECKING:
    from pypdfium2 import PdfPage


class Frame(NamedTuple):
    """Points from the top left of a page that is turned clockwise by `turn` quarters."""

    edges: Box
    """The page's left, bottom, right and top in PDF's own coordinates."""
    turn: int
    shown_turn: int
    """As a viewer turns the page."""

    @classmethod
    def of(cls, page: PdfPage) -> Frame:
        """As a viewer shows it."""
        turn = page.get_rotation() // 90
        return cls(page.get_bbox(), turn, turn)

    @property
    def size(self) -> tuple[float, float]:
        return self.box(*self.edges)[2:]

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        """From PDF's own coordinates."""
        x0, y0, x1, y1 = self.edges
        if self.turn == 0:
            return left - x0, y1 - top, right - x0, y1 - bottom
        if self.turn == 1:
            return bottom - y0, left - x0, top - y0, right - x0
        if self.turn == 2:
            return x1 - right, bottom - y0, x1 - left, top - y0
        return y1 - top, x1 - right, y1 - bottom, x1 - left

    def shown(self, box: Box) -> Box:
        """Where a viewer shows `box`."""
        return _turned(box, self.size, self.shown_turn - self.turn)

    def from_shown(self, box: Box) -> Box:
        return _turned(box, self._replace(turn=self.shown_turn).size, self.turn - self.shown_turn)

    @property
    def across(self) -> int:
        """Which coordinate of the page as shown changes along a line of text: 0 for x, 1 for y."""
        return (self.shown_turn - self.turn) % 2


def _turned(box: Box, size: tuple[float, float], quarters: int) -> Box:
    for _ in range(quarters % 4):
        box, size = (size[1] - box[3], box[0], size[1] - box[1], box[2]), (size[1], size[0])
    return box
