"""Catalode: a curated database of catalysis and hydrogen-materials records, with models on top."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

from catalode.errors import CatalodeError
from catalode.util import forks  # noqa: F401  It must see every fork, from the first on.
from catalode.util.lazy import lazy
from catalode.version import __version__

if TYPE_CHECKING:
    from catalode.api.store import Store
    from catalode.remote.public_files import data_folder

__all__ = ["CatalodeError", "Store", "__version__", "data_folder", "open"]
__getattr__, __dir__ = lazy(__name__, Store="api.store", data_folder="remote.public_files")


def open(path: str | PathLike[str] | None = None) -> Store:
    """The store at `path`, else at `CATALODE_DB`, else `./catalode.duckdb`.

    The file is held only for the length of each call, so there is nothing to close.
    """
    from catalode.api.store import Store

    return Store(path)
