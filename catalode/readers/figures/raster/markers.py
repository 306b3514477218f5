"""Place markers of known shapes so that together they explain a colour's ink.

The marker that explains most goes first, and what it covers no longer counts for the next, which
is how markers that overlap are told apart. Another colour may hide a part of a marker.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from catalode.readers.figures.raster.shapes import RIM, Shape
from catalode.util import limits

_MOST_MARKERS = 1500
_MOST_PLACES = 60_000
"""A shape that fits in more places is a piece of a thick line."""
_LEAST_NEW = {False: 0.14, True: 0.3}
"""The share of a filled or an open marker that no other may explain."""


@dataclass(eq=False)
class Placed:
    shape: Shape
    places: np.ndarray
    """Of the centres of area."""
    clear: np.ndarray
    """The share of each one's outline that is in view."""


@dataclass(eq=False)
class _Candidates:
    shape: Shape
    rows: np.ndarray
    columns: np.ndarray
    fixed: np.ndarray
    """The part of the score that does not depend on other markers."""
    clear: np.ndarray
    gain: np.ndarray


def place_markers(
    cover: np.ndarray, others: np.ndarray, shapes: list[Shape], pen: float
) -> list[Placed]:
    """`others` is the cover of all other ink, and `pen` the width of a joining line."""
    half = len(shapes[0].cover) // 2
    cover, others = (np.pad(it, 2 * half) for it in (cover, others))
    board = _Board(cover, list(_candidates(cover, others, shapes, pen)))
    board.fill()
    for _ in range(2):
        board.shuffle()
    return [
        Placed(it.shape, board.places(number) - 2 * half, it.clear[board.chosen_of(number)])
        for number, it in enumerate(board.candidates)
    ]


def _candidates(
    cover: np.ndarray, others: np.ndarray, shapes: list[Shape], pen: float
) -> Iterator[_Candidates]:
    """The places at which a shape lies wholly on ink."""
    size = [fft.next_fast_len(it, real=True) for it in cover.shape]
    sharp = np.minimum(1.4 * cover, 1)
    spectra = {
        name: fft.rfft2(image, size)
        for name, image in (("own", cover), ("any", np.minimum(sharp + 1.6 * others, 1)))
    }

    def under(name: str, kernel: np.ndarray) -> np.ndarray:
        """The weighted mean of an image under a kernel, at each place."""
        kernel = (kernel / max(kernel.sum(), 1e-6)).astype(np.float32)
        whole = fft.irfft2(spectra[name] * fft.rfft2(kernel[::-1, ::-1], size), size)
        return whole[len(kernel) // 2 :, len(kernel) // 2 :]

    for shape in shapes:
        body, half = shape.body > 0.5, len(shape.body) // 2
        core = shape.cover * (shape.cover > 0.55 * shape.cover.max())
        missing = (np.minimum(1.4 * core, 1) * core).sum() / core.sum() - under("any", core)
        own = under("own", core) / ((core**2).sum() / core.sum())
        # A thick line alone fills much of a marker's place.
        lined = 0 if shape.is_open else min(1.15 * pen / shape.size, 0.65)
        possible = (missing < (0.3 if shape.is_open else 0.07)) & (own > max(0.36, lined + 0.2))
        rows, columns = np.nonzero(possible[: len(cover) - half, : cover.shape[1] - half])
        rim = ndimage.binary_dilation(body, iterations=RIM) & ~ndimage.binary_dilation(body)
        clear = 1 - under("any", rim)[rows, columns]
        # Inside a filled area a marker fits anywhere, and none is in view.
        seen = clear > 0.04
        seen &= seen.sum() < _MOST_PLACES
        rows, columns, clear = rows[seen], columns[seen], clear[seen]
        fixed = 0.25 * clear - (1 if shape.is_open else 4) * missing[rows, columns].clip(0)
        if shape.is_open:
            hollow = ndimage.binary_erosion(body & (shape.cover < 0.4))
            fixed -= 0.8 * under("any", hollow)[rows, columns]
        fixed *= (shape.cover**2).sum()
        yield _Candidates(shape, rows, columns, fixed, clear, np.zeros(len(rows)))


class _Board:
    def __init__(self, cover: np.ndarray, candidates: list[_Candidates]) -> None:
        self.cover, self.candidates = cover, candidates
        self.half = len(candidates[0].shape.cover) // 2
        self.unexplained = cover.copy()
        self.stacked = np.zeros(cover.shape, int)
        """How many markers lie on each pixel."""
        self.windows = sliding_window_view(self.unexplained, (2 * self.half + 1,) * 2)
        self.chosen: list[tuple[int, int]] = []
        for it in candidates:
            for part in np.array_split(np.arange(len(it.rows)), 1 + len(it.rows) // 2000):
                self._score(it, part)

    def fill(self) -> None:
        while best := self._best():
            self._mark(best, 1)
            remedy = "If they follow a curve, trace it with --lines."
            limits.check(
                "The plot", "markers of one colour", len(self.chosen), _MOST_MARKERS, remedy
            )

    def shuffle(self) -> None:
        """Lift each marker that touches another, and put it where it now fits best, if anywhere."""
        for marker in list(self.chosen):
            if self.candidates[marker[0]].clear[marker[1]] < 0.75:
                self._mark(marker, -1)
                self.fill()

    def chosen_of(self, number: int) -> list[int]:
        return [at for kind, at in self.chosen if kind == number]

    def places(self, number: int) -> np.ndarray:
        """Between pixels: the middle of the places that score nearly as well as the best."""
        it, places = self.candidates[number], []
        for at in self.chosen_of(number):
            self._mark((number, at), -1)
            near = np.flatnonzero(np.hypot(it.rows - it.rows[at], it.columns - it.columns[at]) < 2)
            score = it.gain[near] + it.fixed[near]
            weights = np.exp((score - score.max()) / (0.04 * (it.shape.cover**2).sum()))
            places.append(
                [np.average(axis[near], weights=weights) for axis in (it.columns, it.rows)]
            )
            self._mark((number, at), 1)
        return np.reshape(places, (-1, 2)) + 0.5

    def _best(self) -> tuple[int, int] | None:
        best, most = None, 0.0
        for number, it in enumerate(self.candidates):
            least = _LEAST_NEW[it.shape.is_open] * (it.shape.cover**2).sum() + it.shape.size
            score = np.where(it.gain > least, it.gain + it.fixed, 0)
            if len(score) and score[at := int(score.argmax())] > max(most, least):
                best, most = (number, at), score[at]
        return best

    def _score(self, it: _Candidates, which: np.ndarray) -> None:
        windows = self.windows[it.rows[which] - self.half, it.columns[which] - self.half]
        it.gain[which] = np.tensordot(windows, it.shape.cover)

    def _mark(self, marker: tuple[int, int], step: int) -> None:
        """Put a marker down (1) or lift it (-1), and score the places around it anew."""
        own, half = self.candidates[marker[0]], self.half
        row, column = own.rows[marker[1]], own.columns[marker[1]]
        if step > 0:
            self.chosen.append(marker)
        else:
            self.chosen.remove(marker)
        window = np.s_[row - half : row + half + 1, column - half : column + half + 1]
        self.stacked[window] += step * (own.shape.cover > 0.3)
        self.unexplained[window] = np.where(self.stacked[window], 0, self.cover[window])
        for it in self.candidates:
            low, high = np.searchsorted(it.rows, (row - 2 * half, row + 2 * half))
            self._score(it, low + np.flatnonzero(abs(it.columns[low:high] - column) < 2 * half))
