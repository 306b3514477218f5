"""JCAMP-DX, whose compressed tables the `jcamp` library unpacks."""

from __future__ import annotations

import io
import re
from contextlib import redirect_stdout

import numpy as np

from catalode.instruments.columns import Signals
from catalode.instruments.formats.scans import damaged, signals
from catalode.readers.raw_file import RawFile


def accepts(content: bytes) -> bool:
    start = content[:8192].upper()
    return b"##TITLE" in start[:200] and bool(re.search(rb"##(JCAMP|XYDATA|XYPOINTS)", start))


def read(source: RawFile) -> list[Signals]:
    """Every spectrum, but for the dark and reference readings that a processed one comes from."""
    import jcamp

    text = re.sub(r"\$\$.*", "", source.text())
    text = re.sub(r"(?m)^(-?\d+),(\d+), +(-?\d+),(\d+)", r"\1.\2, \3.\4", text)  # decimal commas
    try:
        with redirect_stdout(io.StringIO()) as complaints:
            whole = jcamp.read(text.splitlines())
    except Exception as error:  # The library raises Exception itself.
        raise damaged(source, str(error)[:80]) from None
    if "Y-Check" in complaints.getvalue():
        raise damaged(source, "its check values do not agree with its readings")
    blocks = [block for block in whole.get("children") or [whole] if len(block.get("y", ()))]
    processed = [block for block in blocks if "processed" in str(block.get("title")).lower()]
    spectra = []
    for block in processed or blocks:
        if block.get("npoints", len(block["y"])) != len(block["y"]):
            raise damaged(source, f"it has {len(block['y']):,} of {block['npoints']} readings")
        pairs = [(name, str(it)) for name, it in block.items() if isinstance(it, str | int)]
        columns = {axis: np.asarray(block[axis], float) for axis in "xy"}
        spectra.append(signals(source, columns, pairs))
    if not spectra:
        raise damaged(source, "it holds no table of readings")
    return spectra
