"""Diffractometers' text formats: Rigaku .ras and .asc, and Bruker .uxd."""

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


def accepts(content: bytes) -> bool:
    return any(mark.search(content[:8192]) for mark in (_RAS, _ASC, _UXD))


def read(source: RawFile) -> list[Signals]:
    # The parts' names are in the code page of the instrument's computer, and none is needed.
    text = "\n".join(source.content.decode(source.encoding or "utf-8", "replace").splitlines())
    if _RAS.search(source.content):
        scans = _ras(source, text)
    else:
        scans = _asc(source, text) if _ASC.search(source.content) else _uxd(source, text)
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


def _stepped(source: RawFile, rows: str, settings: dict[str, str], *names: str) -> Signals:
    """Counts alone, whose first angle and step are in the settings of those `names`."""
    (counts,) = numbers(source, rows)
    (given,) = numbers(source, " ".join(settings.get(name, "") for name in names))
    if len(given) != 2:
        raise damaged(source, "it does not state its first angle and its step")
    return scan(source, given[0] + given[1] * np.arange(len(counts)), counts, settings.items())
