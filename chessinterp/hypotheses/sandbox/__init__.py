"""Runs a scorer's source in a locked process. `run_source` is the way in."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chessinterp.hypotheses.sandbox.runner import run_source as run_source


def __getattr__(name: str) -> Any:
    # Late, because the worker imports this package too and must stay free of NumPy's threads.
    if name != "run_source":
        raise AttributeError(name)
    from chessinterp.hypotheses.sandbox.runner import run_source

    return run_source
