"""Values that a person has typed, one to a field, with no file around them to give evidence."""

import re
from typing import Any

import polars as pl

from catalode.errors import CatalodeError
from catalode.mapping.cells.categories import read_words
from catalode.mapping.cells.numbers import Measure, read_numbers
from catalode.readers.notation.decimals import Ambiguous, Decimals, plain_digits
from catalode.schema.field import Field


def refuse_ambiguous(name: str, field: Field, text: str) -> None:
    """A point is a decimal point, and so is a comma, unless it might as well part thousands."""
    for digits in re.findall(r"[\d.,]*\d", text) if field.numeric else ():
        try:
            plain_digits(digits, None)
        except Ambiguous:
            readings = " or ".join(digits.replace(",", mark) for mark in (".", ""))
            raise CatalodeError(
                f'{name}: "{digits}" may be {readings}. Type one of those.'
            ) from None


def typed_value(name: str, field: Field, text: str) -> Any:
    """The one value that `text` stands for, in the field's unit."""
    refuse_ambiguous(name, field, text)
    cells = pl.Series([text.strip()])
    if field.numeric:
        measure = Measure({name: field}, name, field.unit, settled=True)
        read = read_numbers(cells, measure, Decimals(cells.to_frame(), "."))
    else:
        read = read_words(cells, name, field, False)
    if (value := read.values[name][0]) is None:
        faults = [message for part in read.findings for message in part["message"]]
        raise CatalodeError(f"{name}: " + next(iter(faults), f'"{text}" is not a single value.'))
    return value
