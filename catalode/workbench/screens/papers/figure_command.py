"""The command that digitises a figure just as the user has."""

from typing import Any

from catalode.workbench.screens.papers.parts import numbers


def digitise_options(options: dict[str, Any]) -> list[str]:
    """The command line's words for arguments of `Store.digitise`."""
    words: list[str] = []
    for name, value in options.items():
        option = f"--{name.replace('_', '-')}"
        match name:
            case "x" | "y":
                words += [option, *map(_tick, value)]
            case "region" | "keep":
                words += [option, numbers(value)]
            case "find":
                words.append(f"--{value}")
            case "search" | "bars":
                words.append(option if value else f"--no-{name}")
            case "add" | "drop":
                for series, spots in value.items():
                    words += [option, f"{series}@{' '.join(map(numbers, spots))}"]
            case "also" | "names":
                words += [word for each in value for word in (option.removesuffix("s"), each)]
            case "constants":
                words += [word for pair in value.items() for word in ("--set", "=".join(pair))]
            case _:
                words += [option, str(value)]
    return words


def _tick(tick: float | list[float]) -> str:
    return f"{numbers(tick[:1])}@{numbers(tick[1:])}" if isinstance(tick, list) else numbers([tick])
