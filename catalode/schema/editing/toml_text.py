"""Writing changed settings back into a TOML text."""

import tomllib
from typing import Any

import tomli_w
import tomlkit
from tomlkit.exceptions import TOMLKitError

Content = dict[str, Any]


def rewritten(text: str, content: Content) -> str:
    """`text` with the fewest changes that make it say `content`. Its comments stay if they can."""
    document = tomlkit.parse(text)
    try:
        _patch(document, tomllib.loads(text), content)
        edited = tomlkit.dumps(document)
        if (read := tomllib.loads(edited)) == content and _order(read) == _order(content):
            return edited
    except (TOMLKitError, tomllib.TOMLDecodeError, ValueError):
        pass  # tomlkit cannot put every value among dotted keys or into an inline table.
    return tomli_w.dumps(content, multiline_strings=True)


def _order(content: Content) -> list[str]:
    return list(content.get("fields", ()))


def _patch(table: Any, old: Content, new: Content) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        was = old.get(key)
        if isinstance(was, dict) and isinstance(value, dict):
            _patch(table[key], was, value)
        elif _are_tables(was) and _are_tables(value) and len(value) >= len(was or ()):
            for place, each in enumerate(value):
                if was and place < len(was):
                    _patch(table[key][place], was[place], each)
                else:
                    table[key].append(each)
        elif key not in old or was != value:
            table[key] = value


def _are_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(it, dict) for it in value)
