"""The words of a header, as far as they say what is in its column."""

from __future__ import annotations

import re
from collections.abc import Set
from functools import lru_cache

from catalode.schema.units.parse import plain

_FILLERS = {"of", "the", "an", "for", "in", "at", "and", "value"}
_TOKEN = re.compile(r"[^\W_]+(?:[=*'+]|-(?![^\W_]))?(?: ?[/:] ?[^\W_]+)*")
_LONGEST_SYMBOL, _SHORTEST_ABBREVIATION, _SHORTEST_TYPO = 2, 3, 6


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """Words in lower case and the singular. Symbols keep their case, and a ratio is one word."""
    text = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", plain(text))
    text = re.sub(r"(?i)[ _](?:to|per|over|on)[ _]", "/", text)
    tokens = (token.replace(" ", "").replace(":", "/") for token in _TOKEN.findall(text))
    return tuple(word for word in map(_normal, tokens) if word not in _FILLERS)


def _normal(token: str) -> str:
    if sum(map(str.isalpha, token)) <= _LONGEST_SYMBOL:
        return token
    return re.sub(r"(?<=[a-z]{2}[^sui])s$", "", token.lower().rstrip("*"))


def spelled_out(word: str, known: Set[str]) -> str:
    """The one known word that `word` abbreviates or misspells, or else `word` itself."""
    if word in known or not word.isalpha() or len(word) < _SHORTEST_ABBREVIATION:
        return word
    meant = [each for each in known if each.isalpha() and each.startswith(word)]
    meant = meant or [each for each in known if _is_slip(word, each)]
    return meant[0] if len(meant) == 1 else word


def _is_slip(typed: str, word: str) -> bool:
    """A letter dropped, added or swapped. A changed one makes another word: nitrite, nitrate."""
    if len(word) < _SHORTEST_TYPO or typed[:2] != word[:2]:
        return False
    short, long = sorted((typed, word), key=len)
    if len(short) < len(long):
        return any(long[:at] + long[at + 1 :] == short for at in range(len(long)))
    swaps = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
    return typed in swaps
