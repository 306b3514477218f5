"""A vector plot's series: small shapes that repeat are markers, and long strokes are lines."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from scipy.spatial import KDTree

from catalode.readers.figures.boxes import Box
from catalode.readers.figures.digitised import Series
from catalode.readers.figures.legend import Entry, Findings, find_legend
from catalode.readers.figures.vector.drawing import Drawing, Stroke
from catalode.readers.figures.vector.markers import LARGEST_MARKER, anchors, marker_groups
from catalode.readers.figures.vector.text import LINE_GAP, phrases

_FINEST = 0.1
"""In pixels: no drawn place is taken to be better known than this."""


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
    for group in marker_groups(strokes, plot):
        entries = [entry_at(marker.box) for marker in group]
        data = [marker for marker, at in zip(group, entries, strict=True) if at is None]
        entry, key = next(
            ((at, it.box) for at, it in zip(entries, group, strict=True) if at is not None),
            (None, None),
        )
        if not data:
            continue
        rules = (
            it.box
            for it in small
            if it.box.height < 0.5 * it.box.width and entry_at(it.box) == entry
        )
        off_key = next((key.centre[1] - rule.centre[1] for rule in rules), None) if key else None
        places, doubt = anchors(data, vertices, off_key)
        repeats = KDTree(places).query_pairs(2 * _FINEST, output_type="ndarray")[:, 1]
        places = np.delete(places, repeats, axis=0)
        places = places[is_data(places)]
        if len(places) >= (3 if entry is None else 1):
            spread = np.hypot(_spread(places, zoom), doubt)
            drawn_as = "open markers" if group[0].is_open else "markers"
            found.append((entry, Series(places, spread, group[0].colour, drawn_as)))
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


def _curves(strokes: list[Stroke], plot: Box) -> Iterator[Stroke]:
    """Lines, with the pieces joined that are drawn one after the other from end to start."""
    chains: dict[Hashable, list[list[Stroke]]] = defaultdict(list)
    for stroke in strokes:
        if stroke.line and min(stroke.line) < 245 and not stroke.fill:
            if stroke.closed and stroke.box.size < LARGEST_MARKER * plot.size:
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
