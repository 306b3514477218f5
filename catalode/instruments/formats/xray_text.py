"""Diffractometers' text formats: Rigaku .ras and .asc, Bruker .uxd, and FullProf's .dat."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np

from catalode.instruments.columns import Signals
from catalode.instruments.formats.scans import damaged, numbers, refuse_map, scan
from catalode.instruments.stated import Pair
from catalode.readers.raw_file import RawFile

_RAS = re.compile(rb"(?m)^\*RAS_(HEADER|INT)_START")
_ASC = re.compile(rb"(?m)^\*BEGIN\s")
_UXD = re.compile(rb"(?m)^_(FILEVERSION|STEPSIZE|2THETACOUNTS|2THETACPS)\b")
_UXD_DATA = re.compile(r"(?m)^_(2THETA)?(?:COUNTS|CPS)(TIME)?\b.*$")
_DAT = re.compile(
    r"(?m)^ *(-?\d{1,3}(?:\.\d*)?) +(0?\.\d*[1-9]\d*) +(\d{1,3}(?:\.\d*)?)(?:[ ,].*)?\n"
    r"((?: *[-\d.]+(?: +[-\d.]+){4,} *\n){5,}(?:[-\d. ]+$)?)"
)
"""The first angle, the step and the last angle, over rows of counts."""


def accepts(content: bytes) -> bool:
    start = content[:8192]
    marked = any(mark.search(start) for mark in (_RAS, _ASC, _UXD))
    return marked or bool(_dat_layout(start.decode("latin-1").replace("\r", "")))


def read(source: RawFile) -> list[Signals]:
    # The parts' names are in the code page of the instrument's computer, and none is needed.
    text = "\n".join(source.content.decode(source.encoding or "utf-8", "replace").splitlines())
    if _RAS.search(source.content):
        scans = _ras(source, text)
    elif _ASC.search(source.content):
        scans = _asc(source, text)
    else:
        scans = _uxd(source, text) if _UXD.search(source.content) else _dat(source, text)
    if not scans:
        raise damaged(source, "it holds no readings")
    refuse_map(source.name, len(scans))
    return scans


def rigaku_scan(source: RawFile, rows: str, pairs: Iterable[Pair]) -> Signals:
    """Rows of an angle, the counts and the attenuator's factor."""
    width = max(len(rows.strip().partition("\n")[0].split()), 2)
    angle, counts, *factor = numbers(source, rows, width)
    attenuation = np.where(factor[0] > 0, factor[0], 1) if factor else 1
    return scan(source, angle, counts * attenuation, pairs)


def _ras(source: RawFile, text: str) -> list[Signals]:
    scans = []
    *parts, rest = text.split("*RAS_INT_END")
    if "*RAS_INT_START" in rest:
        raise damaged(source, "its readings have no end")
    for part in parts:
        header, _, rows = part.partition("*RAS_INT_START")
        pairs = re.findall(r'(?m)^\*(\S+) +"(.*)"', header)
        refuse_map(source.name, len(parts), dict(pairs).get("FILE_DATA_TYPE", "")[:7] == "RAS_3DE")
        scans.append(rigaku_scan(source, rows, pairs))
    return scans


def _asc(source: RawFile, text: str) -> list[Signals]:
    header, *parts = text.split("*BEGIN")
    scans = []
    for part in parts:
        settings = dict(re.findall(r"(?m)^\*(\w+)[ \t]*=[ \t]*(.*?)[ \t]*$", header + part))
        rows = re.sub(r"(?m)^\*.*", "", part).replace(",", " ")
        scans.append(_stepped(source, rows, settings, "START", "STEP"))
    return scans


def _uxd(source: RawFile, text: str) -> list[Signals]:
    def stated(lines: str) -> dict[str, str]:
        return dict(re.findall(r"(?m)^_(\w+)[ \t]*=[ \t]*'?(.*?)'?[ \t]*$", lines))

    header, *parts = _UXD_DATA.split(re.sub(r"(?m)^;.*", "", text))
    settings, scans = stated(header), []
    for paired, timed, part in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        rows = part.partition("\n_")[0]
        if paired:
            angle, counts, *seconds = numbers(source, rows, 3 if timed else 2)
            scans.append(scan(source, angle, counts / (seconds or [1])[0], settings.items()))
        else:
            start = "START" if "START" in settings else "2THETA"
            scans.append(_stepped(source, rows, settings, start, "STEPSIZE"))
        settings = settings | stated(part)
    return scans


def _dat_layout(text: str) -> re.Match[str] | None:
    """In a matrix of other readings, the first row is as long as the rest."""
    found = _DAT.search(text)
    if not found or text.count("\n", 0, found.start()) > 8:
        return None
    first, second = (line.split() for line in found[0].splitlines()[:2])
    steps = (float(found[3]) - float(found[1])) / float(found[2])
    is_row = len(first) == len(second) and not re.search("[a-zA-Z]", "".join(first))
    return found if steps > 30 and abs(steps - round(steps)) < 0.1 and not is_row else None


def _dat(source: RawFile, text: str) -> list[Signals]:
    """The counts may be followed by their errors."""
    layout = _dat_layout(text + "\n")
    if not layout:
        return []
    first, step, last = map(float, layout.groups()[:3])
    angle = first + step * np.arange(round((last - first) / step) + 1)
    (counts,) = numbers(source, layout[4])
    if not any(0 <= len(counts) / blocks - len(angle) < 10 for blocks in (1, 2)):
        raise damaged(source, f"it has {len(counts):,} readings for {len(angle):,} angles")
    title = text[: layout.start(4)]
    said = re.findall(r"(?i)(?:lambda|wavelength)[ =:]*(\d\.\d+)|(\d\.\d{3,}) ?[AÅ]\b", title)
    pairs = [("wavelength", "".join(groups)) for groups in said]
    return [scan(source, angle[angle >= 0], counts[: len(angle)][angle >= 0], pairs)]


def _stepped(source: RawFile, rows: str, settings: dict[str, str], *names: str) -> Signals:
    """Counts alone, whose first angle and step are in the settings of those `names`."""
    (counts,) = numbers(source, rows)
    (given,) = numbers(source, " ".join(settings.get(name, "") for name in names))
    if len(given) != 2:
        raise damaged(source, "it does not state its first angle and its step")
    return scan(source, given[0] + given[1] * np.arange(len(counts)), counts, settings.items())
