"""Progress for a terminal, and for Dagster's log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars

from chessinterp.progress import Progress

SECONDS_BETWEEN_LINES = 15


@dataclass(frozen=True)
class LineReporter:
    """For a log, which cannot redraw a bar."""

    write: Callable[[str], object]

    @contextmanager
    def task(self, title: str) -> Iterator[Progress]:
        started = last_line = time.monotonic()

        def progress(done: int, total: int | None) -> None:
            nonlocal last_line
            if done != total and time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                self.write(f"{title}: {done / total:.0%}" if total else f"{title}: {done:,}")

        yield progress
        self.write(f"{title}: done in {time.monotonic() - started:.1f} s")

    def note(self, message: str) -> None:
        self.write(message)


@dataclass(frozen=True)
class BarReporter:
    console: Console

    @contextmanager
    def task(self, title: str) -> Iterator[Progress]:
        label = TextColumn("{task.description:<32}", markup=False)
        columns = label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
        with Bars(*columns, console=self.console, refresh_per_second=4) as bars:
            bar = bars.add_task(title, total=None)
            yield lambda done, total: bars.update(bar, completed=done, total=total)
            bars.update(bar, completed=1, total=1)

    def note(self, message: str) -> None:
        self.console.print(message, markup=False, highlight=False, soft_wrap=True)


def terminal_reporter() -> LineReporter | BarReporter:
    bars = BarReporter(Console(stderr=True))
    return bars if bars.console.is_terminal else LineReporter(bars.note)
