"""A vector plot's series: small shapes that repeat are markers, and long strokes are lines."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from catalode.readers.figures.boxes import Box
from catalode.readers.figures.digitised import Colour, Series
from catalode.readers.figures.legend import Entry, Findings, find_legend
from catalode.readers.figures.vector.drawing import Drawing, Stroke
from catalode.readers.figures.vector.text import LINE_GAP, phrases

_LARGEST_MARKER = 0.09
"""As a share of the plot."""
_FINEST = 0.1
"""In pixels: no drawn place is taken to be better known than this."""


class _Marker(NamedTuple):
    box: Box
    colour: Colour
    is_open: bool
    outline: np.ndarray
    """How far it reaches from its middle in each of `_DIRECTIONS`."""
    centroid: np.ndarray

    @property
    def is_symmetric(self) -> bool:
        return bool(abs(self.outline - np.roll(self.outline, 8)).max() < 0.03 * self.box.size)


_DIRECTIONS = np.exp(2j * np.pi * np.arange(16) / 16).view(float).reshape(-1, 2)


def drawn_series(
    drawing: Drawing, plot: Box, ignored: Sequence[Box], outlined_text: Sequence[Box], zoom: float
) -> Findings:
    """Markers and lines. `outlined_text` is text that is drawn as shapes."""
    near = plot.grown(0.45 * plot.size)
    strokes = [it for it in drawing.strokes if near.within(it.box.grown(1)).area]
    texts = phrases((it for it in drawing.glyphs if near.holds(it.origin)), LINE_GAP)
    texts = [
        it for it in texts if it.turns == 0 and not any(b.holds(it.box.centre) for b in ignored)
    ]
    lines = [it.box.grown(-0.17 * it.box.height) for it in texts] + list(outlined_text)
    letters = [box.grown(0.3 * box.height) for box in outlined_text]
    strokes = [it for it in strokes if not any(box.encloses(it.box) for box in letters)]
    small = [it for it in strokes if it.box.size < 0.3 * plot.size and not _is_tick(it, plot)]
    frames = [it.box for it in strokes if it.closed and it.box.area < 0.5 * plot.area]
    legend = find_legend(lines, [it.box for it in small], frames)

    def entry_at(box: Box) -> int | None:
        keys = (at for at, it in enumerate(legend) if it.key.grown(1).encloses(box))
        return next(keys, None)

    def is_data(places: np.ndarray) -> np.ndarray:
        hidden = [box.holds(places) for box in ignored]
        return plot.grown(0.004 * plot.size).holds(places) & ~np.any(hidden, axis=0)

    curves = list(_curves([it for it in strokes if not _is_tick(it, plot)], plot))
    vertices = np.vstack([np.empty((0, 2)), *(it.places for it in curves)])
    found: list[tuple[int | None, Series]] = []
    groups = _alike(_markers(strokes, plot))
    for group in (it for it in groups if not _are_dashes(it, groups)):
        entries = [entry_at(marker.box) for marker in group]
        entry = next((it for it in entries if it is not None), None)
        data = [marker for marker, at in zip(group, entries, strict=True) if at is None]
        places = _anchors(data, vertices)
        repeats = KDTree(places).query_pairs(2 * _FINEST, output_type="ndarray")[:, 1]
        places = np.delete(places, repeats, axis=0)
        places = places[is_data(places)]
        if len(places) >= (3 if entry is None else 1):
            drawn_as = "open markers" if group[0].is_open else "markers"
            found.append((entry, Series(places, _spread(places, zoom), group[0].colour, drawn_as)))
    keys: dict[Hashable, list[int]] = defaultdict(list)
    for stroke in small:
        if not stroke.closed and (entry := entry_at(stroke.box)) is not None:
            keys[stroke.line, stroke.dashes].append(entry)
    for curve in curves:
        places = curve.places[is_data(curve.places)]
        entries = list(keys.get((curve.line, curve.dashes), []))
        is_long = len(places) > 1 and Box.of_places(places).size > 0.12 * plot.size
        if is_long and entry_at(curve.box) is None and (entries or not _is_straight(curve)):
            line = Series(places, _spread(places, zoom), curve.line or (0, 0, 0), "line")
            found.append((entries[0] if len(set(entries)) == 1 else None, line))
    for entry, series in found:
        series.name = "" if entry is None else _name(legend[entry], [it.text for it in texts])
    return Findings(found, len(legend))


def snapped(
    drawing: Drawing, places: np.ndarray, plot: Box, level: bool, edge: float
) -> np.ndarray:
    """Ticks that were found in pixels, each moved to the drawn stroke that is beside it."""
    along, exact = int(not level), []
    for stroke in drawing.strokes:
        box = stroke.box
        if box[1 - along] - 4 > edge or box[3 - along] + 4 < edge:
            continue
        if stroke.line:
            starts, ends = stroke.places[:-1], stroke.places[1:]
            exact += starts[abs(starts - ends)[:, along] < 0.01, along].tolist()
        elif box[2 + along] - box[along] < 0.01 * plot.size:
            exact.append(box.centre[along])
    if not exact:
        return places
    nearest = np.array(exact)[abs(places[:, None] - exact).argmin(axis=1)]
    return np.where(abs(nearest - places) < 1.5, nearest, places)


def _name(entry: Entry, texts: list[str]) -> str:
    return texts[entry.line] if entry.line is not None and entry.line < len(texts) else ""


def _is_tick(stroke: Stroke, plot: Box) -> bool:
    box = stroke.box
    thin = min(box.width, box.height) < (0.005 * plot.size if stroke.fill else 0.05)
    across = (plot.left, plot.right) if box.width > box.height else (plot.top, plot.bottom)
    low, high = (box.left, box.right) if box.width > box.height else (box.top, box.bottom)
    return thin and any(low - 3 < edge < high + 3 for edge in across)


def _is_straight(curve: Stroke) -> bool:
    """Grid lines, frames, error bars and the shafts of arrows."""
    steps = abs(np.diff(curve.places, axis=0))
    return len(steps) == 1 or (len(steps) < 8 and bool((steps.min(axis=1) < 0.05).all()))


def _markers(strokes: list[Stroke], plot: Box) -> Iterator[_Marker]:
    """A marker may be drawn in parts: a fill and then its edge, or the two bars of a cross."""
    small = [it for it in strokes if 0 < it.box.size < _LARGEST_MARKER * plot.size]
    stacks: list[list[Stroke]] = []
    for stroke in _without_dashes(small):
        last = stacks[-1][0].box if stacks else None
        reach = 0.12 * stroke.box.size + 0.5
        if (
            last
            and max(abs(np.subtract(last.centre, stroke.box.centre))) < reach
            and _completes(stacks[-1], stroke)
        ):
            stacks[-1].append(stroke)
        else:
            stacks.append([stroke])
    for stack in stacks:
        box = Box.around(it.box for it in stack)
        shaped = len(stack) > 1 or stack[0].closed
        if not shaped or min(box.width, box.height) < 0.45 * box.size:
            continue
        fill = next((it.fill for it in stack if it.fill and min(it.fill) < 245), None)
        colour = fill or next((it.line for it in stack if it.line and min(it.line) < 245), None)
        if colour:
            places = np.vstack([it.places for it in stack])
            outline = ((places - box.centre) @ _DIRECTIONS.T).max(axis=0)
            centroid = np.unique(stack[0].places.round(2), axis=0).mean(axis=0)
            yield _Marker(box, colour, fill is None and stack[0].closed, outline, centroid)


def _completes(stack: list[Stroke], stroke: Stroke) -> bool:
    """Whether it adds to a marker, and is not the next marker at nearly the same place."""
    if stroke.closed != stack[0].closed:
        return False
    if stroke.closed:
        resized = abs(stroke.box.size / stack[-1].box.size - 1) > 0.02
        return resized or all((it.fill, it.line) != (stroke.fill, stroke.line) for it in stack)
    similar = 0.7 < stroke.box.size / stack[0].box.size < 1.4
    return similar and len(stroke.places) == 2 and len(stack) < 4


def _without_dashes(strokes: list[Stroke]) -> Iterator[Stroke]:
    """A dashed line that was turned into outlines is one path with many unlike pieces."""
    paths: dict[int, list[Stroke]] = defaultdict(list)
    for stroke in strokes:
        paths[stroke.path].append(stroke)
    for pieces in paths.values():
        sizes = np.array([(it.box.width, it.box.height) for it in pieces])
        usual = np.median(sizes, axis=0)
        congruent = (abs(sizes - usual) < 0.03 * usual.max()).all(axis=1).mean() > 0.9
        if len(pieces) <= 2 or congruent or not pieces[0].fill:
            yield from pieces


def _alike(markers: Iterator[_Marker]) -> list[list[_Marker]]:
    """Markers of one colour and shape. A legend may draw its key at another size."""
    groups: list[list[_Marker]] = []
    for marker in markers:
        for group in groups:
            first = group[0]
            if (first.colour, first.is_open) == (marker.colour, marker.is_open):
                shapes = [it.outline / it.box.size for it in (first, marker)]
                if abs(shapes[0] - shapes[1]).max() < 0.075:
                    group.append(marker)
                    break
        else:
            groups.append([marker])
    return groups


def _are_dashes(group: list[_Marker], groups: list[list[_Marker]]) -> bool:
    """Dashes that were turned into outlines are long, or smaller than the markers they join."""
    first = group[0]
    widths = first.outline[:8] + first.outline[8:]
    joined = (it[0].box.size for it in groups if it[0].colour == first.colour and len(it) >= 4)
    return widths.min() < 0.55 * widths.max() or first.box.size < 0.65 * max(joined, default=0)


def _anchors(markers: list[_Marker], vertices: np.ndarray) -> np.ndarray:
    """Programs differ in which point of a triangle is the datum. A joining line tells."""
    choices = [
        np.reshape([it.box.centre for it in markers], (-1, 2)),
        np.reshape([it.centroid for it in markers], (-1, 2)),
    ]
    if not (markers and len(vertices)):
        is_triangle = (
            markers and np.hypot(*(choices[0] - choices[1])[0]) > 0.11 * markers[0].box.size
        )
        return choices[0] if is_triangle or not markers or markers[0].is_symmetric else choices[1]
    misses = [np.median(KDTree(vertices).query(places)[0]) for places in choices]
    return choices[int(misses[1] < min(0.5, misses[0] / 2))]


def _curves(strokes: list[Stroke], plot: Box) -> Iterator[Stroke]:
    """Lines, with the pieces joined that are drawn one after the other from end to start."""
    chains: dict[Hashable, list[list[Stroke]]] = defaultdict(list)
    for stroke in strokes:
        if stroke.line and min(stroke.line) < 245 and not stroke.fill:
            if stroke.closed and stroke.box.size < _LARGEST_MARKER * plot.size:
                continue
            same = chains[stroke.line, stroke.dashes]
            if same and np.hypot(*(same[-1][-1].places[-1] - stroke.places[0])) < 0.3:
                same[-1].append(stroke)
            else:
                same.append([stroke])
    for chain in (chain for same in chains.values() for chain in same):
        places = np.vstack([chain[0].places[:1], *(it.places[1:] for it in chain)])
        curve = Stroke(places, None, chain[0].line, chain[0].path, dashes=chain[0].dashes)
        # A frame with round corners closes on itself. So may a loop of data, but not squarely.
        steps = abs(np.diff(places, axis=0))
        square = steps[steps.min(axis=1) < 0.05].sum() > 0.8 * steps.sum()
        if not (curve.closed and square):
            yield curve


def _spread(places: np.ndarray, zoom: float) -> float:
    """Some programs round what they draw to whole points, or to a printer's dots."""
    steps = np.concatenate([np.diff(np.unique(it.round(2))) for it in places.T]) / zoom
    for grid in (1, 0.75, 0.5, 0.24, 0.12) if len(steps) > 5 else ():
        if abs(steps / grid - np.round(steps / grid)).max() < 0.06:
            return grid * zoom / 2
    return _FINEST
