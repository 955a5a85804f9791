"""Printing text from files and models as text: no markup, and no control of the terminal."""

import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "") -> None:
    print(printable(text))


def cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def say_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """The first column is set to the left and the others to the right."""
    lines = [list(header), *([cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        say("  ".join(["", first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip())


def warehouse_flag(folder: Path) -> str:
    """For commands that a summary suggests."""
    return "" if folder == Path("warehouse") else f" --warehouse {shlex.quote(str(folder))}"
