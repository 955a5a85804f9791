"""How long work reports progress without knowing who is watching."""

from collections.abc import Callable

# Called with the amount done so far and the total, or None while the total is unknown.
Progress = Callable[[int, int | None], None]


def no_progress(done: int, total: int | None) -> None:
    """The default: report to nobody."""
