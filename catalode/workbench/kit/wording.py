"""Counts, labels and options as every screen writes them, and messages that suit a screen."""

import re

_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z`-])")
_BY_COMMAND = re.compile(r" with `catalode [^`]*`")
_FOR_A_TERMINAL = re.compile(r"(?<!\S)--[a-z]|`catalode ")


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def labelled(name: str, unit: str | None) -> str:
    return f"{name} ({unit})" if unit else name


def option(name: str, value: object) -> list[object]:
    """The words of a command's option, if it has a value."""
    if value is None or value is False:
        return []
    return [f"--{name}"] if value is True else [f"--{name}", value]


def without_commands(message: object) -> str:
    """A message less its advice on what to type in a terminal. Its first sentence always stays."""

    def line(text: str) -> str:
        first, *rest = _SENTENCE_END.split(_BY_COMMAND.sub("", text))
        return " ".join([first, *(it for it in rest if not _FOR_A_TERMINAL.search(it))])

    return "\n".join(map(line, str(message).split("\n")))
