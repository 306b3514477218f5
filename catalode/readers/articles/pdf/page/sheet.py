"""The upright text of one page as phrases and lines, with the rules among them."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from catalode.readers.articles.labels import is_value
from catalode.readers.articles.pdf.document import union
from catalode.readers.articles.pdf.page.frames import Frame
from catalode.readers.articles.pdf.page.rules import Drawing, Rule
from catalode.readers.articles.pdf.page.words import Word
from catalode.readers.articles.scripts import Run, flatten

# Distances here and in the modules that build on this one are in ems of the text.
SPACE = 0.13
_NUMBER = re.compile(r"[-−<>]?\d")
_DECIMAL = re.compile(r"[-−<>]?\d+\.\d+")
_ASCENT, _DESCENT = 0.78, 0.22


class Phrase:
    """Words on one line, with no more than a space between them."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        main = words[0]
        x0, x1 = main.x0, main.x1
        for word in words:  # There are many, and one plain loop is quickest.
            x0, x1 = x0 if x0 < word.x0 else word.x0, x1 if x1 > word.x1 else word.x1
            main = word if len(word.text) > len(main.text) else main
        self.x0, self.x1, self.base, self.size, self.font = x0, x1, main.base, main.size, main.font
        self.middle = (x0 + x1) / 2
        self.box = x0, self.base - _ASCENT * self.size, x1, self.base + _DESCENT * self.size

    @cached_property
    def text(self) -> str:
        if len(self.words) == 1 and not self.words[0].level and self.words[0].text.isascii():
            return self.words[0].text
        runs: list[Run] = []
        end = self.x0
        for word in self.words:
            if (
                word.x0 - end
                > (0.08 if word.spaced else SPACE + 0.07 * abs(word.level)) * self.size
            ):
                runs.append((" ", word.level if runs and runs[-1][1] == word.level else 0))
            runs.append((word.text, word.level))
            end = max(end, word.x1)
        return flatten(runs)

    @cached_property
    def is_value(self) -> bool:
        return is_value(self.text)

    def overlap(self, start: float, end: float) -> float:
        """Negative for the distance between them."""
        return min(self.x1, end) - max(self.x0, start)


class Line:
    """Phrases on one baseline, from the left."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self.phrases = sorted(phrases, key=lambda phrase: phrase.x0)
        main = max(phrases, key=lambda phrase: phrase.x1 - phrase.x0)
        self.base, self.size = main.base, main.size
        self.middle = self.base - 0.3 * self.size
        self.x0, self.top, self.x1, self.bottom = union(phrase.box for phrase in phrases)

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    def chunks(self, gap: float = 1.3) -> list[Phrase]:
        """The phrases, joined across any space that justified text may have."""
        if all(b.x0 - a.x1 >= gap * self.size for a, b in pairwise(self.phrases)):
            return self.phrases
        groups = [list(self.phrases[0].words)]
        for left, right in pairwise(self.phrases):
            if right.x0 - left.x1 < gap * self.size:
                groups[-1] += right.words
            else:
                groups.append(list(right.words))
        return list(map(Phrase, groups))


@dataclass
class Sheet:
    page: int
    frame: Frame
    words: list[Word]
    drawing: Drawing
    spells: Callable[[str], bool]
    """Whether the article has a word."""

    @cached_property
    def _rules(self) -> tuple[list[Rule], list[Rule]]:
        return self.drawing.rules(self.frame)

    @property
    def rules(self) -> list[Rule]:
        """Along the text, from the top."""
        return self._rules[0]

    @property
    def uprights(self) -> list[Rule]:
        return self._rules[1]

    @cached_property
    def phrases(self) -> list[Phrase]:
        """From the top."""
        groups = [[self.words[0]]] if self.words else []
        for left, right in pairwise(self.words):
            if self._adjoins(left, right):
                groups[-1].append(right)
            else:
                groups.append([right])
        return sorted(map(Phrase, groups), key=lambda phrase: phrase.base)

    def lines(self, left: float, top: float, right: float, bottom: float) -> list[Line]:
        """Of the phrases that reach into a box."""
        start, end = (
            bisect(self.phrases, y, key=lambda phrase: phrase.base) for y in (top, bottom + 20)
        )
        return self.lines_of(
            phrase
            for phrase in self.phrases[start:end]
            if top < phrase.base - 0.3 * phrase.size < bottom and phrase.overlap(left, right) > 0
        )

    def lines_of(self, phrases: Iterable[Phrase]) -> list[Line]:
        groups: list[list[Phrase]] = []
        for phrase in sorted(phrases, key=lambda phrase: phrase.base):
            if groups and phrase.base - groups[-1][0].base < 0.33 * max(
                phrase.size, groups[-1][0].size
            ):
                groups[-1].append(phrase)
            else:
                groups.append([phrase])
        return [Line(self._mended(group)) for group in groups]

    def run_on(self, lines: Iterable[str]) -> str:
        """Wrapped lines as one text. The article's spelling shows which hyphens only end a line."""
        text = ""
        for line in lines:
            head, tail = (
                re.search(r"[A-Za-z]?[a-z]+(?=[-‐‑]$)", text[-40:]),
                re.match("[a-z]{2,}", line),
            )
            if head and tail and self._is_one_word(head[0].lower(), tail[0]):
                text = text[:-1] + line
            else:
                text += line if re.search(r"\S[-‐‑–/]$", text[-2:]) else f" {line}"
        return text.strip()

    def _is_one_word(self, head: str, tail: str) -> bool:
        return self.spells(head + tail) or not (self.spells(f"{head}-{tail}") or self.spells(tail))

    def is_parted(self, left: float, right: float, y: float) -> bool:
        """Whether an upright rule runs between two places on a line."""
        near = self.uprights[bisect(self.uprights, (left,)) : bisect(self.uprights, (right,))]
        return bool(near) and any(start < y < end for _, start, end in near)

    def _mended(self, phrases: list[Phrase]) -> list[Phrase]:
        """Join the phrases that the file holds in another order than they are read."""
        mended: list[Phrase] = []
        for phrase in sorted(phrases, key=lambda phrase: phrase.x0):
            last = mended[-1] if mended else None
            if last and phrase.x0 < last.x1 - last.size / 2:
                mended[-1] = Phrase(sorted([*last.words, *phrase.words], key=lambda word: word.x0))
            elif last and self._adjoins(last.words[-1], phrase.words[0]):
                mended[-1] = Phrase([*last.words, *phrase.words])
            else:
                mended.append(phrase)
        return mended

    def _adjoins(self, left: Word, right: Word) -> bool:
        size = max(left.size, right.size)
        gap = (right.x0 - left.x1) / size
        if abs(left.base - right.base) > 0.33 * size or gap < (-3 if right.level else -1):
            return False
        if not SPACE < gap < 0.85:
            return gap <= SPACE
        widest = 0.85 if right.spaced else 0.55
        if (
            (left.text[-1].isdigit() or left.level > 0)
            and _NUMBER.match(right.text)
            and not right.level
        ):
            widest = (
                0.2 if _DECIMAL.fullmatch(left.text) and _DECIMAL.fullmatch(right.text) else 0.4
            )
        return gap < widest and not self.is_parted(left.x1, right.x0, left.base - 0.3 * size)


def usual_size(phrases: Iterable[Phrase]) -> float:
    """The type size that fills most of their width."""
    widths: Counter[float] = Counter()
    for phrase in phrases:
        widths[round(phrase.size, 1)] += round(phrase.x1 - phrase.x0)
    return widths.most_common(1)[0][0]
