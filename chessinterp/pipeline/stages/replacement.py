"""The net with its pairs replaced, by the baselines and by each explainer that covers them all."""

from dataclasses import dataclass, replace

from chessinterp.evaluation.baselines import BEST_CONCEPT, LASSO
from chessinterp.evaluation.behaviour.replacement import POSITIONS, measure_replacement
from chessinterp.evaluation.behaviour.stand_ins import Sources, StandIns
from chessinterp.evaluation.pool import Pool
from chessinterp.nnue.units import ACCUMULATOR, SMALL_NET_UNITS
from chessinterp.pipeline.run import Run
from chessinterp.pipeline.stages.unit_tasks import partition_of
from chessinterp.store.benches import (
    BenchPlan,
    open_bench,
    published_hypotheses,
    required,
    stored_probes,
)
from chessinterp.store.lineage import Ledger, Result, derive, setting
from chessinterp.store.tables.behaviour import PAIR_ROWS, REPLACEMENT
from chessinterp.store.warehouse import Warehouse

RECIPE = setting("replacement", {"version": 1})
CONSTANTS, EXPLAINER = "constants", "explainer"
PAIRS = tuple(unit for unit in SMALL_NET_UNITS if unit.kind == "pair")


@dataclass(frozen=True)
class Supplier:
    """What supplies the pairs. Its fields are the columns that say whose a row is."""

    method: str
    explainer: str | None = None

    @property
    def name(self) -> str:
        return self.explainer or self.method

    @property
    def partition(self) -> str:
        return f"{self.method}|{self.explainer}" if self.explainer else self.method

    def is_ready(self, ledger: Ledger) -> bool:
        return all(ledger.get("scores", partition) for partition in self._scores())

    def inputs(self, ledger: Ledger) -> list[Result]:
        scores = [required(ledger, "scores", partition) for partition in self._scores()]
        return [required(ledger, "probes"), *scores]

    def sources(self, warehouse: Warehouse) -> Sources:
        if self.explainer:
            return published_hypotheses(warehouse, self.explainer)
        return {} if self.method == CONSTANTS else stored_probes(warehouse, self.method)

    def _scores(self) -> list[str]:
        return [partition_of(self.explainer, pair) for pair in PAIRS] if self.explainer else []


BASELINES = tuple(map(Supplier, (CONSTANTS, BEST_CONCEPT, LASSO)))


def suppliers(ledger: Ledger) -> list[Supplier]:
    names = {result.partition.partition("|")[0] for result in ledger.of_asset("scores")}
    explainers = [Supplier(EXPLAINER, name) for name in sorted(names)]
    return [*BASELINES, *(each for each in explainers if each.is_ready(ledger))]


def held_out_pool(plan: BenchPlan, in_regime: bool = False) -> Pool:
    bench, chosen = open_bench(plan), replace(plan, subset="regime") if in_regime else plan
    positions = chosen.load(ACCUMULATOR, "confirmation").head(POSITIONS)
    return Pool(ACCUMULATOR, positions, bench.kernel, bench.engine)


def build_replacement(run: Run) -> bool:
    """In this process, since all the stand-ins share their positions and concepts."""
    ledger = run.warehouse.ledger()
    wanted = {
        each: derive("replacement", [RECIPE, *each.inputs(ledger)], each.partition)
        for each in suppliers(ledger)
    }
    missing = {each: result for each, result in wanted.items() if not ledger.has(result)}
    if not missing:
        return False
    with run.reporter.task("Replacing the pairs") as progress:
        progress(0, len(missing))
        plan = run.bench_plan()
        pools = {"all": held_out_pool(plan), "engine": held_out_pool(plan, in_regime=True)}
        for done, (supplier, result) in enumerate(missing.items(), 1):
            stand_ins = StandIns(open_bench(plan), supplier.sources(run.warehouse))
            wholes, by_pair = [], []
            for regime, pool in pools.items():
                if len(pool):
                    whose = vars(supplier) | {"regime": regime}
                    whole, rows = measure_replacement(stand_ins, pool)
                    wholes.append(whose | whole)
                    by_pair += [whose | row for row in rows]
            run.save([result], (REPLACEMENT, wholes), (PAIR_ROWS, by_pair))
            progress(done, len(missing))
    return True
