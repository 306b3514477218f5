"""A field's role, name or unit changed in a definition's settings, with all that names it."""

import math
import re
from typing import Any

from catalode.schema.collection import Collection
from catalode.schema.editing.toml_text import Content
from catalode.schema.field import FEATURE_ROLES
from catalode.schema.units.convert import Conversion, suffix

_TOKEN = re.compile(
    r"""'(?:[^']|'')*'|--.*|/\*(?s:.*?)\*/|(?:\b(?i:from|join)\s+|::)"?\w+"?"""
    r"""|"(\w+)"(?!\.)|\b([^\W\d]\w*)\b(?!\s*\(|\.)"""
)
_SQL = {"sql", "check", "features", "population"}
_PROSE = {"description", "message", "aliases", "bare_aliases", "vocabulary", "private", "dataset"}
_OWN_NAMES = {"name", "type", "unit", "role", "severity", "function", "lookups", "parameters"}
_KEYED_BY_FIELD = {"fields", "outputs", "monotone"}


def reads(sql: str, name: str) -> bool:
    return in_sql(sql, {name: "?"}) != sql


def in_sql(sql: str, replacements: dict[str, str]) -> str:
    """`sql` with these columns replaced. Texts, comments, functions and tables stay."""
    return _TOKEN.sub(lambda it: replacements.get((it[1] or it[2] or "").lower(), it[0]), sql)


def set_role(content: Content, name: str, role: str) -> list[str]:
    """Gives the tasks whose features are chosen otherwise than by role, and so stay as they are."""
    before = Collection.from_dict(content).with_role(*FEATURE_ROLES)
    content["fields"][name]["role"] = role
    after = Collection.from_dict(content).with_role(*FEATURE_ROLES)
    gained, lost, fixed = set(after) - set(before), set(before) - set(after), []
    for title, task in content.get("tasks", {}).items():
        features = task.get("features")
        if isinstance(features, list) and set(features) == set(before):
            task["features"] = after
        elif isinstance(features, list) and lost:
            task["features"] = [feature for feature in features if feature not in lost]
        elif gained and features is not None:
            fixed.append(title)
    return fixed


def renamed(value: Any, names: dict[str, str], key: str = "") -> Any:
    """A definition's settings, with fields under new names wherever they stand for fields."""
    if key in _PROSE | _OWN_NAMES:
        return value
    if isinstance(value, str):
        return in_sql(value, names) if key in _SQL else names.get(value, value)
    if isinstance(value, list):
        return [renamed(each, names) for each in value]
    if not isinstance(value, dict):
        return value
    if key == "outputs":
        return {names.get(name, name): column for name, column in value.items()}
    if key == "tasks" or key in _KEYED_BY_FIELD:
        own = names if key != "tasks" else {}
        return {own.get(name, name): renamed(each, names) for name, each in value.items()}
    return {name: renamed(each, names, name) for name, each in value.items()}


def name_in_unit(name: str, old: str | None, new: str) -> str:
    """`t_c` for K is `t_k`. A name that does not end in its unit stays."""
    if not old or not name.endswith(ending := f"_{suffix(old)}"):
        return name
    return f"{name.removesuffix(ending)}_{suffix(new)}".rstrip("_")


def relabel(content: Content, name: str, unit: str | None) -> None:
    """Give a field's numbers another unit. The limits that came with the old one go."""
    field = content["fields"][name]
    if field.pop("unit", None):
        field.pop("range", None)
        field.pop("plausible", None)
        if rules := content.get("rules"):
            rules[:] = [rule for rule in rules if rule["name"] != f"unusual_{name}"[:60]]
    if unit:
        field["unit"] = unit


def convert(content: Content, name: str, unit: str, forth: Conversion, back: Conversion) -> None:
    """Store a field in another unit. Its limits are converted, and its rules hold as before."""
    field = content["fields"][name]
    field["unit"] = unit
    for limits in field.keys() & {"range", "plausible"}:
        field[limits] = [it if math.isinf(it) else float(forth(it)) for it in field[limits]]
    if bare := field.pop("bare_aliases", None):
        field["aliases"] = list(dict.fromkeys([*field.get("aliases", []), *bare]))
    scaled = name if math.isclose(back.factor, 1) else f"{name} * {back.factor:.13g}"
    as_before = f"({scaled} + {back.offset:.13g})" if back.offset else f"({scaled})"
    for rule in content.get("rules", []):
        rule["check"] = in_sql(rule["check"], {name: as_before})
