"""A field in the making, and the names that it can be given."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from catalode.schema.field import FieldType, Role
from catalode.schema.units.convert import suffix

_LONGEST_STEM = 40


@dataclass
class Guess:
    label: str
    """The header without its unit."""
    headers: list[str]
    """The columns that the field is read from."""
    type: FieldType
    values: pl.Series
    unit: str | None = None
    role: Role | None = None
    name: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    """Further settings of the field, such as its vocabulary."""
    source: dict[str, Any] = field(default_factory=dict)
    """Its entry in the mapping, where an alias is not enough."""
    aliased: bool = True
    """Whether its header is its alias. Otherwise only the mapping finds it."""
    remark: str = ""
    """What the user should check."""
    sql: str = ""
    """Of a field that is derived from others."""

    @classmethod
    def derived(cls, name: str, label: str, sql: str) -> Guess:
        remark = "computed, to hold such rows out together"
        return cls(
            label,
            [],
            "text",
            pl.Series(),
            None,
            "meta",
            name,
            aliased=False,
            remark=remark,
            sql=sql,
        )

    @property
    def words(self) -> str:
        """The label in lower case, with a space between its words."""
        return slug(re.sub(r"(?:(?<=[a-z]{3})|(?<=^Ln))(?=[A-Z][a-z])", " ", self.label)).replace(
            "_", " "
        )

    @property
    def distinct(self) -> int:
        return self.values.drop_nulls().n_unique()

    def says(self, pattern: str) -> bool:
        """Whether the label has a word that `pattern` matches."""
        return bool(re.search(rf"\b(?:{pattern})\b", self.words))

    def natural_name(self) -> str:
        """The label, then the unit, as a name that SQL takes unquoted."""
        stem = slug(self.label)[:_LONGEST_STEM].rstrip("_").removesuffix("_and") or "field"
        ending = slug(suffix(self.unit)) if self.unit else ""
        name = stem if f"_{stem}".endswith(f"_{ending}") else f"{stem}_{ending}".rstrip("_")
        return (name if name[0].isalpha() else f"x_{name}")[:60]


def slug(text: str) -> str:
    """`ΔH (abs.)` as `delta_h_abs`."""
    letters = "".join(map(_in_ascii, unicodedata.normalize("NFKD", text)))
    return "_".join(re.findall(r"[a-z0-9]+", letters.lower()))


def _in_ascii(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        return f" {name.split()[-1]} "
    return "" if unicodedata.combining(character) else {"#": " no "}.get(character, character)
