"""From a picture and what its user knows of the axes to a `Digitised`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from PIL import ImageColor
from scipy.spatial import KDTree

from catalode.errors import CatalodeError, unknown
from catalode.readers.figures.axes import Axes, Axis
from catalode.readers.figures.boxes import Box
from catalode.readers.figures.by_hand.mending import Spots, mended
from catalode.readers.figures.calibration import AxisGiven, Calibrated, calibrate
from catalode.readers.figures.digitised import Colour, Digitised, Series
from catalode.readers.figures.legend import Findings
from catalode.readers.figures.panels import Panel, find_panels
from catalode.readers.figures.picture import Picture
from catalode.readers.figures.raster.series import RasterPlot
from catalode.readers.figures.vector.series import drawn_series

Find = Literal["auto", "markers", "lines"]


@dataclass(frozen=True)
class Search:
    """Where to look, and for what. Boxes are in an image's pixels, or in a page's points."""

    panel: int | None = None
    region: Sequence[float] | None = None
    ignore: Sequence[Sequence[float]] = ()
    find: Find = "auto"
    colours: Sequence[str] = ()
    automatic: bool = True
    """Whether to look for any series but those of `also`."""
    also: Sequence[str] = ()
    """Colours that are each looked for alone. Their series follow the others."""
    bars: bool = False
    """A bar chart has no x axis, and nothing is looked for in it."""


@dataclass(eq=False)
class Scene:
    """A picture with its plots. It remembers each search, so that mending repeats none."""

    picture: Picture
    panels: list[Panel] = field(init=False)
    _searched: dict[str, tuple[list[Series], list[str]]] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        self.panels = find_panels(self.picture.image)

    def series(self, panel: Panel, search: Search) -> tuple[list[Series], list[str]]:
        """Those that are found, and what to say of them."""
        if search.bars:
            return [], []
        insets = [it for it in self.panels if it != panel and panel.box.encloses(it.box)]
        ignored = [it.with_labels.grown(3) for it in insets]
        ignored += [_box(it, self.picture) for it in search.ignore]
        series, notices = [], []
        for colours in [search.colours] * search.automatic + [[it] for it in search.also]:
            key = repr((panel.box, ignored, search.find, list(colours)))
            if key not in self._searched:
                one = replace(search, colours=colours)
                self._searched[key] = _series(self.picture, panel, ignored, one)
            series += self._searched[key][0]
            notices += self._searched[key][1]
        return series, list(dict.fromkeys(notices))


def digitise(
    scene: Scene, x: AxisGiven, y: AxisGiven, search: Search, add: Spots, drop: Spots
) -> Digitised:
    if search.find not in ("auto", "markers", "lines"):
        raise unknown("thing to find", search.find, ("auto", "markers", "lines"))
    picture, panels = scene.picture, scene.panels
    try:
        panel = chosen_panel(scene, search, (x.is_placed or search.bars) and y.is_placed)
        if search.bars:
            left, _, right, _ = panel.box.moved(0, 0, 1 / picture.zoom)
            x = AxisGiven([(0, left), (1, right)], "linear", "")
        across, up = calibrate(picture, panel, panels, x, y)
        found, notices = scene.series(panel, search)
        found = mended(found, add, drop, picture, panel.box)
    except CatalodeError as error:
        raise CatalodeError(f"{picture.where}: {error}") from None
    found = [replace(it, drawn_as="bars") for it in found] if search.bars else found
    ticks = max(across.spread, up.spread)
    series = [
        replace(it, name=it.name or f"series {number}", spread=np.hypot(it.spread, ticks).round(2))
        for number, it in enumerate(found, 1)
    ]
    notices = [*across.notices, *up.notices, *notices]
    figure = Digitised(
        Axes(across.axis, up.axis), series, picture.content, origin=picture.origin, notices=notices
    )
    return figure if picture.content else _cropped(figure, picture, panel, (across, up))


def _box(edges: Sequence[float], picture: Picture) -> Box:
    box = Box(*edges).moved(0, 0, picture.zoom) if len(edges) == 4 else None
    if not (
        box
        and np.isfinite(box).all()
        and min(box.within(picture.box).width, box.within(picture.box).height) >= 3
    ):
        width, height = map(round, picture.size)
        raise CatalodeError(
            f"{','.join(f'{it:g}' for it in edges)} is no box in it. Give LEFT,TOP,RIGHT,BOTTOM "
            f"within 0,0,{width},{height}."
        )
    return box.within(picture.box)


def panels_in(scene: Scene, region: Sequence[float]) -> list[Panel]:
    box = _box(region, scene.picture)
    return [it for it in scene.panels if it.box.within(box).area > 0.6 * it.box.area]


def chosen_panel(scene: Scene, search: Search, placed: bool) -> Panel:
    """A region in which no plot was found is one, if the ticks have been `placed`."""
    picture, panels = scene.picture, scene.panels
    if search.panel is not None and panels:
        if not 1 <= search.panel <= len(panels):
            raise CatalodeError(f"There is no panel {search.panel}. The last is {len(panels)}.")
        return panels[search.panel - 1]
    inside = panels if search.region is None else panels_in(scene, search.region)
    if len(inside) == 1:
        return inside[0]
    if inside:
        listing = "".join(
            "\n  {}: at {:.0f},{:.0f},{:.0f},{:.0f}".format(
                panels.index(it) + 1, *it.box.moved(0, 0, 1 / picture.zoom)
            )
            for it in inside
        )
        raise CatalodeError(
            f"There are {len(inside)} plots. Choose one with --panel; --plot shows them.{listing}"
        )
    if search.region is not None and placed:
        return Panel(_box(search.region, picture), {})
    raise CatalodeError(
        "No plot with labelled axes was found. Give its frame with --region LEFT,TOP,RIGHT,BOTTOM, "
        "and two ticks of each axis with their places, as in --x 0@120 100@860. --plot shows the "
        "picture with a scale of places."
    )


def _series(
    picture: Picture, panel: Panel, ignored: list[Box], search: Search
) -> tuple[list[Series], list[str]]:
    """In the legend's order, and what to say of them."""
    found, entries = _findings(picture, panel, ignored, search)
    if not found:
        raise CatalodeError(
            "No markers or curves were found in the plot. Name their colour with --colour, or "
            "place the points by hand in the workbench (`catalode serve`)."
        )
    found = [it for it in found if not _is_trimming(*it, found, panel.box)]
    marked = [(rank, it) for rank, it in found if it.drawn_as != "line"]

    def is_guide(rank: int | None, line: Series) -> bool:
        """A line that joins or fits markers, and is no series of its own in the legend."""
        if line.drawn_as != "line" or not marked:
            return False
        if rank is None:
            return not search.colours or any(it.colour == line.colour for _, it in marked)
        return any(at == rank for at, _ in marked)

    kept = sorted((it for it in found if not is_guide(*it)), key=lambda it: (it[0] is None, it[0]))
    notices = []
    if len(kept) < len(found):
        notices.append("Lines among the markers were left out. --lines gives the lines instead.")
    ranks = [rank for rank, _ in kept]
    if entries and ranks != list(range(entries)) and search.find == "auto" and not search.colours:
        places = ", ".join("none" if rank is None else str(rank + 1) for rank in ranks)
        notices.append(
            f"The legend seems to have {entries} entries, and the series match these: {places}. "
            "Check them with --plot."
        )
    if not entries and len(kept) > 1 and not search.colours:
        notices.append("No legend was found, so tell the series by their colours or with --plot.")
    return [series for _, series in kept], notices


def _findings(picture: Picture, panel: Panel, ignored: list[Box], search: Search) -> Findings:
    """What is drawn as vectors, or else what the pixels show."""
    colours, drawing = list(map(_colour, search.colours)), picture.drawing
    markers, lines = search.find != "lines", search.find != "markers"

    def is_wanted(series: Series) -> bool:
        coloured = not colours or abs(np.subtract(colours, series.colour)).max(axis=1).min() < 60
        return coloured and (lines if series.drawn_as == "line" else markers)

    if any(panel.box.encloses(it.box) for it in drawing.strokes) and not picture.has_image(
        panel.box
    ):
        has_text = any(panel.with_labels.holds(it.origin) for it in drawing.glyphs)
        outlined = [] if has_text else RasterPlot(picture, panel, ignored).words_in_picture
        drawn, entries = drawn_series(drawing, panel.box, ignored, outlined, picture.zoom)
        if wanted := [it for it in drawn if is_wanted(it[1])]:
            return Findings(wanted, entries)
    return RasterPlot(picture, panel, ignored).series(markers, lines, colours)


def _colour(name: str) -> Colour:
    try:
        red, green, blue = ImageColor.getrgb(name)[:3]
    except ValueError:
        raise CatalodeError(f'"{name}" is no colour. Write it as red or as "#d62728".') from None
    return red, green, blue


def _is_trimming(
    rank: int | None, series: Series, found: list[tuple[int | None, Series]], plot: Box
) -> bool:
    """Whether it is only the edges, or the crossed error bars, of other series' markers."""
    is_open = series.drawn_as == "open markers"
    if series.drawn_as == "line" or not (is_open or rank is None):
        return False
    faces = [
        it.places for at, it in found if it.drawn_as == "markers" and (is_open or at is not None)
    ]
    distances = KDTree(np.vstack([np.empty((0, 2)), *faces])).query(series.places)[0]
    return bool((distances < 0.004 * plot.size).mean() > 0.6)


def surroundings(panel: Panel) -> Box:
    """The plot with its labels and titles."""
    return panel.with_labels.grown(0.16 * panel.box.size)


def _cropped(
    figure: Digitised, picture: Picture, panel: Panel, axes: Sequence[Calibrated]
) -> Digitised:
    """With the part of a page that shows the plot and its titles."""
    placed = [it.places[np.asarray(it.by_hand)] for it in figure.series if np.any(it.by_hand)]
    needed = [surroundings(panel), *(Box.of_places(it).grown(20) for it in placed)]
    around = Box.around(needed).within(picture.box)
    area = Box(*map(round, around if "page" in picture.origin else picture.box))

    def moved(axis: Axis) -> Axis:
        first, last = (
            it._replace(x=it.x - area.left, y=it.y - area.top) for it in (axis.first, axis.last)
        )
        return replace(axis, first=first, last=last)

    return replace(
        figure,
        axes=Axes(*(moved(it.axis) for it in axes)),
        series=[replace(it, places=it.places - area[:2]) for it in figure.series],
        picture=picture.png(area),
        origin=figure.origin | {"region": [round(it / picture.zoom, 2) for it in area]},
    )
