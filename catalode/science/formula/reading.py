"""What reading a formula gives: a composition with remarks, or the reason why there is none."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from catalode.errors import CatalodeError


class Cause:
    """The causes of a `FormulaError` that arise in more than one place."""

    TWO_READINGS = "formula has two readings"
    NO_AMOUNTS = "formula without amounts"
    SERIES = "formula is a series"
    UNREADABLE = "unreadable formula"


class Remark(NamedTuple):
    """An assumption made in reading. A warning marks one that the author may not have meant."""

    cause: str
    message: str
    severity: Literal["note", "warning"] = "note"


class ParsedFormula(NamedTuple):
    fractions: dict[str, float]
    remarks: tuple[Remark, ...]


class FormulaError(CatalodeError, ValueError):
    """The text names no definite composition.

    `cause` is a short phrase to group by. `elements` is empty unless all of them are known.
    """

    def __init__(self, cause: str, message: str, elements: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.cause = cause
        self.elements = frozenset(elements)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cause, str(self), self.elements)
