"""How like a field a column is, by its header's words, its unit's dimension and its values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from catalode.mapping.cells.numbers import destination
from catalode.mapping.headers.meaning import outlets, stem
from catalode.mapping.headers.words import spelled_out, words_of
from catalode.readers.notation.missing import as_text, missing_text
from catalode.readers.table import Column, written_unit
from catalode.schema.collection import Collection
from catalode.schema.field import Field
from catalode.schema.mapping import REPEAT, header_key
from catalode.schema.units.convert import conversion, split_header
from catalode.schema.units.parse import parse_unit

_SAMPLE, _SAMPLE_OF_TEXTS = 2000, 40
_MOST, _SOME = 0.8, 0.3
_ANY = {"type", "kind", "method", "name", "number", "no", "id", "ratio", "error"}
"""Words that a field of any kind may have, so that sharing one shows nothing."""


@dataclass(frozen=True)
class Likeness:
    field: str
    words: float
    """From 0 to 1, which is a name of the field with no word that is foreign to it."""
    unit: bool | None
    """Whether the column's unit is of the field's dimension. None where that says nothing."""
    values: bool | None
    """Whether the cells are such as the field holds. None where they say nothing."""
    sure: bool
    """Whether the evidence is enough to read the column as this field."""

    @property
    def score(self) -> float:
        return self.words + 0.3 * bool(self.unit) + 0.2 * bool(self.values) + self.sure

    @property
    def evidence(self) -> str:
        witnesses = {"words": self.words, "unit": self.unit, "values": self.values}
        *others, last = (name for name, fits in witnesses.items() if fits)
        return f"{', '.join(others)} and {last}" if others else last


class Cells:
    """A sample of one column's filled cells."""

    def __init__(self, cells: pl.Series) -> None:
        texts = as_text(cells.drop_nulls().gather_every(max(1, cells.count() // _SAMPLE)))
        self.texts = texts.filter(~missing_text(texts))
        leading = self.texts.str.extract(r"^[~<>≈ ]*(-?\d*[.,]?\d+(?:[eE][-+]?\d+)?)(?:$|[ %±(])")
        self.numbers = leading.str.replace(",", ".").cast(pl.Float64, strict=False).drop_nulls()
        self.numeric = 2 * len(self.numbers) > len(self.texts)

    def within(self, field: Field, unit: str | None, scale: float = 1.0) -> bool | None:
        """Whether most numbers, read in `unit`, lie in the field's usual range."""
        limits = field.plausible or field.range
        if not limits or not self.numeric or (field.unit and not unit):
            return None
        values = self.numbers * scale
        if unit and field.unit:
            values = pl.Series(conversion(unit, field.unit)(values.to_numpy()))
        return values.is_between(*limits).sum() >= _MOST * len(values)

    def among(self, field: Field) -> bool | None:
        """Whether enough cells are terms of the field. Others may be new terms."""
        terms = [word for term, words in field.vocabulary.items() for word in (term, *words)]
        texts = self.texts.str.to_lowercase()
        texts = texts.filter(~texts.is_in(["none", "no", "yes"]))
        known = texts.is_in([term.lower() for term in terms]).sum()
        if known and known >= (_MOST if field.closed else _SOME) * len(texts):
            return True
        return False if field.closed or self.numeric else None

    @cached_property
    def are_formulas(self) -> bool:
        texts = self.texts.unique(maintain_order=True).head(_SAMPLE_OF_TEXTS)
        return 2 * sum(map(_is_formula, texts)) > len(texts)


def _is_formula(text: str) -> bool:
    from catalode.science.formula import FormulaError, parse_formula

    try:
        return bool(parse_formula(text))
    except FormulaError:
        return False


class Likenesses:
    """Ranks a collection's fields for a column that no name or alias claims."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.labels = {name: _labels(name, field) for name, field in collection.given.items()}
        self.known = {word for each in self.labels.values() for label in each for word in label}

    def rank(self, column: Column, cells: pl.Series, named: bool = False) -> list[Likeness]:
        """The fields that are like the column at all, the likest first.

        With `named`, none unless it has a word of a field's name, which spares a look at its cells.
        """
        unit = written_unit(column)
        label = split_header(REPEAT.sub("", column.header))[0]
        words = [spelled_out(word, self.known) for word in words_of(label)]
        if named and not self.known.intersection(words):
            return []
        sample = Cells(cells)
        best: dict[str, Likeness] = {}
        if len(sample.texts):
            for each in sorted(self._compare(words, unit, sample), key=lambda it: -it.score):
                best.setdefault(each.field, each)
        return list(best.values())

    def _compare(self, words: list[str], unit: str | None, cells: Cells) -> Iterator[Likeness]:
        for name, field in self.collection.given.items():
            shared = self._shared(words, name, field)
            if field.numeric:
                likeness = self._as_number(name, shared, unit, cells) if cells.numeric else None
            else:
                likeness = None if unit else _as_text(name, field, shared, cells)
            if likeness:
                yield likeness

    def _shared(self, words: list[str], name: str, field: Field) -> float:
        labels, said = self.labels[name], set(words)
        own = {word for label in labels for word in label} | set(words_of(field.description))
        if any(set(label) <= said for label in labels) and said <= own:
            return 1.0
        initials = {"".join(word[0] for word in label).upper() for label in labels if label[1:]}
        if len(words) == 1 and words[0].upper() in initials:
            return 0.5
        folded = {word.lower() for word in said}
        sets = ({word.lower() for word in label} for label in labels)
        shares = (len(folded & each) / len(folded | each) for each in sets if folded & each - _ANY)
        return 0.9 * max(shares, default=0)

    def _as_number(
        self, name: str, shared: float, unit: str | None, cells: Cells
    ) -> Likeness | None:
        field = self.collection.given[name]
        if unit and field.unit and (shared or self._unit_tells(unit)):
            home = destination(outlets(self.collection, name), unit)
            if home is None:
                return None
            fits = cells.within(self.collection.given[home], unit)
            worth_saying = shared or fits is not False
            sure = shared == 1 and fits is not False
            return Likeness(home, shared, True, fits, sure) if worth_saying else None
        if shared < _SOME:
            return None
        fits = cells.within(field, None)
        sure = shared == 1 and not unit and not field.unit and fits is not False
        return Likeness(name, shared, None, fits, sure)

    @staticmethod
    def _unit_tells(unit: str) -> bool:
        parsed = parse_unit(unit)
        return parsed is not None and not parsed.is_share


def _as_text(name: str, field: Field, shared: float, cells: Cells) -> Likeness | None:
    fits = None
    if cells.numeric and shared < _SOME:
        return None
    if field.type == "category":
        fits = cells.among(field)
    elif field.type == "formula":
        fits = cells.are_formulas
    elif cells.numeric and shared < 1:
        return None
    if fits is False or (shared < _SOME and not fits):
        return None
    # With a type that nothing here checks, a wrong reading would send rows to quarantine.
    sure = shared == 1 and (bool(fits) or field.type in ("text", "category"))
    return Likeness(name, shared, None, fits, sure)


def _labels(name: str, field: Field) -> list[tuple[str, ...]]:
    """The words of each of a field's names, without its unit."""
    aliases = [split_header(a)[0] if field.unit else a for a in field.aliases + field.bare_aliases]
    # A name is in lower case, which says nothing of a symbol's: `t_c` may be T, and `co` CO.
    spelled = {header_key(alias) for alias in aliases}
    own = stem(name, field)
    texts = aliases if header_key(own) in spelled else [re.sub("_", " ", own), *aliases]
    return [words for text in texts if (words := words_of(text))]
