"""A vector figure's text: the values of its ticks, and the titles of its axes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from catalode.readers.figures.boxes import Box
from catalode.readers.figures.rulers import Ruler, Side, is_level
from catalode.readers.figures.vector.drawing import Drawing, Glyph
from catalode.readers.notation.decimals import Ambiguous
from catalode.readers.notation.missing import Unreadable
from catalode.readers.notation.number import read_number

UNKNOWN = "?"
"""Stands for a glyph that is drawn as a shape, or whose font does not say what it is."""
WORD_GAP, LINE_GAP = 0.32, 0.9
"""The widest gaps, in ems, within a tick's label and within a line of text."""

_RAISED = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_FACTOR = re.compile(r"(?:[×x] ?(10[⁻⁰¹²³⁴-⁹]+)|(1e[-−]?\d+))? ?([-−+]\d[\d.]*(?:e[-−]?\d+)?)?")


class Phrase(NamedTuple):
    text: str
    box: Box
    turns: int


def glyphs_around(drawing: Drawing, plot: Box) -> list[Glyph]:
    """Some programs draw a minus sign or a Greek letter as a shape amid text. Outside the plot,
    such shapes count as glyphs, so that none is lost without a trace."""
    near = plot.grown(0.3 * plot.size)
    glyphs = [glyph for glyph in drawing.glyphs if near.holds(glyph.origin)]
    filled = [it for it in drawing.strokes if it.fill and sum(it.fill) < 600 and not it.line]
    shapes: dict[int, list[Box]] = {}
    for stroke in filled:
        if near.encloses(stroke.box) and not plot.grown(4).within(stroke.box).area:
            shapes.setdefault(stroke.path, []).append(stroke.box)
    if not glyphs:
        return []
    middles, drawn = np.array([glyph.box.centre for glyph in glyphs]), []
    for box in map(Box.around, shapes.values()):
        distances = np.hypot(*(middles - box.centre).T)
        beside = glyphs[int(distances.argmin())]
        if distances.min() < 1.3 * beside.size and box.size < 1.3 * beside.size:
            flat = _upright(box, beside.turns)
            is_minus = flat.width > 3 * flat.height
            base = _upright(Box(*beside.origin, *beside.origin), beside.turns).top
            # A minus sign takes the size and the baseline of the digit that follows it.
            if is_minus and (after := _next_glyph(flat, glyphs, beside.turns)):
                drawn.append(after._replace(text="−", box=box.grown(0.1 * after.size)))
            elif not is_minus and flat.top < base:
                drawn.append(beside._replace(text=UNKNOWN, box=box))
    return glyphs + drawn


def phrases(glyphs: Iterable[Glyph], gap: float) -> list[Phrase]:
    glyphs = list(glyphs)
    return [
        Phrase(_spelled(line), Box.around(glyph.box for glyph in line), turns)
        for turns in range(4)
        for line in _lines([glyph for glyph in glyphs if glyph.turns == turns], gap)
    ]


def tick_values(glyphs: list[Glyph], ruler: Ruler, plot: Box, side: Side) -> np.ndarray:
    """The value of each label, or NaN where it is no text or no number."""
    words = phrases(glyphs, WORD_GAP)
    texts = []
    for label in ruler.labels:
        word = max(words, key=lambda it: it.box.within(label.box).area, default=None)
        texts.append(word.text if word and word.box.within(label.box).area else "")
    commas = any(re.search(r"\b0,\d|,\d\d?\b", text) for text in texts)
    values = np.array([_number(text, "," if commas else ".") for text in texts])
    factor, offset = _factor(phrases(glyphs, LINE_GAP), ruler, plot, side)
    return values * factor + offset


def axis_title(glyphs: list[Glyph], ruler: Ruler, plot: Box, side: Side) -> str:
    """The nearest line of text beyond the labels that runs along the axis."""
    if not ruler.labels:
        return ""
    level, labels = is_level(side), Box.around(label.box for label in ruler.labels)
    size = min(min(it.box.height, it.box.width) for it in ruler.labels)
    along, away = int(not level), 1 if side in ("bottom", "right") else -1
    length = plot.width if level else plot.height

    def distance(line: Phrase) -> float:
        return away * (line.box.centre[1 - along] - getattr(labels, side))

    titles = [
        line
        for line in phrases(glyphs, LINE_GAP)
        if line.turns % 2 == along
        and 0 < distance(line) < 10 * size
        and abs(line.box.centre[along] - plot.centre[along]) < 0.25 * length
        and any(map(str.isalpha, line.text))
        and not re.match(r"(?i)fig(ure|\.)", line.text)
    ]
    return min(titles, key=distance).text if titles else ""


def _number(text: str, mark: str) -> float:
    try:
        number = read_number(text, mark)
    except (Unreadable, Ambiguous):
        return np.nan
    plain = number and number.unit in (None, "%", "°") and number.qualifier is None
    return number.value if number and plain and number.value is not None else np.nan


def _factor(lines: list[Phrase], ruler: Ruler, plot: Box, side: Side) -> tuple[float, float]:
    """A power of ten and an offset for all labels, such as `1e−3`, stand at an axis's far end."""
    labels = Box.around(label.box for label in ruler.labels)
    size = max(label.box.height for label in ruler.labels)
    if is_level(side):
        zone = Box(
            plot.right - 4 * size, labels.bottom, plot.right + 3 * size, labels.bottom + 3 * size
        )
    else:
        edge = getattr(plot, side)
        zone = Box(edge - 4 * size, plot.top - 2.5 * size, edge + 4 * size, plot.top)
    for line in lines:
        if zone.within(line.box).area > 0.4 * line.box.area and (
            match := _FACTOR.fullmatch(line.text)
        ):
            power = match[1] or match[2]
            if power or match[0].startswith("+"):
                return _number(power or "1", "."), _number(match[3] or "0", ".")
    return 1.0, 0.0


def _upright(box: Box, turns: int) -> Box:
    """As it lies once the picture is turned so that the text is level."""
    for _ in range(turns):
        box = Box(-box.bottom, box.left, -box.top, box.right)
    return box


def _baseline(glyph: Glyph) -> float:
    return _upright(Box(*glyph.origin, *glyph.origin), glyph.turns).top


def _next_glyph(flat: Box, glyphs: list[Glyph], turns: int) -> Glyph | None:
    for glyph in glyphs:
        gap = _upright(glyph.box, turns).left - flat.right
        height = _baseline(glyph) - flat.centre[1]
        if glyph.turns == turns and abs(gap) < 0.35 * glyph.size and 0 < height < 0.6 * glyph.size:
            return glyph
    return None


def _lines(glyphs: list[Glyph], gap: float) -> Iterator[list[Glyph]]:
    lines: list[list[Glyph]] = []
    ends: list[tuple[float, float, float]] = []  # each line's right edge, baseline and size
    for glyph in sorted(glyphs, key=lambda it: _upright(it.box, it.turns).left):
        box, base = _upright(glyph.box, glyph.turns), _baseline(glyph)
        for at, (right, baseline, size) in enumerate(ends):
            em = max(size, glyph.size)
            shift = 0.65 if min(size, glyph.size) < 0.9 * em else 0.3
            if box.left - right < gap * em and abs(base - baseline) < shift * em:
                lines[at].append(glyph)
                ends[at] = (max(right, box.right), base if glyph.size > size else baseline, em)
                break
        else:
            lines.append([glyph])
            ends.append((box.right, base, glyph.size))
    yield from lines


def _spelled(line: list[Glyph]) -> str:
    main = max(line, key=lambda glyph: glyph.size)
    text, right = "", np.inf
    for glyph in line:
        box = _upright(glyph.box, glyph.turns)
        raised = _baseline(main) - _baseline(glyph) > 0.2 * main.size
        space = " " if box.left - right > (0.3 if raised else 0.17) * main.size else ""
        text += space + (glyph.text.translate(_RAISED) if raised else glyph.text)
        right = box.right
    return text
