"""The one exception that a user's mistake raises, and the pieces its messages share."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class CatalodeError(Exception):
    """A fault in the input or the request. The message names the cause and the remedy."""


class Forbidden(CatalodeError):
    """The user's role does not allow this."""


def nearest(name: str, choices: Iterable[str]) -> str | None:
    """The choice that `name` is most likely a misspelling of."""
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def unknown(kind: str, name: str, choices: Iterable[str]) -> CatalodeError:
    """The error for a name that is not among `choices`."""
    names = sorted(choices)
    if guess := nearest(name, names):
        remedy = f'Did you mean "{guess}"?'
    else:
        remedy = f"Choose from: {', '.join(names)}." if names else "There are none yet."
    return CatalodeError(f'There is no {kind} "{name}". {remedy}')


def require_extra(module: str, extra: str) -> ModuleType:
    """Import a module that an optional extra provides, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise CatalodeError(
            f'This needs the "{extra}" extra. In Catalode\'s folder, run: pip install ".[{extra}]"'
        ) from error
