"""WebPlotDigitizer's projects: JSON of version 3 or 4, alone or in a tar with the picture.

Catalode saves its own figures in that form, so that their points can be mended there. What the
format lacks, such as titles, stands under `catalode` in the metadata, which WebPlotDigitizer keeps.
It has no reciprocal scale: such an axis is a linear one whose ticks hold the reciprocals.
"""

from __future__ import annotations

import io
import json
import tarfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from catalode.errors import CatalodeError
from catalode.readers import archives
from catalode.readers.figures.axes import Axes, Axis, Tick
from catalode.readers.figures.digitised import CLICKED, Digitised, Series
from catalode.readers.raw_file import RawFile
from catalode.readers.tables import json_rows
from catalode.util import limits

_OURS = "catalode"
_FOLDER = "wpd_project"

Json = dict[str, Any]


def load_project(source: RawFile) -> dict[str, Digitised]:
    """A figure for each set of axes that has points, by the axes' name."""
    picture = None
    if archives.is_tar(source.content):
        files = archives.unpack(source.name, source.content)
        pictures = [content for path, content in files.items() if not path.endswith(".json")]
        picture = pictures[0] if len(pictures) == 1 else None
        documents = [it for path, it in files.items() if PurePosixPath(path).name == "wpd.json"]
        if len(documents) != 1:
            raise CatalodeError(f"{source.name} holds {len(documents)} projects. Give just one.")
        source = RawFile(source.name, documents[0])
    document = json_rows.parse(source)[1][0]
    try:
        figures = dict(_figures(_version_4(document), picture))
    except CatalodeError as error:
        raise CatalodeError(f"{source.name}: {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise CatalodeError(
            f"{source.name} is a damaged WebPlotDigitizer project ({error!r}). Save it again there."
        ) from error
    if not figures:
        raise CatalodeError(f"{source.name} is a WebPlotDigitizer project that has no points.")
    return figures


def load_figure(name: str, content: bytes, panel: int | None) -> Digitised:
    """One of a project's figures, by its number from 1."""
    figures = load_project(RawFile(name, content))
    if not 1 <= (panel or (len(figures) == 1)) <= len(figures):
        listing = "".join(f"\n  {number}: {axes}" for number, axes in enumerate(figures, 1))
        raise CatalodeError(f"Choose one of the sets of axes in {name} with --panel.{listing}")
    return list(figures.values())[(panel or 1) - 1]


def dump_project(figure: Digitised) -> bytes:
    """A tar whose bytes depend on the figure alone, so that the store knows it again."""
    picture = {}
    if figure.picture:
        picture["figure.jpg" if figure.picture[:2] == b"\xff\xd8" else "figure.png"] = (
            figure.picture
        )
    info = {"version": [4, 0], "json": "wpd.json", "images": list(picture)}
    documents = {"info.json": info, "wpd.json": _document(figure)}
    files = {name: json.dumps(it).encode() for name, it in documents.items()} | picture
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"{_FOLDER}/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def _version_4(document: Json) -> Json:
    """Version 3 has one set of axes, and other names for the same things."""
    if "axesColl" in document:
        return document
    old = document["wpd"]
    axes = {"name": "", "type": old["axesType"], "calibrationPoints": old.get("calibration")}
    return {
        "axesColl": [axes | (old.get("axesParameters") or {})],
        "datasetColl": [dataset | {"axesName": ""} for dataset in old["dataSeries"]],
    }


def _figures(document: Json, picture: bytes | None) -> Iterator[tuple[str, Digitised]]:
    by_name = {axes["name"]: axes for axes in reversed(document["axesColl"])}
    datasets = [dataset for dataset in document["datasetColl"] if dataset["data"]]
    plain = {name for name, axes in by_name.items() if axes["type"] in ("XYAxes", "BarAxes")}
    others = ", ".join(f'"{it["name"]}"' for it in datasets if it["axesName"] not in plain)
    notice = (
        f"Only X-Y plots and bar charts are read, and these datasets have other axes or none: "
        f"{others}. Export them as CSV."
    )
    names = [name for name in dict.fromkeys(it["axesName"] for it in datasets) if name in plain]
    if others and not names:
        raise CatalodeError(notice)
    for name in names:
        own = [dataset for dataset in datasets if dataset["axesName"] == name]
        axes, ours = by_name[name], _ours(by_name[name])
        yield (
            str(name),
            Digitised(
                _axes(axes),
                [_series(dataset, axes["type"] == "BarAxes", bool(ours)) for dataset in own],
                picture,
                str(ours.get("legend_title", "")),
                {str(key): str(text) for key, text in ours.get("constants", {}).items()},
                _origin(ours.get("origin", {})),
                [notice] if others else [],
            ),
        )


def _ours(holder: Json) -> Json:
    metadata = holder.get("metadata")
    return metadata.get(_OURS, {}) if isinstance(metadata, dict) else {}


def _origin(stated: Json) -> Json:
    origin = dict(stated)
    if "page" in origin and not 0 < int(origin["page"]) <= limits.PDF_PAGES:
        raise ValueError("there is no such page")
    if "region" in origin:
        left, top, right, bottom = origin["region"] = list(map(float, origin["region"]))
        if not (np.isfinite(origin["region"]).all() and left < right and top < bottom):
            raise ValueError("the picture's region is empty")
    return origin


def _axes(axes: Json) -> Axes:
    points = axes["calibrationPoints"]
    if axes["type"] == "BarAxes":
        first, last = _ticks(points[:2], "dy", level=not axes.get("isRotated"))
        across = Tick(1, first.x + last.y - first.y, first.y + first.x - last.x)
        height = Axis(first, last, "log" if axes.get("isLog") else "linear", "value")
        return Axes(Axis(first._replace(value=0), across), height)

    def axis(name: str, points: list[Json]) -> Axis:
        ours = _ours(axes).get(name, {})
        first, last = _ticks(points, f"d{name}", level=bool(axes.get("noRotation")))
        title = str(ours.get("title", ""))
        if ours.get("reciprocal"):
            return Axis(_inverted(first), _inverted(last), "reciprocal", title)
        return Axis(first, last, "log" if axes.get(f"isLog{name.upper()}") else "linear", title)

    return Axes(axis("x", points[:2]), axis("y", points[2:4]))


def _ticks(points: list[Json], key: str, level: bool) -> tuple[Tick, Tick]:
    """With `level`, the axis is taken to run along the picture's nearest edge."""
    first, last = (Tick(_typed(it[key]), float(it["px"]), float(it["py"])) for it in points)
    if not level:
        return first, last
    upright = abs(last.y - first.y) > abs(last.x - first.x)
    return first, last._replace(x=first.x) if upright else last._replace(y=first.y)


def _typed(value: str | float) -> float:
    try:
        return float(value)
    except ValueError:
        raise CatalodeError(
            f'a tick has the value "{value}", and only numbers are read. Correct it in '
            "WebPlotDigitizer or, if it is a date, export the data as CSV."
        ) from None


def _inverted(tick: Tick) -> Tick:
    return tick._replace(value=1 / tick.value)


def _series(dataset: Json, bars: bool, made_here: bool) -> Series:
    """In a project that was `made_here`, a point without our metadata has been added by hand."""
    points = dataset["data"]
    places = np.array([(point["x"], point["y"]) for point in points], dtype=float)
    spread = np.array([_ours(point).get("spread", CLICKED) for point in points], dtype=float)
    if not np.isfinite(places).all():
        raise ValueError("a point has no place")
    labels: dict[str, list[str | None]] = {}
    if bars:
        labels["label"] = [_label(point) or f"Bar{at}" for at, point in enumerate(points)]
    if groups := dataset.get("groupNames"):
        labels["point"] = [str(it["tuple"] + 1) if "tuple" in it else None for it in points]
        labels["group"] = [str(groups[it["group"]]) if "group" in it else None for it in points]
    red, green, blue = map(int, (dataset.get("colorRGB") or (0, 0, 0))[:3])
    drawn_as = "bars" if bars else str(_ours(dataset).get("drawn_as", "markers"))
    by_hand = np.array([_ours(it).get("by_hand", not _ours(it)) for it in points], bool) & made_here
    colour, name = (red, green, blue), str(dataset["name"])
    return Series(
        places, spread, colour, drawn_as, name, labels, by_hand if by_hand.any() else False
    )


def _label(point: Json) -> str | None:
    """Older projects list a point's metadata, and newer ones name it."""
    metadata = point.get("metadata") or {}
    label = metadata[0] if isinstance(metadata, list) else metadata.get("label")
    return None if label is None else str(label)


def _document(figure: Digitised) -> Json:
    x, y = figure.axes.x, figure.axes.y
    ours = {
        name: {"title": axis.title, "reciprocal": axis.scale == "reciprocal"}
        for name, axis in (("x", x), ("y", y))
    }
    about = {key: getattr(figure, key) for key in ("legend_title", "constants", "origin")}
    x1, x2, y1, y2 = (
        _inverted(tick) if axis.scale == "reciprocal" else tick
        for axis in (x, y)
        for tick in (axis.first, axis.last)
    )
    axes = {
        "name": "XY",
        "type": "XYAxes",
        "isLogX": x.scale == "log",
        "isLogY": y.scale == "log",
        "noRotation": False,
        "metadata": {_OURS: ours | about},
        "calibrationPoints": [
            {
                "px": float(at.x),
                "py": float(at.y),
                "dx": str(float(dx.value)),
                "dy": str(float(dy.value)),
            }
            for at, dx, dy in ((x1, x1, y1), (x2, x2, y1), (y1, x1, y1), (y2, x2, y2))
        ],
    }
    datasets = [_dataset(series, figure.axes) for series in figure.series]
    return {"version": [4, 2], "axesColl": [axes], "datasetColl": datasets, "measurementColl": []}


def _dataset(series: Series, axes: Axes) -> Json:
    places = np.asarray(series.places, dtype=float).tolist()
    spreads, hands = (
        np.broadcast_to(it, len(places)).tolist() for it in (series.spread, series.by_hand)
    )
    ours = [
        {"spread": spread} | ({"by_hand": True} if by_hand else {})
        for spread, by_hand in zip(spreads, hands, strict=True)
    ]
    return {
        "name": series.name,
        "axesName": "XY",
        "colorRGB": [*series.colour, 255],
        "metadataKeys": [],
        "metadata": {_OURS: {"drawn_as": series.drawn_as}},
        "data": [
            {"x": x, "y": y, "value": value, "metadata": {_OURS: own}}
            for (x, y), value, own in zip(places, axes.values(places).tolist(), ours, strict=True)
        ],
        "autoDetectionData": None,
    }
