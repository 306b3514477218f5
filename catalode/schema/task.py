"""A task says what is learned, from what, and on which rows."""

from datetime import date
from typing import Any

from pydantic import PositiveFloat

from catalode.schema.base import Definition, Name


class Outliers(Definition):
    """Tukey's fences, `factor` interquartile ranges beyond the quartiles."""

    drop: bool = False
    factor: PositiveFloat = 1.5
    log: bool = False
    per: Name | None = None
    """A column whose every value gets fences of its own."""
    columns: list[Name] = []
    """The columns to fence, if not the target alone."""


class Requirement(Definition):
    """What a row must be for the task's model to speak of it, in training and in prediction."""

    check: str
    message: str


class Publication(Definition):
    """What a published snapshot says of itself in its Croissant file. None of it is guessed."""

    licence: str | None = None
    url: str | None = None
    authors: list[str] = []
    organisations: list[str] = []
    published: date | None = None
    cite_as: str | None = None
    """The data set's own citation, best as BibTeX. Its sources are in `sources.bib`."""


class Task(Definition):
    target: Name
    group: Name | None = None
    """Rows that share this column stay in one grouped fold. Without it, those of equal features."""
    description: str = ""
    features: str | list[Name] | None = None
    """A row-wise SELECT, or a list of fields. By default, every recipe and condition field."""
    population: str | None = None
    """A SELECT of the rows to train on. By default, every record."""
    requires: list[Requirement] = []
    optional: list[Name] = []
    """Fields, and features made of them, that a row to predict or a space may always lack."""
    keep: list[Name] = []
    """Further columns for the snapshot to carry, such as a class to leave out."""
    outliers: Outliers = Outliers()
    accept_relation: bool = False
    """Whether a few features may give the target to within rounding, which is otherwise a leak."""
    model: dict[str, Any] = {}
    """Settings of the default model, which `catalode.ml` checks."""
    dataset: Publication = Publication()
