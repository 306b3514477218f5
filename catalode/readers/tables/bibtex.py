"""BibTeX files, as rows for the `publications` collection. A row's number is its entry's line."""

from __future__ import annotations

import logging
import re
from typing import Any

import polars as pl

from catalode.errors import CatalodeError
from catalode.readers.raw_file import RawFile
from catalode.readers.table import Table
from catalode.util.typesetting import from_tex

_ENTRY = re.compile(r"^[ \t]*@(?!comment|string|preamble)\w+\s*[{(]\s*([^,\s]*)", re.I | re.M)
_DOI_ADDRESS = re.compile(r"https?://(dx\.)?doi\.org/")
_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*+\}"
_RETRACTED = re.compile(r"retracted( article)?:", re.IGNORECASE)
_FIELDS = {
    "bibtex_key": ("ID",),
    "title": ("title",),
    "authors": ("author",),
    "year": ("year",),
    "journal": ("journal", "journaltitle", "booktitle"),
    "volume": ("volume",),
    "pages": ("pages",),
}


def accepts(name: str, content: bytes) -> bool:
    return name.lower().endswith((".bib", ".bibtex"))


def read(source: RawFile) -> Table:
    from bibtexparser.bparser import BibTexParser

    text = source.utf8().decode()
    starts = list(_ENTRY.finditer(text))
    if not starts:
        raise CatalodeError(f"{source.name} holds no BibTeX entry, such as @article{{key, ...}}.")
    logging.getLogger("bibtexparser").addHandler(logging.NullHandler())
    parser = BibTexParser(ignore_nonstandard_types=False, interpolate_strings=False)
    parser.expect_multiple_parse = True
    parsed = parser.parse(text[: starts[0].start()]).entries
    records, skipped, line, before = {}, {}, 1, 0
    # One entry at a time, because the parser passes over a broken one without a word.
    for start, end in zip(starts, [*(s.start() for s in starts[1:]), len(text)], strict=True):
        line, before = line + text.count("\n", before, start.start()), start.start()
        parser.parse(text[start.start() : end])
        if parsed:
            records[line] = _record(parsed.pop())
        else:
            skipped[line] = "is not valid BibTeX: check its braces and commas"
    schema = dict.fromkeys(("doi", *_FIELDS, "retracted"), pl.String)
    table = source.table(pl.DataFrame(list(records.values()), schema), list(records))
    table.skipped = skipped
    return table


def _record(entry: dict[str, Any]) -> dict[str, str | None]:
    texts = {name: _expanded(value) for name, value in entry.items()}
    record: dict[str, str | None] = {}
    for field, names in _FIELDS.items():
        text = next((texts[name] for name in names if texts.get(name)), "")
        record[field] = _authors(text) if field == "authors" else from_tex(text)
    address = texts.get("url", "")
    doi = texts.get("doi") or (address if _DOI_ADDRESS.match(address) else "")
    return record | {
        "doi": re.sub(r"[{}\\]", "", doi),
        "year": record["year"] or texts.get("date", "")[:4],
        "retracted": "true" if _RETRACTED.match(record["title"] or "") else None,
    }


def _authors(text: str) -> str:
    """An institution keeps its braces, without which its "and" would make two authors of it."""
    names = [
        it.strip() for it in re.findall(rf"((?>{_BRACED}|.)+?)(?: and |$)", " ".join(text.split()))
    ]
    return " and ".join(
        f"{{{from_tex(it)}}}" if re.fullmatch(_BRACED, it) else from_tex(it) for it in names if it
    )


def _expanded(value: Any) -> str:
    """With each @string macro replaced. One that the file does not define stands for itself."""
    if hasattr(value, "expr"):
        return "".join(map(_expanded, value.expr))
    if isinstance(value, str):
        return value
    try:
        return str(value.get_value())
    except KeyError:
        return str(value.name)
