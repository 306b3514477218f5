"""Settings as the command line takes them."""

from collections.abc import Iterator
from typing import Any

from catalode.mapping.parsed_file import ReadOptions


def reading_words(way: ReadOptions) -> Iterator[str]:
    stated = {name: getattr(way, name) for name in ("mapping", "header_row", "decimal", "encoding")}
    stated |= {"sheet": way.sheets, "table": way.tables} | (way.article or {})
    for name in ("region", "column_lines"):
        stated[name] = ",".join(f"{it:.15g}" for it in stated.get(name) or ()) or None
    stated["no_transpose"] = stated.get("transpose") is False
    return option_words(stated | {"unit": way.units, "gas": way.gases})


def option_words(options: dict[str, Any]) -> Iterator[str]:
    """A list repeats its option, and so does a dictionary, as NAME=VALUE."""
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, dict):
            value = [f"{key}={each}" for key, each in value.items()]
        if isinstance(value, bool):
            yield from [flag] * value
        elif value is not None:
            for each in value if isinstance(value, list | tuple) else [value]:
                yield from (flag, str(each))
