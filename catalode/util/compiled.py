"""The one way to compile a kernel with numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """As `numba.njit(cache=True, nogil=True)`, but uncached where no folder can be written."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        kernel = numba.njit(nogil=True, **options)(function)
        with suppress(RuntimeError):
            kernel.enable_caching()
        return kernel

    return compile_lazily
