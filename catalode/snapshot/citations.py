"""Writing BibTeX in which a user's text stays text."""

import hashlib
import re

_SPECIAL = {"\\": r"\textbackslash{}", "{": "(", "}": ")", "~": r"\~{}", "^": r"\^{}"}
_SPECIAL |= {character: f"\\{character}" for character in "&%$#_"}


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
    return " ".join(text.split()).translate(str.maketrans(_SPECIAL))
