"""Matches, category ablations, and verdicts on the engine's regime and on synthetic positions."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from chessinterp.boards.batch import Boards
from chessinterp.boards.fen import boards_from_fens
from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.baselines import BEST_CONCEPT, LASSO, Probe
from chessinterp.evaluation.behaviour.ablation import ablate
from chessinterp.evaluation.behaviour.matches import Game, match_result, play_games, players
from chessinterp.evaluation.behaviour.stand_ins import Sources, StandIns
from chessinterp.evaluation.judge import Judge
from chessinterp.evaluation.retest import retest
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.units import SMALL_NET_UNITS, Unit, select_units
from chessinterp.pipeline.run import Run
from chessinterp.pipeline.stages.replacement import BASELINES, EXPLAINER, Supplier, held_out_pool
from chessinterp.pipeline.stages.unit_tasks import partition_of, unit_tasks
from chessinterp.store.benches import (
    BenchPlan,
    Subset,
    open_bench,
    published_hypotheses,
    stored_probes,
)
from chessinterp.store.lineage import Result, derive, setting
from chessinterp.store.tables.behaviour import ABLATIONS, MATCH_GAMES, MATCHES, RETESTS

MATCHES_VERSION = 1
ABLATIONS_RECIPE = setting("ablations", {"version": 1})
RETESTS_RECIPE = setting("retests", {"version": 1})
SUBSETS: tuple[Subset, ...] = ("regime", "synthetic")
OPENING_PLIES = (8, 24)
_OPENINGS_AT_ONCE = 100

# Per held-out game, its first early position with level material. Ids are hashes: a fair order.
_OPENINGS = """SELECT fen FROM positions
    WHERE split IN ('confirmation', 'audit') AND origin IN ('game', 'selfplay')
        AND NOT in_check AND simple_eval = 0 AND ply BETWEEN ? AND ?
    QUALIFY ply = min(ply) OVER (PARTITION BY game_id)
    ORDER BY position_id LIMIT ?"""


def unit_results(run: Run, asset: str) -> dict[Unit, Result]:
    """The explainer's current results of `scores` or `audits`; it is an error if it has none."""
    ledger, explainer = run.warehouse.ledger(), run.settings.explainer
    found = {unit: ledger.get(asset, partition_of(explainer, unit)) for unit in SMALL_NET_UNITS}
    if not any(found.values()):
        raise ChessinterpError(
            f"The warehouse has no current {asset} of {explainer}. "
            f"Run `chessinterp run --explainer {explainer}` first."
        )
    return {unit: result for unit, result in found.items() if result}


def build_matches(run: Run) -> bool:
    unit_results(run, "scores")
    ledger, own = run.warehouse.ledger(), Supplier(EXPLAINER, run.settings.explainer)
    if not own.is_ready(ledger):
        run.reporter.note(f"{own.name} has not scored all 64 pairs, so only the baselines play.")
    recipe = setting("matches", {"version": MATCHES_VERSION, "openings": run.settings.openings})
    wanted = {
        each: derive("matches", [recipe, *each.inputs(ledger)], each.partition)
        for each in (own, *reversed(BASELINES))  # the slowest first
        if each.is_ready(ledger)
    }
    missing = [each for each, result in wanted.items() if not ledger.has(result)]
    openings = _openings(run) if missing else Boards.empty()
    if not len(openings):
        return False
    work = partial(_play_match, run.bench_plan(), openings)
    tasks = [(each, each.sources(run.warehouse)) for each in missing]
    for (supplier, _), (games, constant_pairs) in run.map("Playing matches", work, tasks):
        whose = vars(supplier)
        result = whose | match_result(games) | {"constant_pairs": constant_pairs}
        rows = [whose | asdict(game) for game in games]
        run.save([wanted[supplier]], (MATCHES, [result]), (MATCH_GAMES, rows))
    return True


def _openings(run: Run) -> Boards:
    wanted = run.settings.openings
    fens = [row["fen"] for row in run.warehouse.rows(_OPENINGS, [*OPENING_PLIES, wanted])]
    if len(fens) < wanted:
        run.reporter.note(f"The held-out games give only {len(fens)} of {wanted} openings.")
    return boards_from_fens(fens)


def _play_match(
    plan: BenchPlan, openings: Boards, task: tuple[Supplier, Sources]
) -> tuple[list[Game], int]:
    stand_ins = StandIns(open_bench(plan), task[1])
    games = []
    for first in range(0, len(openings), _OPENINGS_AT_ONCE):
        games += play_games(*players(stand_ins), openings[first : first + _OPENINGS_AT_ONCE], first)
    return games, len(stand_ins.constant_pairs)


def build_ablations(run: Run) -> bool:
    explainer = run.settings.explainer
    inputs = [ABLATIONS_RECIPE, *unit_results(run, "scores").values()]
    wanted = derive("ablations", inputs, explainer)
    if run.is_done(wanted):
        return False
    categories = run.warehouse.rows(
        "SELECT category, list(unit) AS units FROM scores "
        "WHERE explainer = ? AND category IS NOT NULL GROUP BY ALL ORDER BY category",
        [explainer],
    )
    work = partial(_ablate, run.bench_plan())
    rows = [
        {"explainer": explainer, "category": task["category"], **row}
        for task, row in run.map("Ablating categories", work, categories)
    ]
    run.save([wanted], (ABLATIONS, rows))
    return True


def _ablate(plan: BenchPlan, category: dict[str, Any]) -> dict[str, Any]:
    live = [unit for unit in SMALL_NET_UNITS if unit.name not in plan.dead]
    units = [unit for unit in live if unit.name in category["units"]]
    return ablate(held_out_pool(plan), units, live, plan.seed)


@dataclass(frozen=True)
class _Record:
    unit: Unit
    hypothesis: Hypothesis
    probes: dict[str, Probe]
    sound: bool


def build_retests(run: Run) -> bool:
    explainer, audits = run.settings.explainer, unit_results(run, "audits")
    ledger, records = run.warehouse.ledger(), _records(run)
    units = select_units(SMALL_NET_UNITS, run.settings.tested_units)
    computed = False
    for subset in SUBSETS:
        wanted = {
            unit: derive(
                "retests", [RETESTS_RECIPE, audits[unit]], f"{explainer}|{subset}|{unit.name}"
            )
            for unit in units
            if unit in records
        }
        missing = [unit for unit, result in wanted.items() if not ledger.has(result)]
        tasks = [[records[unit] for unit in group] for group in unit_tasks(run, missing)]
        work = partial(_retest, replace(run.bench_plan(), subset=subset))
        for task, rows in run.map(f"Testing again: {subset}", work, tasks, len):
            rows = [row | {"explainer": explainer, "subset": subset} for row in rows]
            run.save([wanted[record.unit] for record in task], (RETESTS, rows))
            computed = True
    return computed


def _records(run: Run) -> dict[Unit, _Record]:
    """Of the units whose hypothesis has been audited."""
    hypotheses = published_hypotheses(run.warehouse, run.settings.explainer)
    probes = {name: stored_probes(run.warehouse, name) for name in (BEST_CONCEPT, LASSO)}
    audits = run.warehouse.rows(
        "SELECT unit, reproduced AND len(flags) = 0 AS sound FROM audits WHERE explainer = ?",
        [run.settings.explainer],
    )
    sound = {row["unit"]: row["sound"] for row in audits}
    return {
        unit: _Record(
            unit,
            hypotheses[unit.name],
            {name: by_unit[unit.name] for name, by_unit in probes.items()},
            sound[unit.name],
        )
        for unit in SMALL_NET_UNITS
        if unit.name in sound
    }


def _retest(plan: BenchPlan, records: list[_Record]) -> list[dict[str, Any]]:
    judge = Judge(open_bench(plan))
    return [
        {"unit": each.unit.name, "kind": each.unit.kind}
        | retest(judge, each.unit, each.hypothesis, each.probes, each.sound)
        for each in records
    ]
