"""A page's text layer as words, each with its place, size and height above the line."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from catalode.readers.articles.pdf.page.characters import Characters

_SCRIPT_SIZE = 0.9


@dataclass(slots=True)
class Word:
    """Characters of one font and size on one baseline, with no space among them."""

    text: str
    x0: float
    x1: float
    base: float
    """Of a subscript or superscript: the baseline of the text that it belongs to."""
    size: float
    font: str
    spaced: bool
    """Whether the file has a space before it, which seldom parts two cells."""
    level: int = 0
    """1 for a superscript, and -1 for a subscript."""


def find_words(characters: Characters) -> dict[int, list[Word]]:
    """In the file's order, by the turn of the page at which they stand upright."""
    at = characters.table
    if not len(at):
        return {}
    before, size = np.roll(at, 1), at["size"]
    gap = (at["x0"] - before["x1"]) / size
    joins = (at["turn"] == before["turn"]) & (at["font"] == before["font"])
    joins &= (abs(at["base"] - before["base"]) < 0.08 * size) & (
        abs(size - before["size"]) < 0.1 * size
    )
    joins &= (gap > -1.2) & (gap < np.where(at["parted"], 0.08, 0.18))
    starts = [0, *(np.flatnonzero(~joins[1:]) + 1).tolist()]
    firsts = at[starts][["x0", "base", "size", "font", "spaced", "turn"]].tolist()
    ends = np.maximum.reduceat(at["x1"], starts).tolist()
    texts = ("".join(characters.texts[a:b]) for a, b in pairwise([*starts, len(at)]))
    words: dict[int, list[Word]] = defaultdict(list)
    for text, x1, (x0, base, em, font, spaced, turn) in zip(texts, ends, firsts, strict=True):
        if text:
            words[turn].append(Word(text, x0, x1, base, em, characters.fonts[font], spaced))
    for same_turn in words.values():
        _attach_scripts(same_turn)
    return words


def _attach_scripts(words: list[Word]) -> None:
    """Put each small word that touches a larger one, a little off its line, on that line."""
    for ordered in (words, words[::-1]):
        for host, word in pairwise(ordered):
            if word.level or abs(host.base - word.base) < 0.04 * host.size:
                continue
            rise = (host.base - word.base) / host.size
            gap = max(word.x0 - host.x1, host.x0 - word.x1) / host.size
            small = word.size < _SCRIPT_SIZE * host.size and gap < 0.55
            small &= ordered is words or (len(word.text) < 6 and host.text[0] not in "®™©")
            lifted = ordered is words and rise > 0.25 and abs(gap) < 0.15 and len(word.text) < 4
            if (small or lifted) and (0.15 < rise < 0.65 or -0.45 < rise < 0):
                word.level, word.base, word.size = (1 if rise > 0 else -1), host.base, host.size
