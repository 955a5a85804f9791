"""The one way in which this project calls numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL.

    numba checks its cache against the function's own file only, so `make` clears the cache when
    any compiled module changes.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
