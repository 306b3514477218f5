"""Diffractometers' XML formats: PANalytical .xrdml, and the zips .rasx (Rigaku), .brml (Bruker)."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from catalode.instruments.columns import Signals
from catalode.instruments.formats.scans import damaged, numbers, refuse_map, scan
from catalode.instruments.formats.xray_text import rigaku_scan
from catalode.instruments.stated import Pair
from catalode.readers import archives
from catalode.readers.raw_file import RawFile

_PROFILE = r"Profile\d+\.txt"
_CONDITIONS = r"Mea?surementConditions\d+\.xml"
_RAW_DATA = r"RawData\d+\.xml"


def accepts(content: bytes) -> bool:
    if archives.is_zip(content):
        return bool(re.search(f"/(?:{_CONDITIONS}|{_RAW_DATA})".encode(), content))
    return b"<xrdMeasurements" in content[:2048]


def read(source: RawFile) -> list[Signals]:
    if not archives.is_zip(source.content):
        scans = _xrdml(source)
    else:
        wanted = re.compile(f".*/(?:{_PROFILE}|{_CONDITIONS}|{_RAW_DATA})").fullmatch
        members = archives.unpack(source.name, source.content, lambda path: bool(wanted(path)))
        raw = [xml for path, xml in sorted(members.items()) if re.search(_RAW_DATA, path)]
        refuse_map(source.name, len(raw))
        scans = [_brml(source, _parse(source, xml)) for xml in raw] or _rasx(source, members)
    if not scans:
        raise damaged(source, "it holds no scan")
    return scans


def _parse(source: RawFile, content: bytes) -> Any:
    """The root element, without namespaces."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise damaged(source, error.msg) from None
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    return root


def _texts(root: Any, *paths: str) -> list[Pair]:
    elements = (element for path in paths for element in root.iterfind(path))
    return [(it.tag, (it.text or it.get("Value") or "").strip()) for it in elements]


def _xrdml(source: RawFile) -> list[Signals]:
    root = _parse(source, source.content)
    names = [("sample", text) for _, text in _texts(root, "sample/name", "sample/id")]
    scans = []
    for measurement in root.iterfind("xrdMeasurement"):
        kind, parts = measurement.get("measurementType", ""), measurement.findall("scan")
        pairs = names + _texts(measurement, "usedWavelength/*", ".//anodeMaterial")
        pairs += [pair for used in measurement.iterfind("usedWavelength") for pair in used.items()]
        repeated = "repeat" in kind.lower()
        if not repeated:
            refuse_map(source.name, len(parts), "area" in kind.lower())
        points = [_xrdml_points(source, part) for part in parts]
        if repeated and points:  # A last repeat may have been stopped early.
            angle, counts = points[0]
            points = [(angle, np.sum([it for _, it in points if len(it) == len(counts)], axis=0))]
        for part, (angle, counts) in zip(parts, points, strict=False):
            moved = "2Theta" if np.ptp(angle) else part.get("scanAxis", "Omega")
            scans.append(scan(source, angle, counts, [*pairs, ("scan axis", moved)]))
    return scans


def _xrdml_points(source: RawFile, part: Any) -> tuple[np.ndarray, np.ndarray]:
    def listed(*paths: str) -> np.ndarray:
        return numbers(source, " ".join(part.findtext(f"dataPoints/{it}", "") for it in paths))[0]

    counts = listed("intensities")
    if not len(counts):  # Unlike intensities, counts are as the attenuator left them.
        counts, factors = listed("counts"), listed("beamAttenuationFactors")
        counts = counts * factors if len(factors) == len(counts) else counts
    if len(seconds := listed("countingTimes")) == len(counts) > 0:
        counts = counts * seconds.mean() / seconds
    places = ("listPositions", "startPosition", "endPosition", "commonPosition")
    angle = listed(*(f"positions[@axis='2Theta']/{place}" for place in places))
    if not len(counts) or not len(angle):
        raise damaged(source, "a scan has no readings, or no 2θ")
    return np.linspace(angle[0], angle[-1], len(counts)) if len(angle) <= 2 else angle, counts


def _rasx(source: RawFile, members: dict[str, bytes]) -> list[Signals]:
    profiles = sorted(path for path in members if re.search(_PROFILE, path))
    conditions = {p.rpartition("/")[0]: xml for p, xml in members.items() if p.endswith(".xml")}
    scans = []
    for path in profiles:
        root = _parse(source, conditions.get(path.rpartition("/")[0], b""))
        pairs = _texts(root, "GeneralInformation/*", ".//XrayGenerator/*", "ScanInformation/*")
        refuse_map(source.name, len(profiles), dict(pairs).get("DataType", "")[:7] == "RAS_3DE")
        scans.append(rigaku_scan(source, RawFile(source.name, members[path]).text(), pairs))
    return scans


def _brml(source: RawFile, root: Any) -> Signals:
    """Each Datum is a row, and the DataViews say where in it the angles and the counts stand."""
    routes = root.findall("DataRoutes/DataRoute")
    # A detector's strips are kept beside the pattern that was made of them.
    patterns = [
        it for it in routes if it.find(".//RawDataView[Recording][@Length='1']") is not None
    ]
    if not patterns:
        refuse_map(source.name, len(root.findall(".//Datum")), bool(routes))
        raise damaged(source, "it holds no scan")
    route = patterns[-1]
    rows = [(datum.text or "").replace(",", " ") for datum in route.iterfind("Datum")]
    columns = numbers(source, " ".join(rows), max(len("".join(rows[:1]).split()), 1))
    try:
        counts = columns[int(route.find(".//RawDataView[Recording][@Length='1']").get("Start"))]
        axes = {
            axis.get("AxisId"): columns[int(view.get("Start")) + number]
            for view in route.iterfind(".//RawDataView[Varying]")
            for number, axis in enumerate(view.iterfind("Varying/FieldDefinitions"))
        }
        moved = "TwoTheta" if np.ptp(axes.get("TwoTheta", 0)) else next(iter(axes))
    except (IndexError, TypeError, ValueError, StopIteration):
        raise damaged(source, "its rows do not fit their description") from None
    pairs = [("sample", it.get("Value", "")) for it in root.iterfind(".//*[@Name='SampleName']")]
    pairs += _texts(root, ".//WaveLengthAlpha1", ".//TubeMaterial")
    counts = np.where(counts == -9999, np.nan, counts)  # Bruker's mark for no reading
    return scan(source, axes[moved], counts, [*pairs, ("scan axis", moved)])
