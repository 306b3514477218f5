"""What its header adds to the log odds that a column is a result."""

from __future__ import annotations

import re
from itertools import groupby

from catalode.mapping.draft import wording
from catalode.mapping.draft.guess import Guess, has_word, spaced
from catalode.science.elements import SYMBOLS

RESULT, MAYBE_RESULT, MAYBE_SET, SET = 6.0, 2.5, -2.5, -4.5
_ELEMENTS = {symbol.lower() for symbol in SYMBOLS}


def hints(columns: list[Guess], target: Guess) -> dict[Guess, float]:
    found = {guess: hint(guess, target) for guess in columns}
    return found | {guess: SET for guess in _compositions(columns, target) if found[guess] <= 0}


def hint(guess: Guess, target: Guess | None = None) -> float:
    """From the header, or else from what stands above it."""
    if guess.type == "formula":
        return 0 if guess.says(f"{wording.RESULT}|products?") else 2 * SET
    if guess.type == "number" and guess.says(wording.SPREAD):
        return RESULT
    own, above = (_of_words(words, target) for words in (guess.words, spaced(guess.above)))
    return above if above >= RESULT else own or above


def _of_words(words: str, target: Guess | None) -> float:
    # "Conversion at low temperature" is a conversion.
    head = re.split(r" (?:at|for|with|under|during|on|in|per|vs) ", words)[0]
    before = _last(head, wording.KNOWN_BEFORE)
    if target and has_word(head, wording.PROPERTY) and _is_a_property(target):
        return MAYBE_RESULT  # Where a property is the target, its like were measured with it.
    if has_word(head, wording.AFTERWARDS) and not has_word(head, wording.RECIPE):
        return RESULT if has_word(head, wording.RESULT) or before >= 0 else MAYBE_RESULT
    if has_word(head, wording.RESULT):
        return RESULT if _last(head, wording.RESULT) >= before else MAYBE_RESULT
    if before < 0:
        return MAYBE_RESULT if has_word(head, f"rates?|{wording.MAYBE_RESULT}") else 0
    if _last(head, wording.MAYBE_RESULT) > before:
        return MAYBE_RESULT
    telling = re.sub(rf"\b(?:{wording.ANY_AMOUNT})\b", "", head)
    return SET if has_word(telling, wording.KNOWN_BEFORE) else MAYBE_SET


def _last(words: str, pattern: str) -> int:
    """Where the last such word ends, since the last noun of a header says what it is."""
    return max((found.end() for found in re.finditer(rf"\b(?:{pattern})\b", words)), default=-1)


def _is_a_property(target: Guess) -> bool:
    return target.says(wording.PROPERTY) and not target.says(wording.RESULT)


def _compositions(columns: list[Guess], target: Guess) -> list[Guess]:
    """Neighbours that are named after elements, and a name's amount beside it."""

    def is_element(guess: Guess) -> bool:
        symbol = re.sub(r"^.*: ?|[ _]?\(?(wt|at|mol)?\.? ?%\)?$", "", guess.label)
        known = symbol.lower() in _ELEMENTS and symbol not in ("CO", "NO")
        return known and guess is not target and guess.type == "number"

    runs = (list(run) for named, run in groupby(columns, is_element) if named)
    # One or two single letters may be anything: Y is also a yield, and S a selectivity.
    found = [
        g
        for run in runs
        if len(run) > 2 or all(g.label in SYMBOLS[:83] and g.label[1:] for g in run)
        for g in run
    ]
    names = [re.escape(g.label) for g in columns if g.type == "category" and g.label[1:]]
    amount = rf"(?:{'|'.join(names)})(?![a-z\d])"
    return found + [
        g for g in columns if names and g.type == "number" and re.match(amount, g.label)
    ]
