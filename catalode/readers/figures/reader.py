"""The reader of digitised points: a project, or WebPlotDigitizer's CSV of all its datasets.

Each point is a row, with its series' name. `sheet` picks one series. A picture is accepted only to
say what it needs first.
"""

from __future__ import annotations

import csv
import re
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.readers import archives
from catalode.readers.raw_file import RawFile
from catalode.readers.table import PLACES, REMARKS, Table

if TYPE_CHECKING:
    from catalode.readers.figures.digitised import Digitised

_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|BM.{4}\0{4}", re.S
)
_PROJECT = re.compile(rb'"axesColl"\s*:|"wpd"\s*:\s*\{')
_PAIRS = re.compile(r'\s*"?X"?\s*([,;\t])\s*"?Y"?(\s*\1\s*"?X"?\s*\1\s*"?Y"?)*[,;\s]*', re.I)
_HEAD_BYTES = 1 << 16
_BY_HAND = "This point was placed on the figure by hand, and not found by the search."
_POINT_BOX = 0.01
"""Half the side of the box that marks a point, as a share of the picture's width."""


def accepts(name: str, content: bytes) -> bool:
    return is_project(content) or is_picture(content) or _export_start(content) is not None


def is_picture(content: bytes) -> bool:
    return bool(_PICTURE.match(content))


def is_project(content: bytes) -> bool:
    if archives.is_tar(content):
        return b"wpd.json\0" in content
    head = content[:_HEAD_BYTES]
    return head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and bool(_PROJECT.search(head))


def read(source: RawFile) -> Table:
    if is_picture(source.content):
        raise CatalodeError(
            f"{source.name} is a picture. To take the points of a plot out of it, run: "
            f"catalode digitise {source.name}"
        )
    table = _project(source) if is_project(source.content) else _export(source)
    if source.sheet is None:
        return table
    names = table.frame["series"]
    if source.sheet not in names:
        raise CatalodeError(
            f"{source.name}: {unknown('series', source.sheet, set(names.drop_nulls()))}"
        )
    chosen = names.eq_missing(source.sheet)
    frame, rows = table.frame.filter(chosen), table.rows.filter(chosen)
    remarks = table.remarks.filter(pl.col("source_row").is_in(rows.implode()))
    return replace(table, frame=frame, rows=rows, remarks=remarks, sheet=source.sheet)


def _project(source: RawFile) -> Table:
    from catalode.readers.figures.project import load_project

    figures = load_project(source)
    parts = {name: figure.cells() for name, figure in figures.items()}
    several = len(parts) > 1
    named = (it.with_columns(axes=pl.lit(name)) if several else it for name, it in parts.items())
    table = replace(source, decimal=".").table(pl.concat(named, how="diagonal"))
    table.notices += dict.fromkeys(notice for it in figures.values() for notice in it.notices)
    by_hand = table.rows.filter([it for one in figures.values() for it in one.by_hand.tolist()])
    notes = [(row, None, "note", "placed by hand", _BY_HAND) for row in by_hand]
    table.remarks = pl.DataFrame(notes, REMARKS, orient="row")
    if not several:
        table.places = _places(next(iter(figures.values())), table)
    else:
        table.notices.append(
            f'The points belong to {len(parts)} sets of axes, which the column "axes" names. '
            "Their quantities may differ."
        )
    return table


def _places(figure: Digitised, table: Table) -> pl.DataFrame | None:
    """A small box around each point, for the cells of its values."""
    import numpy as np

    from catalode.readers.figures.picture import open_image

    if not is_picture(figure.picture or b""):
        return None
    width = open_image(table.name, figure.picture or b"")[0].width
    places = np.vstack([it.places for it in figure.series])
    corners = [figure.in_origin(places + way * width * _POINT_BOX, width) for way in (-1, 1)]
    boxes = pl.DataFrame(np.hstack(corners), list(PLACES)[3:], orient="row")
    page = pl.lit(figure.origin.get("page", 1))
    first = 1 + bool(figure.legend_title)
    cells = (
        boxes.with_columns(table.rows, position=at, page=page)
        for at in range(first, first + len(figure.read_axes))
    )
    return pl.concat(cells).select(list(PLACES)).cast(PLACES)


def _export_start(content: bytes) -> tuple[int, str] | None:
    """The line of the names, from 0, and the separator, if pairs of X and Y stand under names."""
    head = content[:_HEAD_BYTES].replace(b"\0", b"").decode("latin-1")
    lines = [
        (at, line)
        for at, line in enumerate(re.split(r"\r\n?|\n", head)[:20])
        if line.strip(",;\t ")
    ]
    for (at, names), (_, line) in pairwise(lines):
        if (pairs := _PAIRS.fullmatch(line)) and pairs[1] in names:
            cells = next(csv.reader([names], delimiter=pairs[1]))
            # One pair under a title is an export only if it is spelled just as the program does.
            if pairs[2] or (line == "X,Y" and len(cells) == 2 and not cells[1]):
                return at, pairs[1]
    return None


def _export(source: RawFile) -> Table:
    """The series stand side by side, each under its name. A name's commas are not quoted."""
    start, separator = _export_start(source.content) or (0, ",")
    lines = re.split(r"\r\n?|\n", source.text())[start:]
    try:
        split = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        top, pairs, *body = (row for row in split if re.search(r"\w", "".join(row)))
    except (csv.Error, ValueError) as error:
        raise CatalodeError(f"{source.name} cannot be split into cells ({error}).") from error
    count = sum(bool(cell.strip()) for cell in pairs) // 2
    names = [cell.strip() for cell in top[::2]][:count]
    if any(
        second.strip() not in ("", name) for name, second in zip(names, top[1::2], strict=False)
    ):
        names = lines[0].rstrip(separator).split(separator * 2)
    if len(names) != count:
        raise CatalodeError(
            f"{source.name}, row {start + 1} names {len(names)} series above {count} pairs of X "
            "and Y. Put each name above its X."
        )
    if wide := next((row for row in body if any(map(str.strip, row[2 * count :]))), None):
        raise CatalodeError(
            f'{source.name}: the row "{separator.join(wide)[:60]}" has more cells than there are '
            "X and Y above it. Export it again."
        )
    points = [
        (name, *[*row[2 * at : 2 * at + 2], ""][:2], "true")
        for at, name in enumerate(names)
        for row in body
        if any(map(str.strip, row[2 * at : 2 * at + 2]))
    ]
    schema = dict.fromkeys(("series", "x", "y", "digitised"), pl.String)
    return source.table(pl.DataFrame(points, schema, orient="row"))
