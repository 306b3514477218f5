"""What all cells share: stray spaces, the marks for "no value", and spreadsheet errors."""

import polars as pl

from catalode.schema.mapping import Scalar

_BLANKS = {"", "-", "--", "---", "–", "—", "−", "`", "?", ".", "/", "n/a", "n.a.", "#n/a", "null"}
_BLANKS |= {"not reported", "not available", "not given", "not measured", "<na>"}
_NO_NUMBER = {"na", "n.a", "nan", "none", "nd", "n.d.", "n.d", "n/d", "nr", "n.r.", "n/r", "nat"}
_NO_NUMBER |= {"unknown", "missing", "tbd"}
_INVISIBLE = "[\ufeff\u200b\u00ad]"
_NO_TEXT = ["NA", "NaN", "nan"]
_ERRORS = ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"]


class Unreadable(Exception):
    """A cell that holds no value of its field's type. `cause` is the phrase to group by."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause


def shown(text: str) -> str:
    """A cell's text for a message."""
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def as_text(cells: pl.Series) -> pl.Series:
    """Typed cells as a person would type them: 111, not 111.0."""
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String)


def scalar_text(value: Scalar, numeric: bool) -> str:
    """A mapping's value as a cell. An exponent keeps 1.234 from being read as thousands."""
    if numeric and isinstance(value, float) and "e" not in repr(value):
        return f"{value!r}e0"
    return str(value)


def tidy(cells: pl.Series) -> pl.Series:
    """Text with composed accents and single plain spaces, none of them at the ends."""
    visible = cells.str.normalize("NFC").str.replace_all(_INVISIBLE, "")
    return visible.str.replace_all(r"\s+", " ").str.strip_chars()


def is_missing(text: str) -> bool:
    """Whether a tidy cell that should hold a number, date or yes/no says that it has none."""
    return text.casefold() in _BLANKS or text.casefold() in _NO_NUMBER


def missing_text(cells: pl.Series) -> pl.Series:
    """The same for text, where `None`, `Na`, `Nd` and `No` are values."""
    return cells.str.to_lowercase().is_in(list(_BLANKS)) | cells.is_in(_NO_TEXT)


def needing_care(cells: pl.Series) -> pl.Series:
    """Whether text is untidy, a missing mark or an error. One pass clears all the rest."""
    marks = "|".join(map(pl.escape_regex, sorted([*_BLANKS, *_NO_TEXT, *_ERRORS])))
    return cells.str.contains(rf"^ | $|  |[^\S ]|\p{{M}}|{_INVISIBLE}|^(?i:{marks})$")


def spreadsheet_errors(cells: pl.Series) -> pl.Series:
    return cells.is_in(_ERRORS)


def refuse_spreadsheet_error(text: str) -> None:
    if text in _ERRORS:
        message = f"{shown(text)} is a formula that failed. Repair it in the spreadsheet."
        raise Unreadable("spreadsheet error", message)
