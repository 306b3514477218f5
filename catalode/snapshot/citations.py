"""Writing BibTeX in which a user's text stays text."""

import hashlib
import re

from catalode.util.typesetting import to_tex


def entry(kind: str, **fields: object) -> str:
    """One entry, under a key that comes from its content."""
    lines = [
        f"  {name} = {{{_escaped(name, str(value))}}}" for name, value in fields.items() if value
    ]
    words = str(fields.get("author") or fields.get("title") or fields.get("note") or "paper")
    stem = "".join(re.findall("[A-Za-z]+", words)[:1]).lower()
    key = f"{stem}_{hashlib.sha256(''.join(lines).encode()).hexdigest()[:6]}"
    return f"@{kind}{{{key},\n" + ",\n".join(lines) + "\n}\n"


def _escaped(name: str, text: str) -> str:
    if name == "doi":  # Styles read this field verbatim.
        return re.sub(r"[{}\\]", "", text)
    if name == "author":  # Braces make one name of an institution.
        pieces = enumerate(map(to_tex, re.split(r"\{([^{}]*)\}", text)))
        return " ".join(f"{{{it}}}" if place % 2 else it for place, it in pieces if it)
    if name == "title":  # Braces keep a style from making "Tio2" of "TiO2".
        return " ".join(
            f"{{{it}}}" if re.search(r".[A-Z]|[A-Z].*\d", it) else it for it in to_tex(text).split()
        )
    return to_tex(text)
