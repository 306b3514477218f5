"""Give each caption its table."""

from __future__ import annotations

import re
from typing import NamedTuple

from catalode.readers.articles.labels import label_key
from catalode.readers.articles.pdf.finding import continuation
from catalode.readers.articles.pdf.finding import region as regions
from catalode.readers.articles.pdf.finding.captions import Caption, find_captions
from catalode.readers.articles.pdf.finding.region import Region
from catalode.readers.articles.pdf.page.pages import Pages

_MAY_BE_CAPTION = re.compile(
    r"(?<!\()(?<! in )(?<!see )T ?[aA] ?[bB] ?(?:[lL] ?[eE]|\.|el|la)"
    r"(?!s| ?\d+(?:[),]| (?!cont)[a-z]{2}))"
)


class Located(NamedTuple):
    caption: Caption | None
    parts: list[Region]
    """Those that a caption leads to. Further ones may follow without."""


def survey(pages: Pages) -> tuple[list[Caption], list[int]]:
    """The captions, and the scanned pages. Only a page that prints a label is laid out."""
    captions, scanned = [], []
    for number in range(1, len(pages) + 1):
        if _MAY_BE_CAPTION.search(pages.text(number)):
            found = [caption for sheet in pages.sheets(number) for caption in find_captions(sheet)]
            captions += sorted(
                found, key=lambda each: list(map(int, re.findall(r"\d+", each.label)))
            )
        elif pages.is_scanned(number):
            scanned.append(number)
    return captions, scanned


def locate(pages: Pages, captions: list[Caption]) -> list[Located]:
    """An article has its captions over its tables or under them, the same way for all."""
    sides = [(regions.below(caption), regions.above(caption)) for caption in captions]
    underneath = sum(bool(up) - bool(down) for down, up in sides) > 0
    found: list[Located] = []
    by_label: dict[str, list[Region]] = {}

    def is_free(region: Region) -> bool:
        return not any(region.overlaps(part) for _, parts in found for part in parts)

    for caption, (down, up) in zip(captions, sides, strict=True):
        region = (up if underneath else None) or down or _elsewhere(pages, caption)
        if up and not region and not any(other and up.overlaps(other) for other, _ in sides):
            region = up
        if not (region and is_free(region)):
            continue
        parts = by_label.get(label_key(caption.label))
        if parts and (caption.continues or region.sheet.page - parts[-1].sheet.page < 2):
            parts.append(region)
            continue
        parts = by_label[label_key(caption.label)] = [region]
        while (
            region is up and (earlier := continuation.before(pages, parts[0])) and is_free(earlier)
        ):
            parts.insert(0, earlier)
        found.append(Located(caption, parts))
    return found


def _elsewhere(pages: Pages, caption: Caption) -> Region | None:
    """A table that is not right under its caption's words, with a rule at its top."""
    _, top, _, bottom = caption.box
    return (
        regions.beside(caption)
        or regions.below(caption, reach=20)
        or regions.unruled(caption)
        or continuation.after(pages, caption.sheet, (0, top, caption.sheet.frame.size[0], bottom))
        or continuation.stranded_header(pages, caption)
    )
