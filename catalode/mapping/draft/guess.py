"""A field in the making, and the names that it can be given."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl
from anyascii import anyascii

from catalode.mapping.draft.wording import in_english
from catalode.schema.field import FEATURE_ROLES, FieldType, Role
from catalode.schema.units.convert import suffix

FEW_GROUPS = 5
_LONGEST_STEM = 40
_SIGNS = {"=": "ene", "-": "minus", "+": "plus", "*": "star", "'": "prime"}
_SIGN = re.compile(r"(?<=[^\W_])([-=+*'])(?=$|[)\], ])")


@dataclass(eq=False)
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
    above: str = ""
    """What the upper row of a two-row header says, without its unit."""
    unit_in_every_cell: bool = False
    cites: bool = False
    """Whether its cells are numbers in the file's own list of references."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Further settings of the field, such as its vocabulary."""
    source: dict[str, Any] = field(default_factory=dict)
    """Its entry in the mapping, where an alias is not enough."""
    aliased: bool = True
    """Whether its header is its alias. Otherwise only the mapping finds it."""
    reason: str = ""
    """The evidence for its role."""
    doubtful: bool = False
    """Whether it is kept out of the features only to be safe."""
    remark: str = ""
    """What the user should check."""
    sql: str = ""
    """Of a field that is derived from others."""
    _counted: tuple[pl.Series | None, int] = (None, 0)

    @classmethod
    def derived(cls, name: str, label: str, sql: str) -> Guess:
        guess = cls(label, [], "text", pl.Series(), name=name, aliased=False, sql=sql)
        guess.decide("meta", "computed, to hold such rows out together")
        return guess

    def decide(self, role: Role, reason: str, doubtful: bool = False) -> None:
        self.role, self.reason, self.doubtful = role, reason, doubtful

    @cached_property
    def words(self) -> str:
        """The label in lower case, with a space between its words."""
        return spaced(self.label)

    @property
    def distinct(self) -> int:
        if self._counted[0] is not self.values:
            self._counted = (self.values, self.values.drop_nulls().n_unique())
        return self._counted[1]

    @property
    def is_feature(self) -> bool:
        return self.role in FEATURE_ROLES

    def says(self, pattern: str) -> bool:
        """Whether the label has a word that `pattern` matches."""
        return has_word(self.words, pattern)

    def determines(self, other: Guess, share: float = 0.98) -> bool:
        """Whether rows that agree in this column agree in `other`, and enough rows show it."""
        pairs = pl.DataFrame({"key": self.values, "value": other.values}).drop_nulls()
        groups = pairs.group_by("key").agg(rows=pl.len(), values=pl.col("value").n_unique())
        repeated = groups.filter(pl.col("rows") > 1)["values"]
        return len(repeated) > 1 and (repeated == 1).sum() >= share * len(repeated)

    def natural_name(self) -> str:
        """The label, then the unit, as a name that SQL takes unquoted."""
        label = _SIGN.sub(lambda sign: f" {_SIGNS[sign[1]]} ", self.label)
        label = label.replace("%", " pct ").replace("@", " at ")
        stem = slug(label)[:_LONGEST_STEM].rstrip("_").removesuffix("_and") or "field"
        ending = slug(suffix(self.unit)) if self.unit else ""
        name = stem if f"_{stem}".endswith(f"_{ending}") else f"{stem}_{ending}".rstrip("_")
        return (name if name[0].isalpha() else f"x_{name}")[:60]


def side_by_side(guesses: list[Guess]) -> pl.DataFrame:
    return pl.DataFrame({str(number): guess.values for number, guess in enumerate(guesses)})


def has_word(words: str, pattern: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})\b", words))


def spaced(text: str) -> str:
    """`MeanCO2 Rate_ΔH` as `mean co2 rate delta h`."""
    parted = re.sub(r"(?:(?<=[a-z]{3})|(?<=^Ln))(?=[A-Z])", " ", text)
    return slug(parted).replace("_", " ")


def slug(text: str) -> str:
    """`ΔH (abs.)` as `delta_h_abs`. Other scripts are translated, or else transliterated."""
    letters = "".join(map(_in_ascii, unicodedata.normalize("NFKC", in_english(text))))
    return "_".join(re.findall(r"[a-z0-9]+", letters.lower()))


def _in_ascii(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        return f" {name.split()[-1]} "
    if character == "#":
        return " no "
    return anyascii(character) if character.isalnum() or unicodedata.combining(character) else " "
