"""From an instrument's file to its signals, each with what the file states of it."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import polars as pl

from catalode.errors import CatalodeError
from catalode.instruments.columns import Signals
from catalode.instruments.formats import jcamp_dx, spectrometers, xray_text, xray_xml
from catalode.instruments.settings import Settings
from catalode.instruments.stated import Stated
from catalode.readers import archives, load, read_bytes
from catalode.readers.encoding import encoding_named
from catalode.readers.figures import reader as figures
from catalode.readers.raw_file import RawFile
from catalode.readers.tables import delimited

_VENDORS = (xray_xml, xray_text, jcamp_dx)
"""Each has `accepts(content)` and `read(source)`."""
_TABLE_FORMATS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1", b"ARROW1")


def read_export(path: str | Path, settings: Settings) -> list[Signals]:
    """A `Signals` for each scan or block of numbers. One of those may hold several samples."""
    return read_content(*load(Path(path).expanduser()), settings)


def read_content(name: str, content: bytes, settings: Settings) -> list[Signals]:
    inner_name, inner = archives.gunzip(name, content)
    encoding = settings.encoding and encoding_named(settings.encoding)
    source = RawFile(name, _unpadded(inner), decimal=settings.decimal, encoding=encoding)
    vendor = next((each for each in _VENDORS if each.accepts(source.content)), None)
    other = inner_name.lower().endswith(".json") or figures.accepts(inner_name, inner)
    if vendor:
        files: list[Signals] = vendor.read(source)
    elif delimited.accepts(inner_name, source.content) and not other:
        files = spectrometers.read(source)
    elif b"\0" in inner and not (other or inner.startswith(_TABLE_FORMATS)):
        raise CatalodeError(
            f"{name} is a binary file, which Catalode does not read. Export the readings as text "
            "from the instrument's program."
        )
    else:
        files = _read_table(name, content, settings)
    for file in files:
        file.table.content = content
        file.notes += [] if settings.sheet else file.table.notices
        file.chosen, file.units = dict(settings.columns or {}), dict(settings.units or {})
    return files


def _unpadded(content: bytes) -> bytes:
    """Some programs fill a text's fixed-width names with NULs."""
    if b"\0" in content[:4096] and content[:4].replace(b"\0", b"\x80").isascii():
        text = content.replace(b"\0", b"")
        if len(text.translate(None, bytes([*range(9), *range(14, 26)]))) == len(text):
            return text
    return content


def _read_table(name: str, content: bytes, settings: Settings) -> list[Signals]:
    """A workbook or another table. A sheet that starts with settings is read as their text."""
    options = settings.given("sheet", "decimal", "encoding")
    try:
        table = read_bytes(name, content, **options)
    except CatalodeError:  # It may only lack a header. Any other fault is raised again.
        table = read_bytes(name, content, header_row=0, **options)
    if table.sheet is None or figures.accepts(name, content):
        return [Signals(table)]
    grid = read_bytes(name, content, sheet=table.sheet, header_row=0, decimal=settings.decimal)
    cells = pl.all().cast(pl.String).fill_null("").str.replace_all(r"\s", " ")
    texts = grid.frame.select(pl.concat_str(cells, separator="\t")).to_series()
    lines = dict(zip(grid.rows, texts, strict=True))
    text = "\n".join(lines.get(row, "") for row in range(1, max(lines, default=0) + 1))
    with suppress(CatalodeError):
        files = spectrometers.read(RawFile(name, text.encode(), decimal=settings.decimal))
        above = (grid.rows < files[0].table.rows[0]).sum()
        if above > 3 or files[0].stated != Stated() or (above and table.rows[0] == grid.rows[0]):
            for file in files:
                file.table.sheet, file.table.notices = table.sheet, table.notices
            return files
    return [Signals(table)]
