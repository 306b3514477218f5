"""Arguments that take one thing or several."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

Names = str | Sequence[str]


def listed(given: Any) -> list[Any]:
    """`given` as a list. A text, a dict or a recipe is one item, not its letters or its keys."""
    several = isinstance(given, Collection | Iterator) and not isinstance(given, str | Mapping)
    return list(given) if several else [given]
