"""From an explainer's name to the way in which it is run."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Protocol

from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.judge import Judge
from chessinterp.explainers.formula.explainer import FormulaExplainer
from chessinterp.explainers.llm.variants import parse_variant
from chessinterp.explainers.published import PublishedExplainer, published_digest
from chessinterp.explainers.rounds import Explainer, Round, run_rounds
from chessinterp.nnue.units import Unit
from chessinterp.pipeline.drivers.model import ModelDriver
from chessinterp.pipeline.drivers.person import PersonDriver
from chessinterp.pipeline.run import Run
from chessinterp.pipeline.stages.unit_tasks import unit_tasks
from chessinterp.settings.model import Settings
from chessinterp.store.benches import BenchPlan, open_bench
from chessinterp.store.submissions import submitted
from chessinterp.store.warehouse import Warehouse

FORMULA, PUBLISHED = "formula", "published"
FORMULA_VERSION = PUBLISHED_VERSION = 1
MAX_TERMS = 8
_SHORT_FORMULA = re.compile(r"formula-(\d+)")


class Driver(Protocol):
    def check(self, settings: Settings) -> None:
        """Refuse at once what cannot work, before any stage has run."""

    def recipe(self, settings: Settings) -> Mapping[str, Any]:
        """The code version and those settings whose change makes its hypotheses stale."""

    def worth_retrying(self, run: Run) -> Collection[str]:
        """Names of units whose current result is a passing failure."""

    def explain(self, run: Run, units: Sequence[Unit]) -> Iterator[Mapping[Unit, Sequence[Round]]]:
        """Units as they finish. Each mapping is committed before the next is asked for."""


@dataclass(frozen=True)
class FormulaDriver:
    """The explainers that need no model, and so run on the workers."""

    name: str
    max_terms: int = MAX_TERMS

    def check(self, settings: Settings) -> None:
        if not 1 <= self.max_terms <= MAX_TERMS:
            raise ChessinterpError(f"{self.name}: a formula has from 1 to {MAX_TERMS} terms.")

    def recipe(self, settings: Settings) -> Mapping[str, Any]:
        if self.name == PUBLISHED:
            return {"version": PUBLISHED_VERSION, "formulas": published_digest()}
        return {"version": FORMULA_VERSION}

    def worth_retrying(self, run: Run) -> Collection[str]:
        return ()

    def explain(self, run: Run, units: Sequence[Unit]) -> Iterator[Mapping[Unit, Sequence[Round]]]:
        work = partial(_explain_units, self, run.bench_plan())
        for _, finished in run.map(f"Explaining: {self.name}", work, unit_tasks(run, units), len):
            yield finished


@lru_cache(maxsize=1)
def _explainer(driver: FormulaDriver, plan: BenchPlan) -> Explainer:
    if driver.name == PUBLISHED:
        return PublishedExplainer(open_bench(plan))
    return FormulaExplainer(open_bench(plan), driver.max_terms)


def _explain_units(
    driver: FormulaDriver, plan: BenchPlan, units: list[Unit]
) -> dict[Unit, list[Round]]:
    explainer, judge = _explainer(driver, plan), Judge(open_bench(plan))
    return {unit: run_rounds(explainer, unit, judge) for unit in units}


def is_built_in(name: str) -> bool:
    return name in (FORMULA, PUBLISHED) or bool(_SHORT_FORMULA.fullmatch(name))


def driver_for(name: str, settings: Settings) -> Driver:
    """Any other name is a person's, if scorers were submitted under it, or else a model's."""
    if name in (FORMULA, PUBLISHED):
        return FormulaDriver(name)
    if short := _SHORT_FORMULA.fullmatch(name):
        return FormulaDriver(name, int(short[1]))
    has_warehouse = Warehouse.exists(settings.warehouse)
    if has_warehouse and (scorers := submitted(Warehouse.open(settings.warehouse), name)):
        return PersonDriver(name, scorers)
    return ModelDriver(parse_variant(name), FORMULA_VERSION)
