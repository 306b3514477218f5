"""What only the user can settle about a file, with the answers that would settle it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from catalode.errors import CatalodeError

Setting = Literal[
    "sheet", "decimal", "header_row", "mapping", "unit", "field", "forget", "replace", "add"
]
_SENTENCE = re.compile(r"(?<=[.?]) (?=[A-Z`]|--)")
_OF_COMMANDS = re.compile(r"(?<![\w-])--[a-z]|\bcatalode [a-z]")


@dataclass(frozen=True)
class Answer:
    label: str
    setting: Setting
    value: Any
    column: str | None = None
    """Whose unit or field it is."""


@dataclass(frozen=True)
class Doubt:
    message: str
    answers: Sequence[Answer] = ()
    column: str | None = None


class Unsettled(CatalodeError):
    """A refusal that lists its causes, so that a page can offer their answers."""

    def __init__(self, *doubts: Doubt) -> None:
        super().__init__(*doubts)
        self.doubts = list({doubt.message: doubt for doubt in doubts}.values())

    def __str__(self) -> str:
        return "\n".join(doubt.message for doubt in self.doubts)


def doubts_of(error: CatalodeError) -> list[Doubt]:
    return error.doubts if isinstance(error, Unsettled) else [Doubt(str(error))]


def without_options(message: object) -> str:
    """Less the sentences that are about the command line, which may be all of them."""
    return " ".join(it for it in _SENTENCE.split(str(message)) if not _OF_COMMANDS.search(it))


def one_of(setting: Setting, values: Iterable[str], column: str | None = None) -> list[Answer]:
    return [Answer(value, setting, value, column) for value in values]


DECIMAL_MARKS = (Answer("Decimal point", "decimal", "."), Answer("Decimal comma", "decimal", ","))
