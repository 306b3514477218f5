"""The headers of a wide table, with a column for each temperature or other setting."""

import re
from typing import NamedTuple

from catalode.mapping.headers.meaning import Names
from catalode.readers.table import Column
from catalode.schema.collection import Collection
from catalode.schema.mapping import Unpivot, header_key
from catalode.schema.units.convert import convertible, split_header
from catalode.schema.units.parse import parse_unit, plain

_POINT = re.compile(
    r"(?P<name>.*?)[ _(\[]*(?:(?:(?<![^ _(])at|@|=)[ _]*)?(?P<number>(?<![\d.,])-?\d+(?:[.,]\d+)?)"
    r"[ _]*(?P<unit>[^\d()\[\]]*?)[)\]]?(?: ?[(\[](?P<second>[^()\[\]]+)[)\]])?"
)


class Point(NamedTuple):
    """What one column's header says."""

    setting: str
    """The header field's value as a cell, with its unit if the header has one."""
    unit: str | None
    """Of the column's cells."""
    name: str


def read_point(column: Column, wide: Unpivot, collection: Collection) -> Point | None:
    """Reads `150`, `150 °C`, `X at 150 °C (%)` or `conversion_150C`."""
    expected = collection.columns[wide.header].unit
    match = _POINT.fullmatch(plain(column.header))
    if match is None or (match["unit"] and not parse_unit(match["unit"])):
        return None
    name, named_unit = split_header(match["name"])
    above = split_header(column.group or "")[1]
    units = [u for u in (match["unit"], match["second"], named_unit, column.unit, above) if u]
    settings = [unit for unit in units if expected and convertible(unit, expected)]
    others = [unit for unit in units if unit not in settings]
    if match["unit"] and not settings:
        return None
    setting = " ".join([match["number"], *settings[:1]])
    return Point(setting, next(iter(others), None), name)


def point_columns(columns: list[Column], wide: Unpivot, collection: Collection) -> list[Column]:
    """The columns headed by a setting: alone, or after a name of either field."""
    names = Names(collection)

    def is_point(column: Column) -> bool:
        point = read_point(column, wide, collection)
        if point is None:
            return False
        claimed = {name for name, _, _ in names.labels.get(header_key(point.name), [])}
        return not point.name or bool(claimed & {wide.header, wide.value})

    return [column for column in columns if is_point(column)]
