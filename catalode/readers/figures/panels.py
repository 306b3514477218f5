"""Find the plots in a picture: two rules that meet in a corner, with labels along them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from catalode.readers.figures.boxes import Box, runs
from catalode.readers.figures.rulers import SIDES, Ruler, Side, read_ruler

_FAINTEST = 18
"""The least contrast of a rule, out of 255."""
_OVERSHOOT = 0.07
"""How far, as a share of a plot, an axis may pass its corner or stop short of it."""
_MOST_RULES = 400


@dataclass(frozen=True)
class Panel:
    box: Box
    rulers: dict[Side, Ruler]

    @property
    def with_labels(self) -> Box:
        labels = (label.box for ruler in self.rulers.values() for label in ruler.labels)
        return Box.around([self.box, *labels])


class _Rule(NamedTuple):
    at: float
    start: float
    end: float
    width: float
    contrast: float

    @property
    def length(self) -> float:
        return self.end - self.start


def find_panels(image: Image.Image) -> list[Panel]:
    """In reading order."""
    ink = _thin_ink(image)
    shortest = max(40, min(ink.shape) // 16)
    level, upright = _rules(ink, shortest), _rules(ink.T, shortest)
    panels: list[Panel] = []
    for box in [*_corners(level, upright), *_grids(level)]:
        if any(_alike(box, panel.box) for panel in panels):
            continue
        rulers = {side: read_ruler(ink, box, side) for side in SIDES}
        x, y = rulers["bottom"], rulers["left"]
        # A spectrum's intensity may have no scale at all.
        if (x.is_scale and y.is_scale and (x.labels or y.labels)) or (
            x.is_even and len(x.labels) > 3
        ):
            panels.append(Panel(box, rulers))
    panels = [it for it in panels if not _is_false(it, panels)]

    def row(panel: Panel) -> float:
        middle = panel.box.centre[1]
        beside = (it.box for it in panels if it.box.top <= middle <= it.box.bottom)
        return min(box.top for box in beside)

    return sorted(panels, key=lambda panel: (row(panel), panel.box.left))


def _thin_ink(image: Image.Image) -> np.ndarray:
    """How much darker each pixel is than its surroundings, so that a tinted ground is no ink."""
    red, green, blue = map(np.asarray, image.split())
    dark = 255 - np.minimum(np.minimum(red, green), blue)
    if np.median(dark[::8, ::8]) > 160:
        dark = np.maximum(np.maximum(red, green), blue)
    step = max(1, min(dark.shape) // 200)
    ground = ndimage.grey_opening(dark[::step, ::step], size=11)
    ground = ground.repeat(step, 0).repeat(step, 1)[: dark.shape[0], : dark.shape[1]]
    return np.maximum(dark, ground) - ground


def _rules(ink: np.ndarray, shortest: int) -> list[_Rule]:
    """The longest straight lines along the rows."""
    rows, starts, ends = runs(ink > _FAINTEST)
    long = ends - starts >= shortest
    stacks: list[list[tuple[int, int, int]]] = []
    growing: list[list[tuple[int, int, int]]] = []
    for row, start, end in zip(*(it[long].tolist() for it in (rows, starts, ends)), strict=True):
        growing = [stack for stack in growing if stack[-1][0] >= row - 1]
        above = (s for s in growing if min(s[-1][2], end) - max(s[-1][1], start) > shortest / 2)
        if (stack := next(above, None)) is None:
            stacks.append(stack := [])
            growing.append(stack)
        stack.append((row, start, end))
    rules = [rule for stack in stacks for rule in _in_stack(ink, np.array(stack))]
    return sorted(rules, key=lambda rule: -rule.length)[:_MOST_RULES]


def _in_stack(ink: np.ndarray, stack: np.ndarray) -> Iterator[_Rule]:
    """The rules among runs that touch: flat curves may join one to the next."""
    lengths = stack[:, 2] - stack[:, 1]
    for _, first, last in zip(*runs(lengths > 0.85 * lengths.max()), strict=True):
        full = stack[first:last]
        if len(full) <= max(6, lengths.max() / 40):
            # The faint end of each row's ink, so that a curve beside the rule does not shift it.
            contrast = np.array([np.percentile(ink[row, a:b], 25) for row, a, b in full])
            at = float(np.average(full[:, 0] + 0.5, weights=contrast**2))
            _, start, end = full[contrast.argmax()].tolist()
            yield _Rule(at, start, end, contrast.sum() / contrast.max(), contrast.max())


def _corners(level: list[_Rule], upright: list[_Rule]) -> Iterator[Box]:
    """The boxes that a lower and a left rule span. Axes come before the grid lines near them."""
    pairs = []
    for x in level:
        for y in upright:
            slack = _OVERSHOOT * min(x.length, y.length) + 3
            meet = abs(y.at - x.start) < slack and abs(y.end - x.at) < slack
            if meet and 1 / 8 < x.length / y.length < 12:
                weight = sum(it.contrast * min(it.width, 3) ** 0.5 for it in (x, y))
                touch = y.at > x.start - 3 and x.at < y.end + 3  # else it may be a neighbour's
                pairs.append((touch, round(weight / 40), x.at - y.at, x, y, slack))
    for *_, x, y, slack in sorted(pairs, reverse=True):
        # The frame's other sides, if it has any, tell where ticks stand out and labels cover it.
        rights = [it for it in upright if -3 < x.end - it.at < slack and abs(it.end - x.at) < slack]
        rights = [
            it for it in rights if it.contrast > 0.6 * y.contrast and it.start < y.start + slack
        ]
        start = min([y.start, *(it.start for it in rights if it.length < 1.25 * y.length)])
        tops = [it for it in level if -3 < it.at - start < slack and abs(it.end - x.end) < slack]
        tops = [it for it in tops if it.contrast > 0.6 * x.contrast and it.length > 0.7 * x.length]
        top = min((it.at for it in tops), default=y.start)
        yield Box(y.at, top, max((it.at for it in rights), default=x.end), x.at)


def _grids(level: list[_Rule]) -> Iterator[Box]:
    """Spreadsheets draw plots with level grid lines and no upright axis."""
    for rule in level:
        slack = 0.02 * rule.length
        same = [
            it for it in level if max(abs(it.start - rule.start), abs(it.end - rule.end)) < slack
        ]
        places = sorted(it.at for it in same if it.at <= rule.at)
        steps = np.diff(places)[::-1]
        if len(steps) < 2 or any(abs(it.at - rule.at - steps[0]) < 3 for it in same):
            continue
        multiples = steps / steps[0]
        even = int(
            np.cumprod((abs(multiples - multiples.round()) < 0.04) & (multiples < 2.5)).sum()
        )
        if even >= 2:
            yield Box(rule.start, places[-1 - even], rule.end, rule.at)


def _alike(one: Box, other: Box) -> bool:
    shared = one.within(other).area
    return shared > 0.6 * max(one.area, other.area) or (
        shared > 0.9 * one.area and one.width > 0.9 * other.width
    )


def _is_false(panel: Panel, panels: list[Panel]) -> bool:
    """A line around a whole figure has no ticks, and a flat curve borrows its plot's other axis."""
    box, others = panel.box, [it.box for it in panels if it is not panel]
    if not any(ruler.ticked for ruler in panel.rulers.values()) and any(map(box.encloses, others)):
        return True
    around = (it for it in others if it.grown(3).encloses(box))
    return any(min(box.left - it.left, it.bottom - box.bottom) < 3 for it in around)
