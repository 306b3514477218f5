"""Text with subscripts and superscripts, as plain text in which no digit changes its meaning."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from catalode.readers.notation.marks import raised

Run = tuple[str, int]
"""Some text, and whether it is raised (1), lowered (-1) or on the line (0)."""
BREAK = "\u2028"
UNREADABLE = "\ufffd"

_LOWERED = str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋")
_SYMBOL = {
    start + at: char
    for start, chars in (
        (0x20, " !∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"),
        (0x61, "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"),
        (0xA2, "′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…"),
        (0xD6, "√⋅"),
    )
    for at, char in enumerate(chars)
}
_STYLED = re.compile("[\U0001d400-\U0001d7ff\ufb00-\ufb06]")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062\ufeff"))


def flatten(runs: Iterable[Run]) -> str:
    """Superscripts stay raised: `10⁴`, `7.2ᵃ`. Subscripts join the line, as in `TiO2`, unless
    they would run into other digits, as in `P6₃/mmc`."""
    joined = [
        (
            _STYLED.sub(lambda m: unicodedata.normalize("NFKC", m[0]), "".join(t for t, _ in same)),
            level,
        )
        for level, same in groupby((run for run in runs if run[0]), key=lambda run: run[1])
    ]
    text = ""
    for at, (run, level) in enumerate(joined):
        following = joined[at + 1][0][:1] if at + 1 < len(joined) and not joined[at + 1][1] else ""
        core = run.translate(_INVISIBLE).strip()
        if not core or not level:
            text += run
        elif level > 0:
            is_degree = core in ("◦", "∘") or (core in ("o", "0", "O") and following == "C")
            text += run.replace(run.strip(), "°" if is_degree else raised(core))
        else:
            edges = (text[-1:] + run[0], run[-1] + following)
            touches = any(re.fullmatch("[0-9]{2}", edge) for edge in edges)
            text += run.translate(_LOWERED) if touches else run
    text = re.sub("[◦∘](?= ?C)", "°", text.translate(_INVISIBLE))
    text = re.sub(
        rf"(?<=\d)[^\S{BREAK}]*{BREAK}\s*(?=[-−]?\d)", "; ", text
    )  # 12 over 345 is no 12 345
    return unicodedata.normalize("NFC", " ".join(text.split()))


def in_symbol_font(text: str) -> str:
    """What Adobe's Symbol font shows for `text`, whose codes may be moved up by 0xF000."""
    return "".join(_SYMBOL.get(ord(char) % 0xF000, UNREADABLE) for char in text)
