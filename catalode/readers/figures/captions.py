"""On which pages of a PDF its figures stand."""

from __future__ import annotations

import re
from dataclasses import dataclass

from catalode.readers.articles.pdf.citation import read_citation
from catalode.readers.articles.pdf.document import Pdf
from catalode.readers.articles.pdf.page.pages import Pages

_CAPTION = re.compile(
    r"(?m)^ *(?:F(?i:ig(?:ure)?)|F I G U R E)\.? ?(S? ?\d{1,3})"
    r"(?: ?[.:|] +\S| +(?:[A-Z]|\([a-z]\) [A-Z]))"
)
"""Prose that starts with a figure's label goes on in lower case, as in "Fig. 2 shows"."""


@dataclass(frozen=True)
class Figures:
    pages: dict[str, int]
    """By label, such as "Fig. 2", the first page that has its caption."""
    doi: str | None
    """The article's."""


def list_figures(pdf: Pdf) -> Figures:
    pages, found = Pages(pdf), dict[str, int]()
    for page in range(1, len(pdf) + 1):
        for number in _CAPTION.findall(pages.text(page)):
            found.setdefault(f"Fig. {number.replace(' ', '')}", page)
    in_order = sorted(found, key=lambda label: ("S" in label, len(label), label))
    return Figures({label: found[label] for label in in_order}, read_citation(pages).doi)
