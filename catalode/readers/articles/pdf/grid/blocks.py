"""The lines of text that make one cell."""

from __future__ import annotations

from dataclasses import dataclass

from catalode.readers.articles.pdf.document import Box, union
from catalode.readers.articles.pdf.grid.columns import Piece


@dataclass(eq=False)
class Block:
    pieces: list[Piece]
    """From the top."""
    row: int = 0
    rows: int = 1
    span: tuple[int, int] | None = None
    """Its first and last column, where it spans more than its text does."""
    doubt: str | None = None

    @property
    def first(self) -> int:
        return self.span[0] if self.span else min(piece.first for piece in self.pieces)

    @property
    def last(self) -> int:
        return self.span[1] if self.span else max(piece.last for piece in self.pieces)

    @property
    def base(self) -> float:
        return self.pieces[0].phrase.base

    @property
    def size(self) -> float:
        return self.pieces[0].phrase.size

    @property
    def box(self) -> Box:
        boxes = [piece.phrase.box for piece in self.pieces]
        return union(boxes) if len(boxes) > 1 else boxes[0]
