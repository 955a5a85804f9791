"""A language model as a driver: threads in this process, since they mostly wait for replies."""

import time
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from chessinterp.explainers.llm.caller import Caller
from chessinterp.explainers.llm.calls import CapReachedError
from chessinterp.explainers.llm.client import check_endpoint
from chessinterp.explainers.llm.explainer import NO_ANSWER, Prompter
from chessinterp.explainers.llm.session import explain_units
from chessinterp.explainers.llm.variants import Variant
from chessinterp.explainers.rounds import Round
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.units import Unit
from chessinterp.pipeline.run import Run
from chessinterp.settings.model import Settings
from chessinterp.store.benches import open_bench
from chessinterp.store.call_log import WarehouseCallLog, sole_caller

VERSION = 1
MAX_ATTEMPTS = 3  # at a unit that the server fails, before only --force tries it again
# Replies are stored at once, so a killed run loses no more than this much scoring.
SECONDS_BETWEEN_COMMITS = 20

Finished = dict[Unit, list[Round]]


@dataclass(frozen=True)
class ModelDriver:
    variant: Variant
    formula_version: int

    def check(self, settings: Settings) -> None:
        check_endpoint(self.variant.model)

    def recipe(self, settings: Settings) -> Mapping[str, Any]:
        return {
            "version": VERSION,
            "images": not (settings.text_only or self.variant.blind),
            "boards": settings.prompt_boards,
            "formula_version": self.formula_version if self.variant.formula else None,
        }

    def worth_retrying(self, run: Run) -> Collection[str]:
        """Units with no working scorer, if the server failed them or replies have more room now."""
        name = self.variant.name
        failed = run.warehouse.rows(
            """SELECT unit FROM hypotheses WHERE explainer = $name GROUP BY unit
            HAVING NOT bool_or(chosen) AND (bool_or(starts_with(error, $no_answer)) OR unit IN (
                SELECT unit FROM llm_calls WHERE explainer = $name GROUP BY unit
                HAVING bool_or(outcome = 'cut_off') AND max(max_reply_tokens) < $room
            ))""",
            {"name": name, "no_answer": NO_ANSWER, "room": run.settings.max_reply_tokens},
        )
        attempts = run.warehouse.rows(
            """SELECT split_part(partition, '|', 2) AS unit, count(*) AS attempts FROM lineage
            WHERE asset = 'hypotheses' AND split_part(partition, '|', 1) = ?
            GROUP BY partition, inputs HAVING bool_or(state = 'current')""",
            [name],
        )
        used_up = {row["unit"] for row in attempts if row["attempts"] >= MAX_ATTEMPTS}
        return {row["unit"] for row in failed} - used_up

    def prompter(self, run: Run) -> Prompter:
        rows = run.warehouse.rows(
            "SELECT unit, description, code FROM hypotheses WHERE explainer = ? AND chosen",
            [self.variant.name],
        )
        known = {row.pop("unit"): Hypothesis(**row) for row in rows}
        # Units are explained side by side, and at a population's end the next has begun.
        bench = replace(open_bench(run.bench_plan()), populations_kept=2)
        return Prompter(bench, self.variant, run.settings, known)

    def explain(self, run: Run, units: Sequence[Unit]) -> Iterator[Finished]:
        name = self.variant.name
        waiting = partial(run.reporter.note, f"Another run is calling {name}. Waiting for it.")
        with sole_caller(run.warehouse, name, waiting):
            log = WarehouseCallLog(run.warehouse, name, run.run_id, run.launch_id or run.run_id)
            with closing(Caller(self.variant, run.settings, log, reuse=not run.force)) as caller:
                try:
                    yield from _in_batches(self._with_progress(run, units, caller))
                except CapReachedError as cap:
                    run.reporter.note(
                        f"{cap} What is finished goes on to be scored. Another run resumes, with "
                        "fresh caps; --max-calls and --max-dollars change them."
                    )

    def _with_progress(
        self, run: Run, units: Sequence[Unit], caller: Caller
    ) -> Generator[tuple[Unit, list[Round]]]:
        finishing = explain_units(units, self.prompter(run), caller)
        with closing(finishing), run.reporter.task(f"Explaining: {self.variant.name}") as progress:
            progress(0, len(units))
            for done, finished in enumerate(finishing, 1):
                progress(done, len(units))
                yield finished


def _in_batches(finishing: Generator[tuple[Unit, list[Round]]]) -> Iterator[Finished]:
    """A commit per unit would slow every later query. What finished before an error is kept."""
    batch: Finished = {}
    due = time.monotonic() + SECONDS_BETWEEN_COMMITS
    with closing(finishing):
        try:
            for unit, rounds in finishing:
                batch[unit] = rounds
                if time.monotonic() >= due:
                    yield batch
                    batch, due = {}, time.monotonic() + SECONDS_BETWEEN_COMMITS
        except Exception:
            if batch:
                yield batch
            raise
    if batch:
        yield batch
