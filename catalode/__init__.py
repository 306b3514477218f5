"""Catalode: a curated database of catalysis and hydrogen-materials records, with models on top."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

from catalode.errors import CatalodeError, Forbidden
from catalode.util import forks  # noqa: F401  It must see every fork, from the first on.
from catalode.util.lazy import lazy
from catalode.version import __version__

if TYPE_CHECKING:
    from catalode.api.store import Store
    from catalode.db.users import User
    from catalode.remote.public_files import data_folder

__all__ = ["CatalodeError", "Forbidden", "Store", "User", "__version__", "data_folder", "open"]
__getattr__, __dir__ = lazy(
    __name__, Store="api.store", User="db.users", data_folder="remote.public_files"
)


def open(path: str | PathLike[str] | None = None, user: User | None = None) -> Store:
    """The store at `path`, else at `CATALODE_DB`, else `./catalode.duckdb`.

    The file is held only for the length of each call, so there is nothing to close.
    With a `user`, revisions bear their name, their role binds every verb, and their SQL has limits.
    """
    from catalode.api.store import Store

    return Store(path, user)
