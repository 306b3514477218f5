"""Text exports, and the few spectrometers whose layout the general rules would misread."""

from __future__ import annotations

import re
from dataclasses import replace

from catalode.instruments.columns import Signals
from catalode.instruments.stated import Pair, Stated
from catalode.readers.raw_file import RawFile, unique_headers
from catalode.readers.table import Table
from catalode.readers.tables.instrument_text import read_blocks

_OCEAN_COLUMNS = {"W": "Wavelength", "D": "Dark", "R": "Reference", "S": "Raw", "P": "Processed"}


def read(source: RawFile) -> list[Signals]:
    text = "\n".join(source.text().splitlines())
    layouts = (layout(text) for layout in (_perkin_elmer, _li_cor_1800, _li_cor_180, _macam))
    text, pairs = next(filter(None, layouts), (text, []))
    files = []
    for table, around in read_blocks(source, text):
        headers = table.frame.columns
        if headers[0] == "W" and headers[-1] == "P" and set(headers) <= _OCEAN_COLUMNS.keys():
            table = _renamed(table, [_OCEAN_COLUMNS[header] for header in headers])
        elif labels := _edinburgh_headers(around, len(headers)):
            table = _renamed(table, labels)
        settings = "\n".join(it for it in around.splitlines() if not _is_header(it, headers))
        files.append(Signals(table, around, Stated.of(settings, pairs)))
    return files


def _is_header(line: str, headers: list[str]) -> bool:
    """`Sample,Time,H2` over the readings is no setting that names a sample."""
    return len(headers) > 2 and re.sub(r"\W", "", line) == re.sub(r"\W", "", "".join(headers))


def _perkin_elmer(text: str) -> tuple[str, list[Pair]] | None:
    """Its settings have no names. The two lines after #GR are the units of x and y."""
    lines = [line.strip() for line in text.splitlines()] if text.startswith("PE ") else []
    if "#GR" not in lines or "#DATA" not in lines[lines.index("#GR") + 3 :]:
        return None
    units, start = lines.index("#GR"), lines.index("#DATA") + 1
    sample = re.sub(r"(?i)(\.[a-z]+\.raw)?\.(asc|sp)$", "", lines[2])
    pairs = [("sample", sample), ("x units", lines[units + 1]), ("y units", lines[units + 2])]
    return "\n" * start + "\n".join(lines[start:]), pairs


def _li_cor_1800(text: str) -> tuple[str, list[Pair]] | None:
    """The remark ends in (QNTM) where the readings have been turned into photons."""
    remark = re.search(r'(?m)^"?REM: *(.*?) *(\(QNTM\))? *"?\s*$', text[:1000])
    if not remark:
        return None
    return text, [("sample", remark[1]), ("y units", "photons (QNTM)" if remark[2] else "")]


def _li_cor_180(text: str) -> tuple[str, list[Pair]] | None:
    """Rows such as `380nm 27.5` stand among other figures. The LI-180 gives them as power."""
    row = r"(?i)(\d{3,4}(?:\.\d+)?) ?nm([\t,; ]+[-\d].*)"
    rows = [re.fullmatch(row, line.strip()) for line in text.splitlines()] if "nm" in text else []
    if sum(map(bool, rows)) < max(20, len(rows) / 2):
        return None
    lines = zip(rows, text.splitlines(), strict=True)
    pairs = [("x units", "nm"), ("y units", "mW/m2/nm" if "LI-180" in text[:200] else "")]
    return "\n".join(it[1] + it[2] if it else f"# {line}" for it, line in lines), pairs


def _macam(text: str) -> tuple[str, list[Pair]] | None:
    """A date, a time and a title, then wavelengths and irradiances on alternate lines."""
    if not re.match(r"@.*\n@.*\n#", text):
        return None
    _, _, title, *values = (line.strip() for line in text.strip().splitlines())
    rows = (f"\n{x}\t{y}\n" for x, y in zip(values[::2], values[1::2], strict=False))
    return "\n\n\n" + "".join(rows), [("sample", title[1:]), ("y units", "irradiance")]


def _edinburgh_headers(around: str, width: int) -> list[str]:
    """Each setting is a row, with a cell for each scan."""
    rows = {}
    for name, mark, cells in re.findall(r"(?m)^(Labels|XAxis|YAxis)([,;\t])(.*)", around):
        rows[name] = [cell.strip() for cell in cells.split(mark)][: width - 1]
    if len(rows) < 3 or any(len(cells) < width - 1 for cells in rows.values()):
        return []
    scans = zip(rows["Labels"], rows["YAxis"], strict=True)
    return [rows["XAxis"][0], *(f"{label} [{quantity}]" for label, quantity in scans)]


def _renamed(table: Table, headers: list[str]) -> Table:
    names = dict(
        zip(table.frame.columns, unique_headers(headers, range(len(headers))), strict=True)
    )
    columns = [replace(column, header=names[column.header]) for column in table.columns]
    return replace(table, frame=table.frame.rename(names), columns=columns)
