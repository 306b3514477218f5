"""Packages whose names load at their first use, since several libraries take seconds to import."""

import importlib
import sys
from collections.abc import Callable
from typing import Any


def lazy(package: str, **homes: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A package's `__getattr__` and `__dir__`, for its modules and for the names in `homes`."""

    def names() -> list[str]:
        import pkgutil

        modules = (it.name for it in pkgutil.iter_modules(sys.modules[package].__path__))
        return sorted({*homes, *modules, *getattr(sys.modules[package], "__all__", ())})

    def load(name: str) -> Any:
        if name in homes:
            return getattr(importlib.import_module(f"{package}.{homes[name]}"), name)
        if name.startswith("_") or name not in names():
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return importlib.import_module(f"{package}.{name}")

    return load, names
