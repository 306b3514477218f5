"""Raised text, and the marks that point to a footnote: `ᵃ`, `[a]`, `*`, `†`, `¹²`."""

import re
import unicodedata

DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
LETTERS = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
SYMBOLS = "*∗†‡§¶"
_CAPITALS = "ᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ"
_RAISED = {unicodedata.normalize("NFKC", char): char for char in DIGITS + LETTERS + _CAPITALS}
_RAISED |= {**dict.fromkeys("-−–‐‑", "⁻"), "+": "⁺", "(": "⁽", ")": "⁾", "=": "⁼"}

_PRINTED = rf"[(\[⁽]?[{LETTERS}]++[)\]⁾]?|\[[a-z](?:, ?[a-z])*\]|[{SYMBOLS}]++"
PRINTED = rf"(?:{_PRINTED})(?:[, ]{{0,2}}(?:{_PRINTED}))*"
"""One or more marks that can be nothing else."""
CITED = rf"[\[⁽]?[{DIGITS}]+(?:[,⁻] ?[{DIGITS}]+)*[\]⁾]?"
"""Raised numbers, which may also be an exponent."""

_RAISED_MARK = rf"[(\[⁽]?(?:[{LETTERS}]|[{DIGITS}]+)[)\]⁾]?|[{SYMBOLS}]+"
_OPENING = rf"({_RAISED_MARK}|\[[a-z]\]|\(?[a-z]\)|[a-z](?=[:.]? ))[:.]? *(?=\S)"
_LABEL = r"(?i)^(foot)?notes?[:.]? *"


def raised(text: str) -> str:
    """A run of superscript formatting in Unicode's raised characters, so that it stays raised."""
    if any(char.isascii() and char.isalnum() and char not in _RAISED for char in text):
        return f"^{text}"
    return "".join(_RAISED.get(char, char) for char in text)


def marks_in(text: str) -> list[str]:
    """The plain marks that a run of them stands for: `ᵃ,ᵇ` is a and b."""
    plain = unicodedata.normalize("NFKC", text).replace("∗", "*")
    return re.findall(rf"[a-z]|\d+(?:−\d+)?|[{SYMBOLS}]+", plain)


def split_footnotes(line: str) -> dict[str, str]:
    """By mark, the footnotes of a line such as `a At 5 bar. b After 1 h.` It may hold none."""
    notes: dict[str, str] = {}
    rest = re.sub(_LABEL, "", " ".join(line.split()))
    while opening := re.match(_OPENING, rest):
        mark, rest = marks_in(opening[1])[0], rest[opening.end() :]
        letter = chr(ord(mark) + 1) if mark.isalpha() else "a"
        following = re.search(
            rf"(?<= )(?=(?:{_RAISED_MARK}|\[[a-z]\]) ?[^\s.,;])"
            rf"|(?<=[.;,] )(?=\(?{letter}[):.]? \S)",
            rest,
        )
        end = following.start() if following else len(rest)
        notes.setdefault(mark, rest[:end].rstrip(" ;,"))
        rest = rest[end:]
    return notes
