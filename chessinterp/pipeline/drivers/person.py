"""A person's submitted scorers as a driver, so that they are scored anew when the data change."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chessinterp.evaluation.judge import Judge
from chessinterp.explainers.rounds import Round, run_rounds
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.units import Unit
from chessinterp.pipeline.run import Run
from chessinterp.settings.model import Settings
from chessinterp.store.benches import open_bench


@dataclass(frozen=True)
class PersonDriver:
    name: str
    hypotheses: Mapping[str, Hypothesis]  # by unit

    def check(self, settings: Settings) -> None:
        pass

    def recipe(self, settings: Settings) -> Mapping[str, Any]:
        return {"version": 1, "submitted": True}

    def worth_retrying(self, run: Run) -> Collection[str]:
        """Units for which a newer scorer has been handed in."""
        query = "SELECT unit, description, code FROM hypotheses WHERE explainer = ?"
        stored = {
            row.pop("unit"): Hypothesis(**row) for row in run.warehouse.rows(query, [self.name])
        }
        return {unit for unit in stored if stored[unit] != self.hypotheses.get(unit)}

    def explain(self, run: Run, units: Sequence[Unit]) -> Iterator[Mapping[Unit, Sequence[Round]]]:
        judge = Judge(open_bench(run.bench_plan()))
        if chosen := [unit for unit in units if unit.name in self.hypotheses]:
            yield {unit: run_rounds(self, unit, judge) for unit in chosen}

    def propose(self, unit: Unit, earlier: Sequence[Round]) -> Hypothesis | None:
        return None if earlier else self.hypotheses[unit.name]
