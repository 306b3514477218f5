"""Merging a user's changes with those of a newer release, against the version both began from."""

import tomllib
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any

from catalode.schema.editing.toml_text import rewritten

Keyed = dict[Any, Any]


class Merger:
    """Where both have changed one thing, the user's stands, and `kept` names it."""

    def __init__(self) -> None:
        self.kept: list[str] = []

    def toml(self, base: str | None, ours: str | None, theirs: str | None, what: str) -> str | None:
        if ours is None or theirs is None or len({base, ours, theirs}) < 3:
            return self.whole(base, ours, theirs, what)
        first, mine, newer = (tomllib.loads(text or "") for text in (base, ours, theirs))
        return rewritten(theirs, self._tables(first, mine, newer, f"{what}: "))

    def whole(self, base: Any, ours: Any, theirs: Any, what: str) -> Any:
        """None stands for a thing that is not there."""
        if ours in (base, theirs):
            return theirs
        if theirs != base:
            self.kept.append(what)
        return ours

    def _value(self, base: Any, ours: Any, theirs: Any, path: str) -> Any:
        if ours != base and theirs not in (base, ours):
            if isinstance(ours, dict) and isinstance(theirs, dict):
                return self._tables(base or {}, ours, theirs, f"{path}.")
            sides = (base or [], ours, theirs)
            if all(isinstance(side, list) for side in sides) and (key := _key_of(*sides)):
                base, ours, theirs = (_keyed(side, key) for side in sides)
                return list(self._tables(base, ours, theirs, f"{path}.").values())
        return self.whole(base, ours, theirs, path)

    def _tables(self, base: Keyed, ours: Keyed, theirs: Keyed, path: str) -> Keyed:
        """In the newer order. What the user has added follows what it followed."""
        order, place = list(theirs), 0
        for key in ours:
            if key not in order:
                order.insert(place, key)
            place = order.index(key) + 1
        merged = {
            key: self._value(base.get(key), ours.get(key), theirs.get(key), f"{path}{key}")
            for key in order
        }
        return {key: value for key, value in merged.items() if value is not None}


def _key_of(*lists: list[Any]) -> Callable[[Any], Hashable] | None:
    """What tells the entries apart: words are themselves, a rule has a name and a step fields."""
    entries = [entry for each in lists for entry in each]
    if all(isinstance(entry, str) for entry in entries):
        return str
    if all(isinstance(entry, dict) and _name(entry) for entry in entries):
        return _name
    return None


def _name(entry: dict[str, Any]) -> str:
    return str(entry.get("name") or entry.get("field") or next(iter(entry.get("outputs", "")), ""))


def _keyed(entries: list[Any], key: Callable[[Any], Hashable]) -> Keyed:
    seen, keyed = Counter[Hashable](), {}
    for entry in entries:
        seen[name := key(entry)] += 1
        keyed[name if seen[name] == 1 else f"{name} ({seen[name]})"] = entry
    return keyed
