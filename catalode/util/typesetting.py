"""A title's subscripts, superscripts and Greek letters, from TeX or HTML to plain text and back."""

import html
import re
import unicodedata

_PLAIN = "0123456789+-=()xn"
_SCRIPTS = {"_": "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₓₙ", "^": "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ˣⁿ"}
_SCRIPT = r"[_^](?:\{[^{}]*\}|[^\s{}\\])"
_KEPT = r"\$[_^]\{[\w .,+-]+\}\$"
"""A script that Unicode has no letters for stays in TeX, as in E$_{ads}$."""
_SPECIAL = {"\\": r"\textbackslash{}", "{": "(", "}": ")", "~": r"\~{}", "^": r"\^{}"}
_SPECIAL |= {character: f"\\{character}" for character in "&%$#_"}


def from_tex(text: str) -> str:
    """TiO₂ for `TiO$_2$`, `\\ce{TiO2}`, `TiO\\textsubscript{2}` or `TiO<sub>2</sub>`."""
    from bibtexparser.latexenc import latex_to_unicode

    text = re.sub(
        r"\\ce\{([^{}]*)\}", lambda m: re.sub(r"(?<=[A-Za-z)])(\d+)", r"$_{\1}$", m[1]), text
    )
    text = re.sub(
        r"\\textsu(b|per)script(\{[^{}]*\})", lambda m: f"${'^_'[m[1] == 'b']}{m[2]}$", text
    )
    text = re.sub(r"\\(?:text(?:it|bf|rm|sc|sf|tt)?|emph|math\w+)\{([^{}]*)\}", r"\1", text)
    pieces = re.split(f"({_KEPT})", with_scripts(text))
    pieces[::2] = [
        latex_to_unicode(it).replace("--", "–").replace(r"\$", "$") for it in pieces[::2]
    ]
    return " ".join("".join(pieces).split())


def with_scripts(text: str) -> str:
    """With HTML's tags and TeX's mathematics as plain characters. Two prices are no mathematics."""
    text = re.sub(
        r"(?i)<su([bp])>([^<$]*)</su\1>", lambda m: f"${'^_'[m[1] in 'bB']}{{{m[2]}}}$", text
    )
    text = re.sub(r"(?i)</?(?:i|b|em|strong|scp|italic)>|&\w+;", _entity, text)
    return re.sub(
        r"(?<!\\)\$([^$]*[_^\\][^$]*|[A-Za-z])(?<!\\)\$", lambda m: _mathematics(m[1]), text
    )


def to_tex(text: str) -> str:
    """Text that TeX prints as it stands. Nothing in it can become a command."""
    runs = "|".join(f"[{letters}]+" for letters in _SCRIPTS.values())
    pieces = re.split(f"({_KEPT}|{runs})", " ".join(with_scripts(text).split()))
    pieces[::2] = [it.translate(str.maketrans(_SPECIAL)) for it in pieces[::2]]
    for mark, letters in _SCRIPTS.items():
        for place in range(1, len(pieces), 2):
            if pieces[place][0] in letters:
                plain = pieces[place].translate(str.maketrans(letters, _PLAIN))
                pieces[place] = f"${mark}{plain}$" if len(plain) == 1 else f"${mark}{{{plain}}}$"
    return "".join(pieces)


def _entity(found: re.Match[str]) -> str:
    return html.unescape(found[0]) if found[0].startswith("&") else ""


def _mathematics(text: str) -> str:
    def letter(found: re.Match[str]) -> str:
        size = "CAPITAL" if found[1][0].isupper() else "SMALL"
        try:
            return unicodedata.lookup(f"GREEK {size} LETTER {found[1].replace('ambda', 'amda')}")
        except KeyError:
            return {"cdot": "·", "times": "×", "circ": "°"}.get(found[1], found[0])

    def script(found: re.Match[str]) -> str:
        mark, content = found[0][0], found[0][1:].strip("{}").replace("−", "-")
        if set(content) <= set(f"{_PLAIN}°"):
            return content.translate(str.maketrans(_PLAIN, _SCRIPTS[mark]))
        return f"${mark}{{{content}}}$"

    return re.sub(_SCRIPT, script, re.sub(r"\\([A-Za-z]+) ?", letter, text))
