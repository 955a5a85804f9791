"""What every stage is given."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Protocol

from chessinterp.pipeline.workers import Output, Task, Workers
from chessinterp.progress import Progress, no_progress
from chessinterp.settings.model import Settings
from chessinterp.store.batches import Rows
from chessinterp.store.benches import BenchPlan, plan_bench, required
from chessinterp.store.lineage import Result
from chessinterp.store.schema import Table
from chessinterp.store.warehouse import Warehouse


class Reporter(Protocol):
    def task(self, title: str) -> AbstractContextManager[Progress]: ...

    def note(self, message: str) -> None:
        """Something that the user should know, in one sentence."""


class SilentReporter:
    @contextmanager
    def task(self, title: str) -> Iterator[Progress]:
        yield no_progress

    def note(self, message: str) -> None:
        pass


@dataclass(frozen=True)
class Run:
    settings: Settings
    warehouse: Warehouse
    run_id: str
    reporter: Reporter
    force: bool = False  # redo the selected units, or the selected stage's own results
    launch_id: str | None = None  # shared by the runs of one command or backfill

    @property
    def workers(self) -> Workers:
        return Workers(self.settings.workers, self.settings.cluster)

    def current(self, *assets: str) -> list[Result]:
        """The current results of unpartitioned assets; it is an error if one has none."""
        ledger = self.warehouse.ledger()
        return [required(ledger, asset) for asset in assets]

    def is_done(self, wanted: Result) -> bool:
        return self.warehouse.ledger().has(wanted)

    def save(self, results: Sequence[Result], *tables: tuple[Table, Rows]) -> None:
        self.warehouse.save(results, tables, self.run_id)

    def bench_plan(self) -> BenchPlan:
        return plan_bench(self.warehouse, self.settings.engine)

    def map(
        self,
        title: str,
        function: Callable[[Task], Output],
        tasks: Sequence[Task],
        size: Callable[[Task], int] = lambda _: 1,
    ) -> Iterator[tuple[Task, Output]]:
        """`Workers.map`, with progress."""
        if not tasks:
            return
        done, total = 0, sum(map(size, tasks))
        with self.reporter.task(title) as progress:
            progress(done, total)
            for task, output in self.workers.map(function, tasks):
                yield task, output
                done += size(task)
                progress(done, total)
