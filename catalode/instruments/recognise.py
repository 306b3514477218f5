"""What a file is: an article, a figure, a table of records, or some instrument's readings.

A table of records may have any header that an instrument writes. So readings are told by their
shape as well: one quantity runs on from row to row, and hardly any column holds words.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import multimode
from typing import Literal

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.instruments.columns import TIME, Signals
from catalode.instruments.formats import read_content, xray_text, xray_xml
from catalode.instruments.settings import Settings
from catalode.instruments.stated import quantity_of
from catalode.instruments.wavelengths import WAVELENGTH
from catalode.readers import archives, articles, load
from catalode.readers.articles.pdf.document import is_pdf, open_pdf
from catalode.readers.figures.reader import is_picture, is_project
from catalode.readers.table import Column
from catalode.readers.tables import delimited, workbook

FileKind = Literal["article", "figure", "instrument", "table"]
LAMP = "lamp"
_ENOUGH_BYTES = 500_000
"""Of a text, for telling what it is. A larger workbook is taken for records."""
_ASKED = 9
"""Of many files, how many are looked at."""
_OF_A_PLOT = 600
"""The characters that its labels, titles and legend have at most."""
_LONG_SCAN = 40
"""So many even steps are an instrument's, whatever the headers say."""
_LIGHT = r"LED|(?i:lamp(?! ?(change|switch))|irradiance|(?<![a-z])(led|solar|sun(light)?)(?![a-z]))"
_AGAINST_TIME = {
    "nox": r"(?<![a-z])no[x2]?(?![a-z0-9.]).*(pp[mb]|g/m)|(?<![a-z])no[x2](?![a-z0-9.])",
    "tas": r"(?<![a-z])[mδd]*o\.?d\b|δa|delta ?(a|od)",
    "hydrogen": r"^(?!.*(rate|yield|conv|selec)).*((?<![a-z])h_?2(?!o)|hydrogen)",
}


def file_kind(path: Path) -> FileKind:
    if path.is_dir():
        return "table"
    name, content = archives.gunzip(*load(path))
    if is_picture(content) or (is_pdf(content) and _is_one_drawing(name, content)):
        return "figure"
    if articles.accepts(name, content):
        return "article"
    return "instrument" if not is_project(content) and _kind(name, content)[1] else "table"


def measurement_kind(paths: Sequence[Path]) -> str | None:
    """One of `KINDS` or "lamp", where the files give any hint."""
    kinds = (_kind(*archives.gunzip(*load(path)))[0] for path in paths[:_ASKED])
    return next(iter(multimode(filter(None, kinds))), None)


def _is_one_drawing(name: str, content: bytes) -> bool:
    """Whether a PDF is a single page with no more words than a plot has, and no table's caption."""
    from catalode.readers.articles.pdf.page.pages import Pages

    with suppress(CatalodeError), open_pdf(name, content) as pdf:
        text = Pages(pdf).text(1)
        return len(pdf) == 1 and len(text) < _OF_A_PLOT and "tab" not in text.lower()
    return False


def _kind(name: str, content: bytes) -> tuple[str | None, bool]:
    """The likeliest kind, and whether these are readings and no records."""
    if xray_xml.accepts(content) or xray_text.accepts(content):
        return "xrd", True
    packed = archives.is_zip(content) or archives.is_tar(content)
    if name.lower().endswith(".json") or (packed and not workbook.accepts(name, content)):
        return None, False
    if len(content) > _ENOUGH_BYTES and delimited.accepts(name, content):
        content = content[: content.rfind(b"\n", 0, _ENOUGH_BYTES) + 1]
    if 0 < len(content) <= _ENOUGH_BYTES:
        with suppress(CatalodeError):
            return _of_signals(read_content(name, content, Settings())[0])
    return None, False


def _of_signals(file: Signals) -> tuple[str | None, bool]:
    frame, numbers = file.table.frame, file.number_columns
    if len(numbers) < 2 or frame.height < 4:
        return None, False
    if _is_height_map(file):
        return "afm", True
    headed = file.headed(f"{WAVELENGTH}|{TIME}|theta|θ|^2th|press|^p(eq)?(\\b|_)")
    x = next((it for it in headed if it in numbers), numbers[0])
    values = _values(file, x)
    steps = np.diff(values)
    runs_on = len(steps) > 2 and max(np.mean(steps > 0), np.mean(steps < 0)) > 0.85
    words = sum(it not in numbers and frame[it.header].n_unique() > 3 for it in file.table.columns)
    scan = runs_on and len(steps) >= _LONG_SCAN
    if kind := _stated_kind(file, x):
        few = len(numbers) <= 5 and not words and (runs_on or kind == "pct")
        return kind, bool(few or (scan and words <= 1))
    # Row numbers run on too, in a table of any width.
    if not (scan and not words and (file.unnamed or len(numbers) == 2)):
        return None, False
    kind = _by_range(values)
    return LAMP if kind == "uvvis" and _is_lamp(file, set()) else kind, bool(kind or file.unnamed)


def _stated_kind(file: Signals, x: Column) -> str | None:
    """By the headers and the settings."""
    if file.stated.anode or file.headed(r"(2|two)[ _*-]?(th|θ)|^theta"):
        return "xrd"
    labels = [file.label(it) for it in file.number_columns if it != x]
    said = {quantity_of(it) for it in (*labels, file.stated.signal, file.stated.mention)} - {None}
    if x in file.headed(TIME) or re.fullmatch(r"[mµμunp]?s", file.stated.x_unit or ""):
        signal = (file.stated.signal or "").lower()
        for kind, pattern in _AGAINST_TIME.items():
            if file.headed(pattern) or re.search(pattern, signal):
                return kind
        return None
    if x in file.headed(WAVELENGTH) or file.stated.x_unit or (file.unnamed and said):
        return LAMP if _is_lamp(file, said) else "uvvis"
    if file.headed(r"press|^p(eq)?(\b|_)") and file.headed(r"wt|h ?/ ?m\b|content|uptake"):
        return "pct"
    return None


def _is_lamp(file: Signals, quantities: set[str | None]) -> bool:
    """By what the readings are of or, where nothing says, by a word in the name or the settings."""
    if quantities:
        return quantities <= {"power", "photons", "counts"}
    return bool(re.search(_LIGHT, f"{file.table.name} {file.preamble}"))


def _is_height_map(file: Signals) -> bool:
    headers = [file.label(it).lower()[:1] for it in file.table.columns]
    matrix = file.unnamed and len(file.number_columns) == len(headers) >= 32
    return matrix or headers == ["x", "y", "z"] or "value units" in file.preamble.lower()


def _by_range(x: np.ndarray) -> str | None:
    """2θ goes in small steps from a few degrees, and wavelengths lie in the hundreds."""
    if x.min() >= 2 and 20 < x.max() < 180 and len(x) > 2 * np.ptp(x):
        return "xrd"
    return "uvvis" if x.min() >= 150 and x.max() <= 4000 else None


def _values(file: Signals, column: Column) -> np.ndarray:
    """Roughly: a clock's digits are run together, which keeps their order."""
    cells = file.table.frame[column.header].cast(pl.String).str.replace(",", ".")
    plain, clock = cells, cells.str.extract(r"(\d+(?::\d\d)+)").str.replace_all(":", "")
    numbers = (it.cast(pl.Float64, strict=False) for it in (plain, clock))
    return next(numbers).fill_null(next(numbers)).drop_nulls().to_numpy()
