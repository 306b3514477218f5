"""A mapping: how the columns of one file layout become the fields of a collection.

    name = "lab_sheet"
    ignore = ["Checked by"]

    [fields]
    formula = "Alloy"                                      # rename
    temperature_c = { column = "T", unit = "K" }
    ghsv_per_h = { column = "GHSV", unit = "1/h", scale = 1e5 }
    pressure_atm = { constant = 1 }
    reference = { column = "Paper", fill_down = true }
    support = { column = "Support", missing = ["0"], values = { P25 = "TiO2" } }
    promoters = { pairs = [["Ad1", "Ad1 wt%"], ["Ad2", "Ad2 wt%"]] }
    metals = { components = ["Pt", "Au"], unit = "wt%" }   # or { Pt = "Pt loading" }
    rate_umol_h = { sql = '"HY" * "g"' }

    [fields.lamp]
    column = "LT"
    assume = [{ when = "starts_with(ID, 'AB')", value = "LED 365 nm", why = "Its Figure 2" }]

    [[skip]]
    when = '"Alloy" IS NULL'
    why = "not a record"

Columns that a mapping does not name are still matched to fields by name and alias.
"""

from __future__ import annotations

import glob
import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, Literal, Self

from pydantic import FiniteFloat, PositiveInt, field_validator, model_validator

from catalode.errors import unknown
from catalode.schema.base import Definition

Scalar = bool | int | float | str
REPEAT = re.compile(r" #\d+$")
"""A reader numbers a header that stands twice."""


def is_among(header: str, others: Iterable[str]) -> bool:
    """Whether it is one of them, however it is spelled, or a repeat of one."""
    keys = header_key(header), header_key(REPEAT.sub("", header))
    return any(header_key(it) in keys for it in others)


@lru_cache(maxsize=1 << 14)
def header_key(header: str) -> str:
    """What is left of a header without case, spacing, brackets, and a word's dot or hyphen."""
    marks = r"[\s_()\[\]]+|(?<=[a-z])\.|(?<=[a-z]{2})-(?=[a-z]{2})"
    text = unicodedata.normalize("NFKC", header).casefold().replace("−", "-").replace("–", "-")
    return re.sub(marks, "", text)


class Assumption(Definition):
    """A value that the file does not state. Each row that takes it gets a note with the reason."""

    value: Scalar
    why: str
    when: str | None = None
    """A SQL condition over the file's columns. Without one: wherever the cell is empty."""


class FieldSource(Definition):
    """Where one field's values come from."""

    column: str | None = None
    constant: Scalar | None = None
    sql: str | None = None
    """An expression over the file's columns. A column of nothing but numbers is numeric."""
    pairs: list[tuple[str, str]] = []
    """Name and amount columns."""
    components: dict[str, str] = {}
    """Component -> the column of its amount. A list names columns headed by their component."""
    unit: str | None = None
    """Of cells that state none. Constants and expressions default to the field's unit."""
    scale: FiniteFloat = 1.0
    fill_down: bool = False
    missing: list[Scalar] = []
    """Marks for "no value" besides the usual ones."""
    values: dict[str, Scalar] = {}
    """Cell as typed -> what to read in its place."""
    assume: list[Assumption] = []
    """The first that applies to a row replaces its cell."""

    @model_validator(mode="before")
    @classmethod
    def _from_header(cls, given: Any) -> Any:
        return {"column": given} if isinstance(given, str) else given

    @field_validator("components", mode="before")
    @classmethod
    def _from_headers(cls, given: Any) -> Any:
        return {str(name): name for name in given} if isinstance(given, list) else given

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        origins = [self.column, self.constant, self.sql, self.parts or None]
        count = sum(origin is not None for origin in origins)
        if count > 1 or not (count or self.assume):
            raise ValueError("give one of column, constant, sql, or pairs and components")
        return self

    @property
    def parts(self) -> list[str]:
        """The columns that a composition is put together from."""
        return [*(header for pair in self.pairs for header in pair), *self.components.values()]

    @property
    def columns(self) -> list[str]:
        """The columns that are named outside SQL."""
        return self.parts if self.column is None else [self.column]

    @property
    def expressions(self) -> list[str]:
        return [sql for sql in (self.sql, *(case.when for case in self.assume)) if sql]


class Skip(Definition):
    """Rows that hold no record."""

    when: str
    why: str


class Unpivot(Definition):
    """A column for each value of one field, such as a conversion at each temperature."""

    header: str
    """The field whose values stand in the headers."""
    value: str
    """The field whose values stand in the cells."""
    columns: list[str] = []
    """Without a list: every column whose header reads as such a value."""
    header_unit: str | None = None
    unit: str | None = None


class ArticleSettings(Definition):
    """Where a table stands in an article, and what to take from around it."""

    page: PositiveInt | None = None
    region: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | None = None
    """Left, top, right and bottom, in points from the page's top left."""
    column_lines: tuple[FiniteFloat, ...] = ()
    header_rows: PositiveInt | None = None
    """How many of the table's rows are its header. Without it, the reader decides."""
    transpose: bool | None = None
    """Whether each column is a sample. Without it, the reader decides."""
    accept: tuple[str, ...] = ()
    """Fields that a condition in the caption or the footnotes fills, or "all"."""
    doi: str | None = None


class Mapping(Definition):
    name: str
    description: str = ""
    headers: list[str] = []
    """By which the layout is recognised. Without a list: every column that the mapping names."""
    sheet: str | None = None
    table: str | None = None
    """In an article: the table's label, or its number."""
    header_row: int | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    article: ArticleSettings | None = None
    gases: dict[str, FiniteFloat] = {}
    """Total energies in eV of gases that a set of calculations lacks."""
    rules: Literal[1] | None = None
    """1 for a source that a store of format 1 read, whose rows and cells must come out as then."""
    ignore: list[str] = []
    """Headers that are not worth a notice. A `*` stands for any text."""
    fields: dict[str, FieldSource] = {}
    skip: list[Skip] = []
    unpivot: Unpivot | None = None

    @property
    def columns(self) -> list[str]:
        """The columns that are read outside SQL."""
        read = [header for source in self.fields.values() for header in source.columns]
        return read + (self.unpivot.columns if self.unpivot else [])

    @property
    def expressions(self) -> list[str]:
        of_fields = [sql for source in self.fields.values() for sql in source.expressions]
        return of_fields + [rule.when for rule in self.skip]

    @property
    def known_headers(self) -> list[str]:
        """Every header that is named outside SQL."""
        ignored = (header for header in self.ignore if "*" not in header)
        return list(dict.fromkeys([*self.headers, *self.columns, *ignored]))

    def fills(self, name: str) -> bool:
        wide = self.unpivot
        return name in self.fields or (wide is not None and name in (wide.header, wide.value))

    def ignores(self, header: str) -> bool:
        """Whether `header` fits one of the patterns under `ignore`."""
        patterns = (glob.escape(each).replace("[*]", "*") for each in self.ignore if "*" in each)
        return any(fnmatchcase(header.casefold(), pattern.casefold()) for pattern in patterns)

    def with_units(self, units: dict[str, str]) -> Mapping:
        """This mapping with units stated for some of its columns or fields (`--unit T=K`)."""
        stated = self
        for name, unit in units.items():
            stated = stated._with_unit(name, unit)
        return stated

    def _with_unit(self, name: str, unit: str) -> Mapping:
        labels = {field: [field, *source.columns] for field, source in self.fields.items()}
        if wide := self.unpivot:
            labels |= {wide.header: [wide.header], wide.value: [wide.value, *wide.columns]}
        chosen = [field for field, names in labels.items() if name in names] or [
            field for field, names in labels.items() if header_key(name) in map(header_key, names)
        ]
        if not chosen:
            raise unknown("mapped column", name, {n for names in labels.values() for n in names})
        fields = dict(self.fields)
        for field in chosen:
            if wide and field in (wide.header, wide.value):
                setting = "header_unit" if field == wide.header else "unit"
                wide = wide.model_copy(update={setting: unit})
            else:
                fields[field] = fields[field].model_copy(update={"unit": unit})
        return self.model_copy(update={"fields": fields, "unpivot": wide})
