"""Tests of the method itself. Each control of each unit is a result of its own."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache, partial

from chessinterp.boards.frames import boards_from_frame
from chessinterp.evaluation.baselines import BEST_CONCEPT, Probe, fit_units, probes_of
from chessinterp.evaluation.bench import TESTABLE, Bench
from chessinterp.evaluation.census import Census
from chessinterp.evaluation.judge import Judge
from chessinterp.evaluation.retest import baseline_scores
from chessinterp.explainers.calibration import controls
from chessinterp.explainers.calibration.controls import Row
from chessinterp.explainers.calibration.planted import hosts
from chessinterp.explainers.formula.explainer import FormulaExplainer
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import Net, read_net
from chessinterp.nnue.units import SMALL_NET_UNITS, Unit, select_units
from chessinterp.pipeline.explainers import PUBLISHED, FormulaDriver, driver_for
from chessinterp.pipeline.run import Run
from chessinterp.pipeline.stages.behaviour import unit_results
from chessinterp.pipeline.stages.hypotheses import hypothesis_inputs
from chessinterp.pipeline.stages.shards import Shard
from chessinterp.pipeline.stages.unit_tasks import partition_of, unit_tasks
from chessinterp.store.benches import BenchPlan, open_bench, published_hypotheses, stored_probes
from chessinterp.store.lineage import Result, derive, setting
from chessinterp.store.tables.calibration import CALIBRATION_TRIALS
from chessinterp.store.tables.corpus import POSITIONS

RECIPE = setting("calibration", {"version": 1})
SEED_STEPS = (1, 2)  # added to the warehouse's own seed
_OTHERS = {"wrong_unit": controls.random_other, "nearest_unit": controls.nearest_other}
_HOSTS = hosts(SMALL_NET_UNITS)


def build_calibration(run: Run) -> bool:
    explainer, audits = run.settings.explainer, unit_results(run, "audits")
    units = select_units(SMALL_NET_UNITS, run.settings.tested_units)
    plan, probes = run.bench_plan(), stored_probes(run.warehouse, BEST_CONCEPT)
    hypotheses = published_hypotheses(run.warehouse, explainer)
    published = {u: [audits[u]] for u in units if u in audits and u.name in hypotheses}
    computed = 0
    for name in _OTHERS:
        work = partial(_misplace, name, plan, hypotheses, probes)
        computed += _Control(run, name, published).fill(work)

    driver = driver_for(explainer, run.settings)
    if not isinstance(driver, FormulaDriver) or explainer == PUBLISHED:
        run.reporter.note(f"{explainer} is no formula search, so only its scorers are tested.")
        return computed > 0
    terms, search = driver.max_terms, hypothesis_inputs(run, explainer)
    planted = _Control(run, "planted", {unit: search for unit in units if unit in _HOSTS})
    computed += planted.fill(partial(_plant, plan, terms))
    shuffled = _Control(run, "shuffled", dict.fromkeys(units, search))
    if shuffled.missing:
        computed += shuffled.fill(partial(_search_shuffled, _shuffled_plan(run), terms))
    for step in SEED_STEPS:
        work = partial(_search, replace(plan, seed=plan.seed + step), terms, probes)
        computed += _Control(run, f"seed_{step}", published).fill(work)
    return computed > 0


class _Control:
    """The results that one control lacks, given each unit's inputs."""

    def __init__(self, run: Run, name: str, inputs: Mapping[Unit, list[Result]]) -> None:
        self.run, self.name = run, name
        prefix, ledger = f"{run.settings.explainer}|{name}", run.warehouse.ledger()
        wanted = {
            unit: derive("calibration", [RECIPE, *parents], partition_of(prefix, unit))
            for unit, parents in inputs.items()
        }
        self.missing = {unit: result for unit, result in wanted.items() if not ledger.has(result)}

    def fill(self, work: Callable[[list[Unit]], list[Row]]) -> int:
        """Returns the number of units computed."""
        run, title = self.run, f"Calibrating: {self.name.replace('_', ' ')}"
        whose = {"explainer": run.settings.explainer, "control": self.name}
        for units, rows in run.map(title, work, unit_tasks(run, list(self.missing)), len):
            for unit, row in zip(units, rows, strict=True):
                row |= whose | {"unit": unit.name, "kind": unit.kind}
            run.save([self.missing[unit] for unit in units], (CALIBRATION_TRIALS, rows))
        return len(self.missing)


def _misplace(
    control: str,
    plan: BenchPlan,
    hypotheses: Mapping[str, Hypothesis],
    probes: Mapping[str, Probe],
    units: list[Unit],
) -> list[Row]:
    judge, choose = Judge(open_bench(plan)), _OTHERS[control]
    return [controls.misplaced(choose, judge, u, hypotheses[u.name], probes) for u in units]


def _plant(plan: BenchPlan, max_terms: int, units: list[Unit]) -> list[Row]:
    bench, explainer_for = open_bench(plan), partial(FormulaExplainer, max_terms=max_terms)
    bench = replace(bench, load=lru_cache(bench.load))  # each planted net asks for the same pools
    return [controls.planted(explainer_for, bench, unit, _HOSTS[unit]) for unit in units]


@lru_cache(maxsize=1)
def _explainer(bench: Bench, max_terms: int) -> FormulaExplainer:
    return FormulaExplainer(bench, max_terms)


def _search(
    plan: BenchPlan, max_terms: int, probes: Mapping[str, Probe], units: list[Unit]
) -> list[Row]:
    """The baselines are those of the real run: their fit does not depend on the seed."""
    judge = Judge(open_bench(plan))
    explainer = _explainer(judge.bench, max_terms)
    return [controls.searched(explainer, judge, unit, probes.get(unit.name)) for unit in units]


@lru_cache(maxsize=1)
def _shuffled_net(plan: BenchPlan) -> Net:
    return read_net(plan.net).shuffled(plan.seed)


def _shuffled_census(plan: BenchPlan, shard: Shard) -> Census:
    net = _shuffled_net(plan)
    return Census.of(net, Kernel(net).trace(boards_from_frame(shard.read().filter(TESTABLE))))


def _shuffled_plan(run: Run) -> BenchPlan:
    """With the shuffled net's own dead units."""
    plan = run.bench_plan()
    positions, net = run.warehouse.batch(POSITIONS, plan.positions), _shuffled_net(plan)
    shards = [Shard(positions, part) for part in positions.parts()]
    counted = run.map("Counting the shuffled net's units", partial(_shuffled_census, plan), shards)
    census = sum((census for _, census in counted), Census.empty(net))
    return replace(plan, dead=census.dead(net), stored_classical=True)


@lru_cache(maxsize=1)
def _shuffled_bench(plan: BenchPlan) -> Bench:
    return replace(open_bench(plan), net=_shuffled_net(plan))


def _search_shuffled(plan: BenchPlan, max_terms: int, units: list[Unit]) -> list[Row]:
    judge = Judge(_shuffled_bench(plan))
    explainer = _explainer(judge.bench, max_terms)
    fitted = {unit: probes_of(baselines) for unit, baselines in fit_units(judge.bench, units)}
    rows = []
    for unit in units:
        probes = fitted.get(unit, {})
        row = controls.searched(explainer, judge, unit, probes.get(BEST_CONCEPT))
        baselines = baseline_scores(judge, unit, probes) if probes else {}
        rows.append(row | {f"{name}_status": score.status for name, score in baselines.items()})
    return rows
