"""`chessinterp run`: the jobs from games to the atlas, one after another."""

from collections.abc import Sequence
from itertools import groupby

from chessinterp.concepts.engine import find_engine
from chessinterp.corpus.request import source_fingerprints
from chessinterp.nnue.units import SMALL_NET_UNITS, Unit
from chessinterp.pipeline.explainers import driver_for
from chessinterp.pipeline.launch import Launcher
from chessinterp.pipeline.partitions import range_tags
from chessinterp.pipeline.run import Run, SilentReporter
from chessinterp.pipeline.stages.hypotheses import unexplained
from chessinterp.pipeline.stages.ingest import choices, corpus_request
from chessinterp.pipeline.stages.scores import AUDITS_RECIPE, SCORES_RECIPE
from chessinterp.pipeline.stages.shards import check_net
from chessinterp.pipeline.stages.unit_tasks import partition_of
from chessinterp.pipeline.workers import Workers
from chessinterp.settings.model import Settings
from chessinterp.store.lineage import Ledger


def check_sources(settings: Settings) -> None:
    """Refuse a missing file before the warehouse is made or touched."""
    if settings.games or settings.puzzles:
        source_fingerprints(corpus_request(settings, choices(settings, Ledger([]))))


def check_tools(settings: Settings, calls: bool = True) -> None:
    """Likewise for the net, the engine, the explainer and the cluster."""
    if settings.net:
        check_net(settings.net)
    if settings.engine:
        find_engine(settings.engine)
    if calls:  # a dry run needs no key
        driver_for(settings.explainer, settings).check(settings)
    assert Workers(settings.workers, settings.cluster).count


def unfinished(run: Run, explainer: str, units: Sequence[Unit], audited: bool = True) -> list[Unit]:
    """The units that lack a current result in some stage."""
    missing = set(unexplained(run, explainer, units))
    ledger = run.warehouse.ledger()
    for recipe in (SCORES_RECIPE, AUDITS_RECIPE) if audited else ():
        for unit in units:
            result = ledger.get(recipe.partition, partition_of(explainer, unit))
            if result is None or recipe.fingerprint not in result.inputs:
                missing.add(unit)
    return [unit for unit in units if unit in missing]


def unit_ranges(selected: Sequence[Unit], missing: Sequence[Unit]) -> list[tuple[Unit, Unit]]:
    """The fewest ranges of partitions that cover the missing units and stay within the selected."""
    ranges = []
    for _, stretch in groupby(SMALL_NET_UNITS, set(selected).__contains__):
        if wanted := [unit for unit in stretch if unit in missing]:
            ranges.append((wanted[0], wanted[-1]))
    return ranges


def explain(
    launcher: Launcher, explainer: str, units: Sequence[Unit], force: bool, audited: bool = True
) -> int:
    """Returns the number of units that had work to do. Without `audited`, stops at `selection`."""
    planning = Run(launcher.settings, launcher.warehouse, "", SilentReporter(), force)
    missing = unfinished(planning, explainer, units, audited)
    for first, last in unit_ranges(units, missing):
        assets = None if audited else ["hypotheses"]
        launcher.launch("explain", assets, force, range_tags(explainer, first, last), [explainer])
    return len(missing)


def left_over(launcher: Launcher, units: Sequence[Unit]) -> int:
    """How many units a cap, or the want of a submitted scorer, has left without a hypothesis."""
    ledger, explainer = launcher.warehouse.ledger(), launcher.settings.explainer
    return sum(ledger.get("hypotheses", partition_of(explainer, unit)) is None for unit in units)


def mark_stale_pages(launcher: Launcher) -> None:
    """For a command that stops short of the atlas, and may have made what it shows stale."""
    if launcher.warehouse.atlas.exists():
        launcher.launch("publish", ["atlas"])


def run_main_job(launcher: Launcher, units: Sequence[Unit], force: bool, audited: bool) -> int:
    launcher.launch("prepare")
    computed = explain(launcher, launcher.settings.explainer, units, force, audited)
    if audited:
        launcher.launch("publish")
    else:
        mark_stale_pages(launcher)
    return computed
